"""Saves what the Corpus page shows to a file, in the background."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from pronoun_studio.gui.dialogs.messages import ask_to_force
from pronoun_studio.gui.runner import Job, Lane
from pronoun_studio.gui.widgets.notices import Banner
from pronoun_studio.gui.workspace import Workspace

Write = Callable[[Job, Path, bool], str]
"""Writes to a path, by force or not, and says what it did."""


class Saver:
    """Asks where to save, and before replacing anyone's work. It reports in `news`."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        self._parent, self._workspace, self.news = parent, workspace, Banner()

    def ask(self, title: str, name: str, file_types: str, write: Write) -> None:
        """Offer a file of that `name` beside the project, of `file_types` in Qt's notation."""
        suggested = str(self._workspace.project.path.with_name(name))
        unasked = QFileDialog.Option.DontConfirmOverwrite
        chosen, file_type = QFileDialog.getSaveFileName(
            self._parent, title, suggested, file_types, options=unasked
        )
        if chosen:
            suffix = Path(chosen).suffix or re.findall(r"\.\w+", f"{file_type} {name}")[0]
            self._save(Path(chosen).with_suffix(suffix), write, force=False)

    def _save(self, path: Path, write: Write, *, force: bool) -> None:
        def failed(error: Exception) -> None:
            self.news.hide()
            ask_to_force(self._parent, error, lambda: self._save(path, write, force=True))

        self.news.say(f"Saving {path.name}…", lasting=True)
        self._workspace.runner.run(
            f"save {path}",
            lambda job: write(job, path, force),
            self.news.say,
            failed=failed,
            lane=Lane.LONG,
        )
