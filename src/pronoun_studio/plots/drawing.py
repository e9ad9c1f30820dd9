"""What every figure is drawn with: axes in the palette's colours, and text that can be shown."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from pronoun_studio.plots.palette import Look, Palette

FONT_SIZE = 9


def blank(look: Look) -> Figure:
    """An empty figure of the look's size and colours."""
    size = (look.width / 96, look.height / 96)
    return Figure(size, layout="constrained", facecolor=look.palette.surface)


def new_axes(look: Look, across: str, up: str) -> Axes:
    """A new figure's axes, with `across` and `up` as their titles."""
    axes = blank(look).add_subplot()
    style_axes(axes, look.palette, across, up)
    return axes


def style_axes(
    axes: Axes, palette: Palette, across: str, up: str, points: float = FONT_SIZE
) -> None:
    """Give axes the palette's colours, and the titles `across` and `up` in type of `points`."""
    axes.set_facecolor(palette.surface)
    axes.set_xlabel(across, color=palette.muted, fontsize=points)
    axes.set_ylabel(up, color=palette.muted, fontsize=points)
    axes.tick_params(which="both", length=0, labelcolor=palette.muted, labelsize=points)
    axes.grid(color=palette.border, linewidth=0.6)
    axes.spines[:].set_visible(False)


def figure_of(axes: Axes) -> Figure:
    """The figure that holds the axes."""
    assert isinstance(axes.figure, Figure)
    return axes.figure


def say(axes: Axes, look: Look, message: str) -> Figure:
    """Show a message in place of the axes, for a plot that has no data."""
    axes.set_axis_off()
    axes.text(0.5, 0.5, message, ha="center", color=look.palette.muted, fontsize=FONT_SIZE + 1)
    return figure_of(axes)


def drawable(text: str) -> str:
    """The text with ? for each character that matplotlib's font lacks, such as an emoji."""
    font = get_font(findfont(FontProperties(style="italic")))
    return "".join(c if font.get_char_index(ord(c)) else "?" for c in text)
