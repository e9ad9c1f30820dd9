"""Telling whether one name in several files is one person, and remembering what the user said."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.names import name_key
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.logical_clock import OLDEST, stamp_after
from pronoun_studio.store.project import Project
from pronoun_studio.store.renaming import RULING, move_work

_SPLIT = "split:"
_WORK = """
    SELECT stamp, owner, match FROM entries WHERE owner != ''
    UNION ALL SELECT id, owner, document FROM chain_entries WHERE owner != ''
"""
_DONE_BY = """
    SELECT stamp FROM entries WHERE actor = ?1
    UNION ALL SELECT id FROM chain_entries WHERE actor = ?1
"""
_HELD = "SELECT id FROM matches UNION ALL SELECT id FROM chain_documents"

Answer = tuple[str, str | None]
"""A name that two people seem to share, and a new one for the second. None: they are one person."""


class NameClashError(InputError):
    """Work was done under one name in two files, and neither took the name from the other."""

    def __init__(self, name: str, first: str, second: str) -> None:
        self.name, self.first, self.second = name, first, second
        super().__init__(
            f"“{name}” has work in {first} and in {second}, but the name was added to each "
            "separately, so these may be two people. Nothing was merged."
        )


class _Person(NamedTuple):
    identity: str
    name: str


class _Member(NamedTuple):
    project: Project
    person: _Person
    worked: bool


def settle_names(projects: Sequence[Project], answers: Iterable[Answer]) -> dict[str, str]:
    """Rename annotators until, across the files, one name is one person with one spelling.

    Returns the names that stay in doubt, each with the file where the second line of work is.
    """
    members = [member for project in projects for member in _members(project)]
    rulings, answers = _Rulings(projects), list(answers)
    known = {name_key(member.person.name) for member in members}
    for name, _ in answers:
        if name_key(name) not in known:
            raise InputError(f"None of these files has an annotator “{name}”. Check the name.")

    while clash := _first_clash(members, rulings):
        first, second = (rulings.follow(member.person) for member in clash)
        answer = _answer_for(first.name, answers)
        if answer is None:
            raise NameClashError(first.name, *(member.project.name for member in clash))
        if answer[1] is None:
            joined = _Person(min(first.identity, second.identity), first.name)
            rulings.make(first.identity, joined)
            rulings.make(second.identity, joined)
        else:
            answers.remove(answer)
            rulings.make(second.identity, _Person(second.identity, answer[1]))

    # A name that was added but never used gives way, since there is no work to mix.
    ranked = sorted((member.worked, rulings.follow(member.person)) for member in members)
    winners = {name_key(person.name): person for _, person in ranked}
    for project in projects:
        own = [member.person for member in members if member.project is project]
        _rename(project, {one: winners[name_key(rulings.follow(one).name)] for one in own})
    _follow_splits(projects, winners)
    return _split_parted(projects, answers, winners)


def _follow_splits(projects: Sequence[Project], people: dict[str, _Person]) -> None:
    """The second person of a name may have carried on in their file, still under that name."""
    sql = "SELECT value FROM documents WHERE name GLOB ? || '*'"
    splits = {value for one in projects for (value,) in one.database.rows(sql, [_SPLIT])}
    for names in map(json.loads, sorted(splits)):
        old, new = (people.get(name_key(name)) for name in names)
        for stale, told in permutations(projects, 2):
            if old and new and _done_by(stale, old) & _done_by(told, new):
                _split(stale, old, new, _done_by(told, old))


def _split_parted(
    projects: Sequence[Project], answers: list[Answer], people: dict[str, _Person]
) -> dict[str, str]:
    """A name that came with a copy is one person, unless the user says that two took it up."""
    doubts = {}
    for name, project in list(_parted(projects)):
        answer = _answer_for(name, answers)
        if answer is None:
            doubts[name] = project.name
        elif new := answer[1]:
            answers.remove(answer)
            old = people[name_key(name)]
            second = people.setdefault(name_key(new), _Person(content_id(old.identity, new), new))
            earlier = projects[: projects.index(project)]
            _split(project, old, second, {one for p in earlier for one in _done_by(p, old)})
            names = json.dumps([name_key(name), name_key(new)], ensure_ascii=False)
            projects[0].database.run(
                "INSERT OR IGNORE INTO documents VALUES (?, ?, ?)", [_SPLIT + names, names, OLDEST]
            )
    for name, new in answers:
        if new and name_key(new) not in people:
            raise InputError(
                f"There is no second “{name}” to call “{new}”: these files hold one line of work "
                "under that name. Merge without renaming."
            )
    return doubts


def _split(project: Project, old: _Person, new: _Person, kept: Collection[str]) -> None:
    """The file passes to the second person, but for the first's entries that it was copied with."""
    database, names = project.database, {"old": old.name, "new": new.name}
    (first,) = database.rows("SELECT * FROM annotators WHERE name = :old", names)
    _rename(project, {old: new})
    database.run("INSERT INTO annotators VALUES (?, ?, ?, ?, ?)", first)
    for table, key in (("entries", "stamp"), ("chain_entries", "id")):
        database.run(
            f"UPDATE {table} SET actor = :old, owner = iif(owner = '', '', :old) "
            f"WHERE {key} IN (SELECT value FROM json_each(:kept))",
            names | {"kept": json.dumps(list(kept))},
        )
    database.run(
        "UPDATE steps SET actor = :old WHERE id IN (SELECT step FROM entries WHERE actor = :old)",
        names,
    )
    project.history.digest()
    for name in names.values():
        project.gold_chains.rename(name, name)  # works out afresh which entry counts


