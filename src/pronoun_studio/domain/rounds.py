"""The names of rounds."""

from collections.abc import Sequence

from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line

UNNAMED = "(unnamed)"
"""Stands for the empty name of the labels from before the first round."""


def find_among_rounds(name: str, rounds: Sequence[str]) -> str:
    """The one of these rounds that a user means by a name."""
    for known in rounds:
        if one_line(name).strip().casefold() in (known.casefold(), known or UNNAMED):
            return known
    listed = ", ".join(known or UNNAMED for known in rounds)
    remedy = f"Choose from: {listed[:400]}." if rounds else "No round has been started."
    raise InputError(f"There is no round “{name[:60]}”. {remedy}")
