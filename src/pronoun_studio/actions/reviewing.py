"""Finding matches by the work that was done on them, within the rules of blindness."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

from pronoun_studio.actions.gold import Outcome, standing
from pronoun_studio.actions.lines import Near, concordance, state_of
from pronoun_studio.actions.projects import find_annotator
from pronoun_studio.actions.queues import get_queue
from pronoun_studio.actions.reliability import find_round
from pronoun_studio.actions.sight import UNTOUCHED, Doubt, Sight, pages
from pronoun_studio.actions.suggestions import find_doubts, update_suggestions
from pronoun_studio.domain.groupings import STATES
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import OnProgress, stop_if, unreported
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.corpus import Filter, Listing
from pronoun_studio.store.history import Field
from pronoun_studio.store.project import Project
from pronoun_studio.store.provenance import given_by_round
from pronoun_studio.store.queues import Queues
from pronoun_studio.store.results import IdMap, IdSet

if TYPE_CHECKING:
    from pronoun_studio.actions.models import Models


@dataclass(frozen=True, slots=True)
class WorkFilter:
    """Which matches to review. None and False put no limit."""

    label: str | None = None
    """That `annotator` gave it. Without one, the gold label, or where there is none anyone's."""
    annotator: str | None = None
    """Who labelled it. With `flagged` or `noted`, whose flag or note it has."""
    basis: str | None = None
    """That of its gold label, or "disputed" or "unlabelled"."""
    flagged: bool = False
    noted: bool = False
    round: str | None = None
    """That it was labelled in."""
    doubted: bool = False
    """Only singly labelled matches, those first whose label the model finds least likely."""

    def __bool__(self) -> bool:
        return self != WorkFilter()


@dataclass(frozen=True)
class Reviewed:
    """The matches that `review_matches` found. Give its `sight` to `get_lines`."""

    listing: Listing
    sight: Sight
    left_out: int
    """How many matches the viewer has yet to label, whatever the filter would say of them."""
    unread: Sequence[str]
    """The singly labelled matches that are missing because the models have yet to read them."""
    in_queues: int
    """With no viewer, how many of the labelled matches someone has yet to label."""

    @property
    def ids(self) -> Sequence[str]:
        """The matches' ids."""
        return self.listing.ids

    @property
    def warnings(self) -> list[str]:
        """What the list lacks, and whom it must not be shown."""
        said = (
            (self.left_out, "Left out: {} that you have yet to label."),
            (len(self.unread), "Left out: {} that the models have yet to read."),
            (self.in_queues, "Someone has yet to label {} of this list. Keep it from them."),
        )
        return [words.format(counted(n, "match")) for n, words in said if n]


def review_matches(
    project: Project,
    work: WorkFilter,
    where: Filter | None = None,
    *,
    viewer: str = "",
    near: Near | None = None,
    sort: str | None = None,
    most: int | None = None,
    models: "Models | None" = None,
    on_progress: OnProgress = unreported,
) -> Reviewed:
    """The project's matches that pass `work`, and `where`, `near` and `sort` as in `concordance`.

    Those that `viewer` has yet to label are left out, and the rest are recorded as seen. With no
    viewer none is left out, and no later change to their labels enters kappa. Asking for one
    annotator's own work records nothing. `most` keeps only the first so many. For `work.doubted`,
    any `models` first read what they have yet to, and tell `on_progress`.
    """
    where = where or Filter()
    work, tasks = _checked(project, work, [where.task] if where.task else project.setup.tasks())
    sight = Sight.of_reviewer(project, viewer)
    name = work.annotator or ""
    is_narrow = bool(name) and sight.viewer in ("", name) and not (work.basis or work.doubted)
    doubts: dict[str, Doubt] = {}
    sight = replace(sight, annotator=name, is_narrow=is_narrow, doubts=doubts)
    searches = [_Search(project, task, work, sight) for task in tasks]
    unread: list[str] = []
    for search in searches if work.doubted else ():
        singles = list(search.ids())
        if models and singles:
            update_suggestions(project, models, search.task, singles, on_progress=on_progress)
        doubts |= find_doubts(project, search.task, search.gold_labels(singles))
        unread += project.suggestions.unread(singles)

    ids = doubts if work.doubted else (match_id for each in searches for match_id in each.ids())
    listing = concordance(project, where, near=near, sort=sort, among=pages(ids))
    if most or (work.doubted and not sort):
        listing = listing.first(most, doubts.__getitem__ if work.doubted and not sort else None)

    sight.record(project, listing.ids)
    is_public = not (sight.viewer or is_narrow or sight.is_alone(project))
    in_queues = sum(search.count_in_queues(listing.ids) for search in searches) if is_public else 0
    left_out = sum(len(search.to_label or ()) for search in searches)
    return Reviewed(listing, sight, left_out, unread, in_queues)


