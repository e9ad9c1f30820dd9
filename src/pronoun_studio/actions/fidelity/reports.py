"""Tables and figures of runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import orjson

from pronoun_studio.actions.projects import PathLike
from pronoun_studio.formats.study_tables import write_results
from pronoun_studio.plots.palette import Look
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.studies.fidelity.results import BREAKDOWNS, By, Report
from pronoun_studio.studies.fidelity.verdicts import ERRORS, VERDICTS, Answer, Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pronoun_studio.plots.fidelity import Accuracies, Errors

View = Literal["distractors", "pronouns", "case", "errors"]
_ON_PAPER = Look(width=1100, height=680)


class Cell(NamedTuple):
    """Some of a run's items: a point of a plot, or a piece of a bar."""

    run: str
    by: By = "all"
    group: str = "all"
    verdict: Verdict | None = None

    @property
    def key(self) -> str:
        return orjson.dumps(list(self)).decode()

    @classmethod
    def from_key(cls, key: str) -> "Cell":
        return cls(*orjson.loads(key))


def failures(report: Report, cell: Cell) -> list[Answer]:
    return report.tally(cell.run, cell.by, cell.group).failures(cell.verdict)


def plot(report: Report, view: View, look: Look | None = None, lit: Cell | None = None) -> "Figure":
    from pronoun_studio.plots import fidelity  # matplotlib is slow to import

    data = _errors(report) if view == "errors" else _accuracies(report, view)
    return fidelity.one_plot(data, look or Look(), lit.key if lit else "")


def overview(report: Report, look: Look = _ON_PAPER) -> "Figure":
    """Every plot in one figure."""
    from pronoun_studio.plots import fidelity

    plots = [_accuracies(report, by) for by in BREAKDOWNS if by != "all"]
    return fidelity.overview(plots, _errors(report), look)


def write_report(
    report: Report, folder: PathLike, figure_format: str = "png", *, force: bool = False
) -> list[Path]:
    """fidelity.png, each table as CSV, all as LaTeX, and every figure a row in fidelity-all.csv."""
    if not (rows := list(report.rows())):
        raise InputError("These runs have no such items to report on.")
    tidy = "all", [list(rows[0]), *(list(map(str, row.values())) for row in rows)]
    picture, tables = write_results(
        Path(folder),
        "fidelity",
        report.tables(),
        tidy,
        overview(report),
        figure_format,
        force=force,
    )
    return [picture, *tables]


def _accuracies(report: Report, by: By) -> "Accuracies":
    from pronoun_studio.plots.fidelity import Accuracies, Point

    series = {
        run: {
            group: Point(Cell(run, by, group).key, tally.accuracy or 0, *interval)
            for group in report.groups[by]
            if (interval := (tally := report.tally(run, by, group)).interval)
        }
        for run in report.runs
    }
    return Accuracies(
        BREAKDOWNS[by], report.groups[by], series, report.chances, by == "distractors"
    )


def _errors(report: Report) -> "Errors":
    from pronoun_studio.plots.fidelity import Errors

    groups = report.groups["distractors"]
    series = {
        run: {
            group: [
                (Cell(run, "distractors", group, kind).key, tally.verdicts[kind] / tally.total)
                for kind in ERRORS
            ]
            for group in groups
            if (tally := report.tally(run, "distractors", group)).total
        }
        for run in report.runs
    }
    return Errors(groups, [VERDICTS[kind] for kind in ERRORS], series)
