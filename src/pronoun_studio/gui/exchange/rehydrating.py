"""Asks for an ids-only export, the dumps that hold its posts, and where the result goes."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from pronoun_studio import actions
from pronoun_studio.formats.interface import CARD, beside
from pronoun_studio.formats.registry import writable
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.dialogs.paths import FilePath, PathList, SavePath
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.work_bar import WorkBar
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import require_replaceable

_ABOUT = (
    "An ids-only export holds labels or chains but no post text. Each text is taken from your "
    "own copy of the dump, and checked against the one that was labelled. Import the result to "
    "work on it."
)


class RehydrateDialog(FormDialog):
    """Asks for the files, starting in `folder`, and has `work` fill the text in."""

    def __init__(self, parent: QWidget, folder: Path, work: WorkBar) -> None:
        super().__init__(parent, "Fill in text from a dump", "&Fill in")
        self.setMinimumWidth(680)
        self._work = work
        self.form.addRow(ui.text(_ABOUT, "muted", wrap=True))
        self.ids = FilePath("Ids-only export")
        add_row(self.form, "&Ids", self.ids)
        self.dumps = PathList((), "Dumps or folders of them, one to a line")
        add_row(self.form, "&Dumps", self.dumps)
        chains = " ".join(f"*{form.suffix}" for form in writable("chains"))
        types = f"Gold (*.jsonl *.csv *.parquet);;Chains ({chains})"
        self.target = SavePath("Result", folder / "filled.jsonl", types)
        add_row(self.form, "&Result", self.target)
        self._mask = QCheckBox("&Mask user names and e-mail addresses")
        self._mask.setChecked(True)
        self._deleted = QCheckBox("&Posts that an input shows as deleted or removed")
        add_row(self.form, "", ui.column(self._mask, self._deleted))
        self.ids.setFocus()

    def submit(self) -> bool:
        """Check the paths, ask before replacing anyone's work, and start."""
        ids, dumps = self.ids.path, self.dumps.paths("a dump")
        for path in (path for path in (ids, *dumps) if not path.exists()):
            raise InputError(f"{path} does not exist.")
        out, work = self.target.checked_path(), self._work
        ticks: dict[str, Any] = {
            "mask_names": self._mask.isChecked(),
            "include_deleted": self._deleted.isChecked(),
        }

        def start(force: bool) -> None:
            require_replaceable([out, beside(out, CARD)], force=force)
            fill_in = partial(actions.rehydrate, ids, dumps, out, force=force, **ticks)
            work.start(
                f"Filling in {ids.name}…",
                lambda job: fill_in(
                    project=job.project, on_progress=job.report, cancelled=job.cancelled
                ),
                lambda result: work.say(result.summary, result.warnings, "While filling in"),
            )

        self.confirmed(start)
        return True
