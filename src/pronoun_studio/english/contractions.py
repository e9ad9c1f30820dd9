"""Contractions that are typed without their apostrophe: shes, theyre, dont."""

from collections.abc import Sequence
from functools import cache

from pronoun_studio.english import lexicon
from pronoun_studio.english.lexicon import words
from pronoun_studio.pronouns.catalogue import everyday_words, shipped_sets, uncommon_words


def spelled_out(word: str) -> str:
    """ "dont" as "don't". Any other word stays."""
    negative = f"{word.removesuffix('nt')}n't"
    is_known = lexicon.is_auxiliary(negative) or negative in words("modals")
    return negative if word.endswith("nt") and is_known else word


def subject_in(tokens: Sequence[str], index: int) -> str | None:
    """The "she" of "shes", among lower-case tokens."""
    subject = _subjects().get(tokens[index])
    if not subject:
        return None
    lead, previous = ["", "", *tokens[max(index - 2, 0) : index]][-2:]
    if previous in ("a", "an", "the"):
        return None
    if tokens[index] not in words("words_like_contractions"):
        return subject
    verb = next((one for one in tokens[index + 1 : index + 4] if not lexicon.is_adverb(one)), "")
    if previous in ("and", "or", "nor"):  # heaven and hell have
        return subject if verb in ("be", "been") or (lead == "," and _is_bare(verb)) else None
    opens_clause = not previous[:1].isalnum() or previous in words(
        "coordinators", "subordinators", "reporting_verbs", "sentence_adverbs"
    )
    return subject if opens_clause and _is_bare(verb) else None


def _is_bare(verb: str) -> bool:
    return verb in words("verbs") or verb in ("be", "been")


@cache
def _subjects() -> dict[str, str]:
    """By contraction."""
    endings = {"he": "s d ll", "she": "s d ll", "they": "re ve d ll", "it": "d ll"}
    taken = {form for one in shipped_sets() for form in one.key}
    ordinary = everyday_words() | uncommon_words()
    for one in shipped_sets():
        if one.kind == "neo" and one.subjective not in ordinary:
            endings[one.subjective] = "s ll"
    return {
        subject + ending: subject
        for subject, listed in endings.items()
        for ending in listed.split()
        if subject + ending not in taken
    }
