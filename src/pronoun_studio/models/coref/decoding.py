"""From scored antecedents to chains, by a beam search: a later pronoun can settle an earlier."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pronoun_studio.coref.predictions import Antecedent
from pronoun_studio.domain.documents import Chain, Phrase, Sentences, flatten, in_order
from pronoun_studio.english.pronoun_forms import FIRST_SINGULAR, HE, SHE, THEY
from pronoun_studio.pronouns.sharing import SetNumbers, Sharing

_VOICES = dict.fromkeys(FIRST_SINGULAR, "first")
_VOICES |= dict.fromkeys((*HE, *SHE, *THEY, "themself"), "third")

# What each kind of evidence counts, in log-odds. The model card says how these were chosen.
_OTHER_SET = -4.0  # times the share of the chain's pronouns that are in other sets
_SECOND_USER = -1.5  # the chain would be the second to use a set
_STATED, _NOT_STATED = 2.0, -4.0  # the person has stated this set, or only others
_UNLINKED = -3.5  # a pronoun has no antecedent
_SAME_SUBJECT = 1.0
"""For the person who opened the last sentence, where a new set opens this one. The training
stories change subject more often than real texts do."""
_SAME_SENTENCE = 2.0
"""For the noun phrase that opens the sentence of a blank, which has no set to go by."""
_DECLARER_WITHIN = 6
_BEAM, _BEAM_WITHOUT_SETS = 32, 4
_HOPELESS = 9.0
"""How far behind the best, in log-odds, a guess is given up."""
_OPEN_CHOICES = 24
"""Older choices are final, which keeps the time linear in the length of the text."""
_SHOWN, _LEAST_SHOWN = 5, 0.005
_Antecedents = Sequence[tuple[int, float]]
"""Earlier candidates, by number, with their probabilities."""


class Candidate(NamedTuple):
    """A possible mention, with the probabilities that the head gives its antecedents."""

    phrase: Phrase
    head: int
    antecedents: _Antecedents
    no_antecedent: float
    person: float
    """The probability that it stands for one person, and not for several or for a thing."""
    is_quoted: bool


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
        self, candidates: Sequence[Candidate], sentences: Sentences, sharing: Sharing | None = None
    ) -> None:
        """`sentences` are as the head read them, and `sharing` counts places in the same way."""
        words, self.uses_sets = flatten(sentences), sharing is not None
        self.mentions = [_entity(mention, words, sharing) for mention in candidates]
        self._first_uses: set[int] = set()
        self._blanks: dict[int, int] = {}
        """The sentence of each."""
        if sharing:
            self._add_context(candidates, sentences, sharing)

    def weigh(self, at: int, chain: Entity | None) -> float:
        """What joining a chain, or with None starting one, adds to that mention's score."""
        mention = self.mentions[at]
        if chain and chain.clashes_with(mention):
            return -math.inf
        if chain and at in self._blanks:
            return _SAME_SENTENCE if chain.opens_as_noun == self._blanks[at] else 0.0
        if not mention.sets:
            if chain and chain.sets and chain.stated is None and mention.stated is not None:
                return sum(_as_stated(own, mention.stated) for own in chain.sets)
            return 0.0
        (own,) = mention.sets
        second_use = 0.0 if at in self._first_uses else _SECOND_USER
        if chain is None:
            return second_use + _UNLINKED
        goes_on = at in self._first_uses and mention.opens and chain.opens == mention.opens - 1
        score = _SAME_SUBJECT if goes_on else 0.0
        alike, total = chain.sets.get(own, 0), sum(chain.sets.values())
        if chain.stated is not None and (own in chain.stated or not alike):
            return score + _as_stated(own, chain.stated)
        score += _OTHER_SET * (1 - alike / total) if total else 0.0
        return score if alike else score + second_use

    def _add_context(
        self, candidates: Sequence[Candidate], sentences: Sentences, sharing: Sharing
    ) -> None:
        """Note who declares sets, who opens each sentence, each set's first use, and the blanks."""
        for word, sets in sharing.declared.items():
            for at in _declarers(candidates, word):
                if self.mentions[at].named is None:  # the user's word comes first
                    self.mentions[at] = replace(self.mentions[at], stated=sets)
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
        first_uses: dict[int, int] = {}
        for at, mention in enumerate(candidates):
            if mention.head in sharing.numbers:
                first_uses.setdefault(sharing.numbers[mention.head], at)
            if mention.head in sharing.blanks:
                self._blanks[at] = sentence_of[mention.head]
        self._first_uses = set(first_uses.values())


def _entity(mention: Candidate, words: Sequence[str], sharing: Sharing | None) -> Entity:
    voice = _VOICES.get(words[mention.head].lower())
    if sharing and not voice:
        named = sharing.person_named(words[mention.phrase.first : mention.phrase.last + 1])
        return Entity(named=named, stated=None if named is None else sharing.stated[named][1])
    number = sharing.numbers.get(mention.head) if sharing else None
    return Entity(None if mention.is_quoted else voice, {} if number is None else {number: 1})


def _as_stated(own: int, stated: SetNumbers) -> float:
    return _STATED if own in stated else _NOT_STATED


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


