"""Asking for a chain, a person or a text."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from pronoun_studio import actions
from pronoun_studio.actions.annotating import ChainEditor
from pronoun_studio.actions.annotating.texts import check_lengths
from pronoun_studio.domain.text import storable
from pronoun_studio.gui.chains.annotate.editor import Desk
from pronoun_studio.gui.dialogs.form import FormDialog, add_row, text_box, typed_text
from pronoun_studio.gui.pronouns.person_dialog import PersonDialog
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.runtime.errors import InputError

T = TypeVar("T")
Cells = tuple[object, ...]
_SOMEONE_NEW = ""


class PickDialog(FormDialog, Generic[T]):
    """Typing narrows the list, ↑ and ↓ move in it, and Enter takes the row."""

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

        self._listed = sorted((one for one in self._options if rank(one) < 2), key=rank)
        self.rows.set_rows([cells for cells, _ in self._listed])
        self.table.select_quietly(0)

    def _move(self, step: int) -> None:
        self.table.select_quietly(min(max(self.table.current_row + step, 0), len(self._listed) - 1))


def ask_for_person(desk: Desk) -> None:
    """Nobody is proposed: a name in the text does not say who is meant."""
    workspace, phrase, entity = desk.tab.workspace, desk.mention, desk.entity
    if entity is None:
        return

    def attach_new(step: actions.RosterStep) -> None:
        workspace.announce(step)
        desk.edit(ChainEditor.attach, phrase, step.people[0].id)

    def attach(choice: str | None) -> None:
        if choice == _SOMEONE_NEW:
            PersonDialog(desk.tab, workspace, None, attach_new).open()
        elif choice != entity.person:
            desk.edit(ChainEditor.attach, phrase, choice)

    people = actions.list_people(workspace.project)
    options = [
        (("Nobody", "Detach the person" * bool(entity.person)), None),
        (("Someone new…", "Add a person to the project"), _SOMEONE_NEW),
        *(((", ".join(person.names), person.summary), person.id) for person in people),
    ]
    title = f"Who is {desk.quote(desk.spread.namesake(entity.mentions))}?"
    PickDialog(desk.tab, title, "Choose", ("Name", "Pronouns"), options, attach).open()


class TextDialog(FormDialog):
    def __init__(self, parent: QWidget, then: Callable[[actions.Document], object]) -> None:
        super().__init__(parent, "Add a text", "&Add")
        self._then = then
        self.text = text_box("Text", hint="Type or paste it here. It cannot be changed later.")
        self.title = ui.field("Title", hint="By default, its first words")
        self.title.setMaxLength(120)
        self.text.setMinimumSize(560, 260)
        add_row(self.form, "Te&xt", self.text)
        add_row(self.form, "T&itle", self.title)
        self.text.setFocus()

    def submit(self) -> bool:
        document = actions.Document(storable(self.title.text()).strip(), typed_text(self.text))
        check_lengths([document])
        self._then(document)
        return True
