"""Saves both panes as SVG, PNG or one HTML file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from string import Template

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QColor, QFont, QImage, QPainter
from PySide6.QtWidgets import QFileDialog, QWidget

from pronoun_studio.actions.chain_comparison import NON_REFERENTIAL, ChainComparison, describe_it
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.layout import MARGIN, TextLayout
from pronoun_studio.gui.chains.scene import Scene
from pronoun_studio.gui.chains.shapes import Box, Mark, Shape, Text, as_svg, paint, xml_text
from pronoun_studio.gui.dialogs.messages import Message
from pronoun_studio.plots.palette import Palette
from pronoun_studio.runtime.errors import OutputError
from pronoun_studio.runtime.outputs import replacing
from pronoun_studio.runtime.resources import read_resource

FILE_TYPES = "SVG picture (*.svg);;PNG picture (*.png);;Web page (*.html)"
_PANE, _GAP, _HEADER = 560, 16, 34
_LEGEND = "The two differ here. A dashed box is linked only on the other side. Numbers are chains."
_MARKS_LEGEND = f"{NON_REFERENTIAL} marks a non-referential pronoun."
_PNG_SCALE, _TALLEST_PNG = 2, 32_000


def ask_where(parent: QWidget, save: Callable[[Path], object]) -> None:
    """Ask for a file's name and type, and call `save` with it unless the user cancels."""
    chosen, file_type = QFileDialog.getSaveFileName(
        parent, "Save the view", "chains.svg", FILE_TYPES
    )
    if not chosen:
        return
    path = Path(chosen if Path(chosen).suffix else chosen + file_type.rpartition("*")[2][:-1])
    if path.exists() and path != Path(chosen):  # the dialog asked only about the name as typed
        question = f"{path.name} exists already."
        Message(parent, "Replace it?", question, "Replace", lambda: save(path)).open()
    else:
        save(path)


def save_view(
    path: Path, comparison: ChainComparison, font: QFont, colours: Palette, *, as_read: bool
) -> None:
    """Write a comparison in the format of the path's suffix, with user names masked."""
    comparison = comparison.masked()
    picture = _Picture(comparison, TextLayout(comparison, font, _PANE, as_read=as_read), colours)
    match path.suffix.lower():
        case ".svg":
            content = picture.svg().encode()
        case ".html" | ".htm":
            content = picture.html().encode()
        case ".png":
            content = picture.png()
        case _:
            raise OutputError("End the file’s name in .svg, .png or .html.")
    with replacing(path) as draft:
        draft.write_bytes(content)


class _Picture:
    def __init__(self, comparison: ChainComparison, layout: TextLayout, colours: Palette) -> None:
        self._comparison, self._setting, self._colours = comparison, layout, colours
        self._its = {it.word: it for it in comparison.analysis.its}
        self._has_marks = any(pane.non_referential for pane in comparison.panes)
        self._title = xml_text(" and ".join(pane.title for pane in comparison.panes))
        self._width = 2 * (_PANE + 2 * _GAP) + _GAP
        self._height = round(layout.height) + _HEADER + 3 * _GAP

    def _panes(self) -> Iterator[tuple[int, int, list[Shape]]]:
        """Each pane's shapes, after the x and y of its corner."""
        layout, colours = self._setting, self._colours
        bold = QFont(layout.font)
        bold.setBold(True)
        for side, pane in enumerate(layout.text.panes):
            frame = QRectF(-_GAP / 2, -_HEADER, _PANE + _GAP, layout.height + _HEADER)
            shapes = [
                Box(frame, colours.border, 0),
                Text((MARGIN, -8), pane.title, bold, colours.text),
                *Scene(layout, side, colours).shapes(range(len(layout.lines))),
            ]
            plain, y = QFont(layout.small), layout.height + _GAP + 4
            plain.setBold(False)
            if side == 0 and self._comparison.differences:
                shapes += [
                    Mark((MARGIN, y - 8), colours.warning),
                    Text((2 * MARGIN + 2, y), _LEGEND, plain, colours.muted),
                ]
            if side == 1 and self._has_marks:
                shapes.append(Text((MARGIN, y), _MARKS_LEGEND, plain, colours.muted))
            yield _GAP * 3 // 2 + side * (_PANE + 2 * _GAP), _GAP + _HEADER, shapes

    def svg(self) -> str:
        comparison = self._comparison
        groups = (
            f'<g transform="translate({x} {y})">\n' + "\n".join(map(as_svg, shapes)) + "\n</g>"
            for x, y, shapes in self._panes()
        )
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{self._width}" '
            f'height="{self._height}" viewBox="0 0 {self._width} {self._height}" '
            f'font-family="{xml_text(self._setting.font.family())}, sans-serif">\n'
            f"<title>{self._title}</title>\n"
            f"<desc>{xml_text('. '.join(d.words for d in comparison.differences))}</desc>\n"
            f'<rect width="{self._width}" height="{self._height}" '
            f'fill="{self._colours.surface}"/>\n' + "\n".join(groups) + "\n</svg>\n"
        )

    def png(self) -> bytes:
        if self._height * _PNG_SCALE > _TALLEST_PNG:
            raise OutputError("This text is too long for a PNG. Save it as SVG or HTML.")
        image = QImage(
            self._width * _PNG_SCALE, self._height * _PNG_SCALE, QImage.Format.Format_RGB32
        )
        image.fill(QColor(self._colours.surface))
        with QPainter(image) as painter:
            for x, y, shapes in self._panes():
                painter.resetTransform()
                painter.scale(_PNG_SCALE, _PNG_SCALE)
                painter.translate(x, y)
                paint(painter, shapes)
        buffer = QBuffer()
        image.save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def html(self) -> str:
        comparison, colours = self._comparison, self._colours
        differences = "".join(f"<li>{xml_text(d.words)}</li>\n" for d in comparison.differences)
        titles = "".join(f"<th>{xml_text(pane.title)}</th>" for pane in comparison.panes)
        rows = "".join(
            f"<tr><td>{number}</td>"
            + "".join(
                f"<td>{xml_text(' · '.join(map(comparison.quote, chain)))}</td>" for chain in pair
            )
            + "</tr>\n"
            for number, pair in comparison.chains.items()
        )
        if self._has_marks:
            marks = (sorted(pane.non_referential) for pane in comparison.panes)
            cells = (" · ".join(map(self._with_reading, phrases)) for phrases in marks)
            rows += f"<tr><td>{NON_REFERENTIAL}</td><td>{'</td><td>'.join(cells)}</td></tr>\n"
        lights = "".join(
            f"svg:has(.c{n}:hover) .c{n} {{ stroke-width: 2; opacity: 1 }}\n"
            f"svg:has(.c{n}:hover) rect.c{n} {{ fill-opacity: .4 }}\n"
            for n in comparison.chains
        )
        return Template(read_resource("chain-view.html")).substitute(
            title=self._title,
            width=self._width,
            surface=colours.surface,
            text=colours.text,
            lights=lights,
            picture=self.svg(),
            differences=differences or f"<li>{comparison.verdict}</li>",
            titles=titles,
            rows=rows,
        )

    def _with_reading(self, phrase: Phrase) -> str:
        it = self._its.get(phrase.first) if phrase.first == phrase.last else None
        return xml_text(self._comparison.quote(phrase) + (f" ({describe_it(it)})" if it else ""))
