"""The pronoun sets that a project knows. Each change is one transaction and one undo step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pronoun_studio.pronouns.catalogue import shipped_sets
from pronoun_studio.pronouns.openpronoun import set_to_json
from pronoun_studio.pronouns.parsing import Parsed, parse
from pronoun_studio.pronouns.people import Entry, Person
from pronoun_studio.pronouns.sets import PronounSet, form_key
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.store.project import Project
from pronoun_studio.store.roster import RosterStep

_NAMES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class KnownSet:
    pronouns: PronounSet
    origin: Literal["shipped", "project", "person"]
    """ "person" is a set that is known only because someone has stated it."""

    def as_dict(self) -> dict[str, object]:
        return set_to_json(self.pronouns) | {"origin": self.origin}


def known_sets(project: Project | None = None) -> tuple[PronounSet, ...]:
    """What the miner and the models know: the shipped sets, the project's, then its people's."""
    return tuple(known.pronouns for known in list_sets(project))


def list_sets(project: Project | None = None) -> list[KnownSet]:
    found = {one.key: KnownSet(one, "shipped") for one in shipped_sets()}
    if project:
        found |= {one.key: KnownSet(one, "project") for one in project.roster.sets()}
        for person in project.roster.people():
            for one in person.sets:
                found.setdefault(one.key, KnownSet(one, "person"))
    return list(found.values())


def parse_pronouns(
    text: str, *, project: Project | None = None, names: Sequence[str] = ()
) -> Parsed:
    """Read a pronoun field. `names` are the person's own, which make a set a nameself set."""
    return parse(text, known_sets(project), names)


def read_set(text: str, *, project: Project | None = None) -> PronounSet:
    """The one set that a text such as "xe/xem" or "fox/foxself" stands for, known or new."""
    match _entries(text, project):
        case [entry] if entry.pronouns and entry.role != "refused":
            return entry.pronouns
    raise InputError(f"“{one_line(text)[:60]}” is not one set. Write one, such as xe/xem.")


def read_sets(texts: str | Iterable[str], *, project: Project | None = None) -> list[PronounSet]:
    """The sets that texts such as "xe/they" name, each once. "Any" and refusals add none."""
    sets: list[PronounSet] = []
    for text in [texts] if isinstance(texts, str) else texts:
        named = [e.pronouns for e in _entries(text, project) if e.pronouns and e.role != "refused"]
        if not named:
            raise InputError(f"“{one_line(text)[:60]}” names no set. Write one, such as xe/xem.")
        sets += named
    return list(dict.fromkeys(sets))


def _entries(text: str, project: Project | None) -> Sequence[Entry]:
    sets = known_sets(project)
    typed = form_key(text.strip())
    for one in sets:  # forms may hold what the field reads as syntax
        if typed == form_key(str(one)):
            return [Entry("set", one)]
    parsed = parse(text, sets)
    for reading in parsed.questions:
        offered = [entry.title for entry in reading.choices if entry.pronouns]
        remedy = f"Write all five forms: {' or '.join(offered)}." if offered else ""
        raise InputError(f"{reading.question} {remedy or 'Write all five forms.'}")
    return parsed.entries


def add_set(project: Project, pronouns: PronounSet) -> RosterStep:
    """With a shipped set's forms but another kind or agreement, it takes that set's place."""
    with project.transaction():
        if known := _known(project, pronouns):
            if known.origin == "project":
                raise InputError(f"The project has {pronouns} already. Edit that set instead.")
            if known.origin == "shipped" and known.pronouns == pronouns:
                raise InputError(f"{pronouns} is a shipped set, so it is known already.")
        return project.roster.record(f"Add the set {pronouns.short}", save=[pronouns])


def edit_set(project: Project, old: PronounSet, new: PronounSet) -> RosterStep:
    """Replace a set, also for everyone who has stated it."""
    with project.transaction():
        known = _changeable(project, old)
        if new.key != old.key and _known(project, new):
            raise InputError(f"{new} is a set already. Give other forms, or use that one.")
        people = [_with_set(person, old, new) for person in users_of_set(project, old)]
        whose = f" for {counted(len(people), 'person', 'people')}" if people else ""
        return project.roster.record(
            f"Edit the set {new.short}{whose}", save=[new, *people], remove=[known.pronouns]
        )


def remove_set(project: Project, pronouns: PronounSet) -> RosterStep:
    """Refused while someone has stated the set. Matches that were mined with it stay."""
    with project.transaction():
        known = _changeable(project, pronouns)
        names = [person.name for person in users_of_set(project, pronouns)]
        if names and all(one.key != pronouns.key for one in shipped_sets()):
            more = " and others" * (len(names) > _NAMES_SHOWN)
            raise InputError(
                f"{pronouns.short} is stated by {', '.join(names[:_NAMES_SHOWN])}{more}. "
                "Take it from their pronouns first."
            )
        return project.roster.record(f"Remove the set {pronouns.short}", remove=[known.pronouns])


def users_of_set(project: Project, pronouns: PronounSet) -> list[Person]:
    """The people who have stated a set, even if only to refuse it."""
    key = pronouns.key
    return [p for p in project.roster.people() if any(one.key == key for one in p.sets)]


def _known(project: Project, pronouns: PronounSet) -> KnownSet | None:
    return next((one for one in list_sets(project) if one.pronouns.key == pronouns.key), None)


def _changeable(project: Project, pronouns: PronounSet) -> KnownSet:
    known = _known(project, pronouns)
    if known is None:
        raise InputError(f"The project has no set {pronouns}. `pronouns sets` lists its sets.")
    if known.origin == "shipped":
        raise InputError(f"{pronouns.short} is a shipped set and stays. Add your own beside it.")
    return known


def _with_set(person: Person, old: PronounSet, new: PronounSet) -> Person:
    entries = (
        replace(entry, pronouns=new) if entry.pronouns and entry.pronouns.key == old.key else entry
        for entry in person.entries
    )
    return replace(person, entries=tuple(entries))
