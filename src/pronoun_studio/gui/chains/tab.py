"""What the tabs that save chains have in common."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from pronoun_studio.coref.annotation import ChainStep
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError, ProjectError


class ChainTab(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tools = QWidget()
        """Shown beside the tabs."""
        self._is_announcing = False
        workspace.changed.connect(self._follow_change)

    def undo(self) -> None:
        pass

    def redo(self) -> None:
        pass

    def undo_and_redo(self) -> tuple[str | None, str | None]:
        return None, None

    def zoom(self, points: float) -> None:
        pass

    def refuse(self, error: InputError) -> None:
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
        """Tells the other pages. This one shows the change itself, which is quicker."""
        self.workspace.saved.emit(description)
        self._is_announcing = True
        self.workspace.changed.emit()
        self._is_announcing = False

    def _follow_change(self) -> None:
        if not self._is_announcing:
            self.invalidate()
