"""Sets, entries, people and files of people as JSON, in OpenPronoun's key names."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, get_args

from pronoun_studio.english.pronoun_forms import CASES
from pronoun_studio.pronouns.parsing import parse
from pronoun_studio.pronouns.people import (
    ROLES,
    TYPE_TITLES,
    Entry,
    EntryType,
    Person,
    Role,
    clean_line,
    clean_names,
    read_day,
)
from pronoun_studio.pronouns.sets import PronounSet, SetIndex, shipped_index, stem_kind
from pronoun_studio.runtime.errors import InputError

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
_PERSON_KEYS = ("id", "names", "name", "pronouns", "note")
_LONGEST_ID = 100
_RANKS: dict[Role, int] = {"preferred": 1, "equal": 2, "alternating": 2, "auxiliary": 3}


def to_openpronoun(entries: Sequence[Entry]) -> list[dict[str, object]] | None:
    """The `entries` as a list that is valid against OpenPronoun's schema, or None for none.

    What the schema has no key for, such as dates, is said in `context`.
    """
    ranked = any(entry.role in ("preferred", "auxiliary") for entry in entries)
    items = []
    for entry in entries:
        item = _shared_keys(entry)
        if entry.type == "mirror":
            item |= {"type": "custom", "display": TYPE_TITLES["mirror"]}
        if ranked and entry.role in _RANKS:
            item["ranking"] = _RANKS[entry.role]
        notes = entry.conditions
        if entry.role in ("alternating", "auxiliary"):
            notes.insert(0, entry.role)
        items.append(item | ({"context": "; ".join(notes)} if notes else {}))
    return items or None


def entry_to_json(entry: Entry) -> dict[str, object]:
    """An entry in OpenPronoun's keys and, so that nothing is lost, some that it lacks."""
    optional = {
        "role": entry.role != "equal" and entry.role,
        "context": entry.context,
        "since": entry.since and entry.since.isoformat(),
        "until": entry.until and entry.until.isoformat(),
    }
    own = set_to_json(entry.pronouns) if entry.pronouns else {}
    return _shared_keys(entry) | own | {key: value for key, value in optional.items() if value}


def set_to_json(pronouns: PronounSet) -> dict[str, object]:
    """A set's five forms by case, its kind, and whether its verbs are plural."""
    return asdict(pronouns)


def person_to_json(person: Person) -> dict[str, object]:
    """A person with all their entries, also the private ones."""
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
    """Reads `set_to_json`'s output. A missing kind or agreement is worked out from the forms."""
    item = _with_full_keys(data)
    if missing := [case for case in CASES if not item.get(case)]:
        raise InputError(f"A set lacks {', '.join(missing)}.")
    plain = PronounSet.of([_value(item, case, str) for case in CASES])
    stem = plain.subjective
    known = next((s for s in shipped_index().like(stem) if s.key[:2] == plain.key[:2]), None)
    kind = known.kind if known else stem_kind(stem) if plain.objective == stem else "neo"
    plural = _value(item, "plural", bool) if "plural" in item else bool(known and known.plural)
    return PronounSet.of(plain.forms, _value(item, "kind", str) or kind, plural=plural)


def _entry(item: Mapping[str, Any], *, preferred: bool) -> Entry:
    entry_type: EntryType = _value(item, "type", str) or "set"
    role: Role = "refused" if _value(item, "exclude", bool) else _value(item, "role", str)
    role = role or ("preferred" if preferred else "equal")
    for name, known in ((entry_type, get_args(EntryType)), (role, ROLES)):
        if name not in known:
            raise InputError(f"“{name}” is not a known type or role.")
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


