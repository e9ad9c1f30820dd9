"""How often pronouns are linked to a right noun phrase. CoNLL F1 hardly shows when they are not."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

from pronoun_studio.domain.documents import Chain, Phrase


@dataclass(frozen=True, slots=True)
class LinkRate:
    linked: int = 0
    pronouns: int = 0

    def __add__(self, other: Self) -> "LinkRate":
        return LinkRate(self.linked + other.linked, self.pronouns + other.pronouns)

    @property
    def rate(self) -> float | None:
        return self.linked / self.pronouns if self.pronouns else None


def link_rate(
    key: Iterable[Chain],
    response: Iterable[Chain],
    counted: Collection[int],
    pronouns: Collection[int],
) -> LinkRate:
    """Of the `counted` words whose gold chain has a noun phrase: those that share a chain with one.

    A noun phrase is any mention but the `pronouns`.
    """
    predicted = {phrase: set(chain) for chain in response for phrase in chain}
    total = LinkRate()
    for chain in key:
        nouns = {p for p in chain if not (p.first == p.last and p.first in pronouns)}
        for first, last in chain if nouns else ():
            if first == last and first in counted:
                total += LinkRate(bool(nouns & predicted.get(Phrase(first, last), set())), 1)
    return total
