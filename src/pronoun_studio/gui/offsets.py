"""Between the code points that the project counts and the UTF-16 units that Qt counts."""


def to_qt(text: str, offset: int) -> int:
    """The position in UTF-16 units of an offset into `text` in code points."""
    return len(text[:offset].encode("utf-16-le")) // 2


def from_qt(text: str, position: int) -> int:
    """The offset in code points of a Qt position. Half a surrogate pair does not count."""
    return len(text.encode("utf-16-le")[: 2 * position].decode("utf-16-le", errors="ignore"))
