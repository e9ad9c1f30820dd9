"""Each annotator's figures, as `quality` reports them."""

from dataclasses import dataclass
from typing import ClassVar

from pronoun_studio.metrics.competence import Competence
from pronoun_studio.runtime.frames import Records, Tabular, typed
from pronoun_studio.runtime.wording import counted

_COLUMNS = (
    typed(float, "competence low high")
    | {"shared_items": int, "stands_out": bool}
    | typed(str, "reason only_partner")
    | {"check_accuracy": float}
    | typed(int | None, "checks_right checks practice_right practice overruled with_verdict")
    | {"seconds": float, "gold_alone": int | None, "withheld": bool}
)
ABSENT, _WITHHELD = "–", "withheld"


@dataclass(frozen=True)
class AnnotatorQuality:
    """One annotator's figures. Those that need a project are None for a table."""

    HEADERS: ClassVar = (
        *("Annotator", "Competence", "95% interval", "Shared items", "Checks right"),
        *("Practice right", "Overruled", "Median time", "Gold alone"),
    )

    name: str
    competence: Competence
    checks: tuple[int, int] | None = None
    """How many hidden checks they got right, and how many they answered."""
    practice: tuple[int, int] | None = None
    overruled: tuple[int, int] | None = None
    """How many of their independent labels a verdict went against, and how many have a verdict."""
    seconds: float | None = None
    """Their median active time for an item."""
    gold_alone: int | None = None
    """How many gold labels rest on their label and nobody else's."""
    misses_checks: bool = False
    """Whether they miss more checks than their colleagues by more than chance explains."""
    withheld: bool = False
    """Whether `checks` and `gold_alone` are left out, since they could show them the checks."""

    @property
    def stands_out(self) -> bool:
        """Whether their competence or their checks are clearly below their colleagues'."""
        return self.competence.stands_out or self.misses_checks

    @property
    def row(self) -> tuple[str, ...]:
        """The cells under `HEADERS`."""
        own, absent = self.competence, _WITHHELD if self.withheld else ABSENT
        return (
            self.name,
            "undefined" if own.value is None else f"{own.value:.2f}",
            "{:.2f} to {:.2f}".format(*own.interval) if own.interval else ABSENT,
            f"{own.items:,}",
            _out_of(self.checks) or absent,
            _out_of(self.practice) or ABSENT,
            _out_of(self.overruled) or ABSENT,
            ABSENT if self.seconds is None else f"{self.seconds:.1f} s",
            absent if self.gold_alone is None else f"{self.gold_alone:,}",
        )

    @property
    def finding(self) -> str:
        """What the figures say of them, in a sentence or two."""
        own = self.competence
        if self.stands_out:
            signs = {
                f"a competence of {own.value or 0:.2f}": own.stands_out,
                f"{_out_of(self.checks)} checks right": self.misses_checks,
            }
            listed = " and ".join(sign for sign, holds in signs.items() if holds)
            return f"{self.name} stands out with {listed}: further below the rest than chance goes."
        if own.reason:
            return f"{self.name} has no competence figure, since {own.reason}."
        if own.partner:
            return (
                f"{self.name} and {own.partner} share items only with each other, so both get one "
                "figure. It takes a third annotator, checks or verdicts to tell which of them errs."
            )
        return f"{self.name} is not clearly below the rest."

    def as_dict(self) -> dict[str, object]:
        """The figures as `quality --json` prints them."""
        own, gap = self.competence, (None, None)
        values = (
            *(own.value, *(own.interval or gap), own.items, self.stands_out),
            *(own.reason, own.partner, self.checks and self.checks[0] / self.checks[1]),
            *(*(self.checks or gap), *(self.practice or gap), *(self.overruled or gap)),
            *(self.seconds, self.gold_alone, self.withheld),
        )
        return dict(zip(_COLUMNS, values, strict=True))


@dataclass(frozen=True)
class Quality(Tabular):
    """Everyone's figures."""

    annotators: dict[str, AnnotatorQuality]
    """By name. Those who stand out come first, and then the lowest competence."""

    @property
    def to_review(self) -> list[AnnotatorQuality]:
        """Those who stand out, or failing that the one whose competence is lowest."""
        everyone = list(self.annotators.values())
        rated = [who for who in everyone if who.competence.interval and not who.competence.partner]
        is_last = len(rated) > 1 and rated[0].row[1] != rated[1].row[1]
        return [who for who in everyone if who.stands_out] or (rated[:1] if is_last else [])

    @property
    def summary(self) -> str:
        """Who stands out, or why that cannot be said."""
        everyone, first = list(self.annotators.values()), next(iter(self.to_review), None)
        if not everyone:
            return "Nobody has labelled anything yet."
        if first and first.stands_out:
            return " ".join(who.finding for who in self.to_review)
        if first:
            items = counted(first.competence.items, "shared item")
            return f"Nobody stands out. {first.name} is lowest, but on {items} that may be chance."
        if any(who.competence.interval and not who.competence.partner for who in everyone):
            return "Nobody stands out."
        return everyone[0].finding

    def as_dict(self) -> dict[str, object]:
        """The report as `quality --json` prints it."""
        return {"annotators": {name: who.as_dict() for name, who in self.annotators.items()}}

    def records(self) -> dict[str, Records]:
        """The table "annotators", with the keys of the JSON as its columns."""
        rows = [(name, *who.as_dict().values()) for name, who in self.annotators.items()]
        return {"annotators": Records({"annotator": str} | _COLUMNS, rows)}


def _out_of(counts: tuple[int, int] | None) -> str:
    return "{:,} of {:,}".format(*counts) if counts else ""
