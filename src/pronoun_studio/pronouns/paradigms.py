"""Lauscher et al.'s ways to model pronouns. Each decides what a model reads in their place."""

from collections.abc import Sequence
from dataclasses import dataclass

from pronoun_studio.core.errors import InputError
from pronoun_studio.pronouns.sets import Case, PronounSet, form_key
from pronoun_studio.pronouns.tagged import Pronoun, Statement

PLACEHOLDER = PronounSet("they", "them", "their", "theirs", "themselves", "neutral", plural=True)
"""The encoder knows these forms well, and ties them to no gender."""


@dataclass(frozen=True, slots=True)
class Paradigm:
    name: str
    title: str
    head: str
    """The trained head that it runs on."""
    about: str


DELEX_SETS = "delex-sets"
"""The default wherever the product needs to know whose a pronoun is."""
AUGMENTED = "augmented"
"""Zhao et al.'s remedy for bias, which changes the training data and not the reading."""
PARADIGMS = {
    paradigm.name: paradigm
    for paradigm in (
        Paradigm("surface", "Surface form", "surface", "Reads the text as written."),
        Paradigm("delex", "Delexicalized", "delex", "Reads he, she, they and any new set alike."),
        Paradigm(DELEX_SETS, "Delex with sets", "delex", "Knows only which pronouns share a set."),
        Paradigm("bucket", "Bucketing", "surface", "Reads he, she, and one form for all others."),
        Paradigm("posthoc", "Post-hoc", "surface", "Reads a stated set as its owner’s name."),
        Paradigm("prp", "Replace all", "prp", "Reads every pronoun as PRP or PRP$, even I and it."),
        Paradigm(AUGMENTED, "Augmented", AUGMENTED, "Learnt from texts with genders swapped."),
    )
}
HEADS = ("surface", "delex", "prp")
"""Those of Lauscher et al.'s experiment."""


def get_paradigm(name: str) -> Paradigm:
    if name not in PARADIGMS:
        raise InputError(f"“{name}” is not a model. Choose from: {', '.join(PARADIGMS)}.")
    return PARADIGMS[name]


def replacements(
    paradigm: str,
    words: Sequence[str],
    pronouns: Sequence[Pronoun],
    statements: Sequence[Statement] = (),
) -> dict[int, str]:
    """What a paradigm's model reads instead, word for word, so that positions hold."""
    read: dict[int, str] = {}
    for pronoun in pronouns:
        word = words[pronoun.word]
        if paradigm == "prp":
            new = "PRP$" if pronoun.case == "possessive_adjective" else "PRP"
        elif paradigm == "posthoc" and pronoun.origin in ("known", "new"):
            new = _as_stated(words, pronoun, statements)
        elif pronoun.origin in _REPLACED.get(paradigm, ()):
            new = _placeholder(words, pronoun)
        else:
            continue
        if new != word:
            read |= dict.fromkeys(pronoun.phrase, "") | {pronoun.word: new}
    return read


_REPLACED = {
    "delex": ("standard", "known", "new"),
    DELEX_SETS: ("standard", "known", "new"),
    "bucket": ("known", "new"),
}
_BEFORE_A_SENTENCE = (".", "!", "?", "“", "…")


def _placeholder(words: Sequence[str], pronoun: Pronoun) -> str:
    first = words[pronoun.word][0]
    before = [word for word in words[max(pronoun.word - 2, 0) : pronoun.word] if word not in '"”']
    opens = not before or before[-1] in _BEFORE_A_SENTENCE
    # An emoji, a number or a name does not show whether it stands first in a sentence.
    shows = first.islower() or (first.isupper() and not _is_name(words, pronoun))
    form = PLACEHOLDER.form(pronoun.case)
    return form.capitalize() if (first.isupper() if shows else opens) else form


def _is_name(words: Sequence[str], pronoun: Pronoun) -> bool:
    if pronoun.source:
        return pronoun.source.kind == "nameself"
    return pronoun.case != "subjective" and words[pronoun.word].istitle()


def _as_stated(words: Sequence[str], pronoun: Pronoun, statements: Sequence[Statement]) -> str:
    word = words[pronoun.word]
    owners = [s for s in statements if any(form_key(word) in one.key for one in s.sets)]
    if not owners:
        return word
    names = [part for name in owners[0].names for part in name.split() if part in words]
    if len(owners) > 1 or not names or pronoun.case == "reflexive":
        return _placeholder(words, pronoun)
    return names[0] + "'s" * _is_possessive(pronoun.case)


def _is_possessive(case: Case) -> bool:
    return case.startswith("possessive")
