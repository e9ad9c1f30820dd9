"""Keeps suggestions ready ahead of the annotator, and has the model learn from their labels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from pronoun_studio import actions
from pronoun_studio.actions import suggesting
from pronoun_studio.domain.suggestions import Evidence, Learnt, Suggestion
from pronoun_studio.gui.runner import Job, Lane
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import EncoderMissingError, StudioError
from pronoun_studio.runtime.progress import Progress

T = TypeVar("T")
_KEY = "suggestions"
_AT_ONCE = 6
"""Few, so that another page's request to the models waits for well under a second."""
_LEARN_EVERY_LABELS = 10
_RANK_EVERY_MATCHES = 60
_PAUSE_MILLISECONDS = 300


class Suggester(QObject):
    """It works only between `look_ahead` and `rest`, one small step at a time."""

    updated = Signal()
    """There are new suggestions, or a new `stage` or `problem`."""
    ranking_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.stage: Progress | None = None
        self.problem: StudioError | None = None
        self._may_download = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._step)
        workspace.locking.connect(self.rest)
        workspace.runner.models_changed.connect(self.try_again)
        self.start_over()

    def start_over(self) -> None:
        self.rest()
        self._adviser: actions.Adviser | None = None
        self._pool: list[str] = []
        self._gold: list[str] = []
        self._labels_to_go = self._unranked = 0

    def rest(self) -> None:
        self._ahead: Sequence[str] | None = None
        self._pause.stop()
        if not (self.stage and self.stage.is_download):
            self._workspace.runner.forget(_KEY)

    def suggestion(self, match_id: str) -> Suggestion | None:
        self._adviser = self._adviser or actions.Adviser(
            self._workspace.project, self._workspace.task
        )
        return next(iter(self._adviser.suggest([match_id])), None)

    def has_read(self, match_id: str) -> bool:
        return not suggesting.unread_matches(self._workspace.project, [match_id])

    @property
    def learnt_from(self) -> int:
        return self._adviser.learnt_from if self._adviser else 0

    def look_ahead(self, match_ids: Sequence[str]) -> None:
        """These come first."""
        self._ahead = match_ids
        if self._workspace.preferences.suggests and not self._pause.isActive():
            self._pause.start()

    def rank_among(self, match_ids: Sequence[str]) -> None:
        """These come last, so that the queue can be put in order."""
        self._pool = list(match_ids)

    def count_label(self, *, is_last: bool) -> None:
        self._labels_to_go = 0 if is_last else self._labels_to_go - 1

    def try_again(self) -> None:
        """The user asked, so a download is welcome."""
        self._may_download = isinstance(self.problem, EncoderMissingError)
        self.problem = self.stage = None
        self.updated.emit()
        self._step()

    def _step(self) -> None:
        workspace = self._workspace
        is_busy = workspace.runner.is_running(_KEY)
        is_barred = (
            self.problem or workspace.project.read_only or not workspace.preferences.suggests
        )
        if self._ahead is None or is_busy or is_barred:
            return
        if unread := suggesting.unread_matches(workspace.project, self._ahead):
            self._read(unread)
        elif self._gold:
            self._read(self._take(self._gold))
            self._labels_to_go *= bool(self._gold)
        elif self._labels_to_go <= 0:
            self._labels_to_go = _LEARN_EVERY_LABELS
            task = workspace.task
            workspace.runner.run(
                _KEY,
                lambda job: suggesting.survey(job.project, task),
                self._surveyed,
                failed=self._fail,
            )
        elif self._pool:
            self._read(self._take(self._pool))
        elif self._unranked:
            self._rank()

    def _take(self, waiting: list[str]) -> list[str]:
        """The first few that are unread. They and the read ones leave the list."""
        unread = suggesting.unread_matches(self._workspace.project, waiting)
        waiting[:] = unread[_AT_ONCE:]
        return unread

    def _read(self, match_ids: Sequence[str]) -> None:
        project, task = self._workspace.project, self._workspace.task
        matches = list(actions.get_matches(project, match_ids[:_AT_ONCE]))
        knowledge, may_download = actions.knowledge_of(project), self._may_download
        if not matches:  # read meanwhile, or gone
            self._ahead = [one for one in self._ahead or () if one not in match_ids[:_AT_ONCE]]
            self._pause.start()
            return

        def save(evidence: list[Evidence]) -> None:
            suggesting.save_evidence(project, task, evidence)
            self._unranked += len(evidence)
            if self._unranked >= _RANK_EVERY_MATCHES:
                self._rank()

        def read(job: Job) -> list[Evidence]:
            return suggesting.read_matches(
                job.models, matches, knowledge, job.report, job.cancelled, may_download=may_download
            )

        self._ask(read, save)

    def _surveyed(self, found: suggesting.Survey) -> None:
        self._gold, lessons = found.unread, found.lessons
        self._labels_to_go = round(self._labels_to_go * found.labels_per_lesson)

        def save(learnt: Learnt | None) -> None:
            suggesting.save_learnt(self._workspace.project, self._workspace.task, learnt)
            self._rank()

        if found.is_learnt:
            self._step()
        elif lessons:
            self._ask(
                lambda job: suggesting.learn(job.models, lessons, job.report, job.cancelled), save
            )
        else:
            self._finish(save, None)

    def _rank(self) -> None:
        self._adviser, self._unranked = None, 0
        self.ranking_changed.emit()

    def _ask(self, work: Callable[[Job], T], save: Callable[[T], None]) -> None:
        self._workspace.runner.run(
            _KEY,
            work,
            partial(self._finish, save),
            failed=self._fail,
            on_progress=self._show,
            lane=Lane.MODELS,
        )

    def _finish(self, save: Callable[[T], None], result: T) -> None:
        """Saving on the window's own connection, or every page would take it for outside news."""
        self.stage = None
        try:
            save(result)
        except StudioError as error:
            self._fail(error)
        self.updated.emit()
        self._step()

    def _show(self, stage: Progress) -> None:
        self.stage = stage
        self.updated.emit()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, StudioError):
            self._workspace.failed.emit(error)
            error = StudioError("Suggestions stopped. Labelling goes on without them.")
        self.stage, self.problem = None, error
        self.updated.emit()
