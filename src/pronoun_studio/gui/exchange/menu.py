"""The File menu's entries for importing. Their dialogs load on first use."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from pronoun_studio import actions
from pronoun_studio.actions import ImportOptions, ImportResult, import_files, rehydrate
from pronoun_studio.actions.exchange.importing import is_for_import
from pronoun_studio.core.progress import Progress
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.dialogs.paths import ProjectPath, documents_folder
from pronoun_studio.gui.studio import Studio

if TYPE_CHECKING:
    from pronoun_studio.gui.exchange.rehydrating import Request
    from pronoun_studio.gui.menus import AddForProject
    from pronoun_studio.gui.window import MainWindow


def fill(menu: QMenu, window: "MainWindow", add: "AddForProject") -> None:
    entry = menu.addAction("&Import chains or labels…", lambda: ask_to_import(window))
    entry.setShortcut(QKeySequence("Ctrl+Shift+I"))
    add(menu, "&Fill in text from a dump…", partial(_ask_to_rehydrate, window))


def offer(window: "MainWindow", paths: Sequence[Path]) -> bool:
    """Open the Import dialog for dropped files, unless they may be posts to mine."""
    if taken := all(map(is_for_import, paths)):
        ask_to_import(window, paths)
    return taken


def ask_to_import(window: "MainWindow", paths: Sequence[Path] = ()) -> None:
    from pronoun_studio.gui.exchange.importing import ImportDialog

    if studio := window.studio:
        ImportDialog(window, studio.workspace, paths, partial(_import, studio)).open()
    else:
        _NewProject(window, paths).open()


class _NewProject(FormDialog):
    """Chains and labels need no dump, so a project can begin with an import."""

    def __init__(self, window: "MainWindow", paths: Sequence[Path]) -> None:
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


def _import(studio: Studio, paths: list[Path], options: ImportOptions) -> None:
    work = studio.work

    def done(result: ImportResult) -> None:
        work.start_over()
        work.say(result.summary, result.warnings, "While importing")

    work.start(
        "Importing…",
        lambda project: import_files(project, paths, options, cancelled=work.cancelled),
        done,
    )


def _ask_to_rehydrate(window: "MainWindow", studio: Studio) -> None:
    from pronoun_studio.gui.exchange.rehydrating import RehydrateDialog

    RehydrateDialog(window, window.folder, partial(_rehydrate, studio)).open()


def _rehydrate(studio: Studio, request: "Request") -> None:
    work = studio.work

    def report(progress: Progress) -> None:
        share = progress.done / max(progress.total, 1)
        studio.workspace.jobs.post(lambda: work.strip.show_progress(share))

    work.start(
        f"Filling in {request.ids.name}…",
        lambda project: rehydrate(
            request.ids,
            request.dumps,
            request.out,
            mask_names=request.mask_names,
            include_deleted=request.include_deleted,
            project=project,
            force=request.force,
            on_progress=report,
            cancelled=work.cancelled,
        ),
        lambda result: work.say(result.summary, result.warnings, "While filling in"),
    )
