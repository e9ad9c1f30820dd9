"""Hyperscan's patterns for raw JSON Lines, in which letter case is ignored."""

from collections.abc import Iterable, Sequence
from typing import Any

from pronoun_studio.runtime.installation import absent

WORD_START = r"(?:^|[^a-z0-9]|\\[nrtbf]|\\u[0-9a-f]{4})"
AMPERSAND = r"(?:&|\\u0026)"
_VARIATION = r"(?:\xef\xb8\x8f|\\ufe0f)*"


def can_scan() -> bool:
    """Whether Hyperscan is installed. It has no build for Windows on Arm."""
    return not absent(["hyperscan"])


class BytePatterns:
    """Some patterns, compiled. Each may have a `kind`, which is a small number."""

    def __init__(self, expressions: Iterable[str], kinds: Sequence[int] = ()) -> None:
        import hyperscan

        encoded = [expression.encode() for expression in expressions]
        self._kinds = list(kinds) or [0] * len(encoded)
        self._database: Any = hyperscan.Database()
        self._database.compile(encoded, ids=self._kinds, flags=hyperscan.HS_FLAG_CASELESS)
        self._count = max(self._kinds) + 1

    def hits(self, data: bytes) -> list[list[int]]:
        """For each kind, the offset of the last byte of each hit."""
        hits: list[list[int]] = [[] for _ in range(self._count)]
        self._database.scan(data, lambda kind, _start, end, _flags, _: hits[kind].append(end - 1))
        return hits


def as_word(words: Iterable[str]) -> str:
    """A byte pattern for any of the words, with no letter or digit on either side."""
    return f"{WORD_START}(?:{'|'.join(map(spelled, words))})[^a-z0-9]"


def spelled(word: str) -> str:
    """A byte pattern for a word, in every way that JSON and HTML can spell it."""
    return "".join(map(_character, word))


def _character(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    spellings = [f"{AMPERSAND}[a-z]+;"]
    for variant in sorted({character, character.upper()}):
        units = variant.encode("utf-16-be").hex(" ", 2).split()
        spellings += [_bytes(variant.encode()), "".join(rf"\\u{unit}" for unit in units)]
        if legacy := variant.encode("cp1252", "ignore"):
            spellings.append(rf"\\?{_bytes(legacy)}")
    return f"(?:{'|'.join(spellings)}){_VARIATION}"


def _bytes(data: Iterable[int]) -> str:
    return "".join(rf"\x{byte:02x}" for byte in data)
