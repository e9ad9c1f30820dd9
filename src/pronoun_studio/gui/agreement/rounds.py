"""The Agreement page's Rounds tab: kappa by round, beside what changed in the guidelines."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.actions.projects import require_whole
from pronoun_studio.actions.team.rounds import round_points
from pronoun_studio.gui.agreement.scores import ScoresPage
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.runner import Job
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.guidelines import Guidelines
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.widgets.plot import Plot
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.plots.palette import Look

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ABOUT = (
    "Each label records its round and the version of the guidelines, so that you can see whether "
    "a revision raised kappa. Packs carry the round that they were written in."
)


class RoundsPage(Page):
    """A table of the rounds, a plot of their kappas, and the chosen round's guidelines."""

    def __init__(self, workspace: Workspace, scores: ScoresPage) -> None:
        """It shares the scores' choice of what to measure."""
        super().__init__(workspace)
        self.rounds: list[team.Round] = []
        self._scores, self.tools = scores, QWidget()
        self._rows = RowsModel(*team.Round.HEADERS)
        self.table = Table("Agreement in each round", self._rows)
        self.plot = Plot("Kappa by round", workspace.runner)
        self._versions = ui.ShortText("muted")
        self.changes = Guidelines()

        note = ui.ShortText("muted")
        note.setText("κ is the mean of the pairs’ Cohen’s κ, on labels given within the round")
        start = ui.button("Start a ro&und…", self.ask_to_start)
        top = ui.card(ui.row(ui.text("Rounds", "heading"), note, start, grow=note), self.table)
        title = ui.row(ui.text("Guidelines", "heading"), self._versions, grow=self._versions)
        curves = ui.card(ui.text("Kappa by round", "heading"), self.plot, grow=self.plot)
        changes = ui.card(title, self.changes, grow=self.changes)
        bottom = ui.row(curves, changes, shares=(1, 1), spacing=10)
        self.body.setLayout(ui.column(top, bottom, grow=bottom, spacing=10))
        self.body.setFocusProxy(self.table)
        self.table.row_changed.connect(self._show_guidelines)
        theme().changed.connect(self._show_guidelines)
        scores.aspect.currentIndexChanged.connect(self.invalidate)
        workspace.changed.connect(self.invalidate)

    def ask_to_start(self) -> None:
        """Open the dialog that starts a round."""
        RoundDialog(self.window(), self.workspace).open()

    def refresh(self) -> None:
        """Compare the rounds in the background, and then show them."""
        self._scores.offer_aspects()
        task, aspect = self.workspace.task, self._scores.aspect.currentData()

        def read(job: Job) -> list[team.Round]:
            rounds = team.compare_rounds(job.project, task, aspect)
            for round_ in rounds:
                round_.agreement.work_out()
            return rounds

        self.workspace.runner.run("rounds", read, self._show_rounds)

    def _show_rounds(self, rounds: list[team.Round]) -> None:
        grew, self.rounds = len(rounds) != len(self.rounds), rounds
        if not any(round_.name for round_ in rounds):
            offer = ("Start a round…", self.ask_to_start)
            self.show_empty("flag-checkered", "No rounds yet", _ABOUT, offer)
            return
        row = len(rounds) - 1 if grew else self.table.current_row
        self._rows.set_rows([round_.row for round_ in rounds])
        self.table.select_quietly(row)
        self.table.fit_rows(5)
        self._show_guidelines()
        target = actions.get_settings(self.workspace.project).target_kappa

        def draw(look: Look) -> "Figure":
            from pronoun_studio.plots.annotation import kappa_by_round

            return kappa_by_round(*round_points(rounds), target, look)

        self.plot.show_figure(draw, f"The target is {target:g}. The Rounds table has the means.")
        self.show_body()

    def _show_guidelines(self) -> None:
        chosen = self.table.selected(self.rounds)
        if not (chosen and (own := chosen.guidelines)):
            self.changes.show_markdown("")
            self._versions.setText("no labels of this task were given in that round")
            return
        earlier = [v for round_ in self.rounds[: self.table.current_row] for v in round_.guidelines]
        old, new = earlier[-1] if earlier else own[0], own[-1]
        if old == new:
            unchanged = ", as in the round before" if earlier else ""
            self._versions.setText(f"v{new.number}{unchanged}")
            self.changes.show_markdown(new.text)
            return
        self._versions.setText(f"what changed from v{old.number} to v{new.number}")
        self.changes.show_changes(new.changes_since(old))


class RoundDialog(FormDialog):
    """Asks for a new round's name, and for a name for any labels from before the first."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        require_whole(workspace.project)
        super().__init__(parent, "Start a round", "Start")
        self._workspace = workspace
        current = team.current_round(workspace.project)
        has_unnamed = not current and team.has_labels(workspace.project)
        suggested = {"": "main" if has_unnamed else "pilot", "pilot": "main"}.get(current, "")
        self.name = ui.field("The new round’s name", suggested)
        self.first = ui.field("A name for the labels so far", "pilot" if has_unnamed else "")
        now = f" The current round is “{current}”." if current else ""
        self.form.addRow(ui.text(_ABOUT + now, "muted", wrap=True))
        add_row(self.form, "&New round", self.name)
        if has_unnamed:
            add_row(self.form, "&Labels so far", self.first)
        self.name.setFocus()
        self.name.selectAll()

    def submit(self) -> bool:
        """Start the round."""
        project = self._workspace.project
        with project.transaction():
            if self.first.text().strip():
                team.name_first_round(project, self.first.text())
            name = team.start_round(project, self.name.text())
        self._workspace.saved.emit(f"Start the round “{name}”")
        self._workspace.changed.emit()
        return True
