"""Asks for a person's names and pronouns, and shows how they are read while they are typed."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from pronoun_studio import actions
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.pronouns.entry_row import EntryRow
from pronoun_studio.gui.pronouns.preview import Preview
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.pronouns.parsing import Reading
from pronoun_studio.pronouns.people import clean_names
from pronoun_studio.runtime.errors import InputError

_EXAMPLES = "she/they · ze/hir/hirs · 🦊/🦊self · any · no pronouns · he/him, she/her on stage"


class PersonDialog(FormDialog):
    """The saved entries keep their rows. The field's text adds rows below them."""

    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        person: actions.Person | None,
        done: Callable[[actions.RosterStep], object],
    ) -> None:
        super().__init__(parent, "Edit a person" if person else "Add a person", "&Save")
        self.resize(1100, 560)
        self._workspace, self._person, self._done = workspace, person, done
        self._start = start = person or actions.Person(())
        self._known = actions.known_sets(workspace.project)
        self.names = ui.field("Names", ", ".join(start.names), "The usual one first, then others")
        self.note = ui.field("Note", start.note, "Never in a gold export")
        self.typed = ui.field("Pronouns", hint=_EXAMPLES)
        self.typed.setMaxLength(1000)
        self._nothing = ui.text(
            "Nothing is stated. Type what the person has said, or leave it so.", "muted"
        )
        self._list = ui.column(self._nothing, spacing=6)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        holder = ui.holding(ui.column(self._list, ui.STRETCH))
        holder.setProperty("role", "bare")
        self._scroll.setWidget(holder)
        self.preview = Preview(11, beside=True)
        sentences = ui.card(self.preview)
        sentences.setFixedHeight(142)

        add_row(self.form, "&Names", ui.row(self.names, ui.text("Note"), self.note), self.names)
        add_row(self.form, "Add &pronouns" if start.entries else "&Pronouns", self.typed)
        self.form.addRow(ui.card(self._scroll))
        self.form.addRow(sentences)

        self._saved_rows = [self._row(Reading(entry), saved=True) for entry in start.entries]
        self._typed_rows: list[EntryRow] = []
        self._removed: set[Reading] = set()
        self.typed.textChanged.connect(self._read_field)
        self.names.textChanged.connect(self._read_field)
        self._scroll.verticalScrollBar().rangeChanged.connect(self._keep_typing_in_view)
        self._lay_out_rows()
        (self.typed if person else self.names).setFocus()

    @property
    def rows(self) -> list[EntryRow]:
        return self._saved_rows + self._typed_rows

    def submit(self) -> bool:
        for row in self.rows:
            if not row.is_answered:
                row.choice.setFocus()
                self._scroll.ensureWidgetVisible(row)
                break
        project, entries = self._workspace.project, [row.entry for row in self.rows]
        names, note = self._names(), self.note.text()
        if self._person:
            step = actions.edit_person(
                project, self._person.id, names=names, pronouns=entries, note=note
            )
        else:
            step = actions.add_person(project, names, entries, note=note)
        self._done(step)
        return True

    def _names(self) -> tuple[str, ...]:
        if self._person and not self.names.isModified():  # an imported name may hold a comma
            return self._person.names
        return clean_names(self.names.text().split(","))

    def _names_so_far(self) -> tuple[str, ...]:
        with suppress(InputError):
            return self._names()
        return ()

    def _row(self, reading: Reading, *, saved: bool = False) -> EntryRow:
        row = EntryRow(reading, self._remove, self._retype if saved else None)
        row.changed.connect(self._show_preview)
        return row

    def _read_field(self) -> None:
        readings = actions.parse_pronouns(
            self.typed.text(), project=self._workspace.project, names=self._names_so_far()
        ).readings
        self._removed &= set(readings)
        # A row whose reading is unchanged stays, with what was chosen in it.
        old = {row.reading: row for row in self._typed_rows}
        self._typed_rows = [
            old.pop(reading) if reading in old else self._row(reading)
            for reading in readings
            if reading not in self._removed
        ]
        for row in old.values():
            self._discard(row)
        self._lay_out_rows()

    def _remove(self, row: EntryRow) -> None:
        self.typed.setFocus()
        if row in self._saved_rows:
            self._saved_rows.remove(row)
        else:
            self._typed_rows.remove(row)
            self._removed.add(row.reading)
        self._discard(row)
        self._lay_out_rows()

    def _retype(self, row: EntryRow) -> None:
        """What was kept as typed is read afresh, with any role and conditions that it had."""
        entry = row.reading.entry
        readings = actions.parse_pronouns(
            entry.display, project=self._workspace.project, names=self._names_so_far()
        ).readings
        held = {
            name: value
            for name in ("role", "context", "since", "until", "privacy")
            if (value := getattr(entry, name)) not in ("equal", "", None, 0)
        }
        try:
            rows = [self._row(reading.changed(**held)) for reading in readings]
        except InputError:  # its own days and the words' cannot both hold
            rows = [self._row(reading) for reading in readings]
        place = self._saved_rows.index(row)
        self._saved_rows[place:place] = rows
        self._remove(row)
        if rows:
            (rows[0].role if rows[0].is_answered else rows[0].choice).setFocus()

    def _keep_typing_in_view(self, _top: int, bottom: int) -> None:
        if self._typed_rows and self.typed.hasFocus():
            self._scroll.verticalScrollBar().setValue(bottom)

    def _discard(self, row: EntryRow) -> None:
        self._list.removeWidget(row)
        row.hide()
        row.deleteLater()

    def _lay_out_rows(self) -> None:
        for row in self.rows:
            self._list.removeWidget(row)
            self._list.addWidget(row)
        self._nothing.setVisible(not self.rows)
        for pair in pairwise([self.typed, *(part for row in self.rows for part in row.controls)]):
            self.setTabOrder(*pair)
        self._show_preview()

    def _show_preview(self) -> None:
        entries = []
        for row in self.rows:
            try:
                entries.append(row.entry)
            except InputError:  # still being typed or confirmed
                entries.append(actions.Entry("custom", display=row.reading.entry.title))
        self.error.hide()
        person = actions.Person(self._names_so_far(), tuple(entries), self._start.id)
        self.preview.show_person(person, self._known)
