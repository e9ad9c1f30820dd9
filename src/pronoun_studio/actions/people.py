"""A project's people. Each change is one transaction and one undo step."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from pronoun_studio.actions.projects import PathLike, refuse_database
from pronoun_studio.actions.sets import known_sets, list_sets, parse_pronouns
from pronoun_studio.formats.small_files import read_json
from pronoun_studio.pronouns.openpronoun import (
    PeopleFile,
    person_from_json,
    person_to_json,
    public_view,
    read_people_file,
)
from pronoun_studio.pronouns.people import Entry, Person, clean_names
from pronoun_studio.pronouns.sets import form_key
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import write_output
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.store.project import Project
from pronoun_studio.store.roster import RosterStep

_Names = str | Iterable[str]
_Pronouns = str | Iterable[Entry]


@dataclass(frozen=True, slots=True)
class PeopleImport:
    """What an import did: its undo step, how many people it met, and what to check."""

    step: RosterStep
    added: int
    updated: int
    unchanged: int
    sets: int
    """How many of the file's sets were new or different."""
    warnings: tuple[str, ...]

    @property
    def summary(self) -> str:
        """The counts, in a sentence."""
        return (
            f"Added {counted(self.added, 'person', 'people')} and {counted(self.sets, 'set')}. "
            f"Updated: {self.updated:,}. Already here: {self.unchanged:,}."
        )

    def as_dict(self) -> dict[str, object]:
        """The counts and warnings, as JSON."""
        keys = ("added", "updated", "unchanged", "sets", "warnings")
        return {key: getattr(self, key) for key in keys}


def list_people(project: Project) -> list[Person]:
    """The project's people, in the order of their usual names."""
    return project.roster.people()


def get_person(project: Project, name_or_id: str) -> Person:
    """The person who has that id, or else the only one who has that name."""
    by_id = (person for person in list_people(project) if person.id == name_or_id)
    if person := next(by_id, None) or person_finder(project)(name_or_id):
        return person
    shown = one_line(name_or_id)[:60]
    raise InputError(f"The project has nobody called “{shown}”. `people list` lists them.")


def person_finder(project: Project | None) -> Callable[[str], Person | None]:
    """A function that looks the project's people up by name. It refuses a name that two have."""
    by_name: dict[str, list[Person]] = {}
    for person in list_people(project) if project else ():
        for key in set(map(form_key, person.names)):
            by_name.setdefault(key, []).append(person)

    def find(name: str) -> Person | None:
        people = by_name.get(form_key(name.strip()), [])
        if len(people) > 1:
            shown, ids = one_line(name)[:60], ", ".join(person.id for person in people)
            raise InputError(f"{len(people)} people are called “{shown}”. Give an id: {ids}.")
        return next(iter(people), None)

    return find


def add_person(
    project: Project, names: _Names, pronouns: _Pronouns = (), *, note: str = ""
) -> RosterStep:
    """Add someone, with their `names` (the usual one first) and a `note`.

    `pronouns` are entries, or a pronoun field's text. Text that raises a question is refused.
    """
    with project.transaction():
        return _save(project, "Add", Person((), note=note), names, pronouns)


def edit_person(
    project: Project,
    name_or_id: str,
    *,
    names: _Names | None = None,
    pronouns: _Pronouns | None = None,
    note: str | None = None,
) -> RosterStep:
    """Replace the `names`, `pronouns` and `note` that are given: see `add_person`."""
    with project.transaction():
        old = get_person(project, name_or_id)
        names = old.names if names is None else names
        pronouns = old.entries if pronouns is None else pronouns
        person = old if note is None else replace(old, note=note)
        return _save(project, "Edit", person, names, pronouns)


def remove_person(project: Project, name_or_id: str) -> RosterStep:
    """Remove the person who has that name or id."""
    with project.transaction():
        person = get_person(project, name_or_id)
        return project.roster.record(f"Remove {person.name}", remove=[person])


def undo_roster(project: Project) -> RosterStep | None:
    """Take back the last change to the sets or the people. None if there is none."""
    return project.roster.undo_or_redo("undo")


def redo_roster(project: Project) -> RosterStep | None:
    """Bring back what `undo_roster` took back. None if there is nothing."""
    return project.roster.undo_or_redo("redo")


def roster_undo_and_redo(project: Project) -> tuple[str | None, str | None]:
    """What `undo_roster` and `redo_roster` would take back and bring back."""
    return project.roster.next_description("undo"), project.roster.next_description("redo")


