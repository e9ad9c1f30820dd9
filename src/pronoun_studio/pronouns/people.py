"""People, what they have said about their pronouns, and which set applies on an occasion."""

import re
import secrets
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal, get_args

from pronoun_studio.domain.text import storable
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line

EntryType = Literal["set", "any", "none", "mirror", "ask", "unspecified", "custom"]
Role = Literal["equal", "preferred", "auxiliary", "alternating", "refused"]
ROLES: tuple[Role, ...] = get_args(Role)
Way = Literal["sets", "name", "any", "unknown"]

NOT_STATED = "not stated"
TYPE_TITLES: dict[EntryType, str] = {
    "any": "Any pronouns",
    "none": "No pronouns (use name)",
    "mirror": "Mirror pronouns",
    "ask": "Ask me my pronouns",
    "unspecified": "Unspecified",
}
_LONGEST_NAME = 50  # with an ending, it must fit a form
_CONTEXT_FILLER = re.compile(r"\b(?:only|just|at|on|in|with|when|while|around|among|for|my|the)\b")


@dataclass(frozen=True, slots=True)
class Entry:
    """One thing that a person has said: a set, or a wish such as "no pronouns"."""

    type: EntryType = "set"
    pronouns: PronounSet | None = None
    role: Role = "equal"
    context: str = ""
    since: date | None = None
    until: date | None = None
    """Both days are included."""
    display: str = ""
    """For the type "custom": words that are kept as typed, and never applied."""
    privacy: int = 0
    """OpenPronoun's: above 0, the entry is not for the public."""

    def __post_init__(self) -> None:
        if (self.type == "set") != (self.pronouns is not None):
            raise InputError("An entry is either a set with five forms or a wish such as “any”.")
        if self.privacy < 0:
            raise InputError("“privacy” cannot be negative.")
        if self.since and self.until and self.since > self.until:
            raise InputError(f"The first day, {self.since}, is after the last, {self.until}.")

    @property
    def title(self) -> str:
        """The five forms, the wish in words, or what was kept as typed."""
        return str(self.pronouns) if self.pronouns else TYPE_TITLES.get(self.type, self.display)

    @property
    def conditions(self) -> list[str]:
        """Its context and dates, in words."""
        dates = (self.since and f"since {self.since}", self.until and f"until {self.until}")
        return [part for part in (self.context, *dates) if part]

    @property
    def notes(self) -> list[str]:
        """Whatever qualifies it, in words: role, conditions, privacy."""
        marks = (self.type == "custom" and "not confirmed", self.role != "equal" and self.role)
        return [note for note in (*marks, *self.conditions, self.privacy and "private") if note]

    @property
    def summary(self) -> str:
        """The entry in a few words, such as "she/her (on stage)"."""
        return self._noted(self.pronouns.short if self.pronouns else self.title)

    def __str__(self) -> str:
        return self._noted(self.title)

    def _noted(self, title: str) -> str:
        return f"{title} ({'; '.join(self.notes)})" if self.notes else title


@dataclass(frozen=True, slots=True)
class Person:
    """Someone's names, the usual one first, and what they have stated of their pronouns."""

    names: tuple[str, ...]
    entries: tuple[Entry, ...] = ()
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    """Random, since two people may share a name and a name may change."""
    note: str = ""

    @classmethod
    def using(cls, pronouns: PronounSet) -> "Person":
        """Someone without a name who has stated this one set."""
        return cls((), (Entry("set", pronouns),), f"set {pronouns}")

    @property
    def name(self) -> str:
        """The usual name, or an empty string."""
        return self.names[0] if self.names else ""

    @property
    def sets(self) -> list[PronounSet]:
        """The sets that they have stated, also those that they refuse."""
        return list(sets_of(self.entries))

    @property
    def summary(self) -> str:
        """All that they have stated, in one line."""
        return ", ".join(entry.summary for entry in self.entries) or NOT_STATED

    @property
    def contexts(self) -> list[str]:
        """The contexts that their entries name."""
        return list(dict.fromkeys(entry.context for entry in self.entries if entry.context))


@dataclass(frozen=True, slots=True)
class Occasion:
    """Where, when and by whom a person is spoken of, which decides the entry that applies."""

    context: str = ""
    day: date | None = None
    """By default, today."""
    auxiliary: bool = False
    """The main set cannot be used here, as with emoji in speech."""
    speaker: PronounSet | None = None
    """The speaker's own set, which mirror pronouns follow."""
    wanted: PronounSet | None = None
    """The speaker's pick among the sets that the person accepts."""
    name_only: bool = False


@dataclass(frozen=True, slots=True)
class Usage:
    """How to refer to a person on one occasion."""

    way: Way
    name: str = ""
    sets: tuple[PronounSet, ...] = ()
    """More than one means that they alternate."""
    refused: tuple[PronounSet, ...] = ()
    why_unknown: str = ""

    def __str__(self) -> str:
        if self.way == "sets":
            return " alternating with ".join(pronouns.short for pronouns in self.sets)
        if self.way == "any":
            others = " or ".join(pronouns.short for pronouns in self.refused)
            return f"any pronouns but {others}" if others else "any pronouns"
        return "the name alone" if self.way == "name" else self.why_unknown


