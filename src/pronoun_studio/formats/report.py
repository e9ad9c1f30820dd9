"""Lays a report out as one HTML page that needs no other file and runs no script."""

import base64
import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from pronoun_studio.formats.interface import Destination
from pronoun_studio.plots.palette import DARK, LIGHT, Look
from pronoun_studio.runtime.resources import read_resource

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOT_SIZE = (520, 320)


@dataclass(frozen=True)
class ReportTable:
    """A table on the page, with its title above it and a note under it."""

    title: str
    header: Sequence[str]
    """A > before a name marks a column of figures."""
    rows: Sequence[Sequence[object]]
    note: str = ""
    bars: bool = False
    """Draw the last column's counts."""
    shaded: bool = False
    """Shade the counts, as in a confusion matrix."""
    wide: bool = False

    @property
    def largest(self) -> int:
        """The count that fills a bar, or gets the darkest shade."""
        cells = (cell for row in self.rows for cell in (row[-1:] if self.bars else row))
        return max((cell for cell in cells if isinstance(cell, int)), default=0) or 1

    def without_empty_columns(self) -> Self:
        """A copy that lacks the columns in which every count is 0."""
        kept = [at for at in range(len(self.header)) if any(row[at] for row in self.rows)]
        rows = [[row[at] for at in kept] for row in self.rows]
        return replace(self, header=[self.header[at] for at in kept], rows=rows)


@dataclass(frozen=True)
class Plot:
    """A figure on the page. `description` is for those who cannot see it."""

    title: str
    description: str
    draw: Callable[[Look], "Figure"]


@dataclass(frozen=True)
class Part:
    """Paragraphs of plain text, and then tables and plots, under one heading."""

    title: str
    blocks: Sequence[ReportTable | Plot] = ()
    paragraphs: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    """All that the page says about one task, or about the chains."""

    title: str
    tiles: Mapping[str, object]
    """The headline figures, by caption."""
    parts: Sequence[Part]
    guidelines: Mapping[str, str] = field(default_factory=dict)
    """Each version in Markdown, by its title."""


@dataclass(frozen=True)
class Report:
    """What a writer of reports is given."""

    title: str
    notes: Sequence[str]
    sections: Sequence[Section]


def export(report: Report, out: Destination) -> None:
    """Write the page, with each plot in it twice: for a light theme and for a dark one."""
    # Slow to import, and needed nowhere else.
    from jinja2 import Environment, StrictUndefined
    from markdown_it import MarkdownIt
    from markupsafe import Markup

    markdown = MarkdownIt("js-default").disable("image")  # and this preset escapes HTML

    def guidelines(text: str) -> Markup:
        return Markup(re.sub(r"<(/?)h[1-3]>", r"<\1h4>", markdown.render(text)))

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"markdown": guidelines, "figure": _figure, "image": _image}
    environment.tests["plot"] = lambda block: isinstance(block, Plot)
    page = environment.from_string(read_resource("report.html"))
    out.write_lines([page.render(vars(report), light=LIGHT, dark=DARK)])


def _figure(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)


def _image(plot: Plot, dark: bool) -> str:
    data = io.BytesIO()
    figure = plot.draw(Look(DARK if dark else LIGHT, *_PLOT_SIZE))
    figure.savefig(data, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(data.getvalue()).decode()}"
