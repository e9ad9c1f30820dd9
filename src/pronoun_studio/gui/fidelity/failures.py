"""The items behind one point of a plot that the model got wrong."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QTextEdit

from pronoun_studio import actions
from pronoun_studio.actions import fidelity
from pronoun_studio.domain.cloze import shares
from pronoun_studio.gui.fidelity.styles import Marker, set_points
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.runtime.wording import counted


class _Rows(RowsModel):
    def cells(self, row: int) -> Sequence[object]:
        answer: fidelity.Answer = self.rows[row]
        verdict = fidelity.VERDICTS[answer.verdict]
        return answer.item.occupation, answer.right[0], answer.choice or "–", verdict, answer.reason


class Failures(QFrame):
    wants_chains = Signal(object)
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.rows = _Rows("Occupation", "Right", "Chosen", "Verdict")
        self.heading, self.count = ui.ShortText("heading"), ui.ShortText("muted")
        self.table = Table("Failures", self.rows, stretch=(3,))
        self.text = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setProperty("role", "bare")
        self.text.setAccessibleName("The failed item")
        set_points(self.text, 11.5)
        self._marker, self._shares = Marker(self.text.document()), ui.ShortText("muted")
        self._chains = ui.button("Show chains", self._show_chains, "quiet")
        titles = ui.column(self.heading, self.count, spacing=0)
        layout = ui.column(
            ui.row(titles, ui.button("Close", self.closed.emit, "quiet"), grow=titles),
            self.table,
            self.text,
            ui.row(self._shares, self._chains, grow=self._shares),
            spacing=4,
        )
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        layout.setContentsMargins(14, 8, 8, 6)
        self.setLayout(layout)
        self.table.row_changed.connect(self._show_item)
        self.table.activated.connect(self._show_chains)
        ui.shortcut(self, "Escape", self.closed.emit)

    def show_cell(self, report: fidelity.Report, cell: fidelity.Cell) -> None:
        found, total = fidelity.failures(report, cell), report.tally(*cell[:3]).total
        group = counted(int(cell.group), "distractor") if cell.by == "distractors" else cell.group
        self.heading.setText(cell.run + f" · {group}" * (cell.by != "all"))
        kind = fidelity.VERDICTS[cell.verdict] if cell.verdict else "Wrong"
        self.count.setText(f"{kind}: {len(found):,} of {counted(total, 'item')}")
        if found != self.rows.rows:
            current = self._current
            self.rows.set_rows(found)
            self.table.select_quietly(found.index(current) if current in found else 0)
        self._show_item()

    @property
    def _current(self) -> fidelity.Answer | None:
        return self.rows.rows[self.table.current_row] if self.table.current_row >= 0 else None

    def _show_item(self) -> None:
        answer = self._current
        self._chains.setEnabled(answer is not None)
        self.text.setPlainText(answer.item.text if answer else "")
        found = shares(answer.scores) if answer else {}
        ranked = sorted(found, key=found.__getitem__, reverse=True)
        self._shares.setText(" · ".join(f"{form} {found[form]:.0%}" for form in ranked))
        if answer:
            self._marker.mark(answer.right, filter(None, [answer.rival]))

    def _show_chains(self) -> None:
        if answer := self._current:
            item = answer.item
            self.wants_chains.emit(actions.Document(f"The {item.occupation}", item.told))
