"""One thing that a person has stated, as a row of the person dialog."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from pronoun_studio.actions import Entry, PronounSet
from pronoun_studio.gui.pronouns.set_dialog import SetDialog
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.pronouns.parsing import Reading
from pronoun_studio.pronouns.people import ROLES, read_day
from pronoun_studio.runtime.errors import UnansweredError


class EntryRow(QWidget):
    changed = Signal()

    def __init__(
        self,
        reading: Reading,
        remove: Callable[["EntryRow"], object],
        retype: Callable[["EntryRow"], object] | None = None,
    ) -> None:
        """`retype` reads words that were kept as typed afresh."""
        super().__init__()
        self.reading = reading
        self._choices = list(reading.choices if reading.question else [reading.entry])
        self.question = ui.text(reading.question, "error", wrap=True)
        self.choice = ui.chooser(
            reading.question or "Pronouns", ((_caption(e), None) for e in self._choices)
        )
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.choice.setPlaceholderText("Choose…")
        self.choice.setFixedWidth(264)
        self._title = ui.ShortText("heading")
        self._title.setFixedWidth(264)
        self.role = ui.chooser("Role", ((role.capitalize(), role) for role in ROLES))
        self.context = ui.field("Context", hint="Any context")
        self.since, self.until = (
            ui.field("First day", hint="Since"),
            ui.field("Last day", hint="Until"),
        )
        for day in (self.since, self.until):
            day.setFixedWidth(100)
            day.setToolTip(ui.tooltip("YYYY-MM-DD"))
        self.private = QCheckBox("Private")
        self.private.setToolTip(ui.tooltip("Left out when people go with a gold export"))
        retypes = retype if reading.entry.type == "custom" else None
        self.edit = (
            ui.button("Confirm…", lambda: retypes(self), "quiet")
            if retypes
            else ui.button("Forms…", self._ask_forms, "quiet")
        )
        self.edit.setFixedWidth(92)
        self.remove = ui.button("Remove", lambda: remove(self), "quiet")
        self.controls: list[QWidget] = [
            *(self.choice, self.role, self.context, self.since, self.until),
            *(self.private, self.edit, self.remove),
        ]
        line = ui.row(self._title, *self.controls, grow=self.context, spacing=6)
        self.setLayout(ui.column(self.question, line, spacing=4))
        self._title.setVisible(not reading.question)
        for part in (self.question, self.choice):
            part.setVisible(bool(reading.question))

        self._fill(reading.entry)
        self.choice.setCurrentIndex(-1 if reading.question and not reading.is_usual else 0)
        self._show_choice()
        self.choice.currentIndexChanged.connect(self._choose)
        self.role.currentIndexChanged.connect(self.changed)
        for field in (self.context, self.since, self.until):
            field.textChanged.connect(self.changed)

    @property
    def is_answered(self) -> bool:
        return self.choice.currentIndex() >= 0

    @property
    def entry(self) -> Entry:
        """Raises while its question is open, or a day is not a date."""
        if not self.is_answered:
            raise UnansweredError("Choose an answer to each question above.")
        chosen = self._choices[self.choice.currentIndex()]
        return replace(
            chosen,
            role=self.role.currentData(),
            context=self.context.text().strip(),
            since=read_day(self.since.text()),
            until=read_day(self.until.text()),
            privacy=(chosen.privacy or 1) if self.private.isChecked() else 0,
        )

    def _fill(self, entry: Entry) -> None:
        self.role.setCurrentIndex(ROLES.index(entry.role))
        self.context.setText(entry.context)
        self.context.setCursorPosition(0)
        self.since.setText(str(entry.since or ""))
        self.until.setText(str(entry.until or ""))
        self.private.setChecked(bool(entry.privacy))

    def _choose(self) -> None:
        chosen = self._choices[self.choice.currentIndex()]
        # Where the choices differ only in their forms, a role or context that was set stays.
        if len({(e.role, *e.conditions) for e in self._choices}) > 1:
            self._fill(chosen)
        self._show_choice()
        self.changed.emit()

    def _show_choice(self) -> None:
        entry = self._choices[max(self.choice.currentIndex(), 0)]
        self._title.setText(f"“{entry.display}”" if entry.type == "custom" else entry.title)
        self._title.setToolTip(ui.tooltip(entry.title))
        self.edit.setEnabled(entry.type in ("set", "custom"))
        for part in self.controls[1:]:
            part.setAccessibleDescription(f"Of {entry.title}")
        ui.set_role(self.question, "muted" if self.is_answered else "error")

    def _ask_forms(self) -> None:
        entry = self._choices[max(self.choice.currentIndex(), 0)]

        def take(one: PronounSet) -> None:
            self._choices.append(replace(entry, type="set", pronouns=one, display=""))
            self.choice.addItem(_caption(self._choices[-1]))
            blocked = self.choice.blockSignals(True)
            self.choice.setCurrentIndex(len(self._choices) - 1)
            self.choice.blockSignals(blocked)
            self._show_choice()
            self.changed.emit()

        SetDialog(self.window(), "This person’s forms", entry.pronouns, take).open()


def _caption(entry: Entry) -> str:
    return "Keep as typed, and never apply" if entry.type == "custom" else str(entry)
