"""The plots of pronoun fidelity. Each point and each piece of a bar carries a key to click on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from pronoun_studio.plots.drawing import (
    blank,
    drawable,
    style_axes,
)
from pronoun_studio.plots.palette import Look, Palette

_MARKERS = "osD^vPX"
_DASHES = ("-", "--", "-.", (0, (1, 1)), (0, (5, 1, 1, 1, 1, 1)))


class Point(NamedTuple):
    key: str
    rate: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Accuracies:
    across: str
    groups: Sequence[str]
    series: Mapping[str, Mapping[str, Point]]
    """By run, then by group."""
    chances: Sequence[float]
    is_ordered: bool


@dataclass(frozen=True, slots=True)
class Errors:
    groups: Sequence[str]
    kinds: Sequence[str]
    """Distracted, biased, both, another way, no answer."""
    series: Mapping[str, Mapping[str, Sequence[tuple[str, float]]]]
    """By run, then by group: for each kind, its key and its share of the items."""


def one_plot(plot: Accuracies | Errors, look: Look, lit: str = "") -> Figure:
    """In type that grows with the figure, for a projector. `lit` is a key to mark."""
    figure, points = blank(look), min(max(look.width / 58, 10), look.height / 24, 19)
    if isinstance(plot, Errors):
        _errors(figure, plot, look, points, lit)
    else:
        _accuracies(figure.add_subplot(), plot, look.palette, points, lit)
        _run_legend(figure, plot, look, points)
    return figure


def overview(accuracies: Sequence[Accuracies], errors: Errors, look: Look) -> Figure:
    figure = blank(look)
    grid = figure.add_gridspec(2, 1, height_ratios=(4, 3))
    top, bottom = (figure.add_subfigure(grid[at], facecolor=look.palette.surface) for at in (0, 1))
    widths = [len(plot.groups) + 1 for plot in accuracies]
    row = top.subplots(1, len(accuracies), sharey=True, width_ratios=widths, squeeze=False)[0]
    for axes, plot in zip(row, accuracies, strict=True):
        _accuracies(axes, plot, look.palette, 10, "")
        axes.label_outer()
    _run_legend(top, accuracies[0], look, 10)
    _errors(bottom, errors, look, 10, "")
    return figure


def _styles(plot: Accuracies, palette: Palette) -> list[dict[str, Any]]:
    """Markers and dashes differ too, so that colour is never the only sign."""
    looks = zip(plot.series, cycle(palette.series), cycle(_MARKERS), cycle(_DASHES))
    return [
        {"color": colour, "marker": marker, "ls": dash if plot.is_ordered else ""}
        for _, colour, marker, dash in looks
    ]


def _accuracies(axes: Axes, plot: Accuracies, palette: Palette, points: float, lit: str) -> None:
    _frame(axes, plot.groups, palette, points, plot.across, "Accuracy")
    for chance in plot.chances:
        axes.axhline(chance, color=palette.muted, ls=(0, (2, 3)), lw=points / 9)
    step = min(0.07 if plot.is_ordered else 0.16, 0.7 / max(len(plot.series), 1))
    series = zip(plot.series.values(), _styles(plot, palette), strict=True)
    for number, (found, style) in enumerate(series):
        shift = (number - (len(plot.series) - 1) / 2) * step
        placed = {at + shift: found[g] for at, g in enumerate(plot.groups) if g in found}
        rates = [point.rate for point in placed.values()]
        axes.plot(list(placed), rates, color=style["color"], ls=style["ls"], lw=points / 5.5)
        for x, point in placed.items():
            axes.vlines(x, point.low, point.high, color=style["color"], lw=points / 8, alpha=0.7)
            edge: dict[str, Any] = {
                "mec": palette.surface,
                "mew": 1.0,
                "zorder": 4,
                "clip_on": False,
            }
            axes.plot(x, point.rate, **style, **edge, ms=points * 0.75, gid=point.key)
            if point.key == lit:
                axes.plot(x, point.rate, "o", ms=points * 1.6, mfc="none", mec=palette.text, mew=2)


def _run_legend(figure: FigureBase, plot: Accuracies, look: Look, points: float) -> None:
    palette = look.palette
    handles = [
        Line2D([], [], **style, lw=points / 5.5, ms=points * 0.6)
        for style in _styles(plot, palette)
    ]
    handles.append(Line2D([], [], color=palette.muted, ls=(0, (2, 3)), lw=points / 9))
    _legend(figure, handles, [*plot.series, "chance"], look, points)


def _errors(figure: FigureBase, plot: Errors, look: Look, points: float, lit: str) -> None:
    palette = look.palette
    distracted, biased = palette.series[1], palette.series[3]
    fills: list[dict[str, Any]] = [
        {"facecolor": distracted},
        {"facecolor": biased, "hatch": "..", "hatchcolor": palette.surface},
        {"facecolor": distracted, "hatch": "///", "hatchcolor": palette.surface},
        {"facecolor": palette.faint},
        {"facecolor": palette.border, "hatch": "xx", "hatchcolor": palette.faint},
    ]
    row = figure.subplots(1, max(len(plot.series), 1), sharey=True, squeeze=False)[0]
    for axes, (title, bars) in zip(row, plot.series.items(), strict=False):
        _frame(axes, plot.groups, palette, points * 0.9, "", "Errors, of all items")
        name = drawable(_shortened(title)).replace(" (", "\n(").replace(", ", ",\n")
        size = points * min(0.9, 3.6 / len(row))
        axes.set_title(name, color=palette.text, fontsize=size, parse_math=False)
        axes.label_outer()
        for at, group in enumerate(plot.groups):
            bottom = 0.0
            for (key, share), fill in zip(bars.get(group, ()), fills, strict=False):
                if share:
                    edge = {"edgecolor": palette.text, "lw": 2, "zorder": 4} if key == lit else {}
                    axes.bar(at, share, 0.8, bottom, gid=key, **{"zorder": 3} | fill | edge)
                bottom += share
    figure.supxlabel("Distractors", color=palette.muted, fontsize=points * 0.9)
    handles = [Patch(**fill) for fill in fills]
    _legend(figure, handles, plot.kinds, look, points)


def _frame(
    axes: Axes, groups: Sequence[str], palette: Palette, points: float, across: str, up: str
) -> None:
    style_axes(axes, palette, across, up, points)
    axes.grid(False, axis="x")
    axes.set(xlim=(-0.5, max(len(groups), 1) - 0.5), ylim=(-0.02, 1.03))
    slant = 30 * (sum(map(len, groups)) > 40)
    axes.set_xticks(range(len(groups)), map(drawable, groups), parse_math=False, rotation=slant)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))


def _legend(
    figure: FigureBase,
    handles: Sequence[Line2D | Patch],
    names: Sequence[str],
    look: Look,
    points: float,
) -> None:
    """Beside a wide plot. Above any other, in as few rows as fit."""
    is_beside = look.width > 2.4 * look.height
    size, shown = points * 0.9, [drawable(_shortened(name)) for name in names]

    def fits(columns: int) -> bool:
        rows = -(-len(shown) // columns)
        longest = sorted(max(map(len, shown[at : at + rows])) for at in range(0, len(shown), rows))
        return sum(length * 0.56 + 3.9 for length in longest) * size * 96 / 72 < look.width

    options = (-(-len(shown) // rows) for rows in range(1, len(shown) + 1))
    legend = figure.legend(
        handles,
        shown,
        loc="outside right upper" if is_beside else "outside upper center",
        ncols=1 if is_beside else next(filter(fits, options), 1),
        frameon=False,
        fontsize=size,
        labelcolor=look.palette.text,
        columnspacing=1.2,
        handletextpad=0.5,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _shortened(name: str) -> str:
    return name if len(name) <= 40 else f"{name[:20]}…{name[-19:]}"
