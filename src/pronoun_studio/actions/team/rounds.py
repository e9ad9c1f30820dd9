"""Named rounds, and how agreement moves from one version of the guidelines to the next."""

import difflib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import ClassVar

from pronoun_studio.actions.projects import PathLike
from pronoun_studio.actions.reliability import LabelTally, busiest_task
from pronoun_studio.actions.team.packs import require_whole
from pronoun_studio.domain.records import TASKS
from pronoun_studio.domain.text import storable
from pronoun_studio.metrics.agreement import Agreement, Estimate
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line
from pronoun_studio.store.project import Project

_LONGEST_NAME = 40

Point = tuple[int, float, float, float]


@dataclass(frozen=True, slots=True)
class Guidelines:
    number: int
    """Its place among the versions that the project knows. A merge can renumber them."""
    id: str
    """From the text alone."""
    text: str

    def changes_since(self, older: "Guidelines") -> list[str]:
        """The lines that went, behind "- ", and those that came, behind "+ "."""
        lines = difflib.ndiff(older.text.splitlines(), self.text.splitlines())
        return [line for line in lines if line[0] in "-+" and line[2:].strip()]


@dataclass(frozen=True)
class Round:
    HEADERS: ClassVar = (
        *("Round", "Guidelines", ">Labels", ">Shared items"),
        *(">Mean κ", ">Change", ">Krippendorff’s α", ">95% interval"),
    )
    """A > marks a column of figures."""

    name: str
    """Empty for the labels from before the first round."""
    current: bool
    guidelines: tuple[Guidelines, ...]
    """The versions under which its labels were given."""
    labels: int
    agreement: Agreement
    change: float | None
    """In `kappa`, since the last round that has one."""

    @property
    def title(self) -> str:
        return self.name or "(unnamed)"

    @property
    def versions(self) -> str:
        return ", ".join(f"v{one.number}" for one in self.guidelines) or "–"

    @property
    def kappa(self) -> float | None:
        return _mean_kappa(self.agreement)

    @property
    def row(self) -> tuple[object, ...]:
        """For a table with `HEADERS`."""
        alpha = self.agreement.krippendorff_alpha
        return (
            self.title + " (current)" * self.current,
            self.versions,
            self.labels,
            alpha.n,
            Estimate(alpha.n, self.kappa),
            "–" if self.change is None else f"{round(self.change, 2) + 0.0:+.2f}",
            alpha,
            alpha.interval_text,
        )

    def as_dict(self) -> dict[str, object]:
        keys = ("name", "current", "labels", "kappa", "change")
        versions = [{"number": one.number, "id": one.id} for one in self.guidelines]
        own = {key: getattr(self, key) for key in keys} | {"guidelines": versions}
        return own | {"agreement": self.agreement.as_dict()}


def current_round(project: Project) -> str:
    """Empty before the first."""
    return project.setup.round()


def has_labels(project: Project) -> bool:
    return any(map(project.history.any_labels, TASKS))


def start_round(project: Project, name: str) -> str:
    """Labels belong to this round from now on. An earlier round's name takes it up again."""
    with project.transaction():
        name = _round_name(project, name)
        project.setup.start_round(name)
    return name


def name_first_round(project: Project, name: str) -> str:
    """Name the labels that were given before any round was started."""
    with project.transaction():
        name = _round_name(project, name)
        project.setup.name_first_round(name)
    return name


def compare_rounds(project: Project, task: str | None = None, aspect: str = "label") -> list[Round]:
    """Agreement within each round, the oldest first, on each annotator's last independent label."""
    setup = project.setup
    with project.snapshot():
        scheme = setup.scheme(task or busiest_task(project))
        first, current, started = setup.first_round(), setup.round(), setup.rounds()
        texts, in_force = setup.guidelines(scheme.task), setup.guidelines_in_force()[scheme.task]
    # Two files may have started one round, each with its own capitals.
    names = {name.casefold(): name for name in reversed([first, *started])}
    tallies = {name.casefold(): LabelTally(scheme, aspect) for name in (first, *started)}
    labels: Counter[str] = Counter()
    used: defaultdict[str, set[str]] = defaultdict(set)
    for page in project.pages.by_round(scheme.task, first):
        for key, tally in tallies.items():
            marks = page.marks.having("round", key).used()
            tally.add(page, marks)
            labels[key] += len(marks.rows)
            used[key].update(mark.guidelines for mark in marks.distinct)

    versions = [Guidelines(number, *one) for number, one in enumerate(texts.items(), 1)]
    rounds: list[Round] = []
    last: float | None = None
    for key, tally in tallies.items():
        if not (key or labels[key]):
            continue
        is_current = key == current.casefold()
        wanted = used[key] or {in_force} if is_current else used[key]
        agreement = tally.report()
        kappa = _mean_kappa(agreement)
        change = None if kappa is None or last is None else kappa - last
        last = last if kappa is None else kappa
        guidelines = tuple(one for one in versions if one.id in wanted)
        rounds.append(Round(names[key], is_current, guidelines, labels[key], agreement, change))
    return rounds


def plot_rounds(
    rounds: list[Round], path: PathLike, target: float = 0.8, *, force: bool = False
) -> None:
    """Save each pair's kappa by round as PNG, SVG or PDF."""
    from pronoun_studio.plots.agreement import kappa_by_round
    from pronoun_studio.plots.output import save

    save(kappa_by_round(*round_points(rounds), target), Path(path), force=force)


def round_points(rounds: list[Round]) -> tuple[list[str], dict[str, list[Point]]]:
    """The rounds' captions, and for each pair (round, kappa, low, high)."""
    points: defaultdict[str, list[Point]] = defaultdict(list)
    for index, one in enumerate(rounds):
        for pair in one.agreement.pairs:
            if (kappa := pair.cohen_kappa.value) is not None:
                low, high = pair.cohen_kappa.interval or (kappa, kappa)
                points[pair.title].append((index, kappa, low, high))
    return [f"{one.title}\n{one.versions}" for one in rounds], dict(points)


def _mean_kappa(agreement: Agreement) -> float | None:
    """The pairs' Cohen's kappas, weighted so that a pair with few items cannot sway the mean."""
    defined = [pair for pair in agreement.pairs if pair.cohen_kappa.value is not None]
    values = [pair.cohen_kappa.value or 0.0 for pair in defined]
    return fmean(values, [pair.n for pair in defined]) if defined else None


def _round_name(project: Project, name: str) -> str:
    require_whole(project)
    name = one_line(storable(name)).strip()
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(f"A round needs a name of 1 to {_LONGEST_NAME} characters, such as pilot.")
    known = [project.setup.first_round(), *project.setup.rounds()]
    return next((one for one in known if one.casefold() == name.casefold()), name)
