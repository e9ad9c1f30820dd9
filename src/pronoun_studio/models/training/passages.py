"""The tagger's training text: a treebank, and passages of it retold with invented sets."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pronoun_studio.domain.documents import Document, Sentences, Syntax, sentence_bounds
from pronoun_studio.english import lexicon
from pronoun_studio.english.pronoun_forms import CASES, FIRST_SINGULAR, HE, SHE, THEY, Case
from pronoun_studio.english.treebank import agreeing_verbs, case_of
from pronoun_studio.pronouns.invented import Inventor
from pronoun_studio.pronouns.sets import PronounSet

_FAMILIES = {form: forms[0] for forms in (HE, SHE, THEY, FIRST_SINGULAR) for form in forms}
_CHANCE_RETOLD = {"he": 0.9, "she": 0.9, "they": 0.45, "i": 0.2}
_KINDS = {"neo": 45, "nounself": 27, "emojiself": 11, "numberself": 11, "nameself": 6}
_LONGEST_PAIR = 30


@dataclass(frozen=True, slots=True)
class Word:
    """A word of a training passage, with its gold labels."""

    text: str
    place: int
    """In the source document, or -1 for a word that was added."""
    sentence: int
    syntax: Syntax
    case: Case | None = None
    is_new_pronoun: bool = False
    verbs: tuple[int, ...] | None = None
    """For a subject, the places of the words that agree with it."""


Passage = Sequence[Word]


def sentences_of(passage: Passage) -> Sentences:
    """A passage's words as plain text, by sentence."""
    groups = groupby(passage, lambda word: word.sentence)
    return tuple(tuple(word.text for word in words) for _, words in groups)


def as_passage(document: Document) -> Passage:
    """A treebank document as written, with cases and agreeing verbs read from its syntax."""
    verbs, syntax = agreeing_verbs(document), document.syntax or ()
    return [
        Word(
            document.words[at],
            at,
            sentence,
            syntax[at],
            case_of(document.words[at], syntax[at]),
            verbs=tuple(verbs[at]) if at in verbs else None,
        )
        for sentence, bounds in enumerate(sentence_bounds(document.sentences or ()))
        for at in range(*bounds)
    ]


def retold_passages(documents: Sequence[Document], words: int, seed: int) -> Iterator[Passage]:
    """Passages of about so many `words` in all, with invented sets in place of their pronouns."""
    rng = random.Random(seed)
    inventor = Inventor(documents, rng, held_out=False)
    texts = [
        [list(words) for _, words in groupby(as_passage(document), lambda word: word.sentence)]
        for document in documents
    ]
    starts = [(text, at) for text in texts for at in range(len(text))]
    weights = [
        sum(_CHANCE_RETOLD.get(_family(word), 0) for word in text[at]) + 0.01 for text, at in starts
    ]
    for text, at in rng.choices(starts, weights, k=words):
        length = rng.choices((1, 2, 4, 14), (35, 30, 22, 13))[0]
        first = max(at - rng.randrange(length), 0)
        passage = [word for sentence in text[first : first + length] for word in sentence]
        yield (told := _Reteller(rng, inventor).retell(passage))
        if len(told) < _LONGEST_PAIR and any(word.is_new_pronoun for word in told):
            yield _as_nouns(told, random.Random(words))
        if (words := words - len(passage)) <= 0:
            return


def _as_nouns(passage: Passage, rng: random.Random) -> Passage:
    """The other half of a minimal pair: the same forms, made nouns by a determiner."""
    told: list[Word] = []
    share = rng.choice((0.5, 1))
    for at, word in enumerate(passage):
        if word.is_new_pronoun and word.case != "reflexive" and rng.random() < share:
            determiner = rng.choices(("the", "a", "my", "this", "some"), (12, 3, 2, 1, 1))[0]
            determiner = determiner.title() if _starts_sentence(passage, at) else determiner
            told.append(Word(determiner, -1, word.sentence, Syntax()))
            word = replace(word, text=word.text.lower(), case=None, is_new_pronoun=False)
        told.append(word)
    return told


def _family(word: Word) -> str:
    return _FAMILIES.get(word.text.lower(), "") if word.case else ""


