"""Reads pronouns' cases and subjects' verbs off a treebank's syntax, for training and scoring."""

from collections.abc import Sequence

from pronoun_studio.domain.documents import Document, Syntax
from pronoun_studio.english.pronoun_forms import SUBJECTS, Case, is_reflexive

_STAND_ALONE = ("mine", "yours", "his", "hers", "ours", "theirs")


def case_of(word: str, syntax: Syntax) -> Case | None:
    """A word's case by its tag and relation. None if it is no personal pronoun."""
    word = word.lower()
    if syntax.tag != "PRP":
        return "possessive_adjective" if syntax.tag == "PRP$" else None
    if is_reflexive(word):
        return "reflexive"
    if word in _STAND_ALONE:
        return "possessive_pronoun"
    if word in ("me", "him", "her", "us", "them"):
        return "objective"
    is_subject = "Case=Nom" in syntax.features or syntax.relation.startswith("nsubj")
    return "subjective" if is_subject or word in SUBJECTS else "objective"


def agreeing_verbs(document: Document) -> dict[int, list[int]]:
    """For each subject, the words that show its number."""
    syntax: Sequence[Syntax] = document.syntax or ()
    auxiliaries: dict[int | None, list[int]] = {}
    for at, word in enumerate(syntax):
        if word.relation.startswith(("aux", "cop")):
            auxiliaries.setdefault(word.head, []).append(at)
    return {
        at: sorted(
            verb
            for predicate in word.subject_of
            for verb in (predicate, *auxiliaries.get(predicate, ()))
            if syntax[verb].tag in ("VBZ", "VBP") or document.words[verb].lower() in ("was", "were")
        )
        for at, word in enumerate(syntax)
        if word.subject_of
    }
