"""The Chains page: comparing systems, annotating, agreement and adjudication."""

from pathlib import Path

from pronoun_studio import actions
from pronoun_studio.gui.chains.adjudicate import AdjudicateTab
from pronoun_studio.gui.chains.agreement import AgreementTab
from pronoun_studio.gui.chains.annotate import AnnotateTab
from pronoun_studio.gui.chains.compare import CompareTab
from pronoun_studio.gui.chains.tab import ChainTab
from pronoun_studio.gui.widgets.notices import Banner
from pronoun_studio.gui.widgets.tabs import TabbedPage
from pronoun_studio.gui.workspace import Workspace

_TITLES = ("&Compare", "Ann&otate", "A&greement", "Ad&judicate")


class ChainsPage(TabbedPage):
    """Holds the four tabs, and passes documents between them."""

    def __init__(self, workspace: Workspace, news: Banner) -> None:
        super().__init__("Comparing, annotating, agreement or adjudication")
        self.compare, self.annotate = CompareTab(workspace, news), AnnotateTab(workspace, news)
        self.agreement, self.adjudicate = AgreementTab(workspace), AdjudicateTab(workspace)
        self.source = self.compare.source
        tabs = (self.compare, self.annotate, self.agreement, self.adjudicate)
        self.set_tabs(dict(zip(_TITLES, tabs, strict=True)))

        self.source.replaced.connect(lambda: self.turn_to(self.compare))
        self.compare.wants_annotating.connect(self._annotate)
        self.annotate.needs_models.connect(self.compare.give_way)
        self.agreement.wants_document.connect(self._adjudicate)
        self.adjudicate.wants_gold_edit.connect(self._edit_gold)
        for part in (self.agreement, self.adjudicate):
            part.wants_annotate_tab.connect(lambda: self.turn_to(self.annotate))

    def open_files(self, paths: list[Path]) -> None:
        """Take dropped files: all on the Annotate tab, or else the first for comparing."""
        if self.tab is self.annotate:
            self.annotate.add_files(paths)
        else:
            self.source.open_file(paths[0])

    def undo(self) -> None:
        """Undo the last step on the tab that is shown."""
        self.tab.undo()

    def redo(self) -> None:
        """Redo the last undone step on the tab that is shown."""
        self.tab.redo()

    def undo_and_redo(self) -> tuple[str | None, str | None]:
        """Describe the steps that `undo` and `redo` would act on."""
        tab: ChainTab = self.tab
        return tab.undo_and_redo()

    def zoom(self, points: float) -> None:
        """Change the text's size by so many points, on the tab that is shown."""
        self.tab.zoom(points)

    def _annotate(self, document: actions.Document) -> None:
        self.turn_to(self.annotate)
        self.annotate.add_documents([document])

    def _adjudicate(self, key: str) -> None:
        self.adjudicate.go_to(key)
        self.turn_to(self.adjudicate)

    def _edit_gold(self, key: str) -> None:
        self.annotate.go_to(key, gold=True)
        self.turn_to(self.annotate)
