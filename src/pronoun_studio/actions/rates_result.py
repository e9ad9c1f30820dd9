"""The rates that `frequencies` gives, as a table, a data frame and a figure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from pronoun_studio.actions.projects import PathLike
from pronoun_studio.plots.palette import Look
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.frames import Records, Tabular, typed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, slots=True)
class Rate:
    """How often one type, or set, occurs in one group."""

    type: str
    group: str | None
    """None for the posts whose subreddit or date is not known."""
    matches: int
    """As stored. For an uncorrected label, only those that have it."""
    threads: int
    words: int | None
    per_million: float | None
    low: float | None
    high: float | None
    occurrences: float | None
    """What the rate divides by `words`: the matches, scaled up if sampled, and corrected."""
    uncounted: int
    """How many of the `matches` stay out of the rate, since mining did not count them."""
    unlabelled: int | None
    """How many of the group's matches have no gold label. None unless a label was asked for."""
    sampled_words: bool
    sampled_matches: bool
    reason: str | None
    """Why there is no rate."""

    def cells(self) -> tuple[str, ...]:
        """The type, group, matches, threads, words, rate and interval, as a table shows them."""
        about = "≈" if self.sampled_words else ""
        words = "–" if self.words is None else f"{about}{self.words:,}"
        rate, low, high = map(_rounded, (self.per_million, self.low, self.high))
        counts = f"{self.matches:,}", f"{self.threads:,}", words
        return (
            self.type,
            self.group or "unknown",
            *counts,
            rate,
            "" if self.reason else f"{low}–{high}",
        )

    def as_dict(self) -> dict[str, object]:
        """A line of `frequencies --json`."""
        return asdict(self) | {"interval": None if self.reason else [self.low, self.high]}


@dataclass(frozen=True)
class Frequencies(Tabular):
    """The `rates` of a task: the most frequent type first, by date or by number of matches."""

    by: str
    rates: Sequence[Rate]
    caption: str
    """What was counted and how, to go with the figures."""
    warnings: Sequence[str]
    has_counts: bool
    """False for a project that was mined before words were counted."""
    plotted: Mapping[str, str]
    """The types that the figure shows, each with its masked name."""

    def records(self) -> dict[str, Records]:
        """A row for each rate."""
        columns = (
            typed(str, "type group")
            | typed(int, "matches threads")
            | typed(int | None, "words")
            | typed(float, "per_million low high occurrences")
            | typed(int, "uncounted")
            | typed(int | None, "unlabelled")
            | typed(bool, "sampled_words sampled_matches")
            | typed(str, "reason")
        )
        return {"frequencies": Records(columns, map(attrgetter(*columns), self.rates))}

    def figure(self, look: Look | None = None) -> "Figure":
        """Draw the first four types over time, or by subreddit. `look` sets size and colours."""
        from pronoun_studio.plots.rates import Point, by_subreddit, over_time

        series = {name: list[Point]() for name in self.plotted}
        for rate in self.rates:
            if rate.type in series and rate.group and not rate.reason:
                estimate = rate.per_million or 0, rate.low or 0, rate.high or 0
                series[rate.type].append(
                    Point(rate.group, rate.matches, rate.words or 0, *estimate)
                )
        named = [(self.plotted[name], points) for name, points in series.items() if points]
        draw = by_subreddit if self.by == "subreddit" else over_time
        return draw(named, self.caption, look or Look())

    def save_figure(self, path: PathLike, *, force: bool = False) -> None:
        """Save the figure as PDF, SVG or PNG. `force` replaces a file that may hold work."""
        from pronoun_studio.plots.drawing import save

        if not self.plotted:
            raise InputError(f"There is nothing to plot, since no {self.by} has a rate.")
        save(self.figure(), Path(path), force=force)


def _rounded(rate: float | None) -> str:
    """To three significant digits, or to a whole number."""
    if not rate:
        return "–" if rate is None else "0"
    return f"{rate:,.{max(2 - math.floor(math.log10(rate)), 0)}f}"
