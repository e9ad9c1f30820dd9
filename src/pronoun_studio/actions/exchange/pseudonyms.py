"""The names under which annotators and adjudicators can go out."""

import re
from collections import Counter
from functools import cached_property
from itertools import count

from pronoun_studio.domain.ids import draw
from pronoun_studio.domain.names import name_key
from pronoun_studio.english.lexicon import is_function_word
from pronoun_studio.store.project import Project
from pronoun_studio.store.provenance import secrets_of
from pronoun_studio.tasks import TASKS

_SEVERAL = "[annotator]"
_PART = re.compile(r"(?!Annotator|Simulated)[^\W\d_]{3,}")


class Pseudonyms:
    """Each is drawn from a random value of its owner's, so nobody else's coming changes it."""

    def __init__(self, project: Project) -> None:
        self.key: dict[str, str] = {}
        """Each person's pseudonym, by their name."""
        for name, secret in sorted(secrets_of(project.database).items()):
            choices = (f"Annotator {10_000 + int(draw(secret, n) * 90_000)}" for n in count())
            self.key[name] = next(each for each in choices if each not in self.key.values())

    def owner(self, name: str) -> str:
        """Whose pseudonym a name is. Any other name stays as it is."""
        return next((n for n, own in self.key.items() if name_key(own) == name_key(name)), name)

    def in_text(self, text: str) -> str:
        """The text with pseudonyms for the names.

        A line of the guidelines that ship stays, since a change to it would tell whose name it has.
        """
        lines = text.split("\n")
        return "\n".join(line if line in self._public else self._in_line(line) for line in lines)

    def _in_line(self, line: str) -> str:
        def replacement(name: re.Match[str]) -> str:
            is_a_word = name[0].islower() and is_function_word(name[0]) and name[0] not in self.key
            return name[0] if is_a_word else self._spellings.get(name[0].casefold(), _SEVERAL)

        return self._pattern.sub(replacement, line)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Whole names, and each capitalised part of one. A lone letter or a number is no name."""
        parts = [
            (part.casefold(), own)
            for name, own in self.key.items()
            for part in set(re.split(r"[\s,-]+", name))
            if part[:1].isupper() and _PART.fullmatch(part)
        ]
        uses = Counter(part for part, _ in parts)
        names = {n.casefold(): own for n, own in self.key.items() if n[1:] and not n.isdigit()}
        return {part: own if uses[part] == 1 else _SEVERAL for part, own in parts} | names

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        # Folding changes some letters, such as ß. Scripts without capitals often have no spaces.
        names = {*self._spellings, *(n for n in self.key if n.casefold() in self._spellings)}
        forms = [
            re.escape(n) if n.lower() == n.upper() else rf"(?<![^\W_]){re.escape(n)}(?![^\W_])"
            for n in sorted(names, key=len, reverse=True)
        ]
        return re.compile("|".join(forms) or "(?!)", re.IGNORECASE)

    @cached_property
    def _public(self) -> set[str]:
        return {line for task in TASKS for line in task.scheme.guidelines.split("\n")}
