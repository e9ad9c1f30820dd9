"""Choosing one of the mined matches."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from pronoun_studio import actions
from pronoun_studio.actions.corpus import list_compactly
from pronoun_studio.domain.text import storable
from pronoun_studio.gui.dialogs.form import FormDialog
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.matches import MatchTable
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError

_SEARCH = "matches to pick from"


class MatchDialog(FormDialog):
    """Lists and searches the mined matches, and calls `then` with the chosen one's id."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, then: Callable[[str], object]
    ) -> None:
        super().__init__(parent, "Choose a mined match", "Show its post")
        self._workspace, self._then = workspace, then
        self.search = ui.field("Search the posts", hint="Search the posts")
        self.table = MatchTable("Matches", workspace.project)
        self.table.setMinimumHeight(340)
        self.setMinimumWidth(900)
        self.form.addRow(self.search)
        self.form.addRow(ui.card(self.table))
        self.search.textChanged.connect(self._find)
        self.table.activated.connect(self.accept)
        self.finished.connect(lambda: workspace.runner.forget(_SEARCH))
        self.search.setFocus()
        self._find()

    def submit(self) -> bool:
        """Hand on the selected match."""
        if not (match_id := self.table.current_id):
            raise InputError("No match is listed. Search for something else, or mine a dump first.")
        self._then(match_id)
        return True

    def _find(self) -> None:
        wanted = actions.Filter(search=storable(self.search.text()).strip())
        self._workspace.runner.run(
            _SEARCH, lambda job: list_compactly(job.project, wanted).ids, self._show
        )

    def _show(self, ids: Sequence[str]) -> None:
        self.table.matches.set_rows(ids)
        self.table.select_quietly(0)
