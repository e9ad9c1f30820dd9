"""Users' regular expressions, which must neither hang the program nor fill its memory."""

import re
import time
from math import prod

import regex

from pronoun_studio.domain.records import Span
from pronoun_studio.runtime.errors import InputError

_LONGEST, _MOST_REPEATS = 5000, 1_000_000
_SPARE_SECONDS, _SECONDS_A_CHARACTER = 2, 1e-5
"""An ordinary pattern takes about a hundredth of that."""


class UserPattern:
    """A regular expression that ignores letter case, and is stopped if it runs away."""

    def __init__(self, pattern: str) -> None:
        self.pattern, self._seconds = pattern, float(_SPARE_SECONDS)
        # Compiling writes each counted repeat out, and they multiply when they are nested.
        repeats = (int(count[:9]) or 1 for count in re.findall(r"\{\s*(\d+)", pattern))
        if len(pattern) > _LONGEST or prod(repeats) > _MOST_REPEATS:
            raise InputError("The pattern is too long, or repeats too much. Make it simpler.")
        try:
            self._compiled = regex.compile(pattern, regex.IGNORECASE)
        except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
            raise InputError(f"“{pattern[:60]}” is not a regular expression: {error}.") from error

    def spans(self, text: str) -> list[Span]:
        """Its finds that are not blank. One that is slow on many texts runs out of time too."""
        allowed = min(self._seconds, _SPARE_SECONDS) + (len(text) + 20) * _SECONDS_A_CHARACTER
        started = time.thread_time()
        try:
            finds = self._compiled.finditer(text, timeout=max(allowed, 0.01))
            spans = [Span(*find.span()) for find in finds if find[0].strip()]
        except (TimeoutError, MemoryError) as error:
            raise InputError(
                f"The pattern “{self.pattern[:60]}” takes too long, and was stopped. A repeat "
                "inside a repeat, as in (a+)+, is the usual cause. Make it simpler."
            ) from error
        self._seconds = allowed - (time.thread_time() - started)
        return spans
