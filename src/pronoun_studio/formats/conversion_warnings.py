"""Keeps count of what a format could not hold, so that nothing goes missing without a word."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from pronoun_studio.runtime.wording import counted, one_line


class Loss(NamedTuple):
    """One kind of thing that a conversion leaves out or changes, and the warning about it."""

    noun: str
    """What is counted."""
    message: str
    """With {} where the count goes."""


class Losses:
    """Counts each kind of `Loss` in one import or export, and where it first arose."""

    def __init__(self) -> None:
        self.counts: Counter[Loss] = Counter()
        self._first: dict[Loss, str] = {}

    def add(self, loss: Loss, where: str = "", count: int = 1) -> None:
        """Count a loss `count` times, which may be none. `where` names its place in the file."""
        if count:
            self.counts[loss] += count
            self._first.setdefault(loss, where)

    def update(self, other: "Losses", file: str = "") -> None:
        """Add another's counts. `file` is named before each of its places."""
        for loss, count in other.counts.items():
            where = other._first[loss]
            self.add(loss, f"{file}, {where}" if file and where else where, count)

    @property
    def messages(self) -> list[str]:
        """A warning for each kind that arose."""
        return self.about(self.counts)

    def about(self, kinds: Collection[Loss]) -> list[str]:
        """The warnings about those kinds alone."""
        return [
            loss.message.replace("{}", counted(count, loss.noun), 1) + self._place(loss)
            for loss, count in self.counts.items()
            if loss in kinds
        ]

    def _place(self, loss: Loss) -> str:
        where = one_line(self._first[loss])
        return where and f" {'First' if self.counts[loss] > 1 else 'See'}: {where}."
