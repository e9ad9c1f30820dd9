"""The documents of a training run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pronoun_studio.domain.documents import Document

Marked = Literal["chains", "pronouns", "people", "some", "kinds"]
"""How much of a text is known: every chain; what its pronouns refer to; every person; some
mentions, with nothing said of the rest; or only which words stand for one person."""


class Lesson(NamedTuple):
    document: Document
    marked: Marked


@dataclass(frozen=True, slots=True)
class Corpus:
    train: Sequence[Document]
    dev: Sequence[Document]
    all_mentions: Sequence[Document] = ()
    """Texts of `train` with their singletons marked too."""
    pronoun_links: Sequence[Document] = ()
    """Further texts in another scheme, of which only the pronouns' links count."""
    short: Sequence[Lesson] = ()
    short_dev: Sequence[Lesson] = ()

    @property
    def lessons(self) -> list[Lesson]:
        """In the order: long texts to learn from, short ones, and then the development sets."""
        return [
            *(Lesson(document, "chains") for document in self.train),
            *(Lesson(document, "pronouns") for document in self.pronoun_links),
            *self.short,
            *(Lesson(document, "chains") for document in self.dev),
            *self.short_dev,
        ]
