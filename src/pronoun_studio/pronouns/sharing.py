"""All that delex-sets knows of a text's sets: which pronouns share one, and who has stated it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from pronoun_studio.domain.detokenize import join_words
from pronoun_studio.domain.documents import Document
from pronoun_studio.pronouns import naming
from pronoun_studio.pronouns.declarations import ANY, find_declarations
from pronoun_studio.pronouns.sets import Case, form_key
from pronoun_studio.pronouns.tagged import Knowledge, Pronoun

_ENDING = re.compile(r"(?<=.)(?:self|selves|'s|s)$")

SetNumbers = frozenset[int]


@dataclass(frozen=True, slots=True)
class Sharing:
    """Sets are numbered as they first occur, so nothing here tells one set from another."""

    numbers: Mapping[int, int]
    """By the pronoun's word."""
    stated: tuple[tuple[tuple[str, ...], SetNumbers | None], ...]
    """Each person's names, and which of the text's sets are theirs. None where any may be."""
    declared: Mapping[int, SetNumbers | None]
    """The same, by the first word of a declaration."""
    blanks: frozenset[int] = frozenset()
    """The words that only hold the place of a pronoun."""

    def person_named(self, mention: Sequence[str]) -> int | None:
        people = [names for names, _ in self.stated]
        return naming.best_fit(join_words([mention])[0], people) if people else None


def sharing_of(document: Document, pronouns: Iterable[Pronoun], knowledge: Knowledge) -> Sharing:
    words = document.words
    declarations = find_declarations(words, knowledge.all_sets)
    unread = {at for (first, last), _ in declarations for at in range(first, last + 1)}
    groups: list[_Group] = []
    numbers, blanks = {}, set()
    for pronoun in pronouns:
        if (document.key, document.spans[pronoun.word].start) in knowledge.blanks:
            blanks.add(pronoun.word)
        elif pronoun.origin != "other" and pronoun.word not in unread:
            numbers[pronoun.word] = _join(groups, pronoun, form_key(words[pronoun.word]))

    def having(forms: Collection[str]) -> SetNumbers:
        return frozenset(at for at, group in enumerate(groups) if group.has_any(forms))

    stated = tuple(
        (one.names, None if one.is_open else having([f for s in one.sets for f in s.key]))
        for one in knowledge.statements
        if one.names
    )
    declared = {
        one.phrase.first: None if ANY & set(one.forms) else having(one.forms)
        for one in declarations
    }
    return Sharing(numbers, stated, declared, frozenset(blanks))


@dataclass(slots=True)
class _Group:
    """The forms of one set that a text has shown so far."""

    subject: str | None
    """Of a known set."""
    is_standard: bool
    forms: dict[str, Case]

    def has_any(self, forms: Collection[str]) -> bool:
        stems = set(map(_stem, self.forms)) if self.subject is None else {self.subject}
        return not (stems | self.forms.keys()).isdisjoint(forms)

    def could_have(self, form: str, case: Case) -> bool:
        """Most new sets keep their first letter, and a set has one form for each case."""
        begins_alike = any(own[0] == form[0] for own in self.forms)
        return begins_alike and not self.is_standard and case not in self.forms.values()


def _join(groups: list[_Group], pronoun: Pronoun, form: str) -> int:
    source = pronoun.source
    subject = source.key[0] if source else None
    if source:
        sure = [at for at, group in enumerate(groups) if group.subject == subject]
    else:
        sure = [at for at, group in enumerate(groups) if _stem(form) in map(_stem, group.forms)]
    likely = [
        at
        for at, group in enumerate(groups)
        if not (source and (source.is_standard or group.subject))
        and group.could_have(form, pronoun.case)
    ]
    number = next(iter(sure + likely), len(groups))
    if number == len(groups):
        groups.append(_Group(subject, bool(source and source.is_standard), {}))
    groups[number].subject = groups[number].subject or subject
    groups[number].forms.setdefault(form, pronoun.case)
    return number


def _stem(form: str) -> str:
    return _ENDING.sub("", form)
