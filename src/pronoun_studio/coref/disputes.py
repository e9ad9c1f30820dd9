"""The differences between two annotators' chains, and what deciding one does.

A decision is applied to both markups, so the list shrinks, and when it is empty they are equal.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeVar

from pronoun_studio.coref.markup import Markup
from pronoun_studio.domain.documents import Chain, Phrase

T = TypeVar("T")
Pair = tuple[Markup, Markup]
Kind = Literal["span", "mention", "link", "person"]
_KINDS: tuple[Kind, ...] = ("span", "mention", "link", "person")
_SIDES = (0, 1)


@dataclass(frozen=True, slots=True)
class Dispute:
    """One difference between the left markup and the right."""

    kind: Kind
    """Where a mention ends; whether it is one; which chain it is in; or who that chain is."""
    mentions: tuple[Chain, Chain]
    """What it is about, in each side's own spans. Mentions that stand or fall together are one."""
    anchors: tuple[Phrase | None, Phrase | None] = (None, None)
    """On each side, a mention that both have, and that these share a chain with."""

    @property
    def phrase(self) -> Phrase:
        """The first mention that it is about, as the left side spans it."""
        return self.mentions[0][0]

    @property
    def twins(self) -> tuple[Phrase, Phrase]:
        """That mention as the left and the right side span it."""
        return self.phrase, self.mentions[1][0]


def disputes(pair: Pair, pronouns: Collection[Phrase] = ()) -> list[Dispute]:
    """List the differences in the order of the text. Each markup must hold a span at most once."""
    left, right = pair
    matching = _matching_spans(pair, pronouns)
    shared = {phrase: phrase for phrase in left.entity_of if phrase in right.entity_of} | matching
    differences = [
        *(Dispute("span", ((ours,), (theirs,))) for ours, theirs in matching.items()),
        *_one_sided(pair, (set(shared), set(shared.values()))),
        *_links(pair, shared),
    ]
    return sorted(differences, key=lambda d: (d.phrase.first, -d.phrase.last, _KINDS.index(d.kind)))


def settled(pair: Pair, dispute: Dispute, winner: int | None) -> Pair:
    """Decide a dispute for the `winner`, 0 or 1. With None, neither side keeps the mention."""
    if winner is None:
        left, right = (pair[side].without(dispute.mentions[side][:1]) for side in _SIDES)
        return left, right
    changed = _given_way(pair[1 - winner], pair[winner], dispute, winner)
    return (pair[0], changed) if winner == 0 else (changed, pair[1])


def match_greedily(candidates: Iterable[tuple[T, T]]) -> dict[T, T]:
    """Take each pair in turn, unless one of its two is taken already."""
    matching, taken = {}, set()
    for first, second in candidates:
        if first not in matching and second not in taken:
            matching[first] = second
            taken.add(second)
    return matching


def _given_way(loser: Markup, winning: Markup, dispute: Dispute, winner: int) -> Markup:
    """The loser's markup, changed to say what the winner's says on the dispute."""
    wanted, own = dispute.mentions[winner], dispute.mentions[1 - winner]
    anchor, entity = dispute.anchors[winner], winning.entity_of.get(wanted[0])
    if dispute.kind == "span":
        return loser.resized(own[0], wanted[0])
    if entity is None:
        is_marked = wanted[0] in winning.non_referential
        return loser.with_non_referential(own) if is_marked else loser.without(own)
    if dispute.kind == "person":
        return loser.with_person(own[0], entity.person)
    if anchor is None:
        return loser.with_chain(own, entity.person)
    # Where a chain begins, its later mentions come along, so that no link is lost unasked.
    begins = dispute.kind == "link" and dispute.anchors[1 - winner] is None
    later = [p for p in loser.entity_of[own[0]].mentions if p > own[0]] if begins else []
    return loser.joined([*own, *later], anchor)


def _matching_spans(pair: Pair, pronouns: Collection[Phrase]) -> dict[Phrase, Phrase]:
    """Noun phrases that only one side has, each with one on the other side that shares an edge.

    Two that are linked to the same mention are paired first, and then those that overlap most.
    """
    on_left, on_right = (markup.entity_of for markup in pair)
    meeting = {(on_left[p].number, on_right[p].number) for p in on_left if p in on_right}
    ours, theirs = (
        [p for p in pair[side].entity_of if p not in pair[1 - side].phrases and p not in pronouns]
        for side in _SIDES
    )
    by_edge = defaultdict(list)
    for phrase in theirs:
        for edge in enumerate(phrase):
            by_edge[edge].append(phrase)
    candidates = {(a, b) for a in ours for edge in enumerate(a) for b in by_edge[edge]}

    def unlikeness(both: tuple[Phrase, Phrase]) -> tuple[bool, float, tuple[Phrase, Phrase]]:
        firsts, lasts = zip(*both, strict=True)
        overlap = (min(lasts) - max(firsts) + 1) / (max(lasts) - min(firsts) + 1)
        chains = on_left[both[0]].number, on_right[both[1]].number
        return chains not in meeting, -overlap, both

    return match_greedily(sorted(candidates, key=unlikeness))


def _one_sided(pair: Pair, shared: tuple[set[Phrase], set[Phrase]]) -> Iterator[Dispute]:
    """The disputes about what only one side has marked."""
    for side in _SIDES:
        own, other = pair[side], pair[1 - side]
        for phrase in set(own.non_referential) - other.phrases:
            yield Dispute("mention", ((phrase,), (phrase,)))
        for entity in own.entities:
            alone = tuple(p for p in entity.mentions if p not in shared[side])
            if alone == entity.mentions and other.phrases.isdisjoint(alone):
                yield Dispute("mention", (alone, alone))
                continue
            in_both = [p for p in entity.mentions if p in other.entity_of]
            for phrase in alone:
                anchor = _nearest(in_both, phrase)
                anchors = (anchor, None) if side == 0 else (None, anchor)
                yield Dispute("mention", ((phrase,), (phrase,)), anchors)


def _nearest(mentions: list[Phrase], phrase: Phrase) -> Phrase | None:
    """The last one before the phrase, or else the first after it."""
    return mentions[max(bisect_left(mentions, phrase) - 1, 0)] if mentions else None


def _links(pair: Pair, shared: dict[Phrase, Phrase]) -> Iterator[Dispute]:
    """Mentions that both sides put together are one group. What is open is where each belongs."""
    groups: defaultdict[tuple[int, int], list[tuple[Phrase, Phrase]]] = defaultdict(list)
    for ours, theirs in sorted(shared.items()):
        numbers = pair[0].entity_of[ours].number, pair[1].entity_of[theirs].number
        groups[numbers].append((ours, theirs))
    starts: tuple[dict[int, tuple[Phrase, Phrase]], ...] = ({}, {})
    for numbers, group in groups.items():
        left, right = zip(*group, strict=True)
        first, second = (starts[side].setdefault(numbers[side], group[0]) for side in _SIDES)
        # An anchor is for the other side to link to, so it is in the other side's span.
        anchors = (
            None if first == group[0] else first[1],
            None if second == group[0] else second[0],
        )
        if any(anchors):
            yield Dispute("link", (left, right), anchors)
        elif pair[0].entity_of[left[0]].person != pair[1].entity_of[right[0]].person:
            yield Dispute("person", (left, right))
