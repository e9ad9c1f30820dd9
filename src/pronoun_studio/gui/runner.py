"""Runs all of the window's background work, and reports it on the window's thread."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from pronoun_studio import actions
from pronoun_studio.gui.preferences import Preferences
from pronoun_studio.runtime.errors import ProjectError
from pronoun_studio.runtime.progress import OnProgress, Progress, unreported

T = TypeVar("T")
OnFailure = Callable[[Exception], object]


class Lane(Enum):
    """A thread that takes jobs in turn, so that an hour of mining holds up no page."""

    SHORT = auto()
    """Pages' reads. A query that is no longer wanted is interrupted."""
    LONG = auto()
    """Mining, exports, merges and backups."""
    MODELS = auto()
    """Requests to the model process."""


class Job:
    """What background work is handed: a project, the models, and ways to report and to stop."""

    def __init__(self, runner: Runner, lane: Lane, on_progress: OnProgress) -> None:
        self.lane = lane
        self._models = runner.models if lane is Lane.MODELS else None
        self._runner, self._on_progress = runner, on_progress
        self._project: actions.Project | None = None
        self.is_wanted = True
        """False once a newer job has replaced it, or it was forgotten. It then reports nothing."""
        self.is_stopping = False

    @property
    def project(self) -> actions.Project:
        """The job's own connection to the open project, which closes when the work returns."""
        if self._project is None:
            if self._runner.path is None:
                raise ProjectError("No project is open.")
            self._project = actions.Project(self._runner.path)
            if self.lane is Lane.SHORT:
                self._project.database.cancelled = self.cancelled
        return self._project

    @property
    def models(self) -> actions.Models:
        """The models as they were set up when the job began. Only their lane may ask them."""
        assert self._models is not None
        return self._models

    def cancelled(self) -> bool:
        """Whether the work should stop. Pass it to an action as `cancelled`."""
        return self.is_stopping or not self.is_wanted

    def report(self, progress: Progress) -> None:
        """Show progress in the window. Pass it to an action as `on_progress`."""
        self._runner.post(lambda: self._on_progress(progress) if self.is_wanted else None)

    def perform(self, work: Callable[[Job], T]) -> T:
        """Call `work` with this job on the current thread, and close what it opened."""
        try:
            return work(self)
        finally:
            if self._project is not None:
                self._project.close()
                self._project = None


class Runner(QObject):
    """Jobs have keys. A newer job replaces the one with its key, which then reports nothing."""

    failed = Signal(object)
    """The error of a job that has no `failed` of its own."""
    device_changed = Signal(str)
    models_stopped = Signal()
    """The model process was ended, and its jobs were forgotten."""
    models_changed = Signal()
    """The models have new settings, so their earlier answers are out of date."""
    _posted = Signal(object)

    def __init__(self, parent: QObject, path: Path | None = None) -> None:
        super().__init__(parent)
        self.path = path
        self._models: actions.Models | None = None
        self._threads = {lane: ThreadPoolExecutor(1, lane.name.lower()) for lane in Lane}
        self._jobs: dict[str, Job] = {}
        self._held: list[Callable[[], object]] | None = None
        self._closed = threading.Event()
        self._is_downloading = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def models(self) -> actions.Models:
        """The line to the model process, which starts with the first request."""
        if self._models is None:
            self._models = actions.Models(Preferences().model_options, separate_process=True)
        return self._models

    def run(
        self,
        key: str,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        *,
        failed: OnFailure | None = None,
        on_progress: Callable[[Progress], object] = unreported,
        lane: Lane = Lane.SHORT,
    ) -> None:
        """Call `work` on the lane's thread, then `done` with its result or `failed` with its error.

        Those two and `on_progress` are called on the window's thread.
        """
        if self._closed.is_set():
            return

        def show(progress: Progress) -> None:
            if lane is Lane.MODELS:
                self._is_downloading = progress.is_download
                self.device_changed.emit(job.models.device or "starting")
            on_progress(progress)

        def finish(report: Callable[[], object]) -> None:
            if job.is_wanted:
                self.forget(key)
                if lane is Lane.MODELS:
                    self.device_changed.emit(job.models.device or "")
                report()

        def attempt() -> None:
            if not job.is_wanted:
                return
            try:
                result = job.perform(work)
            except Exception as error:
                problem = error  # `error` is unbound once the handler ends
                self.post(lambda: finish(lambda: (failed or self.failed.emit)(problem)))
            else:
                self.post(lambda: finish(lambda: done(result)))

        self.forget(key)
        self._jobs[key] = job = Job(self, lane, show)
        self._threads[lane].submit(attempt)

    def run_steps(
        self,
        key: str,
        step: Callable[[Job], T],
        go_on: Callable[[T], bool],
        *,
        failed: OnFailure | None = None,
        on_progress: Callable[[Progress], object] = unreported,
    ) -> None:
        """Run `step` on the models' lane again and again, while `go_on` says so of its result.

        Other pages' requests get their turn between two steps.
        """

        def again(result: T) -> None:
            if go_on(result):
                self.run_steps(key, step, go_on, failed=failed, on_progress=on_progress)

        self.run(key, step, again, failed=failed, on_progress=on_progress, lane=Lane.MODELS)

    def submit(self, work: Callable[[Job], T]) -> Future[T]:
        """Start `work` that the window will wait for. No page reads the project meanwhile."""
        return self._threads[Lane.SHORT].submit(Job(self, Lane.LONG, unreported).perform, work)

    def is_running(self, key: str) -> bool:
        """Whether the job with this key has yet to report."""
        return key in self._jobs

    @property
    def idle(self) -> bool:
        """Whether every job on the project has reported. The models may still be at work."""
        return all(job.lane is Lane.MODELS for job in self._jobs.values())

    def stop(self, key: str) -> None:
        """Ask the job with this key to end early. It still reports how far it came."""
        if job := self._jobs.get(key):
            job.is_stopping = True

    def forget(self, key: str) -> None:
        """Cancel the job with this key, if there is one. It reports nothing more."""
        if job := self._jobs.pop(key, None):
            job.is_wanted = False

    def post(self, call: Callable[[], object]) -> None:
        """From any thread, have the window's thread make a call."""
        self._posted.emit(call)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Put off all reports until the block has ended."""
        calls: list[Callable[[], object]] = []
        self._held = calls
        try:
            yield
        finally:
            self._held = None
            for call in calls:
                self.post(call)

    def configure_models(self, options: actions.ModelOptions) -> None:
        """Use these options from now on, and remember them on this computer."""
        Preferences().model_options = options
        self._stop_models()
        self._models = None
        self.models_changed.emit()

    def stop_download(self) -> None:
        """End the model process if it is downloading, which it would otherwise go on with."""
        if self._is_downloading:
            self._stop_models()
            self.models_stopped.emit()

    def close(self) -> None:
        """Cancel every job, and wait for the threads to end."""
        self._closed.set()
        for key in list(self._jobs):
            self.forget(key)
        self._stop_models()
        for thread in self._threads.values():
            thread.shutdown()

    def _stop_models(self) -> None:
        for key in [key for key, job in self._jobs.items() if job.lane is Lane.MODELS]:
            self.forget(key)
        self._is_downloading = False
        if self._models is not None:
            self._threads[Lane.MODELS].submit(self._models.close)
        self.device_changed.emit("")

    def _call(self, call: Callable[[], object]) -> None:
        if self._held is not None:
            self._held.append(call)
        elif not self._closed.is_set():
            call()