class Decoded(NamedTuple):
    """The best chains, also by head words, with each mention's link and likely antecedents."""

    chains: tuple[Chain, ...]
    head_chains: tuple[tuple[int, ...], ...]
    links: dict[Phrase, Phrase]
    antecedents: dict[Phrase, tuple[Antecedent, ...]]


class _Choice(NamedTuple):
    chain: int
    """Numbered by its first mention."""
    entity: Entity
    """The chain, with this mention in it."""
    through: _Antecedents
    """The mention's antecedents in that chain."""


class _Guess(NamedTuple):
    score: float
    choices: tuple[_Choice, ...]
    """For the mentions that are still open."""


class _Search:
    def __init__(self, candidates: Sequence[Candidate], evidence: Evidence) -> None:
        self._candidates, self._evidence = candidates, evidence
        self._guesses = [_Guess(0.0, ())]
        self._entities: dict[int, Entity] = {}
        self.choices: list[_Choice] = []
        self.beliefs: list[dict[int | None, float]] = []
        """For each mention, the probability of each antecedent over all guesses."""

    def run(self) -> None:
        width = _BEAM if self._evidence.uses_sets else _BEAM_WITHOUT_SETS
        for at in range(len(self._candidates)):
            ways = (way for guess in self._guesses for way in self._ways(guess, at))
            best = heapq.nlargest(width, ways, key=lambda way: way[0])
            own, self._guesses = self._evidence.mentions[at], []
            for score, guess, chain, entity, through in best:
                if score >= best[0][0] - _HOPELESS:
                    choice = _Choice(chain, entity.joined_by(own) if entity else own, through)
                    self._guesses.append(_Guess(score, (*guess.choices, choice)))
            if at >= _OPEN_CHOICES:
                self._settle()
        while self._guesses[0].choices:
            self._settle()

    def _ways(
        self, guess: _Guess, at: int
    ) -> Iterator[tuple[float, _Guess, int, Entity | None, _Antecedents]]:
        """A chain counts with the probability of all its members together."""
        candidate, settled = self._candidates[at], len(self.choices)
        by_chain = defaultdict(list)
        for other, chance in candidate.antecedents:
            choice = self.choices[other] if other < settled else guess.choices[other - settled]
            by_chain[choice.chain].append((other, chance))
        alone = math.log(max(candidate.no_antecedent, 1e-30)) + self._evidence.weigh(at, None)
        yield guess.score + alone, guess, at, None, ()
        entities = {choice.chain: choice.entity for choice in guess.choices} if by_chain else {}
        for chain, through in by_chain.items():
            entity = entities.get(chain) or self._entities[chain]
            score = math.log(sum(p for _, p in through)) + self._evidence.weigh(at, entity)
            yield guess.score + score, guess, chain, entity, through

    def _settle(self) -> None:
        """Makes the best guess's oldest open choice final, and drops the guesses that differ."""
        top, (final, *_) = self._guesses[0]
        weights = [math.exp(guess.score - top) for guess in self._guesses]
        belief: dict[int | None, float] = defaultdict(float)
        for guess, weight in zip(self._guesses, weights, strict=True):
            through: Sequence[tuple[int | None, float]] = guess.choices[0].through or [(None, 1.0)]
            share = weight / sum(weights) / sum(chance for _, chance in through)
            for other, chance in through:
                belief[other] += share * chance
        self.beliefs.append(belief)
        self.choices.append(final)
        self._entities[final.chain] = final.entity
        alike = (guess for guess in self._guesses if guess.choices[0].chain == final.chain)
        self._guesses = [_Guess(score, choices[1:]) for score, choices in alike]


def decode(candidates: Sequence[Candidate], evidence: Evidence) -> Decoded:
    """Search for the chains that best fit the candidates' scores and the evidence."""
    search = _Search(candidates, evidence)
    search.run()
    phrases = [candidate.phrase for candidate in candidates]
    members: dict[int, list[int]] = defaultdict(list)
    links, antecedents = {}, {}
    for own, (candidate, choice) in enumerate(zip(candidates, search.choices, strict=True)):
        members[choice.chain].append(own)
        if choice.through:
            links[phrases[own]] = phrases[max(choice.through, key=lambda pair: pair[1])[0]]
        belief: dict[int | None, float] = {None: candidate.no_antecedent}
        belief = search.beliefs[own] if evidence.uses_sets else belief | dict(candidate.antecedents)
        likely = [(p, at) for at, p in belief.items() if at is not None and p >= _LEAST_SHOWN]
        ranked = sorted(likely, reverse=True)
        if ranked or phrases[own] not in antecedents:
            listed = [Antecedent(phrases[other], chance) for chance, other in ranked[:_SHOWN]]
            antecedents[phrases[own]] = (*listed, Antecedent(None, belief.get(None, 0.0)))

    # Two heads can yield one span, and a span can be in only one chain.
    linked = [chain for chain in members.values() if chain[1:]]
    home = {phrases[own]: at for at, chain in enumerate(linked) for own in chain}
    chains = [{phrases[m] for m in c if home[phrases[m]] == at} for at, c in enumerate(linked)]
    return Decoded(
        in_order([tuple(chain) for chain in chains if len(chain) > 1]),
        tuple(tuple(candidates[own].head for own in chain) for chain in linked),
        {own: other for own, other in links.items() if own != other and home[own] == home[other]},
        antecedents,
    )
