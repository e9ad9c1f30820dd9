"""A study's item on its way to the Chains page."""

from dataclasses import dataclass
from typing import Self

from pronoun_studio.domain.documents import Chain, Document


@dataclass(frozen=True)
class Answered(Document):
    """A text with its gold chains, and the chains that one system gave it."""

    system: str = ""
    """The name of a system in the table, or the title of any other output."""
    answer: tuple[Chain, ...] = ()
    stated: str = ""
    """The set that the system was told someone uses."""

    @classmethod
    def of(
        cls, document: Document, system: str, answer: tuple[Chain, ...], stated: str = ""
    ) -> Self:
        """Pair a document with a system's `answer` to it."""
        text = (document.key, document.text, document.sentences, document.spans, document.chains)
        return cls(*text, system=system, answer=answer, stated=stated)
