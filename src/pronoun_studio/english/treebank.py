"""Reads pronouns' cases and subjects' verbs off a treebank's syntax, for training and scoring."""

from collections.abc import Sequence

from pronoun_studio.domain.documents import Document, Syntax
from pronoun_studio.pronouns.sets import Case

_STAND_ALONE = ("mine", "yours", "his", "hers", "ours", "theirs")


def case_of(word: str, syntax: Syntax) -> Case | None:
    """None for a word that is no personal pronoun."""
    word = word.lower()
    if syntax.tag != "PRP":
        return "possessive_adjective" if syntax.tag == "PRP$" else None
    if word.endswith(("self", "selves")):
        return "reflexive"
    if word in _STAND_ALONE:
        return "possessive_pronoun"
    if word in ("me", "him", "her", "us", "them"):
        return "objective"
    is_subject = "Case=Nom" in syntax.features or syntax.relation.startswith("nsubj")
    return "subjective" if is_subject or word in ("i", "he", "she", "we", "they") else "objective"


def agreeing_verbs(document: Document) -> dict[int, list[int]]:
    """For each subject, the words that show its number."""
    syntax: Sequence[Syntax] = document.syntax or ()
    helpers: dict[int | None, list[int]] = {}
    for at, word in enumerate(syntax):
        if word.relation.startswith(("aux", "cop")):
            helpers.setdefault(word.head, []).append(at)
    return {
        at: sorted(
            verb
            for predicate in word.subject_of
            for verb in (predicate, *helpers.get(predicate, ()))
            if syntax[verb].tag in ("VBZ", "VBP") or document.words[verb].lower() in ("was", "were")
        )
        for at, word in enumerate(syntax)
        if word.subject_of
    }
