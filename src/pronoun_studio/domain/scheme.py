"""Label schemes. History stores a choice's id, so its name and key can change freely."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from pronoun_studio.domain.labels import STANDARD_ATTRIBUTES, Label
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
_COLUMNS = re.compile(
    r"(?:id|task|token|text|start|end|context|type|(?:post|source|thread|parent|match|item)id|item"
    r"|permalink|subreddit|createdutc|finder|basis|collapsed|hostile|deleted|split|bulk|suggested"
    r"|skipped|annotator(?:id)?|rater|coder|gold|adjudicated|note|comment|remark|matche|question"
    r"|answer|token(?:start|end)|suggestion|confidence|probabilitie|reason|annotationid|createdat"
    r"|updatedat|leadtime|created|goldid|rowid|oid|span|accept|round|vote|voteshare|thread|excerptstart"
    r"|(?:label|verdict|independent).*|.*label)s?"
)
"""What exports, imports and JSON hold beside attributes, without hyphens and underscores."""


@dataclass(frozen=True, slots=True)
class Choice:
    """A label, or a value of an attribute, that an annotator can give, with its key."""

    id: str
    name: str
    key: str
    description: str = ""
    collapses_to: str = ""
    """The coarser class that a label falls under, if the task has one."""
    takes_details: bool = True
    """Whether the attributes apply to a label."""


@dataclass(frozen=True)
class Scheme:
    """A task's question, guidelines and choices."""

    task: str
    title: str
    question: str
    guidelines: str
    choices: Mapping[str, tuple[Choice, ...]]
    """The labels under "label", and the values of each attribute under its name."""
    retired: Mapping[str, str | None] = field(default_factory=dict)
    """For each removed "aspect:id", the id that its items went to, or None if they lost it."""

    def names(self, aspect: str) -> list[str]:
        """The names of the labels, or of an attribute's values."""
        return [choice.name for choice in self.choices.get(aspect, ())]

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

    def find(self, aspect: str, name: str) -> Choice:
        """The choice of that name, in any letter case. An unknown name is an error."""
        for choice in self.choices.get(aspect, ()):
            if choice.name.casefold() == name.strip().casefold():
                return choice
        remedy = "Leave it out."
        if known := self.names(aspect):
            remedy = f"Choose from: {', '.join(known)}."
        elif self.attributes:
            remedy = f"Its attributes are: {', '.join(self.attributes)}."
        raise InputError(f"The {self.task} task has no {aspect} “{name}”. {remedy}")

    def to_ids(self, label: Label) -> Label:
        """Check a label given by names, and return it as it is stored."""
        main = self.find("label", label.label)
        ids = {a.lower(): self.find(a.lower(), name).id for a, name in label.attributes.items()}
        if "label" in ids:
            raise InputError("“label” is not an attribute. Leave it out.")
        if ids and not main.takes_details:
            raise InputError(f"“{main.name}” takes no {' or '.join(self.attributes)}. Give none.")
        return self.in_order(replace(label, label=main.id, attributes=ids))

    def in_order(self, label: Label) -> Label:
        """The label with its attributes in the scheme's order."""
        given = label.attributes
        return replace(label, attributes={a: given[a] for a in self.choices if a in given})

    def to_names(self, stored: Label) -> Label | None:
        """Read a stored label in today's names. None if its label was removed outright."""
        if not (main := self._current("label", stored.label)):
            return None
        values = {name: self._current(name, stored.get(name)) for name in self.attributes}
        names = {name: value.name for name, value in values.items() if value and main.takes_details}
        return replace(stored, label=main.name, attributes=names)

    def _current(self, aspect: str, choice_id: str | None) -> Choice | None:
        for _ in self.retired:  # bounded, since a damaged scheme may move items in a circle
            if choice_id is None or f"{aspect}:{choice_id}" not in self.retired:
                break
            choice_id = self.retired[f"{aspect}:{choice_id}"]
        return next((choice for choice in self.choices[aspect] if choice.id == choice_id), None)

    def with_choices(self, aspect: str, choices: Iterable[Choice]) -> Self:
        """A copy with these choices for one aspect."""
        return replace(self, choices={**self.choices, aspect: tuple(choices)})

    def with_edit(
        self, aspect: str, name: str, *, new_name: str | None = None, key: str | None = None
    ) -> Self:
        """A copy in which the choice `name` has a new name or key."""
        old = self.find(aspect, name)
        name = old.name if new_name is None else new_name.strip()
        new = replace(old, name=name, key=old.key if key is None else key)
        return self.with_choices(aspect, (new if c is old else c for c in self.choices[aspect]))

    def without(self, aspect: str, name: str) -> Self:
        """A copy that lacks the choice `name`."""
        old = self.find(aspect, name)
        return self.with_choices(aspect, (c for c in self.choices[aspect] if c is not old))

    def with_keys(self) -> Self:
        """A copy in which every choice has a key: digits for labels, a row for each attribute."""
        taken = {*RESERVED_KEYS, *(c.key.lower() for group in self.choices.values() for c in group)}
        scheme = self
        for aspect, choices in self.choices.items():
            rows: tuple[str, ...] = _KEY_ROWS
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
        _check_attributes(self.attributes)
        owners = dict(RESERVED_KEYS)
        for aspect in self.aspects:
            names: set[str] = set()
            for choice in self.choices[aspect]:
                if not choice.name.strip():
                    what = "label" if aspect == "label" else f"value of {aspect}"
                    raise InputError(f"Every {what} needs a name.")
                if choice.name.casefold() in names:
                    raise InputError(f"The {aspect} “{choice.name}” is there twice. Rename one.")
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
        """Read `as_dict`'s output, or a user's edit of it. An unknown key is an error."""
        try:
            _refuse_unknown(data, cls, "The scheme")
            groups = {"label": data["choices"]["label"], **data["choices"]}
            choices = {aspect: _read_choices(aspect, group) for aspect, group in groups.items()}
            texts = (_text(data.get(key, "")) for key in ("title", "question", "guidelines"))
            task, (title, question, guidelines) = _text(data["task"]), texts
            return cls(task, title, question, guidelines, choices, dict(data.get("retired", {})))
        except KeyError as error:
            raise InputError(f"The scheme lacks {error}. Start from a saved scheme.") from error
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(f"This is not a scheme: {error}. Start from a saved one.") from error


