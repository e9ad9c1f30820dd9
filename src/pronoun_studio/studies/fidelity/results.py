"""Accuracy and errors of runs, side by side."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

from pronoun_studio.domain.cloze import METHODS
from pronoun_studio.formats.corpora.ruff import PLACEHOLDERS
from pronoun_studio.formats.study_tables import Table
from pronoun_studio.metrics.proportions import holm, sign_flip, wilson
from pronoun_studio.pronouns.sets import set_titles
from pronoun_studio.studies.fidelity.runs import Place, Run
from pronoun_studio.studies.fidelity.verdicts import ERRORS, VERDICTS, Answer, Verdict

By = Literal["distractors", "pronouns", "case", "all"]
BREAKDOWNS: dict[By, str] = {
    "distractors": "Distractors",
    "pronouns": "Pronoun set",
    "case": "Case",
    "all": "All items",
}


@dataclass(frozen=True)
class Tally:
    answers: Mapping[Place, Answer]

    @cached_property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(answer.verdict for answer in self.answers.values())

    @property
    def total(self) -> int:
        return len(self.answers)

    @property
    def accuracy(self) -> float | None:
        return self.verdicts["faithful"] / self.total if self.total else None

    @cached_property
    def stories(self) -> dict[tuple[int, int], list[bool]]:
        """Items that differ only in their number of distractors are not independent."""
        found = defaultdict(list)
        for place, answer in self.answers.items():
            found[place.seed, place.number].append(answer.verdict == "faithful")
        return found

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's at 95%, for as many independent items as the stories are worth."""
        if (rate := self.accuracy) is None:
            return None
        spread = sum((sum(one) - rate * len(one)) ** 2 for one in self.stories.values())
        worth = rate * (1 - rate) * self.total**2 / spread if spread else 0
        size = min(max(worth, len(self.stories)), self.total)
        return wilson(rate * size, size)

    def failures(self, verdict: Verdict | None = None) -> list[Answer]:
        """The shortest first."""
        wanted = (verdict,) if verdict else ERRORS
        found = (answer for answer in self.answers.values() if answer.verdict in wanted)
        return sorted(found, key=lambda answer: answer.item.distractors)

    def __str__(self) -> str:
        if not (interval := self.interval):
            return "–"
        return f"{(self.accuracy or 0) * 100:.1f} ({interval[0] * 100:.0f}–{interval[1] * 100:.0f})"


class Difference(NamedTuple):
    first: str
    second: str
    items: int
    gap: float
    """The first's accuracy less the second's, on the items that both have."""
    p_value: float | None


