"""What the studies' tabs share: a run that can be watched and stopped, its figure and tables."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QSplitter, QStackedWidget, QWidget

from pronoun_studio.actions.bias import Study, save_study
from pronoun_studio.formats.study_tables import Rows, holds_figures
from pronoun_studio.gui.dialogs.messages import ask_to_force, model_failure
from pronoun_studio.gui.fidelity.bias.details import Details
from pronoun_studio.gui.fidelity.bias.source import DataSource
from pronoun_studio.gui.runner import Job, Lane
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Activity, EmptyState, Strip
from pronoun_studio.gui.widgets.plot import Plot
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Progress
from pronoun_studio.studies.bias import reports

_ICON = "scale-balance"
_SECONDS_BETWEEN_DRAWINGS = 3


@dataclass(frozen=True, slots=True)
class _Shown:
    """All that takes time to work out, which the window's thread then only displays."""

    results: reports.Report
    caption: str
    tables: dict[str, Rows]
    is_whole: bool

    @classmethod
    def of(cls, study: Study[Any]) -> "_Shown":
        results = study.results()
        return cls(results, results.caption, results.tables(), study.is_done)


class StudyTab(QWidget):
    """Runs when it is first shown, and again whenever its data or options change."""

    wants_chains = Signal(object)

    def __init__(self, workspace: Workspace, news: Strip, title: str, source: DataSource) -> None:
        super().__init__()
        self.workspace, self.news, self.source = workspace, news, source
        self.study: Study[Any] | None = None
        self.results: reports.Report | None = None
        self._request, self._is_stale, self._drawn_at = f"study {title}", True, 0.0
        self._is_whole = False
        self._tables: dict[str, RowsModel] = {}
        self.activity, self.notice = Activity(self.stop), EmptyState()
        self.go_on = ui.button("Go &on", self._go_on, "primary")
        self.save = ui.button("&Save…", self.ask_to_save)
        self.plot = Plot(f"Figure of the {title} study", workspace.runner)
        self.caption = ui.text("", "muted", wrap=True)
        self.details = Details()
        self._body = QStackedWidget()
        source.changed.connect(self.start)
        workspace.runner.models_changed.connect(self._invalidate)
        ui.shortcut(self, "Escape", self.stop)

    def lay_out(self, direction: Qt.Orientation, sizes: list[int], *options: QWidget) -> None:
        self._parts = QSplitter(direction, childrenCollapsible=False, handleWidth=8)
        self._parts.addWidget(ui.card(self.plot, self.caption, grow=self.plot, spacing=2))
        self._parts.addWidget(ui.card(self.details))
        self._parts.setSizes(sizes)
        for part in (self.notice, self._parts):
            self._body.addWidget(part)
        parts = (self.source, *options, self.activity, self.go_on, self.save)
        self.setLayout(ui.column(ui.row(*parts, grow=self.activity), self._body, grow=self._body))
        self._show_stage(None)

    def prepare(self) -> Callable[[], Study[Any]]:
        """Reads the options. What it returns reads the data, off the window's thread."""
        raise NotImplementedError

    def show_sentences(self, results: Any) -> None:
        raise NotImplementedError

    def take_focus(self) -> None:
        self.source.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.start()

    @property
    def is_running(self) -> bool:
        return self.activity.stage is not None

    def start(self) -> None:
        self._forget()
        self._is_stale, self.study, self.results = False, None, None
        try:
            read = self.prepare()
        except InputError as error:
            self._fail(error)
            return
        self._show_stage(Progress("Reading the data"))
        self.workspace.runner.run(self._request, lambda job: read(), self._begin, failed=self._fail)

    def stop(self) -> None:
        if self.is_running:
            self._forget()
            self.workspace.runner.stop_download()
            self._show_stage(None)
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
        self.workspace.runner.run(
            key, altered, show, failed=refused, on_progress=lambda _: None, lane=Lane.MODELS
        )

    def ask_to_save(self) -> None:
        if self.results and (chosen := QFileDialog.getExistingDirectory(self, "Save in a folder")):
            self.save_in(Path(chosen))

    def save_in(self, folder: Path, force: bool = False) -> None:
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
        """A step a request, so that the other pages' requests get their turns."""
        if not (study := self.study):
            self.start()
            return
        wants_drawing = time.monotonic() - self._drawn_at > _SECONDS_BETWEEN_DRAWINGS

        def work(job: Job) -> _Shown | None:
            if not study.is_done:
                study.step(job.models, job.report, job.cancelled)
            return _Shown.of(study) if wants_drawing or study.is_done else None

        def done(shown: _Shown | None) -> None:
            if shown:
                self._show(shown)
            if shown and shown.is_whole:
                self._show_stage(None)
            else:
                self._go_on()

        if self.go_on.hasFocus():
            self.take_focus()
        self._show_stage(study.stage)
        self.workspace.runner.run(
            self._request,
            work,
            done,
            failed=self._fail,
            on_progress=self._show_stage,
            lane=Lane.MODELS,
        )

    def _show_stage(self, stage: Progress | None) -> None:
        self.activity.show_stage(stage)
        is_at_rest = not stage and self.results is not None
        self.go_on.setVisible(is_at_rest and not self._is_whole)
        self.save.setEnabled(is_at_rest and self._is_whole)
        if stage and not self.results:
            self._say(f"{stage.what}…", "The figure appears with the first answers.")

    def _show(self, shown: _Shown) -> None:
        self.results, self._drawn_at = shown.results, time.monotonic()
        self._is_whole = shown.is_whole
        so_far = "" if shown.is_whole else "Unfinished. "
        self.caption.setText(" ".join((so_far + shown.caption, *shown.results.warnings)))
        self.plot.show_figure(shown.results.figure, f"{shown.caption} The tables have its figures.")
        for title, (header, *rows) in shown.tables.items():
            if title not in self._tables:
                rights = holds_figures([header, *rows])
                names = (">" * right + name for name, right in zip(header, rights, strict=True))
                self._tables[title] = RowsModel(*names)
                self.details.add(Table(title, self._tables[title]), title)
            self._tables[title].set_rows([[*row, row[0]] for row in rows])
        self.show_sentences(shown.results)
        self._body.setCurrentWidget(self._parts)

    def _fail(self, error: Exception) -> None:
        self._show_stage(None)
        if self.results:
            self.workspace.failed.emit(error)
        else:
            title, detail, can_retry = model_failure(error)
            self._say(title, detail, "Try again" * can_retry)

    def _say(self, title: str, detail: str, offer: str = "") -> None:
        self.notice.say(_ICON, title, detail, (offer, self._go_on) if offer else None)
        self._body.setCurrentWidget(self.notice)
