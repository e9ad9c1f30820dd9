"""Teaches the tagger from a treebank, as written and in passages retold with invented sets."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from pronoun_studio.domain.documents import Document, Sentences, Syntax, sentence_bounds
from pronoun_studio.domain.ids import content_id
from pronoun_studio.english import lexicon
from pronoun_studio.english.pronoun_forms import CASES, FIRST_SINGULAR, HE, SHE, THEY, Case
from pronoun_studio.english.treebank import agreeing_verbs, case_of
from pronoun_studio.models.encoder import Encoder
from pronoun_studio.models.tagger import Output, Spelling, TaggerNetwork
from pronoun_studio.models.training.corpus import Corpus
from pronoun_studio.models.training.loop import SAMPLED, Inputs, binary_loss, gathered
from pronoun_studio.models.training.recipes import Recipe
from pronoun_studio.pronouns.invented import Inventor
from pronoun_studio.pronouns.sets import PronounSet, shipped_sets
from pronoun_studio.runtime.progress import OnProgress

_FAMILIES = {form: forms[0] for forms in (HE, SHE, THEY, FIRST_SINGULAR) for form in forms}
_CHANCE_RETOLD = {"he": 0.9, "she": 0.9, "they": 0.45, "i": 0.2}
_KINDS = {"neo": 45, "nounself": 27, "emojiself": 11, "numberself": 11, "nameself": 6}
_LONGEST_MINIMAL_PAIR = 30
_WORDS_A_STEP = 600
_RETOLD_FOR_TRAINING, _RETOLD_FOR_DEVELOPMENT = 180_000, 12_000
"""Words, at most."""


@dataclass(frozen=True, slots=True)
class Word:
    """A word of a training passage, with its gold labels."""

    text: str
    place: int
    """In the source document, or -1 for a word that was added."""
    sentence: int
    syntax: Syntax
    case: Case | None = None
    verbs: tuple[int, ...] | None = None
    """For a subject, the places of the words that agree with it."""
    is_new_pronoun: bool = False


Passage = Sequence[Word]
_Words = dict[int, Word]
"""By their places."""


def sentences_of(passage: Passage) -> Sentences:
    """A passage's words as plain text, by sentence."""
    groups = groupby(passage, lambda word: word.sentence)
    return tuple(tuple(word.text for word in words) for _, words in groups)


