"""What a detector says of each “it”, and the patterns and fillers that show why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pronoun_studio.domain.documents import Document
from pronoun_studio.english.it_patterns import FILLER_TYPES, Fillers, Pattern


@dataclass(frozen=True, slots=True)
class Why:
    """The patterns around one “it”, with what else fills them."""

    patterns: Sequence[tuple[Pattern, Fillers]]
    counted_in: str | None
    """The name of the counts, or None where the masked language model estimated them."""

    @property
    def summary(self) -> str:
        """A sentence on where the fillers come from."""
        if not self.patterns:
            return "The sentence is too short for a pattern of four tokens."
        if not self.counted_in:
            return "The shares are the masked language model’s estimates, from each pattern alone."
        is_empty = not any(sum(fillers.counts) for _, fillers in self.patterns)
        return f"Counted in {self.counted_in}" + (", which has none of them." if is_empty else ".")

    def rows(self) -> list[tuple[str, ...]]:
        """A row of cells for each pattern, under the headers of the task's `EXPLAINER`."""
        rows = []
        for pattern, fillers in self.patterns:
            words = (word if word.isalnum() else f"“{word}”" for word, _ in fillers.commonest)
            total = sum(fillers.counts)
            cells = (f"{n:,.0f}" if self.counted_in else f"{n / total:.0%}" for n in fillers.counts)
            rows.append((str(pattern), ", ".join(words), *cells))
        return rows

    def as_dict(self) -> dict[str, object]:
        """What `it --why --json` adds to a span."""
        patterns = [
            {
                "pattern": str(pattern),
                "counts": dict(zip(FILLER_TYPES, map(round, fillers.counts), strict=True)),
                "fillers": {word: round(count) for word, count in fillers.commonest},
            }
            for pattern, fillers in self.patterns
        ]
        return {"counted_in": self.counted_in, "patterns": patterns}


@dataclass(frozen=True, slots=True)
class Verdict:
    """A detector's label for the “it” that is word number `word`."""

    word: int
    label: str
    """One of `IT_LABELS` from the default detector. The others say only whether it refers."""
    probabilities: Mapping[str, float]
    rule: str | None = None
    why: Why | None = None


@dataclass(frozen=True, slots=True)
class Verdicts:
    """A document, with a verdict on each of its “it”."""

    document: Document
    its: tuple[Verdict, ...]

    def as_dict(self) -> dict[str, object]:
        """The line that `it --json` prints."""
        spans = [
            {
                **self.document.spans[it.word]._asdict(),
                "label": it.label,
                "word": it.word,
                "probabilities": {name: round(p, 4) for name, p in it.probabilities.items()},
                **({"rule": it.rule} if it.rule else {}),
                **(it.why.as_dict() if it.why else {}),
            }
            for it in self.its
        ]
        return {"doc_key": self.document.key, "text": self.document.text, "spans": spans}
