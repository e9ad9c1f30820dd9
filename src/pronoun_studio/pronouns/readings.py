"""Reads a set as people write it: she/they, ze/hir/hirs, 🦊/🦊self, or the address of its page."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from pronoun_studio.english.pronoun_forms import CASES, reflexive_stem
from pronoun_studio.pronouns.people import Entry, EntryType, sets_of
from pronoun_studio.pronouns.sets import (
    STEM_KINDS,
    PronounSet,
    SetIndex,
    form_key,
    stem_kind,
    variants,
)
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line

ADDRESS = r"(?:https?://)?(?:[\w-]{1,63}\.)?(?:pronouns\.page|pronoun\.is)\b(?:/\S*[^\s,;.)])?/?"
"""A pattern for the address of a page at pronouns.page or pronoun.is."""
_PAGES: dict[str, EntryType] = {"any": "any", "ask": "ask", "mirror": "mirror"}
_PAGES |= {"avoiding": "none", "null": "none"}
SLASH = r"[/\\／]"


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
        is_kept = self.entry.type == "custom"
        return (*self.options, self.entry) if is_kept else (self.entry, *self.options)

    @property
    def prompt(self) -> str:
        """The question with its numbered choices."""
        numbered = (f"[{number}] {entry}" for number, entry in enumerate(self.choices, 1))
        return " ".join([self.question, *numbered])

    @property
    def sets(self) -> tuple[PronounSet, ...]:
        """The sets among its choices."""
        return sets_of(self.choices)

    def changed(self, **fields: Any) -> "Reading":
        """The reading with these fields replaced in its entry and in each option."""
        entry, *options = (replace(entry, **fields) for entry in (self.entry, *self.options))
        return replace(self, entry=entry, options=tuple(options))


class SlashReader:
    """Reads sets, knowing `sets`. A set that is made from one of `names` is a nameself set."""

    def __init__(self, sets: SetIndex, names: Sequence[str] = ()) -> None:
        self._sets, self._names = sets, set(map(form_key, names))

    def is_pronoun(self, word: str) -> bool:
        """Whether a word that stands alone can only be meant as a set."""
        return bool(self._fitting([word]) or reflexive_stem(word))

    def read(self, typed: str, *, in_a_list: bool = False) -> list[Reading]:
        """A reading for each set. `in_a_list`, as in ze/they, one form means its usual set."""
        try:
            return self._read(typed, in_a_list)
        except InputError:  # a form that no set could hold
            return [unconfirmed(typed, "This is not a set that can be read. It is kept as typed.")]

    def read_address(self, address: str) -> list[Reading]:
        """Reads a pronouns.page or pronoun.is address, from the address alone."""
        host, _, rest = re.sub(r"(?i)^https?://", "", address).partition("/")
        path, _, query = rest.partition("#")[0].partition("?")
        path = path.strip("/")
        if not path or _unquoted(path).startswith(("@", "u/")):
            question = "A profile is never fetched. Type the pronouns that it shows."
            return [unconfirmed(address, question)]
        language = host.lower().removesuffix("pronouns.page").removesuffix("pronoun.is")
        if language not in ("", "en.", "www."):
            question = "Only English sets can be applied. This is kept as typed."
            return [unconfirmed(address, question)]
        # The site's he&they page is for sets that are used interchangeably.
        parts = _unquoted(path).split("&")
        readings = [reading for part in parts if part for reading in self._read_page(part)]
        if len(parts) > 1:
            readings = [reading.changed(role="alternating") for reading in readings]
        for other in re.findall(r"(?:^|&)or=([^&]+)", query):
            readings += self._read_page(_unquoted(other))
        return readings or [unconfirmed(address, "This address names no set.")]

    def _read_page(self, part: str) -> list[Reading]:
        if part.lower() in _PAGES:
            return [Reading(Entry(_PAGES[part.lower()]))]
        fields = part.split(",")
        with suppress(InputError):
            if part.startswith(":"):  # the site's page for no pronouns, shown with a name
                name = part[1:]
                question = f"Is “{name}” a name to use instead of pronouns, or the stem of a set?"
                return [unconfirmed(name, question, (Entry("none"), PronounSet.from_stem(name)))]
            if len(fields) >= len(CASES):  # five forms, then 1 if verbs are plural
                (typed, *_) = self.read("/".join(fields[: len(CASES)]))
                kind = typed.entry.pronouns.kind if typed.entry.pronouns else "neo"
                pronouns = PronounSet.of(fields[: len(CASES)], kind, plural=fields[5:6] == ["1"])
                return [Reading(Entry("set", pronouns))]
        if stem_kind(part) == "emojiself":
            part = f"{part}/{part}self"
        return self.read(part.replace("/.../", "/"))

    def _read(self, typed: str, in_a_list: bool) -> list[Reading]:
        words = join_fractions([word for word in re.split(rf"\s*{SLASH}+\s*", typed) if word])
        if len(words) == len(CASES) and not self._fitting(words) and self._is_one_set(words):
            return [Reading(Entry("set", self._as_typed(words)))]
        runs = self._runs(words)
        readings = [self._read_run(run, in_a_list or len(runs) > 1) for run in runs]
        # In xe/xym or xe/xem/xers, the odd form is more likely a new spelling than a second set.
        first = self._fitting(runs[0]) if runs else []
        begins_set = (self._sets.with_subject(r[0]) or reflexive_stem(r[-1]) for r in runs[1:])
        if not runs or (first and not first[0].is_standard and not all(begins_set)):
            question = "These forms fit no known set. Give all five, or choose the nearest."
            return [unconfirmed(typed, question, first)]
        return readings

    def _fitting(self, words: Sequence[str]) -> list[PronounSet]:
        keys = tuple(map(form_key, words))
        fits = [
            fit
            for fit in self._sets.having(words[0])
            if (keys == fit.key if len(keys) == len(CASES) else set(keys) <= set(fit.key))
            # A bare noun or name is not a set: John may well not use John/Johnself.
            and not (fit.kind in STEM_KINDS and len(keys) == 1 and keys[0] != fit.key[-1])
        ]
        return [fit for fit in fits if fit.key[0] == keys[0]] or fits

    def _is_one_set(self, words: list[str]) -> bool:
        """Five words are five forms, unless a second set begins among them."""
        first = form_key(words[0])
        if any(form_key(word) != first and self._sets.with_subject(word) for word in words[1:]):
            return False
        leading = self._fitting(words[:2])
        stem = reflexive_stem(words[-1])
        is_new = stem and form_key(stem) in map(form_key, words[2:]) and stem[0] != words[0][0]
        return not (leading and leading[0].is_standard and (is_new or not stem))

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
            is_stem = form_key(words[at]) == form_key(reflexive_stem(words[-1]) or "")
            open_run = end is None and (is_stem or not reflexive_stem(words[at]))
            at = end or at + 1
        return runs

    def _read_run(self, words: list[str], in_a_list: bool) -> Reading:
        if self._fitting(words):
            return self._known(words, in_a_list)
        for fit in self._sets.with_subject(words[0]) if in_a_list else ():  # they/bun
            if fit.kind != "nameself" and len(words) == 1:
                return Reading(Entry("set", fit))
        return self._unknown(words)

    def _known(self, words: list[str], in_a_list: bool) -> Reading:
        typed = "/".join(words)
        distinct: dict[tuple[str, ...], PronounSet] = {}
        for fit in self._fitting(words):
            distinct.setdefault(fit.key[:2], fit)
        # One person's he/hem must not put a question to everyone who types "he".
        fits = [fit for fit in distinct.values() if fit.is_standard] or list(distinct.values())
        usual = [fit for fit in fits if fit not in variants()] or fits
        if len(usual) > 1 and not in_a_list:
            return unconfirmed(typed, f"Several sets have “{typed}”. Which is meant?", fits)
        others = tuple(Entry("set", fit) for fit in fits if fit is not usual[0])
        question = f"“{typed}” is usually {usual[0].short}, but other sets have it too."
        return Reading(Entry("set", usual[0]), question if others else "", others, is_usual=True)

    def _unknown(self, words: list[str]) -> Reading:
        typed, stem = "/".join(words), reflexive_stem(words[-1])
        derived = self._derived(stem or words[0])
        fitting = [fit for fit in derived if {form_key(w) for w in words[:-1]} <= set(fit.key)]
        if stem and fitting:
            best, *others = (Entry("set", fit) for fit in fitting)
            question = f"Is “{stem}” a name, which keeps its capital?" if others else ""
            return Reading(best, question, tuple(others))
        if fitting and form_key(words[-1]) in fitting[0].key:
            return unconfirmed(typed, f"“{typed}” is not a known set. Is it this one?", fitting)
        question = f"“{typed}” is not a known set. Check the forms that are filled in."
        return unconfirmed(typed, question, completions(words))

    def _derived(self, stem: str) -> list[PronounSet]:
        if form_key(stem) in self._names:
            return [PronounSet.from_stem(stem, "nameself")]
        noun = PronounSet.from_stem(stem.lower() if stem_kind(stem) == "nounself" else stem)
        may_be_a_name = stem.istitle() and noun.kind == "nounself"
        return [PronounSet.from_stem(stem, "nameself"), noun] if may_be_a_name else [noun]

    def _as_typed(self, words: list[str]) -> PronounSet:
        subject = form_key(words[0])
        like = next(iter(self._fitting(words[:2])), None)
        # Capitals on every form are a habit of writing, unless the stem is the person's name.
        is_name = subject in self._names
        forms = [w.lower() if (w.istitle() or w.isupper()) and not is_name else w for w in words]
        from_stem = form_key(reflexive_stem(words[-1]) or "") == subject == form_key(words[1])
        kind = "nameself" if is_name else stem_kind(words[0]) if from_stem else "neo"
        return PronounSet.of(forms, like.kind if like else kind, plural=bool(like and like.plural))


def _unquoted(text: str) -> str:
    """%00 and %0A must not bring in what a typed field cannot hold."""
    return one_line(unquote(text))


def unconfirmed(typed: str, question: str, options: Sequence[PronounSet | Entry] = ()) -> Reading:
    """Words that are kept as typed, until the user answers with one of the `options`."""
    offered = (option if isinstance(option, Entry) else Entry("set", option) for option in options)
    return Reading(Entry("custom", display=typed), question, tuple(dict.fromkeys(offered)))


def join_fractions(words: list[str]) -> list[str]:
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


def completions(words: list[str]) -> list[PronounSet]:
    """A set around two to four typed forms, for the user to correct."""
    forms = [word.lower() for word in words]
    reflexive = forms.pop() if reflexive_stem(forms[-1]) else None
    if not 1 <= len(forms) <= 4:
        return []
    subject, *rest = forms
    objective = rest.pop(0) if rest and not (len(rest) == 1 and rest[0].endswith("s")) else subject
    dependent = rest[0] if rest else objective
    independent = rest[1] if len(rest) > 1 else dependent.removesuffix("s") + "s"
    reflexive = reflexive or f"{objective}self"
    with suppress(InputError):
        return [PronounSet.of((subject, objective, dependent, independent, reflexive))]
    return []
