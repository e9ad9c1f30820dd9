"""How often pronouns are linked to a right noun phrase. CoNLL F1 hardly shows when they are not."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

from pronoun_studio.domain.documents import Chain, Phrase


@dataclass(frozen=True, slots=True)
class LinkRate:
    """How many pronouns were linked to a right noun phrase, of how many."""

    linked: int = 0
    pronouns: int = 0

    def __add__(self, other: Self) -> "LinkRate":
        return LinkRate(self.linked + other.linked, self.pronouns + other.pronouns)

    @property
    def rate(self) -> float | None:
        """The share that was linked, or None if there were no pronouns."""
        return self.linked / self.pronouns if self.pronouns else None


def link_rate(
    key: Iterable[Chain],
    response: Iterable[Chain],
    counted: Collection[int],
    pronouns: Collection[int],
) -> LinkRate:
    """Count the `counted` words that the response links to a noun phrase of their gold chain.

    A noun phrase is any mention but the `pronouns`. Words whose gold chain has none are left out.
    """
    predicted = {phrase: number for number, chain in enumerate(response) for phrase in chain}
    total = LinkRate()
    for chain in key:
        nouns = {p for p in chain if not (p.first == p.last and p.first in pronouns)}
        with_noun = {predicted[noun] for noun in nouns if noun in predicted}
        for first, last in chain if nouns else ():
            if first == last and first in counted:
                total += LinkRate(int(predicted.get(Phrase(first, last)) in with_noun), 1)
    return total
