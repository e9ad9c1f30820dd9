"""All that delex-sets knows of a text's sets: which pronouns share one, and who has stated it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pronoun_studio.domain.detokenize import join_words
from pronoun_studio.domain.documents import Document
from pronoun_studio.english.pronoun_forms import Case, stem_of
from pronoun_studio.pronouns import naming
from pronoun_studio.pronouns.declarations import ANY, find_declarations
from pronoun_studio.pronouns.sets import form_key
from pronoun_studio.pronouns.tagged import Knowledge, Pronoun

SetNumbers = frozenset[int]


@dataclass(frozen=True)
class Sharing:
    """Who shares a set with whom. Sets are only numbered, so nothing tells one from another."""

    numbers: Mapping[int, int]
    """By the pronoun's word."""
    stated: tuple[tuple[tuple[str, ...], SetNumbers | None], ...]
    """Each person's names, and which of the text's sets are theirs. None where any may be."""
    declared: Mapping[int, SetNumbers | None]
    """The same, by the first word of a declaration."""
    blanks: frozenset[int] = frozenset()
    """The words that only hold the place of a pronoun."""

    def moved(self, place: Callable[[int], int]) -> "Sharing":
        """The same, with each word's position mapped by `place`."""
        return replace(
            self,
            numbers={place(word): number for word, number in self.numbers.items()},
            declared={place(word): sets for word, sets in self.declared.items()},
            blanks=frozenset(map(place, self.blanks)),
        )

    def person_named(self, mention: Sequence[str]) -> int | None:
        """Which of the stated people a mention's words name, if any."""
        return self._names.find(join_words([mention])[0]) if self.stated else None

    @cached_property
    def _names(self) -> naming.NameIndex:
        return naming.NameIndex(names for names, _ in self.stated)


def sharing_of(document: Document, pronouns: Iterable[Pronoun], knowledge: Knowledge) -> Sharing:
    """Group a document's pronouns by set, and note who has stated or declared each."""
    words = document.words
    declarations = find_declarations(words, knowledge.all_sets)
    unread = {at for (first, last), _ in declarations for at in range(first, last + 1)}
    groups: list[_Group] = []
    index: dict[tuple[str, str], int] = {}
    numbers, blanks = {}, set()
    for pronoun in pronouns:
        if (document.key, document.spans[pronoun.word].start) in knowledge.blanks:
            blanks.add(pronoun.word)
        elif pronoun.origin != "other" and pronoun.word not in unread:
            numbers[pronoun.word] = _join(groups, index, pronoun, form_key(words[pronoun.word]))

    def having(forms: Collection[str]) -> SetNumbers:
        return frozenset(at for at, group in enumerate(groups) if group.has_any(forms))

    stated = tuple(
        (said.names, None if said.is_open else having([f for s in said.sets for f in s.key]))
        for said in knowledge.statements
        if said.names
    )
    declared = {
        said.phrase.first: None if ANY & set(said.forms) else having(said.forms)
        for said in declarations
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
        stems = set(map(stem_of, self.forms)) if self.subject is None else {self.subject}
        return not (stems | self.forms.keys()).isdisjoint(forms)

    def could_have(self, form: str, case: Case) -> bool:
        """Most new sets keep their first letter, and a set has one form for each case."""
        begins_alike = any(own[0] == form[0] for own in self.forms)
        return begins_alike and not self.is_standard and case not in self.forms.values()


def _join(
    groups: list[_Group], index: dict[tuple[str, str], int], pronoun: Pronoun, form: str
) -> int:
    """Put a pronoun in its group. `index` has the first group with each subject and each stem."""
    source = pronoun.source
    subject, stem = source.key[0] if source else None, ("stem", stem_of(form))
    number = index.get(("subject", subject) if subject else stem)
    if number is None:
        likely = (
            at
            for at, group in enumerate(groups)
            if not (source and (source.is_standard or group.subject))
            and group.could_have(form, pronoun.case)
        )
        number = next(likely, len(groups))
    if number == len(groups):
        groups.append(_Group(subject, bool(source and source.is_standard), {}))
    if subject:
        groups[number].subject, index["subject", subject] = subject, number
    index[stem] = min(number, index.get(stem, number))
    groups[number].forms.setdefault(form, pronoun.case)
    return number
