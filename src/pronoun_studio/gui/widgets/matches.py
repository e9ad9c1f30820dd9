"""Keyword-in-context lines, read from the project only as they scroll into view."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from pronoun_studio import actions
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets.tables import DISPLAY, FONT, FOREGROUND, Index, RowsModel, Table
from pronoun_studio.runtime.wording import one_line

_PAGE = 40
_PAGES_KEPT = 100
_CONTEXT = 90
_MATCH_COLUMN = 1


class MatchModel(RowsModel):
    """A table model whose rows are match ids."""

    def __init__(self, project: actions.Project) -> None:
        super().__init__(">Before", "Match", "After", "Subreddit")
        self._alignments[_MATCH_COLUMN] = Qt.AlignmentFlag.AlignCenter
        self._project = project
        self._pages: dict[int, list[tuple[str, ...]]] = {}
        self._bold = QFont()
        self._bold.setWeight(QFont.Weight.DemiBold)

    def set_rows(self, rows: Sequence[str]) -> None:
        """List the matches with these ids."""
        self._pages = {}
        super().set_rows(rows)

    def cells(self, row: int) -> Sequence[object]:
        """A row's text, which is read along with that of its neighbours."""
        page, offset = divmod(row, _PAGE)
        if page not in self._pages:
            if len(self._pages) >= _PAGES_KEPT:
                self._pages = {}
            ids = self.rows[page * _PAGE : (page + 1) * _PAGE]
            lines = {}
            for match in actions.get_matches(self._project, ids):
                before, after = match.context(_CONTEXT)
                lines[match.id] = (before, one_line(match.token), after, match.post.subreddit or "")
            self._pages[page] = [lines.get(match_id, ("",) * 4) for match_id in ids]
        return self._pages[page][offset]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        """As `RowsModel.data`, with the match in bold and colour."""
        if role == FONT:
            return self._bold if index.column() == _MATCH_COLUMN else None
        if role == FOREGROUND and index.column() % 2:
            colours = theme().colours
            return QColor(colours.accent if index.column() == _MATCH_COLUMN else colours.muted)
        return super().data(index, role)


class MatchTable(Table):
    """Lists matches, each between the text before it and the text after it."""

    def __init__(self, name: str, project: actions.Project) -> None:
        self.matches = MatchModel(project)
        super().__init__(name, self.matches, stretch=(0, 2))
        self.setItemDelegateForColumn(0, KeepTheEnd(self))
        for index, width in ((_MATCH_COLUMN, 140), (3, 120)):
            self.horizontalHeader().setSectionResizeMode(index, QHeaderView.ResizeMode.Fixed)
            self.setColumnWidth(index, width)

    @property
    def current_id(self) -> str | None:
        """The id of the selected match."""
        return self.matches.rows[self.current_row] if self.current_row >= 0 else None


class KeepTheEnd(QStyledItemDelegate):
    """Shortens a cell that is too long at its start."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        """Put the ellipsis on the left."""
        super().initStyleOption(option, index)
        option.textElideMode = Qt.TextElideMode.ElideLeft
