"""A project's settings, schemes, rounds and annotators."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.labels import Annotator
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.domain.settings import Settings
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.database import Tables
from pronoun_studio.store.logical_clock import OLDEST, stamp_after

PACK, PACKED, IDENTITY = "pack", "packed", "identity"
SEALED_LATE = "sealed late"
"""Says that rounds had ended, or verdicts been given, before the format had seals."""
_SETTING, _SCHEME, _ENDED = "setting:", "scheme:", "ended:"
_FIRST_TASKS = ("neopronoun", "it", "they")
"""Those that ship, which a project lists first."""
_DEFAULT = "0"
"""The stamp of what every project starts with."""


class Setup(Tables):
    """Reads and writes what a project has besides posts and labels."""

    def write_defaults(self, schemes: Iterable[Scheme]) -> None:
        """Start a project with its own copy of the defaults, which no later release changes."""
        with self._database.transaction():
            self.save(IDENTITY, secrets.token_hex(8))
            self.save_settings(Settings())
            self._database.run("UPDATE documents SET stamp = ?", [_DEFAULT])
            for scheme in schemes:
                self.add_task(scheme)

    def add_task(self, scheme: Scheme) -> None:
        """Store a new task's default scheme. In a merge, it gives way to any edit of it."""
        task, run = scheme.task, self._database.run
        with self._database.transaction():
            self.save_scheme(scheme)
            names = (_SCHEME + task, f"guidelines:{task}")
            run("UPDATE documents SET stamp = ? WHERE name IN (?, ?)", [_DEFAULT, *names])
            run("UPDATE guidelines SET stamp = ? WHERE task = ?", [_DEFAULT, task])

    def has_default(self, task: str) -> bool:
        """Whether a task's scheme and guidelines are still those that it was installed with."""
        sql = "SELECT min(stamp = ?) FROM documents WHERE name IN (?, ?)"
        return bool(self._database.value(sql, [_DEFAULT, _SCHEME + task, f"guidelines:{task}"]))

    def settings(self) -> Settings:
        """The settings in force."""
        stored = self.documents(_SETTING)
        return Settings.from_dict({name: json.loads(value) for name, value, _ in stored})

    def save_settings(self, settings: Settings) -> None:
        """Store each setting apart, so that a merge keeps the latest change of each."""
        with self._database.transaction():
            for name, value in asdict(settings).items():
                self.save(_SETTING + name, value)

    def tasks(self) -> list[str]:
        """The names of the project's tasks, in the order that menus show them."""
        names = [name for name, _, _ in self.documents(_SCHEME)]
        return [name for name in dict.fromkeys((*_FIRST_TASKS, *names)) if name in names]

    def scheme(self, task: str) -> Scheme:
        """A task's scheme, with the guidelines in force."""
        if not (document := self._document(_SCHEME + task)):
            choices = ", ".join(self.tasks())
            raise InputError(f"The project has no task “{task}”. Choose from: {choices}.")
        sql = "SELECT text FROM guidelines WHERE task = ? AND version = ?"
        guidelines = self._database.value(sql, [task, self._name(f"guidelines:{task}")])
        return _parse_scheme(document, guidelines)

    def save_scheme(self, scheme: Scheme) -> None:
        """Replace a task's scheme. Earlier versions of its guidelines are kept."""
        task, version = scheme.task, content_id(scheme.guidelines)[:8]
        with self._database.transaction():
            self.save(_SCHEME + task, scheme.as_dict() | {"guidelines": ""})
            self.save(f"guidelines:{task}", version)
            self._database.run(
                "INSERT OR IGNORE INTO guidelines VALUES (?, ?, ?, ?)",
                [task, version, scheme.guidelines, self.new_stamp("guidelines")],
            )

    def guidelines(self, task: str) -> dict[str, str]:
        """The text of each version of a task's guidelines, the oldest first."""
        sql = "SELECT version, text FROM guidelines WHERE task = ? ORDER BY stamp, version"
        return dict(self._database.rows(sql, [task]))

    def guidelines_in_force(self) -> dict[str, str]:
        """The current version of each task's guidelines."""
        return {task: self._name(f"guidelines:{task}") for task in self.tasks()}

    def round(self) -> str:
        """The name of the round that labels now go to. Empty before the first."""
        return self.started_round() or self.first_round()

    def started_round(self) -> str:
        """The name of the round that was started last, if any."""
        return self._name("round")

    def first_round(self) -> str:
        """What the labels from before any round have since been named."""
        return self._name("first round")

    def name_first_round(self, name: str) -> None:
        """Name the labels that were given before any round."""
        self.save("first round", name)

    def rounds(self) -> list[str]:
        """The names of the rounds, in the order that they were started."""
        return self._database.column("SELECT name FROM rounds ORDER BY stamp")

    def start_round(self, name: str) -> None:
        """Make that round the one that labels go to. The one that ends keeps its schemes."""
        with self._database.transaction():
            for task in self.tasks() if name != self.round() else ():
                kept = json.loads(self._document(_SCHEME + task))
                self.save(f"{_ENDED}{task}:{self.started_round().casefold()}", kept)
            sql = "INSERT OR IGNORE INTO rounds VALUES (?, ?)"
            self._database.run(sql, [name, self.new_stamp("rounds")])
            self.save("round", name)

    def scheme_of_round(self, task: str, round_name: str) -> Scheme:
        """A task's scheme as it was when a round ended, or else as it is now."""
        name = round_name.casefold()
        names = (name, "") if name == self.first_round().casefold() else (name,)
        kept = filter(None, (self._document(f"{_ENDED}{task}:{each}") for each in names))
        if name != self.round().casefold() and (document := next(kept, None)):
            return _parse_scheme(document, "")
        return self.scheme(task)

    def has_note(self, name: str) -> bool:
        """Whether `note` has stored that fact."""
        return bool(self._document(name))

    def note_plan(self, task: str) -> None:
        """Record how the task's queue is drawn now, for the data card. A pack draws nothing."""
        if not self.pack_owner():
            settings = self.settings()
            plan = {
                "round": self.started_round(),
                "overlap": settings.overlap,
                "seed": settings.seed,
            }
            self.note(
                f"plan:{task}:{content_id(plan := plan | asdict(settings.sample(task)))}", plan
            )

    def plans(self, task: str) -> list[dict[str, Any]]:
        """Each way that the task's queue was drawn while labels were given or packs written."""
        plans = [json.loads(value) for _, value, _ in self.documents(f"plan:{task}:")]
        return [plan | {"round": plan["round"] or self.first_round()} for plan in plans]

    def note(self, name: str, fact: object) -> None:
        """Store a named fact as JSON, unless it is there. It is the same in every copy."""
        sql = "INSERT OR IGNORE INTO documents VALUES (?, ?, ?)"
        self._database.run(sql, [name, json.dumps(fact, ensure_ascii=False), OLDEST])

    def identity(self) -> str:
        """A random id of the project, which its copies keep. Packs and format 1 have none."""
        return self._name(IDENTITY)

    def pack_owner(self) -> str | None:
        """The annotator for whom this file was written, if it is a pack."""
        return self._name(PACK) or None

    def annotators(self) -> list[Annotator]:
        """Every annotator, by name."""
        rows = self._database.rows("SELECT name, simulated, active FROM annotators ORDER BY name")
        return [Annotator(name, bool(simulated), bool(active)) for name, simulated, active in rows]

    def save_annotator(self, annotator: Annotator) -> None:
        """Add an annotator, or update the one of that name."""
        with self._database.transaction():
            self._database.run(
                "INSERT INTO annotators VALUES (:name, :simulated, :active, :identity, :stamp) "
                "ON CONFLICT (name) DO UPDATE SET simulated = :simulated, active = :active, "
                "stamp = :stamp WHERE (simulated, active) != (:simulated, :active)",
                asdict(annotator)
                | {"identity": secrets.token_hex(8), "stamp": self.new_stamp("annotators")},
            )

    def save(self, name: str, value: object) -> None:
        """Store a named value as JSON. One that is set in a pack gives way to the lead's."""
        with self._database.transaction():
            stamp = OLDEST if self.pack_owner() else self.new_stamp("documents")
            self._database.run(
                "INSERT INTO documents VALUES (:name, :value, :stamp) ON CONFLICT (name) "
                "DO UPDATE SET value = :value, stamp = :stamp WHERE value != :value",
                {"name": name, "value": json.dumps(value, ensure_ascii=False), "stamp": stamp},
            )

    def overwrite(self, name: str, value: object, stamp: str) -> None:
        """Store a named value as JSON, under the given stamp."""
        sql = "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)"
        self._database.run(sql, [name, json.dumps(value, ensure_ascii=False), stamp])

    def documents(self, prefix: str) -> list[tuple[str, str, str]]:
        """The rest of the name, the JSON and the stamp of each value whose name has a prefix."""
        sql = "SELECT substr(name, ?), value, stamp FROM documents WHERE name GLOB ? ORDER BY name"
        return self._database.rows(sql, [len(prefix) + 1, f"{prefix}*"])

    def _document(self, name: str) -> str:
        return self._database.value("SELECT value FROM documents WHERE name = ?", [name]) or ""

    def _name(self, document: str) -> str:
        return str(json.loads(self._document(document) or '""'))

    def new_stamp(self, table: str) -> str:
        """A stamp above all that a table has."""
        return stamp_after(self._database.value(f"SELECT max(stamp) FROM {table}"))


@lru_cache(maxsize=8)
def _parse_scheme(document: str, guidelines: str) -> Scheme:
    """Cached because every key press reads the scheme, which another program may have changed."""
    return Scheme.from_dict(json.loads(document) | {"guidelines": guidelines})