def _checked(project: Project, work: WorkFilter, tasks: list[str]) -> tuple[WorkFilter, list[str]]:
    """The filter with its names as the project spells them, and the tasks that it can apply to."""
    if work.basis is not None and work.basis not in STATES:
        raise InputError(f"There is no basis “{work.basis}”. Choose from: {', '.join(STATES)}.")
    if work.doubted and work.basis not in (None, "single"):
        raise InputError("The model’s doubts are about singly labelled matches. Give no basis.")
    if work.annotator is not None:
        if not (annotator := find_annotator(project, work.annotator)):
            names = ", ".join(known.name for known in project.setup.annotators())
            remedy = f"Choose from: {names}." if names else "Nobody has labelled yet."
            raise InputError(f"The project has no annotator “{work.annotator}”. {remedy}")
        work = replace(work, annotator=annotator.name)
    if work.round is not None:
        work = replace(work, round=find_round(project, work.round).casefold())
    labels = {task: project.setup.scheme(task).names("label") for task in tasks}
    tasks = list(filter(project.corpus.has_matches, tasks))
    if work.label is not None:
        work = replace(work, label=(label := work.label.strip().casefold()))
        having = [task for task in labels if label in map(str.casefold, labels[task])]
        if not having:
            names = ", ".join(dict.fromkeys(n for task in tasks or labels for n in labels[task]))
            raise InputError(f"There is no label “{work.label}”. Choose from: {names}.")
        tasks = [task for task in tasks if task in having]
    return work, tasks


class _Search:
    """Applies a filter to one task, as far as its viewer may see."""

    def __init__(self, project: Project, task: str, work: WorkFilter, sight: Sight) -> None:
        self._project, self.task, self._work, self._sight = project, task, work, sight
        self._outcomes: IdMap[Outcome] = standing(project, task).outcomes
        self.to_label: IdSet | None = None
        hides_tests = sight.is_tested and self._outcomes.where(lambda outcome: outcome.purpose)
        is_own_work = sight.is_narrow or (sight.is_alone(project) and not hides_tests)
        if find_annotator(project, sight.viewer) and not is_own_work:
            self.to_label = cast(IdSet, get_queue(project, task, sight.viewer).to_label)

    def ids(self) -> Iterator[str]:
        """The matches that pass, in no order."""
        project, work, outcomes = self._project, self._work, self._outcomes
        wanted: dict[Field, bool] = {"hostile": work.flagged, "note": work.noted}
        remarked = [self._remarked(field) for field in wanted if wanted[field]]
        given = None
        if work.round is not None:
            given = given_by_round(project.database, self.task, project.setup.first_round())
        candidates: Sequence[str] | set[str] | IdMap[Outcome] = outcomes.where(self._passes)
        if remarked:
            candidates = set.intersection(*remarked)
        elif self._passes(UNTOUCHED):
            candidates = project.corpus.ids(Filter(task=self.task))
        failing = outcomes.where(lambda outcome: not self._passes(outcome))
        for page in pages(candidates):
            stop_if(project.database.cancelled)
            if self.to_label:
                page = list(set(page).difference(self.to_label.among(page)))
            if self._passes(UNTOUCHED):
                page = list(set(page).difference(failing.among(page)))
            elif remarked:
                page = list(outcomes.where(self._passes).among(page))
            if given is not None:
                now = outcomes.among(page)
                page = [
                    match_id
                    for match_id, labels in given.among(page).items()
                    if any(
                        label.round == work.round and self._counts(now.get(match_id), label.owner)
                        for label in labels
                    )
                ]
            yield from page

    def _passes(self, outcome: Outcome) -> bool:
        """Whether a match's labels pass, as far as the viewer may see them."""
        work, seen = self._work, self._sight.masked(outcome)
        basis = "single" if work.doubted else work.basis
        if basis not in (None, state_of(seen)):
            return False
        labels = [seen.gold.label] if seen.gold else list(seen.labels.values())
        if work.annotator:
            own = seen.labels.get(work.annotator)
            if not own or (own.bulk and basis == "single"):
                return (work.flagged or work.noted) and not (work.label or work.doubted)
            labels = [own]
        if work.label is not None:
            return any(label.label.casefold() == work.label for label in labels)
        return bool(labels) or work.round is None

    def _counts(self, outcome: Outcome | None, owner: str) -> bool:
        """Whether someone's label, flag or note is asked for, and may be shown."""
        is_asked = bool(owner) and self._work.annotator in (None, owner)
        return is_asked and self._sight.shows(outcome or UNTOUCHED, owner)

    def _remarked(self, field: Field) -> set[str]:
        owners = defaultdict[str, list[str]](list)
        for match_id, owner, _ in self._project.history.values(self.task, field):
            owners[match_id].append(owner)
        now = self._outcomes.among(list(owners))
        return {i for i in owners if any(self._counts(now.get(i), name) for name in owners[i])}

    def gold_labels(self, ids: Sequence[str]) -> dict[str, str]:
        """Those that the viewer takes these matches to have."""
        gold = self._outcomes.picked(lambda outcome: self._sight.masked(outcome).gold)
        return {match_id: known.label.label for match_id, known in gold.among(ids).items()}

    def count_in_queues(self, ids: Sequence[str]) -> int:
        """How many of these matches have a label or a verdict, and are in someone's queue."""
        labelled = self._outcomes.where(lambda outcome: outcome.is_labelled)
        waiting = Queues(self._project.database, self.task).waiting() if labelled and ids else ()
        shown = {match_id for page in waiting for match_id in labelled.among(list(page))}
        return sum(map(shown.__contains__, ids)) if shown else 0
