"""The JSON file in which people and sets are imported and exported."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from pronoun_studio.domain.text import storable
from pronoun_studio.pronouns.openpronoun import (
    entries_from_json,
    person_to_json,
    set_from_json,
    set_to_json,
)
from pronoun_studio.pronouns.parsing import parse
from pronoun_studio.pronouns.people import Entry, Person, clean_names
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line

_PERSON_KEYS = ("id", "names", "name", "pronouns", "note")
_LONGEST_ID = 100


@dataclass(frozen=True, slots=True)
class PeopleFile:
    people: tuple[Person, ...] = ()
    sets: tuple[PronounSet, ...] = ()

    def as_dict(self) -> dict[str, object]:
        return {
            "people": list(map(person_to_json, self.people)),
            "sets": list(map(set_to_json, self.sets)),
        }


def public_view(person: Person) -> Person:
    return replace(person, entries=tuple(e for e in person.entries if not e.privacy), note="")


def read_people_file(data: object, known: Sequence[PronounSet]) -> PeopleFile:
    """Takes {"people": [...], "sets": [...]}, a list of people, or one person."""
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
    known = list({one.key: one for one in (*known, *sets)}.values())
    for number, item in enumerate(_listed(data, "people"), 1):
        with _placed(f"Person {number}"):
            person = person_from_json(item, known)
            if people.setdefault(person.id, person) != person:
                raise InputError(f"Someone earlier in the file has the id “{person.id}” too.")
    return PeopleFile(tuple(people.values()), tuple(sets))


def person_from_json(item: object, known: Sequence[PronounSet] | None = None) -> Person:
    """ "pronouns" is a list of entries, or text as people type it."""
    if not isinstance(item, dict):
        raise InputError("A person must be a JSON object with “names” and “pronouns”.")
    given = {key: value for key, value in item.items() if value is not None}
    if unknown := sorted(given.keys() - set(_PERSON_KEYS)):
        raise InputError(
            f"“{_line(unknown[0])}” is not a key of a person. Use id, names, pronouns and note."
        )
    if "name" in given and "names" in given:
        raise InputError("Give “name” or “names”, not both.")
    stated = given.get("names", given.get("name", []))
    stated = [stated] if isinstance(stated, str) else stated
    if not (isinstance(stated, list) and all(isinstance(name, str) for name in stated)):
        raise InputError("“names” must be text, or a list of texts.")
    if not isinstance(note := given.get("note", ""), str):
        raise InputError("“note” must be text.")
    names, pronouns = clean_names(stated), given.get("pronouns", [])
    entries = (
        _typed(pronouns, known, names) if isinstance(pronouns, str) else entries_from_json(pronouns)
    )
    person = Person(names, tuple(dict.fromkeys(entries)), note=_line(note))
    return replace(person, id=_id(given["id"])) if given.get("id", "") != "" else person


def _typed(
    text: str, known: Sequence[PronounSet] | None, names: Sequence[str]
) -> tuple[Entry, ...]:
    """Nobody is there to answer a question, so the whole text waits as it was typed."""
    parsed = parse(text, known, names)
    return (Entry("custom", display=_line(text)),) if parsed.questions else parsed.entries


def _id(value: object) -> str:
    if type(value) not in (str, int) or not 0 < len(_line(str(value))) <= _LONGEST_ID:
        raise InputError(f"“id” must be a whole number, or 1 to {_LONGEST_ID} characters.")
    return _line(str(value))


def _line(text: str) -> str:
    return one_line(storable(text)).strip()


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
