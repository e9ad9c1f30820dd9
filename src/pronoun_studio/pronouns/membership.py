"""Which pronoun set a mined form belongs to, and which sets a mined declaration names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from pronoun_studio.english.lexicon import function_words
from pronoun_studio.english.pronoun_forms import CASES, REFLEXIVE_ENDING, REFLEXIVES, reflexive_stem
from pronoun_studio.pronouns.declarations import ANY
from pronoun_studio.pronouns.readings import completions, join_fractions
from pronoun_studio.pronouns.sets import PronounSet, SetIndex, form_key
from pronoun_studio.runtime.errors import InputError

Sets = tuple[PronounSet, ...]

# Coined sets put a new beginning before the endings of he, she and they.
SUBJECT_ENDINGS = ("e", "ie", "ey")
OBJECT_ENDINGS = ("em", "im", "ym", "er", "ir", "yr", "eir")
_ENDINGS = (*SUBJECT_ENDINGS, *OBJECT_ENDINGS, "es", "is", "ems", "ers", "irs", "yrs", "eirs")
_ENDINGS_AND_REFLEXIVES = (*_ENDINGS, *(f"{ending}self" for ending in OBJECT_ENDINGS))
# After any other beginning, those endings make words: vie, fir, hem.
_RARE_BEGINNING = re.compile(r"[xz]h?(?=[eiy])")
_NEIGHBOURS = 30
"""On either side. Asking no more matches keeps a long thread's time linear."""
_RUN_TOGETHER = tuple(form for form in REFLEXIVES if form not in ("itself", "herself", "oneself"))


class Declared(NamedTuple):
    """What a declaration says."""

    forms: tuple[str, ...]
    """As `form_key` spells them."""
    sets: Sets


def spellings(pronouns: PronounSet) -> list[str]:
    """The ways to spell a set in x, z or zh: xey, xim and xeir, among others, for xe/xem."""
    beginning = _RARE_BEGINNING.match(pronouns.key[0]) if pronouns.kind == "neo" else None
    return [beginning[0] + ending for ending in _ENDINGS_AND_REFLEXIVES] if beginning else []


def set_of_reflexive(form: str) -> PronounSet | None:
    """moth/mothself for "mothself". None for a slip, such as hiself, theirself or tomyself."""
    stem = reflexive_stem(form)
    if not stem or form.endswith(_RUN_TOGETHER):
        return None
    # A longer word may only happen to be near: kitself.
    is_typo = any(len(form) <= len(own) and OSA.distance(form, own) < 2 for own in REFLEXIVES)
    if not is_typo and function_words().isdisjoint((stem, stem.removesuffix("s"))):
        with suppress(InputError):  # too long for a form
            return PronounSet.from_stem(stem)
    return None


def read_declaration(text: str, known: SetIndex) -> Declared:
    """The forms and the sets in a text such as "she/fae". A set that is not `known` is drafted."""
    forms = join_fractions([form for part in form_key(text).split("/") if (form := part.strip())])
    if len(forms) < 2:
        return Declared((), ())
    sets = (named for run in _runs(forms, known) for named in _sets_named(run, known)[:1])
    return Declared(tuple(forms), tuple(dict.fromkeys(sets)))


def _runs(forms: Sequence[str], known: SetIndex) -> list[list[str]]:
    """A declaration's forms, cut where another set begins."""
    runs: list[list[str]] = []
    for form in forms:
        if runs and _continues(runs[-1], form, known):
            runs[-1].append(form)
        else:
            runs.append([form])
    return [run for run in runs if run[0] not in ANY]


def _continues(run: Sequence[str], form: str, known: SetIndex) -> bool:
    having = known.having(form)
    if reflexive_stem(run[-1]) or run[0] in ANY:
        return False
    if any(run[0] in pronouns.key for pronouns in having):
        return True
    if known.with_subject(form) or any(pronouns.is_standard for pronouns in having):
        return False
    # he/hem is one set, and she/sun two.
    is_standard = any(pronouns.is_standard for pronouns in known.having(run[-1]))
    return form[0] in (run[0][0], run[-1][0]) and (form[1:] in _ENDINGS or not is_standard)


