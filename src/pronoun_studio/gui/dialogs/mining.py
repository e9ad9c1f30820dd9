"""Asks what to mine, and into which project."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from pronoun_studio import actions
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.dialogs.paths import PathList, ProjectPath, documents_folder
from pronoun_studio.gui.preferences import Preferences
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.pronouns.openpronoun import read_day

_SCHEDULER = "mining/scheduler"
_FINDERS = {
    "reflexives": "&Reflexives: any stem with self or selves",
    "known": "&Known neopronouns, and declarations such as xe/xem",
    "it": "A sample of “&it”:",
}

Start = Callable[[Path, list[Path], actions.Query, str | None], object]
"""Takes the project, the inputs, the query and any scheduler's address."""


class MineDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        project: Path | None,
        inputs: Sequence[Path],
        task: str | None,
        start: Start,
    ) -> None:
        super().__init__(parent, "Mine posts", "&Mine")
        self.setMinimumWidth(680)
        self._start = start
        default = actions.Query()
        hint = "Dumps, CSV, JSON, text or folders of them, one to a line"
        self.inputs = PathList(inputs, hint)
        add_row(self.form, "&From", self.inputs)
        self.project = ProjectPath(project or _unused_project_path())
        add_row(self.form, "Into &project", self.project)

        self.finders = {name: QCheckBox(caption) for name, caption in _FINDERS.items()}
        for name in ("it",) if task == "it" else default.finders:
            self.finders[name].setChecked(True)
        self._sample = ui.number(
            "Size of the sample of it", default.it_sample, 1, 10**7, unit=" matches"
        )
        self._seed = ui.number("Seed of the sample of it", default.seed, 0, 10**9)
        self._seed.setPrefix("seed ")
        *others, it = self.finders.values()
        for box in (self._sample, self._seed):
            box.setEnabled(it.isChecked())
            it.toggled.connect(box.setEnabled)
        add_row(
            self.form,
            "Find",
            ui.column(*others, ui.row(it, self._sample, self._seed, ui.STRETCH), spacing=6),
        )

        self._subreddits = ui.field("Subreddits", hint="All, or names with commas between")
        add_row(self.form, "&Subreddits", self._subreddits)
        self._since = ui.field("First day", hint="YYYY-MM-DD")
        self._until = ui.field("Last day", hint="YYYY-MM-DD")
        add_row(self.form, "&Dates", ui.row(self._since, ui.text("to"), self._until), self._since)
        self._text = ui.field("Text columns", hint="Recognised, or names with commas between")
        add_row(self.form, "&Text columns", self._text)
        self._others = [ui.field(f"{n} column", hint=n) for n in ("Id", "Subreddit", "Date")]
        add_row(self.form, "&Other columns", ui.row(*self._others), self._others[0])
        self.scheduler = ui.field(
            "Dask scheduler", hint="Leave empty to mine here, or tcp://HOST:8786"
        )
        self.scheduler.setText(Preferences().get(_SCHEDULER))
        add_row(self.form, "Dask sc&heduler", self.scheduler)
        self._thorough = QCheckBox(
            "Check every line for damage, not only those that can match (slow)"
        )
        add_row(self.form, "", self._thorough)
        (self.ok if inputs else self.inputs).setFocus()

    def submit(self) -> bool:
        inputs = self.inputs.paths("a file or a folder to mine")
        query = actions.Query(
            finders=tuple(name for name, box in self.finders.items() if box.isChecked()),
            subreddits=_names(self._subreddits),
            since=read_day(self._since.text()),
            until=read_day(self._until.text()),
            it_sample=self._sample.value(),
            seed=self._seed.value(),
            columns=actions.Columns(
                _names(self._text), *(f.text().strip() or None for f in self._others)
            ),
            check_every_line=self._thorough.isChecked(),
        )
        # Folders can be large, so they are checked once mining has begun.
        files = [path for path in inputs if not path.is_dir()]
        scheduler = self.scheduler.text().strip() or None
        actions.check_inputs(files, query, scheduler=scheduler)
        Preferences().set(_SCHEDULER, scheduler or "")
        self._start(self.project.path, inputs, query, scheduler)
        return True


def _names(field: QLineEdit) -> tuple[str, ...]:
    return tuple(name.strip() for name in field.text().split(",") if name.strip())


def _unused_project_path() -> Path:
    folder, number = documents_folder(), 1
    while (path := folder / f"Study {number}{actions.SUFFIX}").exists():
        number += 1
    return path
