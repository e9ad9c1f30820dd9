"""A table whose long rows wrap, and a splitter that takes from it before it takes from the text."""

from PySide6.QtCore import QAbstractTableModel, QRect, Qt
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from pronoun_studio.gui.widgets.tables import Table

_ROOM_FOR_TEXT, _PADDING = 285, 20


def tighten(table: Table) -> None:
    """Give a table close rows, and let it shrink to one."""
    row = table.fontMetrics().height() + 6
    table.verticalHeader().setDefaultSectionSize(row)
    table.setMinimumHeight(row)


class WrappingTable(Table):
    """A table whose `stretch` columns wrap, so that a row is as tall as its text."""

    def __init__(
        self, name: str, model: QAbstractTableModel, stretch: tuple[int, ...] = (0,)
    ) -> None:
        super().__init__(name, model, stretch=stretch)
        self._wrapped = stretch
        self.setWordWrap(True)
        self.setVerticalScrollMode(Table.ScrollMode.ScrollPerPixel)
        tighten(self)
        self._measured: set[int] = set()
        for signal in (model.modelReset, model.dataChanged, self.horizontalHeader().sectionResized):
            signal.connect(lambda: self._measured.clear())

    def paintEvent(self, event: QPaintEvent) -> None:
        """Only the rows in view are measured, since there may be thousands."""
        least = self.verticalHeader().defaultSectionSize()
        for row in range(max(self.rowAt(0), 0), self.model().rowCount()):
            if self.rowViewportPosition(row) > self.viewport().height():
                break
            if row not in self._measured:
                self._measured.add(row)
                self.setRowHeight(row, self._height(row, least))
        super().paintEvent(event)

    def _height(self, row: int, least: int) -> int:
        def height(column: int) -> int:
            room = QRect(0, 0, self.columnWidth(column) - _PADDING, 0)
            text = self.model().index(row, column).data()
            return self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()

        return least + max(map(height, self._wrapped)) - self.fontMetrics().height()


class TextOverLists(QSplitter):
    """A splitter with text above and lists below. Where room is short, the lists give way first."""

    def __init__(self, text: QWidget, lists: QWidget, height: int) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        self.addWidget(text)
        self.addWidget(lists)
        self._lists, self._least_text = height, _ROOM_FOR_TEXT
        self.splitterMoved.connect(self._remember)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        room = self.height() - self.handleWidth()
        lists = max(min(self._lists, room - self._least_text), 1)
        self.setSizes([room - lists, lists])

    def _remember(self) -> None:
        text, self._lists = self.sizes()
        self._least_text = min(text, _ROOM_FOR_TEXT)
