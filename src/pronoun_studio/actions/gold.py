"""Where each match of a task stands: gold, in dispute, or unlabelled."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.metrics.consensus import Gold, decide, is_overtaken
from pronoun_studio.store.history import SHARED, Fields
from pronoun_studio.store.project import Project
from pronoun_studio.store.results import IdMap, IdSet
from pronoun_studio.store.stored_values import decode_purpose


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one match: each annotator's label, and the gold label if it has one."""

    labels: Mapping[str, Label]
    gold: Gold | None
    hostile: bool
    deleted: bool
    """Whether the dump marks its post as deleted later."""
    verdict: Label | None = None
    reopened: bool = False
    """Whether every annotator has chosen another label since the verdict, which is then no gold."""
    purpose: str = ""
    """One of PURPOSES, if the verdict is the known answer of a practice item or a check."""
    answers: frozenset[str] = frozenset()
    """The annotators whose label is an answer to such a test, and so no vote."""

    @property
    def is_labelled(self) -> bool:
        """Whether it has anyone's label, or a verdict."""
        return bool(self.gold or self.labels)


@dataclass(frozen=True)
class Standing:
    """The outcomes of a task's matches, by match id. Everything is in the order mined."""

    outcomes: IdMap[Outcome]
    """Of the matches that are labelled, flagged or deleted."""
    unlabelled: int

    @cached_property
    def gold(self) -> IdMap[Gold]:
        """The gold label of each match that has one."""
        return self.outcomes.picked(lambda outcome: outcome.gold)

    @cached_property
    def labels(self) -> IdMap[Mapping[str, Label]]:
        """Each annotator's current label, by match."""
        return self.outcomes.picked(lambda outcome: outcome.labels)

    @cached_property
    def hostile(self) -> Set[str]:
        """The matches that anyone flagged as hostile."""
        return IdSet(self.outcomes.where(lambda outcome: outcome.hostile))

    @cached_property
    def disputed(self) -> Sequence[str]:
        """The matches whose labels differ and which have no verdict, or whose verdict reopened."""
        return self.outcomes.where(lambda outcome: outcome.labels and not outcome.gold).listed()

    @cached_property
    def adjudicated(self) -> Sequence[str]:
        """The matches that a verdict settled. Practice items and checks are not among them."""
        return self.outcomes.where(lambda o: o.verdict and not (o.reopened or o.purpose)).listed()

    def without_deleted(self) -> "Standing":
        """As if nobody had labelled the posts that were deleted later."""
        return Standing(self.outcomes.where(lambda outcome: not outcome.deleted), self.unlabelled)


def standing(project: Project, task: str) -> Standing:
    """Which matches of the project's `task` are gold, disputed, flagged or unlabelled."""
    by_match, matches = project.history.by_match(task, _judge(project.setup.scheme(task)))
    return Standing(by_match, matches - len(by_match.where(lambda outcome: outcome.is_labelled)))


def outcomes_of(project: Project, task: str, match_ids: Sequence[str]) -> dict[str, Outcome]:
    """The outcome of each of a few matches of a `task`."""
    judge = _judge(project.setup.scheme(task))
    return {i: judge(fields) for i, fields in project.history.fields_among(match_ids).items()}


def _judge(scheme: Scheme) -> Callable[[Fields], Outcome]:
    read = label_reader(scheme)

    def judge(fields: Fields) -> Outcome:
        judged = ((owner, value) for field, owner, value in fields if field in ("label", "verdict"))
        labels = {owner: label for owner, value in judged if (label := read(value))}
        verdict, names = labels.pop(SHARED, None), {field for field, _, _ in fields}
        since = frozenset(owner for field, owner, _ in fields if field == "since")
        purposes = [decode_purpose(value)[0] for field, _, value in fields if field == "purpose"]
        reopened = not purposes and is_overtaken(verdict, labels, since)
        gold = None if reopened else decide(labels.values(), verdict)
        gold = gold and Gold(scheme.in_order(gold.label), gold.basis)
        flags = ("hostile" in names, "deleted" in names)
        test = (purposes[0], since.intersection(labels)) if purposes else ()
        return Outcome(labels, gold, *flags, verdict, reopened, *test)

    return judge
