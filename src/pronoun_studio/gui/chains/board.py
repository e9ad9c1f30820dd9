"""What the panes show, apart from how it is drawn."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from pronoun_studio import actions
from pronoun_studio.coref.annotation import Marking
from pronoun_studio.coref.predictions import ItReading, Resolution
from pronoun_studio.domain.documents import Chain, Document, Phrase, mask_document
from pronoun_studio.metrics.differences import Difference, quote
from pronoun_studio.runtime.wording import percent

GOLD_TITLE = "Gold"
NON_REFERENTIAL = "Ø"

Move = tuple[Phrase, Phrase | None]
"""A mention, and one of the chain that the user put it in. None stands for a new chain."""


@dataclass(frozen=True, slots=True)
class Showing:
    """One pane's choice, with its chains."""

    name: str
    title: str
    resolution: Resolution
    non_referential: Collection[Phrase] = ()
    is_missing: bool = False
    """It has nothing on this text, which is not to say that the text has no chains."""

    @classmethod
    def of_chains(
        cls, name: str, title: str, chains: Sequence[Chain] | None, marks: Collection[Phrase] = ()
    ) -> "Showing":
        return cls(name, title, _in_sequence(chains or ()), marks, chains is None)

    def corrected(self, moves: Sequence[Move]) -> "Showing":
        if not moves:
            return self
        chains, moved = self.resolution.chains, {mention for mention, _ in moves}
        for move in moves:
            chains = actions.move_mention(chains, *move)
        homes = {phrase: chain[0] for chain in chains for phrase in chain}
        kept = {a: b for a, b in self.resolution.links.items() if homes.get(a) == homes.get(b)}
        links = {**_in_sequence(chains).links, **kept}
        return Showing(
            f"{self.name} (corrected)",
            f"{self.title} (corrected)",
            replace(self.resolution, chains=chains, links=links),
            set(self.non_referential) - moved,
        )


@dataclass(frozen=True)
class Pane:
    title: str
    resolution: Resolution
    numbers: Mapping[Phrase, int]
    differing: frozenset[Phrase]
    non_referential: frozenset[Phrase] = frozenset()
    unmarked: frozenset[Phrase] = frozenset()
    """Pronouns that an annotator has yet to decide."""

    @classmethod
    def of_marking(
        cls,
        title: str,
        marking: Marking,
        numbers: Mapping[Phrase, int],
        differing: Iterable[Phrase] = (),
        unmarked: frozenset[Phrase] = frozenset(),
    ) -> "Pane":
        resolution, marks = _in_sequence(marking.chains), frozenset(marking.non_referential)
        return cls(title, resolution, numbers, frozenset(differing), marks, unmarked)

    @cached_property
    def marked(self) -> frozenset[Phrase]:
        return self.non_referential.union(self.numbers)

    @cached_property
    def phrases(self) -> frozenset[Phrase]:
        """All that gets a box."""
        return self.marked | self.differing | self.unmarked

    def badge(self, phrase: Phrase) -> str:
        return f"{self.numbers.get(phrase, '')}{NON_REFERENTIAL * (phrase in self.non_referential)}"


@dataclass(frozen=True)
class Spread:
    """A text, with one pane of chains or two."""

    document: Document
    panes: tuple[Pane, ...]
    pronouns: frozenset[Phrase]
    twins: Sequence[tuple[Phrase, Phrase]] = ()
    """Mentions that answer to each other, on the left and on the right."""

    def namesake(self, chain: Chain) -> Phrase:
        """The mention that says best who or what a chain is about."""
        return next((phrase for phrase in chain if phrase not in self.pronouns), chain[0])

    def quote(self, phrase: Phrase) -> str:
        return quote(self.document, phrase)

    def on_side(self, side: int, phrase: Phrase | None) -> Phrase | None:
        """The phrase as that pane spans it."""
        if phrase in self.panes[side].marked:
            return phrase
        return next((pair[side] for pair in self.twins if phrase in pair), phrase)

    def lit_by(self, phrase: Phrase | None) -> list[int | None]:
        """The chain to light in each pane: the phrase's own there, or else the other pane's."""
        own = (self.on_side(side, phrase) for side in range(len(self.panes)))
        numbers = [p and pane.numbers.get(p) for pane, p in zip(self.panes, own, strict=True)]
        return [number or next(filter(None, numbers), None) for number in numbers]


