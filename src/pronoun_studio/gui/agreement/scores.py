"""The figures on the Agreement page."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QFrame, QHeaderView, QScrollArea, QSizePolicy, QTableView

from pronoun_studio import actions
from pronoun_studio.actions.queues import QueueProgress
from pronoun_studio.gui.dialogs.messages import Message
from pronoun_studio.gui.runner import Job
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets import tables
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.widgets.plot import Plot
from pronoun_studio.gui.widgets.tables import Index, RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.metrics.agreement import Agreement, Estimate, Pair
from pronoun_studio.plots.palette import Look
from pronoun_studio.runtime.wording import counted, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ASPECT_TITLES = {
    "label": "Labels",
    "kind": "Kind",
    "case": "Case",
    "collapsed": "Collapsed labels",
}
_SPLITS = (("All items", None), ("With no suggestion shown", False), ("With one shown", True))

_FEW_ITEMS = 30
_FEW_SHARED = "few shared items: label on, or raise the overlap in Project settings"


class ScoresPage(Page):
    """The coefficients, each pair's confusion matrix, kappa over time, and everyone's progress."""

    wants_items = Signal(str, object)
    """A confusion cell was opened: its title and its match ids."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.report: Agreement | None = None
        self.aspect = ui.chooser("What agreement is measured on")
        self.split = ui.chooser("Which items, by whether a suggestion was on screen", _SPLITS)
        self.tools = ui.holding(ui.row(ui.STRETCH, self.split))
        self._rows: list[Pair] = []
        """The annotators' pairs, and then the model against gold."""
        self._model_row: Pair | None = None
        self.tiles = [_Tile() for _ in range(4)]
        self._pairs = RowsModel("Pair", ">Items", ">Cohen’s κ", ">95% interval", ">Raw", ">AC1")
        self._labels = RowsModel("Label", ">Given", ">Agreed", ">α")
        self._team = RowsModel("Annotator", ">Labelled", ">Left", ">κ")
        self.pairs = Table("Agreement of each pair", self._pairs)
        self.pair_note = ui.ShortText("muted")
        self._confusion = _ConfusionModel()
        self.matrix = Table(
            "Confusion matrix. Enter opens a cell’s items", self._confusion, stretch=()
        )
        self.matrix.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.matrix.setProperty("role", "cells")
        self.matrix.verticalHeader().show()
        self.matrix.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._axes = ui.ShortText("muted")
        self.plot = Plot("Kappa over time", workspace.runner)
        self._lay_out()
        self.aspect.currentIndexChanged.connect(self.invalidate)
        self.split.currentIndexChanged.connect(self.invalidate)
        self.pairs.row_changed.connect(self._show_pair)
        self.matrix.activated.connect(self._open_cell)
        self.matrix.clicked.connect(self._open_cell)
        workspace.changed.connect(self.invalidate)

    def _lay_out(self) -> None:
        def panel(title: str, body: ui.Part, aside: ui.Part = None) -> QFrame:
            made = ui.card(
                ui.row(ui.text(title, "heading"), aside, grow=aside), body, grow=body, spacing=2
            )
            made.setMinimumHeight(165)
            made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            return made

        def spread(*cards: tuple[QFrame, int]) -> ui.Part:
            line = ui.row(spacing=10)
            for card, share in cards:
                line.addWidget(card, share)
            return line

        middle = spread(
            (panel("Pairs", self.pairs, self.pair_note), 11),
            (panel("Confusion", self.matrix, self._axes), 9),
        )
        bottom = spread(
            (panel("Kappa over time", self.plot), 8),
            (panel("By label", Table("Agreement by label", self._labels)), 6),
            (panel("Progress", Table("Each annotator’s progress", self._team)), 8),
        )
        whole = ui.column(
            spread(*((tile.card, 1) for tile in self.tiles)), middle, bottom, spacing=10
        )
        whole.setStretch(1, 4)
        whole.setStretch(2, 5)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(ui.holding(whole))
        self.body.setLayout(ui.column(scroll))
        self.body.setFocusProxy(self.pairs)

    def offer_aspects(self) -> None:
        """Fill the chooser with what the task's scheme can be measured on."""
        aspects = actions.measurable_aspects(self.workspace.scheme)
        ui.set_options(self.aspect, [(_ASPECT_TITLES[aspect], aspect) for aspect in aspects])

    def refresh(self) -> None:
        """Measure agreement again, in the background."""
        self.offer_aspects()
        task, aspect = self.workspace.task, self.aspect.currentData()
        suggested = self.split.currentData()
        self.workspace.runner.run(
            "scores",
            lambda job: (
                actions.agreement(job.project, task, aspect, suggested=suggested),
                actions.model_against_gold(job.project, task, aspect, suggested=suggested),
                actions.team_progress(job.project, task),
            ),
            lambda result: self._show_report(*result),
        )

    def _show_report(
        self, report: Agreement, model: Pair | None, team: list[QueueProgress]
    ) -> None:
        self.report = report
        if not (report.annotators or any(queue.labelled for queue in team)):
            self.show_empty(
                "scale-balance",
                "No labels to compare yet",
                "Agreement appears here as soon as two annotators have labelled the same match.",
                ("Start labelling", lambda: self.wants_page.emit("Label")),
            )
            return
        for tile, (name, estimate) in zip(self.tiles, report.overall.items(), strict=True):
            tile.show(name, estimate, as_percent=estimate is report.raw_agreement)
        pairs = report.worst_first if report.pairs_note else report.pairs
        if (row := self.pairs.current_row) < 0 and pairs and not report.pairs_note:
            row = max(range(len(pairs)), key=lambda index: pairs[index].n)
        self._rows, self._model_row = [*pairs, model] if model else pairs, model
        self._pairs.set_rows([_pair_row(pair, is_model=pair is model) for pair in self._rows])
        self.pairs.select_quietly(min(max(row, 0), len(self._rows) - 1))
        self._show_pair()
        self._labels.set_rows(
            [
                (by.label, by.count, percent(by.specific), by.alpha, _explain(by.alpha))
                for by in report.by_label
            ]
        )
        simulated = {a.name for a in actions.list_annotators(self.workspace.project) if a.simulated}
        means = report.by_annotator
        self._team.set_rows([_team_row(queue, means, simulated) for queue in team])
        if not report.pairs_note:
            self._plot(report.pairs)
        self.show_body()

    def _plot(self, pairs: Sequence[Pair]) -> None:
        target = actions.get_settings(self.workspace.project).target_kappa

        def draw(look: Look) -> "Figure":
            from pronoun_studio.plots.agreement import kappa_history

            return kappa_history({p.title: p.history for p in pairs if p.history}, target, look)

        self.plot.show_figure(
            draw, f"The target is {target:g}. The Pairs table has the latest values."
        )

    @property
    def _pair(self) -> Pair | None:
        row = self.pairs.current_row
        return self._rows[row] if 0 <= row < len(self._rows) else None

    def _show_pair(self) -> None:
        pair, is_large = self._pair, self.report and self.report.pairs_note
        if pair and is_large:  # a large team's curves would hide each other
            self._plot([pair])
        self._confusion.show(pair, self.report.labels if self.report and pair else [])
        self._axes.setText(
            f"rows {pair.first}, columns {pair.second} · a cell opens its items" if pair else ""
        )
        reason = pair.cohen_kappa.reason if pair else "a second annotator must label too"
        if reason:
            self.pair_note.setText(f"κ is undefined: {reason}")
        elif pair and pair.n < _FEW_ITEMS and pair is not self._model_row:
            self.pair_note.setText(_FEW_SHARED)
        else:
            self.pair_note.setText("the lowest κ first" if is_large else "")

    def _open_cell(self, index: Index) -> None:
        if not ((pair := self._pair) and self.report):
            return
        cell = self.report.labels[index.row()], self.report.labels[index.column()]
        title = f"{pair.first}: {cell[0]}, {pair.second}: {cell[1]}"
        task, viewer = self.workspace.task, self.workspace.annotator

        def read(job: Job) -> tuple[Sequence[str], int]:
            own = actions.get_queue(job.project, task, viewer).to_label if viewer else frozenset()
            ids = pair.cells[cell]
            return ids, sum(match_id in own for match_id in ids)

        def show(result: tuple[Sequence[str], int]) -> None:
            (ids, to_label), workspace = result, self.workspace
            if self.isVisible() and (task, viewer) == (workspace.task, workspace.annotator):
                self._open_items(partial(self.wants_items.emit, title, ids), to_label)

        if cell in pair.counts:
            self.workspace.runner.run("cell", read, show)

    def _open_items(self, show: Callable[[], object], to_label: int) -> None:
        if not to_label:
            show()
            return
        question = (
            f"You have yet to label {to_label:,} of them. Once you have seen how others did, "
            "your own labels of those stay out of kappa for good."
        )
        Message(self, "Show these items?", question, "Show them", show).open()


