"""What matches occur with: their collocates, and the forms and sets that are declared together."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar, get_type_hints

import regex

from pronoun_studio.actions.projects import busiest_task
from pronoun_studio.actions.sets import set_index
from pronoun_studio.domain.masking import EMAIL_MASK, MASK, mask
from pronoun_studio.domain.records import Span, token_type
from pronoun_studio.domain.rewritten import Rewritten
from pronoun_studio.domain.text import link_spans
from pronoun_studio.domain.words import TOKEN
from pronoun_studio.metrics.rates import log_dice
from pronoun_studio.pronouns.membership import read_declaration
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.frames import Records, Tabular
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.evidence import Evidence
from pronoun_studio.store.project import Project

_MOST_WORDS = 50
_WORD = regex.compile(rf"(?:{TOKEN})(?:'[a-zA-Z]+)*")
_ASCII_WORD = re.compile("[a-z0-9]+(?:'[a-z]+)*")
_LONGEST_DECLARATION = 20
"""In forms. Pairs grow with its square."""


class Collocate(NamedTuple):
    """A word that stands near some matches."""

    word: str
    together: int
    """How often it does. No match and no token of the word counts twice."""
    threads: int
    frequency: int
    """How often it occurs in the reference: the posts that have a match of the task."""
    log_dice: float


class Pair(NamedTuple):
    """Two forms, or two sets, that one declaration names."""

    first: str
    second: str
    together: int
    threads: int
    first_total: int
    second_total: int
    """How many declarations name each, with or without the other."""
    log_dice: float


Row = TypeVar("Row", Collocate, Pair)


@dataclass(frozen=True)
class Associations(Tabular, Generic[Row]):
    """A table of collocates or pairs, and a `caption` that says what it was counted in."""

    rows: Sequence[Row]
    columns: Mapping[str, type]
    caption: str

    def records(self) -> dict[str, Records]:
        """The rows, under the names of their fields."""
        return {"rows": Records(self.columns, self.rows)}


def collocates(
    project: Project,
    matches: Filter | Sequence[str] | None = None,
    *,
    within: int = 5,
    min_threads: int = 2,
) -> Associations[Collocate]:
    """The words `within` so many of the project's `matches`, the highest logDice first.

    `matches` is a filter, or the ids of one task's. A word must be near them in at least
    `min_threads` threads. Links and users' names are no words.
    """
    if not 1 <= within <= _MOST_WORDS:
        raise InputError(f"Collocates are counted within 1 to {_MOST_WORDS} words of the match.")
    reference, together, threads = Counter[str](), Counter[str](), defaultdict[str, set[str]](set)
    nodes = posts = 0
    for text, thread, spans in _texts(project, matches, with_flair=False):
        shown, posts, nodes = mask(text), posts + 1, nodes + len(spans)
        words, places = _words_in(shown.text, placed=bool(spans))
        reference.update(words)
        near, by_match = set[int](), Counter[str]()
        for start, end in map(shown.span, spans):
            first = bisect_right(places, start, key=itemgetter(1))
            after = bisect_left(places, end, key=itemgetter(0))
            left = range(max(first - within, 0), first)
            right = range(after, min(after + within, len(words)))
            # A line break ends a paragraph, and in some files a comment.
            window = [at for at in left if shown.text.find("\n", places[at][1], start) < 0]
            window += [at for at in right if shown.text.find("\n", end, places[at][0]) < 0]
            near.update(window)
            by_match.update({words[at] for at in window})
        for word, size in (by_match & Counter(words[at] for at in near)).items():
            together[word] += size
            threads[word].add(thread)
    rows = [
        Collocate(
            word, size, len(threads[word]), reference[word], log_dice(size, nodes, reference[word])
        )
        for word, size in together.items()
        if len(threads[word]) >= min_threads
    ]
    caption = (
        f"Words within {within} of {counted(nodes, 'match')}, in at least "
        f"{counted(min_threads, 'thread')}. Frequencies are those in the {counted(posts, 'post')} "
        f"with a match of the task ({counted(reference.total(), 'word')}), not in all that was "
        "mined, so common words score higher than in a whole corpus."
    )
    rows.sort(key=lambda row: (-row.log_dice, row.word))
    return Associations(rows, get_type_hints(Collocate), caption)


def declared_together(
    project: Project, matches: Filter | Sequence[str] | None = None, *, sets: bool = False
) -> Associations[Pair]:
    """The pairs of forms, or of `sets`, in those of the project's `matches` that are declarations.

    `matches` is a filter, or the ids of one task's. The most frequent pair is first.
    """
    known, totals, declarations = set_index(project), Counter[str](), 0
    threads = defaultdict[tuple[str, str], Counter[str]](Counter)
    named: dict[str, list[str]] = {}
    for text, thread, spans in _texts(project, matches, with_flair=True):
        for span in spans:
            if "/" not in text[span.start : span.end]:
                continue
            shown = mask(text)
            if (token := token_type(shown.text[slice(*shown.span(span))])) not in named:
                declared = read_declaration(token, known)
                names = [pronouns.short for pronouns in declared.sets] if sets else declared.forms
                named[token] = sorted(set(names[:_LONGEST_DECLARATION]))
            declarations += bool(named[token])
            totals.update(named[token])
            for pair in combinations(named[token], 2):
                threads[pair][thread] += 1
    rows = []
    for (first, second), by_thread in threads.items():
        size, both = by_thread.total(), (totals[first], totals[second])
        rows.append(Pair(first, second, size, len(by_thread), *both, log_dice(size, *both)))
    rows.sort(key=lambda row: (-row.together, row.first, row.second))
    caption = (
        f"{'Sets' if sets else 'Forms'} named together in {counted(declarations, 'declaration')}. "
        "These count declarations and not people: a flair comes again with each post."
    )
    return Associations(rows, get_type_hints(Pair), caption)


def _texts(
    project: Project, matches: Filter | Sequence[str] | None, *, with_flair: bool
) -> Iterator[tuple[str, str, list[Span]]]:
    """Each post with a match of the task: its text, its thread, and the spans of the `matches`."""
    if matches is None or isinstance(matches, Filter):
        where = matches or Filter()
        task = where.task or busiest_task(project)
        matches = project.corpus.ids(replace(where, task=task))
    else:
        task = project.corpus.match(matches[0]).task if matches else busiest_task(project)
    chosen = set(matches)
    for text, thread, spans in Evidence(project.database).texts(task, with_flair=with_flair):
        yield text, thread, [Span(*span) for match_id, *span in spans if match_id in chosen]


def _words_in(text: str, *, placed: bool) -> tuple[list[str], list[tuple[int, int]]]:
    """A masked text's words as types, and if `placed` where they stand."""
    if links := link_spans(text):
        text = Rewritten(text, ((link, " " * (link.end - link.start)) for link in links)).text
    for name in (f"u/{MASK}", MASK, EMAIL_MASK):
        text = text.replace(name, " " * len(name))
    if (text := text.replace("’", "'")).isascii():  # three times as quick
        places = [word.span() for word in _ASCII_WORD.finditer(text.lower())] if placed else []
        return _ASCII_WORD.findall(text.lower()), places
    places = [word.span() for word in _WORD.finditer(text)]
    return [token_type(text[start:end]) for start, end in places], places
