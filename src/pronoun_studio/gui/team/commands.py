"""What the Team menu does. Its dialogs load on first use, to keep the launch short."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from pronoun_studio.gui.dialogs.paths import PROJECT_FILES, documents_folder
from pronoun_studio.gui.project_window import ProjectWindow
from pronoun_studio.gui.studio import Studio


def merge(window: ProjectWindow, paths: Sequence[Path] = ()) -> None:
    """Open the Merge dialog for these files, or first ask which."""
    from pronoun_studio.gui.team.merge import MergeDialog

    if not (studio := window.studio):
        return
    studio.work.require_idle()
    if not paths:
        folder = str(window.folder)
        chosen, _ = QFileDialog.getOpenFileNames(window, "Files to merge", folder, PROJECT_FILES)
        paths = list(map(Path, chosen))
    if paths and studio.label.save_note():
        MergeDialog(window, studio.workspace, studio.work, paths).open()


def write_packs(window: ProjectWindow, studio: Studio) -> None:
    """Open the dialog that writes packs."""
    from pronoun_studio.gui.team.packs import PacksDialog

    PacksDialog(window, studio.workspace, studio.work, window.folder).open()


def compare_rounds(studio: Studio) -> None:
    """Show the Agreement page's Rounds tab."""
    studio.agreement.turn_to(studio.agreement.rounds)
    studio.show_page("Agreement")


def restore(window: ProjectWindow) -> None:
    """Open the list of backups. With no project open, as when one is damaged, first ask whose."""
    from pronoun_studio.gui.team.backups import RestoreDialog

    if window.studio:
        RestoreDialog(window, window.studio.workspace.project.path).open()
        return
    folder = str(documents_folder())
    chosen, _ = QFileDialog.getOpenFileName(window, "Project to restore", folder, PROJECT_FILES)
    if chosen:
        RestoreDialog(window, Path(chosen)).open()
