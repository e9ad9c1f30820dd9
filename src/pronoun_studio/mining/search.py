"""Finders, and the search of one post with several of them."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pronoun_studio.domain.records import Match, Post, Span, token_type
from pronoun_studio.domain.settings import default_stop_list
from pronoun_studio.domain.text import normalise, outside_links

if TYPE_CHECKING:
    from pronoun_studio.pronouns.sets import PronounSet


def _shipped_sets() -> tuple["PronounSet", ...]:
    from pronoun_studio.pronouns.sets import shipped_sets  # a launch should not wait for it

    return shipped_sets()


@dataclass(frozen=True)
class Lexicon:
    """What a project knows about words: its stop list and its pronoun sets."""

    stop_list: tuple[str, ...] = field(default_factory=default_stop_list)
    sets: tuple["PronounSet", ...] = field(default_factory=_shipped_sets)

    @cached_property
    def stop_types(self) -> frozenset[str]:
        """The stop list as token types."""
        return frozenset(map(token_type, self.stop_list))


class BytePattern(NamedTuple):
    """A Hyperscan expression for raw JSON Lines. Letter case is ignored."""

    expression: str
    ends_word: bool = False
    """Whether it ends one byte after the match. Hits on the stop list are then dropped."""


Search = Callable[[str], Iterable[tuple[int, int]]]
"""Takes a post's text, and gives the start and end of each find."""


@dataclass(frozen=True)
class Finder:
    """One way to find a task's matches. Mining drops whatever it finds inside a link."""

    name: str
    """What `mine --find` calls it."""
    title: str
    """Its line in the Mine dialog. An & marks the access key."""
    prepare: Callable[[Lexicon], Search]
    """Called once a run in each process."""
    prefilter: Callable[[Lexicon], Iterable[BytePattern]] | None = None
    """Patterns that fire on every line with a find. Without them, every line is parsed."""
    default: bool = False
    """Whether it runs when no finder is named."""
    sampled: bool = False
    """Whether only a seeded sample of its finds is kept, because there are so many."""
    uses_stop_list: bool = True
    encloses: bool = False
    """Whether its finds stand for any finds of its task inside them, which are then dropped."""
    by_comment: bool = False
    """Whether it goes by the words around a find, so that comments in one cell are read apart."""
    in_flair: Callable[[Lexicon], Search] | None = None
    """As `prepare`, for the author's flair. Only the words that it finds there are kept."""


class Searcher:
    """Runs finders, which are given by the name of their task, over posts."""

    def __init__(self, finders: Mapping[str, Sequence[Finder]], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.finders = [finder for group in finders.values() for finder in group]
        pairs = [(task, finder) for task in finders for finder in finders[task]]
        self._in_text = [(task, f, f.prepare(lexicon)) for task, f in pairs]
        self._in_flair = [(task, f, f.in_flair(lexicon)) for task, f in pairs if f.in_flair]

    def find(self, post: Post) -> list[Match]:
        """A post's matches in reading order, then its flair's. A span goes to its first finder."""
        matches = [Match.create(post, *find) for find in self._finds(post, self._in_text)]
        if post.flair and self._in_flair:
            flair = Post("", "", normalise(post.flair))
            for task, (start, end), finder in self._finds(flair, self._in_flair):
                kept = post.flair_post(flair.text[start:end])
                matches.append(Match.create(kept, task, Span(0, end - start), finder))
        return matches

    def _finds(
        self, post: Post, searches: Iterable[tuple[str, Finder, Search]]
    ) -> list[tuple[str, Span, str]]:
        """The task, the span and the finder of each."""
        text, stop_types = post.text, self.lexicon.stop_types
        finds: dict[tuple[Span, str], Finder] = {}
        for task, finder, search in searches:
            is_cut = finder.by_comment and post.breaks
            for start, end in _by_comment(search, post) if is_cut else search(text):
                if not 0 <= start < end <= len(text):
                    raise ValueError(f"the finder “{finder.name}” gave a span outside its text")
                if not (finder.uses_stop_list and token_type(text[start:end]) in stop_types):
                    finds.setdefault((Span(start, end), task), finder)
        if not finds:
            return []
        outside = set(outside_links(text, sorted(span for span, _ in finds)))
        kept, enclosed_to = [], dict[str, int]()
        for span, task in sorted(finds, key=lambda find: (find[0].start, -find[0].end)):
            if span in outside and span.end > enclosed_to.get(task, 0):
                kept.append((span, task))
                if finds[span, task].encloses:
                    enclosed_to[task] = span.end
        return [(task, span, finds[span, task].name) for span, task in sorted(kept)]


def _by_comment(search: Search, post: Post) -> Iterator[tuple[int, int]]:
    """The whole text is far quicker to search, so that tells which comments to look at."""
    edges = [0, *post.comment_starts, len(post.text)]
    touched = {
        bisect_right(edges, at) for start, end in search(post.text) for at in (start, end - 1)
    }
    for left, right in (edges[after - 1 : after + 1] for after in sorted(touched)):
        yield from ((left + start, left + end) for start, end in search(post.text[left:right]))
