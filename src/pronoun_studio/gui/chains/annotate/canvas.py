"""The text that an annotator marks. It turns keys and the mouse into selections and gestures."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QKeyEvent, QMouseEvent

from pronoun_studio.actions.chain_comparison import PanedText
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.layout import LAID_OUT_AT_ONCE, TextLayout, zoomed
from pronoun_studio.gui.chains.scene import Scene
from pronoun_studio.gui.chains.view import ChainView

Key, Modifier = Qt.Key, Qt.KeyboardModifier
_GRIP = 4
"""How near a box's edge the pointer must be to drag it."""


@dataclass(slots=True)
class _Drag:
    anchor: int
    """The word that a selection grows from."""
    box: Phrase | None
    before: Phrase | None
    """What was selected."""
    kind: Literal["click", "select", "link", "resize"] = "click"

    @property
    def word(self) -> Phrase:
        return Phrase(self.anchor, self.anchor)


@lru_cache(maxsize=1)
def _around(marked: frozenset[Phrase], phrase: Phrase) -> list[Phrase]:
    """Cached because every command asks again, after each key."""
    return sorted((p for p in marked if p.contains(phrase)), key=lambda p: p.last - p.first)


class Canvas(ChainView):
    """A pane in which any words can be selected. It reports gestures, and edits nothing."""

    moved = Signal()
    """The user selected something else."""
    pressed = Signal()
    """A key or a button is about to move the selection."""
    dropped = Signal(object, object)
    """A mention was dragged onto an earlier one."""
    added = Signal(object, object)
    """With Ctrl held: these words, and what was selected before."""
    stretched = Signal(object, object)
    """A mention's edge was dragged: its old span and its new one."""
    double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__(0, "Text to annotate")
        self.text: PanedText | None = None
        self.fixing: Phrase | None = None
        """The mention whose new span is being selected."""
        self._points, self._anchor = 14.5, 0
        self._drag: _Drag | None = None
        self.target: Phrase | None = None
        """The mention that the selection is being dragged onto."""
        self._resizing = QTimer(self, singleShot=True)
        self._resizing.timeout.connect(self._lay_out)
        self.resized.connect(self._follow_width)
        self.hovered.connect(self._light)

    def show_text(self, text: PanedText) -> None:
        """Lay out and draw a text. The selection is kept while the document is the same."""
        if not self.text or self.text.document != text.document:
            self.selected = self.fixing = self._drag = None
            self.verticalScrollBar().setValue(0)
        self.text = text
        self._lay_out()
        self._light(None)

    def zoom(self, points: float) -> None:
        """Change the font size by so many points."""
        self._points = zoomed(self._points, points)
        self._lay_out()

    def select(
        self, phrase: Phrase | None, anchor: int | None = None, *, reveal: bool = True
    ) -> None:
        """Select words. `anchor` is the end that stays put when the selection is extended."""
        self.selected = phrase
        if phrase:
            self._anchor = phrase.first if anchor is None else anchor
        if phrase and reveal:
            self.reveal(Phrase(self._head, self._head) if anchor is not None else phrase)
        self._light(None)
        self.viewport().update()
        self.moved.emit()

    @property
    def around(self) -> list[Phrase]:
        """The marked phrases that hold the selection, the innermost first."""
        return self._holding(self.selected) if self.selected else []

    def _holding(self, phrase: Phrase) -> list[Phrase]:
        return _around(self.text.panes[0].marked, phrase) if self.text else []

    @property
    def _head(self) -> int:
        """The end of the selection that Shift and an arrow move."""
        first, last = self.selected or (0, 0)
        return last if self._anchor == first else first

    def _light(self, hovered: Phrase | None) -> None:
        focus = self.target or hovered or self.fixing or next(iter(self.around), None)
        self.light(self.text.lit_by(focus)[0] if self.text else None, self.selected, focus)

    def _scene(self, layout: TextLayout) -> Scene:
        return replace(super()._scene(layout), target=self.target, dims=False)

    def _follow_width(self) -> None:
        if self.text_layout and self.text_layout.width != self.room:
            self._resizing.start(120 if len(self.text_layout.left) > LAID_OUT_AT_ONCE else 0)

    def _lay_out(self) -> None:
        if self.text:
            font = QFont(self.font())
            font.setPointSizeF(self._points)
            self.show_layout(TextLayout(self.text, font, max(self.room, 150), steady=True))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        modifiers, key = event.modifiers(), event.key()
        if key != Key.Key_Shift:  # some keyboards need it for a second digit
            self.pressed.emit()
        step = {Key.Key_Left.value: -1, Key.Key_Right.value: 1}.get(key, 0)
        if not (layout := self.text_layout) or (word := self._word_for(layout, key, step)) is None:
            super(ChainView, self).keyPressEvent(event)  # it scrolls by pages
        elif self.selected is None:
            first = layout.lines[self.line_at(layout, QPointF(0, layout.line_height / 2))].start
            self.select(Phrase(first, first))
        elif step and self.fixing:
            self._move_edge(layout, step, start=bool(modifiers & Modifier.ControlModifier))
        elif step and modifiers & Modifier.ControlModifier:
            self.select_next(layout.text.panes[0].marked, step)
        elif modifiers & Modifier.ShiftModifier:
            self._extend(min(max(self._head + step, 0), len(layout.left) - 1) if step else word)
        else:
            self.select(Phrase(word, word))

    def select_next(self, phrases: frozenset[Phrase], step: int) -> None:
        """Select the next of these phrases, or with `step` -1 the previous. It wraps around."""

        def place(phrase: Phrase) -> tuple[int, int]:
            return step * phrase.first, -step * phrase.last

        now = self.selected
        ahead = [phrase for phrase in phrases if now is None or place(phrase) > place(now)]
        self.select(min(ahead or phrases, key=place, default=now))

    def _word_for(self, layout: TextLayout, key: int, step: int) -> int | None:
        first, last = self.selected or (0, 0)
        head, end = self._head, len(layout.left) - 1
        if step:
            return min(last + 1, end) if step > 0 else max(first - 1, 0)
        if key in (Key.Key_Up, Key.Key_Down):
            line = layout.line_of[head] + (1 if key == Key.Key_Down else -1)
            middle = (layout.left[head] + layout.right[head]) / 2
            return layout.word_near(line, middle) if 0 <= line < len(layout.lines) else head
        return {Key.Key_Home.value: 0, Key.Key_End.value: end}.get(key)

    def _extend(self, word: int) -> None:
        self.select(Phrase(min(word, self._anchor), max(word, self._anchor)), self._anchor)

    def _move_edge(self, layout: TextLayout, step: int, *, start: bool) -> None:
        first, last = self.selected or (0, 0)
        first, last = (first + step, last) if start else (first, last + step)
        if 0 <= first <= last < len(layout.left):
            self.select(Phrase(first, last))

    def word_at(self, point: QPointF) -> int:
        """The word that is nearest to a point of the viewport."""
        assert self.text_layout
        return self.text_layout.word_near(self.line_at(self.text_layout, point), point.x())

    def _far_end(self, point: QPointF) -> int | None:
        """If the pointer is on an edge of the selected mention: the word at its other end."""
        layout, phrase = self.text_layout, self.selected
        if not (layout and phrase and phrase in layout.text.panes[0].marked) or self.fixing:
            return None
        parts, line = layout.parts(0, phrase), self.line_at(layout, point)
        first, last = parts[0], parts[-1]
        if line == last.line and abs(point.x() - last.right) <= _GRIP:
            return phrase.first
        return phrase.last if line == first.line and abs(point.x() - first.left) <= _GRIP else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.text_layout:
            return
        self.pressed.emit()
        point, word = event.position(), self.word_at(event.position())
        is_inside = self.selected and self.selected.contains(Phrase(word, word))
        box = self.selected if is_inside and self.selected not in self._boxes else None
        box = box or self.phrase_at(point)
        if event.button() == Qt.MouseButton.RightButton and not is_inside:
            self.select(box or Phrase(word, word))
        elif event.button() != Qt.MouseButton.LeftButton:
            return
        elif (far := self._far_end(point)) is not None:
            self._drag = _Drag(far, self.selected, self.selected, "resize")
        elif event.modifiers() & Modifier.ShiftModifier and self.selected:
            self._drag = _Drag(self._anchor, None, self.selected, "select")
            self._extend(word)
        else:
            self._drag = _Drag(word, box, self.selected)

    @property
    def _boxes(self) -> frozenset[Phrase]:
        return self.text.panes[0].phrases if self.text else frozenset()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, drag = event.position(), self._drag
        if not (drag and self.text):
            on_edge = self._far_end(point) is not None
            shapes = Qt.CursorShape
            self.viewport().setCursor(shapes.SizeHorCursor if on_edge else shapes.ArrowCursor)
            super().mouseMoveEvent(event)
            return
        word, under = self.word_at(point), self.phrase_at(point)
        if drag.kind == "click" and word == drag.anchor:
            return
        is_earlier = drag.box and under and under.last < drag.box.first
        if drag.kind != "resize":
            drag.kind = "link" if is_earlier and not self.fixing else "select"
        self.target = under if drag.kind == "link" else None
        if drag.kind == "link":
            self.select(drag.box, reveal=False)
        else:
            self._anchor = drag.anchor
            self._extend(word)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, target, self._drag, self.target = self._drag, self.target, None, None
        if drag is None:
            return
        is_adding = event.modifiers() & Modifier.ControlModifier and drag.before and not self.fixing
        if drag.kind == "click":
            self.select(self._clicked(drag) if not is_adding else drag.box or drag.word)
        if drag.kind == "link":
            self.select(drag.box)
            self.dropped.emit(drag.box, target)
        elif old := drag.box if drag.kind == "resize" else self.fixing:
            self.stretched.emit(old, self.selected)
        elif is_adding:
            self.added.emit(self.selected, drag.before)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.selected and not self.around:
            self.double_clicked.emit()
        else:
            self.mousePressEvent(event)

    def _clicked(self, drag: _Drag) -> Phrase:
        """Further clicks go outwards through nested mentions, and then to the bare word."""
        word = drag.word
        if self.fixing:
            return word
        box = drag.box if drag.box in self._boxes else None
        stops = list(dict.fromkeys([box or word, *self._holding(box or word), word]))
        return stops[(stops.index(drag.before) + 1) % len(stops) if drag.before in stops else 0]
