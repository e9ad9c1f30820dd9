"""What a row of the table of tasks holds."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.domain.suggestions import RANDOM, UNCERTAIN, Clue, Evidence, Suggestion
from pronoun_studio.mining.search import Finder
from pronoun_studio.runtime.progress import OnProgress

if TYPE_CHECKING:  # the engine imports torch
    from pronoun_studio.models.engine import Engine
    from pronoun_studio.pronouns.tagged import Knowledge


@dataclass(frozen=True)
class QueueOrder:
    """A way to sort a queue by its suggestions."""

    name: str
    title: str
    sort: Callable[[Sequence[Suggestion], Mapping[str, str]], Sequence[Suggestion]] | None
    """Takes the suggestions, and each match's token type by id. None keeps the seeded order."""


RANDOM_ORDER = QueueOrder(RANDOM, "Random order", None)
UNCERTAIN_ORDER = QueueOrder(
    UNCERTAIN,
    "Least sure first",
    lambda suggestions, _: sorted(suggestions, key=lambda s: s.margin),
)


class Explanation(Protocol):
    """A table of evidence about one match."""

    @property
    def summary(self) -> str:
        """A sentence to go under the table."""

    def rows(self) -> Sequence[Sequence[str]]:
        """The cells, under the `Explainer`'s headers."""


@dataclass(frozen=True)
class Explainer:
    """What the Why button shows for a task, besides the clues that a suggestion has stored."""

    title: str
    introduction: str
    headers: Sequence[str]
    explain: Callable[[str, Span, "Engine", OnProgress], Explanation]
    """Takes a text and a span. It runs in the model process, so it must be a module's function."""
    clues: Callable[[str, Span, Collection[str], "Engine", OnProgress], list[Clue]] | None = None
    """Likewise, clues that are too slow to store. It also takes the suggested label's ids."""


def _read_context(
    matches: Sequence[Match], _: "Knowledge", engine: "Engine", on_progress: OnProgress
) -> list[Evidence]:
    from pronoun_studio.models.context import read  # it imports torch

    return read(matches, engine, on_progress)


@dataclass(frozen=True)
class Suggester:
    """How a task's suggestions begin. Learning from a project's labels is the same for all."""

    read: Callable[[Sequence[Match], "Knowledge", "Engine", OnProgress], list[Evidence]] = (
        _read_context
    )
    """Gives each match's evidence, in the model process. The default knows nothing until taught."""
    orders: tuple[QueueOrder, ...] = (UNCERTAIN_ORDER,)
    explainer: Explainer | None = None
    adjust: Callable[[Suggestion, Mapping[str, float]], Suggestion] | None = None
    """The last word on a suggestion, given the probability of each label by its id."""


@dataclass(frozen=True)
class Task:
    """A labelling task. Importing one must be cheap: import heavy libraries inside functions."""

    scheme: Scheme
    """The labels and guidelines that a project starts with. It also names the task."""
    finders: tuple[Finder, ...] = ()
    suggester: Suggester = Suggester()
    claims: Callable[[str], bool] | None = None
    """Whether an imported span with this text is the task's, where its file does not tell."""
    narrow: Callable[[str, Span], Span] | None = None
    """The part of a text that annotators see around a span, under the nine-token setting."""

    @property
    def name(self) -> str:
        """What commands and files call the task."""
        return self.scheme.task

    @property
    def orders(self) -> tuple[QueueOrder, ...]:
        """The orders that its queues can take, the random one first."""
        return (RANDOM_ORDER, *self.suggester.orders)
