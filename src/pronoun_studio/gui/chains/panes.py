"""The two panes, which scroll, light up and select together."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.board import Spread
from pronoun_studio.gui.chains.layout import LAID_OUT_AT_ONCE, Setting, zoomed
from pronoun_studio.gui.chains.view import ChainView
from pronoun_studio.gui.widgets import basics as ui

SIDES = ("Left", "Right")


class Panes(QWidget):
    selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.board: Spread | None = None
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
        font = QFont(self.font())
        font.setPointSizeF(self._points)
        return font

    def show_board(self, board: Spread | None) -> None:
        """The selection stays while it is still on a mention, as after retelling."""
        self.board = board
        self._set()
        known = board.pronouns.union(*(pane.phrases for pane in board.panes)) if board else ()
        self.select(self.selection if self.selection in known else None)

    def show_as_read(self, as_read: bool) -> None:
        self.as_read = as_read
        self._set()

    def zoom(self, points: float) -> None:
        self._points = zoomed(self._points, points)
        self._set()

    def select(self, phrase: Phrase | None) -> None:
        self.selection = phrase
        self._light(None)
        for side, view in enumerate(self.views):
            view.setAccessibleDescription(self._describe(side))
        if phrase:
            self.views[0].reveal(phrase)
        self.selected.emit(phrase)

    def _light(self, hovered: Phrase | None) -> None:
        board, focus = self.board, hovered or self.selection
        for side, view in enumerate(self.views):
            if board:
                selected, own = (board.on_side(side, one) for one in (self.selection, focus))
                view.light(board.lit_by(focus)[side], selected, own)
            else:
                view.light(None, None, None)

    def _describe(self, side: int) -> str:
        if not (self.board and (phrase := self.board.on_side(side, self.selection))):
            return "The left and right arrows go from mention to mention."
        pane = self.board.panes[side]
        said = f"chain {number}" if (number := pane.numbers.get(phrase)) else "no chain"
        marked = ", non-referential" * (phrase in pane.non_referential)
        return f"{self.board.quote(phrase)}: {said}{marked}"

    @property
    def _width(self) -> int:
        return max(min(view.room for view in self.views), 150)

    def _follow_width(self) -> None:
        setting = self.views[0].setting
        if setting and setting.width != self._width:
            if len(setting.left) <= LAID_OUT_AT_ONCE:
                self._set()
            else:
                self._resizing.start()

    def _set(self) -> None:
        board, font = self.board, self.text_font
        setting = Setting(board, font, self._width, as_read=self.as_read) if board else None
        for view in self.views:
            view.show_setting(setting)
