"""Suggestions: the models read matches and learn from the gold, and the project stores the result.

`update_suggestions` does all the work at once. A `SuggestionSchedule` takes the same steps a few
matches at a time, so that labelling never waits. Reading stored suggestions needs no model.
"""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.sight import Doubt
from pronoun_studio.domain.ids import draw
from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.domain.suggestions import Correction, Evidence, Suggestion, TrainingSet
from pronoun_studio.runtime.errors import EncoderMissingError, InputError
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress, never, unreported
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.project import Project
from pronoun_studio.tasks import task_named

if TYPE_CHECKING:  # the Label page opens without the models' modules
    from pronoun_studio.actions.models import Models
    from pronoun_studio.models.engine import Engine
    from pronoun_studio.pronouns.tagged import Knowledge

_FEWEST_EXAMPLES, _MOST_EXAMPLES = 5, 5000
_LOADED_AT_ONCE, _READ_AT_ONCE = 5000, 64
_READ_IN_A_STEP = 6
"""Few, so that another page's request to the models waits for well under a second."""
_LEARN_EVERY_LABELS = 10
_RANK_EVERY_MATCHES = 60


class Adviser:
    """A task's stored suggestions, as its correction stood when this was made."""

    def __init__(self, project: Project, task: str) -> None:
        self._project, self._scheme = project, project.setup.scheme(task)
        self._suggester = task_named(task).suggester
        stored = project.suggestions.correction(task)
        is_current = stored and tuple(stored.labels) == self._scheme.label_ids
        self._correction = stored if is_current else None

    @property
    def learnt_from(self) -> int:
        """How many of the project's labels have shaped the model."""
        return len(self._correction.held_out) if self._correction else 0

    def suggest(self, match_ids: Sequence[str]) -> list[Suggestion]:
        """The suggestions for those of the matches that the models have read."""
        suggestions: list[Suggestion] = []
        for start in range(0, len(match_ids), _LOADED_AT_ONCE):
            some = match_ids[start : start + _LOADED_AT_ONCE]
            if evidence := self._project.suggestions.evidence(self._scheme.task, some):
                from pronoun_studio.models.correction import chances  # NumPy is slow to import

                rows = zip(evidence, chances(self._scheme, evidence, self._correction), strict=True)
                suggestions += [self._suggestion(item, row) for item, row in rows if any(row)]
        return suggestions

    def _suggestion(self, item: Evidence, chances: Sequence[float]) -> Suggestion:
        from pronoun_studio.models.correction import weigh

        choices = self._scheme.choices["label"]
        by_id = dict(zip(self._scheme.label_ids, chances, strict=True))
        best = max(choices, key=lambda choice: by_id[choice.id])
        label = self._scheme.to_names(Label.of(best.id, item.attributes)) or Label(best.name)
        by_name = {choice.name: by_id[choice.id] for choice in choices}
        own = ids_read_as(best.name, item.prior, self._scheme)
        clues = weigh(item, own, by_id[best.id] if self._correction else None)
        reasons = [clue.reason for clue in clues if clue.reason in item.reasons] or item.reasons
        suggestion = Suggestion(
            item.match_id, label, by_name, reasons, is_known=item.is_known, clues=clues
        )
        adjust = self._suggester.adjust
        return adjust(suggestion, by_id) if adjust else suggestion


def ids_read_as(name: str, label_ids: Iterable[str], scheme: Scheme) -> list[str]:
    """Those of a shipped model's `label_ids` that a `scheme` now reads as the label `name`."""
    return [i for i in label_ids if (now := scheme.to_names(Label(i))) and now.label == name]


def get_suggestions(project: Project, task: str, match_ids: Sequence[str]) -> list[Suggestion]:
    """The stored suggestions for those of a `task`'s `match_ids` that have one, in that order.

    `update_suggestions` makes them. Those that the settings hide from annotators are included.
    """
    return Adviser(project, task).suggest(match_ids)


def find_doubts(project: Project, task: str, labels: Mapping[str, str]) -> dict[str, Doubt]:
    """What the model makes of the `labels` of some matches, by id, as far as it has read those.

    It learns from the gold as that is now, and judges each match without its post.
    """
    from pronoun_studio.models.correction import chances, held_out_chances

    scheme = project.setup.scheme(task)
    if not (evidence := project.suggestions.evidence(task, list(labels))):
        return {}
    if training := _survey(project, task).training:
        posts = [match.post.id for match in project.corpus.matches([e.match_id for e in evidence])]
        rows = held_out_chances(training, evidence, posts)
    elif evidence[0].prior:
        rows = chances(scheme, evidence, None)
    else:
        raise InputError("The model has no doubts yet. It needs five gold labels, not all alike.")
    doubts = {}
    for item, row in zip(evidence, rows, strict=True):
        by_name = dict(zip(scheme.names("label"), (float(f"{p:.4g}") for p in row), strict=True))
        best = max(by_name, key=by_name.__getitem__)
        doubts[item.match_id] = Doubt(by_name[labels[item.match_id]], best, by_name[best])
    return doubts


