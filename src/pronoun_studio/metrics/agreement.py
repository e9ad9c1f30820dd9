"""The agreement report. `reliability` works it out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, fields, replace
from statistics import fmean
from typing import Any, Generic, Self, TypeVar

from pronoun_studio.domain.rounds import UNNAMED
from pronoun_studio.runtime.frames import Records, Tabular, typed
from pronoun_studio.runtime.wording import counted

T = TypeVar("T")
Cell = tuple[str, str]
"""The labels that two annotators gave one item: a cell of their confusion matrix."""

Interval = tuple[float, float]

INTERVAL_METHOD = (
    "The 95% intervals come from a jackknife that leaves out one thread at a time, or one post "
    "where no thread is known, with Student’s t on Fisher’s z scale."
)
RESAMPLES = 1000
"""Of the items, for a table that names no threads."""
MOST_PAIRS = 10
"""How many pairs a table or a plot shows: those of five annotators. Fifty would have 1,225."""
_OF_A_PAIR = ("cohen_kappa", "raw_agreement", "gwet_ac1")
_OF_THE_TEAM = ("fleiss_kappa", "krippendorff_alpha", "gwet_ac1", "raw_agreement")
_NAMES = typed(str, "first second")
_MEASURES = (
    typed(str, "scope measure first second label")
    | {"n": int}
    | typed(float, "value low high")
    | {"reason": str, "threads": int | None}
)


class _Lazy(Generic[T]):
    """A dataclass field that may be given as a function, which is called when it is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, record: object, value: T | Callable[[], T]) -> None:
        vars(record)[self._name] = value

    def __get__(self, record: object, owner: type) -> T:
        value: Any = record and vars(record)[self._name]  # the class itself gives the default, None
        if callable(value):
            value = vars(record)[self._name] = value()
        return value  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Estimate:
    """A coefficient over n items with its 95% interval, or the reason there is none."""

    n: int
    value: float | None = None
    interval: _Lazy[Interval | None] = _Lazy()
    reason: str | None = None
    threads: _Lazy[int | None] = _Lazy()
    """How many threads the items are in. None for a table that does not tell."""

    def __reduce__(self) -> tuple[object, ...]:
        return Estimate, astuple(self)

    def __str__(self) -> str:
        return "undefined" if self.value is None else f"{round(self.value, 2) + 0.0:.2f}"

    @property
    def interval_reason(self) -> str | None:
        """Why it has a value but no interval."""
        if self.value is None or self.interval:
            return None
        if self.threads is None:
            return "too few items for an interval"
        return "too few threads for an interval, or too much of it rests on one or two"

    @property
    def interval_text(self) -> str:
        """The interval as a table shows it."""
        if self.interval:
            return "{:.2f} to {:.2f}".format(*(round(end, 2) + 0.0 for end in self.interval))
        return "too few threads" if self.threads and self.value is not None else "–"

    @property
    def basis(self) -> str:
        """What it rests on, such as “80 items in 31 threads”."""
        items = counted(self.n, "item")
        return f"{items} in {counted(self.threads, 'thread')}" if self.threads else items

    @property
    def cells(self) -> tuple[object, ...]:
        """`n`, the value, the ends of the interval, the reason, and the threads."""
        return self.n, self.value, *(self.interval or (None, None)), self.reason, self.threads

    def as_dict(self) -> dict[str, object]:
        """The estimate as `--json` prints it."""
        keys = ("value", "n", "threads", "interval", "reason", "interval_reason")
        return {key: getattr(self, key) for key in keys}


