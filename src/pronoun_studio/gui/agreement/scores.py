"""The figures on the Agreement page."""

from collections.abc import Container, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QFrame, QHeaderView, QSizePolicy, QTableView

from pronoun_studio import actions
from pronoun_studio.actions.queues import QueueProgress
from pronoun_studio.actions.reliability import count_to_label, rounds_to_choose
from pronoun_studio.domain.rounds import UNNAMED
from pronoun_studio.gui.dialogs.messages import Message
from pronoun_studio.gui.runner import Job
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets import tables
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.widgets.plot import Plot
from pronoun_studio.gui.widgets.tables import Index, RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.metrics.agreement import Agreement, Estimate, LabelAgreement, Pair
from pronoun_studio.plots.palette import Look
from pronoun_studio.runtime.wording import counted, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ASPECTS = {"label": "Labels", "collapsed": "Collapsed labels"}
_SPLITS = (("All items", None), ("With no suggestion shown", False), ("With one shown", True))
_MATRIX_NAME = "Confusion matrix. Enter opens a cell’s items"
_FEW_ITEMS = 30
_FEW_SHARED = "few shared items: label on, or raise the overlap in Project settings"

_Figures = tuple[Agreement, Pair | None, list[QueueProgress]]
"""The annotators' agreement, the model against gold, and everyone's progress."""


