"""Label schemes. History stores a choice's id, so its name and key can change freely."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from pronoun_studio.domain.labels import ASPECTS, Aspect, Label
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.resources import read_resource

RESERVED_KEYS = {
    "b": "labelling in bulk",
    "h": "the hostile flag",
    "m": "adding a match",
    "n": "the note",
    "p": "making a pronoun set",
    "x": "fixing the span",
}
_KEY_ROWS = ("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")
_NAME = re.compile(r"[^\W_][\w-]{0,39}")
"""Of a task or an attribute, which names files and columns too."""


@dataclass(frozen=True, slots=True)
class Choice:
    """One label, kind or case that an annotator can give, with its key."""

    id: str
    name: str
    key: str
    description: str = ""
    collapses_to: str = ""
    """The coarser class that a label falls under, if the task has one."""
    takes_details: bool = True
    """Whether kind and case apply to a label."""


@dataclass(frozen=True)
class Scheme:
    """A task's question, guidelines and choices."""

    task: str
    title: str
    question: str
    guidelines: str
    choices: Mapping[Aspect, tuple[Choice, ...]]
    retired: Mapping[str, str | None] = field(default_factory=dict)
    """For each removed "aspect:id", the id that its items went to, or None if they lost it."""

    def names(self, aspect: Aspect) -> list[str]:
        """The names of the labels, the kinds or the cases."""
        return [choice.name for choice in self.choices[aspect]]

    @property
    def attributes(self) -> tuple[str, ...]:
        """What can be given beside a label, such as kind or stance."""
        return tuple(name for name, values in self.choices.items() if values and name != "label")

    @property
    def aspects(self) -> tuple[str, ...]:
        """The parts of a judgement: "label", and then the attributes."""
        return ("label", *self.attributes)

    @property
    def label_ids(self) -> tuple[str, ...]:
        """The ids of the labels, in order."""
        return tuple(choice.id for choice in self.choices["label"])

    @property
    def collapsed(self) -> dict[str, str]:
        """Each label's coarser class. Empty for a task that has none."""
        labels = self.choices["label"]
        if not any(choice.collapses_to for choice in labels):
            return {}
        return {choice.name: choice.collapses_to or choice.name for choice in labels}

    def find(self, aspect: Aspect, name: str) -> Choice:
        """The choice of that name, in any letter case. An unknown name is an error."""
        for choice in self.choices[aspect]:
            if choice.name.casefold() == name.strip().casefold():
                return choice
        known = ", ".join(self.names(aspect))
        remedy = f"Choose from: {known}." if known else "Leave it out."
        raise InputError(f"The {self.task} task has no {aspect} “{name}”. {remedy}")

    def to_ids(self, label: Label) -> Label:
        """Check a label given by names, and return it as it is stored."""
        main = self.find("label", label.label)
        kind = self.find("kind", label.kind).id if label.kind else None
        case = self.find("case", label.case).id if label.case else None
        if (kind or case) and not main.takes_details:
            raise InputError(f"“{main.name}” takes no kind or case. Leave them out.")
        return replace(label, label=main.id, kind=kind, case=case)

    def to_names(self, stored: Label) -> Label | None:
        """Read a stored label in today's names. None if its label was removed outright."""
        main, kind, case = (self._current(aspect, stored.get(aspect)) for aspect in ASPECTS)
        if main is None:
            return None
        kind_name, case_name = (c.name if c and main.takes_details else None for c in (kind, case))
        return replace(stored, label=main.name, kind=kind_name, case=case_name)

    def _current(self, aspect: Aspect, choice_id: str | None) -> Choice | None:
        while f"{aspect}:{choice_id}" in self.retired:
            choice_id = self.retired[f"{aspect}:{choice_id}"]
        return next((choice for choice in self.choices[aspect] if choice.id == choice_id), None)

    def with_choices(self, aspect: Aspect, choices: Iterable[Choice]) -> Self:
        """A copy with these choices for one aspect."""
        return replace(self, choices={**self.choices, aspect: tuple(choices)})

    def with_edit(
        self, aspect: Aspect, name: str, *, new_name: str | None = None, key: str | None = None
    ) -> Self:
        """A copy in which the choice `name` has a new name or key."""
        old = self.find(aspect, name)
        name = old.name if new_name is None else new_name.strip()
        new = replace(old, name=name, key=old.key if key is None else key)
        return self.with_choices(aspect, (new if c is old else c for c in self.choices[aspect]))

    def without(self, aspect: Aspect, name: str) -> Self:
        """A copy that lacks the choice `name`."""
        old = self.find(aspect, name)
        return self.with_choices(aspect, (c for c in self.choices[aspect] if c is not old))

    def with_keys(self) -> Self:
        """A copy in which every choice has a key: digits for labels, a row for each attribute."""
        taken = {*RESERVED_KEYS, *(c.key.lower() for group in self.choices.values() for c in group)}
        scheme = self
        for aspect, choices in self.choices.items():
            rows = _KEY_ROWS
            if aspect != "label":
                own = {choice.key.lower() for choice in choices}
                others = taken - own - RESERVED_KEYS.keys()
                rows = (*sorted(rows[1:], key=lambda row: not others.isdisjoint(row)), rows[0])
            free = [key for key in "".join(rows) if key not in taken]
            if len(free) < sum(not choice.key for choice in choices):
                most = len(set("".join(rows)) - RESERVED_KEYS.keys())
                raise InputError(f"A task has keys for {most} labels and values. Leave some out.")
            keyed = [c if c.key else replace(c, key=free.pop(0)) for c in choices]
            taken |= {choice.key for choice in keyed}
            scheme = scheme.with_choices(aspect, keyed)
        return scheme

    def check(self) -> None:
        """Refuse a scheme that could not be labelled with."""
        _check_name(self.task, "a task")
        if len(self.choices["label"]) < 2:
            raise InputError("A scheme needs at least two labels.")
        owners = dict(RESERVED_KEYS)
        for aspect in ASPECTS:
            names: set[str] = set()
            for choice in self.choices[aspect]:
                if not choice.name.strip():
                    raise InputError(f"Every {aspect} needs a name.")
                if choice.name.casefold() in names:
                    raise InputError(f"Two {aspect}s are named “{choice.name}”. Rename one.")
                names.add(choice.name.casefold())
                key = choice.key.lower()
                if len(key) != 1 or not key.isalnum():
                    raise InputError(f"Give “{choice.name}” one letter or digit as its key.")
                if key in owners:
                    raise InputError(
                        f"The key {key.upper()} is taken by {owners[key]}. "
                        f"Choose another for “{choice.name}”."
                    )
                owners[key] = f"“{choice.name}”"

    def as_dict(self) -> dict[str, Any]:
        """The scheme as it is stored."""
        return asdict(self)

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Read `as_dict`'s output, or a user's edit of it."""
        try:
            choices = {
                a: tuple(map(_read_choice, c))
                for a, c in (dict.fromkeys(ASPECTS, ()) | data["choices"]).items()
            }
            texts = (_text(data[key]) for key in ("task", "title", "question", "guidelines"))
            task, title, question, guidelines = texts
            return cls(task, title, question, guidelines, choices, dict(data.get("retired", {})))
        except KeyError as error:
            raise InputError(f"The scheme lacks {error}. Start from a saved scheme.") from error
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(f"This is not a scheme: {error}. Start from a saved one.") from error


def _check_name(name: str, of: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"“{name}” cannot name {of}. Use up to 40 letters, digits, hyphens and underscores."
        )


def _read_choice(data: Mapping[str, Any]) -> Choice:
    return Choice(
        id=_text(data.get("id", "")),
        name=_text(data["name"]).strip(),
        key=_text(data["key"]),
        description=_text(data.get("description", "")),
        collapses_to=_text(data.get("collapses_to", "")),
        takes_details=data.get("takes_details", True) not in (False, "false"),
    )


def _text(value: object) -> str:
    if not isinstance(value, str | int):
        raise TypeError(f"expected text, found {json.dumps(value)[:40]}")
    return str(value)


def default_scheme(task: str) -> Scheme:
    """The scheme that ships for a task, from resources/schemes."""
    data = json.loads(read_resource("schemes", f"{task}.json"))
    return Scheme.from_dict({**data, "guidelines": read_resource("schemes", f"{task}.md")})
