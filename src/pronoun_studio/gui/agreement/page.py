"""The Agreement page: the scores, the disagreements behind them, and the rounds."""

from pronoun_studio.gui.agreement.disputes import DisputesPage
from pronoun_studio.gui.agreement.rounds import RoundsPage
from pronoun_studio.gui.agreement.scores import ScoresPage
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tabs import TabbedPage
from pronoun_studio.gui.workspace import Workspace


class AgreementPage(TabbedPage):
    """Holds the Scores, Disagreements and Rounds tabs."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Scores, disagreements or rounds")
        self.scores, self.disputes = ScoresPage(workspace), DisputesPage(workspace)
        self.rounds = RoundsPage(workspace, self.scores)
        self.set_tabs(
            {"&Scores": self.scores, "&Disagreements": self.disputes, "&Rounds": self.rounds}
        )
        aspect = ui.holding(ui.row(ui.text("Measured on", "muted"), self.scores.aspect))
        self._tools.addWidget(aspect)
        self._bar.currentChanged.connect(lambda: aspect.setVisible(self.tab is not self.disputes))
        self.scores.wants_items.connect(self._open_cell)

    def _open_cell(self, title: str, ids: list[str]) -> None:
        self.disputes.show_cell(title, ids)
        self.turn_to(self.disputes)