def orders_for(task: str) -> list[str]:
    """The names of the orders that a task's queues can take."""
    return [order.name for order in task_named(task).orders]


def ranked(project: Project, task: str, match_ids: Sequence[str], order: str) -> list[str]:
    """Sort a `task`'s `match_ids` by their stored suggestions.

    `order` is one of `orders_for(task)`. Matches with no suggestion come last, in the order given.
    """
    return list(dict.fromkeys([*best_first(project, task, match_ids, order), *match_ids]))


def best_first(project: Project, task: str, match_ids: Sequence[str], order: str) -> list[str]:
    """As `ranked`, but only the matches that have a suggestion, and none in the random order."""
    sorts = {known.name: known.sort for known in task_named(task).orders}
    if order not in sorts:
        raise InputError(f"The {task} task's orders are: {', '.join(sorts)}.")
    if not (sort := sorts[order]):
        return []
    suggestions = get_suggestions(project, task, match_ids)
    types = project.corpus.types_of([suggestion.match_id for suggestion in suggestions])
    return [suggestion.match_id for suggestion in sort(suggestions, types)]


@dataclass(frozen=True, slots=True)
class Updated:
    """What `update_suggestions` did."""

    read: int
    """How many matches were new to the models."""
    learnt_from: int


def update_suggestions(
    project: Project,
    models: "Models",
    task: str,
    match_ids: Sequence[str] | None = None,
    *,
    afresh: bool = False,
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
) -> Updated:
    """Have the `models` read a `task`'s matches, learn from its gold, and store the result.

    `match_ids` limits the reading to those matches and the gold. What was read before is skipped,
    unless `afresh`, and a stopped run keeps what it read. `on_progress` is told how far it is,
    and it stops once `cancelled()` is true.
    """
    stored = project.suggestions
    if afresh:
        stored.clear(task)
    wanted = project.corpus.ids(Filter(task=task)) if match_ids is None else match_ids
    unread = stored.unread([*dict.fromkeys([*wanted, *_survey(project, task).unread])])
    for start in range(0, len(unread), _READ_AT_ONCE):
        report = partial(_report, on_progress, Progress("Reading matches", start, len(unread)))
        if request := _request_to_read(project, unread[start : start + _READ_AT_ONCE], True):
            stored.save(task, models.ask(request, on_progress=report, cancelled=cancelled))
    _, training, is_learnt, _ = _survey(project, task)
    if not is_learnt:
        learn = training and partial(_learn, training)
        stored.save_correction(task, models.ask(learn, on_progress=on_progress) if learn else None)
    return Updated(len(unread), len(training.answers) if training else 0)


def _request_to_read(
    project: Project, match_ids: Sequence[str], may_download: bool
) -> Callable[..., list[Evidence]] | None:
    """None if the matches are all gone."""
    from pronoun_studio.actions.models import knowledge_of

    if matches := list(project.corpus.matches(match_ids)):
        return partial(_read, matches, knowledge_of(project), may_download)
    return None


def _read(
    matches: Sequence[Match],
    knowledge: "Knowledge",
    may_download: bool,
    engine: "Engine",
    on_progress: OnProgress,
) -> list[Evidence]:
    """Have one task's suggester read these matches. This and `_learn` run where the models do."""
    suggester = task_named(matches[0].task).suggester

    def report(progress: Progress) -> None:
        if progress.is_download and not may_download:
            raise EncoderMissingError("Suggestions need the encoder, a download of 500 MB.")
        on_progress(progress)

    return engine.with_fallback(partial(suggester.read, matches, knowledge, engine, report))


def _learn(training: TrainingSet, _: "Engine", on_progress: OnProgress) -> Correction:
    from pronoun_studio.models.correction import learn

    on_progress(Progress("Learning from the labels"))
    return learn(training)


def _report(on_progress: OnProgress, overall: Progress, progress: Progress) -> None:
    on_progress(progress if progress.is_download else overall)


class _Survey(NamedTuple):
    unread: list[str]
    """Matches with gold that the models have yet to read."""
    training: TrainingSet | None
    """None where there are too few examples."""
    is_learnt: bool
    """Whether the stored correction already follows from them."""
    labels_per_example: float
    """Above 1 where there is so much gold that only some of it teaches."""


