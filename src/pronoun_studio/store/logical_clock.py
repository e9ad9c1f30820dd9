"""A logical clock, which puts changes in one order that every copy of a project agrees on.

A change's stamp is the clock's count and a random id, written to sort as text. A change is stamped
above everything that its file knows of, and the time of day plays no part.
"""

import secrets
from collections.abc import Iterator
from itertools import count

OLDEST = ""
_CLOCK_DIGITS = 10
PATTERN = "[0-9]" * _CLOCK_DIGITS + "*"
"""For GLOB."""


def stamps_after(stamp: str | None) -> Iterator[str]:
    """Endless new stamps, each above `stamp` and the one before it."""
    origin = secrets.token_hex(7)
    start = int(stamp[:_CLOCK_DIGITS]) if stamp else 0
    return (f"{clock:0{_CLOCK_DIGITS}}{origin}" for clock in count(start + 1))


def stamp_after(stamp: str | None) -> str:
    """One new stamp above `stamp`, which is None or `OLDEST` if there is none yet."""
    return next(stamps_after(stamp))
