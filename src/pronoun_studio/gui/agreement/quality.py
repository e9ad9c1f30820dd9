"""The Agreement page's Annotators tab: who stands out, and the way to their mistakes."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pronoun_studio import actions
from pronoun_studio.actions.quality_result import AnnotatorQuality, Quality
from pronoun_studio.gui.agreement.scores import ScoresPage
from pronoun_studio.gui.dialogs.messages import Message
from pronoun_studio.gui.runner import Job
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.widgets.plot import Plot
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.plots.palette import Look

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEGEND = (
    "Competence is κ against the true labels as the Dawid–Skene model estimates them: 1 is "
    "perfect, and 0 is guessing. Overruled counts independent labels of items that have a verdict. "
    "Gold alone counts the gold labels that nobody else has confirmed."
)
_WITHHELD = "Two of your counts are withheld, since they could show you the hidden checks."


class QualityPage(Page):
    """A row for each annotator, and buttons that open the selected one's doubtful labels."""

    wants_review = Signal(str, str)
    """Show the gold of this annotator that has this basis."""
    wants_items = Signal(str, object)
    """Show these matches with everyone's labels: a title and the ids."""

    def __init__(self, workspace: Workspace, scores: ScoresPage) -> None:
        """It shares the scores' choice of what to measure, and of the round."""
        super().__init__(workspace)
        self._scores, self.tools = scores, QWidget()
        self._simulated: set[str] = set()
        name, *figures = AnnotatorQuality.HEADERS
        self.rows = RowsModel(name, *(f">{title}" for title in figures), values=self._cells)
        self.table = Table("Each annotator’s figures", self.rows)
        self.plot = Plot("Each annotator’s competence", workspace.runner)
        self.summary = ui.text(wrap=True)
        self._name, self.detail = ui.ShortText("heading"), ui.text(wrap=True)
        self.review = ui.button(
            "Review the &gold that rests on them alone", self._review, "primary"
        )
        self.missed = ui.button("See their &missed checks", self._show_missed)

        legend = ui.text(_LEGEND, "muted", wrap=True)
        top = ui.card(ui.text("Annotators", "heading"), self.summary, self.table, legend)
        buttons = (ui.row(button, ui.STRETCH) for button in (self.review, self.missed))
        chosen = ui.card(self._name, self.detail, *buttons, ui.STRETCH, spacing=10)
        chart = ui.card(ui.text("Competence", "heading"), self.plot, grow=self.plot)
        bottom = ui.row(chosen, chart, shares=(2, 3), spacing=10)
        self.body.setLayout(ui.column(top, bottom, grow=bottom, spacing=10))
        self.body.setFocusProxy(self.table)
        self.table.row_changed.connect(self._show_chosen)
        self.table.activated.connect(self.review.click)
        for chooser in (scores.aspect, scores.round):
            chooser.currentIndexChanged.connect(self.invalidate)
        workspace.changed.connect(self.invalidate)

    @property
    def _chosen(self) -> AnnotatorQuality | None:
        return self.table.selected(self.rows.rows)

    def start_over(self) -> None:
        """Go blank at once, since the figures on screen may not be for the new annotator's eyes."""
        self.show_nothing()
        super().start_over()

    def refresh(self) -> None:
        """Work the figures out again, in the background."""
        self._scores.offer_aspects()
        task, viewer = self.workspace.task, self.workspace.annotator
        aspect, name = self._scores.aspect.currentData(), self._scores.round.currentData()

        def read(job: Job) -> Quality:
            return actions.quality(job.project, task, aspect, round=name, viewer=viewer)

        def show(report: Quality) -> None:
            if viewer == self.workspace.annotator:
                self._show_report(report)

        self.workspace.runner.run("quality", read, show)

    def _show_report(self, report: Quality) -> None:
        team, chosen = actions.list_annotators(self.workspace.project), self._chosen
        self._simulated = {member.name for member in team if member.simulated}
        self.rows.set_rows(list(report.annotators.values()))
        if not (names := list(report.annotators)):
            text = "Each annotator’s competence, checks and pace appear here as they label."
            offer = ("Start labelling", lambda: self.wants_page.emit("Label"))
            self.show_empty("account-check-outline", "No labels yet", text, offer)
            return
        self.summary.setText(report.summary)
        self.table.select_quietly(
            names.index(chosen.name) if chosen and chosen.name in names else 0
        )
        self.table.fit_rows(6)
        self._show_chosen()
        self._plot(report)
        self.show_body()

    def _plot(self, report: Quality) -> None:
        points = [
            (name, own.value, *own.interval, own.stands_out)
            for name, who in report.annotators.items()
            if (own := who.competence).value is not None and own.interval
        ]

        def draw(look: Look) -> "Figure":
            from pronoun_studio.plots.competence import competences

            return competences(points, look)

        self.plot.show_figure(draw, "The Annotators table has the values.")

    def _cells(self, who: AnnotatorQuality) -> tuple[str, ...]:
        name, *figures = who.row
        name += " (simulated)" if who.name in self._simulated else ""
        return f"{name} · stands out" if who.stands_out else name, *figures, who.finding

    def _show_chosen(self) -> None:
        if not (who := self._chosen):
            return
        self._name.setText(who.name)
        finding = "" if who.finding == self.summary.text() else who.finding
        self.detail.setText(f"{finding} {_WITHHELD if who.withheld else who.gold_note}".strip())
        self.review.setEnabled(bool(who.gold_alone))
        self.missed.setEnabled(bool(who.checks and who.checks[0] < who.checks[1]))

    def _review(self) -> None:
        if who := self._chosen:
            self.wants_review.emit(who.name, "single")

    def _show_missed(self) -> None:
        workspace, who = self.workspace, self._chosen
        if not (who and workspace.annotator):
            self.wants_annotator.emit()
            return
        missed = actions.missed_checks(
            workspace.project, workspace.task, viewer=workspace.annotator
        )
        if matches := missed.get(who.name):
            self.wants_items.emit(f"Checks that {who.name} missed", [match.id for match in matches])
        else:
            text = "These checks test you too, so only a lead can see them."
            Message(self, "The checks stay hidden", text, "Close").open()
