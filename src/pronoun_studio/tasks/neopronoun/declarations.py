"""Finds declarations of pronouns, each as one span: xe/xim, she/fae, moth/mothself, she/they."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from pronoun_studio.domain.records import Span, token_type
from pronoun_studio.domain.text import outside_links
from pronoun_studio.domain.words import TOKEN
from pronoun_studio.english.lexicon import function_words, is_adverb
from pronoun_studio.english.pronoun_forms import HE, IT, SHE, THEY
from pronoun_studio.mining.byte_patterns import WORD_START, as_word, spelled
from pronoun_studio.mining.passages import Passages
from pronoun_studio.mining.search import BytePattern
from pronoun_studio.pronouns.declarations import ANY
from pronoun_studio.pronouns.membership import OBJECT_ENDINGS, set_of_reflexive
from pronoun_studio.tasks.neopronoun.reflexives import stem_of
from pronoun_studio.tasks.neopronoun.vocabulary import (
    Vocabulary,
    Words,
    ascii_words,
    each_pair,
)

# 1/3self is a fraction, but 7/7self declares the set "7".
_FRACTION = r"(?P<n>\d++)/(?!(?P=n)(?!\d))\d+(?:s|self)?(?![\p{L}\p{N}])"
_FORM = rf"(?P<form>{_FRACTION}|{TOKEN})"
# The 's of moth/moth's/mothself is a possessive, and that of it's/they're a verb.
_CHAIN = regex.compile(rf"{_FORM}(?:(?:['’]s(?=/[^\s/]{{1,60}}(?:/|sel)))? ?/ ?{_FORM})*")
_CONTRACTED = regex.compile(r"(?<=\w['’])")
_HYPHENATED = re.compile(r"-\w")
_CUE = regex.VERBOSE | regex.IGNORECASE | regex.ASCII
_ANNOUNCED = regex.compile(
    r"""(?<=pronouns?(?:\ are|\ is)?(?:\ ?[:="“*(-]{1,4}){0,2}\ ?
    (?:\w{1,6}(?:/\w{1,6}){1,2}(?:,|,?\ (?:and|or|&))\ )?)  # or after another declaration""",
    _CUE,
)
_NAMED = regex.compile(r"""["”*)]{0,3}\ pronouns""", _CUE)
_CHOSEN = regex.compile(r"(?<=\b(?:uses?|using|by|prefers?)\ )", _CUE)
_CLAUSE_GOES_ON = re.compile(r"[ '’](?!(?:and|but|or) )[^\W\d]")
_SLASHED_REFLEXIVE = re.compile(r"/ ?[^ /]*sel(?:f|ves)")
_SLASH = r" ?\\?/ ?"
_ANNOUNCEMENTS = (r"pronouns?(?:[^ /,]* ){0,5}[^ /,]*/", r"/ ?[^ /,]+ pronouns")
_FORMS_IN_A_PATTERN = 40
_STANDARD_SETS = (HE, SHE, THEY, IT)
_SUBJECTS = frozenset(forms[0] for forms in _STANDARD_SETS)
_STANDARD = frozenset(form for forms in _STANDARD_SETS for form in forms) | {"themself"} | ANY
_OF_ONE_SET = {(s[0], form) for s in _STANDARD_SETS for form in s[1:]} | {("they", "themself")}
_OF_ONE_SET |= {(second, first) for first, second in _OF_ONE_SET}
_OPEN_ENDS = ("etc", "whatever", "other", "others", "none")
_LONGEST_COINAGE = 5
_VOWELS = frozenset("aeiouy")


class Chain(NamedTuple):
    """A word, or several that slashes join."""

    spans: list[Span]
    words: list[str]
    """In lower case."""

    @property
    def span(self) -> Span:
        """From its first word to its last."""
        return Span(self.spans[0].start, self.spans[-1].end)

    def part(self, start: int, end: int) -> "Chain":
        """Some of its words, by their indexes."""
        return Chain(self.spans[start:end], self.words[start:end])


def chains_in(text: str, passage: Span, only: Container[str] | None = None) -> Iterator[Chain]:
    """A passage's chains. Of those that are one word, `only` some can be asked for."""
    for chain in _CHAIN.finditer(text, *passage):
        if only is None or "/" in chain[0] or token_type(chain[0]) in only:
            spans = [Span(*span) for span in chain.spans("form")]
            yield Chain(spans, list(map(_lowered, chain.captures("form"))))


def unlinked(text: str, chains: Iterable[Chain]) -> list[Chain]:
    """Those of the chains that are no part of a link."""
    by_span = {chain.span: chain for chain in chains}
    return [by_span[span] for span in outside_links(text, by_span)]


def _lowered(token: str) -> str:
    # No byte pattern allows for an emoji's selector among plain letters.
    return token.lower() if (lowered := token_type(token)).isascii() else lowered


class Declarations:
    """Finds the declarations that hold a neopronoun, and `with_standard` all others too."""

    def __init__(self, vocabulary: Vocabulary, *, with_standard: bool = False) -> None:
        self._known, self._with_standard = vocabulary, with_standard
        self._pairs = each_pair(vocabulary.pairs)
        self._groups = list(vocabulary.pairs)
        if with_standard:
            self._groups += [({*_SUBJECTS, "any"}, _STANDARD), (_STANDARD, _SUBJECTS)]
        candidates = each_pair(self._groups)
        self._ascii_pairs = {(first.encode(), second.encode()) for first, second in candidates}
        others = {form for pair in candidates for form in pair if not form.isascii()}
        self._hints = Words(vocabulary.distinctive | others)
        # A name or a number beside a declaration is no part of it.
        bare = {s.key[0] for s in vocabulary.sets.all if s.kind in ("nameself", "numberself")}
        self._forms = _STANDARD | (vocabulary.family.keys() - bare)

    def spans(self, text: str, *, is_flair: bool = False) -> Iterator[Span]:
        """The declarations in a text."""
        if "/" not in text:
            return
        passages = (p for p in self._passages(text) if self.may_be_in(token_type(text[slice(*p)])))
        for chain in unlinked(text, (c for p in passages for c in chains_in(text, p, ()))):
            yield from (found.span for found in self.in_chain(text, chain, is_flair=is_flair))

    def in_chain(self, text: str, chain: Chain, *, is_flair: bool = False) -> Iterator[Chain]:
        """The parts of a chain that declare pronouns: "xe/xem" of "23/agender/xe/xem"."""
        if not chain.words[1:]:
            return
        if _is_unknown_set(chain.words) and _is_announced(text, chain.span):
            yield chain
            return
        for run in self.runs(text, chain):
            if self._has_neopronoun(run.words) or (
                self._with_standard and _declares_standard(text, run, is_flair)
            ):
                yield run

    def runs(self, text: str, chain: Chain, shown: Container[str] = ()) -> Iterator[Chain]:
        """The stretches of a chain whose two or more words may be pronouns, or were `shown` to."""
        words = chain.words
        is_form = [word in self._forms or word in shown for word in words]
        for at, word in enumerate(words):
            if stem_of(word):
                first = _start_of_set(words, at)
                is_form[first : at + 1] = [True] * (at + 1 - first)
            elif at and word.removesuffix("s") == words[at - 1] and not word.isdigit():
                is_form[at - 1] = is_form[at] = True
            elif at and is_form[at - 1] and self._is_coined_after(words[at - 1], word):
                is_form[at] = True
        # I've/they've, and she/co-author
        is_form[0] &= not _CONTRACTED.match(text, chain.span.start)
        if words[-1] in self._known.family and words[-1] not in self._known.distinctive:
            is_form[-1] &= not _HYPHENATED.match(text, chain.span.end)
        for is_run, group in groupby(range(len(words)), is_form.__getitem__):
            if is_run and len(indexes := list(group)) > 1:
                yield chain.part(indexes[0], indexes[-1] + 1)

    def _is_coined_after(self, before: str, word: str) -> bool:
        """xe/xan and he/him/hym, but neither fae/fairies nor he/him/hi."""
        if (before, word) in self._pairs:
            return True
        is_short = len(word) <= _LONGEST_COINAGE and word not in function_words()
        has_shape = word[1:] in OBJECT_ENDINGS if before in _STANDARD else is_short
        has_shape &= not word.isascii() or not _VOWELS.isdisjoint(word)  # XE/XF
        return word[0] == before[0] and has_shape and not stem_of(before)

    def _has_neopronoun(self, words: Sequence[str]) -> bool:
        known = self._known
        if not (known.distinctive.isdisjoint(words) and self._pairs.isdisjoint(pairwise(words))):
            return True
        # bun/bunself and she/bunself, but not him/herself
        return any(
            _start_of_set(words, at) < at or (words[at - 1] in _SUBJECTS and set_of_reflexive(word))
            for at, word in enumerate(words)
            if at and word not in known.stop_list and word not in known.standard and stem_of(word)
        )

    def may_be_in(self, lowered: str) -> bool:
        """A quick test that spares most passages the search for links and tokens."""
        if "/" not in lowered:
            return False
        if "pronoun" in lowered or self._hints.may_be_in(lowered):
            return True
        return _SLASHED_REFLEXIVE.search(lowered) is not None or any(
            (*before[-1:], *after[:1]) in self._ascii_pairs
            for before, after in pairwise(map(ascii_words, lowered.split("/")))
        )

    def byte_patterns(self) -> list[BytePattern]:
        """The prefilter, but for declarations with a reflexive."""
        pairs = (_pair_pattern(*pair) for pair in self._groups if all(pair))
        forms = sorted(form for form in self._known.distinctive if not stem_of(form))
        starts = range(0, len(forms), _FORMS_IN_A_PATTERN)
        words = (as_word(forms[start : start + _FORMS_IN_A_PATTERN]) for start in starts)
        return list(map(BytePattern, (*_ANNOUNCEMENTS, *pairs, *words)))

    @cached_property
    def _passages(self) -> Passages:
        return passages_around(self.byte_patterns())


def passages_around(patterns: Iterable[BytePattern]) -> Passages:
    """The places of a long text with one of these patterns, or a reflexive beside a slash."""
    expressions = [pattern.expression for pattern in patterns]
    expressions += ["pronoun", _SLASHED_REFLEXIVE.pattern, r"sel(?:f|ves)[^ /]* ?/"]
    return Passages(expressions)


def _pair_pattern(firsts: Collection[str], seconds: Collection[str]) -> str:
    # An emoji begins a token even straight after a letter.
    start = WORD_START if all(form[0].isalnum() for form in firsts) else ""
    first, second = ("|".join(map(spelled, sorted(forms))) for forms in (firsts, seconds))
    return f"{start}(?:{first}){_SLASH}(?:{second})[^a-z0-9]"


def _start_of_set(words: Sequence[str], reflexive: int) -> int:
    """Where the set of a reflexive begins: at the first form that begins as its stem does."""
    stem = stem_of(words[reflexive]) or ""
    before = range(max(reflexive - 4, 0), reflexive)
    alike = (at for at in before if words[at][:3] == stem[:3] or stem.startswith(words[at]))
    return next(alike, reflexive)


def _is_announced(text: str, span: Span) -> bool:
    return bool(_ANNOUNCED.match(text, span.start) or _NAMED.match(text, span.end))


def _is_unknown_set(words: Sequence[str]) -> bool:
    """Whether the words can be pronouns by their shape alone: zo/zom, moth/moths or she/moth."""
    unknown = [word for word in words if word not in _STANDARD]
    if not (unknown and function_words().isdisjoint(unknown)):
        return False
    if any(word[0].isdigit() or word in _OPEN_ENDS or is_adverb(word) for word in unknown):
        return False
    if not unknown[1:]:
        return words[0] in _SUBJECTS and _SUBJECTS.issuperset({*words} - {*unknown})
    shared = 1 if max(map(len, unknown)) <= _LONGEST_COINAGE else 3
    return all(len(list(forms)) > 1 for _, forms in groupby(unknown, lambda word: word[:shared]))


def _declares_standard(text: str, run: Chain, is_flair: bool) -> bool:
    """she/her and he/they do. In a sentence, he/she, it/they and any/all are ordinary words."""
    words, (start, end) = run.words, run.span
    if not _OF_ONE_SET.isdisjoint(pairwise(words)):
        return True
    if words[0] not in (*_SUBJECTS, "any") or words[1] not in _STANDARD or words[0] == words[1]:
        return False
    is_bracketed = text[start - 1 : start] + text[end : end + 1] in ("()", "[]")
    if is_flair or is_bracketed or _is_announced(text, run.span):
        return True
    is_chosen, ends_clause = bool(_CHOSEN.match(text, start)), not _CLAUSE_GOES_ON.match(text, end)
    if words[0] == "any":
        return is_chosen and ends_clause
    is_generic = not ({*HE}.isdisjoint(words) or {*SHE}.isdisjoint(words))
    return is_chosen or (not is_generic and (ends_clause or "it" not in words))
