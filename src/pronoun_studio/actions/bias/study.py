"""A study that runs in short steps, so that it can be watched, stopped and taken up again."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Generic, TypeVar

from pronoun_studio.actions.models import Models
from pronoun_studio.actions.projects import PathLike
from pronoun_studio.formats.study_tables import write_results
from pronoun_studio.runtime.progress import (
    Cancelled,
    OnProgress,
    Progress,
    never,
    stop_if,
    unreported,
)
from pronoun_studio.studies.bias.reports import Report

R = TypeVar("R", bound=Report)


class Study(ABC, Generic[R]):
    """A study whose results are of type `R`."""

    @property
    @abstractmethod
    def progress(self) -> Progress:
        """How far it has come."""

    @property
    def is_done(self) -> bool:
        """Whether no step is left."""
        return self.progress.done == self.progress.total

    @abstractmethod
    def results(self) -> R:
        """The results of what has been done so far."""

    @abstractmethod
    def _advance(self, models: Models, on_progress: OnProgress, cancelled: Cancelled) -> None: ...

    def step(
        self, models: Models, on_progress: OnProgress = unreported, cancelled: Cancelled = never
    ) -> None:
        """Do a second or two of work with `models`. A step that is cancelled changes nothing."""
        stop_if(cancelled)
        now = self.progress
        on_progress(now)
        # Once under way, the models' own progress through one step would only flicker.
        self._advance(
            models,
            lambda inner: on_progress(inner if inner.is_download or not inner.total else now),
            cancelled,
        )

    def run(
        self, models: Models, *, on_progress: OnProgress = unreported, cancelled: Cancelled = never
    ) -> R:
        """Take all remaining steps and return the results. Stops once `cancelled()` is true."""
        while not self.is_done:
            self.step(models, on_progress, cancelled)
        return self.results()


def save_study(
    results: Report, folder: PathLike, *, figure_format: str = "png", force: bool = False
) -> list[Path]:
    """Write `results` into `folder` as CSV, LaTeX and a figure, and return the files.

    `figure_format` is "png", "svg" or "pdf". `force` replaces files that may hold work.
    """
    tables, sentences = results.tables(), ("sentences", results.sentences())
    figure, others = write_results(
        Path(folder), results.name, tables, sentences, results.figure(), figure_format, force=force
    )
    return [*others, figure]
