"""Where two sets of chains over one text differ, and which chain corresponds to which."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pronoun_studio.domain.documents import Chain, Document, Phrase
from pronoun_studio.runtime.wording import one_line

_LONGEST_QUOTE, _LONGEST_IN_A_ROW = 26, 90


@dataclass(frozen=True, slots=True)
class Side:
    """One of the two sets of chains that are compared."""

    name: str
    """As in "linked by delex"."""
    chains: tuple[Chain, ...]


@dataclass(frozen=True, slots=True)
class Difference:
    """A mention that the two sides treat differently, with a sentence that says how."""

    phrases: tuple[Phrase, Phrase]
    """On the left and on the right. They differ only where the two disagree on a span."""
    words: str


@dataclass(frozen=True, slots=True)
class Comparison:
    """The differences between two sides, and the numbers that their chains are shown with."""

    numbers: tuple[dict[Phrase, int], dict[Phrase, int]]
    """Each mention's chain, from 1. Chains that correspond share a number."""
    differences: tuple[Difference, ...]


def compare(
    document: Document, left: Side, right: Side, pronouns: Collection[Phrase] = ()
) -> Comparison:
    """Compare two sides' chains. A chain is named after a mention that is not in `pronouns`."""
    return _Comparer(document, left, right, pronouns).compare()


def chain_numbers(
    document: Document, left: Side, right: Side, pronouns: Collection[Phrase] = ()
) -> tuple[dict[Phrase, int], dict[Phrase, int]]:
    """A comparison's `numbers` alone, which costs half as much."""
    return _Comparer(document, left, right, pronouns).numbers()


def quote(document: Document, phrase: Phrase) -> str:
    """A phrase's text on one line, cut at the end if it is long."""
    text = one_line(document.text_of(phrase))
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1].rstrip() + "…"


def quote_both_ends(document: Document, phrase: Phrase, longest: int) -> str:
    """A phrase's text, less its middle if it is long, since two spans may differ at either end."""
    text, half = one_line(document.text_of(phrase)), longest // 2
    return text if len(text) <= longest else f"{text[:half].rstrip()}…{text[-half:].lstrip()}"


class _Comparer:
    def __init__(
        self, document: Document, left: Side, right: Side, pronouns: Collection[Phrase]
    ) -> None:
        self._document, self._sides, self._pronouns = document, (left, right), pronouns
        self._on_left = self._pair_spans(
            *({p for c in side.chains for p in c} for side in self._sides)
        )
        # From here on, a mention goes by its span on the left.
        self._chains = (
            left.chains,
            tuple(tuple(self._on_left.get(p, p) for p in chain) for chain in right.chains),
        )
        self._chain_of = [
            {p: at for at, chain in enumerate(side) for p in chain} for side in self._chains
        ]
        # The best name for a chain comes first: its noun phrases, then its pronouns.
        self._names = [
            [sorted(chain, key=pronouns.__contains__) for chain in side] for side in self._chains
        ]
        self._numbers = self._number()

    def compare(self) -> Comparison:
        on_right = {ours: theirs for theirs, ours in self._on_left.items()}
        differences = []
        for phrase in sorted(self._chain_of[0].keys() | self._chain_of[1].keys()):
            other = on_right.get(phrase, phrase)
            if self._is_linked_differently(phrase):
                said = sorted((self._link(side, phrase) for side in (0, 1)), key=_weakest_last)
                words = f"{self._quote(phrase)}: {', '.join(said)}"
            elif other != phrase:
                ours, theirs = map(self._quote, (phrase, other))
                first, second = (side.name for side in self._sides)
                words = f"{ours}: that span by {first}, “{theirs}” by {second}"
            else:
                continue
            differences.append(Difference((phrase, other), words))
        return Comparison(self.numbers(), tuple(differences))

    def numbers(self) -> tuple[dict[Phrase, int], dict[Phrase, int]]:
        left, right = (
            {
                phrase: number
                for chain, number in zip(side.chains, numbers, strict=True)
                for phrase in chain
            }
            for side, numbers in zip(self._sides, self._numbers, strict=True)
        )
        return left, right

    def _pair_spans(self, left: set[Phrase], right: set[Phrase]) -> dict[Phrase, Phrase]:
        """Noun phrases with one edge in common, such as "Sam" and "Sam from next door"."""
        free = {
            (end, p[end]): p for p in sorted(left - right) for end in (0, 1) if self._is_noun(p)
        }
        pairs: dict[Phrase, Phrase] = {}
        taken = set()
        for phrase in filter(self._is_noun, sorted(right - left)):
            likes = [
                free[key] for key in enumerate(phrase) if key in free and free[key] not in taken
            ]
            if likes:
                pairs[phrase] = likes[0]
                taken.add(likes[0])
        return pairs

    def _quote(self, phrase: Phrase) -> str:
        return quote_both_ends(self._document, phrase, _LONGEST_IN_A_ROW)

    def _is_noun(self, phrase: Phrase) -> bool:
        return phrase not in self._pronouns

    def _is_linked_differently(self, phrase: Phrase) -> bool:
        chains = [chain_of.get(phrase) for chain_of in self._chain_of]
        sizes = [
            0 if at is None else len(side[at])
            for side, at in zip(self._chains, chains, strict=True)
        ]
        if chains[0] is None or chains[1] is None or min(sizes) < 2:
            return max(sizes) > 1
        names = self._names[0][chains[0]][0], self._names[1][chains[1]][0]
        is_moved = self._numbers[0][chains[0]] != self._numbers[1][chains[1]]
        return is_moved or self._is_noun(names[0]) != self._is_noun(names[1])

    def _link(self, side: int, phrase: Phrase) -> str:
        by, at = self._sides[side].name, self._chain_of[side].get(phrase)
        names = () if at is None else self._names[side][at]
        if not (name := next((p for p in names if p != phrase), None)):
            return f"unlinked by {by}"
        only = "" if self._is_noun(name) or self._is_noun(phrase) else " only"
        return f"linked{only} to {self._quote(name)} by {by}"

    def _number(self) -> tuple[Sequence[int], Sequence[int]]:
        shared: Counter[tuple[int, int]] = Counter()
        for phrase in sorted(self._chain_of[0].keys() & self._chain_of[1].keys()):
            # Who a chain is about shows in its noun phrases more than in its pronouns.
            shared[self._chain_of[0][phrase], self._chain_of[1][phrase]] += (
                10 if self._is_noun(phrase) else 1
            )
        partner: dict[int, int] = {}
        taken = set()
        for (ours, theirs), _ in shared.most_common():
            if theirs not in partner and ours not in taken:
                partner[theirs] = ours
                taken.add(ours)
        keys = (
            [(0, at) for at in range(len(self._chains[0]))],
            [(0, partner[at]) if at in partner else (1, at) for at in range(len(self._chains[1]))],
        )
        starts = sorted(
            (min(chain), key)
            for side, side_keys in zip(self._chains, keys, strict=True)
            for chain, key in zip(side, side_keys, strict=True)
        )
        number = {key: at for at, key in enumerate(dict.fromkeys(key for _, key in starts), 1)}
        return [number[key] for key in keys[0]], [number[key] for key in keys[1]]


def _weakest_last(link: str) -> tuple[bool, bool]:
    return link.startswith("unlinked"), link.startswith("linked only")
