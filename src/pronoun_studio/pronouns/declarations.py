"""Finds where a text names someone's pronouns, as in "Robin (she/they)"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.pronouns.catalogue import shipped_sets
from pronoun_studio.pronouns.sets import PronounSet, form_key

ANY = frozenset({"any", "all"})
_ENCLOSURES = {("(", ")"), ("[", "]"), (",", ",")}


class Declaration(NamedTuple):
    phrase: Phrase
    """With any brackets or commas that hold nothing else."""
    forms: tuple[str, ...]
    """As `form_key` spells them."""

    def sets(self, known: Sequence[PronounSet]) -> Iterator[PronounSet]:
        """For each subject form, the first known set that has most of the forms."""
        for form in self.forms:
            if fitting := [one for one in known if one.key[0] == form]:
                yield max(fitting, key=lambda one: len(set(one.key) & set(self.forms)))


def find_declarations(words: Sequence[str], own: Sequence[PronounSet] = ()) -> list[Declaration]:
    """`own` are sets beyond those that ship."""
    keys, known = [*map(form_key, words), "", ""], (*own, *shipped_sets())
    declarations, first = [], 0
    while first < len(words):
        last = first
        while keys[last + 1] == "/" and keys[last + 2]:
            last += 2
        forms = tuple("/".join(keys[first : last + 1 : 2]).split("/"))
        is_called_so = keys[last + 1] == "pronouns"
        marks = keys[first - 1], keys[last + 1 + is_called_so]
        is_aside = marks in _ENCLOSURES
        if forms[1:] and _are_pronouns(forms, known, is_announced=is_called_so or marks[0] == "("):
            ends = (first - 1, last + 1 + is_called_so) if is_aside else (first, last)
            declarations.append(Declaration(Phrase(*ends), forms))
        first = last + 1
    return declarations


def _are_pronouns(forms: Sequence[str], known: Sequence[PronounSet], *, is_announced: bool) -> bool:
    if not all(forms):
        return False
    if set(forms) == {"he", "she"}:  # in running text, "he/she" is itself a pronoun
        return is_announced
    is_listed = [form in ANY or any(form in one.key for one in known) for form in forms]
    if any(forms[0] == one.key[0] for one in known):
        return is_announced or all(is_listed)
    is_one_family = len({form[0] for form in forms}) == 1 and not forms[0].isdigit()
    return (forms[-1].endswith("self") and not is_listed[0]) or (is_announced and is_one_family)
