"""Reads forms that slashes join: she/they, ze/hir/hirs, 🦊/🦊self."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pronoun_studio.pronouns.catalogue import variants
from pronoun_studio.pronouns.people import Entry
from pronoun_studio.pronouns.sets import CASES, STEM_KINDS, PronounSet, form_key, stem_kind
from pronoun_studio.runtime.errors import InputError

_SLASH = re.compile(r"\s*[/\\／]+\s*")
_REFLEXIVE = re.compile(r"(.+?)sel(?:f|ves)", re.IGNORECASE | re.ASCII | re.DOTALL)


@dataclass(frozen=True, slots=True)
class Reading:
    """An entry, and what the user should be asked about it."""

    entry: Entry
    question: str = ""
    options: tuple[Entry, ...] = ()
    """What else it may mean."""
    is_usual: bool = False
    """The entry is what most people mean by these words, so the question needs no answer."""

    @property
    def choices(self) -> tuple[Entry, ...]:
        """The answers to the question, the likeliest first. Keeping words as typed comes last."""
        if self.entry.type == "custom":
            return (*self.options, self.entry)
        return (self.entry, *self.options)

    @property
    def prompt(self) -> str:
        """The question with its numbered choices."""
        numbered = (f"[{number}] {entry}" for number, entry in enumerate(self.choices, 1))
        return " ".join([self.question, *numbered])

    def changed(self, **fields: object) -> "Reading":
        def apply(entry: Entry) -> Entry:
            return replace(entry, **fields)  # type: ignore[arg-type]

        return replace(self, entry=apply(self.entry), options=tuple(map(apply, self.options)))


def unconfirmed(typed: str, question: str, options: Sequence[PronounSet | Entry] = ()) -> Reading:
    offered = (one if isinstance(one, Entry) else Entry("set", one) for one in options)
    return Reading(Entry("custom", display=typed), question, tuple(dict.fromkeys(offered)))


class ChainReader:
    def __init__(self, sets: Sequence[PronounSet], names: Sequence[str] = ()) -> None:
        self._sets = [(one, one.key) for one in sets]
        self._names = {form_key(name) for name in names}

    def is_pronoun(self, word: str) -> bool:
        """Whether a word that stands alone can only be meant as a set."""
        return bool(self._fitting([word]) or _stem(word))

    def read(self, chain: str, *, in_a_list: bool = False) -> list[Reading]:
        """In a list such as ze/they, people name each set by one form and mean the usual one."""
        try:
            return self._read(chain, in_a_list)
        except InputError:  # a form that no set could hold
            return [unconfirmed(chain, "This is not a set that can be read. It is kept as typed.")]

    def _read(self, chain: str, in_a_list: bool) -> list[Reading]:
        words = _join_fractions([word for word in _SLASH.split(chain) if word])
        if len(words) == len(CASES) and not self._fitting(words) and self._is_one_set(words):
            return [Reading(Entry("set", self._as_typed(words)))]
        runs = self._runs(words)
        readings = [self._read_run(run, in_a_list or len(runs) > 1) for run in runs]
        # In xe/xym or xe/xem/xers, the odd form is more likely a new spelling than a second set.
        first = self._fitting(runs[0]) if runs else []
        starts_anew = (self._is_subject(run[0]) or _stem(run[-1]) for run in runs[1:])
        if not runs or (first and not first[0].is_standard and not all(starts_anew)):
            question = "These forms fit no known set. Give all five, or choose the nearest."
            return [unconfirmed(chain, question, first)]
        return readings

    def _fitting(self, words: Sequence[str]) -> list[PronounSet]:
        keys = list(map(form_key, words))
        fits = [
            one
            for one, forms in self._sets
            if (tuple(keys) == forms if len(keys) == len(forms) else set(keys) <= set(forms))
            # A bare noun or name is not a set: John may well not use John/Johnself.
            and not (one.kind in STEM_KINDS and len(keys) == 1 and keys[0] != forms[-1])
        ]
        return [one for one in fits if one.key[0] == keys[0]] or fits

    def _is_subject(self, word: str) -> bool:
        return any(forms[0] == form_key(word) for _, forms in self._sets)

    def _is_one_set(self, words: list[str]) -> bool:
        """Five words are five forms, unless a second set begins among them."""
        first = form_key(words[0])
        if any(form_key(word) != first and self._is_subject(word) for word in words[1:]):
            return False
        leading = self._fitting(words[:2])
        stem = _stem(words[-1])
        changes_stem = (
            stem and form_key(stem) in map(form_key, words[2:]) and stem[0] != words[0][0]
        )
        return not (leading and leading[0].is_standard and (changes_stem or not stem))

    def _runs(self, words: list[str]) -> list[list[str]]:
        """Split into the longest runs that one known set accounts for, and what lies between."""
        runs: list[list[str]] = []
        at, open_run = 0, False
        while at < len(words):
            ends = range(min(at + len(CASES), len(words)), at, -1)
            end = next((end for end in ends if self._fitting(words[at:end])), None)
            if end is None and open_run:
                runs[-1].append(words[at])
            else:
                runs.append(words[at : end or at + 1])
            # A reflexive ends its set, unless it is the stem of the last form: myself/myselfself.
            is_stem = form_key(words[at]) == form_key(_stem(words[-1]) or "")
            open_run = end is None and (is_stem or not _stem(words[at]))
            at = end or at + 1
        return runs

    def _read_run(self, words: list[str], in_a_list: bool) -> Reading:
        if self._fitting(words):
            return self._known(words, in_a_list)
        for one, forms in self._sets if in_a_list else ():  # they/bun
            if one.kind != "nameself" and list(map(form_key, words)) == [forms[0]]:
                return Reading(Entry("set", one))
        return self._unknown(words)

    def _known(self, words: list[str], in_a_list: bool) -> Reading:
        typed = "/".join(words)
        distinct: dict[tuple[str, ...], PronounSet] = {}
        for one in self._fitting(words):
            distinct.setdefault(one.key[:2], one)
        # One person's he/hem must not put a question to everyone who types "he".
        fits = [one for one in distinct.values() if one.is_standard] or list(distinct.values())
        usual = [one for one in fits if one not in variants()] or fits
        if len(usual) > 1 and not in_a_list:
            return unconfirmed(typed, f"Several sets have “{typed}”. Which is meant?", fits)
        others = tuple(Entry("set", one) for one in fits if one is not usual[0])
        question = f"“{typed}” is usually {usual[0].short}, but other sets have it too."
        return Reading(Entry("set", usual[0]), question if others else "", others, is_usual=True)

    def _unknown(self, words: list[str]) -> Reading:
        typed, stem = "/".join(words), _stem(words[-1])
        derived = self._derived(stem or words[0])
        fitting = [one for one in derived if {form_key(w) for w in words[:-1]} <= set(one.key)]
        if stem and fitting:
            best, *others = (Entry("set", one) for one in fitting)
            question = f"Is “{stem}” a name, which keeps its capital?" if others else ""
            return Reading(best, question, tuple(others))
        if fitting and form_key(words[-1]) in fitting[0].key:
            return unconfirmed(typed, f"“{typed}” is not a known set. Is it this one?", fitting)
        question = f"“{typed}” is not a known set. Check the forms that are filled in."
        return unconfirmed(typed, question, _completions(words))

    def _derived(self, stem: str) -> list[PronounSet]:
        if form_key(stem) in self._names:
            return [PronounSet.from_stem(stem, "nameself")]
        noun = PronounSet.from_stem(stem.lower() if stem_kind(stem) == "nounself" else stem)
        return (
            [PronounSet.from_stem(stem, "nameself"), noun]
            if stem.istitle() and noun.kind == "nounself"
            else [noun]
        )

    def _as_typed(self, words: list[str]) -> PronounSet:
        subject = form_key(words[0])
        like = next(iter(self._fitting(words[:2])), None)
        # Capitals on every form are a habit of writing, unless the stem is the person's name.
        is_name = subject in self._names
        forms = (
            words
            if is_name
            else [word.lower() if word.istitle() or word.isupper() else word for word in words]
        )
        from_stem = form_key(_stem(words[-1]) or "") == subject == form_key(words[1])
        kind = "nameself" if is_name else stem_kind(words[0]) if from_stem else "neo"
        return PronounSet.of(forms, like.kind if like else kind, plural=bool(like and like.plural))


def _stem(word: str) -> str | None:
    found = _REFLEXIVE.fullmatch(word)
    return found[1] if found else None


def _join_fractions(words: list[str]) -> list[str]:
    """1/3/1/3self is two forms, and 1/3self is one."""
    tops, bottoms = words[::2], words[1::2]
    is_fraction = (
        len(tops) == len(bottoms) > 0
        and len(set(tops)) == 1
        and tops[0].isdecimal()
        and all(re.fullmatch(r"\d+(?:s|self)?", bottom) for bottom in bottoms)
        and re.sub(r"\D", "", bottoms[0]) != tops[0]
    )
    return [f"{a}/{b}" for a, b in zip(tops, bottoms, strict=True)] if is_fraction else words


def _completions(words: list[str]) -> list[PronounSet]:
    """A set around two to four typed forms, for the user to correct."""
    forms = [word.lower() for word in words]
    reflexive = forms.pop() if _stem(forms[-1]) else None
    if not 1 <= len(forms) <= 4:
        return []
    subject, *rest = forms
    objective = rest.pop(0) if rest and not (len(rest) == 1 and rest[0].endswith("s")) else subject
    dependent = rest[0] if rest else objective
    independent = rest[1] if len(rest) > 1 else dependent.removesuffix("s") + "s"
    with suppress(InputError):
        return [
            PronounSet.of(
                (subject, objective, dependent, independent, reflexive or f"{objective}self")
            )
        ]
    return []
