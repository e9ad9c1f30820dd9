"""What the studies' tabs share: a run that can be watched and stopped, its figure and tables."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QSplitter, QStackedWidget, QTabBar, QWidget

from pronoun_studio.actions.bias import Study, save_study
from pronoun_studio.formats.study_tables import Rows, StudyResults, numeric_columns
from pronoun_studio.gui.dialogs.messages import ask_to_force, model_failure
from pronoun_studio.gui.fidelity.bias.source import DataSource
from pronoun_studio.gui.runner import Job, Lane
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Activity, Banner, EmptyState
from pronoun_studio.gui.widgets.plot import Plot
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Progress

_ICON = "scale-balance"
_SECONDS_BETWEEN_DRAWINGS = 3


@dataclass(frozen=True, slots=True)
class _Shown:
    """All that takes time to work out, which the window's thread then only displays."""

    results: StudyResults
    caption: str
    tables: dict[str, Rows]
    is_whole: bool

    @classmethod
    def of(cls, study: Study[Any]) -> "_Shown":
        results = study.results()
        return cls(results, results.caption, results.tables(), study.is_done)


class _Details(QWidget):
    """Sentences and tables in tabs. A QTabWidget would clip the tools in its corner."""

    def __init__(self) -> None:
        super().__init__()
        self.tabs, self.pages = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.tabs.setAccessibleName("Sentences and tables")
        self._top = ui.row(self.tabs, ui.STRETCH)
        self.setLayout(ui.column(self._top, self.pages, grow=self.pages, spacing=0))
        self.tabs.currentChanged.connect(self.pages.setCurrentIndex)

    def add(self, page: QWidget, title: str, tools: QWidget | None = None) -> None:
        at = self.pages.addWidget(page)
        self.tabs.addTab(title)
        if tools:
            self._top.addWidget(tools)
            self.tabs.currentChanged.connect(lambda shown: tools.setVisible(shown == at))


