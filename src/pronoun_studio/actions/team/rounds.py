"""Named rounds, and how agreement moves from one version of the guidelines to the next."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from pronoun_studio.actions.projects import PathLike, busiest_task, require_whole
from pronoun_studio.actions.reliability import labels_in_rounds, round_names
from pronoun_studio.domain.rounds import UNNAMED
from pronoun_studio.domain.text import changed_lines, storable
from pronoun_studio.metrics.agreement import MOST_PAIRS, Agreement, Estimate, mean_kappa
from pronoun_studio.metrics.reliability import measure_table
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.frames import Records, Tabular, typed
from pronoun_studio.runtime.wording import one_line
from pronoun_studio.store.project import Project
from pronoun_studio.store.ratings import bulk_labels

_LONGEST_NAME = 40

Point = tuple[int, float, float, float]


@dataclass(frozen=True, slots=True)
class Guidelines:
    """One version of a task's guidelines."""

    number: int
    """Its place among the versions that the project knows. A merge can renumber them."""
    id: str
    """From the text alone."""
    text: str

    def changes_since(self, older: "Guidelines") -> list[str]:
        """The lines that went, behind "- ", and those that came, behind "+ "."""
        return changed_lines(older.text, self.text)


@dataclass(frozen=True)
class Round:
    """One round of labelling, with the agreement within it."""

    HEADERS: ClassVar = (
        *("Round", "Guidelines", ">Labels", ">Shared items"),
        *(">Mean κ", ">Change", ">Krippendorff’s α", ">95% interval", ">Threads"),
    )
    """A > marks a column of figures."""

    name: str
    """Empty for the labels from before the first round."""
    current: bool
    guidelines: tuple[Guidelines, ...]
    """The versions under which its labels were given."""
    labels: int
    """Those that count for agreement, and those given in bulk."""
    agreement: Agreement
    change: float | None
    """In `kappa`, since the last round that has one."""

    @property
    def title(self) -> str:
        """Its name, or a stand-in if it has none."""
        return self.name or UNNAMED

    @property
    def versions(self) -> str:
        """Its versions of the guidelines, such as “v1, v2”."""
        return ", ".join(f"v{version.number}" for version in self.guidelines) or "–"

    @property
    def kappa(self) -> float | None:
        """The mean of the pairs' Cohen's kappas, weighted by their shared items."""
        return mean_kappa(self.agreement.pairs)

    @property
    def row(self) -> tuple[object, ...]:
        """Its cells in a table with `HEADERS`."""
        alpha = self.agreement.krippendorff_alpha
        return (
            f"{self.title} (current)" if self.current else self.title,
            self.versions,
            self.labels,
            alpha.n,
            Estimate(alpha.n, self.kappa),
            "–" if self.change is None else f"{round(self.change, 2) + 0.0:+.2f}",
            alpha,
            alpha.interval_text,
            alpha.threads,
        )

    def as_dict(self) -> dict[str, object]:
        """As `rounds --json` lists it."""
        keys = ("name", "current", "labels", "kappa", "change")
        versions = [{"number": version.number, "id": version.id} for version in self.guidelines]
        own = {key: getattr(self, key) for key in keys} | {"guidelines": versions}
        return own | {"agreement": self.agreement.as_dict()}


def current_round(project: Project) -> str:
    """The name of the round that labels now go to. Empty before the first."""
    return project.setup.round()


def has_labels(project: Project) -> bool:
    """Whether anyone has labelled a match of any task."""
    return any(map(project.history.any_labels, project.setup.tasks()))


def start_round(project: Project, name: str) -> str:
    """Put labels in the round `name` from now on, and return that name as it is stored.

    The round before it ends, and keeps its agreement however its labels are changed from now on.
    An earlier round's name takes that round up again.
    """
    with project.transaction():
        name = _round_name(project, name)
        if name != project.setup.round():
            project.history.seal()
        project.setup.start_round(name)
    return name


