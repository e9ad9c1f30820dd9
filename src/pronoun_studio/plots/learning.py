"""The plot of a replay's learning curves."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pronoun_studio.plots.drawing import FONT_SIZE, figure_of, new_axes
from pronoun_studio.plots.palette import Look


def learning_curves(
    labels: Sequence[int], curves: Mapping[str, tuple[Sequence[float], Sequence[float]]]
) -> Figure:
    """Plot each titled curve, given as its means and their standard deviations."""
    look = Look()
    axes = new_axes(look, "Labels given", "Accuracy on held-out texts")
    styles = zip(look.palette.series, ("--", "-"), strict=False)
    for (name, (mean, spread)), (colour, dash) in zip(curves.items(), styles, strict=True):
        low, high = np.subtract(mean, spread), np.add(mean, spread)
        axes.fill_between(labels, low, high, color=colour, alpha=0.12, lw=0)
        axes.plot(labels, mean, color=colour, ls=dash, lw=1.8, label=name)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="lower right", fontsize=FONT_SIZE, frameon=False)
    return figure_of(axes)
