"""What the File menu does to import. Their dialogs load on first use."""

from collections.abc import Sequence
from pathlib import Path

from pronoun_studio import actions
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.dialogs.paths import ProjectPath, documents_folder
from pronoun_studio.gui.project_window import ProjectWindow
from pronoun_studio.gui.studio import Studio


def offer(window: ProjectWindow, paths: Sequence[Path]) -> bool:
    """Open the Import dialog for dropped files, unless they may be posts to mine."""
    from pronoun_studio.actions.exchange.importing import is_for_import

    if taken := all(map(is_for_import, paths)):
        ask_to_import(window, paths)
    return taken


def ask_to_import(window: ProjectWindow, paths: Sequence[Path] = ()) -> None:
    """Open the Import dialog with these files. With no project open, first ask for one."""
    from pronoun_studio.gui.exchange.importing import ImportDialog

    if studio := window.studio:
        ImportDialog(window, studio.workspace, paths, studio.work).open()
    else:
        _NewProject(window, paths).open()


class _NewProject(FormDialog):
    """Chains and labels need no dump, so a project can begin with an import."""

    def __init__(self, window: ProjectWindow, paths: Sequence[Path]) -> None:
        super().__init__(window, "Choose a project to import into", "&Continue")
        self.setMinimumWidth(620)
        self._window, self._paths = window, paths
        self.project = ProjectPath(documents_folder() / f"Imported{actions.SUFFIX}")
        add_row(self.form, "&Project", self.project)
        self.project.setFocus()
        self.accepted.connect(self._go_on)

    def submit(self) -> bool:
        actions.open_project(self.project.path, create=True).close()
        return True

    def _go_on(self) -> None:
        self._window.open_project(self.project.path)
        if self._window.studio:
            ask_to_import(self._window, self._paths)


def ask_to_rehydrate(window: ProjectWindow, studio: Studio) -> None:
    """Open the dialog that fills the text back into an ids-only export."""
    from pronoun_studio.gui.exchange.rehydrating import RehydrateDialog

    RehydrateDialog(window, window.folder, studio.work).open()
