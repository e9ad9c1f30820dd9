"""One pane's picture: it scrolls, and reports the mention under the pointer or the keys."""

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.layout import Setting
from pronoun_studio.gui.chains.scene import Scene
from pronoun_studio.gui.chains.shapes import paint
from pronoun_studio.gui.theme import theme

_STEPS = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}


class ChainView(QAbstractScrollArea):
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
        self.setting: Setting | None = None
        self.lit: int | None = None
        self.selected: Phrase | None = None
        self._focus: Phrase | None = None
        theme().changed.connect(self.viewport().update)

    @property
    def room(self) -> int:
        """The width for text. It leaves out the scroll bar even while that is hidden."""
        return self.contentsRect().width() - self.verticalScrollBar().sizeHint().width()

    def show_setting(self, setting: Setting | None) -> None:
        self.setting = setting
        self._fit_scroll_bar()
        self.viewport().update()

    def light(self, chain: int | None, selected: Phrase | None, focus: Phrase | None) -> None:
        if (chain, selected, focus) != (self.lit, self.selected, self._focus):
            self.lit, self.selected, self._focus = chain, selected, focus
            self.viewport().update()

    def centre_of(self, phrase: Phrase) -> QPointF | None:
        """In the viewport."""
        if not self.setting:
            return None
        pieces = self.setting.pieces(self._side, phrase)
        return self._scene(self.setting).area(pieces[0]).center() - self._offset

    def reveal(self, phrase: Phrase) -> None:
        if setting := self.setting:
            top, bar = setting.top(setting.line_of[phrase.first]), self.verticalScrollBar()
            if (
                not bar.value()
                <= top
                <= bar.value() + self.viewport().height() - setting.text_height
            ):
                bar.setValue(round(top - self.viewport().height() / 2))

    def phrase_at(self, point: QPointF) -> Phrase | None:
        """The innermost."""
        if not (setting := self.setting):
            return None
        scene, lines, point = self._scene(setting), self._lines(setting), point + self._offset
        for piece in reversed(list(setting.pieces_in(self._side, lines))):
            if scene.area(piece).contains(point):
                return piece.phrase
        # A pronoun in no chain has no box, but its scores say why it has none.
        line = int((point.y() - setting.top(0)) // setting.line_height)
        for at in setting.lines[line] if line in lines else ():
            if setting.left[at] <= point.x() <= setting.right[at]:
                return next((p for p in setting.board.pronouns if at in p), None)
        return None

    def line_at(self, setting: Setting, point: QPointF) -> int:
        """The nearest."""
        middle = (point + self._offset).y() - setting.top(0) - setting.text_height / 2
        return min(max(round(middle / setting.line_height), 0), len(setting.lines) - 1)

    @property
    def _offset(self) -> QPointF:
        return QPointF(0, self.verticalScrollBar().value())

    def _scene(self, setting: Setting) -> Scene:
        return Scene(setting, self._side, theme().colours, self.lit, self.selected, self._focus)

    def _lines(self, setting: Setting) -> range:
        top = self.verticalScrollBar().value()
        first, last = (int(y // setting.line_height) for y in (top, top + self.viewport().height()))
        return range(max(first - 1, 0), min(last + 2, len(setting.lines)))

    def _fit_scroll_bar(self) -> None:
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setRange(0, max(round(self.setting.height) - 8 - height, 0) if self.setting else 0)
        bar.setPageStep(height)
        bar.setSingleStep(20)

    def paintEvent(self, event: QPaintEvent) -> None:
        if setting := self.setting:
            with QPainter(self.viewport()) as painter:
                painter.translate(-self._offset)
                paint(painter, self._scene(setting).shapes(self._lines(setting)))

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
        elif self.setting and (step := _STEPS.get(event.key())):
            board, now = self.setting.board, self.selected
            order = sorted(board.panes[self._side].phrases | board.pronouns)[::step]
            ahead = (p for p in order if now is None or (p > now if step > 0 else p < now))
            self.picked.emit(next(ahead, now))
        else:
            super().keyPressEvent(event)
