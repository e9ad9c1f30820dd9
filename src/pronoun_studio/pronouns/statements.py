"""Reads statements of who uses which pronouns: "Sam=xe/xem, Jo, the pilot=she/they".

A comma may stand between one person's names, between their sets, or between two people.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import regex

from pronoun_studio.domain.text import storable
from pronoun_studio.pronouns.parsing import parse, parse_without_asking
from pronoun_studio.pronouns.people import Entry, Person, clean_names
from pronoun_studio.pronouns.readings import ADDRESS
from pronoun_studio.pronouns.sets import STEM_KINDS, PronounSet, SetIndex
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line

# Brackets and addresses are passed over, since they may hold any of these marks.
_OUTSIDE = rf"(?i)(?:\([^()=]*\)|\[[^\[\]=]*\]|{ADDRESS})(*SKIP)(*FAIL)|"
_BREAK = _OUTSIDE + r"[;\r\n]"
_EQUALS = _OUTSIDE + "="
_JOINT = _OUTSIDE + r"(?:[,&+|]|\.\s|\sand\s)(?:\s*and\s)?"
_SPACE = _OUTSIDE + r"\s*/\s*(*SKIP)(*FAIL)|\s+"
_ANOTHER_NAME = r"\s(?:and|&)\s+(?=\p{Lu})"
_LONGEST = 2000


class StatementReader:
    """Reads statements, knowing `sets`. `find` gives the project's person of a name, or None."""

    def __init__(self, sets: Sequence[PronounSet], find: Callable[[str], Person | None]) -> None:
        self._sets, self._find = SetIndex(sets), find
        self._forms = {form for own in sets if own.kind not in STEM_KINDS for form in own.key}

    def read(self, text: str) -> list[Person]:
        """Everyone whom the text speaks of. Semicolons and line ends always part two people."""
        lines = filter(str.strip, regex.split(_BREAK, storable(text)))
        return [person for line in lines for person in self._read_line(line.strip())]

    def _read_line(self, line: str) -> Iterator[Person]:
        if len(line) > _LONGEST:
            raise InputError(f"That is too long for a statement: {_LONGEST:,} characters at most.")
        *parts, last = regex.split(_EQUALS, line)
        last, listed = self._without_listed(last, is_stated=bool(parts))
        called, *middle = parts or [""]
        if self._has_pronouns(called) and regex.search(_JOINT, called):  # it/its, Sam=xe/xem
            called, middle = "", parts
        for part in middle:
            stated, following = self._cut(called, part)
            yield from self._people(called, stated)
            called = following
        if parts or last:
            yield from self._people(called, last)
        yield from listed

    def _without_listed(self, text: str, *, is_stated: bool) -> tuple[str, list[Person]]:
        """Takes the project's people off the end, as in "xe/xem, Wren and Kit"."""
        if not is_stated and (person := self._find(text)):
            return "", [person]
        for joint in regex.finditer(_JOINT, text):
            name = text[joint.end() :].strip()
            if not self._has_pronouns(f"{name},") and (person := self._find(name)):
                rest, people = self._without_listed(text[: joint.start()], is_stated=is_stated)
                return rest, [*people, person]
        return text, []

    def _cut(self, called: str, text: str) -> tuple[str, str]:
        """What stands between two equals signs: one person's pronouns, then the next's names."""
        joints = [*regex.finditer(_JOINT, text)] or [*regex.finditer(_SPACE, text.rstrip())]
        joints = [joint for joint in joints if text[joint.end() :].strip()]
        fitting = [joint for joint in joints if self._is_readable(called, text[: joint.start()])]
        if not fitting or self._has_pronouns(text[fitting[-1].end() :]):
            if joints:
                self._people(called, text[: joints[-1].start()])  # for its more exact error
            raise _unclear(text)
        for earlier, later in pairwise(fitting):
            between = text[earlier.end() : later.start()].strip()
            if between[:1].isupper() and "/" not in between:  # in "she, Fae, Jo=", a name or a set
                raise _unclear(text)
        return text[: fitting[-1].start()], text[fitting[-1].end() :]

    def _has_pronouns(self, called: str) -> bool:
        """Whether what should be names holds a set. The last may be such as "her brother"."""
        *others, last = regex.split(_JOINT, called)
        words = [word for name in others for word in name.split()]
        if any("/" in word or word in self._forms for word in words):
            return True
        return "/" in last and any(entry.pronouns for entry in parse(last, self._sets).entries)

    def _is_readable(self, called: str, stated: str) -> bool:
        try:
            self._entries(called.split(","), stated)
        except InputError:
            return False
        return True

    def _people(self, called: str, stated: str) -> list[Person]:
        """Several, where they share a statement: "Sam and Maria=she/her"."""
        people = []
        for own in regex.split(_ANOTHER_NAME, called):
            names = clean_names(own.split(",")) if own.strip() else ()
            try:
                person = Person(names, self._entries(names, stated))
            except InputError as error:
                typed = f"{called.strip()}={stated.strip()}".removeprefix("=")
                raise InputError(f"“{one_line(typed)[:60]}”: {error}") from None
            self._check_names(person)
            people.append(person)
        return people

    def _check_names(self, person: Person) -> None:
        """In "Wren, Sam=xe/xem", the project's Wren may well be someone else."""
        for name in person.names[:-1]:
            known, last = self._find(name), person.names[-1]
            is_other = known and last not in known.names and known.entries != person.entries
            if is_other and last[0].isupper():
                raise InputError(
                    f"Is {last} another name of the project’s {name}? If not, put a semicolon "
                    "between them. If so, add that name to the person."
                )

    def _entries(self, names: Sequence[str], stated: str) -> tuple[Entry, ...]:
        names = [name.strip() for name in names]
        return parse_without_asking(stated.strip(), self._sets, names, in_statement=True)


def _unclear(text: str) -> InputError:
    return InputError(
        f"In “{one_line(text).strip()[:60]}”, it is not clear where one person’s pronouns end and "
        "the next one’s name begins. Put a semicolon there: Sam=xe/xem; Maria=she/her."
    )
