"""Rates per million words with their intervals, over time and by subreddit."""

import math
import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, MultipleLocator

from pronoun_studio.domain.masking import mask_subreddit
from pronoun_studio.plots.drawing import FONT_SIZE, add_legend, drawable, message, new_axes
from pronoun_studio.plots.palette import Look
from pronoun_studio.runtime.wording import counted, one_line

_RATE = "Per million words"
_NOTHING = "No rates to show"
_MARKERS, _DASHES = "osD^", ("-", "--", "-.", ":")
_SPREAD = 0.5
"""How much of the room between two groups the series take, so that their intervals stand apart."""
_HEADROOM = 3
"""How many times the highest rate an axis reaches at most. Longer intervals run off its end."""
_ENOUGH_WORDS = 10_000
_LONGEST_NAME = 24
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120)
_THOUSANDS = FuncFormatter(lambda value, _: f"{value:,.10g}")


class Point(NamedTuple):
    """A rate in one group, with its interval."""

    group: str
    matches: int
    words: int
    rate: float
    low: float
    high: float


Series = Sequence[tuple[str, Sequence[Point]]]
"""Up to four names, each with its points in order."""


def over_time(series: Series, caption: str, look: Look) -> Figure:
    """Plot groups that are years or months. A line breaks where little or nothing was read."""
    if not series:
        return message(look, _NOTHING)
    figure, axes = new_axes(look, "", _RATE)
    sizes = {point.group: point.words for point in _points(series)[::-1]}
    # By their words alone, so that no rate is left out for what it shows.
    least = min(_ENOUGH_WORDS, 10 ** round(math.log10(max(1, *sizes.values()) / 50)))
    series = [(name, [p for p in points if p.words >= least]) for name, points in series]
    series = [(name, points) for name, points in series if points]
    is_monthly = "-" in next(iter(sizes))
    if thin := sum(size < least for size in sizes.values()):
        periods = counted(thin, "month" if is_monthly else "year")
        caption += f" Not shown: {periods} of fewer than {least:,} words."
    places = {point.group: _place(point.group) for point in _points(series)}
    first, last = min(places.values()), max(places.values())
    size, lines = 5 if last - first < 40 else 2.5, []
    for at, (_, points) in enumerate(series):
        colour, across = look.palette.series[at], [places[p.group] for p in points]
        shift = _shift(at, series) * min((last - first + 1) / 10, 1)
        lows, highs = [p.low for p in points], [p.high for p in points]
        axes.vlines([x + shift for x in across], lows, highs, color=colour, lw=1.1, alpha=0.55)
        path = [(across[0] + shift, points[0].rate)]
        for (before, x), point in zip(pairwise(across), points[1:], strict=True):
            if x - before > 1:
                path.append((math.nan, math.nan))
            path.append((x + shift, point.rate))
        style: dict[str, Any] = {"marker": _MARKERS[at], "ls": _DASHES[at], "ms": size, "lw": 1.5}
        lines += axes.plot(*zip(*path, strict=True), color=colour, clip_on=False, **style)
    if is_monthly:
        fitting = (s for s in _MONTH_STEPS if (last - first) / s < look.width / 90)
        axes.xaxis.set_major_locator(MultipleLocator(next(fitting, (last - first) // 48 * 12)))
        axes.xaxis.set_major_formatter(lambda x, _: f"{x // 12:.0f}-{x % 12 + 1:02.0f}")
    else:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter("{x:.0f}")
    margin = max(0.5, (last - first) / 50)
    axes.set(xlim=(first - margin, last + margin), ylim=(0, _reach(series)))
    axes.yaxis.set_major_formatter(_THOUSANDS)
    axes.grid(visible=False, axis="x")
    return _explained(figure, lines, series, caption, look)


def by_subreddit(series: Series, caption: str, look: Look) -> Figure:
    """Plot as many subreddits as fit: those with the most matches, the highest rate first."""
    if not series:
        return message(look, _NOTHING)
    figure, axes = new_axes(look, _RATE, "")
    matches, names = Counter[str](), dict[str, str]()
    for point in _points(series):
        matches[point.group.casefold()] += point.matches
        names[point.group.casefold()] = _name(mask_subreddit(point.group) or "")
    room = max((look.height - 110) // max(18, 8 * len(series)), 3)
    leading = {point.group.casefold(): point.rate for point in series[0][1]}
    rows = sorted(dict(matches.most_common(room)), key=lambda key: -leading.get(key, 0))
    if len(rows) < len(matches):
        caption += f" Of {len(matches):,} subreddits, the {len(rows)} with the most matches."
    series = [(name, [p for p in points if p.group.casefold() in rows]) for name, points in series]
    lines = []
    for at, (_, points) in enumerate(series):
        colour = look.palette.series[at]
        down = [rows.index(point.group.casefold()) + 1.4 * _shift(at, series) for point in points]
        lows, highs = [p.low for p in points], [p.high for p in points]
        axes.hlines(down, lows, highs, color=colour, lw=1.1, alpha=0.55)
        rates = [point.rate for point in points]
        lines += axes.plot(rates, down, _MARKERS[at], color=colour, ms=5, clip_on=False)
    axes.set_yticks(range(len(rows)), [drawable(names[key]) for key in rows], parse_math=False)
    axes.set(xlim=(0, _reach(series)), ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(_THOUSANDS)
    axes.grid(visible=False, axis="y")
    for row in range(1, len(rows)):
        axes.axhline(row - 0.5, color=look.palette.border, lw=0.4)
    return _explained(figure, lines, series, caption, look)


def _points(series: Series) -> list[Point]:
    return [point for _, points in series for point in points]


def _place(period: str) -> int:
    """A year, or a month as the number of months since the year 0."""
    year, _, month = period.partition("-")
    return int(year) * 12 + int(month) - 1 if month else int(year)


def _shift(at: int, series: Series) -> float:
    return _SPREAD * ((at + 0.5) / len(series) - 0.5)


def _reach(series: Series) -> float:
    points = _points(series)
    highest = max(point.high for point in points)
    return 1.05 * min(highest, _HEADROOM * max(point.rate for point in points) or highest)


def _name(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…"


def _explained(
    figure: Figure, lines: Sequence[Line2D], series: Series, caption: str, look: Look
) -> Figure:
    """Add the legend above, and the caption below."""
    figure.axes[0].tick_params(pad=7)  # clear of the marks at 0
    entries = zip(lines, (_name(name) for name, _ in series), strict=True)
    style = {"loc": "outside upper right", "fontsize": FONT_SIZE, "frameon": False}
    add_legend(
        figure, entries, look, ncols=len(series), handlelength=2.6, handletextpad=0.4, **style
    )
    if max(point.high for point in _points(series)) > _reach(series):
        caption += " Some intervals run past the end of the axis."
    text = textwrap.fill(drawable(caption), int(look.width / 5.6))
    muted = look.palette.muted
    figure.supxlabel(text, x=0.01, ha="left", fontsize=7.5, color=muted, parse_math=False)
    return figure
