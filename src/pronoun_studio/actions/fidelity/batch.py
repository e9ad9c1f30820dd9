"""Planning, running and resuming pronoun fidelity in batch."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from pronoun_studio.actions.fidelity import scoring
from pronoun_studio.actions.models import Models
from pronoun_studio.actions.projects import PathLike
from pronoun_studio.actions.sets import read_set
from pronoun_studio.domain.cloze import SLOT, Question, Scorer
from pronoun_studio.formats.corpora import ruff
from pronoun_studio.formats.corpora.ruff import Templates
from pronoun_studio.pronouns.sets import PAPER_CASES, PronounSet
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress, never, unreported
from pronoun_studio.runtime.resources import resource
from pronoun_studio.runtime.wording import describe_seconds
from pronoun_studio.studies.fidelity import items, runs
from pronoun_studio.studies.fidelity.items import Item
from pronoun_studio.studies.fidelity.runs import Plan, Run

PAPER_SEEDS = (13, 17, 19)
_STEP_SECONDS = 2.0


@cache
def paper_sets() -> tuple[PronounSet, ...]:
    return tuple(map(read_set, ("he/him", "she/her", "they/them", "xe/xem/xyr")))


def read_templates(path: PathLike | None = None) -> Templates:
    """RUFF's files, zipped or not, or any in their layout. By default, those that ship."""
    if path is None:
        return replace(ruff.read_templates(resource("fidelity")), name="built-in")
    return ruff.read_templates(Path(path))


def count_items(templates: Templates, sets: Sequence[PronounSet] = ()) -> list[int]:
    """For 0, 1, 2… distractors."""
    sets = sets or paper_sets()
    items.check_sets(sets, templates.cases)
    return [items.count(templates, sets, n) for n in range(templates.most_distractors + 1)]


def all_items(
    templates: Templates, distractors: int, sets: Sequence[PronounSet] = ()
) -> Iterator[Item]:
    """Every item with that many distractors, made as it is asked for."""
    sets = sets or paper_sets()
    items.check_sets(sets, templates.cases)
    items.check_distractors(templates, distractors)
    return items.expand(templates, sets, distractors)


def make_plan(
    templates: Templates | None = None,
    *,
    size: int | None = None,
    seeds: Iterable[int] = PAPER_SEEDS,
    distractors: Iterable[int] | None = None,
    sets: Sequence[PronounSet] = (),
) -> Plan:
    """By default, the paper's sample. A smaller `size` is rounded up until it is balanced."""
    templates, sets = templates or read_templates(), tuple(dict.fromkeys(sets or paper_sets()))
    items.check_sets(sets, templates.cases)
    full, step = items.full_size(templates, sets), items.strata(templates, sets)
    if size is not None and 0 < size <= full:
        size = min(math.ceil(size / step) * step, full)
    counts = range(templates.most_distractors + 1) if distractors is None else distractors
    drawn = (tuple(sorted(set(numbers))) for numbers in (seeds, counts))
    return Plan(templates, sets, full if size is None else size, *drawn)


def find_runs(*paths: PathLike) -> list[Path]:
    """The files themselves, and the runs in any folder."""
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"There is no {path}. Give a run, or a folder of runs.")
        found += sorted(filter(runs.is_run, path.glob("*.jsonl"))) if path.is_dir() else [path]
    return list({path.resolve(): path for path in found}.values())


def read_run(path: PathLike) -> Run:
    return runs.read_run(Path(path))


class Runner:
    """Works through a run in steps of a few seconds. Each step is on disk before the next."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._at_start, self._seconds = run.done, 0.0
        self._waiting = (one for one in run.plan.items() if one[0] not in run.answers)
        self._next: list[tuple[runs.Place, Item]] = []
        self._count = 1 if run.method == "masked" else len(run.plan.distractors)

    @classmethod
    def start(
        cls,
        models: Models,
        folder: PathLike,
        scorer: Scorer,
        plan: Plan,
        on_progress: OnProgress = unreported,
        cancelled: Cancelled = never,
    ) -> "Runner":
        """It takes up the folder's run of the same model, templates and sets, if there is one."""
        if Path(scorer.model).expanduser().is_dir():
            scorer = replace(scorer, model=str(Path(scorer.model).expanduser().resolve()))
        # A model that is missing, or cannot spell a form, should leave no file behind.
        forms = (one.form(PAPER_CASES[c]) for one in plan.sets for c in plan.templates.cases)
        trial = [Question(SLOT, tuple(dict.fromkeys(forms)))]
        method = scoring.score_all(
            models, trial, scorer, on_progress=on_progress, cancelled=cancelled
        ).method
        heads = models.options.heads if method == "repair" else None
        return cls(runs.open_run(Path(folder), scorer, method, plan, str(heads or "")))

    @property
    def stage(self) -> Progress:
        done, total = self.run.done, self.run.plan.total
        what = f"{self.run.title}, {done:,} of {total:,} items"
        if scored := done - self._at_start:
            what += f", {describe_seconds(self._seconds / scored * (total - done))} left"
        return Progress(what, done, total)

    def step(self, models: Models, cancelled: Cancelled = never) -> None:
        self._next = self._next or list(islice(self._waiting, self._count))
        began = time.monotonic()
        _, answers = scoring.answer(
            models,
            [item for _, item in self._next],
            self.run.scorer,
            sets=self.run.plan.sets,
            cancelled=cancelled,
        )
        runs.record(self.run, {at: one for (at, _), one in zip(self._next, answers, strict=True)})
        self._next, took = [], time.monotonic() - began
        self._seconds += took
        if took < _STEP_SECONDS / 2:
            self._count *= 2


def run(
    models: Models,
    folder: PathLike,
    scorer: Scorer,
    plan: Plan,
    *,
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
) -> Run:
    """Score a plan's items into a file in `folder`. Called again, it goes on where it stopped."""
    runner = Runner.start(models, folder, scorer, plan, on_progress, cancelled)
    while not runner.run.is_finished:
        on_progress(runner.stage)
        runner.step(models, cancelled)
    return runner.run.as_planned()
