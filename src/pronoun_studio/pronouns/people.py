"""People, what they have said about their pronouns, and which set applies on an occasion."""

import re
import secrets
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from pronoun_studio.domain.text import storable
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line

EntryType = Literal["set", "any", "none", "mirror", "ask", "unspecified", "custom"]
Role = Literal["equal", "preferred", "auxiliary", "alternating", "refused"]
ROLES: tuple[Role, ...] = ("equal", "preferred", "auxiliary", "alternating", "refused")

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
        return str(self.pronouns) if self.pronouns else TYPE_TITLES.get(self.type, self.display)

    @property
    def conditions(self) -> list[str]:
        dates = (self.since and f"since {self.since}", self.until and f"until {self.until}")
        return [part for part in (self.context, *dates) if part]

    @property
    def notes(self) -> list[str]:
        marks = (self.type == "custom" and "not confirmed", self.role != "equal" and self.role)
        return [note for note in (*marks, *self.conditions, self.privacy and "private") if note]

    @property
    def summary(self) -> str:
        """Like `str`, with a set in its short form."""
        return self._noted(self.pronouns.short if self.pronouns else self.title)

    def __str__(self) -> str:
        return self._noted(self.title)

    def _noted(self, title: str) -> str:
        return f"{title} ({'; '.join(self.notes)})" if self.notes else title


@dataclass(frozen=True, slots=True)
class Person:
    names: tuple[str, ...]
    entries: tuple[Entry, ...] = ()
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    """Random, since two people may share a name and a name may change."""
    note: str = ""

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    @property
    def sets(self) -> list[PronounSet]:
        return [entry.pronouns for entry in self.entries if entry.pronouns]

    @property
    def summary(self) -> str:
        return ", ".join(entry.summary for entry in self.entries) or NOT_STATED

    @property
    def contexts(self) -> list[str]:
        return list(dict.fromkeys(entry.context for entry in self.entries if entry.context))


@dataclass(frozen=True, slots=True)
class Occasion:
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

    way: Literal["sets", "name", "any", "unknown"]
    name: str = ""
    sets: tuple[PronounSet, ...] = ()
    """More than one means that they alternate."""
    refused: tuple[PronounSet, ...] = ()
    why_unknown: str = ""

    def __str__(self) -> str:
        if self.way == "sets":
            return " alternating with ".join(one.short for one in self.sets)
        if self.way == "any":
            others = " or ".join(one.short for one in self.refused)
            return f"any pronouns but {others}" if others else "any pronouns"
        return "the name alone" if self.way == "name" else self.why_unknown


def clean_names(names: Iterable[str]) -> tuple[str, ...]:
    cleaned = (unicodedata.normalize("NFC", one_line(storable(name))).strip() for name in names)
    kept = tuple(dict.fromkeys(filter(None, cleaned)))
    if not kept or max(map(len, kept)) > _LONGEST_NAME:
        raise InputError(f"A person needs a name, of 1 to {_LONGEST_NAME} characters.")
    return kept


def usage(person: Person, occasion: Occasion | None = None) -> Usage:
    """Only what the person stated decides. Their name is never evidence."""
    occasion = occasion or Occasion()
    if occasion.name_only:
        return Usage("name", person.name)
    current = _applying(person.entries, occasion)
    refused = tuple(e.pronouns for e in current if e.pronouns and e.role == "refused")
    usable = [e for e in current if e.role != "refused" and not _is_among(e.pronouns, refused)]
    usable = [entry for entry in usable if entry.context] or usable
    types = {entry.type for entry in usable}

    def result(
        way: Literal["sets", "name", "any", "unknown"], *sets: PronounSet, why: str = ""
    ) -> Usage:
        return Usage(way, person.name, sets, refused, why)

    if wanted := occasion.wanted:
        stated = [e.pronouns for e in usable if e.pronouns and _is_among(e.pronouns, [wanted])]
        if _is_among(wanted, refused) or not (stated or "any" in types):
            raise InputError(
                f"{wanted.short} is not among {person.name or 'the person'}’s sets here."
            )
        exact = not stated or any(one.key == wanted.key for one in stated)
        return result("sets", wanted if exact else stated[0])

    helpers = [entry for entry in usable if entry.role == "auxiliary"]
    main = [entry for entry in usable if entry.role != "auxiliary"]
    ranked = sorted(
        helpers + main if occasion.auxiliary else main + helpers,
        key=lambda entry: (
            (entry.role == "auxiliary") != occasion.auxiliary,
            entry.role != "preferred",
        ),
    )
    for entry in ranked:
        if entry.pronouns and entry.role == "alternating":
            return result(
                "sets", *(e.pronouns for e in ranked if e.pronouns and e.role == entry.role)
            )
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


def _is_among(one: PronounSet | None, others: Iterable[PronounSet]) -> bool:
    """Refusing they/them refuses it with either reflexive."""
    return one is not None and any(one.key[:2] == other.key[:2] for other in others)
