"""Writes a study's results: tables for a spreadsheet and for a paper, and a figure."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pronoun_studio.plots.palette import FIGURE_FORMATS
from pronoun_studio.runtime.atomic import make_folder
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import Outputs, require_replaceable
from pronoun_studio.runtime.wording import one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Rows = Sequence[Sequence[str]]
"""The first is the header."""
Table = list[list[str]]
"""The same, as a study builds them."""

_NUMBER = re.compile(r"[+-]?[\d.,]+%?")
_FIGURE = re.compile(r"[<+-]?[\d.,]+%?\*?|–|")
_TEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "–": "--",
}


def write_results(
    folder: Path,
    name: str,
    tables: Mapping[str, Rows],
    listing: tuple[str, Rows],
    figure: "Figure",
    figure_format: str,
    *,
    force: bool = False,
) -> tuple[Path, list[Path]]:
    """Write all or none, and return the figure's file and the others. The folder is made.

    NAME.csv has the first table, NAME-TITLE.csv each other and the `listing`, and NAME.tex the
    tables.
    """
    from pronoun_studio.plots.output import draft  # matplotlib is slow to import

    if figure_format not in FIGURE_FORMATS:
        raise InputError(f"A figure’s format is one of: {', '.join(FIGURE_FORMATS)}.")
    picture, tex = make_folder(folder) / f"{name}.{figure_format}", folder / f"{name}.tex"
    sheets: dict[Path, Rows] = {}
    for title, rows in (*tables.items(), listing):
        slug = re.sub(r"\W+", "-", title.lower()).strip("-")
        sheets[folder / (f"{name}-{slug}.csv" if sheets else f"{name}.csv")] = rows
    require_replaceable([picture, tex, *sheets], force=force)
    with Outputs(force=force) as files:
        draft(figure, picture, files)
        latex = "\n".join(_tabular(title, rows) for title, rows in tables.items())
        files.draft(tex).write_text(latex, encoding="utf-8", newline="\n")
        for path, rows in sheets.items():
            with files.draft(path).open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file).writerows([_inert(one_line(c)) for c in row] for row in rows)
    *others, last = sheets
    return picture, [*others, tex, last]


def holds_figures(rows: Rows) -> list[bool]:
    """For each column, whether it is to be aligned right."""
    return [all(map(_FIGURE.fullmatch, column[1:])) for column in zip(*rows, strict=True)]


def _inert(cell: str) -> str:
    runs = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell


def _tabular(title: str, rows: Rows) -> str:
    """With booktabs' rules."""
    header, *body = (
        " & ".join("".join(_TEX.get(c, c) for c in one_line(cell)) for cell in row) + r" \\"
        for row in rows
    )
    columns = "".join("r" if right else "l" for right in holds_figures(rows))
    opening = [f"% {one_line(title)}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header]
    return "\n".join([*opening, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])
