"""The plots of an annotation project: its token types, its kappas and its learning curves."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import (
    EngFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    PercentFormatter,
    StrMethodFormatter,
)

from pronoun_studio.plots.drawing import FONT_SIZE, add_legend, drawable, message, new_axes
from pronoun_studio.plots.palette import Look

_SPREAD = 0.24
"""How much of the room between two rounds the pairs take, so that their intervals stand apart."""
_EXAMPLES, _LETTER_PIXELS = 5, 7
_PAPER = Look()


def kappa_history(
    curves: Mapping[str, Sequence[tuple[int, float]]], target: float, look: Look = _PAPER
) -> Figure:
    """Each pair's kappa as their shared items add up. `curves` has (items, kappa) by title."""
    palette = look.palette
    figure, axes = new_axes(look, "Shared items, in order", "Cohen’s κ so far")
    if not curves:
        return message(look, "No pair has a kappa yet")
    # Dashes differ too, so that colour is never the only sign.
    styles = zip(cycle(palette.series), cycle(("-", "--", "-.", (0, (3, 1, 1, 1, 1, 1)))))
    lines = []
    for points, (colour, dash) in zip(curves.values(), styles, strict=False):
        xy = zip(*points, strict=True)
        lines += axes.plot(*xy, color=colour, ls=dash, lw=1.8, marker="o", ms=4, markevery=[-1])
    lines.append(axes.axhline(target, color=palette.muted, ls=":", lw=1.4))
    lowest = min(value for points in curves.values() for _, value in points)
    axes.set_ylim(min(lowest, 0) - 0.05, 1.05)
    axes.set_xlim(0, max(5, *(points[-1][0] for points in curves.values())) * 1.04)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins="auto"))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))  # six digits would run together
    entries = zip(lines, [*curves, f"target {target:g}"], strict=True)
    if len(curves) > 1:  # a legend among several curves would hide some
        add_legend(figure, entries, look, loc="outside right upper", fontsize=8, frameon=False)
    else:
        frame = {"facecolor": palette.surface, "edgecolor": palette.border}
        add_legend(axes, entries, look, fontsize=FONT_SIZE - 1, **frame)
    return figure


def kappa_by_round(
    rounds: Sequence[str],
    pairs: Mapping[str, Sequence[tuple[int, float, float, float]]],
    target: float,
    look: Look = _PAPER,
) -> Figure:
    """Each pair's kappa in each round. Its points are (round, kappa, low, high)."""
    palette = look.palette
    figure, axes = new_axes(look, "", "Cohen’s κ, with its 95% interval")
    if not pairs:
        return message(look, "No round has a kappa yet")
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
    entries = zip(lines, [*pairs, f"target {target:g}"], strict=True)
    add_legend(figure, entries, look, loc="outside right upper", fontsize=8, frameon=False)
    return figure


def rank_frequency(types: Sequence[tuple[str, int]], look: Look = _PAPER) -> Figure:
    """Lauscher et al.'s Figure 1: how many token types occur how often. Most frequent first."""
    rank = "Rank: occurrences of a token type" if look.width > 300 else "Occurrences"
    figure, axes = new_axes(look, f"{rank} (log)", "Token types (log)")
    if not types:
        return message(look, "No matches")
    spectrum = Counter(count for _, count in types)
    axes.scatter([*spectrum], [*spectrum.values()], s=22, color=look.palette.series[0], zorder=3)
    right, top = max(max(spectrum), 5) * 1.5, max(spectrum.values()) * 3
    axes.set(xscale="log", yscale="log", xlim=(0.8, right), ylim=(0.7, top))
    for axis, reach in ((axes.xaxis, right), (axes.yaxis, top)):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if reach < 150 else (1,)))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axis.set_minor_formatter(NullFormatter())

    # Name a few types, far enough apart that their names do not collide.
    placed = math.inf
    for token, count in sorted(types, key=lambda t: (-t[1], not _is_plain_reflexive(t[0]))):
        across = math.log(count) / math.log(right)
        width = max(_LETTER_PIXELS * (len(token) + 1) / (look.width - 50), 1 / _EXAMPLES)
        left = across - width if across > 0.8 else across
        if left + width < placed and 1 < len(token) <= 12 and drawable(token) == token:
            placed = left
            axes.annotate(
                token,
                (count, spectrum[count]),
                xytext=(4 if across > 0.8 else -2, 7),
                textcoords="offset points",
                ha="right" if across > 0.8 else "left",
                color=look.palette.text,
                fontsize=FONT_SIZE,
                style="italic",
                parse_math=False,
            )
    return figure


def _is_plain_reflexive(token: str) -> bool:
    return token.isalpha() and token.endswith("self")


def learning_curves(
    labels: Sequence[int], curves: Mapping[str, tuple[Sequence[float], Sequence[float]]]
) -> Figure:
    """Plot each titled curve, given as its means and their standard deviations."""
    figure, axes = new_axes(_PAPER, "Labels given", "Accuracy on held-out texts")
    styles = zip(_PAPER.palette.series, ("--", "-"), strict=False)
    for (name, (mean, spread)), (colour, dash) in zip(curves.items(), styles, strict=True):
        low, high = np.subtract(mean, spread), np.add(mean, spread)
        axes.fill_between(labels, low, high, color=colour, alpha=0.12, lw=0)
        axes.plot(labels, mean, color=colour, ls=dash, lw=1.8, label=name)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="lower right", fontsize=FONT_SIZE, frameon=False)
    return figure
