"""The plot of annotators' competence."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from pronoun_studio.plots.drawing import drawable, message, new_axes
from pronoun_studio.plots.palette import Look

_ROW_PIXELS, _LONGEST_NAME = 22, 20


def competences(points: Sequence[tuple[str, float, float, float, bool]], look: Look) -> Figure:
    """The first annotators that fit, from (name, value, low, high, whether they stand out)."""
    if not points:
        return message(look, "Nobody has a competence figure yet")
    shown = points[: max(int(look.height - 50) // _ROW_PIXELS, 1)]
    part = f" (the lowest {len(shown)} of {len(points)})" if len(shown) < len(points) else ""
    figure, axes = new_axes(look, f"Competence, with its 95% interval{part}", "")
    for place, (_, value, low, high, stands_out) in enumerate(shown):
        colour = look.palette.series[stands_out]
        axes.hlines(place, low, high, color=colour, lw=2, alpha=0.55)
        axes.plot(value, place, color=colour, marker="D" if stands_out else "o", ms=7)
    names = [drawable(name[:_LONGEST_NAME]) for name, *_ in shown]
    axes.set_yticks(range(len(shown)), names, parse_math=False)
    axes.set(xlim=(-0.03, 1.03), ylim=(len(shown) - 0.5, -0.5))
    axes.grid(visible=False, axis="y")
    return figure
