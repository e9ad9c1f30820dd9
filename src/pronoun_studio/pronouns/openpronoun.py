"""Entries and people as JSON, in OpenPronoun's key names, and its display strings."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, Literal, get_args

from pronoun_studio.domain.text import storable
from pronoun_studio.pronouns.catalogue import shipped_sets
from pronoun_studio.pronouns.people import ROLES, TYPE_TITLES, Entry, EntryType, Person, Role
from pronoun_studio.pronouns.sets import CASES, PronounSet, stem_kind
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line

_COMPACT = {
    **dict(zip(("sub", "obj", "p_a", "p_pn", "ref"), CASES, strict=True)),
    "rnk": "ranking",
    "exc": "exclude",
    "ctx": "context",
    "pvc": "privacy",
    "lang": "language",
}
_OWN_KEYS = ("kind", "plural", "role", "since", "until")
_KEYS = {*_COMPACT.values(), "type", "display", *_OWN_KEYS}
_NOTE = re.compile(r"(alternating|auxiliary)|(since|until) (\d{4}-\d\d-\d\d)")
_RANKS: dict[Role, int] = {"preferred": 1, "equal": 2, "alternating": 2, "auxiliary": 3}


def to_openpronoun(entries: Sequence[Entry]) -> list[dict[str, object]] | None:
    """Valid against OpenPronoun's schema. What it has no key for is said in `context`."""
    ranked = any(entry.role in ("preferred", "auxiliary") for entry in entries)
    items = []
    for entry in entries:
        item = _shared_keys(entry)
        if entry.type == "mirror":
            item |= {"type": "custom", "display": TYPE_TITLES["mirror"]}
        if ranked and entry.role in _RANKS:
            item["ranking"] = _RANKS[entry.role]
        notes = [entry.role] * (entry.role in ("alternating", "auxiliary")) + entry.conditions
        items.append(item | ({"context": "; ".join(notes)} if notes else {}))
    return items or None


def entry_to_json(entry: Entry) -> dict[str, object]:
    """OpenPronoun's keys, and beside them those that it lacks, so that nothing is lost."""
    optional = {
        "role": entry.role != "equal" and entry.role,
        "context": entry.context,
        "since": entry.since and entry.since.isoformat(),
        "until": entry.until and entry.until.isoformat(),
    }
    own = set_to_json(entry.pronouns) if entry.pronouns else {}
    return _shared_keys(entry) | own | {key: value for key, value in optional.items() if value}


def set_to_json(one: PronounSet) -> dict[str, object]:
    return dict(zip(CASES, one.forms, strict=True)) | {"kind": one.kind, "plural": one.plural}


def person_to_json(person: Person) -> dict[str, object]:
    entries = list(map(entry_to_json, person.entries))
    note = {"note": person.note} if person.note else {}
    return {"id": person.id, "names": list(person.names), "pronouns": entries, **note}


def _shared_keys(entry: Entry) -> dict[str, object]:
    item: dict[str, object] = {"type": entry.type}
    if entry.pronouns:
        item = dict(zip(CASES, entry.pronouns.forms, strict=True))
    optional = {
        "display": entry.display,
        "exclude": entry.role == "refused",
        "privacy": entry.privacy,
    }
    return item | {key: value for key, value in optional.items() if value}


def entries_from_json(items: object) -> tuple[Entry, ...]:
    """Reads `entry_to_json`'s output, and plain OpenPronoun with full or compact keys."""
    if not isinstance(items, list):
        raise InputError("“pronouns” must be a list, or text such as “she/they”.")
    read = [_without_stand_ins(_with_full_keys(item)) for item in items]
    ranks = sorted({_value(item, "ranking", int) for item in read if "ranking" in item})
    read.sort(key=lambda item: item.get("ranking", float("inf")))
    # A ranking says which comes first; with one rank only, it says nothing.
    best = ranks[0] if len(ranks) > 1 or (ranks and any("ranking" not in i for i in read)) else None
    return tuple(_entry(item, preferred=item.get("ranking", "") == best) for item in read)