class StudyTab(QWidget):
    """Runs when it is first shown, and again whenever its data or options change."""

    wants_chains = Signal(object)

    def __init__(self, workspace: Workspace, news: Banner, title: str, source: DataSource) -> None:
        super().__init__()
        self.workspace, self.news, self.source = workspace, news, source
        self.study: Study[Any] | None = None
        self.results: StudyResults | None = None
        self._request, self._is_stale, self._drawn_at = f"study {title}", True, 0.0
        self._is_whole = False
        self._tables: dict[str, RowsModel] = {}
        self.activity, self.notice = Activity(self.stop), EmptyState()
        self.go_on = ui.button("Go &on", self._go_on, "primary")
        self.save = ui.button("&Save…", self.ask_to_save)
        self.plot = Plot(f"Figure of the {title} study", workspace.runner)
        self.caption = ui.text("", "muted", wrap=True)
        self.details = _Details()
        self._body = QStackedWidget()
        source.changed.connect(self.start)
        workspace.runner.models_changed.connect(self._invalidate)
        ui.shortcut(self, "Escape", self.stop)

    def lay_out(self, direction: Qt.Orientation, sizes: list[int], *options: QWidget) -> None:
        """Arrange the figure and the details in a direction, under a row with the `options`."""
        self._parts = QSplitter(direction, childrenCollapsible=False, handleWidth=8)
        self._parts.addWidget(ui.card(self.plot, self.caption, grow=self.plot, spacing=2))
        self._parts.addWidget(ui.card(self.details))
        self._parts.setSizes(sizes)
        for part in (self.notice, self._parts):
            self._body.addWidget(part)
        parts = (self.source, *options, self.activity, self.go_on, self.save)
        self.setLayout(ui.column(ui.row(*parts, grow=self.activity), self._body, grow=self._body))
        self._show_progress(None)

    def prepare(self) -> Callable[[], Study[Any]]:
        """Reads the options. What it returns reads the data, off the window's thread."""
        raise NotImplementedError

    def show_sentences(self, results: Any) -> None:
        """List the results' sentences."""
        raise NotImplementedError

    def take_focus(self) -> None:
        """Put the keyboard in the tab."""
        self.source.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.start()

    @property
    def is_running(self) -> bool:
        """Whether the study is being read or run."""
        return self.activity.progress is not None

    def start(self) -> None:
        """Read the data, and run the study from its beginning."""
        self._forget()
        self._is_stale, self.study, self.results = False, None, None
        try:
            read = self.prepare()
        except InputError as error:
            self._fail(error)
            return
        self._show_progress(Progress("Reading the data"))
        self.workspace.runner.run(self._request, lambda job: read(), self._begin, failed=self._fail)

    def stop(self) -> None:
        """Pause the run."""
        if self.is_running:
            self._forget()
            self.workspace.runner.stop_download()
            self._show_progress(None)
            if not self.results:
                self._say("Stopped", "Nothing has been scored yet.", "Go on")
            (self.go_on if self.results else self.notice).setFocus()

    def change(self, work: Callable[[], object]) -> None:
        """Alter the study between two of its steps, and show it anew."""
        if not (study := self.study):
            return

        def altered(_: Job) -> _Shown:
            work()
            return _Shown.of(study)

        def show(shown: _Shown) -> None:
            if study is self.study:
                self._show(shown)

        key, refused = f"{self._request}, changed", self.workspace.failed.emit
        self.workspace.runner.run(key, altered, show, failed=refused, lane=Lane.MODELS)

    def ask_to_save(self) -> None:
        """Ask for a folder, and save the results there."""
        if self.results and (chosen := QFileDialog.getExistingDirectory(self, "Save in a folder")):
            self.save_in(Path(chosen))

    def save_in(self, folder: Path, force: bool = False) -> None:
        """Write the tables and the figure. Without `force`, it asks before replacing files."""
        if results := self.results:
            self.workspace.runner.run(
                f"{self._request}, saved",
                lambda job: save_study(results, folder, force=force),
                lambda _: self.news.say(f"Saved the tables and the figure in {folder.name}."),
                failed=lambda error: ask_to_force(self, error, lambda: self.save_in(folder, True)),
            )

    def _invalidate(self) -> None:
        self._is_stale = True
        if self.isVisible():
            self.start()

    def _forget(self) -> None:
        self.workspace.runner.forget(self._request)

    def _begin(self, study: Study[Any]) -> None:
        self.study, self._drawn_at = study, 0.0
        self.source.remember()
        self._go_on()

    def _go_on(self) -> None:
        if not (study := self.study):
            self.start()
            return

        def step(job: Job) -> _Shown | None:
            if not study.is_done:
                study.step(job.models, job.report, job.cancelled)
            is_due = time.monotonic() - self._drawn_at > _SECONDS_BETWEEN_DRAWINGS
            return _Shown.of(study) if is_due or study.is_done else None

        def show(shown: _Shown | None) -> bool:
            if shown:
                self._show(shown)
            goes_on = not (shown and shown.is_whole)
            self._show_progress(study.progress if goes_on else None)
            return goes_on

        if self.go_on.hasFocus():
            self.take_focus()
        self._show_progress(study.progress)
        self.workspace.runner.run_steps(
            self._request, step, show, failed=self._fail, on_progress=self._show_progress
        )

    def _show_progress(self, progress: Progress | None) -> None:
        self.activity.show_progress(progress)
        is_at_rest = not progress and self.results is not None
        self.go_on.setVisible(is_at_rest and not self._is_whole)
        self.save.setEnabled(is_at_rest and self._is_whole)
        if progress and not self.results:
            self._say(f"{progress.what}…", "The figure appears with the first answers.")

    def _show(self, shown: _Shown) -> None:
        self.results, self._drawn_at = shown.results, time.monotonic()
        self._is_whole = shown.is_whole
        so_far = "" if shown.is_whole else "Unfinished. "
        self.caption.setText(" ".join((so_far + shown.caption, *shown.results.warnings)))
        self.plot.show_figure(shown.results.figure, f"{shown.caption} The tables have its figures.")
        for title, (header, *rows) in shown.tables.items():
            if title not in self._tables:
                rights = numeric_columns([header, *rows])
                names = (
                    f">{name}" if right else str(name)
                    for name, right in zip(header, rights, strict=True)
                )
                self._tables[title] = RowsModel(*names)
                self.details.add(Table(title, self._tables[title]), title)
            self._tables[title].set_rows([list(map(str, (*row, row[0]))) for row in rows])
        self.show_sentences(shown.results)
        self._body.setCurrentWidget(self._parts)

    def _fail(self, error: Exception) -> None:
        self._show_progress(None)
        if self.results:
            self.workspace.failed.emit(error)
        else:
            title, detail, can_retry = model_failure(error)
            self._say(title, detail, "Try again" if can_retry else "")

    def _say(self, title: str, detail: str, offer: str = "") -> None:
        self.notice.say(_ICON, title, detail, (offer, self._go_on) if offer else None)
        self._body.setCurrentWidget(self.notice)