def _sets_named(run: Sequence[str], known: SetIndex) -> list[PronounSet]:
    """The known sets that have the first two forms, the best fit first, or else a draft."""
    start = tuple(run[:2])
    if fitting := [fit for fit in known.having(run[0]) if start[-1] in fit.key]:
        return sorted(fitting, key=lambda s: (s.key[: len(start)] != start, len({*run} - {*s.key})))
    if not run[1:] and (varied := [s for s in known.all if run[0] in spellings(s)]):
        return varied
    with suppress(InputError):  # too long for a form
        built = PronounSet.from_stem(reflexive_stem(run[-1]) or run[0])
        if set(run) <= set(built.key):
            return [built]
        return [PronounSet.of(run)] if len(run) == len(CASES) else completions(list(run))
    return []


class _Type(NamedTuple):
    """What a match's type says by itself."""

    form: str | None
    """None for a declaration."""
    sets: Sets
    """Those that it shows or may be of, the most widely used first."""
    is_shown: bool = False
    """Whether it shows its sets, as a declaration or an unknown reflexive does."""


class Membership:
    """Gives the matches of a post their sets."""

    def __init__(self, known: SetIndex) -> None:
        self._known = known
        self._varied: defaultdict[str, list[PronounSet]] = defaultdict(list)
        for pronouns in known.all:
            for form in spellings(pronouns):
                self._varied[form].append(pronouns)
        self._type = cache(self._read)

    def __call__(self, matches: Sequence[tuple[int, str]]) -> list[Sets]:
        """The sets of each match, which is given by its offset and its type, in order.

        A declaration has those that it names, and a form has one at most. A form that several sets
        share goes by the nearest matches that tell them apart, or else to the most widely used.
        """
        types = [self._type(token) for _, token in matches]
        shown = {form: (s,) for t in types if t.is_shown for s in t.sets for form in s.key}
        if not shown and len(usual := {t.sets[:1] for t in types}) == 1:  # as in most posts
            return [*usual] * len(types)

        def sets_at(index: int) -> Sets:
            form, sets, _ = types[index]
            if form is None:
                return sets
            around = range(max(index - _NEIGHBOURS, 0), min(index + _NEIGHBOURS, len(types)))
            nearest = sorted(around, key=lambda at: abs(matches[at][0] - matches[index][0]))
            tokens = dict.fromkeys(matches[at][1] for at in nearest if at != index)
            return _narrowed(form, sets, map(self._type, tokens)) or shown.get(form, ())

        return list(map(sets_at, range(len(types))))

    def allows(self, token: str, pronouns: PronounSet) -> bool:
        """Whether a match of this type can belong to a set, in some post."""
        form, sets, _ = self._type(token)
        return pronouns in sets or form in pronouns.key

    def _read(self, token: str) -> _Type:
        if (declared := read_declaration(token, self._known)).forms:
            return _Type(None, declared.sets, is_shown=True)
        singular = REFLEXIVE_ENDING.sub("self", form := form_key(token))
        having = self._known.having(form) or self._known.having(singular)
        if sets := having or self._varied.get(singular):
            return _Type(singular, tuple(sets))
        new = set_of_reflexive(singular)
        return _Type(singular, (new,) if new else (), is_shown=True)


def _narrowed(form: str, sets: Sets, neighbours: Iterable[_Type]) -> Sets:
    """The one of some sets that the nearest neighbours speak for, or a set that they show."""
    left = sets
    for neighbour in neighbours:
        # By name, so that a stray xyrself does not part the sets that are all called xe/xem.
        names, is_open = {pronouns.short for pronouns in left}, left == sets
        for pronouns in neighbour.sets if neighbour.is_shown else ():
            if form in pronouns.key and (is_open or pronouns.short in names):
                return (pronouns,)
        names = {pronouns.short for pronouns in neighbour.sets}
        left = tuple(pronouns for pronouns in left if pronouns.short in names) or left
    return left[:1]
