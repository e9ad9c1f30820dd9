"""What a check of a text found, and the text with its fixes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate

from pronoun_studio.domain.records import Span
from pronoun_studio.pronouns.people import Person
from pronoun_studio.runtime.wording import counted, percent

CAVEAT = "Whom each pronoun refers to is a model’s guess. It misses some, and misplaces others."

Change = tuple[Span, str]


@dataclass(frozen=True, slots=True)
class Mismatch:
    person: Person
    span: Span
    changes: tuple[Change, ...]
    """The fix: the pronoun, and any verbs that agree with it."""
    confidence: float | None
    """The model's probability that its antecedents lead to this person. None before any name."""
    shared_with: tuple[str, ...] = ()
    """Whom else it may well mean. For a question, the first is someone whom it fits."""

    @property
    def doubt(self) -> str:
        """How far to trust that the pronoun is this person's."""
        return percent(self.confidence) + "".join(f", or {name}" for name in self.shared_with)

    @property
    def about(self) -> str:
        return f"{self.person.name} has stated: {self.person.summary}."

    @property
    def as_question(self) -> str:
        return f"{' or '.join((self.person.name, *self.shared_with[:1]))}?"

    @property
    def reach(self) -> Span:
        spans = [self.span, *(span for span, _ in self.changes)]
        return Span(min(span.start for span in spans), max(span.end for span in spans))


@dataclass(frozen=True, slots=True)
class Findings:
    text: str
    mismatches: tuple[Mismatch, ...]
    matching: tuple[Span, ...]
    unplaced: tuple[Span, ...]
    """Pronouns that the model linked to nobody who could be checked."""
    notes: tuple[str, ...]
    """Who could not be checked, and why."""
    questions: tuple[Mismatch, ...] = ()
    """Pronouns that are wrong for one person who may be meant, and right for another."""

    @property
    def summary(self) -> str:
        parts = (
            counted(len(self.mismatches), "mismatch"),
            self.questions and counted(len(self.questions), "question"),
            f"{len(self.matching):,} matching",
            self.unplaced and f"{len(self.unplaced):,} not checked",
        )
        return ", ".join(part for part in parts if part) + "."

    def before_and_after(self, mismatch: Mismatch) -> tuple[str, str]:
        start, end = mismatch.reach
        fixed = _changed(self.text[:end], mismatch.changes)
        return self.text[start:end], fixed[start:]

    def accept(self, accepted: Iterable[Mismatch]) -> "Findings":
        """With those fixes made in the text, and the other findings where they then stand."""
        fixed = list(accepted)
        changes = sorted(dict(change for one in fixed for change in one.changes).items())
        growth = list(accumulate((len(new) - (e - s) for (s, e), new in changes), initial=0))

        def moved(span: Span) -> Span:
            return Span(*(at + growth[sum(old.end <= at for old, _ in changes)] for at in span))

        def left(some: Iterable[Mismatch]) -> tuple[Mismatch, ...]:
            return tuple(
                replace(m, span=moved(m.span), changes=tuple((moved(s), n) for s, n in m.changes))
                for m in some
                if m not in fixed
            )

        return Findings(
            _changed(self.text, changes),
            left(self.mismatches),
            tuple(sorted(map(moved, (*self.matching, *(one.span for one in fixed))))),
            tuple(map(moved, self.unplaced)),
            self.notes,
            left(self.questions),
        )

    def as_dict(self) -> dict[str, object]:
        def at(span: Span) -> dict[str, object]:
            return span._asdict() | {"token": self.text[span.start : span.end]}

        def described(one: Mismatch) -> dict[str, object]:
            return (
                at(one.span)
                | {"person": one.person.name, "stated": one.person.summary}
                | {"fix": [at(span) | {"new": new} for span, new in one.changes]}
                | {"confidence": one.confidence, "shared_with": list(one.shared_with)}
            )

        return {
            "text": self.text,
            "mismatches": list(map(described, self.mismatches)),
            "questions": list(map(described, self.questions)),
            "matching": list(map(at, self.matching)),
            "unplaced": list(map(at, self.unplaced)),
            "notes": list(self.notes),
            "caveat": CAVEAT,
        }


def _changed(text: str, changes: Iterable[Change]) -> str:
    for (start, end), new in sorted(changes, reverse=True):
        text = text[:start] + new + text[end:]
    return text
