"""One pane's picture: it scrolls, and reports the mention under the pointer or the keys."""

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.layout import TextLayout
from pronoun_studio.gui.chains.scene import Scene
from pronoun_studio.gui.chains.shapes import paint
from pronoun_studio.gui.theme import theme

_STEPS = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}


class ChainView(QAbstractScrollArea):
    """Draws one `side` of a layout: 0 for the left pane, or 1 for the right."""

    hovered = Signal(object)
    picked = Signal(object)
    """Each with a phrase, or None."""
    resized = Signal()

    def __init__(self, side: int, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("role", "chains")
        self.setMouseTracking(True)
        self.setMinimumHeight(70)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._side = side
        self.text_layout: TextLayout | None = None
        self.lit: int | None = None
        self.selected: Phrase | None = None
        self._focus: Phrase | None = None
        theme().changed.connect(self.viewport().update)

    @property
    def room(self) -> int:
        """The width for text. It leaves out the scroll bar even while that is hidden."""
        return self.contentsRect().width() - self.verticalScrollBar().sizeHint().width()

    def show_layout(self, layout: TextLayout | None) -> None:
        """Draw this layout from now on, or nothing."""
        self.text_layout = layout
        self._fit_scroll_bar()
        self.viewport().update()

    def light(self, chain: int | None, selected: Phrase | None, focus: Phrase | None) -> None:
        """Highlight a chain, outline the `selected` phrase, and show the link from `focus`."""
        if (chain, selected, focus) != (self.lit, self.selected, self._focus):
            self.lit, self.selected, self._focus = chain, selected, focus
            self.viewport().update()

    def centre_of(self, phrase: Phrase) -> QPointF | None:
        """The middle of a phrase's box, in the viewport's coordinates."""
        if not self.text_layout:
            return None
        parts = self.text_layout.parts(self._side, phrase)
        return self._scene(self.text_layout).area(parts[0]).center() - self._offset

    def reveal(self, phrase: Phrase) -> None:
        """Scroll to a phrase, unless it is in view."""
        if layout := self.text_layout:
            top, bar = layout.top(layout.line_of[phrase.first]), self.verticalScrollBar()
            height = self.viewport().height()
            if not 0 <= top - bar.value() <= height - layout.text_height:
                bar.setValue(round(top - height / 2))

    def phrase_at(self, point: QPointF) -> Phrase | None:
        """The innermost boxed phrase, or else the pronoun, at a point of the viewport."""
        if not (layout := self.text_layout):
            return None
        scene, lines, point = self._scene(layout), self._lines(layout), point + self._offset
        for part in reversed(list(layout.parts_in(self._side, lines))):
            if scene.area(part).contains(point):
                return part.phrase
        # A pronoun in no chain has no box, but its scores say why it has none.
        line = int((point.y() - layout.top(0)) // layout.line_height)
        for at in layout.lines[line] if line in lines else ():
            if layout.left[at] <= point.x() <= layout.right[at]:
                return next((p for p in layout.text.pronouns if at in p), None)
        return None

    def line_at(self, layout: TextLayout, point: QPointF) -> int:
        """The line that is nearest to a point of the viewport."""
        middle = (point + self._offset).y() - layout.top(0) - layout.text_height / 2
        return min(max(round(middle / layout.line_height), 0), len(layout.lines) - 1)

    @property
    def _offset(self) -> QPointF:
        return QPointF(0, self.verticalScrollBar().value())

    def _scene(self, layout: TextLayout) -> Scene:
        return Scene(layout, self._side, theme().colours, self.lit, self.selected, self._focus)

    def _lines(self, layout: TextLayout) -> range:
        top = self.verticalScrollBar().value()
        first, last = (int(y // layout.line_height) for y in (top, top + self.viewport().height()))
        return range(max(first - 1, 0), min(last + 2, len(layout.lines)))

    def _fit_scroll_bar(self) -> None:
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setRange(
            0, max(round(self.text_layout.height) - 8 - height, 0) if self.text_layout else 0
        )
        bar.setPageStep(height)
        bar.setSingleStep(20)

    def paintEvent(self, event: QPaintEvent) -> None:
        if layout := self.text_layout:
            with QPainter(self.viewport()) as painter:
                painter.translate(-self._offset)
                paint(painter, self._scene(layout).shapes(self._lines(layout)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()
        self.resized.emit()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hovered.emit(None)
        return super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(self.phrase_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit(self.phrase_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.picked.emit(None)
        elif self.text_layout and (step := _STEPS.get(event.key())):
            text, now = self.text_layout.text, self.selected
            order = sorted(text.panes[self._side].phrases | text.pronouns)[::step]
            ahead = (p for p in order if now is None or (p > now if step > 0 else p < now))
            self.picked.emit(next(ahead, now))
        else:
            super().keyPressEvent(event)
