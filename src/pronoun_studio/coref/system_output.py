"""A study's item on its way to the Chains page."""

from dataclasses import dataclass
from typing import Self

from pronoun_studio.domain.documents import Chain, Document


@dataclass(frozen=True)
class Answered(Document):
    """A text with its gold chains, and the chains that one system gave it."""

    system: str = ""
    """A paradigm's name, or the title of any other system."""
    answer: tuple[Chain, ...] = ()

    @classmethod
    def of(cls, document: Document, system: str, answer: tuple[Chain, ...]) -> Self:
        return cls(
            document.key,
            document.text,
            document.sentences,
            document.spans,
            document.chains,
            system=system,
            answer=answer,
        )
