"""Telling whether one name in several files is one person, and remembering what the user said."""

import heapq
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, permutations
from operator import itemgetter
from typing import NamedTuple

from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.names import name_key
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.database import GIVEN, given
from pronoun_studio.store.logical_clock import OLDEST, stamp_after
from pronoun_studio.store.project import Project
from pronoun_studio.store.renaming import RULING, move_work

_SPLIT = "split:"
_WORK = (
    "SELECT stamp, ?, owner, match FROM entries WHERE owner != '' AND field != 'asked' "
    "ORDER BY stamp",
    "SELECT id, ?, owner, document FROM chain_entries WHERE owner != '' ORDER BY id",
)
_DONE_BY = """
    SELECT stamp FROM entries WHERE actor = ?1
    UNION ALL SELECT id FROM chain_entries WHERE actor = ?1
"""
_HOLDS = "SELECT 1 FROM matches WHERE id = ?1 UNION ALL SELECT 1 FROM chain_documents WHERE id = ?1"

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
        _rename(project, {old: winners[name_key(rulings.follow(old).name)] for old in own})
    _follow_splits(projects, winners)
    return _split_parted(projects, answers, winners)


def _follow_splits(projects: Sequence[Project], people: dict[str, _Person]) -> None:
    """The second person of a name may have carried on in their file, still under that name."""
    splits = {value for file in projects for _, value, _ in file.setup.documents(_SPLIT)}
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
    for name, project in _parted(projects):
        answer = _answer_for(name, answers)
        if answer is None:
            doubts[name] = project.name
        elif new := answer[1]:
            answers.remove(answer)
            old = people[name_key(name)]
            second = people.setdefault(name_key(new), _Person(content_id(old.identity, new), new))
            earlier = projects[: projects.index(project)]
            _split(project, old, second, {e for file in earlier for e in _done_by(file, old)})
            keys = [name_key(name), name_key(new)]
            projects[0].setup.overwrite(_SPLIT + json.dumps(keys, ensure_ascii=False), keys, OLDEST)
    for name, new in answers:
        if new and name_key(new) not in people:
            raise InputError(
                f"There is no second “{name}” to call “{new}”: these files hold one line of work "
                "under that name. Merge without renaming."
            )
    return doubts


def _split(project: Project, old: _Person, new: _Person, kept: Collection[str]) -> None:
    """The file passes to the second person, but for the first's entries that it was copied with."""
    database = project.database
    first = database.row("SELECT * FROM annotators WHERE name = ?", [old.name])
    _rename(project, {old: new})
    database.run("INSERT INTO annotators VALUES (?, ?, ?, ?, ?)", first)
    for table, key in (("entries", "stamp"), ("chain_entries", "id")):
        database.run(
            f"UPDATE {table} SET actor = :old, owner = iif(owner = '', '', :old) "
            f"WHERE {key} IN {GIVEN}",
            given(kept, old=old.name),
        )
    sql = "UPDATE steps SET actor = ?1 WHERE id IN (SELECT step FROM entries WHERE actor = ?1)"
    database.run(sql, [old.name])
    project.history.digest()
    for name in (old.name, new.name):
        project.gold_chains.history.rename(name, name)  # works out afresh which entry counts


def _done_by(project: Project, person: _Person) -> set[str]:
    return set(project.database.column(_DONE_BY, [person.name]))


def _parted(projects: Sequence[Project]) -> list[tuple[str, Project]]:
    """Each name under which a file has new work, while it lacks some from the files before it."""
    ahead: defaultdict[str, set[int]] = defaultdict(set)
    for holders, owner, _ in _all_work(projects):
        ahead[owner].add(holders[0])
    parted = set()
    for holders, owner, item in _all_work(projects):
        for file in ahead[owner].difference(holders):
            # A pack also lacks the work on matches that it does not hold.
            if file > holders[0] and projects[file].database.value(_HOLDS, [item]):
                ahead[owner].remove(file)
                parted.add((file, owner))
    return [(owner, projects[file]) for file, owner in sorted(parted)]


def _all_work(projects: Sequence[Project]) -> Iterator[tuple[list[int], str, str]]:
    """For each personal entry: which files have it, its owner in the first, and what it is on."""
    for sql in _WORK:
        streams = [project.database.stream(sql, [file]) for file, project in enumerate(projects)]
        for _, same_entry in groupby(heapq.merge(*streams), itemgetter(0)):
            rows = list(same_entry)
            yield [row[1] for row in rows], rows[0][2], rows[0][3]


def _answer_for(name: str, answers: list[Answer]) -> Answer | None:
    return next((answer for answer in answers if name_key(answer[0]) == name_key(name)), None)


class _Rulings:
    """The user's answers. They are kept in the project, so that none is asked for twice."""

    def __init__(self, projects: Sequence[Project]) -> None:
        self._setup = projects[0].setup
        rows = [row for file in projects for row in file.setup.documents(RULING)]
        rows.sort(key=itemgetter(2, 0, 1))  # the oldest first
        self._newest = rows[-1][2] if rows else None
        self._made = {identity: _Person(*json.loads(value)) for identity, value, _ in rows}

    def follow(self, person: _Person) -> _Person:
        """Who the user has said that this is. A ruling never raises an identity, so this ends."""
        while (ruled := self._made.get(person.identity, person)).identity < person.identity:
            person = ruled
        return ruled

    def make(self, identity: str, person: _Person) -> None:
        """Record that the annotator with this identity is that person."""
        self._made[identity], self._newest = person, stamp_after(self._newest)
        self._setup.overwrite(RULING + identity, person, self._newest)


def _members(project: Project) -> list[_Member]:
    owners = set(project.database.column("SELECT DISTINCT owner FROM latest"))
    owners.update(project.gold_chains.annotators())
    rows = project.database.rows("SELECT identity, name FROM annotators ORDER BY name")
    return [_Member(project, _Person(*row), row[1] in owners) for row in rows]


def _first_clash(members: list[_Member], rulings: _Rulings) -> list[_Member] | None:
    by_name: defaultdict[str, dict[str, _Member]] = defaultdict(dict)
    for member in members:
        if member.worked:
            person = rulings.follow(member.person)
            by_name[name_key(person.name)].setdefault(person.identity, member)
    return next(([*same.values()][:2] for same in by_name.values() if len(same) > 1), None)


def _rename(project: Project, wanted: dict[_Person, _Person]) -> None:
    moves = {old: new for old, new in wanted.items() if old.name != new.name}
    # By way of a name that nobody can have, in case one takes the name that another leaves.
    for old in moves:
        move_work(project.database, old.name, f"|{old.identity}")
    for old, new in moves.items():
        move_work(project.database, f"|{old.identity}", new.name)
    sql = "UPDATE annotators SET identity = ?1 WHERE name = ?2 AND identity != ?1"
    project.database.run_many(sql, wanted.values())
    if moves:
        project.history.digest()
