"""What a check found: mismatches with their fixes, then questions, then what was not checked."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pronoun_studio.actions import Person
from pronoun_studio.actions.fidelity import Findings, Mismatch
from pronoun_studio.domain.records import Span
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.pronouns.findings import CAVEAT
from pronoun_studio.runtime.wording import one_line

_LONGEST_NOTES = 400


class FindingsList(QWidget):
    accepted = Signal(object)
    """Some mismatches."""
    skipped = Signal(object)
    assigned = Signal(object, str)
    """A pronoun's span, and the name of whom it refers to."""

    def __init__(self) -> None:
        super().__init__()
        self._mismatches: Sequence[Mismatch] = ()
        self._questions: Sequence[Mismatch] = ()
        self._unplaced: Sequence[Span] = ()
        self._is_current = False
        self.rows = RowsModel("Person", "Fix", ">Link")
        self.table = Table(
            "Mismatches, questions and pronouns that were not checked", self.rows, stretch=(1,)
        )
        self.table.setAccessibleDescription(
            "Enter accepts a mismatch’s fix, and Delete skips a row"
        )
        self.summary, self.notes = ui.ShortText("heading"), ui.text("", "muted", wrap=True)
        self.owner = ui.chooser("Whom this pronoun refers to")
        self.owner.setPlaceholderText("Choose…")
        self.owner.setMaximumWidth(170)
        self._accept = ui.button("&Accept", lambda: self.accepted.emit(self._chosen), "primary")
        self._accept_all = ui.button("Accept all", lambda: self.accepted.emit(self._mismatches))
        self._skip = ui.button("S&kip", lambda: self.skipped.emit(*self._chosen))
        caption = ui.text("This one &refers to")
        caption.setBuddy(self.owner)
        caveat = ui.card(ui.text(CAVEAT, wrap=True), ui.row(caption, self.owner, ui.STRETCH))
        caveat.setProperty("role", "notice")
        fixes = ui.row(self._accept, self._skip, ui.STRETCH, self._accept_all)
        parts = (self.summary, self.notes, self.table, fixes, caveat)
        self.setLayout(ui.column(*parts, grow=self.table))
        self.setFocusProxy(self.table)
        self.table.row_changed.connect(self._offer)
        self.table.activated.connect(self._accept.click)
        self.owner.activated.connect(
            lambda: self.assigned.emit(self.spans[0], self.owner.currentData())
        )
        ui.shortcut(self.table, "Delete", self._skip.click)

    @property
    def spans(self) -> list[Span]:
        """Of the row in focus: its pronoun, then any verbs."""
        if chosen := self._chosen:
            return [chosen[0].span, *(span for span, _ in chosen[0].changes)]
        place = self.table.current_row - len(self._mismatches) - len(self._questions)
        return [self._unplaced[place]] if place >= 0 else []

    def show_people(self, people: Sequence[Person], notes: Sequence[str]) -> None:
        ui.set_options(self.owner, ((person.name, person.name) for person in people))
        stated = "; ".join(f"{person.name}: {person.summary}" for person in people)
        said = one_line(" ".join([f"{stated}.", *notes]))
        self.notes.setText(said[:_LONGEST_NOTES] + "…" * (len(said) > _LONGEST_NOTES))
        self.notes.setToolTip(ui.tooltip(said))

    def show_findings(self, findings: Findings, skipped: Collection[Mismatch]) -> None:
        row = max(self.table.current_row, 0)
        self._mismatches = [one for one in findings.mismatches if one not in skipped]
        self._questions = [one for one in findings.questions if one not in skipped]
        self._unplaced, self._is_current = findings.unplaced, True
        self.summary.setText(findings.summary + f" {len(skipped):,} skipped." * bool(skipped))
        rows = [
            (one.person.name, " → ".join(findings.before_and_after(one)), one.doubt, one.about)
            for one in self._mismatches
        ]
        rows += [
            (
                "Question",
                f"{findings.text[slice(*one.span)]}: {one.as_question}",
                "",
                f"{one.about} If {one.person.name} is meant, say so below to get a fix.",
            )
            for one in self._questions
        ]
        rows += [
            ("?", f"{findings.text[start:end]} (not checked)", "", "Say below whom it refers to.")
            for start, end in findings.unplaced
        ]
        self.rows.set_rows(rows)
        self.table.select_quietly(min(row, len(rows) - 1))
        self._offer()

    def say(self, title: str, detail: str) -> None:
        self._mismatches = self._questions = self._unplaced = ()
        self.summary.setText(title)
        self.notes.setText(detail)
        self.notes.setToolTip("")
        self.rows.set_rows([])
        self.outdate()

    def outdate(self) -> None:
        """The rows stay on screen, but their fixes no longer fit the text."""
        self._is_current = False
        self._offer()

    @property
    def _chosen(self) -> Sequence[Mismatch]:
        return [*self._mismatches, *self._questions][max(self.table.current_row, 0) :][:1]

    def _offer(self) -> None:
        chosen = [one for one in self._chosen if one in self._mismatches]
        self._accept.setEnabled(self._is_current and bool(chosen))
        self._skip.setEnabled(self._is_current and bool(self._chosen))
        self._accept_all.setEnabled(self._is_current and bool(self._mismatches))
        self.owner.setEnabled(self._is_current and bool(self.spans))
        self.owner.setCurrentIndex(self.owner.findData(chosen[0].person.name) if chosen else -1)