def import_people(project: Project, path: PathLike) -> PeopleImport:
    """Import all of the JSON file at `path`, or none of it.

    A known id updates that person, and nobody is added twice.
    """
    path = Path(path)
    refuse_database(project, path, "Choose a JSON file of people.")
    data = read_json(path)
    with project.transaction():
        try:
            file = read_people_file(data, known_sets(project))
        except InputError as error:
            raise InputError(f"{path.name} was not imported. {error}") from None
        existing = {person.id: person for person in list_people(project)}
        present = {replace(person, id="") for person in existing.values()}
        unknown = (person for person in file.people if person.id not in existing)
        added = [person for person in unknown if replace(person, id="") not in present]
        known = (_updated(existing[p.id], p) for p in file.people if p.id in existing)
        updated = [p for p in known if existing[p.id] != p]
        held = {known.pronouns for known in list_sets(project) if known.origin != "person"}
        sets = {pronouns.key: pronouns for pronouns in file.sets if pronouns not in held}
        step = project.roster.record(f"Import {path.name}", save=[*added, *updated, *sets.values()])
    names = {form_key(person.name) for person in existing.values()}
    warnings = [
        f"{person.name}: “{entry.display}” is kept as typed until you confirm it."
        for person in (*added, *updated)
        for entry in person.entries
        if entry.type == "custom"
    ] + [
        f"{person.name} was added beside someone of the same name. Only an id makes an update."
        for person in added
        if form_key(person.name) in names
    ]
    unchanged = len(file.people) - len(added) - len(updated)
    return PeopleImport(step, len(added), len(updated), unchanged, len(sets), tuple(warnings))


def export_people(
    project: Project, path: PathLike, *, public: bool | None = None, force: bool = False
) -> int:
    """Write what `import_people` reads to `path`, and return how many people that is.

    With `public`, private entries and notes are left out, and so are the project's own sets. If any
    entry is private, it must be given: a backup needs that entry, and a file to share must not have
    it. `force` replaces a file that may hold work.
    """
    refuse_database(project, Path(path), "Export to another file.")
    if public is None and has_private_entries(project):
        raise InputError(
            "Some people have private pronouns. Add --public for a file to share, or --private "
            "for a whole copy."
        )
    write_output(Path(path), people_json(project, public=bool(public)), force=force)
    return len(list_people(project))


def has_private_entries(project: Project) -> bool:
    """Whether anyone has marked an entry as private."""
    return any(entry.privacy for person in list_people(project) for entry in person.entries)


def people_json(project: Project, *, public: bool, shown: Callable[[str], str] = str) -> str:
    """The text that `export_people` writes. Each name goes through `shown`, which may mask it."""
    with project.snapshot():
        people, sets = list_people(project), project.roster.sets()
    if public:  # an own set, such as a nameself set, could give a private entry away
        people, sets = list(map(public_view, people)), []
    masked = tuple(replace(person, names=tuple(map(shown, person.names))) for person in people)
    return json.dumps(PeopleFile(masked, (*sets,)).as_dict(), ensure_ascii=False, indent=2) + "\n"


def _updated(old: Person, new: Person) -> Person:
    """A file with nothing private in it, such as a public export, takes nothing private away."""
    if old.id.isdecimal() and {*map(form_key, old.names)}.isdisjoint(map(form_key, new.names)):
        raise InputError(
            f"The id {old.id} is {new.name}’s in the file, but {old.name}’s in the project. "
            "Give another id, or to rename someone, edit them."
        )
    if new != public_view(new):
        return new
    if new == public_view(old):
        return old
    private = tuple(entry for entry in old.entries if entry.privacy)
    stated = {replace(entry, privacy=0) for entry in new.entries}
    kept = tuple(entry for entry in private if replace(entry, privacy=0) not in stated)
    return replace(new, entries=new.entries + kept, note=old.note)


def _save(
    project: Project, verb: str, person: Person, names: _Names, pronouns: _Pronouns
) -> RosterStep:
    names = clean_names([names] if isinstance(names, str) else names)
    if isinstance(pronouns, str):
        pronouns = parse_pronouns(pronouns, project=project, names=names).answered()
    # Through JSON, so that what is saved has passed every check that a file does.
    person = person_from_json(person_to_json(replace(person, names=names, entries=tuple(pronouns))))
    return project.roster.record(f"{verb} {person.name}", save=[person])