def _survey(project: Project, task: str) -> _Survey:
    """What there is to learn from. Bulk labels teach nothing, since nobody read their posts."""
    scheme, stored = project.setup.scheme(task), project.suggestions
    gold = standing(project, task).gold.where(lambda outcome: outcome.basis != "bulk")
    chosen = heapq.nsmallest(_MOST_EXAMPLES, gold, key=partial(draw, "lesson"))
    evidence, correction = stored.evidence(task, chosen), stored.correction(task)
    training, is_learnt = None, correction is None
    ids = [item.match_id for item in evidence]
    answers = [scheme.names("label").index(gold[match_id].label.label) for match_id in ids]
    # With no prior, examples of a single label would make the model sure of it for every match.
    if len(evidence) >= _FEWEST_EXAMPLES and (evidence[0].prior or len(set(answers)) > 1):
        posts = [match.post.id for match in project.corpus.matches(ids)]
        training = TrainingSet(scheme, evidence, posts, answers)
        is_learnt = bool(correction and correction.digest == training.digest)
    return _Survey(stored.unread(chosen), training, is_learnt, max(len(gold) / _MOST_EXAMPLES, 1))


class Worker(Protocol):
    """What a step's work is handed, on another thread."""

    @property
    def models(self) -> "Models":
        """The models to ask."""

    @property
    def project(self) -> Project:
        """That thread's own connection."""

    def report(self, progress: Progress) -> None:
        """Tell how far the work is."""

    def cancelled(self) -> bool:
        """Whether to stop."""


class ScheduledStep(NamedTuple):
    """Work for the background, and what then saves its result on the schedule's own thread."""

    work: Callable[[Worker], Any]
    save: Callable[[Any], None]
    uses_models: bool = True


class SuggestionSchedule:
    """The active-learning schedule: what the models do next while someone labels a task.

    They read the matches `ahead` of the annotator, then those with gold. After every ten labels
    they learn. Last they read the `pool` that the queue's order chooses among. `on_ranked` is
    called when the suggestions have changed enough for the queue to be sorted again.
    """

    def __init__(self, project: Project, task: str, on_ranked: Callable[[], object]) -> None:
        self._project, self._task, self._on_ranked = project, task, on_ranked
        self.ahead: list[str] = []
        self.pool: list[str] = []
        self._gold: list[str] = []
        self._training: TrainingSet | None = None
        self._adviser: Adviser | None = None
        self._labels_to_go = self._unranked = 0

    @property
    def adviser(self) -> Adviser:
        """The suggestions as of the last ranking."""
        self._adviser = self._adviser or Adviser(self._project, self._task)
        return self._adviser

    def has_read(self, match_id: str) -> bool:
        """Whether the models have read the match."""
        return not self._project.suggestions.unread([match_id])

    def count_label(self, *, is_last: bool) -> None:
        """Note a new label. The queue's last one makes the models learn at once."""
        self._labels_to_go = 0 if is_last else self._labels_to_go - 1

    def next_step(self, *, may_download: bool) -> ScheduledStep | None:
        """The most urgent step, or None. It fails for want of the encoder unless `may_download`."""
        if training := self._training:
            self._training = None
            return _asking(partial(_learn, training), self._save_correction)
        if step := self._reading(list(self.ahead), may_download):
            return step
        if self._gold:
            step = self._reading(self._gold, may_download)
            if not self._gold:  # it is all read, so there is more to learn from
                self._labels_to_go = 0
            if step:
                return step
        if self._labels_to_go <= 0:
            self._labels_to_go = _LEARN_EVERY_LABELS
            return ScheduledStep(lambda w: _survey(w.project, self._task), self._plan, False)
        if step := self._reading(self.pool, may_download):
            return step
        if self._unranked:
            self._rank()
        return None

    def _reading(self, waiting: list[str], may_download: bool) -> ScheduledStep | None:
        """Read the first few that are unread. They, the read ones and any gone leave the list."""
        waiting[:] = self._project.suggestions.unread(waiting)
        while waiting:
            some, waiting[:] = waiting[:_READ_IN_A_STEP], waiting[_READ_IN_A_STEP:]
            if request := _request_to_read(self._project, some, may_download):
                return _asking(request, self._save_evidence)
        return None

    def _plan(self, survey: _Survey) -> None:
        self._gold = survey.unread
        self._labels_to_go = round(self._labels_to_go * survey.labels_per_example)
        if not survey.is_learnt:
            self._training = survey.training
            if not survey.training:
                self._save_correction(None)

    def _save_evidence(self, evidence: list[Evidence]) -> None:
        self._project.suggestions.save(self._task, evidence)
        self._unranked += len(evidence)
        if self._unranked >= _RANK_EVERY_MATCHES:
            self._rank()

    def _save_correction(self, correction: Correction | None) -> None:
        self._project.suggestions.save_correction(self._task, correction)
        self._rank()

    def _rank(self) -> None:
        self._adviser, self._unranked = None, 0
        self._on_ranked()


def _asking(request: Callable[..., object], save: Callable[[Any], None]) -> ScheduledStep:
    return ScheduledStep(
        lambda w: w.models.ask(request, on_progress=w.report, cancelled=w.cancelled), save
    )
