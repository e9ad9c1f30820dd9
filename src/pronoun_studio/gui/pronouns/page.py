"""The Pronouns page: people, sets and rewriting."""

from collections.abc import Callable

from pronoun_studio import actions
from pronoun_studio.actions import Project, RosterStep
from pronoun_studio.gui.pronouns.people import PeoplePage
from pronoun_studio.gui.pronouns.rewrite import RewritePage
from pronoun_studio.gui.pronouns.sets import SetsPage
from pronoun_studio.gui.widgets.notices import Banner
from pronoun_studio.gui.widgets.tabs import TabbedPage
from pronoun_studio.gui.workspace import Workspace


class PronounsPage(TabbedPage):
    """Holds the three tabs, and the undo that sets and people share."""

    def __init__(self, workspace: Workspace, news: Banner) -> None:
        super().__init__("People, sets or rewriting")
        self._workspace = workspace
        self.people, self.sets = PeoplePage(workspace, news), SetsPage(workspace)
        self.rewrite = RewritePage(workspace)
        self.set_tabs({"&People": self.people, "&Sets": self.sets, "&Rewrite": self.rewrite})
        self.people.wants_rewriting.connect(self._rewrite_for)

    def show_set(self, pronouns: actions.PronounSet) -> None:
        """Turn to the Sets tab, with a set selected."""
        self.sets.go_to(pronouns)
        self.turn_to(self.sets)

    def undo(self) -> None:
        """Take back the last change to the sets or the people."""
        self._follow(actions.undo_roster, "Undone: ")

    def redo(self) -> None:
        """Bring back what was undone."""
        self._follow(actions.redo_roster, "Redone: ")

    def _follow(self, act: Callable[[Project], RosterStep | None], prefix: str) -> None:
        """Undo or redo, and bring what that leaves in place into view."""
        step = self._workspace.do(lambda: act(self._workspace.project), prefix)
        if step and step.people and not (step.sets and self.sets.isVisible()):
            self.people.go_to(step.people[0])
            self.turn_to(self.people)
        elif step and step.sets:
            self.show_set(step.sets[0])

    def _rewrite_for(self, person_id: str) -> None:
        self.rewrite.retell_for(person_id)
        self.turn_to(self.rewrite)
