"""Reads a long or wide table, for agreement on labels that were made elsewhere."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

from pronoun_studio.domain.names import as_seen, name_key, tidy_name
from pronoun_studio.domain.records import Rating
from pronoun_studio.formats.input_file import InputFile, reading
from pronoun_studio.formats.labels import tables
from pronoun_studio.formats.labels.items import is_own_id, word
from pronoun_studio.formats.workbooks import Sheet
from pronoun_studio.runtime.errors import InputError

_GAP = re.compile(r"(?i:#?n[/.]?a\.?|<na>|na_\w+_|-?nan|null|nat)|None|\\N|[-–—]+|[.?]")
"""How R, pandas, Excel, SQL and Stata write a missing value, and how people do."""
_NEVER_GAPS = ("id", "annotator", "text", "token")


def read_ratings(
    path: Path,
    task: str | None = None,
    missing: Collection[str] = (),
    not_missing: Collection[str] = (),
    known_tasks: Collection[str] = (),
) -> list[Rating]:
    """A table's independent labels. Any doubtful row is an error: it would change the figures.

    `missing` and `not_missing` say which cells, such as NA, are gaps and which are labels. A table
    with several of the `known_tasks`, or a project's export with several tasks, needs `task`.
    """
    gaps, labels = (
        {*map(name_key, [g] if isinstance(g, str) else g)} for g in (missing, not_missing)
    )
    if both := gaps & labels:
        raise InputError(f"“{min(both)}” cannot be both a gap and a label. Give one option for it.")
    sheets = InputFile(path).sheets(tables.is_header)
    if not (usable := list(filter(_has_annotators, sheets))):
        header = ", ".join(sheets[0].header)[:200] if sheets else ""
        raise InputError(
            f"{path.name} is neither a project nor a table with the columns item, annotator and "
            "label, or item and one for each annotator."
            + (header and f" Its columns are: {header}.")
        )
    ratings: dict[tuple[str, str], Rating] = {}
    spellings: tuple[dict[str, str], ...] = ({}, {})
    tasks, firsts = set(), {"": ""}

    @cache
    def spelling(name: str) -> str:
        """The first of those that look alike."""
        return firsts.setdefault(as_seen(name), tidy_name(name))

    for sheet in usable:
        rated = [
            each for each in _ratings(sheet, gaps, spelling) if not task or each[1] in (task, "")
        ]
        for where, its_task, rating in rated:
            tasks.add(its_task)
            if _GAP.fullmatch(label := rating.label) and name_key(label) not in labels:
                raise InputError(
                    f"{where}: “{label}” may be a gap or a label. For a gap, add --missing "
                    f"{shlex.quote(label)}. For a label, add --not-missing {shlex.quote(label)}."
                )
            for name, known in zip(rating[1:], spellings, strict=True):
                if (other := known.setdefault(name.casefold().removesuffix(".0"), name)) != name:
                    raise InputError(f"{where}: “{name}” is “{other}” elsewhere. Spell them alike.")
            earlier = ratings.setdefault((rating.item, rating.annotator), rating)
            if earlier != rating:
                raise InputError(
                    f"{where}: {rating.annotator} labels {rating.item[:60]} both "
                    f"“{earlier.label}” and “{rating.label}”. Keep one."
                )
        _refuse_stray_column(path, sheet, [rating for *_, rating in rated])
    # Other tools call an item a task.
    is_ours = tasks <= set(known_tasks) or all(is_own_id(item) for item, _ in ratings)
    if len(tasks) > 1 and "" not in tasks and is_ours:
        held = ", ".join(sorted(tasks))
        raise InputError(f"{path.name} holds several tasks ({held}). Choose one with --task.")
    return list(ratings.values())


def _has_annotators(sheet: Sheet) -> bool:
    layout = tables.layout_of(tuple(sheet.header))
    is_long = {"annotator", "label"} <= layout.roles.keys() or "labels" in layout.roles
    return tables.is_header(sheet.header) and (is_long or len(layout.annotators) > 1)


def _ratings(
    sheet: Sheet, gaps: Collection[str], spelling: Callable[[str], str]
) -> Iterator[tuple[str, str, Rating]]:
    """Each with its place and its task."""
    layout = tables.layout_of(tuple(sheet.header))
    kept = set(map(layout.roles.get, _NEVER_GAPS))
    for number, row in sheet.rows:
        if gaps:
            row = row | {c: "" for c in row.keys() - kept if name_key(row[c]) in gaps}
        where, fields = f"{sheet.place} {number}", layout.fields(row)
        with reading(where, "a row of labels"):
            if "id" in fields:
                item = word(fields["id"])
            elif layout.annotators:
                item = where
            else:
                item = " ".join(word(fields.get(key)) for key in ("text", "token", "start")).strip()
            for given in tables.labels_in(row, layout):
                label = given.label.label if given.independent is None else given.independent
                if given.annotator and label and not given.label.bulk:
                    if not item:
                        raise ValueError("a label needs an item and an annotator.")
                    if all(parts := list(map(spelling, (item, given.annotator, label)))):
                        yield where, word(fields.get("task")), Rating(*parts)


def _refuse_stray_column(path: Path, sheet: Sheet, ratings: list[Rating]) -> None:
    """In a wide table, a column of remarks would pass for an annotator who never agrees."""
    used: defaultdict[str, set[str]] = defaultdict(set)
    for rating in ratings:
        used[rating.annotator].add(rating.label)
    users = Counter(label for labels in used.values() for label in labels)
    for name, own in tables.layout_of(tuple(sheet.header)).annotators.items():
        is_bare = word(own["label"]) == name
        own_labels = used.get(tidy_name(name))
        if is_bare and own_labels and len(used) > 2 and all(users[x] == 1 for x in own_labels):
            raise InputError(
                f"{path.name}: the column “{name[:40]}” shares no label with the others. If it is "
                "no annotator’s, put # before its name. If it is, put label: before each name."
            )
