"""What a researcher asks of a mining run."""

from dataclasses import dataclass, field

from pronoun_studio.mining.scan import Scanner, Selection
from pronoun_studio.mining.search import Finder, Lexicon, Searcher
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.tasks import TASKS, all_finders


def _default_finders() -> tuple[str, ...]:
    return tuple(name for name, finder in all_finders().items() if finder.default)


@dataclass(frozen=True)
class Query(Selection):
    """What to look for, and in which posts.

    `finders` are names that `mine --find` takes. `subreddits`, `since` and `until` filter the
    posts; both days are included, in UTC. A sampled finder, such as "it", keeps `it_sample`
    matches, which are drawn by `seed`. `columns` names the columns that are not recognised.
    `check_every_line` also parses lines that cannot match, to count every broken one.
    """

    finders: tuple[str, ...] = field(default_factory=_default_finders)

    def __post_init__(self) -> None:
        if not self.finders or not set(self.finders) <= set(all_finders()):
            raise InputError(f"Choose one or more finders from: {', '.join(all_finders())}.")
        if self.since and self.until and self.since > self.until:
            raise InputError(f"The first day, {self.since}, is after the last, {self.until}.")
        if self.it_sample < 1:
            raise InputError("A sample must hold at least one match.")

    @property
    def tasks(self) -> dict[str, list[Finder]]:
        """The chosen finders, by the name of their task."""
        chosen = {t.name: [f for f in t.finders if f.name in self.finders] for t in TASKS}
        return {task: finders for task, finders in chosen.items() if finders}

    def searcher(self, lexicon: Lexicon) -> Searcher:
        """What searches one post with these finders."""
        return Searcher(self.tasks, lexicon)

    def scanner(self, lexicon: Lexicon) -> Scanner:
        """What mines a part of a file for this query."""
        return Scanner(self, self.searcher(lexicon))
