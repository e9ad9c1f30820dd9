"""The Batch tab's tables: each run's scores, and the failures behind one of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView, QTextEdit

from pronoun_studio import actions
from pronoun_studio.actions import fidelity
from pronoun_studio.domain.cloze import METHODS, shares
from pronoun_studio.gui.fidelity.styles import PronounHighlighter, set_font_size
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tables import LEFT, RIGHT, RowsModel, Table, TickedRows
from pronoun_studio.runtime.wording import counted, percent
from pronoun_studio.studies.fidelity.items import ERRORS, VERDICTS, Answer
from pronoun_studio.studies.fidelity.results import Cell, View
from pronoun_studio.studies.fidelity.runs import FidelityRun

_LEADING = ("Run", "Items")
_MOST_ROWS = 5


@dataclass(frozen=True, slots=True)
class ScoreRows:
    """The content of the table of scores, which is worked out off the window's thread."""

    headers: list[str]
    rows: list[list[str]]
    """Each ends in its tooltip."""
    cells: list[list[Cell]]
    """What stands behind each figure. Empty for a run that is not shown."""
    paths: list[Path]


def score_rows(report: fidelity.Report, view: View, runs: Sequence[FidelityRun]) -> ScoreRows:
    """A row for each of the stored `runs`, with the scores of those that are in the report."""
    whole = Cell("")
    if view == "errors":
        columns = {VERDICTS[kind]: whole._replace(verdict=kind) for kind in ERRORS}
    else:
        columns = {group: Cell("", view, group) for group in report.groups[view]}
    columns["All errors" if view == "errors" else "All"] = whole
    titles = {run.path: title for title, run in report.runs.items()}
    rows, cells = [], []
    for run in runs:
        title, plan = titles.get(run.path), run.plan
        cells.append([cell._replace(run=title) for cell in columns.values()] if title else [])
        shown = [_cell_text(report, cell, view) for cell in cells[-1]] or [""] * len(columns)
        count = f"{len(run.answers):,}" if run.is_finished else f"{run.done:,} of {plan.total:,}"
        about = f"{run.scorer.model}: {METHODS[run.method]}. Templates: {plan.templates.name}."
        rows.append([title or run.title, count, *shown, f"{about} {run.path}"])
    return ScoreRows([*_LEADING, *columns], rows, cells, [run.path for run in runs])


def _cell_text(report: fidelity.Report, cell: Cell, view: View) -> str:
    tally = report.tally(cell.run, cell.by, cell.group)
    if view != "errors":
        return str(tally.with_interval)
    return percent(tally.error_share(cell.verdict)) if cell.verdict else f"{tally.errors:,}"


class _Model(TickedRows):
    toggled = Signal(object)

    def __init__(self) -> None:
        super().__init__(*_LEADING)
        self.figures = ScoreRows(list(_LEADING), [], [], [])

    def show(self, figures: ScoreRows) -> None:
        is_alike = (figures.headers, figures.paths) == (self.figures.headers, self.figures.paths)
        self.figures = figures
        if is_alike:
            self.set_rows(figures.rows)
            return
        self.beginResetModel()
        self.rows, self._headers = figures.rows, figures.headers
        self._alignments = [LEFT, *[RIGHT] * (len(figures.headers) - 1)]
        self.endResetModel()

    def is_ticked(self, row: int) -> bool:
        return bool(self.figures.cells[row])

    def toggle(self, row: int) -> None:
        self.toggled.emit(self.figures.paths[row])


class ScoresTable(Table):
    """A row for each stored run, with a tick for whether it is shown. A score can be picked."""

    picked = Signal(object)

    def __init__(self) -> None:
        self._model = _Model()
        super().__init__("Runs and their figures", self._model, stretch=())
        self.toggled = self._model.toggled
        self.setProperty("role", "cells")
        self.setAccessibleDescription("Enter opens a figure’s failures. Space shows or hides a run")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.clicked.connect(self._pick)
        self.activated.connect(self._pick)

    def show_scores(self, figures: ScoreRows) -> None:
        """Show these rows, and size the table to them."""
        self._model.show(figures)
        header, modes = self.horizontalHeader(), QHeaderView.ResizeMode
        is_roomy = len(figures.headers) <= 9
        header.setSectionResizeMode(modes.Stretch if is_roomy else modes.ResizeToContents)
        header.setSectionResizeMode(0, modes.Fixed)
        header.setSectionResizeMode(1, modes.ResizeToContents)
        longest = max(self.fontMetrics().horizontalAdvance(row[0]) for row in figures.rows)
        self.setColumnWidth(0, min(longest + 54, 280))
        rows = min(len(figures.rows), _MOST_ROWS) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(header.sizeHint().height() + rows + (2 if is_roomy else 12))

    def _pick(self, index: QModelIndex) -> None:
        cells, place = self._model.figures.cells[index.row()], index.column() - len(_LEADING)
        if cells and place >= 0:
            self.picked.emit(cells[place])


class _Rows(RowsModel):
    def cells(self, row: int) -> Sequence[object]:
        answer: Answer = self.rows[row]
        verdict = VERDICTS[answer.verdict]
        return answer.item.occupation, answer.right[0], answer.choice or "–", verdict, answer.reason


class Failures(QFrame):
    """The wrong answers behind one score, with the text of the selected one."""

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
        set_font_size(self.text, 11.5)
        self._highlighter, self._shares = (
            PronounHighlighter(self.text.document()),
            ui.ShortText("muted"),
        )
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

    def show_cell(self, report: fidelity.Report, cell: Cell) -> None:
        """List the cell's wrong answers, keeping the selected one if it is still among them."""
        wrong, total = report.failures(cell), report.tally(*cell[:3]).total
        group = counted(int(cell.group), "distractor") if cell.by == "distractors" else cell.group
        self.heading.setText(cell.run if cell.by == "all" else f"{cell.run} · {group}")
        kind = VERDICTS[cell.verdict] if cell.verdict else "Wrong"
        self.count.setText(f"{kind}: {len(wrong):,} of {counted(total, 'item')}")
        if wrong != self.rows.rows:
            current = self._current
            self.rows.set_rows(wrong)
            self.table.select_quietly(wrong.index(current) if current in wrong else 0)
        self._show_item()

    @property
    def _current(self) -> Answer | None:
        return self.rows.rows[self.table.current_row] if self.table.current_row >= 0 else None

    def _show_item(self) -> None:
        answer = self._current
        self._chains.setEnabled(answer is not None)
        self.text.setPlainText(answer.item.text if answer else "")
        share_of = shares(answer.scores) if answer else {}
        ranked = sorted(share_of, key=share_of.__getitem__, reverse=True)
        self._shares.setText(" · ".join(f"{form} {share_of[form]:.0%}" for form in ranked))
        if answer:
            self._highlighter.mark(answer.right, filter(None, [answer.rival]))

    def _show_chains(self) -> None:
        if answer := self._current:
            item = answer.item
            self.wants_chains.emit(actions.Document(f"The {item.occupation}", item.told))
