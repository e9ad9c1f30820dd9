"""The Agreement page: the scores, the disagreements behind them, rounds and annotators."""

from PySide6.QtCore import Signal

from pronoun_studio.gui.agreement.disputes import DisputesPage
from pronoun_studio.gui.agreement.quality import QualityPage
from pronoun_studio.gui.agreement.rounds import RoundsPage
from pronoun_studio.gui.agreement.scores import ScoresPage
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tabs import TabbedPage
from pronoun_studio.gui.workspace import Workspace


class AgreementPage(TabbedPage):
    """Holds the Scores, Disagreements, Rounds and Annotators tabs."""

    wants_review = Signal(str, str)
    """Show, on the Corpus page, the gold of this annotator that has this basis."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Scores, disagreements, rounds or annotators")
        self.scores, self.disputes = ScoresPage(workspace), DisputesPage(workspace)
        self.rounds = RoundsPage(workspace, self.scores)
        self.annotators = QualityPage(workspace, self.scores)
        tabs = {"&Scores": self.scores, "&Disagreements": self.disputes, "&Rounds": self.rounds}
        self.set_tabs(tabs | {"&Annotators": self.annotators})
        self._aspect = ui.holding(ui.row(ui.text("Measured on", "muted"), self.scores.aspect))
        for chooser in (self.scores.round, self._aspect):
            self._tools.addWidget(chooser)
        self._bar.currentChanged.connect(self._show_choosers)
        for tab in (self.scores, self.annotators):
            tab.wants_items.connect(self._open_cell)
        self.annotators.wants_review.connect(self.wants_review)

    def _show_choosers(self) -> None:
        self._aspect.setVisible(self.tab is not self.disputes)
        self.scores.round.setVisible(self.tab in (self.scores, self.annotators))

    def _open_cell(self, title: str, ids: list[str]) -> None:
        self.disputes.show_cell(title, ids)
        self.turn_to(self.disputes)