class ScoresPage(Page):
    """The coefficients, each pair's confusion matrix, kappa over time, and everyone's progress."""

    wants_items = Signal(str, object)
    """A confusion cell was opened: its title and its match ids."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.report: Agreement | None = None
        self.aspect = ui.chooser("What agreement is measured on")
        self.split = ui.chooser("Which items, by whether a suggestion was on screen", _SPLITS)
        self.round = ui.chooser("Which round")
        self.tools = ui.tools(self.split)
        self.pooled, self.effect = ui.ShortText("muted"), ui.text(role="muted", wrap=True)
        self.tiles = [_Tile() for _ in range(4)]
        self._pairs = _PairRows(
            "Pair", ">Items", ">Threads", ">Cohen’s κ", ">95% interval", ">Raw", ">AC1"
        )
        self._labels = RowsModel("Label", ">Given", ">Agreed", ">α")
        self._team = RowsModel("Annotator", ">Labelled", ">Left", ">κ")
        self.pairs = Table("Agreement of each pair", self._pairs)
        self.pair_note = ui.ShortText("muted")
        self._confusion = _ConfusionModel()
        self.matrix = Table(_MATRIX_NAME, self._confusion, stretch=())
        self.matrix.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.matrix.setProperty("role", "cells")
        self.matrix.verticalHeader().show()
        self.matrix.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._axes = ui.ShortText("muted")
        self.plot = Plot("Kappa over time", workspace.runner)
        self._lay_out()
        self.aspect.currentIndexChanged.connect(self.invalidate)
        self.split.currentIndexChanged.connect(self.invalidate)
        self.round.currentIndexChanged.connect(self.invalidate)
        self.pairs.row_changed.connect(self._show_pair)
        self.matrix.activated.connect(self._open_cell)
        self.matrix.clicked.connect(self._open_cell)
        workspace.changed.connect(self.invalidate)

    def _lay_out(self) -> None:
        tiles = ui.row(*(tile.card for tile in self.tiles), shares=(1, 1, 1, 1), spacing=10)
        pairs = _panel("Pairs", self.pairs, self.pair_note)
        confusion = _panel("Confusion", self.matrix, self._axes)
        curves = _panel("Kappa over time", self.plot)
        labels = _panel("By label", Table("Agreement by label", self._labels))
        team = _panel("Progress", Table("Each annotator’s progress", self._team))
        middle = ui.row(pairs, confusion, shares=(11, 9), spacing=10)
        bottom = ui.row(curves, labels, team, shares=(1, 1, 1), spacing=10)
        whole = ui.column(
            self.pooled, tiles, middle, bottom, self.effect, shares=(0, 0, 4, 5, 0), spacing=10
        )
        self.body.setLayout(ui.column(ui.scrolling(ui.holding(whole))))
        self.body.setFocusProxy(self.pairs)

    def offer_aspects(self) -> None:
        """Fill the choosers with what the task's scheme can be measured on, and with the rounds."""
        aspects = actions.measurable_aspects(self.workspace.scheme)
        ui.set_options(self.aspect, [(_ASPECTS.get(a, a.capitalize()), a) for a in aspects])
        rounds = [(name or UNNAMED, name) for name in rounds_to_choose(self.workspace.project)]
        ui.set_options(self.round, [("All rounds", None), *rounds])
        self.round.setEnabled(bool(rounds))

    def refresh(self) -> None:
        """Measure agreement again, in the background."""
        self.offer_aspects()
        task, aspect = self.workspace.task, self.aspect.currentData()
        suggested, name = self.split.currentData(), self.round.currentData()

        def read(job: Job) -> _Figures:
            project, model = job.project, None
            report = actions.agreement(project, task, aspect, suggested=suggested, round=name)
            if name is None:  # gold belongs to no round
                model = actions.model_against_gold(project, task, aspect, suggested=suggested)
            report.work_out()
            return report, model, actions.team_progress(project, task)

        self.workspace.runner.run("scores", read, self._show_report)
        self.effect.setText("Measuring the effect of suggestions…")
        self.workspace.runner.run(
            "effect of suggestions",
            lambda job: str(actions.suggestion_effect(job.project, task, round=name)),
            self.effect.setText,
        )

    def _show_report(self, figures: _Figures) -> None:
        report, model, team = figures
        self.report = report
        if not (report.annotators or any(queue.labelled for queue in team)):
            text = "Agreement appears here as soon as two annotators have labelled the same match."
            offer = ("Start labelling", lambda: self.wants_page.emit("Label"))
            self.show_empty("scale-balance", "No labels to compare yet", text, offer)
            return
        self.pooled.setText(f"{report.rounds_note} Choose a round above to see its own.")
        self.pooled.setVisible(bool(report.rounds_note))
        for tile, (name, estimate) in zip(self.tiles, report.overall.items(), strict=True):
            tile.show(name, estimate, as_percent=estimate is report.raw_agreement)
        pairs = report.worst_first if report.pairs_note else report.pairs
        if (row := self.pairs.current_row) < 0 and pairs and not report.pairs_note:
            row = max(range(len(pairs)), key=lambda index: pairs[index].n)
        self._pairs.against_gold = model
        self._pairs.set_rows([*pairs, model] if model else pairs)
        self.pairs.select_quietly(min(max(row, 0), len(self._pairs.rows) - 1))
        self._show_pair()
        self._labels.set_rows(list(map(_label_row, report.by_label)))
        simulated = {a.name for a in actions.list_annotators(self.workspace.project) if a.simulated}
        means = report.by_annotator
        self._team.set_rows([_team_row(queue, means, simulated) for queue in team])
        if not report.pairs_note:
            self._plot(report.pairs)
        self.show_body()

    def _plot(self, pairs: Sequence[Pair]) -> None:
        target = actions.get_settings(self.workspace.project).target_kappa

        def draw(look: Look) -> "Figure":
            from pronoun_studio.plots.annotation import kappa_history

            return kappa_history({p.title: p.history for p in pairs if p.history}, target, look)

        description = f"The target is {target:g}. The Pairs table has the latest values."
        self.plot.show_figure(draw, description)

    def _show_pair(self) -> None:
        pair: Pair | None = self.pairs.selected(self._pairs.rows)
        is_large = self.report and self.report.pairs_note
        if pair and is_large:  # a large team's curves would hide each other
            self._plot([pair])
        self._confusion.show(pair, self.report.labels if self.report and pair else [])
        axes = f"rows {pair.first}, columns {pair.second} · a cell opens its items" if pair else ""
        self._axes.setText(axes)
        reason = pair.cohen_kappa.reason if pair else "a second annotator must label too"
        if reason:
            self.pair_note.setText(f"κ is undefined: {reason}")
        elif pair and pair.n < _FEW_ITEMS and pair is not self._pairs.against_gold:
            self.pair_note.setText(_FEW_SHARED)
        else:
            self.pair_note.setText("the lowest κ first" if is_large else "")

    def _open_cell(self, index: Index) -> None:
        if not (pair := self._confusion.pair):
            return
        cell = self._confusion.labels[index.row()], self._confusion.labels[index.column()]
        title = f"{pair.first}: {cell[0]}, {pair.second}: {cell[1]}"
        workspace, task, viewer = self.workspace, self.workspace.task, self.workspace.annotator

        def read(job: Job) -> int:
            return count_to_label(job.project, task, viewer, pair.cells[cell])

        def show(to_label: int) -> None:
            if not self.isVisible() or (task, viewer) != (workspace.task, workspace.annotator):
                return
            open_items = partial(self.wants_items.emit, title, pair.cells[cell])
            if not to_label:
                open_items()
                return
            question = (
                f"You have yet to label {to_label:,} of them. Once you have seen how others did, "
                "your own labels of those stay out of kappa for good."
            )
            Message(self, "Show these items?", question, "Show them", open_items).open()

        if cell in pair.counts:
            workspace.runner.run("cell", read, show)


