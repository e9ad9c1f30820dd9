"""What the tabs of the Chains page have in common."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pronoun_studio.coref.annotation import ChainStep
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError, ProjectError


class ChainTab(Page):
    """A tab with its own undo. It refreshes when the project changes, unless it made the change."""

    wants_annotate_tab = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tools = QWidget()
        """Shown beside the tabs."""
        self._is_announcing = False
        workspace.changed.connect(self._follow_change)

    def undo(self) -> None:
        """Take back the last step, if the tab has steps."""

    def redo(self) -> None:
        """Bring back the last step that was undone."""

    def undo_and_redo(self) -> tuple[str | None, str | None]:
        """Describe the steps that `undo` and `redo` would act on."""
        return None, None

    def zoom(self, points: float) -> None:
        """Change the text's size by so many points, if the tab shows a text."""

    def refuse(self, error: InputError) -> None:
        """Tell the user why a step was not taken."""
        self.workspace.failed.emit(error)

    def take(self, action: Callable[[], ChainStep | None], prefix: str = "") -> ChainStep | None:
        """Take a step and announce it. None if nothing was saved; the user is then told why."""
        try:
            step = action()
        except InputError as error:
            self.refuse(error)
        except ProjectError as error:
            self.workspace.save_failed.emit()
            self.workspace.failed.emit(error)
        else:
            if step:
                self.announce(prefix + step.description)
            return step
        return None

    def announce(self, description: str) -> None:
        """Tell the other pages of a saved step. This one shows it itself, which is quicker."""
        self.workspace.saved.emit(description)
        self._is_announcing = True
        self.workspace.changed.emit()
        self._is_announcing = False

    def _follow_change(self) -> None:
        if not self._is_announcing:
            self.invalidate()