def _check_name(name: str, of: str) -> None:
    if not _NAME.fullmatch(name):
        fault = f"“{name[:60]}” cannot name {of}." if name else f"Give {of} a name."
        raise InputError(f"{fault} Use up to 40 letters, digits, hyphens and underscores.")


def _check_attributes(names: Collection[str]) -> None:
    """Each becomes a column, and its plural the column of every annotator's values."""
    columns = {column: name for name in STANDARD_ATTRIBUTES for column in (name, f"{name}s")}
    for name in names:
        _check_name(name, "an attribute")
        bare = re.sub(r"[-_]", "", name)
        if _COLUMNS.fullmatch(bare):
            raise InputError(
                f"Exports have a column like “{name}” already. Give the attribute another name."
            )
        for column in (bare, f"{bare}s"):
            if (other := columns.setdefault(column, name)) != name:
                raise InputError(f"“{name}” would share a column with “{other}”. Rename it.")


def _refuse_unknown(data: Mapping[str, Any], record: type, where: str) -> None:
    known = [key.name for key in fields(record)]
    if unknown := [f"“{key[:40]}”" for key in data.keys() - set(known)]:
        raise InputError(
            f"{where} has {', '.join(sorted(unknown))}, which a project cannot keep. The keys are: "
            f"{', '.join(known)}. An attribute is a further list under the scheme’s “choices”."
        )


def _read_choices(aspect: str, group: object) -> tuple[Choice, ...]:
    """A choice may be just its name."""
    if not isinstance(group, list | tuple):
        raise TypeError(f"“{aspect[:40]}” is not a list of choices")
    choices = []
    for data in (given if isinstance(given, dict) else {"name": given} for given in group):
        name = _text(data["name"]).strip()
        _refuse_unknown(data, Choice, f"The {aspect[:40]} “{name[:40]}”")
        texts = (_text(data.get(key, "")) for key in ("id", "key", "description", "collapses_to"))
        choice_id, key, description, collapses_to = texts
        if (takes := data.get("takes_details", True)) not in (True, False, "true", "false"):
            raise TypeError(f"“takes_details” of “{name[:40]}” is neither true nor false")
        takes_details = takes in (True, "true")
        choices.append(Choice(choice_id, name, key, description, collapses_to, takes_details))
    return tuple(choices)


def _text(value: object) -> str:
    if not isinstance(value, str | int):
        raise TypeError(f"expected text, found {json.dumps(value)[:40]}")
    return str(value)


def default_scheme(task: str) -> Scheme:
    """The scheme that ships for a task, from resources/schemes."""
    data = json.loads(read_resource("schemes", f"{task}.json"))
    return Scheme.from_dict({**data, "guidelines": read_resource("schemes", f"{task}.md")})
