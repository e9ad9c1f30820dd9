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
    @property
    @abstractmethod
    def stage(self) -> Progress:
        """How far it has come."""

    @property
    def is_done(self) -> bool:
        return self.stage.done == self.stage.total

    @abstractmethod
    def results(self) -> R:
        """Of what has been done so far."""

    @abstractmethod
    def _advance(self, models: Models, on_progress: OnProgress, cancelled: Cancelled) -> None: ...

    def step(
        self, models: Models, on_progress: OnProgress = unreported, cancelled: Cancelled = never
    ) -> None:
        """A second or two of work. One that is cancelled changes nothing."""
        stop_if(cancelled)
        now = self.stage
        on_progress(now)
        # Once under way, the models' own progress through one step would only flicker.
        self._advance(
            models,
            lambda stage: on_progress(stage if stage.is_download or not stage.total else now),
            cancelled,
        )

    def run(
        self, models: Models, *, on_progress: OnProgress = unreported, cancelled: Cancelled = never
    ) -> R:
        while not self.is_done:
            self.step(models, on_progress, cancelled)
        return self.results()


def save_study(
    results: Report, folder: PathLike, *, figure_format: str = "png", force: bool = False
) -> list[Path]:
    """Write the tables as CSV and LaTeX, the sentences as CSV, and the figure."""
    tables, sentences = results.tables(), ("sentences", results.sentences())
    figure, others = write_results(
        Path(folder), results.name, tables, sentences, results.figure(), figure_format, force=force
    )
    return [*others, figure]
