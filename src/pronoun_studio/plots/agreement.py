"""The plots of kappa: as shared items add up, and from round to round."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from pronoun_studio.plots.drawing import (
    FONT_SIZE,
    drawable,
    figure_of,
    new_axes,
    say,
)
from pronoun_studio.plots.palette import Look

_SPREAD = 0.24
"""How much of the room between two rounds the pairs take, so that their intervals stand apart."""


def kappa_history(
    curves: Mapping[str, Sequence[tuple[int, float]]], target: float, look: Look | None = None
) -> Figure:
    """Each pair's kappa as their shared items add up. `curves` has (items, kappa) by title."""
    look = look or Look()
    palette = look.palette
    axes = new_axes(look, "Shared items, in the order they were labelled", "Cohen’s κ so far")
    if not curves:
        return say(axes, look, "No pair has a kappa yet")
    # Dashes differ too, so that colour is never the only sign.
    styles = zip(cycle(palette.series), cycle(("-", "--", "-.", (0, (3, 1, 1, 1, 1, 1)))))
    lines = [
        axes.plot(
            *zip(*points, strict=True), color=c, ls=dash, lw=1.8, marker="o", ms=4, markevery=[-1]
        )[0]
        for points, (c, dash) in zip(curves.values(), styles, strict=False)
    ]
    lines.append(axes.axhline(target, color=palette.muted, ls=":", lw=1.4))
    lowest = min(value for points in curves.values() for _, value in points)
    axes.set_ylim(min(lowest, 0) - 0.05, 1.05)
    axes.set_xlim(0, max(5, *(points[-1][0] for points in curves.values())) * 1.04)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins="auto"))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))  # six digits would run together
    legend = axes.legend(
        lines,
        [*map(drawable, curves), f"target {target:g}"],
        loc="best",
        fontsize=FONT_SIZE - 1,
        labelcolor=palette.text,
        facecolor=palette.surface,
        edgecolor=palette.border,
        ncols=1 + len(curves) // 6,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure_of(axes)


def kappa_by_round(
    rounds: Sequence[str],
    pairs: Mapping[str, Sequence[tuple[int, float, float, float]]],
    target: float,
    look: Look | None = None,
) -> Figure:
    """Each pair's kappa in each round. Its points are (round, kappa, low, high)."""
    look = look or Look()
    palette = look.palette
    axes = new_axes(look, "", "Cohen’s κ, with its 95% interval")
    if not pairs:
        return say(axes, look, "No round has a kappa yet")
    lines = []
    styles = zip(pairs.values(), cycle(palette.series), cycle("osD^v"), strict=False)
    for place, (points, colour, marker) in enumerate(styles):
        shift = _SPREAD * ((place + 0.5) / len(pairs) - 0.5)
        indices, kappas, lows, highs = zip(*points, strict=True)
        across = [index + shift for index in indices]
        axes.vlines(across, lows, highs, color=colour, lw=1.2, alpha=0.55)
        lines += axes.plot(across, kappas, color=colour, marker=marker, ms=6, lw=1.8)
    lines.append(axes.axhline(target, color=palette.muted, ls=":", lw=1.4))
    lowest = min(low for points in pairs.values() for _, _, low, _ in points)
    axes.set(xlim=(-0.5, len(rounds) - 0.5), ylim=(min(lowest, 0) - 0.05, 1.05))
    captions = ["\n".join(map(drawable, caption.splitlines())) for caption in rounds]
    axes.set_xticks(range(len(rounds)), captions, parse_math=False)
    axes.grid(visible=False, axis="x")
    legend = figure_of(axes).legend(
        lines,
        [*map(drawable, pairs), f"target {target:g}"],
        loc="outside right upper",
        fontsize=8,
        labelcolor=palette.text,
        frameon=False,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure_of(axes)
