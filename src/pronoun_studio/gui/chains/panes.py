"""The two panes, which scroll, light up and select together."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from pronoun_studio.actions.chain_comparison import PanedText
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.layout import LAID_OUT_AT_ONCE, TextLayout, zoomed
from pronoun_studio.gui.chains.view import ChainView
from pronoun_studio.gui.widgets import basics as ui

SIDES = ("Left", "Right")


class Panes(QWidget):
    """Two views of one text, each under its list and a note."""

    selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.text: PanedText | None = None
        self.selection: Phrase | None = None
        self.as_read = False
        self._points = 12.5
        self.choosers = [ui.chooser(f"{side} pane shows") for side in SIDES]
        self.notes = [ui.ShortText("muted") for _ in SIDES]
        self.views = [ChainView(at, f"{side} pane") for at, side in enumerate(SIDES)]
        self._resizing = QTimer(self, singleShot=True, interval=120)
        self._resizing.timeout.connect(self._set)
        layout = ui.row(spacing=10)
        self.heads = [ui.row(c, n, grow=n) for c, n in zip(self.choosers, self.notes, strict=True)]
        for chooser, note, head, view in zip(
            self.choosers, self.notes, self.heads, self.views, strict=True
        ):
            chooser.setMaximumWidth(200)
            note.setMinimumHeight(self.fontMetrics().height() + 14)  # as tall without the chooser
            layout.addWidget(ui.card(head, view, grow=view, spacing=2), 1)
            view.hovered.connect(self._light)
            view.picked.connect(self.select)
            view.resized.connect(self._follow_width)
        self.setLayout(layout)
        left, right = (view.verticalScrollBar() for view in self.views)
        left.valueChanged.connect(right.setValue)
        right.valueChanged.connect(left.setValue)

    @property
    def text_font(self) -> QFont:
        """The font of the text, at the present zoom."""
        font = QFont(self.font())
        font.setPointSizeF(self._points)
        return font

    def show_text(self, text: PanedText | None) -> None:
        """Show a text with its chains. The selection stays while it is still on a mention."""
        self.text = text
        self._set()
        known = text.pronouns.union(*(pane.phrases for pane in text.panes)) if text else ()
        self.select(self.selection if self.selection in known else None)

    def show_as_read(self, as_read: bool) -> None:
        """Show the words as each system read them, or as written."""
        self.as_read = as_read
        self._set()

    def zoom(self, points: float) -> None:
        """Change the type size by so many points."""
        self._points = zoomed(self._points, points)
        self._set()

    def select(self, phrase: Phrase | None) -> None:
        """Select a mention in both panes, or none."""
        self.selection = phrase
        self._light(None)
        for side, view in enumerate(self.views):
            view.setAccessibleDescription(self._describe(side))
        if phrase:
            self.views[0].reveal(phrase)
        self.selected.emit(phrase)

    def _light(self, hovered: Phrase | None) -> None:
        text, focus = self.text, hovered or self.selection
        for side, view in enumerate(self.views):
            if text:
                selected, own = (text.on_side(side, p) for p in (self.selection, focus))
                view.light(text.lit_by(focus)[side], selected, own)
            else:
                view.light(None, None, None)

    def _describe(self, side: int) -> str:
        if not (self.text and (phrase := self.text.on_side(side, self.selection))):
            return "The left and right arrows go from mention to mention."
        pane = self.text.panes[side]
        said = f"chain {number}" if (number := pane.numbers.get(phrase)) else "no chain"
        marked = ", non-referential" if phrase in pane.non_referential else ""
        return f"{self.text.quote(phrase)}: {said}{marked}"

    @property
    def _width(self) -> int:
        return max(min(view.room for view in self.views), 150)

    def _follow_width(self) -> None:
        layout = self.views[0].text_layout
        if layout and layout.width != self._width:
            if len(layout.left) <= LAID_OUT_AT_ONCE:
                self._set()
            else:
                self._resizing.start()

    def _set(self) -> None:
        text, font = self.text, self.text_font
        layout = TextLayout(text, font, self._width, as_read=self.as_read) if text else None
        for view in self.views:
            view.show_layout(layout)