class _Tile:
    def __init__(self) -> None:
        self._name, self.value = ui.text(role="muted"), ui.text(role="figure")
        self.detail = ui.text(role="muted", wrap=True)
        self.card = ui.card(self._name, self.value, self.detail, ui.STRETCH, spacing=0)

    def show(self, name: str, estimate: Estimate, *, as_percent: bool) -> None:
        self._name.setText(name)
        items = counted(estimate.n, "item")
        value, interval = str(estimate), estimate.interval_text
        if as_percent and estimate.value is not None:
            value, interval = (
                percent(estimate.value),
                " to ".join(map(percent, estimate.interval or ())),
            )
        self.value.setText(value)
        detail = f"{interval} · {items}" if estimate.interval else items
        self.detail.setText(estimate.reason.capitalize() if estimate.reason else detail)
        self.card.setToolTip(ui.tooltip(_explain(estimate)))


def _explain(estimate: Estimate) -> str:
    if estimate.reason:
        return f"Undefined: {estimate.reason}."
    return f"95% bootstrap interval: {estimate.interval_text}"


def _team_row(
    queue: QueueProgress, means: Mapping[str, Estimate], simulated: Container[str]
) -> tuple[object, ...]:
    name, mean = queue.annotator, means.get(queue.annotator, Estimate(0))
    title = f"{name} (simulated)" if name in simulated else name
    more = (
        f"{queue.skipped:,} skipped, {queue.bulk:,} labelled in bulk. "
        f"κ is the mean with {counted(mean.n, 'colleague')}."
    )
    return title, queue.labelled, queue.remaining, mean if mean.n else "–", more