def name_first_round(project: Project, name: str) -> str:
    """Name the labels that were given before any round was started."""
    with project.transaction():
        name = _round_name(project, name)
        project.setup.name_first_round(name)
    return name


class Rounds(list[Round], Tabular):
    """A task's rounds, the oldest first."""

    def records(self) -> dict[str, Records]:
        """One table, with a row for each round."""
        columns = typed(str, "round guidelines") | {"current": bool, "labels": int}
        columns |= typed(float, "kappa change") | {"n": int}
        columns |= typed(float, "krippendorff_alpha low high") | {"reason": str, "threads": int}
        rows = (
            (
                *(r.title, r.versions, r.current, r.labels, r.kappa, r.change),
                *r.agreement.krippendorff_alpha.cells,
            )
            for r in self
        )
        return {"rounds": Records(columns, rows)}


def compare_rounds(project: Project, task: str | None = None, aspect: str = "label") -> Rounds:
    """Agreement within each round, the oldest first, on each annotator's last independent label.

    `task` is by default the one with the most labels. `aspect` is as in `agreement`.
    """
    setup = project.setup
    with project.snapshot():
        scheme = setup.scheme(task or busiest_task(project))
        names, current = round_names(project), setup.round()
        texts, in_force = setup.guidelines(scheme.task), setup.guidelines_in_force()[scheme.task]
    versions = [Guidelines(number, *text) for number, text in enumerate(texts.items(), 1)]
    rounds = Rounds()
    last: float | None = None
    labels = labels_in_rounds(project, scheme, aspect, names)
    for name, version, count in bulk_labels(project.database, scheme.task):
        if in_round := labels.get(name.casefold() or next(iter(names))):
            in_round.labels += count
            in_round.guidelines.add(version)
    for key in names:
        given = labels[key]
        if not (key or given.labels):
            continue
        is_current = key == current.casefold()
        used = given.guidelines or {in_force} if is_current else given.guidelines
        agreement = measure_table(given.ratings)
        kappa = mean_kappa(agreement.pairs)
        change = None if kappa is None or last is None else kappa - last
        last = last if kappa is None else kappa
        guidelines = tuple(version for version in versions if version.id in used)
        rounds.append(Round(names[key], is_current, guidelines, given.labels, agreement, change))
    return rounds


def plot_rounds(
    rounds: list[Round], path: PathLike, target: float = 0.8, *, force: bool = False
) -> None:
    """Save a plot of each pair's kappa by round, with a line at `target`.

    The ending of `path` chooses PNG, SVG or PDF. `force` replaces an existing file.
    """
    from pronoun_studio.plots.annotation import kappa_by_round
    from pronoun_studio.plots.drawing import save

    save(kappa_by_round(*round_points(rounds), target), Path(path), force=force)


def round_points(rounds: list[Round]) -> tuple[list[str], dict[str, list[Point]]]:
    """The rounds' captions, and (round, kappa, low, high) for each of a few pairs."""
    newest_first = (p.title for round_ in reversed(rounds) for p in round_.agreement.shown_pairs)
    shown = list(dict.fromkeys(newest_first))[:MOST_PAIRS]
    points: defaultdict[str, list[Point]] = defaultdict(list)
    for index, round_ in enumerate(rounds):
        for pair in round_.agreement.pairs:
            if pair.title in shown and (kappa := pair.cohen_kappa.value) is not None:
                low, high = pair.cohen_kappa.interval or (kappa, kappa)
                points[pair.title].append((index, kappa, low, high))
    return [f"{r.title}\n{r.versions}" for r in rounds], dict(points)


def _round_name(project: Project, name: str) -> str:
    require_whole(project)
    name = one_line(storable(name)).strip()
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(f"A round needs a name of 1 to {_LONGEST_NAME} characters, such as pilot.")
    return round_names(project).get(name.casefold(), name)
