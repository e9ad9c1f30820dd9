"""Lauscher et al.'s ways to model pronouns. Each decides what a system reads in their place."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from pronoun_studio.coref.predictions import Antecedent, Resolution
from pronoun_studio.domain.detokenize import join_words
from pronoun_studio.domain.documents import Phrase, Sentences, flatten, with_words
from pronoun_studio.english import lexicon
from pronoun_studio.english.pronoun_forms import THEY
from pronoun_studio.english.tokens import openers
from pronoun_studio.english.verbs import find_verbs, is_perfect
from pronoun_studio.pronouns.declarations import find_declarations
from pronoun_studio.pronouns.sets import PronounSet, form_key, tokenize
from pronoun_studio.pronouns.tagged import Analysis, Knowledge, Pronoun
from pronoun_studio.runtime.registry import Registry

PLACEHOLDER = PronounSet(*THEY, "neutral", plural=True)
"""The encoder knows these forms well, and ties them to no gender."""


@dataclass(frozen=True, slots=True)
class Paradigm:
    """A way of reading a text. Any coreference system can be given what it reads."""

    name: str
    stand_in: Callable[[Pronoun, str, Sequence[str], Knowledge], str | None]
    """The word to read for a pronoun, given its placeholder and the text. None leaves it."""
    hides_sets: bool = False
    """Whether declarations are left out and verbs made plural, so that neither tells of a set."""

    def read(self, tagged: Analysis, knowledge: Knowledge) -> "Reading":
        """Replace a tagged text's pronouns, word for word."""
        sentences, words = tagged.document.sentences or (), tagged.document.words
        first_words = openers(sentences)
        read: dict[int, str] = {}
        for pronoun in tagged.pronouns:
            placeholder = PLACEHOLDER.form(pronoun.case)
            if pronoun.word in first_words:
                placeholder = placeholder.capitalize()
            if new := self.stand_in(pronoun, placeholder, words, knowledge):
                if pronoun.has_clitic and new != words[pronoun.word]:
                    read[pronoun.phrase.last] = ""
                read[pronoun.word] = new
        if self.hides_sets:
            for (first, last), _ in find_declarations(words, knowledge.all_sets):
                read |= dict.fromkeys(range(first, last + 1), "")
            read |= _plural_verbs(sentences, read)
        return Reading(sentences, {at: new for at, new in read.items() if new != words[at]})


class Reading:
    """A text as a system is to read it, and the way back to the text as written."""

    def __init__(self, sentences: Sentences, changes: Mapping[int, str]) -> None:
        """A word that is changed to nothing is not read: "bun's" reads "their"."""
        self.changes, self._written = changes, flatten(sentences)
        changed = with_words(sentences, changes)
        self._places = [at for at, word in enumerate(flatten(changed)) if word]
        self.sentences: Sentences = tuple(filter(None, (tuple(filter(None, s)) for s in changed)))

    def place(self, word: int) -> int:
        """A word's place among those that are read. One left out stands with the word before."""
        return bisect_right(self._places, word) - 1

    def restore(self, result: Resolution) -> Resolution:
        """Map an answer about the words as read to the words as written."""

        def back(phrase: Phrase) -> Phrase:
            after = self._places[phrase.last] + 1
            has_clitic = self.changes.get(after) == "" and form_key(self._written[after]) == "'s"
            return Phrase(self._places[phrase.first], after if has_clitic else after - 1)

        return Resolution(
            tuple(tuple(map(back, chain)) for chain in result.chains),
            {back(later): back(earlier) for later, earlier in result.links.items()},
            {
                back(own): tuple(Antecedent(other and back(other), p) for other, p in listed)
                for own, listed in result.antecedents.items()
            },
            {**self.changes, **{self._places[at]: word for at, word in result.replaced.items()}},
            {back(phrase): chance for phrase, chance in result.is_person.items()},
        )


def _plural_verbs(sentences: Sentences, read: Mapping[int, str]) -> dict[int, str]:
    """Makes verbs agree with the placeholder, or "they is" would give a singular set away.

    Plain rules find them in the text as read. The tagger's verbs depend on the forms that it saw.
    """
    words = flatten(sentences)
    subjects = [at for at, word in read.items() if word.lower() == PLACEHOLDER.subjective]
    following = {at + 1: form_key("".join(words[at + 1 : at + 2])) for at in subjects}
    clitics = {at: "'" + word.removeprefix("'") for at, word in following.items()}  # also "shes"
    changes = {at: clitic for at, clitic in clitics.items() if clitic in lexicon.CLITICS}
    text, spans = join_words(with_words(sentences, {**read, **changes}))
    tokens, word_at = tokenize(text), {span.start: at for at, span in enumerate(spans)}
    for verb in (v for at in subjects for v in find_verbs(tokens, spans[at], plural=False)):
        if (at := word_at.get(verb.start)) is not None:
            word = form_key(changes.get(at, words[at]))
            if (plural := lexicon.as_plural(word, is_have=is_perfect(tokens, verb))) != word:
                changes[at] = plural.capitalize() if words[at].istitle() else plural
    return changes


def _delexicalized(pronoun: Pronoun, placeholder: str, *_: object) -> str | None:
    return None if pronoun.origin == "other" else placeholder


def _bucketed(pronoun: Pronoun, placeholder: str, *_: object) -> str | None:
    return placeholder if pronoun.origin in ("known", "new") else None


def _as_tag(pronoun: Pronoun, *_: object) -> str:
    return "PRP$" if pronoun.case == "possessive_adjective" else "PRP"


def _as_stated(
    pronoun: Pronoun, placeholder: str, words: Sequence[str], knowledge: Knowledge
) -> str | None:
    """A stated form becomes its owner's name, or the placeholder where no one name will do."""
    form = form_key(words[pronoun.word])
    owners = [s for s in knowledge.statements if any(form in used.key for used in s.sets)]
    if not owners or pronoun.origin not in ("known", "new"):
        return None
    names = [part for name in owners[0].names for part in name.split() if part in words]
    if len(owners) > 1 or not names or pronoun.case == "reflexive":
        return placeholder
    return f"{names[0]}'s" if pronoun.case.startswith("possessive") else names[0]


PARADIGMS = Registry(
    "paradigm",
    [
        Paradigm("surface", lambda *_: None),
        Paradigm("delex", _delexicalized, hides_sets=True),
        Paradigm("bucket", _bucketed),
        Paradigm("posthoc", _as_stated),
        Paradigm("prp", _as_tag),
    ],
)
