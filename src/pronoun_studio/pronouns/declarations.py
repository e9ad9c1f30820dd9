"""Finds where a text names someone's pronouns, as in "Robin (she/they)"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.pronouns.sets import PronounSet, SetIndex, form_key, shipped_sets

ANY = frozenset({"any", "all"})
_ENCLOSURES = {("(", ")"), ("[", "]"), (",", ",")}


class Declaration(NamedTuple):
    """Forms that slashes join, and the words that they stand in."""

    phrase: Phrase
    """With any brackets or commas that hold nothing else."""
    forms: tuple[str, ...]
    """As `form_key` spells them."""


def find_declarations(words: Sequence[str], own: Sequence[PronounSet] = ()) -> list[Declaration]:
    """The declarations among a text's words. `own` are sets beyond those that ship."""
    keys, known = [*map(form_key, words), "", ""], SetIndex((*own, *shipped_sets()))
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


def declared_sets(words: Sequence[str], own: Sequence[PronounSet] = ()) -> Iterator[PronounSet]:
    """For each subject form in a declaration, the first known set that has most of its forms."""
    known = SetIndex((*own, *shipped_sets()))
    for _, forms in find_declarations(words, own):
        declared = set(forms)
        for fitting in filter(None, map(known.with_subject, forms)):
            yield max(fitting, key=lambda pronouns: len(declared.intersection(pronouns.key)))


def _are_pronouns(forms: Sequence[str], known: SetIndex, *, is_announced: bool) -> bool:
    if not all(forms):
        return False
    if set(forms) == {"he", "she"}:  # in running text, "he/she" is itself a pronoun
        return is_announced
    is_listed = [form in ANY or bool(known.having(form)) for form in forms]
    if known.with_subject(forms[0]):
        return is_announced or all(is_listed)
    is_one_family = len({form[0] for form in forms}) == 1 and not forms[0].isdigit()
    return (forms[-1].endswith("self") and not is_listed[0]) or (is_announced and is_one_family)