def set_from_json(data: object) -> PronounSet:
    item = _with_full_keys(data)
    if missing := [case for case in CASES if not item.get(case)]:
        raise InputError(f"A set lacks {', '.join(missing)}.")
    plain = PronounSet.of([_value(item, case, str) for case in CASES])
    stem = plain.subjective
    known = next((one for one in shipped_sets() if one.key[:2] == plain.key[:2]), None)
    kind = known.kind if known else stem_kind(stem) if plain.objective == stem else "neo"
    plural = _value(item, "plural", bool) if "plural" in item else bool(known and known.plural)
    return PronounSet.of(plain.forms, _value(item, "kind", str) or kind, plural=plural)


def _entry(item: Mapping[str, Any], *, preferred: bool) -> Entry:
    stated = _value(item, "type", str) or "set"
    entry_type: EntryType | None = next((t for t in get_args(EntryType) if t == stated), None)
    named = "refused" if _value(item, "exclude", bool) else _value(item, "role", str)
    role = next((r for r in ROLES if r == (named or ("preferred" if preferred else "equal"))), None)
    if entry_type is None or role is None:
        raise InputError(f"“{named if entry_type else stated}” is not a known type or role.")
    display = _value(item, "display", str)
    if entry_type == "custom" and not display:
        raise InputError("A custom entry needs “display”.")
    if entry_type == "custom" and all(item.get(case) for case in CASES):
        entry_type = "set"
    language = _value(item, "language", str)
    if entry_type == "set" and language not in ("", "en"):  # kept, but never put into English text
        entry_type, display = "custom", f"{set_from_json(item)} [{language}]"
    return Entry(
        type=entry_type,
        pronouns=set_from_json(item) if entry_type == "set" else None,
        role=role,
        context=_value(item, "context", str),
        since=read_day(_value(item, "since", str)),
        until=read_day(_value(item, "until", str)),
        display=display if entry_type == "custom" else "",
        privacy=_value(item, "privacy", int),
    )


def _without_stand_ins(item: dict[str, Any]) -> dict[str, Any]:
    """Takes back what `to_openpronoun` had to say in `context` and `display`."""
    if (item.get("type"), item.get("display")) == ("custom", TYPE_TITLES["mirror"]):
        item = item | {"type": "mirror"}
    rest = []
    for part in _value(item, "context", str).split("; "):
        note = _NOTE.fullmatch(part)
        if note and (key := note[2] or "role") not in item:
            item = item | {key: note[1] or note[3]}
        else:
            rest.append(part)
    return item | {"context": "; ".join(rest)}


def read_day(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError:
        raise InputError(f"“{text}” is not a date. Write it as YYYY-MM-DD.") from None


def _with_full_keys(item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise InputError("Each pronoun entry must be a JSON object.")
    full = {
        _COMPACT.get(key, str(key)): one_line(storable(one)).strip() if type(one) is str else one
        for key, one in item.items()
        if one is not None
    }
    # A misspelt "exclude" would turn a refusal into its opposite.
    if unknown := sorted(full.keys() - _KEYS):
        raise InputError(f"“{unknown[0]}” is not a key of a pronoun entry.")
    return full


def _value(item: Mapping[str, Any], key: str, kind: type) -> Any:
    value = item.get(key, kind())
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is not kind:
        wanted = {str: "text", int: "a whole number", bool: "true or false"}[kind]
        raise InputError(f"“{key}” must be {wanted}.")
    return value


def display(
    entries: Iterable[Entry],
    form: Literal["short", "expanded", "detailed"] = "short",
    *,
    public: bool = False,
) -> str:
    """OpenPronoun's display string, such as "She/Her, They/Them"."""

    def name(entry: Entry) -> str:
        if entry.type in TYPE_TITLES:
            return TYPE_TITLES[entry.type]
        one = entry.pronouns
        text = entry.display if one is None else one.short
        if one and form == "expanded":
            text = f"{one.subjective}/{one.objective}/{one.possessive_pronoun}"
        return "/".join(part[:1].upper() + part[1:] for part in text.split("/"))

    def named(entry: Entry) -> str:
        return name(entry) + (f" ({'; '.join(entry.conditions)})" if entry.conditions else "")

    shown = [entry for entry in entries if not (public and entry.privacy)]
    used = sorted((e for e in shown if e.role != "refused"), key=lambda e: _RANKS[e.role])
    refused = [named(e) for e in shown if e.role == "refused" and form == "detailed"]
    return " ".join(
        filter(
            None, (", ".join(map(named, used)), f"(not {', '.join(refused)})" if refused else "")
        )
    )