class _Reteller:
    """Puts invented sets in for pronouns, and the same kinds of word in for what is no pronoun."""

    def __init__(self, rng: random.Random, inventor: Inventor) -> None:
        self._rng, self._inventor = rng, inventor
        self._sets = {
            family: inventor.invent(self._kind())
            for family, chance in _CHANCE_RETOLD.items()
            if rng.random() < chance
        }
        self._names: dict[str, str] = {}
        self._introduced: set[str] = set()
        self._writes_apostrophes = rng.random() < 0.3
        self._with_clitic: set[int] = set()
        """The places of possessives that are written as "bun's"."""

    def retell(self, passage: Passage) -> Passage:
        words = {word.place: word for word in passage}
        for at, word in enumerate(passage):
            family, starts = _family(word), _starts_sentence(passage, at)
            if family in ("he", "she") and self._wants_a_name(word, family):
                self._put_name_in(family, word, words)
            elif pronouns := self._sets.get(family):
                self._put_in(pronouns, word, words, starts=starts)
            elif word.case and word.text.lower() == "it" and self._rng.random() < 0.2:
                kind = self._rng.choices(("nounself", "nameself", "numberself"), (6, 3, 1))[0]
                bare = self._inventor.invent(kind).subjective.lower()  # "I only watch poker"
                words[word.place] = replace(word, text=bare.title() if starts else bare, case=None)
        told = []
        for word in words.values():
            told += self._with_decoys(word)
            if word.place in self._with_clitic:
                told.append(Word("'s", -1, word.sentence, Syntax()))
        if self._rng.random() < 0.1:  # as many write online
            told = [replace(word, text=word.text.lower()) for word in told]
        return told

    def _wants_a_name(self, word: Word, family: str) -> bool:
        """People are mostly named first, and often by a word that could pass for a pronoun."""
        chance = 0.05 if family in self._introduced else 0.35
        self._introduced.add(family)
        return word.case in CASES[:3] and self._rng.random() < chance

    def _put_name_in(self, family: str, word: Word, words: dict[int, Word]) -> None:
        kind = self._rng.choice(("neo", "nounself", "nameself"))
        name = self._names.setdefault(family, self._inventor.stem(kind).title())
        words[word.place] = replace(word, text=name, case=None)
        if word.case == "possessive_adjective":
            self._with_clitic.add(word.place)

    def _put_in(
        self, pronouns: PronounSet, word: Word, words: dict[int, Word], *, starts: bool
    ) -> None:
        case = word.case
        assert case
        # Treebanks hold few reflexives, and hardly any "hers".
        noun = words.get(word.place + 1)
        if case == "objective" and self._rng.random() < 0.15:
            case = "reflexive"
        elif case == "possessive_adjective" and noun and self._may_drop(noun, word, words):
            case = "possessive_pronoun"
            del words[noun.place]
        form = pronouns.form(case)
        if self._writes_apostrophes and pronouns.kind != "neo" and case == "possessive_adjective":
            form = pronouns.subjective
            self._with_clitic.add(word.place)
        is_just_a_name = pronouns.kind == "nameself" and form == pronouns.subjective
        words[word.place] = replace(
            word,
            text=form[0].upper() + form[1:] if starts else form,
            case=None if is_just_a_name else case,
            is_new_pronoun=not is_just_a_name,
        )
        if pronouns.kind != "neo" or self._rng.random() < 0.85:  # some say "ey are"
            for verb in (words[place] for place in word.verbs or () if place in words):
                text = lexicon.plain(verb.text)
                if (singular := lexicon.as_singular(text)) != text:
                    words[verb.place] = replace(verb, text=singular)

    def _may_drop(self, noun: Word, owner: Word, words: dict[int, Word]) -> bool:
        dependents = [w for w in words.values() if w.syntax.head == noun.place]
        is_bare = all(w.place == owner.place or w.syntax.relation == "case" for w in dependents)
        return owner.syntax.head == noun.place and is_bare and self._rng.random() < 0.2

    def _with_decoys(self, word: Word) -> list[Word]:
        chance, text, tag = self._rng.random(), word.text, word.syntax.tag
        if word.case or word.is_new_pronoun:
            return [word]
        if tag == "NNP" and text.istitle():
            odd = self._inventor.stem(self._rng.choice(("neo", "nameself"))).title()
            text = self._names.setdefault(
                text, odd if chance < 0.25 else text.lower() if chance > 0.85 else text
            )
        elif tag in ("NN", "NNS") and chance < 0.06:
            text = self._stem() + ("s" if tag == "NNS" else "")
        elif tag in ("JJ", "UH") and chance < 0.04:
            text = self._inventor.stem("neo")
        elif tag in ("DT", "IN", "CC", "RB", "VBD") and chance < 0.012 and len(text) > 2:
            at = self._rng.randrange(len(text) - 1)
            text = text[:at] + text[at + 1] + text[at] * self._rng.randrange(2) + text[at + 2 :]
        elif tag in (".", ",") and chance < 0.05:
            emoji = Word(self._inventor.stem("emojiself"), -1, word.sentence, Syntax())
            return self._rng.choice(([emoji, word], [word, emoji], [emoji]))
        return [replace(word, text=text)]

    def _stem(self) -> str:
        """Often the very word that is a pronoun elsewhere in the passage."""
        if self._sets and self._rng.random() < 0.3:
            return self._rng.choice(list(self._sets.values())).subjective
        return self._inventor.invent(self._kind()).subjective

    def _kind(self) -> str:
        return self._rng.choices(list(_KINDS), list(_KINDS.values()))[0]


def _starts_sentence(passage: Passage, at: int) -> bool:
    if passage[at].text != "I":
        return passage[at].text[0].isupper()
    before = passage[at - 1]
    return at == 0 or before.sentence != passage[at].sentence or before.text in ('"', "“")
