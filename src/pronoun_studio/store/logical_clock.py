"""A logical clock, which puts changes in one order that every copy of a project agrees on.

A change's stamp is the clock's count and a random id, written to sort as text. A change is stamped
above everything that its file knows of, and the time of day plays no part.
"""

import secrets

OLDEST = ""
CLOCK_DIGITS = 10
PATTERN = "[0-9]" * CLOCK_DIGITS + "*"
"""For GLOB."""


def stamp_after(stamp: str | None) -> str:
    """A new stamp above `stamp`, which is None or `OLDEST` if there is none yet."""
    clock = int(stamp[:CLOCK_DIGITS]) if stamp else 0
    return f"{clock + 1:0{CLOCK_DIGITS}}{secrets.token_hex(7)}"