@dataclass(frozen=True, kw_only=True)
class Board(Spread):
    """Two systems' chains, and what the models made of the text."""

    analysis: actions.Analysis
    showings: tuple[Showing, Showing]
    differences: Sequence[Difference]
    is_compared: bool
    retold_side: int
    """The pane whose chains are corrected and retold: the right, unless the left has gold."""

    @classmethod
    def of(
        cls, analysis: actions.Analysis, left: Showing, right: Showing, moves: Sequence[Move] = ()
    ) -> "Board":
        if not left.is_missing and (right.is_missing or left.title == GOLD_TITLE):
            retold_side, left = 0, left.corrected(moves)
        else:
            retold_side, right = 1, right.corrected(moves)
        sides = (actions.Side(one.name, one.resolution.chains) for one in (left, right))
        comparison = actions.compare_chains(analysis, *sides)
        is_compared = not (left.is_missing or right.is_missing)
        differences = comparison.differences if is_compared else ()
        panes = tuple(
            Pane(
                one.title,
                one.resolution,
                comparison.numbers[side],
                frozenset(difference.phrases[side] for difference in differences),
                frozenset(one.non_referential),
            )
            for side, one in enumerate((left, right))
        )
        return cls(
            analysis.document,
            panes,
            analysis.pronoun_phrases.union(Phrase(it.word, it.word) for it in analysis.its),
            [difference.phrases for difference in differences],
            analysis=analysis,
            showings=(left, right),
            differences=differences,
            is_compared=is_compared,
            retold_side=retold_side,
        )

    def masked(self) -> "Board":
        """With user names masked, as in an export."""
        analysis = replace(self.analysis, document=mask_document(self.document))
        return Board.of(analysis, *self.showings)

    @cached_property
    def chains(self) -> dict[int, tuple[Chain, Chain]]:
        """By number: the chain on the left and on the right. One of them may be empty."""
        sides = [{p.numbers[chain[0]]: chain for chain in p.resolution.chains} for p in self.panes]
        numbers = sorted(sides[0].keys() | sides[1].keys())
        return {n: (sides[0].get(n, ()), sides[1].get(n, ())) for n in numbers}

    @cached_property
    def retold_chains(self) -> dict[int, Chain]:
        side = self.retold_side
        return {number: pair[side] for number, pair in self.chains.items() if pair[side]}

    @property
    def verdict(self) -> str:
        """What to say where there are no differences."""
        return "The two panes agree." if self.is_compared else "One pane has nothing to compare."

    def it_at(self, phrase: Phrase | None) -> ItReading | None:
        return next((it for it in self.analysis.its if phrase == (it.word, it.word)), None)

    def antecedents(self, side: int, phrase: Phrase) -> list[tuple[str, float]]:
        """The likeliest first. Empty where the pane has no scores for the phrase."""
        listed = self.panes[side].resolution.antecedents.get(phrase, ())
        ranked = sorted(listed, key=lambda one: -one.probability)
        return [
            (self.quote(one.phrase) if one.phrase else "(none)", one.probability) for one in ranked
        ]


def in_words(it: ItReading) -> str:
    """The detector's probabilities, the highest first."""
    ranked = sorted(it.probabilities.items(), key=lambda one: -one[1])
    return " · ".join(f"{label} {percent(chance)}" for label, chance in ranked)


def _in_sequence(chains: Sequence[Chain]) -> Resolution:
    """Where no antecedents are given, each mention points to the one before it."""
    links = {later: earlier for chain in chains for earlier, later in pairwise(chain)}
    return Resolution(tuple(chains), links)