def _panel(title: str, body: ui.Part, aside: ui.Part = None) -> QFrame:
    card = ui.card(ui.row(ui.text(title, "heading"), aside, grow=aside), body, grow=body, spacing=2)
    card.setMinimumHeight(165)
    card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return card


class _Tile:
    def __init__(self) -> None:
        self._name, self.value = ui.text(role="muted"), ui.text(role="figure")
        self.detail = ui.text(role="muted", wrap=True)
        self.card = ui.card(self._name, self.value, self.detail, ui.STRETCH, spacing=0)

    def show(self, name: str, estimate: Estimate, *, as_percent: bool) -> None:
        self._name.setText(name)
        value, interval = str(estimate), estimate.interval_text
        if as_percent and estimate.value is not None:
            value = percent(estimate.value)
            interval = " to ".join(map(percent, estimate.interval or ()))
        self.value.setText(value)
        detail = f"{interval} · {estimate.basis}"
        if not estimate.interval:
            detail = f"{estimate.basis}: too few for an interval"
        self.detail.setText(estimate.reason.capitalize() if estimate.reason else detail)
        self.card.setToolTip(ui.tooltip(_explain(estimate)))


def _explain(estimate: Estimate) -> str:
    if estimate.reason:
        return f"Undefined: {estimate.reason}."
    if estimate.interval_reason:
        return f"{estimate.basis}: {estimate.interval_reason}."
    return f"95% interval: {estimate.interval_text}, from {estimate.basis}."


def _label_row(row: LabelAgreement) -> tuple[object, ...]:
    return row.label, row.count, percent(row.specific), row.alpha, _explain(row.alpha)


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


class _PairRows(RowsModel):
    """A row for each `Pair`. An interval takes time, so it waits until its row is shown."""

    against_gold: Pair | None = None
    """The model's row, which comes last."""

    def cells(self, row: int) -> Sequence[object]:
        pair: Pair = self.rows[row]
        title = "Model & gold" if pair is self.against_gold else pair.title
        kappa, raw = pair.cohen_kappa, percent(pair.raw_agreement.value)
        figures = kappa, kappa.interval_text, raw, pair.gwet_ac1
        return title, pair.n, kappa.threads, *figures, _explain(kappa)


class _ConfusionModel(RowsModel):
    """A pair's counts, with a row and a column for each label."""

    pair: Pair | None = None
    labels: Sequence[str] = ()

    def show(self, pair: Pair | None, labels: list[str]) -> None:
        self.pair, counts = pair, pair.confusion(labels) if pair else []
        if (labels, counts) != (self.labels, self.rows):
            self.beginResetModel()
            self.labels, self.rows = labels, counts
            self.endResetModel()

    def columnCount(self, parent: Index = tables.ROOT) -> int:
        return len(self.labels)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        known = role in (tables.DISPLAY, tables.TOOLTIP) and section < len(self.labels)
        name = self.labels[section] if known else None
        return ui.tooltip(name) if name and role == tables.TOOLTIP else name

    def data(self, index: Index, role: int = tables.DISPLAY) -> Any:
        row, column = index.row(), index.column()
        count = self.rows[row][column]
        if role == tables.DISPLAY:
            return f"{count:,}"
        if role == tables.SPOKEN:
            return f"{self.labels[row]} against {self.labels[column]}: {count}"
        if role == tables.ALIGNMENT:
            return Qt.AlignmentFlag.AlignCenter
        if role == tables.FONT and row == column:
            bold = QFont()
            bold.setBold(True)
            return bold
        if role == tables.BACKGROUND and count:
            shade = QColor(theme().colours.series[row != column])
            shade.setAlphaF(0.12 + 0.33 * count / max(map(max, self.rows)))
            return shade
        return None
