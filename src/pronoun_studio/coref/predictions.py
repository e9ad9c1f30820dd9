"""What the models and other systems say of a document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Self

from pronoun_studio.domain.documents import Chain, Document, Phrase
from pronoun_studio.domain.it_labels import IT_LABELS, NOMINAL


class Antecedent(NamedTuple):
    """A mention that another may refer back to, and how likely that is."""

    phrase: Phrase | None
    """None stands for having no antecedent."""
    probability: float


@dataclass(frozen=True, slots=True)
class ItReading:
    """What the detector makes of one “it”."""

    word: int
    probabilities: Mapping[str, float]
    """Of each of `IT_LABELS`."""

    @classmethod
    def of(cls, word: int, probabilities: Sequence[float]) -> Self:
        """Make one from probabilities in the order of `IT_LABELS`."""
        return cls(word, dict(zip(IT_LABELS, probabilities, strict=True)))

    @property
    def non_referential(self) -> float:
        """The probability that no noun phrase is its antecedent."""
        return 1 - self.probabilities[NOMINAL]

    @property
    def label(self) -> str:
        """The likeliest label. Whether it refers is settled first, since that is what counts."""
        if self.non_referential <= 0.5:
            return NOMINAL
        return max(IT_LABELS[1:], key=self.probabilities.__getitem__)


def non_referential_its(its: Sequence[ItReading]) -> tuple[Phrase, ...]:
    """Each "it" that the detector takes for clausal or pleonastic."""
    return tuple(Phrase(it.word, it.word) for it in its if it.label != NOMINAL)


@dataclass(frozen=True, slots=True)
class Resolution:
    """One system's answer for one document. Only `chains` is needed."""

    chains: tuple[Chain, ...] = ()
    links: Mapping[Phrase, Phrase] = field(default_factory=dict)
    """The antecedent through which each mention joined its chain."""
    antecedents: Mapping[Phrase, tuple[Antecedent, ...]] = field(default_factory=dict)
    """The likeliest few, also for mentions that joined no chain."""
    replaced: Mapping[int, str] = field(default_factory=dict)
    """What the model read in place of these words."""
    is_person: Mapping[Phrase, float] = field(default_factory=dict)
    """The probability that a mention stands for one person, and not for several or for a thing."""

    @classmethod
    def of_chains(cls, chains: Sequence[Chain]) -> Self:
        """Make one from chains alone. Each mention then points to the one before it."""
        links = {later: earlier for chain in chains for earlier, later in pairwise(chain)}
        return cls(tuple(chains), links)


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