def _pair_row(pair: Pair, *, is_model: bool) -> tuple[object, ...]:
    title = "The model against gold" if is_model else pair.title
    kappa, raw = pair.cohen_kappa, percent(pair.raw_agreement.value)
    interval, tip = _WhenShown(lambda: kappa.interval_text), _WhenShown(lambda: _explain(kappa))
    return title, pair.n, kappa, interval, raw, pair.gwet_ac1, tip


class _WhenShown:
    """A cell's text that takes a bootstrap, and so waits until it scrolls into view."""

    def __init__(self, text: Callable[[], str]) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text()


class _ConfusionModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._labels: list[str] = []
        self._counts: list[list[int]] = []

    def show(self, pair: Pair | None, labels: list[str]) -> None:
        counts = pair.confusion(labels) if pair else []
        if (labels, counts) != (self._labels, self._counts):
            self.beginResetModel()
            self._labels, self._counts = labels, counts
            self.endResetModel()

    def rowCount(self, parent: Index = tables.ROOT) -> int:
        return len(self._labels)

    def columnCount(self, parent: Index = tables.ROOT) -> int:
        return len(self._labels)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        known = role in (tables.DISPLAY, tables.TOOLTIP) and section < len(self._labels)
        name = self._labels[section] if known else None
        return ui.tooltip(name) if name and role == tables.TOOLTIP else name

    def data(self, index: Index, role: int = tables.DISPLAY) -> Any:
        row, column = index.row(), index.column()
        count = self._counts[row][column]
        if role == tables.DISPLAY:
            return f"{count:,}"
        if role == tables.SPOKEN:
            return f"{self._labels[row]} against {self._labels[column]}: {count}"
        if role == tables.ALIGNMENT:
            return Qt.AlignmentFlag.AlignCenter
        if role == tables.FONT and row == column:
            bold = QFont()
            bold.setBold(True)
            return bold
        if role == tables.BACKGROUND and count:
            shade = QColor(theme().colours.series[row != column])
            shade.setAlphaF(0.12 + 0.33 * count / max(map(max, self._counts)))
            return shade
        return None