@dataclass(frozen=True)
class Pair(Tabular):
    """How well two annotators agree on the items that both labelled."""

    first: str
    second: str
    cohen_kappa: Estimate
    raw_agreement: Estimate
    gwet_ac1: Estimate
    counts: dict[Cell, int]
    """How many items have each (first's label, second's label)."""
    cells: Mapping[Cell, Sequence[str]]
    """Those items."""
    history: _Lazy[list[tuple[int, float]]] = _Lazy()
    """Kappa after so many shared items, in the order that they were labelled."""

    def __reduce__(self) -> tuple[object, ...]:
        return Pair, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def name(self) -> str:
        """The pair's key in JSON."""
        return f"{self.first}|{self.second}"

    @property
    def title(self) -> str:
        """The pair's name for people."""
        return f"{self.first} & {self.second}"

    @property
    def n(self) -> int:
        """How many items they share."""
        return self.cohen_kappa.n

    def confusion(self, labels: Sequence[str]) -> list[list[int]]:
        """The confusion matrix over `labels`, with a row for each label of the first's."""
        return [[self.counts.get((row, column), 0) for column in labels] for row in labels]

    def records(self) -> dict[str, Records]:
        """The pair's part of each of `Agreement`'s tables."""
        return _records([self])


@dataclass(frozen=True, slots=True)
class LabelAgreement:
    """How well the annotators agree on one label."""

    label: str
    count: int
    """How often it was given on items with two labels or more."""
    specific: float | None
    """Given that one annotator chose it, how often another did."""
    alpha: Estimate
    """This label against all others."""


