"""What speaks for or against a mention's joining a chain, beyond the score of any one link."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pronoun_studio.domain.documents import Sentences, flatten
from pronoun_studio.english.pronoun_forms import FIRST_SINGULAR, HE, SHE, THEY
from pronoun_studio.models.coref.candidates import Candidate
from pronoun_studio.pronouns.sharing import SetNumbers, Sharing

_VOICES = dict.fromkeys(FIRST_SINGULAR, "first")
_VOICES |= dict.fromkeys((*HE, *SHE, *THEY, "themself"), "third")


@dataclass(frozen=True, slots=True)
class Weights:
    """How much each kind of evidence counts, in log-odds. The model card says why."""

    other_set: float = 4.0
    """Off a chain, times the share of its pronouns that are in other sets."""
    second_user: float = 1.5
    """Off a chain that would be the second to use a set."""
    not_stated: float = 4.0
    """Off a person who has stated other sets."""
    stated: float = 2.0
    """For a person who has stated this one."""
    unlinked: float = 3.5
    """Off leaving a pronoun without an antecedent."""
    same_subject: float = 1.0
    """For the person who opened the last sentence, where a new set opens this one. The training
    stories change subject more often than real texts do."""
    same_sentence: float = 2.0
    """For the noun phrase that opens the sentence of a blank, which has no set to go by."""


@dataclass(frozen=True, slots=True)
class Entity:
    """What is known of one mention, or of a chain so far."""

    voice: str | None = None
    """Outside quotations, whoever is "I" is not also "she"."""
    sets: Mapping[int, int] = field(default_factory=dict)
    """How many of its pronouns are in each."""
    named: int | None = None
    """Which of the stated people it is."""
    stated: SetNumbers | None = None
    opens: int | None = None
    """The last sentence in which it is the first person mentioned."""
    opens_as_noun: int | None = None

    def clashes_with(self, other: "Entity") -> bool:
        """Whether the two cannot be one: the narrator and a third person, or two stated people."""
        pairs = ((self.voice, other.voice), (self.named, other.named))
        return any(own != theirs and None not in (own, theirs) for own, theirs in pairs)

    def joined_by(self, other: "Entity") -> "Entity":
        """What is known once a later mention has joined."""
        return Entity(
            self.voice or other.voice,
            Counter(self.sets) + Counter(other.sets) if other.sets else self.sets,
            other.named if self.named is None else self.named,
            other.stated if self.stated is None else self.stated,
            self.opens if other.opens is None else other.opens,
            self.opens_as_noun if other.opens_as_noun is None else other.opens_as_noun,
        )


class Evidence:
    """Weighs links by sets. Without `sharing`, it only keeps the narrator apart from others."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        sentences: Sentences,
        sharing: Sharing | None = None,
        weights: Weights = Weights(),
    ) -> None:
        """`sentences` are as the head read them, and `sharing` counts places in the same way."""
        self._weights, words = weights, flatten(sentences)
        self.uses_sets = sharing is not None
        self.mentions = [
            Entity(None if mention.is_quoted else _VOICES.get(words[mention.head].lower()))
            for mention in candidates
        ]
        self._first_uses: set[int] = set()
        self._blanks: dict[int, int] = {}
        """The sentence of each."""
        if sharing:
            self._add_sets(candidates, sharing)
            self._add_nouns(candidates, words, sharing)
            self._add_places(candidates, sentences, sharing)

    def weigh(self, at: int, chain: Entity | None) -> float:
        """What joining a chain, or with None starting one, adds to that mention's score."""
        mention, weights = self.mentions[at], self._weights
        if chain and chain.clashes_with(mention):
            return -math.inf
        if chain and at in self._blanks:
            return weights.same_sentence if chain.opens_as_noun == self._blanks[at] else 0.0
        if not mention.sets:
            if chain and chain.sets and chain.stated is None and mention.stated is not None:
                return sum(self._as_stated(own, mention.stated) for own in chain.sets)
            return 0.0
        (own,) = mention.sets
        second_use = 0.0 if at in self._first_uses else -weights.second_user
        if chain is None:
            return second_use - weights.unlinked
        goes_on = at in self._first_uses and mention.opens and chain.opens == mention.opens - 1
        score = weights.same_subject if goes_on else 0.0
        alike, total = chain.sets.get(own, 0), sum(chain.sets.values())
        if chain.stated is not None and (own in chain.stated or not alike):
            return score + self._as_stated(own, chain.stated)
        score -= weights.other_set * (1 - alike / total) if total else 0.0
        return score if alike else score + second_use

    def _as_stated(self, own: int, stated: SetNumbers) -> float:
        return self._weights.stated if own in stated else -self._weights.not_stated

    def _add_sets(self, candidates: Sequence[Candidate], sharing: Sharing) -> None:
        first_uses: dict[int, int] = {}
        for at, mention in enumerate(candidates):
            if (number := sharing.numbers.get(mention.head)) is not None:
                self.mentions[at] = replace(self.mentions[at], sets={number: 1})
                first_uses.setdefault(number, at)
        self._first_uses = set(first_uses.values())

    def _add_nouns(
        self, candidates: Sequence[Candidate], words: Sequence[str], sharing: Sharing
    ) -> None:
        for at, mention in enumerate(candidates):
            if words[mention.head].lower() not in _VOICES:
                named = sharing.person_named(words[mention.phrase.first : mention.phrase.last + 1])
                stated = None if named is None else sharing.stated[named][1]
                self.mentions[at] = Entity(named=named, stated=stated)
        for word, sets in sharing.declared.items():
            for at in _declarers(candidates, word):
                if self.mentions[at].named is None:  # the user's word comes first
                    self.mentions[at] = replace(self.mentions[at], stated=sets)

    def _add_places(
        self, candidates: Sequence[Candidate], sentences: Sentences, sharing: Sharing
    ) -> None:
        sentence_of = [number for number, words in enumerate(sentences) for _ in words]
        people = sorted(
            (mention.phrase.first, -mention.phrase.last, at)
            for at, mention in enumerate(candidates)
            if mention.person >= 0.5 or self.mentions[at].sets
        )
        openers = {sentence_of[first]: at for first, _, at in reversed(people)}
        for number, at in openers.items():
            as_noun = None if self.mentions[at].voice else number
            self.mentions[at] = replace(self.mentions[at], opens=number, opens_as_noun=as_noun)
        self._blanks = {
            at: sentence_of[mention.head]
            for at, mention in enumerate(candidates)
            if mention.head in sharing.blanks
        }


_DECLARER_WITHIN = 6


def _declarers(candidates: Sequence[Candidate], word: int) -> list[int]:
    """The last person mentioned up to that word, which may be two mentions: "my friend Robin"."""
    near = [
        at
        for at, mention in enumerate(candidates)
        if 0 <= word - mention.head < _DECLARER_WITHIN
        and (mention.person >= 0.5 or mention.head == word)
    ]
    return [
        at
        for at in near
        if at == near[-1]
        or candidates[at].phrase.last == candidates[near[-1]].head == candidates[at].head + 1
    ]
