"""What every figure is drawn with, and how it becomes a file or pixels for the window."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, FigureBase
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.layout_engine import ConstrainedLayoutEngine

from pronoun_studio.plots.palette import FIGURE_FORMATS, Look, Palette
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import Outputs

FONT_SIZE = 9


def blank(look: Look, wspace: float | None = None) -> Figure:
    """An empty figure of the look's size and colours. `wspace` is the gap between its axes."""
    size, layout = (look.width / 96, look.height / 96), ConstrainedLayoutEngine(wspace=wspace)
    return Figure(size, layout=layout, facecolor=look.palette.surface)


def new_axes(look: Look, across: str, up: str) -> tuple[Figure, Axes]:
    """A new figure and its axes, with `across` and `up` as their titles."""
    figure = blank(look)
    style_axes(axes := figure.add_subplot(), look.palette, across, up)
    return figure, axes


def style_axes(axes: Axes, palette: Palette, across: str, up: str, size: float = FONT_SIZE) -> None:
    """Give axes the palette's colours, and the titles `across` and `up` in type of that `size`."""
    axes.set_facecolor(palette.surface)
    axes.set_xlabel(across, color=palette.muted, fontsize=size)
    axes.set_ylabel(up, color=palette.muted, fontsize=size)
    axes.tick_params(which="both", length=0, labelcolor=palette.muted, labelsize=size)
    axes.grid(color=palette.border, linewidth=0.6)
    axes.spines[:].set_visible(False)


def message(look: Look, text: str) -> Figure:
    """A figure that says why it has no data."""
    figure, axes = new_axes(look, "", "")
    axes.set_axis_off()
    axes.text(0.5, 0.5, text, ha="center", color=look.palette.muted, fontsize=FONT_SIZE + 1)
    return figure


def add_legend(
    place: Axes | FigureBase, entries: Iterable[tuple[Artist, str]], look: Look, **style: Any
) -> None:
    """Add a legend of (mark, name) entries. The names are plain text, never formulas."""
    marks, names = zip(*entries, strict=True)
    legend = place.legend(marks, list(map(drawable, names)), labelcolor=look.palette.text, **style)
    for text in legend.get_texts():
        text.set_parse_math(False)


def drawable(text: str) -> str:
    """The text with ? for each character that matplotlib's font lacks, such as an emoji."""
    font = get_font(findfont(FontProperties(style="italic")))
    return "".join(c if font.get_char_index(ord(c)) else "?" for c in text)


def save(figure: Figure, path: Path, *, force: bool = False) -> None:
    """Write a figure as PNG, SVG or PDF, by the path's suffix. `force` replaces any file."""
    with Outputs(force=force) as files:
        draft(figure, path, files)


def draft(figure: Figure, path: Path, files: Outputs) -> None:
    """Write a figure as one of several `files`, which appear together."""
    file_format = path.suffix.removeprefix(".").lower()
    if file_format not in FIGURE_FORMATS:
        raise InputError(f"A plot’s name must end in one of: .{', .'.join(FIGURE_FORMATS)}.")
    with rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3 fonts
        figure.savefig(files.draft(path), format=file_format, dpi=200)


def pixels(figure: Figure, scale: float) -> tuple[bytes, int, int]:
    """Draw a figure for a screen of the given scale. Returns RGBA bytes, width and height."""
    figure.set_dpi(96 * scale)
    data, (width, height) = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    return data, width, height


def targets(figure: Figure) -> dict[str, tuple[float, float, float, float]]:
    """Where each artist with a `gid` was drawn: left, top, width and height, from 0 to 1."""
    boxes = {
        str(artist.get_gid()): artist.get_window_extent().transformed(figure.transFigure.inverted())
        for artist in figure.findobj(lambda artist: bool(artist.get_gid()))
    }
    return {key: (box.x0, 1 - box.y1, box.width, box.height) for key, box in boxes.items()}