def _with_full_keys(item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise InputError("Each pronoun entry must be a JSON object.")
    full = {
        _COMPACT.get(key, str(key)): clean_line(value) if type(value) is str else value
        for key, value in item.items()
        if value is not None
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
        pronouns = entry.pronouns
        text = entry.display if pronouns is None else pronouns.short
        if pronouns and form == "expanded":
            text = f"{pronouns.subjective}/{pronouns.objective}/{pronouns.possessive_pronoun}"
        return "/".join(part[:1].upper() + part[1:] for part in text.split("/"))

    def named(entry: Entry) -> str:
        return name(entry) + (f" ({'; '.join(entry.conditions)})" if entry.conditions else "")

    shown = [entry for entry in entries if not (public and entry.privacy)]
    used = sorted((e for e in shown if e.role != "refused"), key=lambda e: _RANKS[e.role])
    refused = [named(e) for e in shown if e.role == "refused" and form == "detailed"]
    listed = ", ".join(map(named, used))
    return f"{listed} (not {', '.join(refused)})".lstrip() if refused else listed


@dataclass(frozen=True, slots=True)
class PeopleFile:
    """What a file of people holds."""

    people: tuple[Person, ...] = ()
    sets: tuple[PronounSet, ...] = ()

    def as_dict(self) -> dict[str, object]:
        """The file's JSON."""
        people, sets = map(person_to_json, self.people), map(set_to_json, self.sets)
        return {"people": list(people), "sets": list(sets)}


def public_view(person: Person) -> Person:
    """The person without their note and private entries."""
    return replace(person, entries=tuple(e for e in person.entries if not e.privacy), note="")


def read_people_file(data: object, known: Sequence[PronounSet]) -> PeopleFile:
    """Reads {"people": [...], "sets": [...]}, a list of people, or one person.

    Pronouns that are given as text are read with the `known` sets and the file's own.
    """
    if isinstance(data, list):
        data = {"people": data}
    elif isinstance(data, dict) and not data.keys().isdisjoint(_PERSON_KEYS):
        data = {"people": [data]}
    if not isinstance(data, dict) or not data or not data.keys() <= {"people", "sets"}:
        raise InputError("It must hold a list of people, or an object with “people” and “sets”.")
    sets, people = [], dict[str, Person]()
    for number, item in enumerate(_listed(data, "sets"), 1):
        with _placed(f"Set {number}"):
            sets.append(set_from_json(item))
    index = SetIndex({pronouns.key: pronouns for pronouns in (*known, *sets)}.values())
    for number, item in enumerate(_listed(data, "people"), 1):
        with _placed(f"Person {number}"):
            person = person_from_json(item, index)
            if people.setdefault(person.id, person) != person:
                raise InputError(f"Someone earlier in the file has the id “{person.id}” too.")
    return PeopleFile(tuple(people.values()), tuple(sets))


def person_from_json(item: object, known: SetIndex | None = None) -> Person:
    """Reads one person, whose "pronouns" are a list of entries or a pronoun field's text."""
    if not isinstance(item, dict):
        raise InputError("A person must be a JSON object with “names” and “pronouns”.")
    given = {key: value for key, value in item.items() if value is not None}
    if unknown := sorted(given.keys() - set(_PERSON_KEYS)):
        key = clean_line(unknown[0])
        raise InputError(f"“{key}” is not a key of a person. Use id, names, pronouns and note.")
    if "name" in given and "names" in given:
        raise InputError("Give “name” or “names”, not both.")
    stated = given.get("names", given.get("name", []))
    stated = [stated] if isinstance(stated, str) else stated
    if not (isinstance(stated, list) and all(isinstance(name, str) for name in stated)):
        raise InputError("“names” must be text, or a list of texts.")
    if not isinstance(note := given.get("note", ""), str):
        raise InputError("“note” must be text.")
    names, pronouns = clean_names(stated), given.get("pronouns", [])
    if not isinstance(pronouns, str):
        entries = entries_from_json(pronouns)
    elif (parsed := parse(pronouns, known, names)).questions:  # nobody is there to answer
        entries = (Entry("custom", display=clean_line(pronouns)),)
    else:
        entries = parsed.entries
    person = Person(names, tuple(dict.fromkeys(entries)), note=clean_line(note))
    return replace(person, id=_id(given["id"])) if given.get("id", "") != "" else person


def _id(value: object) -> str:
    if type(value) not in (str, int) or not 0 < len(clean_line(str(value))) <= _LONGEST_ID:
        raise InputError(f"“id” must be a whole number, or 1 to {_LONGEST_ID} characters.")
    return clean_line(str(value))


def _listed(data: dict[str, object], key: str) -> list[object]:
    items = [] if data.get(key) is None else data[key]
    if not isinstance(items, list):
        raise InputError(f"“{key}” must be a list.")
    return items


@contextmanager
def _placed(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
