"""Each annotator's queue, and how far they are through it."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import asdict, dataclass, replace
from itertools import chain, islice

from pronoun_studio.actions.projects import known_name
from pronoun_studio.domain.suggestions import RANDOM
from pronoun_studio.store.project import Project
from pronoun_studio.store.queues import ADVISED, LABELLED, OPEN, SKIPPED, TO_PRACTISE, Queues
from pronoun_studio.store.results import id_list


@dataclass(frozen=True, slots=True)
class QueueProgress:
    """How many matches of an annotator's queue are in each state."""

    annotator: str
    labelled: int
    skipped: int
    remaining: int
    bulk: int
    """How many matches they labelled in bulk. Those are not in the queue."""

    @property
    def total(self) -> int:
        """The length of the queue."""
        return self.labelled + self.skipped + self.remaining

    def as_dict(self) -> dict[str, object]:
        """The counts as `status --json` prints them."""
        return {"annotator": self.annotator, "total": self.total} | asdict(self)


@dataclass(frozen=True)
class Queue:
    """The matches that one annotator is to label.

    `match_ids` lists first what they have skipped, then what they have labelled, each oldest first,
    and then what is still to do. Nothing tells a hidden check from the rest.
    """

    annotator: str
    match_ids: Sequence[str]
    labelled: Set[str]
    skipped: Set[str]
    to_label: Set[str]
    """Skipped matches too."""
    bulk: int
    """How many matches they labelled in bulk. Those are not in the queue."""
    advised: Set[str]
    """The matches on which the settings let them see a suggestion."""
    practice: Set[str] = frozenset()
    """The practice items that are still to do. They come first."""

    @property
    def remaining(self) -> int:
        """How many matches are neither labelled nor skipped."""
        return len(self.to_label) - len(self.skipped)

    def left(self) -> Sequence[str]:
        """`to_label`, in the queue's order."""
        skipped = len(self.skipped)
        rest = islice(self.match_ids, skipped + len(self.labelled), None)
        return id_list(chain(islice(self.match_ids, skipped), rest))


def get_queue(project: Project, task: str, annotator: str, order: str = RANDOM) -> Queue:
    """The queue of `annotator` in one `task` of the project.

    A name that is new to the project gets the queue that it will have once it labels. `order` is
    one of `orders_for(task)`. Where a team's suggestions are hidden, matches keep their random
    places: so kappa rests on a fair sample at every moment, and a place gives no hint.
    """
    from pronoun_studio.tasks import suggestion_mode  # the finders would slow the launch

    name = known_name(project, annotator)
    queues = Queues(project.database, task, newcomer=name)
    table, bulk = queues.of(name, suggestion_mode(project.setup.settings(), task))
    queue = Queue(
        name,
        table.listed([SKIPPED, LABELLED, TO_PRACTISE, OPEN]),
        labelled=table.members(LABELLED),
        skipped=table.members(SKIPPED),
        to_label=table.members(SKIPPED, TO_PRACTISE, OPEN),
        bulk=bulk,
        advised=table.members(ADVISED),
        practice=table.members(TO_PRACTISE),
    )
    if order == RANDOM:
        return queue
    return replace(queue, match_ids=_reordered(project, task, queue, order, queues.is_solo))


def _reordered(project: Project, task: str, queue: Queue, order: str, solo: bool) -> Sequence[str]:
    """The open matches change places among themselves: in a team, only the advised ones."""
    from pronoun_studio.actions.suggestions import best_first  # loads NumPy

    done = len(queue.skipped) + len(queue.labelled) + len(queue.practice)

    def places() -> Iterator[tuple[str, bool]]:
        for place, match_id in enumerate(queue.match_ids):
            yield match_id, place >= done and (solo or match_id in queue.advised)

    moving, read = id_list(i for i, moves in places() if moves), project.suggestions.match_ids()
    first = dict.fromkeys(best_first(project, task, [i for i in moving if i in read], order))
    moved = chain(first, (match_id for match_id in moving if match_id not in first))
    return id_list(next(moved) if moves else match_id for match_id, moves in places())


def team_progress(project: Project, task: str) -> list[QueueProgress]:
    """How far each of the project's annotators is through their queue of one `task`."""
    names = [annotator.name for annotator in project.setup.annotators()]
    return [
        QueueProgress(name, n["labelled"], n["skipped"], n["remaining"], n["bulk"])
        for name, n in Queues(project.database, task).progress(names).items()
    ]
