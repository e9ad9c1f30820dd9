"""The plot of a corpus's token types."""

import math
from collections import Counter
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import (
    LogLocator,
    NullFormatter,
    StrMethodFormatter,
)

from pronoun_studio.plots.drawing import (
    FONT_SIZE,
    drawable,
    figure_of,
    new_axes,
    say,
)
from pronoun_studio.plots.palette import Look

_EXAMPLES = 5


def rank_frequency(types: Sequence[tuple[str, int]], look: Look | None = None) -> Figure:
    """Lauscher et al.'s Figure 1: how many token types occur how often. Most frequent first."""
    look = look or Look()
    axes = new_axes(look, "Rank: occurrences of a token type (log)", "Token types (log)")
    if not types:
        return say(axes, look, "No matches")
    spectrum = Counter(count for _, count in types)
    axes.scatter(
        list(spectrum), list(spectrum.values()), s=22, color=look.palette.series[0], zorder=3
    )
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
        if placed - across > 1 / _EXAMPLES and len(token) <= 12 and drawable(token) == token:
            placed = across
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
    return figure_of(axes)


def _is_plain_reflexive(token: str) -> bool:
    return token.isalpha() and token.endswith("self")
