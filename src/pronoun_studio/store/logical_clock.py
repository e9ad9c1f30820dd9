"""Stamps put changes in one order that every copy of a project agrees on.

A stamp is a logical clock and a random id, written so that it sorts as text. A change is stamped
above everything that its file knows of, and the time of day plays no part.
"""

import secrets
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

OLDEST = ""
_CLOCK_DIGITS = 10
PATTERN = "[0-9]" * _CLOCK_DIGITS + "*"
"""For GLOB."""
_ID_DIGITS = 7
_WORTH = np.concatenate(
    [10 ** np.arange(_CLOCK_DIGITS)[::-1] * 16**_ID_DIGITS, 16 ** np.arange(_ID_DIGITS)[::-1]]
).astype(np.uint64)
_DIGITS = np.array([max("0123456789abcdef".find(chr(byte)), 0) for byte in range(256)], np.uint64)


def stamps_after(stamp: str | None) -> Iterator[str]:
    origin = secrets.token_hex(7)
    start = int(stamp[:_CLOCK_DIGITS]) if stamp else 0
    return (f"{clock:0{_CLOCK_DIGITS}}{origin}" for clock in count(start + 1))


def stamp_after(stamp: str | None) -> str:
    return next(stamps_after(stamp))


def moments_of(stamps: Sequence[bytes]) -> NDArray[np.uint64]:
    """Numbers below 2**62 that sort as the stamps do: the clock, and the start of the id."""
    characters = np.array(stamps, f"S{len(_WORTH)}").view(np.uint8).reshape(-1, len(_WORTH))
    return np.asarray(_DIGITS[characters] @ _WORTH, np.uint64)
