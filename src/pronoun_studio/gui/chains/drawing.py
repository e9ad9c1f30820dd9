"""Turns one pane of a laid-out text into shapes, and paints them."""

from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.layout import INSET, BoxPart, TextLayout
from pronoun_studio.plots.palette import Palette

Point = tuple[float, float]
RADIUS = 4
_NEAR_LINES = 1
"""Longer arcs cross text, so they show only for the mention in focus."""


class Text(NamedTuple):
    """A word or a label."""

    at: Point
    """The left end of its baseline."""
    text: str
    font: QFont
    colour: str


class Box(NamedTuple):
    """A rounded rectangle, with an outline of the width `line`."""

    area: QRectF
    colour: str
    fill: float
    """The colour's opacity inside."""
    line: float = 1
    dashed: bool = False
    chain: int | None = None


class Arc(NamedTuple):
    """A link from a mention to its antecedent."""

    points: tuple[Point, Point, Point, Point]
    """A cubic curve, with a dot at its end."""
    colour: str
    opacity: float
    line: float
    chain: int | None = None


class Mark(NamedTuple):
    """A small triangle that points up."""

    tip: Point
    colour: str

    @property
    def corners(self) -> list[Point]:
        """The tip, then the two lower corners."""
        x, y = self.tip
        return [(x, y), (x + 4.5, y + 7), (x - 4.5, y + 7)]


Shape = Text | Box | Arc | Mark


def paint(painter: QPainter, shapes: Iterable[Shape]) -> None:
    """Draw shapes with Qt, on screen or into a picture."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for shape in shapes:
        colour = QColor(shape.colour)
        painter.setPen(Qt.PenStyle.NoPen)
        match shape:
            case Text(at, text, font):
                painter.setFont(font)
                painter.setPen(colour)
                painter.drawText(QPointF(*at), text)
            case Box(area, _, fill, line, dashed):
                if line:
                    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
                    painter.setPen(QPen(colour, line, style))
                colour.setAlphaF(fill)
                painter.setBrush(colour)
                painter.drawRoundedRect(area, RADIUS, RADIUS)
            case Arc(points, _, opacity, line):
                colour.setAlphaF(opacity)
                start, near, far, end = starmap(QPointF, points)
                path = QPainterPath(start)
                path.cubicTo(near, far, end)
                painter.strokePath(path, QPen(colour, line))
                painter.setBrush(colour)
                painter.drawEllipse(end, line + 1.2, line + 1.2)
            case Mark():
                painter.setBrush(colour)
                painter.drawPolygon(list(starmap(QPointF, shape.corners)))


def chain_colour(colours: Palette, number: int) -> str:
    """The colour of the chain with that number. Colours repeat, so the number is shown too."""
    return colours.series[(number - 1) % len(colours.series)]


class Scene(NamedTuple):
    """One pane, with what is selected and the number of the chain that is `lit`."""

    layout: TextLayout
    side: int
    colours: Palette
    lit: int | None = None
    selected: Phrase | None = None
    focus: Phrase | None = None
    """Under the pointer, or else selected."""
    target: Phrase | None = None
    """The mention that the selection is being dragged onto."""
    dims: bool = False
    """Whether the chains that are not lit fade."""

    def shapes(self, lines: range) -> Iterator[Shape]:
        """The shapes on these lines: boxes at the back, then arcs, then words."""
        for part in self.layout.parts_in(self.side, lines):
            yield from self._box(part)
        yield from self._arcs(lines)
        yield from self._selection(lines)
        yield from self._words(lines)

    def _box(self, part: BoxPart) -> Iterator[Shape]:
        layout, colours, area = self.layout, self.colours, part.area
        pane = layout.text.panes[self.side]
        number, badge = pane.numbers.get(part.phrase), pane.badge(part.phrase)
        yield Box(area, colours.surface, 1, 0)  # or a nested box's colour would mix with the outer
        if number is None:
            yield Box(area, colours.muted, 0.14 if badge else 0, dashed=not badge)
        else:
            is_lit = number == self.lit
            fill = 0.38 if is_lit else 0.07 if self.dims else 0.18
            yield Box(area, chain_colour(colours, number), fill, 2 if is_lit else 1, chain=number)
        if part.is_last and badge:
            x = area.right() - layout.badge_width(badge) - INSET / 2 + 2
            y = layout.top(part.line) + layout.ascent + 1.5
            yield Text((x, y), badge, layout.small, colours.text)
        if part.is_last and part.phrase in pane.differing:
            yield Mark((area.left() + 8, area.bottom() + 1.5), colours.warning)

    def _selection(self, lines: range) -> Iterator[Shape]:
        if not (phrase := self.selected):
            return
        parts, colours = self.layout.parts(self.side, phrase), self.colours
        is_marked = phrase in self.layout.text.panes[self.side].marked
        for part in (part for part in parts if part.line in lines):
            area = part.area.adjusted(-2, -2, 2, 2)
            if not is_marked:
                yield Box(area, colours.accent, 0.2, 0)
            yield Box(area, colours.text, 0, 1.5)
        if self.target:
            yield Arc(self._curve(phrase, self.target), colours.accent, 1, 2.5)

    def _words(self, lines: range) -> Iterator[Shape]:
        layout = self.layout
        slanted = QFont(layout.font)
        slanted.setItalic(True)
        plain, replaced = (layout.font, self.colours.text), (slanted, self.colours.accent)
        for line in lines:
            for at in layout.lines[line]:
                word = layout.words[self.side][at]
                x = (layout.left[at] + layout.right[at] - layout.advance(word)) / 2
                look = replaced if at in layout.replaced[self.side] else plain
                yield Text((x, layout.top(line) + layout.ascent), word, *look)

    def _arcs(self, lines: range) -> Iterator[Shape]:
        pane, line_of = self.layout.text.panes[self.side], self.layout.line_of
        for later, earlier in pane.resolution.links.items():
            own, other = line_of[later.first], line_of[earlier.last]
            is_shown = own - other <= _NEAR_LINES or later == self.focus
            if is_shown and own >= lines.start and other < lines.stop:
                number = pane.numbers[later]
                is_lit = number == self.lit
                opacity = 0.95 if is_lit else 0.2 if self.dims else 0.6
                curve, colour = self._curve(later, earlier), chain_colour(self.colours, number)
                yield Arc(curve, colour, opacity, 1.8 if is_lit else 1.2, number)

    def _curve(self, later: Phrase, earlier: Phrase) -> tuple[Point, Point, Point, Point]:
        own = self.layout.parts(self.side, later)[0]
        other = self.layout.parts(self.side, earlier)[-1]
        ours, theirs = own.area, other.area
        x, y = ours.center().x() - 3, ours.top()
        to = theirs.center().x() + 4
        if other.line >= own.line:
            peak = min(y, theirs.top()) - min(8 + abs(x - to) / 25, 17)
            return (x, y), (x, peak), (to, peak), (to, theirs.top())
        bend = min((y - theirs.bottom()) * 0.9, 40)
        return (x, y), (x, y - bend), (to, theirs.bottom() + bend), (to, theirs.bottom())
