"""The text that an annotator marks. It turns keys and the mouse into selections and gestures."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from pronoun_studio.actions.chain_comparison import Pane, PanedText
from pronoun_studio.coref.markup import Markup
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.layout import TextLayout
from pronoun_studio.gui.chains.panes import STEPS, ChainView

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
        super().__init__("Text to annotate", editable=True)
        self._pane = Pane.of_markup(Markup())
        self.fixing: Phrase | None = None
        """The mention whose new span is being selected."""
        self._anchor = 0
        self._drag: _Drag | None = None
        self.hovered.connect(self._light)

    def show_chains(self, text: PanedText) -> None:
        """Draw a text with its one pane. The selection is kept while the document is the same."""
        if not self.text_layout or self.text_layout.text.document != text.document:
            self.selected = self.fixing = self._drag = None
            self.verticalScrollBar().setValue(0)
        (self._pane,) = text.panes
        self.show_text(text)
        self._light(None)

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
    def mention(self) -> Phrase | None:
        """What the selection is, or lies in: the innermost mention or non-referential mark."""
        return self.selected and next(iter(_around(self._pane.marked, self.selected)), None)

    @property
    def _head(self) -> int:
        """The end of the selection that Shift and an arrow move."""
        first, last = self.selected or (0, 0)
        return last if self._anchor == first else first

    def _light(self, hovered: Phrase | None) -> None:
        focus = self.target or hovered or self.fixing or self.mention
        self.light(focus and self._pane.numbers.get(focus), self.selected, focus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Move or extend the selection."""
        modifiers, key = event.modifiers(), event.key()
        if key != Key.Key_Shift:  # some keyboards need it for a second digit
            self.pressed.emit()
        step = STEPS.get(key, 0)
        if not (layout := self.text_layout) or (word := self._word_for(layout, key, step)) is None:
            super(ChainView, self).keyPressEvent(event)  # it scrolls by pages
        elif self.selected is None:
            first = layout.lines[self.line_at(layout, QPointF(0, layout.line_height / 2))].start
            self.select(Phrase(first, first))
        elif step and self.fixing:
            self._move_edge(layout, step, start=bool(modifiers & Modifier.ControlModifier))
        elif step and modifiers & Modifier.ControlModifier:
            self.select_next(self._pane.marked, step)
        elif modifiers & Modifier.ShiftModifier:
            self._extend(min(max(self._head + step, 0), len(layout.left) - 1) if step else word)
        else:
            self.select(Phrase(word, word))

    def select_next(self, phrases: Collection[Phrase], step: int) -> None:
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

    def _far_end(self, point: QPointF) -> int | None:
        """If the pointer is on an edge of the selected mention: the word at its other end."""
        layout, phrase = self.text_layout, self.selected
        if not (layout and phrase and phrase in self._pane.marked) or self.fixing:
            return None
        parts, line = layout.parts(0, phrase), self.line_at(layout, point)
        if line == parts[-1].line and abs(point.x() - parts[-1].area.right()) <= _GRIP:
            return phrase.first
        is_on_start = line == parts[0].line and abs(point.x() - parts[0].area.left()) <= _GRIP
        return phrase.last if is_on_start else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Begin a click or a drag. The right button only selects."""
        if not (layout := self.text_layout):
            return
        self.pressed.emit()
        point = event.position()
        word = layout.word_near(self.line_at(layout, point), point.x())
        is_inside = self.selected and self.selected.contains(Phrase(word, word))
        box = self.selected if is_inside and self.selected not in self._pane.phrases else None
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

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Extend the selection, or follow a drag onto an earlier mention."""
        point, drag, layout = event.position(), self._drag, self.text_layout
        if not (drag and layout):
            on_edge = self._far_end(point) is not None
            shapes = Qt.CursorShape
            self.viewport().setCursor(shapes.SizeHorCursor if on_edge else shapes.ArrowCursor)
            super().mouseMoveEvent(event)
            return
        word = layout.word_near(self.line_at(layout, point), point.x())
        under = self.phrase_at(point)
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
        """Report the gesture that has ended."""
        drag, target, self._drag, self.target = self._drag, self.target, None, None
        if drag is None:
            return
        is_adding = event.modifiers() & Modifier.ControlModifier and drag.before and not self.fixing
        if drag.kind == "click":
            word = Phrase(drag.anchor, drag.anchor)
            self.select(drag.box or word if is_adding else self._clicked(drag, word))
        if drag.kind == "link":
            self.select(drag.box)
            self.dropped.emit(drag.box, target)
        elif old := drag.box if drag.kind == "resize" else self.fixing:
            self.stretched.emit(old, self.selected)
        elif is_adding:
            self.added.emit(self.selected, drag.before)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Report a double click on unmarked words."""
        if event.button() == Qt.MouseButton.LeftButton and self.selected and not self.mention:
            self.double_clicked.emit()
        else:
            self.mousePressEvent(event)

    def _clicked(self, drag: _Drag, word: Phrase) -> Phrase:
        """Further clicks go outwards through nested mentions, and then to the bare word."""
        if self.fixing:
            return word
        box = drag.box if drag.box in self._pane.phrases else None
        stops = list(dict.fromkeys([box or word, *_around(self._pane.marked, box or word), word]))
        return stops[(stops.index(drag.before) + 1) % len(stops) if drag.before in stops else 0]