def _done_by(project: Project, person: _Person) -> set[str]:
    return {one for (one,) in project.database.rows(_DONE_BY, [person.name])}


def _parted(projects: Sequence[Project]) -> Iterator[tuple[str, Project]]:
    """Each name under which a file has new work, while it lacks some from the files before it."""
    seen: dict[str, tuple[str, str]] = {}
    for project in projects:
        own = {stamp: (owner, item) for stamp, owner, item in project.database.rows(_WORK)}
        ahead = {own[stamp][0] for stamp in own.keys() - seen.keys()}
        lacking = [seen[stamp] for stamp in seen.keys() - own.keys() if seen[stamp][0] in ahead]
        # A pack also lacks the work on matches that it does not hold.
        held = {one for (one,) in project.database.rows(_HELD)} if lacking else set()
        for name in sorted({owner for owner, item in lacking if item in held}):
            yield name, project
        seen = own | seen


def _answer_for(name: str, answers: list[Answer]) -> Answer | None:
    return next((one for one in answers if name_key(one[0]) == name_key(name)), None)


class _Rulings:
    """The user's answers. They are kept in the project, so that none is asked for twice."""

    def __init__(self, projects: Sequence[Project]) -> None:
        self._project = projects[0]
        sql = "SELECT stamp, name, value FROM documents WHERE name LIKE ? || '%'"
        rows = sorted(row for one in projects for row in one.database.rows(sql, [RULING]))
        self._newest = rows[-1][0] if rows else None
        self._made = {
            name.removeprefix(RULING): _Person(*json.loads(value)) for _, name, value in rows
        }

    def follow(self, person: _Person) -> _Person:
        """A ruling leads to a lower identity or stays put, so this ends."""
        while (ruled := self._made.get(person.identity, person)).identity < person.identity:
            person = ruled
        return ruled

    def make(self, identity: str, person: _Person) -> None:
        self._made[identity], self._newest = person, stamp_after(self._newest)
        self._project.database.run(
            "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)",
            [RULING + identity, json.dumps(person, ensure_ascii=False), self._newest],
        )


def _members(project: Project) -> list[_Member]:
    owners = {name for (name,) in project.database.rows("SELECT DISTINCT owner FROM latest")}
    owners.update(project.gold_chains.annotators())
    rows = project.database.rows("SELECT identity, name FROM annotators ORDER BY name")
    return [_Member(project, _Person(*row), row[1] in owners) for row in rows]


def _first_clash(members: list[_Member], rulings: _Rulings) -> list[_Member] | None:
    namesakes: defaultdict[str, dict[str, _Member]] = defaultdict(dict)
    for member in members:
        if member.worked:
            person = rulings.follow(member.person)
            namesakes[name_key(person.name)].setdefault(person.identity, member)
    return next((list(one.values())[:2] for one in namesakes.values() if len(one) > 1), None)


def _rename(project: Project, wanted: dict[_Person, _Person]) -> None:
    moves = {old: new for old, new in wanted.items() if old.name != new.name}
    # By way of a name that nobody can have, in case one takes the name that another leaves.
    for old in moves:
        move_work(project.database, old.name, f"|{old.identity}")
    for old, new in moves.items():
        move_work(project.database, f"|{old.identity}", new.name)
    project.database.run_many(
        "UPDATE annotators SET identity = ?1 WHERE name = ?2 AND identity != ?1", wanted.values()
    )
    if moves:
        project.history.digest()
