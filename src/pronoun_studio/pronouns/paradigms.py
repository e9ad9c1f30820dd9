"""Lauscher et al.'s ways to model pronouns. Each decides what a model reads in their place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pronoun_studio.domain.detokenize import join_words
from pronoun_studio.domain.documents import Sentences, flatten, sentence_bounds, with_words
from pronoun_studio.english import lexicon
from pronoun_studio.english.tokens import OPENING_MARKS, Tokens
from pronoun_studio.english.verbs import find_verbs, is_perfect
from pronoun_studio.pronouns.declarations import find_declarations
from pronoun_studio.pronouns.sets import PronounSet, form_key
from pronoun_studio.pronouns.tagged import Knowledge, Pronoun, Statement
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.model_options import AUGMENTED as AUGMENTED  # MOVED
from pronoun_studio.runtime.model_options import DELEX_SETS as DELEX_SETS  # MOVED
from pronoun_studio.runtime.model_options import HEADS as HEADS  # MOVED

PLACEHOLDER = PronounSet("they", "them", "their", "theirs", "themselves", "neutral", plural=True)
"""The encoder knows these forms well, and ties them to no gender."""


@dataclass(frozen=True, slots=True)
class Paradigm:
    name: str
    title: str
    head: str
    """The trained head that it runs on."""
    about: str


PARADIGMS = {
    paradigm.name: paradigm
    for paradigm in (
        Paradigm("surface", "Surface form", "surface", "Reads the text as written."),
        Paradigm("delex", "Delexicalized", "delex", "Reads he, she, they and any new set alike."),
        Paradigm(DELEX_SETS, "Delex with sets", "delex", "Sees which pronouns share a set."),
        Paradigm("bucket", "Bucketing", "surface", "Reads he, she, and one form for all others."),
        Paradigm("posthoc", "Post-hoc", "surface", "Reads a stated set as its owner’s name."),
        Paradigm("prp", "Replace all", "prp", "Reads every pronoun as PRP or PRP$, even I and it."),
        Paradigm(AUGMENTED, "Augmented", AUGMENTED, "Learnt from texts with genders swapped."),
    )
}


def get_paradigm(name: str) -> Paradigm:
    if name not in PARADIGMS:
        raise InputError(f"“{name}” is not a model. Choose from: {', '.join(PARADIGMS)}.")
    return PARADIGMS[name]


def replacements(
    paradigm: str,
    sentences: Sentences,
    pronouns: Sequence[Pronoun],
    knowledge: Knowledge | None = None,
) -> dict[int, str]:
    """What a paradigm's model reads instead, word for word, so that positions hold."""
    words, knowledge = flatten(sentences), knowledge or Knowledge()
    first_words = openers(sentences)
    read: dict[int, str] = {}
    for pronoun in pronouns:
        placeholder = PLACEHOLDER.form(pronoun.case)
        if pronoun.word in first_words:
            placeholder = placeholder.capitalize()
        if paradigm == "prp":
            new = "PRP$" if pronoun.case == "possessive_adjective" else "PRP"
        elif paradigm == "posthoc" and pronoun.origin in ("known", "new"):
            new = _as_stated(words, pronoun, knowledge.statements) or placeholder
        elif pronoun.origin in _REPLACED.get(paradigm, ()):
            new = placeholder
        else:
            continue
        if pronoun.has_clitic and new != words[pronoun.word]:
            read[pronoun.phrase.last] = ""
        read[pronoun.word] = new
    if paradigm in _DELEXICALIZED:
        for (first, last), _ in find_declarations(words, knowledge.all_sets):
            read |= dict.fromkeys(range(first, last + 1), "")
        read |= _plural_verbs(sentences, read)
    return {at: new for at, new in read.items() if new != words[at]}


_DELEXICALIZED = ("delex", DELEX_SETS)
_REPLACED = dict.fromkeys(_DELEXICALIZED, ("standard", "known", "new")) | {
    "bucket": ("known", "new")
}
_CLITICS = ("s", "re", "ve", "d", "ll")


def openers(sentences: Sentences) -> set[int]:
    """The words that take a capital by their place. A form's own capital would tell of its set."""
    words = flatten(sentences)
    first = {
        next((at for at in range(start, end) if words[at] not in (*OPENING_MARKS, "(")), start)
        for start, end in sentence_bounds(sentences)
    }
    quoted = (at for at in range(2, len(words)) if words[at - 1] == "“" or words[at - 2] == ":")
    return first | {at for at in quoted if words[at - 1] in ('"', "“")}


def _plural_verbs(sentences: Sentences, read: Mapping[int, str]) -> dict[int, str]:
    """Makes verbs agree with the placeholder, or "they is" would give a singular set away.

    Plain rules find them in the text as read. The tagger's verbs depend on the forms that it saw.
    """
    words = flatten(sentences)
    subjects = [at for at, word in read.items() if word.lower() == PLACEHOLDER.subjective]
    changes = {
        at + 1: f"'{clitic}"  # also for "shes"
        for at in subjects
        if (clitic := form_key("".join(words[at + 1 : at + 2])).removeprefix("'")) in _CLITICS
    }
    text, spans = join_words(with_words(sentences, {**read, **changes}))
    tokens, word_at = Tokens(text), {span.start: at for at, span in enumerate(spans)}
    for verb in (v for at in subjects for v in find_verbs(tokens, spans[at], plural=False)):
        if (at := word_at.get(verb.start)) is not None:
            word = form_key(changes.get(at, words[at]))
            if word == "'s":
                changes[at] = "'ve" if is_perfect(tokens, verb) else "'re"
            elif (plural := lexicon.agree(word, plural=True)) != word:
                changes[at] = plural.capitalize() if words[at].istitle() else plural
    return changes


def _as_stated(words: Sequence[str], pronoun: Pronoun, statements: Sequence[Statement]) -> str:
    """Empty where no one name can stand in for a stated form."""
    word = words[pronoun.word]
    owners = [s for s in statements if any(form_key(word) in one.key for one in s.sets)]
    if not owners:
        return word
    names = [part for name in owners[0].names for part in name.split() if part in words]
    if len(owners) > 1 or not names or pronoun.case == "reflexive":
        return ""
    return f"{names[0]}'s" if pronoun.case.startswith("possessive") else names[0]
