"""Each annotator's figures, as `quality` reports them."""

from collections import defaultdict
from collections.abc import Sequence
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
_LOW = 0.5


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
        if not self.stands_out:
            return _caveat(own, [self.name]) or f"{self.name} is not clearly below the rest."
        signs = {
            f"a competence of {own.value or 0:.2f}": own.stands_out,
            f"{_out_of(self.checks)} checks right": self.misses_checks,
        }
        listed = " and ".join(sign for sign, holds in signs.items() if holds)
        return f"{self.name} stands out with {listed}, too far below the rest for chance."

    @property
    def gold_note(self) -> str:
        """How much gold rests on them alone, as a sentence. Empty if that is not known."""
        if self.gold_alone is None:
            return ""
        labels = counted(self.gold_alone, "gold label rests", "gold labels rest")
        return f"{labels} on {self.name} alone."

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
        if flagged := [who for who in self.annotators.values() if who.stands_out]:
            return flagged
        lowest = [] if self._is_all_low else self._comparable[:2]
        return lowest[:1] if len({round(w.competence.value or 0, 2) for w in lowest}) > 1 else []

    @property
    def _comparable(self) -> list[AnnotatorQuality]:
        return [who for who in self.annotators.values() if not _caveat(who.competence, [])]

    @property
    def _is_all_low(self) -> bool:
        """Then one careful annotator among careless ones may well come last."""
        return max((who.competence.value or 0 for who in self._comparable), default=1) < _LOW

    @property
    def caveats(self) -> list[str]:
        """Whose competence cannot be told, and why."""
        alike = defaultdict[object, list[AnnotatorQuality]](list)
        for name, who in self.annotators.items():
            partner = who.competence.partner
            alike[frozenset((name, partner)) if partner else who.competence.reason].append(who)
        alike.pop(None, None)
        return [_caveat(some[0].competence, [who.name for who in some]) for some in alike.values()]

    @property
    def summary(self) -> str:
        """Who stands out, or why that cannot be said."""
        flagged = [who for who in self.annotators.values() if who.stands_out]
        if len(flagged) > 2:
            names = ", ".join(who.name for who in flagged)
            return f"These stand out, too far below the rest for chance: {names}."
        if flagged:
            return " ".join(who.finding for who in flagged)
        if lowest := "".join(who.name for who in self.to_review):
            return f"Nobody stands out. {lowest} is lowest, but the gap is small or uncertain."
        if self._is_all_low:
            return "Nobody stands out, since the whole team agrees too little to tell who errs."
        if self._comparable:
            return "Nobody stands out."
        return next(iter(self.caveats), "Nobody has labelled anything yet.")

    def as_dict(self) -> dict[str, object]:
        """The report as `quality --json` prints it."""
        return {"annotators": {name: who.as_dict() for name, who in self.annotators.items()}}

    def records(self) -> dict[str, Records]:
        """The table "annotators", with the keys of the JSON as its columns."""
        rows = [(name, *who.as_dict().values()) for name, who in self.annotators.items()]
        return {"annotators": Records({"annotator": str} | _COLUMNS, rows)}


def _caveat(own: Competence, names: Sequence[str]) -> str:
    """Why the competence of those with these names says nothing of them. Empty if it does."""
    if own.partner:
        return (
            f"{' and '.join(sorted({*names, own.partner}))} share items only with each other, so "
            "both get one figure. It takes a third annotator, checks or verdicts to tell who errs."
        )
    return f"Competence is undefined for {', '.join(names)}: {own.reason}." if own.reason else ""


def _out_of(counts: tuple[int, int] | None) -> str:
    return "{:,} of {:,}".format(*counts) if counts else ""