@dataclass(frozen=True)
class Agreement(Tabular):
    """How well the annotators agree: overall, pair by pair, and label by label."""

    annotators: list[str]
    labels: list[str]
    pairs: list[Pair]
    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate
    gwet_ac1: Estimate
    raw_agreement: Estimate
    by_label: list[LabelAgreement]
    rounds: tuple[str, ...] = ()
    """The rounds whose labels it pools. Labels from before the first go by "", unless named."""

    @property
    def rounds_note(self) -> str:
        """A sentence that says that it pools several rounds. Empty if it does not."""
        names = ", ".join(name or UNNAMED for name in self.rounds)
        return f"These figures pool {len(self.rounds)} rounds: {names}." if self.rounds[1:] else ""

    @property
    def overall(self) -> dict[str, Estimate]:
        """The whole team's figures, by their titles."""
        return {
            "Krippendorff’s α": self.krippendorff_alpha,
            "Fleiss’s κ": self.fleiss_kappa,
            "Gwet’s AC1": self.gwet_ac1,
            "Raw agreement": self.raw_agreement,
        }

    @property
    def measures(self) -> dict[str, Estimate]:
        """The overall figures, then the kappa of each of `shown_pairs`."""
        kappas = {f"Cohen’s κ, {pair.title}": pair.cohen_kappa for pair in self.shown_pairs}
        return self.overall | kappas

    @property
    def worst_first(self) -> list[Pair]:
        """The pairs by their kappas, the lowest first. Those that have none come last."""
        return sorted(self.pairs, key=lambda p: (p.cohen_kappa.value is None, p.cohen_kappa.value))

    @property
    def shown_pairs(self) -> list[Pair]:
        """Every pair of a small team, or else the ten that agree least."""
        return self.pairs if len(self.pairs) <= MOST_PAIRS else self.worst_first[:MOST_PAIRS]

    @property
    def curves(self) -> dict[str, list[tuple[int, float]]]:
        """The history of each of `shown_pairs` that has one, by the pair's title."""
        return {pair.title: pair.history for pair in self.shown_pairs if pair.history}

    @property
    def pairs_note(self) -> str:
        """A sentence that says which pairs `shown_pairs` has. Empty if it has them all."""
        if len(self.pairs) <= MOST_PAIRS:
            return ""
        return f"Of {len(self.pairs):,} pairs, the {MOST_PAIRS} with the lowest κ are shown."

    @property
    def by_annotator(self) -> dict[str, Estimate]:
        """Each annotator's mean kappa with the others, the lowest first. `n` counts the others."""
        pairs: dict[str, list[Pair]] = {name: [] for name in self.annotators}
        for pair in self.pairs:
            if pair.cohen_kappa.value is not None:
                pairs[pair.first].append(pair)
                pairs[pair.second].append(pair)
        means = [(name, Estimate(len(own), mean_kappa(own))) for name, own in pairs.items()]
        return dict(sorted(means, key=lambda mean: (not mean[1].n, mean[1].value)))

    def work_out(self) -> None:
        """Work out the main intervals now, which would otherwise wait until they are read."""
        for estimate in (*self.measures.values(), *(row.alpha for row in self.by_label)):
            estimate.as_dict()

    def renamed(self, name: Callable[[str], str]) -> Self:
        """The same report, with what `name` makes of each annotator's name."""
        pairs = []
        for pair in self.pairs:  # `replace` would work out every history
            names: dict[str, Any] = {"first": name(pair.first), "second": name(pair.second)}
            pairs.append(Pair(**vars(pair) | names))
        return replace(self, annotators=list(map(name, self.annotators)), pairs=pairs)

    def records(self) -> dict[str, Records]:
        """The measures of the team, of each pair and of each label; confusion; and history."""

        def measures() -> Iterator[tuple[object, ...]]:
            for name in _OF_THE_TEAM:
                yield "team", name, None, None, None, *getattr(self, name).cells
            yield from _measures(self.pairs)
            for row in self.by_label:
                specific = Estimate(
                    row.count, row.specific, reason=None if row.count else row.alpha.reason
                )
                yield "label", "krippendorff_alpha", None, None, row.label, *row.alpha.cells
                yield "label", "specific_agreement", None, None, row.label, *specific.cells

        return _records(self.pairs) | {"measures": Records(_MEASURES, measures())}

    def as_dict(self) -> dict[str, object]:
        """The report as `agreement --json` prints it."""

        def flat(owner: object, *names: str) -> dict[str, object]:
            estimates: dict[str, Estimate] = {name: getattr(owner, name) for name in names}
            details = {name: estimate.as_dict() for name, estimate in estimates.items()}
            return {name: estimates[name].value for name in names} | {"details": details}

        return {
            "annotators": self.annotators,
            "labels": self.labels,
            "rounds": self.rounds,
            "n": self.krippendorff_alpha.n,
            "threads": self.krippendorff_alpha.threads,
            "pairs": {
                pair.name: {"n": pair.n, "threads": pair.cohen_kappa.threads}
                | flat(pair, *_OF_A_PAIR)
                | {"confusion": pair.confusion(self.labels), "history": pair.history}
                for pair in self.pairs
            },
            **flat(self, *_OF_THE_TEAM),
            "by_label": {
                row.label: {"count": row.count, "specific_agreement": row.specific}
                | flat(row, "alpha")
                for row in self.by_label
            },
        }


def _records(pairs: Sequence[Pair]) -> dict[str, Records]:
    confusion = ((p.first, p.second, *cell, n) for p in pairs for cell, n in p.counts.items())
    history = ((p.first, p.second, *point) for p in pairs for point in p.history)
    return {
        "measures": Records(_MEASURES, _measures(pairs)),
        "confusion": Records(
            _NAMES | typed(str, "first_label second_label") | {"n": int}, confusion
        ),
        "history": Records(_NAMES | {"n": int, "cohen_kappa": float}, history),
    }


def _measures(pairs: Sequence[Pair]) -> Iterator[tuple[object, ...]]:
    for pair in pairs:
        for name in _OF_A_PAIR:
            yield "pair", name, pair.first, pair.second, None, *getattr(pair, name).cells


def mean_kappa(pairs: Sequence[Pair]) -> float | None:
    """The mean of the pairs' kappas, weighted so that a pair with few items cannot sway it."""
    defined = [(pair.cohen_kappa.value, pair.n) for pair in pairs]
    defined = [(kappa, items) for kappa, items in defined if kappa is not None]
    return fmean(*zip(*defined, strict=True)) if defined else None