def as_passage(document: Document) -> Passage:
    """A treebank document as written, with cases and agreeing verbs read from its syntax."""
    verbs = {subject: tuple(places) for subject, places in agreeing_verbs(document).items()}
    words, syntax = document.words, document.syntax or ()
    return [
        Word(words[at], at, number, syntax[at], case_of(words[at], syntax[at]), verbs.get(at))
        for number, bounds in enumerate(sentence_bounds(document.sentences or ()))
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
        if len(told) < _LONGEST_MINIMAL_PAIR and any(word.is_new_pronoun for word in told):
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

    def _put_name_in(self, family: str, word: Word, words: _Words) -> None:
        kind = self._rng.choice(("neo", "nounself", "nameself"))
        name = self._names.setdefault(family, self._inventor.stem(kind).title())
        words[word.place] = replace(word, text=name, case=None)
        if word.case == "possessive_adjective":
            self._with_clitic.add(word.place)

    def _put_in(self, pronouns: PronounSet, word: Word, words: _Words, *, starts: bool) -> None:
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
        is_pronoun = pronouns.kind != "nameself" or form != pronouns.subjective  # or just a name
        form = form[0].upper() + form[1:] if starts else form
        words[word.place] = replace(
            word, text=form, case=case if is_pronoun else None, is_new_pronoun=is_pronoun
        )
        if pronouns.kind != "neo" or self._rng.random() < 0.85:  # some say "ey are"
            for verb in (words[place] for place in word.verbs or () if place in words):
                text = lexicon.plain(verb.text)
                if (singular := lexicon.as_singular(text)) != text:
                    words[verb.place] = replace(verb, text=singular)

    def _may_drop(self, noun: Word, owner: Word, words: _Words) -> bool:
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


class _Batch(NamedTuple):
    texts: range
    spelling: Spelling
    labels: Tensor
    """[words, 4]: is a new pronoun, is any pronoun, case, is a form of "have". -1 is unknown."""
    subjects: Tensor
    agreeing: set[tuple[int, int]]


class TaggerObjective:
    """The data, loss and development score of the tagger."""

    def __init__(
        self, encoder: Encoder, corpus: Corpus, recipe: Recipe, on_progress: OnProgress
    ) -> None:
        train = _groups(corpus.train, _RETOLD_FOR_TRAINING, recipe.seed)
        dev = _groups(corpus.dev, _RETOLD_FOR_DEVELOPMENT, recipe.seed)
        passages = [passage for group in train + dev for passage in group]
        self._inputs = Inputs(encoder, list(map(sentences_of, passages)), on_progress, frozen=True)
        self._device = encoder.device
        batches, first = [], 0
        for group in train + dev:
            batches.append(_batch(group, range(first, first + len(group))))
            first += len(group)
        self._train, self._dev = batches[: len(train)], batches[len(train) :]

        self.network = TaggerNetwork(len(encoder.layers), encoder.width, recipe.dropout)
        self.network.standardise.fit(map(self._features, self._train[:SAMPLED]))
        self.model = nn.ModuleDict({"network": self.network}).to(self._device)
        self.steps = len(self._train)
        self.signature = content_id(repr(recipe), self._inputs.signature)

    def loss(self, step: int) -> Tensor:
        """The summed loss of all the tagger's outputs on one step's passages."""
        output, labels, scores, agrees = self._run(self.network, self._train[step])
        is_new, is_personal, case, is_have = labels.T
        losses = (
            binary_loss(output.alone, is_new),
            binary_loss(output.pronoun, is_new),
            binary_loss(output.personal, is_personal) / 2,
            binary_loss(output.have, is_have),
            binary_loss(scores, agrees),
            functional.cross_entropy(output.case, case, ignore_index=-1, reduction="sum"),
        )
        return torch.stack(losses).sum() / 50

    @torch.no_grad()
    def score(self, model: nn.ModuleDict) -> float:
        """The mean of three: F1 on new pronouns, F1 on agreeing verbs, and accuracy on case."""
        network = cast(TaggerNetwork, model["network"])
        counts = torch.zeros(3, 2)
        for batch in self._dev:
            output, labels, scores, agrees = self._run(network, batch)
            is_new, _, case, _ = labels.T
            pairs = ((output.pronoun > 0, is_new > 0), (scores > 0, agrees > 0))
            rows = [(2 * (said & true).sum(), said.sum() + true.sum()) for said, true in pairs]
            rows.append(((output.case.argmax(1) == case).sum(), (case >= 0).sum()))
            counts += torch.tensor(rows)
        return float((counts[:, 0] / counts[:, 1].clamp(min=1)).mean())

    def _run(self, network: TaggerNetwork, batch: _Batch) -> tuple[Output, Tensor, Tensor, Tensor]:
        """The output and the labels of the words, then of the pairs of a subject and a verb."""
        spelling = batch.spelling.to(self._device)
        output = network(self._features(batch), spelling)
        pairs, scores = network.verbs(output.words, batch.subjects.to(self._device), spelling)
        agrees = pairs.new_tensor([tuple(pair) in batch.agreeing for pair in pairs.tolist()])
        return output, batch.labels.to(self._device), scores, agrees

    def _features(self, batch: _Batch) -> Tensor:
        return torch.cat([self._inputs[text] for text in batch.texts])


def _groups(documents: Sequence[Document], most: int, seed: int) -> list[list[Passage]]:
    """Each document as written, and short passages gathered into steps of a like size."""
    words = min(most, sum(len(document.words) for document in documents))
    *retold, rest = gathered(retold_passages(documents, words, seed), len, _WORDS_A_STEP)
    groups = [[as_passage(document)] for document in documents] + retold
    random.Random(seed).shuffle(groups)
    return [*groups, rest] if rest else groups


def _batch(passages: Sequence[Passage], texts: range) -> _Batch:
    # A treebank's "em" is "them". To call it no new pronoun would teach against ey/em.
    doubtful = {key for neo in shipped_sets() if not neo.is_standard for key in neo.key}
    labels: list[tuple[int, int, int, int]] = []
    subjects, agreeing = [], set[tuple[int, int]]()
    for passage in passages:
        index = {word.place: len(labels) + at for at, word in enumerate(passage)}
        for word in passage:
            if word.verbs is not None:
                subjects.append(len(labels))
                agreeing |= {(len(labels), index[verb]) for verb in word.verbs if verb in index}
            is_new = -1 if word.case and word.text.lower() in doubtful else word.is_new_pronoun
            case = CASES.index(word.case) if word.case else -1
            is_have = {"be": 0, "have": 1}.get(word.syntax.lemma, -1)
            labels.append((is_new, word.case is not None, case, is_have))
    spelling = Spelling.of(list(map(sentences_of, passages)))
    return _Batch(texts, spelling, torch.tensor(labels), torch.tensor(subjects).long(), agreeing)
