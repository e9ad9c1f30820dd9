"""The figures beside the plot: a row for each stored run, with a tick for whether it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from pronoun_studio.actions import fidelity
from pronoun_studio.domain.cloze import METHODS
from pronoun_studio.gui.widgets.tables import LEFT, RIGHT, Table, TickedRows
from pronoun_studio.runtime.wording import percent
from pronoun_studio.studies.fidelity.verdicts import ERRORS

_LEADING = ("Run", "Items")
_MOST_ROWS = 5


@dataclass(frozen=True, slots=True)
class Figures:
    """Worked out off the window's thread."""

    headers: list[str]
    rows: list[list[str]]
    """Each ends in its tooltip."""
    cells: list[list[fidelity.Cell]]
    """What stands behind each figure. Empty for a run that is not shown."""
    paths: list[Path]


def figures_of(
    report: fidelity.Report, view: fidelity.View, runs: Sequence[fidelity.Run]
) -> Figures:
    whole = fidelity.Cell("")
    if view == "errors":
        columns = {fidelity.VERDICTS[kind]: whole._replace(verdict=kind) for kind in ERRORS}
    else:
        columns = {group: fidelity.Cell("", view, group) for group in report.groups[view]}
    columns["All errors" if view == "errors" else "All"] = whole
    titles = {run.path: title for title, run in report.runs.items()}
    rows, cells = [], []
    for run in runs:
        title, plan = titles.get(run.path), run.plan
        cells.append([cell._replace(run=title) for cell in columns.values()] if title else [])
        shown = [_figure(report, cell, view) for cell in cells[-1]] or [""] * len(columns)
        count = f"{len(run.answers):,}" if run.is_finished else f"{run.done:,} of {plan.total:,}"
        about = f"{run.scorer.model}: {METHODS[run.method]}. Templates: {plan.templates.name}."
        rows.append([title or run.title, count, *shown, f"{about} {run.path}"])
    return Figures([*_LEADING, *columns], rows, cells, [run.path for run in runs])


def _figure(report: fidelity.Report, cell: fidelity.Cell, view: fidelity.View) -> str:
    tally = report.tally(cell.run, cell.by, cell.group)
    if view != "errors":
        return str(tally)
    errors = tally.total - tally.verdicts["faithful"]
    if not cell.verdict:
        return f"{errors:,}"
    return percent(tally.verdicts[cell.verdict] / errors if errors else None)


class _Model(TickedRows):
    toggled = Signal(object)

    def __init__(self) -> None:
        super().__init__(*_LEADING)
        self.figures = Figures(list(_LEADING), [], [], [])

    def show(self, figures: Figures) -> None:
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


class FiguresTable(Table):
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

    def show_figures(self, figures: Figures) -> None:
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
