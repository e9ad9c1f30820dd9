"""Small helpers for text that is shown to people."""

import re
from collections.abc import Iterable


def one_line(text: str) -> str:
    """Collapse white space, for lists and terminals."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: '1 match', '1,200 matches'. Give `plural` if it is irregular."""
    many = plural or noun + ("es" if noun.endswith("ch") else "s")
    return f"{count:,} {noun if count == 1 else many}"


def listed(items: Iterable[str], most: int = 100, last: str = "and") -> str:
    """As “a, b and c”, or past `most` as “a, b and 7 others”."""
    items = list(items)
    if len(items) > most + 1:
        items[most:] = [f"{len(items) - most:,} others"]
    return f" {last} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def describe_bytes(count: float) -> str:
    """A size in bytes as '3.0 GB'."""
    for unit in ("bytes", "kB", "MB", "GB"):
        if count < 1000:
            return f"{count:.0f} {unit}" if unit == "bytes" else f"{count:.1f} {unit}"
        count /= 1000
    return f"{count:.1f} TB"


def describe_seconds(seconds: float) -> str:
    """A length of time in seconds, minutes or hours, whichever reads best."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def percent(share: float | None, digits: int = 0) -> str:
    """A share from 0 to 1 as a percentage with `digits` decimals, or a dash for None."""
    return "–" if share is None else f"{share:.{digits}%}"
