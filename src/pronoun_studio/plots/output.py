"""A figure as a file, or as pixels and places to click for the window."""

from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from pronoun_studio.plots.palette import FIGURE_FORMATS
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import Outputs


def save(figure: Figure, path: Path, *, force: bool = False) -> None:
    """Write a figure as PNG, SVG or PDF, by the path's suffix. `force` replaces any file."""
    with Outputs(force=force) as files:
        draft(figure, path, files)


def draft(figure: Figure, path: Path, files: Outputs) -> None:
    """Write a figure as one of several `files`, which appear together."""
    file_format = path.suffix.removeprefix(".").lower()
    if file_format not in FIGURE_FORMATS:
        raise InputError(f"A plot’s name must end in one of: .{', .'.join(FIGURE_FORMATS)}.")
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
