"""A dialog for choosing a chain or a person from a list."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from pronoun_studio.gui.dialogs.form import FormDialog
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.runtime.errors import InputError

T = TypeVar("T")
Cells = tuple[object, ...]


class PickDialog(FormDialog, Generic[T]):
    """Calls `then` with the chosen option's value. Typing narrows the list; ↑ and ↓ move in it."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        verb: str,
        headers: Sequence[str],
        options: Sequence[tuple[Cells, T]],
        then: Callable[[T], object],
    ) -> None:
        super().__init__(parent, title, verb)
        self._options, self._listed, self._then = options, list(options), then
        self.search = ui.field("Search the list", hint="Type to search")
        self.rows = RowsModel(*headers)
        self.table = Table(title, self.rows, stretch=(len(headers) - 1,))
        self.table.setMinimumSize(620, 260)
        self.form.addRow(self.search)
        self.form.addRow(ui.card(self.table))
        self.search.textChanged.connect(self._narrow)
        self.table.activated.connect(self.accept)
        for key, step in (("Up", -1), ("Down", 1)):
            ui.shortcut(self.search, key, partial(self._move, step), repeat=True)
        self.search.setFocus()
        self._narrow()

    def submit(self) -> bool:
        """Accept the selected row. `then` is called once the dialog has closed."""
        if self.table.current_row < 0:
            raise InputError("Nothing is listed. Search for something else.")
        self.accepted.connect(partial(self._then, self._listed[self.table.current_row][1]))
        return True

    def _narrow(self) -> None:
        """Rows come first where an early column begins with what was typed."""
        wanted = self.search.text().strip().casefold()

        def rank(option: tuple[Cells, T]) -> int:
            cells = [str(cell).casefold() for cell in option[0]]
            starts = any(cell.startswith(wanted) for cell in cells[:-1])
            return 0 if starts else 1 if any(wanted in cell for cell in cells) else 2

        self._listed = sorted((option for option in self._options if rank(option) < 2), key=rank)
        self.rows.set_rows([cells for cells, _ in self._listed])
        self.table.select_quietly(0)

    def _move(self, step: int) -> None:
        self.table.select_quietly(min(max(self.table.current_row + step, 0), len(self._listed) - 1))