class Report:
    """With `distractors`, only those items count. With `shared`, only those that all runs have."""

    def __init__(
        self, runs: Sequence[Run], *, distractors: Collection[int] = (), shared: bool = False
    ) -> None:
        self.runs: dict[str, Run] = {}
        for title, run in zip(_titles(runs), runs, strict=True):
            kept = {
                place: answer
                for place, answer in run.answers.items()
                if (not distractors or place.distractors in distractors)
                and (not shared or all(_has(other, run, place) for other in runs))
            }
            self.runs[title] = replace(run, answers=kept)
        self.groups = _groups(list(self.runs.values()))
        self._tallies = {title: _tallies(run) for title, run in self.runs.items()}

    def tally(self, title: str, by: By = "all", group: str = "all") -> Tally:
        return self._tallies[title].get((by, group), Tally({}))

    @property
    def chances(self) -> list[float]:
        return sorted({1 / len(run.plan.sets) for run in self.runs.values()})

    @property
    def is_like_for_like(self) -> bool:
        return len({(r.plan.source, frozenset(r.answers)) for r in self.runs.values()}) <= 1

    @cached_property
    def differences(self) -> list[Difference]:
        """A permutation test over stories. For one number of distractors it is McNemar's."""
        found = []
        for (first, one), (second, other) in combinations(self.runs.items(), 2):
            places = [place for place in one.answers if _has(other, one, place)]
            a, b = (Tally({at: run.answers[at] for at in places}).stories for run in (one, other))
            if gains := [sum(a[story]) - sum(b[story]) for story in a]:
                p_value = sign_flip(gains)
                found.append(
                    Difference(first, second, len(places), sum(gains) / len(places), p_value)
                )
        adjusted = holm([one.p_value for one in found])
        return [one._replace(p_value=p) for one, p in zip(found, adjusted, strict=True)]

    def rows(self) -> Iterator[dict[str, object]]:
        for title, run in self.runs.items():
            for by, group in ((one, g) for one, groups in self.groups.items() for g in groups):
                tally = self.tally(title, by, group)
                if interval := tally.interval:
                    yield {
                        "run": title,
                        "model": run.scorer.model,
                        "method": run.method,
                        "templates": run.plan.templates.name,
                        "by": by,
                        "group": group,
                        "items": tally.total,
                        "accuracy": round(tally.accuracy or 0, 4),
                        "low": round(interval[0], 4),
                        "high": round(interval[1], 4),
                        "chance": round(1 / len(run.plan.sets), 4),
                        **{verdict: tally.verdicts[verdict] for verdict in VERDICTS},
                    }

    def as_dict(self) -> dict[str, object]:
        runs = [
            {"run": title, "file": str(run.path), "items": len(run.answers)}
            | {"size": run.plan.size, "seeds": run.plan.seeds, "method": run.method}
            for title, run in self.runs.items()
        ]
        differences = [one._asdict() for one in self.differences]
        return {"runs": runs, "rows": list(self.rows()), "differences": differences}

    def accuracies(self, by: By) -> Table:
        """The first row is the header."""
        cells = [(by, group) for group in self.groups[by]] + [("all", "all")] * (
            by == "distractors"
        )
        header = ["", *(group for _, group in cells)]
        return [header, *([t, *(str(self.tally(t, *cell)) for cell in cells)] for t in self.runs)]

    def errors(self) -> Table:
        table = [["", "Errors", *(VERDICTS[verdict] for verdict in ERRORS)]]
        for title in self.runs:
            counts = [self.tally(title).verdicts[verdict] for verdict in ERRORS]
            shares = (f"{n / sum(counts) * 100:.1f}" if any(counts) else "–" for n in counts)
            table.append([title, f"{sum(counts):,}", *shares])
        return table

    def tables(self) -> dict[str, Table]:
        """By title."""
        about = (
            [t, f"{len(run.answers):,}", run.plan.templates.name, METHODS[run.method]]
            for t, run in self.runs.items()
        )
        tables = {
            "Accuracy by distractors": self.accuracies("distractors"),
            "Accuracy by pronoun set": self.accuracies("pronouns"),
            "Accuracy by case": self.accuracies("case"),
            "Errors by kind": self.errors(),
        }
        if self.differences:
            tables["Differences"] = [
                ["", "Less", "Shared items", "Points", "p"],
                *(
                    [d.first, d.second, f"{d.items:,}", f"{d.gap * 100:+.1f}", f"{d.p_value:.2g}"]
                    for d in self.differences
                ),
            ]
        return tables | {"Runs": [["", "Items", "Templates", "Score"], *about]}

    @property
    def notes(self) -> list[str]:
        chance = " or ".join(f"{chance:.0%}" for chance in self.chances)
        notes = [f"Figures are in %, with 95% intervals. Chance is {chance}."]
        if not self.is_like_for_like:
            notes.append("These runs do not all have the same items.")
        return notes


def _has(run: Run, other: Run, place: Place) -> bool:
    """Whether a run has the item that stands at that place of the other."""
    return run.plan.source == other.plan.source and place in run.answers


def _titles(runs: Sequence[Run]) -> list[str]:
    """As short as tells them apart."""
    options = [
        (run.title, f"{run.title}, {run.plan.templates.name}", run.path.stem, str(run.path))
        for run in runs
    ]
    taken = Counter((at, title) for titles in options for at, title in enumerate(titles))
    return [
        next((t for at, t in enumerate(titles) if taken[at, t] == 1), titles[-1])
        for titles in options
    ]


def _groups(runs: Sequence[Run]) -> dict[By, list[str]]:
    used = [answer.item for run in runs for answer in run.answers.values()]
    sets = (title for run in runs for title in set_titles(run.plan.sets).values())
    cases = {item.case for item in used}
    return {
        "distractors": list(map(str, sorted({item.distractors for item in used}))),
        "pronouns": list(dict.fromkeys(sets)),
        "case": [case for case in PLACEHOLDERS if case in cases],
        "all": ["all"],
    }


def _tallies(run: Run) -> dict[tuple[By, str], Tally]:
    found: dict[tuple[By, str], dict[Place, Answer]] = defaultdict(dict)
    for place, answer in run.answers.items():
        groups = (str(place.distractors), answer.item.pronouns, answer.item.case, "all")
        for key in zip(BREAKDOWNS, groups, strict=True):
            found[key][place] = answer
    return {key: Tally(answers) for key, answers in found.items()}
