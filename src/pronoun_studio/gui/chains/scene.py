"""Turns one pane of a laid-out text into shapes: boxes at the back, then arcs, then words."""

from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.layout import INSET, NESTING, BoxPart, TextLayout
from pronoun_studio.gui.chains.shapes import Arc, Box, Mark, Point, Shape, Text
from pronoun_studio.plots.palette import Palette

_NEAR_LINES = 1
"""Longer arcs cross text, so they show only for the mention in focus."""


def chain_colour(colours: Palette, number: int) -> str:
    """The colour of the chain with that number. Colours repeat, so the number is shown too."""
    return colours.series[(number - 1) % len(colours.series)]


@dataclass(frozen=True, slots=True)
class Scene:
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
    dims: bool = True
    """Whether the other chains fade while one is lit."""

    def shapes(self, lines: range) -> Iterator[Shape]:
        """The shapes on these lines, in the order to draw them."""
        for part in self.layout.parts_in(self.side, lines):
            yield from self._box(part)
        yield from self._arcs(lines)
        yield from self._selection(lines)
        yield from self._words(lines)

    def area(self, part: BoxPart) -> QRectF:
        """The rectangle of a part of a box. It is taller for each level of boxes inside it."""
        layout, rim = self.layout, part.depth * NESTING
        top = layout.top(part.line) - rim
        return QRectF(part.left, top, part.right - part.left, layout.text_height + 2 * rim)

    @property
    def _is_dimmed(self) -> bool:
        return self.dims and self.lit is not None

    def _box(self, part: BoxPart) -> Iterator[Shape]:
        layout, colours, area = self.layout, self.colours, self.area(part)
        pane = layout.text.panes[self.side]
        number, badge = pane.numbers.get(part.phrase), pane.badge(part.phrase)
        yield Box(area, colours.surface, 1, 0)  # or a nested box's colour would mix with the outer
        if number is None:
            yield Box(area, colours.muted, 0.14 if badge else 0, dashed=not badge)
        else:
            is_lit = number == self.lit
            fill = 0.38 if is_lit else 0.07 if self._is_dimmed else 0.18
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
            area = self.area(part).adjusted(-2, -2, 2, 2)
            if not is_marked:
                yield Box(area, colours.accent, 0.2, 0)
            yield Box(area, colours.text, 0, 1.5)
        if self.target:
            yield Arc(self._curve(phrase, self.target), colours.accent, 1, 2.5)

    def _words(self, lines: range) -> Iterator[Shape]:
        layout = self.layout
        slanted = QFont(layout.font)
        slanted.setItalic(True)
        for line in lines:
            y = layout.top(line) + layout.ascent
            for at in layout.lines[line]:
                word = layout.words[self.side][at]
                x = (layout.left[at] + layout.right[at] - layout.advance(word)) / 2
                if at in layout.is_replaced[self.side]:
                    yield Text((x, y), word, slanted, self.colours.accent)
                else:
                    yield Text((x, y), word, layout.font, self.colours.text)

    def _arcs(self, lines: range) -> Iterator[Shape]:
        pane, line_of = self.layout.text.panes[self.side], self.layout.line_of
        for later, earlier in pane.resolution.links.items():
            own, other = line_of[later.first], line_of[earlier.last]
            is_shown = own - other <= _NEAR_LINES or later == self.focus
            if is_shown and own >= lines.start and other < lines.stop:
                number = pane.numbers[later]
                is_lit = number == self.lit
                opacity = 0.95 if is_lit else 0.2 if self._is_dimmed else 0.6
                curve, colour = self._curve(later, earlier), chain_colour(self.colours, number)
                yield Arc(curve, colour, opacity, 1.8 if is_lit else 1.2, number)

    def _curve(self, later: Phrase, earlier: Phrase) -> tuple[Point, Point, Point, Point]:
        own = self.layout.parts(self.side, later)[0]
        other = self.layout.parts(self.side, earlier)[-1]
        ours, theirs = self.area(own), self.area(other)
        x, y = ours.center().x() - 3, ours.top()
        to = theirs.center().x() + 4
        if other.line >= own.line:
            peak = min(y, theirs.top()) - min(8 + abs(x - to) / 25, 17)
            return (x, y), (x, peak), (to, peak), (to, theirs.top())
        bend = min((y - theirs.bottom()) * 0.9, 40)
        return (x, y), (x, y - bend), (to, theirs.bottom() + bend), (to, theirs.bottom())
