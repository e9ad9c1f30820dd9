"""A text's pronouns, each with a tick for whether it is retold."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView

from pronoun_studio.actions import Mention
from pronoun_studio.gui.widgets.matches import KeepTheEnd
from pronoun_studio.gui.widgets.tables import DISPLAY, FONT, Index, Table, TickedRows
from pronoun_studio.pronouns.sets import case_title
from pronoun_studio.runtime.wording import one_line

_CONTEXT = 70
_PRONOUN_COLUMN = 2


class MentionModel(TickedRows):
    """Its rows are mentions."""

    ticks_changed = Signal()

    def __init__(self) -> None:
        super().__init__("Retell", ">Before", "Pronoun", "After", "Set", "Case")
        self._alignments[_PRONOUN_COLUMN] = Qt.AlignmentFlag.AlignCenter
        self.text = ""
        self.ticked: set[int] = set()
        self._bold = QFont()
        self._bold.setWeight(QFont.Weight.DemiBold)

    def show_mentions(self, text: str, mentions: Sequence[Mention], ticked: set[int]) -> None:
        self.text, self.ticked = text, ticked
        self.set_rows(mentions)

    def cells(self, row: int) -> Sequence[object]:
        mention: Mention = self.rows[row]
        start, end = mention.span
        return (
            row + 1,
            one_line(self.text[max(start - _CONTEXT, 0) : start]),
            self.text[start:end],
            one_line(self.text[end : end + _CONTEXT]),
            mention.source.short if mention.source else "",
            case_title(mention.case) if mention.case else "",
        )

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == FONT and index.column() == _PRONOUN_COLUMN:
            return self._bold
        return super().data(index, role)

    def is_ticked(self, row: int) -> bool:
        return row in self.ticked

    def toggle(self, row: int) -> None:
        self.ticked ^= {row}
        self.dataChanged.emit(self.index(row, 0), self.index(row, 0))
        self.ticks_changed.emit()


class MentionTable(Table):
    def __init__(self) -> None:
        self.mentions = MentionModel()
        super().__init__("Pronouns in the text", self.mentions, stretch=(1, 3))
        self.setAccessibleDescription("Space ticks or unticks the pronoun")
        self.setItemDelegateForColumn(1, KeepTheEnd(self))
        for index, width in ((0, 76), (5, 184)):
            self.horizontalHeader().setSectionResizeMode(index, QHeaderView.ResizeMode.Fixed)
            self.setColumnWidth(index, width)
