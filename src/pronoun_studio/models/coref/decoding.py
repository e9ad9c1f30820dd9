"""From scored antecedents to chains, by a beam search: a later pronoun can settle an earlier."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pronoun_studio.coref.predictions import Antecedent
from pronoun_studio.domain.documents import Chain, Phrase, in_order
from pronoun_studio.models.coref.candidates import Candidate
from pronoun_studio.models.coref.evidence import Entity, Evidence

_BEAM, _BEAM_WITHOUT_SETS = 32, 4
_HOPELESS = 9.0
"""How far behind the best, in log-odds, a guess is given up."""
_OPEN_CHOICES = 24
"""Older choices are final, which keeps the time linear in the length of the text."""
_SHOWN, _LEAST_SHOWN = 5, 0.005


@dataclass(frozen=True, slots=True)
class Decoded:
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
    through: Sequence[tuple[int, float]]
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
            self._guesses = [
                _Guess(score, (*guess.choices, self._choice(at, chain, entity, through)))
                for score, guess, chain, entity, through in best
                if score >= best[0][0] - _HOPELESS
            ]
            if at >= _OPEN_CHOICES:
                self._settle()
        while self._guesses[0].choices:
            self._settle()

    def _ways(
        self, guess: _Guess, at: int
    ) -> Iterator[tuple[float, _Guess, int, Entity | None, Sequence[tuple[int, float]]]]:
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

    def _choice(
        self, at: int, chain: int, entity: Entity | None, through: Sequence[tuple[int, float]]
    ) -> _Choice:
        own = self._evidence.mentions[at]
        return _Choice(chain, entity.joined_by(own) if entity else own, through)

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
        self._guesses = [
            _Guess(score, choices[1:])
            for score, choices in self._guesses
            if choices[0].chain == final.chain
        ]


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
        ranked = sorted(
            ((p, other) for other, p in belief.items() if other is not None and p >= _LEAST_SHOWN),
            reverse=True,
        )
        if ranked or phrases[own] not in antecedents:
            listed = [Antecedent(phrases[other], chance) for chance, other in ranked[:_SHOWN]]
            antecedents[phrases[own]] = (*listed, Antecedent(None, belief.get(None, 0.0)))

    # Two heads can yield one span, and a span can be in only one chain.
    linked = [chain for chain in members.values() if chain[1:]]
    home = {phrases[own]: at for at, chain in enumerate(linked) for own in chain}
    chains = [
        {phrases[own] for own in chain if home[phrases[own]] == at}
        for at, chain in enumerate(linked)
    ]
    return Decoded(
        in_order([tuple(chain) for chain in chains if len(chain) > 1]),
        tuple(tuple(candidates[own].head for own in chain) for chain in linked),
        {own: other for own, other in links.items() if own != other and home[own] == home[other]},
        antecedents,
    )
