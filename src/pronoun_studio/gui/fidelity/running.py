"""Works through runs one step at a time, so that other requests get their turn in between."""

from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from pronoun_studio.actions import fidelity
from pronoun_studio.gui.fidelity.choosers import remember_model
from pronoun_studio.gui.runner import Job, Lane
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.progress import Progress

REQUEST = "a step of a run"


class Order(NamedTuple):
    folder: Path
    scorer: fidelity.Scorer
    plan: fidelity.Plan


class Running(QObject):
    staged = Signal(object)
    """A stage, or None once there is nothing left to do."""
    advanced = Signal(object)
    """A run as it now stands."""
    failed = Signal(object)

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = workspace.runner
        self._orders: deque[Order] = deque()
        self._runner: fidelity.Runner | None = None
        # Stopping a download or changing the models' settings drops a request without a word.
        self._watch = QTimer(self, interval=1000)
        self._watch.timeout.connect(self._go_on)
        workspace.runner.models_changed.connect(self._start_again)

    @property
    def is_busy(self) -> bool:
        return bool(self._orders)

    def add(self, orders: Iterable[Order]) -> None:
        self._orders += orders
        self._go_on()

    def stop(self) -> None:
        self._orders.clear()
        self._jobs.stop_download()
        self._jobs.forget(REQUEST)
        self._start_again()

    def _start_again(self) -> None:
        self._runner = None
        self._go_on()

    def _go_on(self) -> None:
        if not self._orders:
            self._watch.stop()
            self.staged.emit(None)
            return
        if self._jobs.is_running(REQUEST):
            return
        order, runner = self._orders[0], self._runner

        def work(job: Job) -> tuple[fidelity.Runner, fidelity.Run]:
            going = runner or fidelity.Runner.start(job.models, *order, job.report, job.cancelled)
            if runner and not runner.run.is_finished:
                runner.step(job.models, job.cancelled)
            return going, going.run.snapshot()

        self.staged.emit(runner.stage if runner else Progress(f"Starting {order.scorer.title}"))
        self._jobs.run(
            REQUEST,
            work,
            self._take,
            failed=self._fail,
            on_progress=self.staged.emit,
            lane=Lane.MODELS,
        )
        self._watch.start()

    def _take(self, result: tuple[fidelity.Runner, fidelity.Run]) -> None:
        self._runner, run = result
        self.advanced.emit(run)
        if run.is_finished:
            remember_model(self._orders.popleft().scorer.model)
            self._runner = None
        self._go_on()

    def _fail(self, error: Exception) -> None:
        self._orders.popleft()
        self.failed.emit(error)
        self._start_again()