def sets_of(entries: Iterable[Entry]) -> tuple[PronounSet, ...]:
    """The sets among entries, without the wishes."""
    return tuple(entry.pronouns for entry in entries if entry.pronouns)


def read_day(text: str) -> date | None:
    """The day that is written as YYYY-MM-DD, or None for a blank text."""
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError:
        raise InputError(f"“{text}” is not a date. Write it as YYYY-MM-DD.") from None


def clean_line(text: str) -> str:
    """Typed or imported text as one trimmed line that can be stored."""
    return one_line(storable(text)).strip()


def clean_names(names: Iterable[str]) -> tuple[str, ...]:
    """Names as they are stored: trimmed, and each once. Refuses none at all, or one too long."""
    cleaned = (unicodedata.normalize("NFC", clean_line(name)) for name in names)
    kept = tuple(dict.fromkeys(filter(None, cleaned)))
    if not kept or max(map(len, kept)) > _LONGEST_NAME:
        raise InputError(f"A person needs a name, of 1 to {_LONGEST_NAME} characters.")
    return kept


def usage(person: Person, occasion: Occasion | None = None) -> Usage:
    """How to refer to `person` on an `occasion`, which by default is today and in no context.

    Only what the person has stated decides. Their name is never evidence.
    """
    occasion = occasion or Occasion()
    if occasion.name_only:
        return Usage("name", person.name)
    current = _applying(person.entries, occasion)
    refused = sets_of(entry for entry in current if entry.role == "refused")
    usable = [e for e in current if e.role != "refused" and not _is_among(e.pronouns, refused)]
    usable = [entry for entry in usable if entry.context] or usable
    types = {entry.type for entry in usable}

    def result(way: Way, *sets: PronounSet, why: str = "") -> Usage:
        return Usage(way, person.name, sets, refused, why)

    if wanted := occasion.wanted:
        stated = sets_of(entry for entry in usable if _is_among(entry.pronouns, [wanted]))
        if _is_among(wanted, refused) or not (stated or "any" in types):
            whose = person.name or "the person"
            raise InputError(f"{wanted.short} is not among {whose}’s sets here.")
        exact = not stated or any(each.key == wanted.key for each in stated)
        return result("sets", wanted if exact else stated[0])

    ranked = sorted(
        usable, key=lambda e: ((e.role == "auxiliary") != occasion.auxiliary, e.role != "preferred")
    )
    for entry in ranked:
        if entry.pronouns and entry.role == "alternating":
            return result("sets", *sets_of(e for e in ranked if e.role == "alternating"))
        if entry.pronouns:
            return result("sets", entry.pronouns)
        if entry.type in ("none", "any"):
            return result("name" if entry.type == "none" else "any")
        if entry.type == "mirror" and occasion.speaker and not _is_among(occasion.speaker, refused):
            return result("sets", occasion.speaker)
    reasons: dict[EntryType, str] = {
        "mirror": "mirrored: they follow the speaker’s, unless refused",
        "ask": "to be asked for",
        "custom": "not confirmed",
    }
    unstated = NOT_STATED + (" for this occasion" if len(current) < len(person.entries) else "")
    return result("unknown", why=next((why for t, why in reasons.items() if t in types), unstated))


def accepted_set(person: Person, pronouns: PronounSet, occasion: Occasion) -> PronounSet | None:
    """That set as the person spells it, if they accept it on this occasion."""
    try:
        return next(iter(usage(person, replace(occasion, wanted=pronouns)).sets), None)
    except InputError:
        return None


def occasions_for(person: Person, known: Iterable[PronounSet]) -> dict[str, Occasion]:
    """By title, the choices that make a difference to how a person is referred to."""
    usable = [entry for entry in person.entries if entry.role != "refused"]
    types = {entry.type for entry in usable}
    refused = sets_of(entry for entry in person.entries if entry.role == "refused")
    others = tuple(pronouns for pronouns in known if not _is_among(pronouns, refused))
    occasions = {"As stated": Occasion()}
    if any(entry.role == "auxiliary" for entry in usable):
        occasions["The auxiliary set"] = Occasion(auxiliary=True)
    occasions["The name alone"] = Occasion(name_only=True)
    for pronouns in (sets_of(usable) if usable[1:] else ()) + (others if "any" in types else ()):
        occasions.setdefault(f"Only {pronouns.short}", Occasion(wanted=pronouns))
    for pronouns in others if "mirror" in types else ():
        occasions.setdefault(f"The speaker uses {pronouns.short}", Occasion(speaker=pronouns))
    return occasions


def _applying(entries: Iterable[Entry], occasion: Occasion) -> list[Entry]:
    day = occasion.day or date.today()  # noqa: DTZ011  (the user's own calendar day is meant)
    return [
        entry
        for entry in entries
        if (entry.since or day) <= day <= (entry.until or day)
        and (not entry.context or _context_key(entry.context) == _context_key(occasion.context))
    ]


def _context_key(context: str) -> list[str]:
    """So that "stage" finds "only on stage"."""
    return _CONTEXT_FILLER.sub("", context.casefold()).split() or context.casefold().split()


def _is_among(pronouns: PronounSet | None, others: Iterable[PronounSet]) -> bool:
    """Refusing they/them refuses it with either reflexive."""
    return pronouns is not None and any(pronouns.key[:2] == other.key[:2] for other in others)
