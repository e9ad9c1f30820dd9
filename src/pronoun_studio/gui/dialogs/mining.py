"""Asks what to mine, and into which project."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from pronoun_studio import actions
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.dialogs.paths import PathList, ProjectPath
from pronoun_studio.gui.preferences import Preferences
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.pronouns.people import read_day
from pronoun_studio.tasks import TASKS, all_finders
from pronoun_studio.tasks.query import usual_finders

_SCHEDULER = "mining/scheduler"

Start = Callable[[Path, list[Path], actions.Query, str | None], object]
"""Takes the project, the inputs, the query and any scheduler's address."""


class MineDialog(FormDialog):
    """Asks for inputs, finders and filters, and then calls `start`."""

    def __init__(
        self,
        parent: QWidget,
        project: Path | None,
        inputs: Sequence[Path],
        task: str | None,
        start: Start,
    ) -> None:
        super().__init__(parent, "Mine posts", "&Mine")
        self.setMinimumWidth(820)
        self._start = start
        hint = "Dumps, tables, JSON, databases, text, zips or folders, one to a line"
        self.inputs = PathList(inputs, hint)
        add_row(self.form, "&From", self.inputs)
        self.project = ProjectPath(project)
        add_row(self.form, "Into &project", self.project)

        self._add_finders(task)
        self._subreddits = ui.field("Subreddits", hint="All, or names with commas between")
        self._since = ui.field("First day", hint="YYYY-MM-DD")
        self._until = ui.field("Last day", hint="YYYY-MM-DD")
        dates = ui.label_for(self._since, "&Dates", ""), self._since, ui.text("to"), self._until
        filters = ui.row(self._subreddits, *dates, shares=(2, 0, 1, 0, 1))
        add_row(self.form, "&Subreddits", filters, self._subreddits)
        self._text = ui.field("Text columns", hint="Recognised, or names with commas between")
        add_row(self.form, "&Text columns", self._text)
        self._others = [ui.field(f"{n} column", hint=n) for n in ("Id", "Subreddit", "Date")]
        add_row(self.form, "&Other columns", ui.row(*self._others), self._others[0])
        self.date_format = ui.field("Date format", hint="Such as %d/%m/%Y")
        self.encoding = ui.field("Encoding", hint="Such as cp1251")
        spelling = ui.row(self.date_format, ui.text("Encoding"), self.encoding)
        add_row(self.form, "Date format", spelling, self.date_format)
        hint = "Leave empty to mine here, or tcp://HOST:8786"
        self.scheduler = ui.field("Dask scheduler", Preferences().get(_SCHEDULER), hint)
        add_row(self.form, "Dask sc&heduler", self.scheduler)
        self._thorough = QCheckBox("Check every line for damage")
        self.exact_counts = QCheckBox("Count every word")
        self.context = QCheckBox("Fetch context")
        for box in (self.context, self.exact_counts):
            box.setToolTip("An input of up to 50 MB gets this anyway.")
        slower = ui.row(self.context, self.exact_counts, self._thorough, ui.STRETCH, spacing=18)
        add_row(self.form, "Slower", ui.padded(slower, 0, 6))
        (self.ok if inputs else self.inputs).setFocus()

    def _add_finders(self, task: str | None) -> None:
        """The task's usual finders start ticked. A user's own task has none, and needs words."""
        default, finders = actions.Query(), all_finders()
        names = dict.fromkeys([*TASKS.names(), *filter(None, [task])])
        options = [("Each finder’s own task", None), *((name, name) for name in names)]
        self.task = ui.chooser("Task that gets the matches", options)
        self.words = ui.field("Words or pattern", hint="Such as: they, them, their")
        self.is_pattern = QCheckBox("Regular e&xpression")
        self.samples_words = QCheckBox("A sample of the words above")
        self.finders = {name: QCheckBox(finder.title) for name, finder in finders.items()}
        self._sample = ui.number("Size of the sample", default.it_sample, 1, 10**7, unit=" matches")
        self._seed = ui.number("Seed of the sample", default.seed, 0, 10**9)
        self._seed.setPrefix("seed ")
        sampled = [box for name, box in self.finders.items() if finders[name].sampled]
        whole = [box for box in self.finders.values() if box not in sampled]
        sampled.insert(0, self.samples_words)

        def enable_sample() -> None:
            for field in (self._sample, self._seed):
                field.setEnabled(any(box.isChecked() for box in sampled))

        def choose_task() -> None:
            chosen = self.task.currentData()
            for name, box in self.finders.items():
                box.setChecked(name in usual_finders(chosen or task))
            for field in (self.words, self.is_pattern, self.samples_words):
                field.setEnabled(bool(chosen))

        for box in sampled:
            box.toggled.connect(enable_sample)
        if task and not usual_finders(task):
            self.task.setCurrentIndex(self.task.findData(task))
        self.task.currentIndexChanged.connect(choose_task)
        choose_task()
        enable_sample()
        own = ui.row(self.task, self.words, self.is_pattern, grow=self.words)
        add_row(self.form, "Task and &words", own, self.task)
        samples = ui.column(*sampled, ui.row(self._sample, self._seed), spacing=6)
        columns = ui.row(ui.column(*whole, ui.STRETCH, spacing=6), samples, spacing=18)
        add_row(self.form, "Find", columns)

    def submit(self) -> bool:
        """Check the inputs and start mining."""
        inputs = self.inputs.paths("a file or a folder to mine")
        fields = (*self._others, self.date_format, self.encoding)
        others = [field.text().strip() or None for field in fields]
        own = self.words.text() if self.words.isEnabled() else ""
        is_pattern = self.is_pattern.isChecked()
        query = actions.Query(
            finders=tuple(name for name, box in self.finders.items() if box.isChecked()),
            task=self.task.currentData(),
            words=_names(self.words) if own and not is_pattern else (),
            pattern=own if own and is_pattern else None,
            sample=self._sample.value() if self.samples_words.isChecked() else None,
            subreddits=_names(self._subreddits),
            since=read_day(self._since.text()),
            until=read_day(self._until.text()),
            it_sample=self._sample.value(),
            seed=self._seed.value(),
            columns=actions.Columns(_names(self._text), *others),
            check_every_line=self._thorough.isChecked(),
            exact_counts=self.exact_counts.isChecked(),
            context=self.context.isChecked(),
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
