"""Reads a long or wide table, for agreement on labels that were made elsewhere."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse
from pathlib import Path

import pandas as pd

from pronoun_studio.domain.labels import Rating
from pronoun_studio.domain.names import as_seen, name_key, tidy_name
from pronoun_studio.domain.rounds import find_among_rounds
from pronoun_studio.formats.fields import fold
from pronoun_studio.formats.input_file import InputFile, reading
from pronoun_studio.formats.labels import tables
from pronoun_studio.formats.labels.items import is_own_id, word
from pronoun_studio.formats.labels.tables import ColumnRoles
from pronoun_studio.formats.rows import unguarded
from pronoun_studio.formats.tables import Table
from pronoun_studio.runtime.errors import InputError

_GAP = re.compile(r"(?i:#?n[/.]?a\.?|<na>|na_\w+_|-?nan|null|nat)|None|\\N|[-–—]+|[.?]")
"""How R, pandas, Excel, SQL and Stata write a missing value, and how people do."""
_NEVER_GAPS = ("id", "annotator", "text", "token")
_ID = re.compile(r"(?i:(?:.*[\W_])?(?:id|idx|no|nr|num|number|index|key)\.?)|.*[a-z]I[dD]")
_RATER = re.compile(r"(?i)annotat|rater|coder|judge|label+er|reviewer")
_DERIVED = re.compile(
    r"(?i)(?:(?:dis)?agree(?:d|ment)?|match|final|majority|consensus|resolved|total|sum)(?![a-z])"
)
_OF_ITEMS = ("id", "text", "token", "start")
_GROUPS = {
    "thread": ("thread", "threadid", "linkid", "submissionid"),
    "post": ("postid", "post"),
    "round": ("independentround", "round"),
}
"""The columns that group items or labels, as `fold` spells them. The first filled cell counts."""
_TELL_APART = "name a column that tells the items apart with --item-column"
_HOW = "Name the annotators’ columns with --columns A,B, and the items’ with --item-column."
_LONG = "If each row is one label, call the columns item, annotator and label."


class RatingTable(list[Rating]):
    """A table's ratings, in its order."""

    threads: dict[str, str]
    """The thread, or else the post, of each item that has one."""
    rounds: tuple[str, ...]


def read_ratings(
    path: Path,
    task: str | None = None,
    missing: Collection[str] = (),
    not_missing: Collection[str] = (),
    known_tasks: Collection[str] = (),
    *,
    columns: Sequence[str] = (),
    item_column: str | None = None,
    encoding: str | None = None,
    round: str | None = None,
) -> RatingTable:
    """A table's independent labels. Any doubtful row is an error: it would change the figures.

    `missing` and `not_missing` say which cells, such as NA, are gaps and which are labels. A table
    with several of the `known_tasks`, or a project's export with several tasks, needs `task`.
    `columns` are the annotators', and `item_column` has the ids. `round` keeps one round's rows.
    """
    gaps, labels = (
        {*map(name_key, [g] if isinstance(g, str) else g)} for g in (missing, not_missing)
    )
    if both := gaps & labels:
        raise InputError(f"“{min(both)}” cannot be both a gap and a label. Give one option for it.")
    named = {*map(fold, filter(None, (*columns, item_column)))}

    def is_header(row: Sequence[str]) -> bool:
        if named:
            return named <= {*map(fold, row)}
        return tables.is_header(row) or _is_long(tables.layout_of(tuple(row)))

    rows, headers, has_annotators = list[tuple[str, ...]](), list[str](), False
    for table in InputFile(path, encoding).tables(is_header):
        if _lacks_a_header(table, named):
            table.name_columns([str(number + 1) for number in range(len(table.header))])
        cells = _cells(table)
        layout = _layout(table, cells, columns, item_column)
        if _is_long(layout) or len(layout.annotators) > 1 or (table.recognised and cells.empty):
            rows += _ratings(table, cells, layout, gaps)
            has_annotators = True
        else:
            headers.append(f" Its columns are: {', '.join(table.header)[:200]}.")
    if not has_annotators:
        raise InputError(
            f"{path.name} is neither a project nor a table with the columns annotator and label, "
            f"or with one for each annotator.{''.join(headers[:1])} {_HOW} {_LONG}"
        )
    ratings = pd.DataFrame(rows, columns=["place", "task", *Rating._fields, *_GROUPS], dtype=object)
    ratings = ratings[ratings.task.isin((task, ""))] if task else ratings
    rounds = tuple({name_key(name): tidy_name(name) for name in ratings["round"].unique()}.values())
    if round is not None:
        if not any(rounds):
            raise InputError(f"{path.name} has no column that names rounds. Leave --round out.")
        rounds = (find_among_rounds(round, rounds),)
        ratings = ratings[ratings["round"].map(cache(name_key)) == name_key(rounds[0])]
    ratings = _checked(ratings, labels)
    # Other tools call an item a task.
    tasks = set(ratings.task)
    is_ours = tasks <= set(known_tasks) or all(map(is_own_id, ratings["item"]))
    if len(tasks) > 1 and "" not in tasks and is_ours:
        held = ", ".join(sorted(tasks))
        raise InputError(f"{path.name} holds several tasks ({held}). Choose one with --task.")
    read = RatingTable(dict.fromkeys(map(Rating, *(ratings[field] for field in Rating._fields))))
    read.threads, read.rounds = _threads(ratings), rounds
    return read


def _threads(ratings: pd.DataFrame) -> dict[str, str]:
    threads: dict[str, str] = {}
    for group in ("post", "thread"):
        known = ratings[ratings[group] != ""]
        for place, own, first in _differing(known, group, "item"):
            raise InputError(
                f"{place}: this item’s {group} is “{own[:40]}” here and “{first[:40]}” elsewhere. "
                f"Correct one, or {_TELL_APART}."
            )
        threads.update(zip(known["item"], f"{group} " + known[group], strict=True))
    return threads


def _is_group(column: str) -> bool:
    return any(fold(column) in names for names in _GROUPS.values())


def _cells(table: Table) -> pd.DataFrame:
    """Each row under the number of its line, in the columns that have names."""
    rows = dict(table.rows())
    named = [name for name in table.header if name.strip()]  # a sheet may save 16,000 others
    return pd.DataFrame(list(rows.values()), list(rows), named, dtype=object)


def _is_long(layout: ColumnRoles) -> bool:
    return {"annotator", "label"} <= layout.roles.keys() or "labels" in layout.roles


def _lacks_a_header(table: Table, named: Collection[str]) -> bool:
    """Whether numbers were given for names, or the last two names are among their own labels."""
    if named and all(map(str.isdigit, named)):
        return not {*named} <= {*map(fold, table.header)}
    header, *rows = [[cell.strip() for cell in row[-2:]] for row in table.sample] or [[]]
    labels = {cell for row in rows for cell in row}
    return bool(rows) and labels.issuperset(header) and all(map(str.strip, table.header[1:]))


def _layout(
    table: Table, cells: pd.DataFrame, columns: Sequence[str], item_column: str | None
) -> ColumnRoles:
    """Which columns are annotators', and which has the ids. What the user names comes first."""

    def find(name: str) -> str:
        for column in sorted(cells, key=lambda column: column != name):
            if fold(column) == fold(name):
                return str(column)
        listed = ", ".join(table.header)[:300]
        raise InputError(f"{table.name} has no column “{name[:40]}”. Its columns are: {listed}.")

    item = item_column and find(item_column)
    layout = tables.layout_of(tuple(column for column in table.header if column != item))
    roles = layout.roles | ({"id": item} if item else {})
    if columns:
        chosen = list(map(find, columns))
        kept = {r: c for r, c in roles.items() if r in ("task", *_OF_ITEMS) and c not in chosen}
        return ColumnRoles(kept, {word(column): {"label": column} for column in chosen}, [], [])
    if _is_long(layout) and not roles.keys() & {"id", "text"}:
        others = [*layout.unread, *filter(None, map(roles.get, ("task", "token")))]
        others = list(filterfalse(_is_group, others)) or others
        if len(ids := list(filter(_ID.fullmatch, others)) or others) != 1:
            raise InputError(
                f"{table.name}: which column names the item? Say it with --item-column."
            )
        roles["id"] = ids[0]
    # A column such as label:Ash says what it is. The content of any other must show it.
    named = {name: own for name, own in layout.annotators.items() if not _DERIVED.match(name)}
    named = {name: own for name, own in named.items() if not _is_group(own["label"])}
    bare = [own["label"] for name, own in named.items() if word(own["label"]) == name]
    unused = set(bare) - set(_with_labels(table, cells[bare], "id" in roles))
    annotators = {name: own for name, own in named.items() if own["label"] not in unused}
    return replace(layout, roles=roles, annotators=annotators)


def _with_labels(table: Table, cells: pd.DataFrame, has_ids: bool) -> list[str]:
    """Those of some columns that hold labels, and not ids, texts or remarks."""
    filled = cells.columns[(cells.to_numpy() != "").any(axis=0)]
    cells = cells[list(filterfalse(_ID.fullmatch, filled))]
    given = cells.map(lambda cell: name_key(cell).removesuffix(".0")).melt(var_name="column")
    given = given[given.value != ""]
    given = given.assign(is_shared=given.groupby("value").column.transform("nunique") > 1)
    by_column = given.groupby("column")
    different, shared = by_column.value.nunique(), by_column.is_shared.mean()
    # Row numbers may share a few values with labels that are numbers too.
    is_varied = (different * 2 > len(cells)) & (shared == 0)
    is_varied |= (different == len(cells)) & (shared <= 0.5)
    shared = shared[~is_varied | (different <= 2)]
    strays, others = (list(shared.index[which]) for which in (shared == 0, shared > 0))
    if len(others) > 1 and all(map(_RATER.search, others)):
        strays = list(filter(_RATER.search, strays))
    # A column of remarks would pass for an annotator who never agrees.
    if strays and (others or len(strays) > 2 or not has_ids):
        raise InputError(
            f"{table.name}: the column “{strays[0][:40]}” shares no label with the others. "
            f"{_HOW} {_LONG}"
        )
    return others + strays


def _ratings(
    table: Table, cells: pd.DataFrame, layout: ColumnRoles, gaps: Collection[str]
) -> Iterator[tuple[str, ...]]:
    """The place, task, item, annotator and label of each, and then its `_GROUPS`."""
    names, kept = list(cells), set(map(layout.roles.get, _NEVER_GAPS))
    # An id may be that of a sentence, with a row for each of its words.
    keys = [key for key in _OF_ITEMS if key in layout.roles]
    is_unique = keys[:1] == ["id"] and not cells[layout.roles["id"]].duplicated().any()
    keys = keys[:1] if keys[:1] == ["id"] and (is_unique or not layout.annotators) else keys
    of_annotators = {own["label"] for own in layout.annotators.values()}
    free = {fold(name): name for name in names if name not in of_annotators}
    grouping = [[free[name] for name in group if name in free] for group in _GROUPS.values()]
    for number, values in zip(cells.index, cells.to_numpy(), strict=True):
        row = dict(zip(names, values, strict=True))
        if gaps:
            row |= {c: "" for c in row.keys() - kept if name_key(row[c]) in gaps}
        place, fields = table.place(number), layout.fields(row)
        with reading(place, "a row of labels"):
            item = " ".join(word(fields[key]) for key in keys).strip()
            if layout.annotators and not tidy_name(word(fields.get("id"))):
                item = place
            groups = [_first_filled(row[column] for column in group) for group in grouping]
            for given in tables.labels_in(row, layout):
                label = given.label.label if given.independent is None else given.independent
                if given.annotator and label and (given.independent or not given.label.bulk):
                    if not item:
                        raise ValueError("a label needs an item and an annotator.")
                    yield place, word(fields.get("task")), item, given.annotator, label, *groups


def _first_filled(cells: Iterable[str]) -> str:
    filled = (cell for cell in map(word, map(unguarded, cells)) if not _GAP.fullmatch(cell))
    return next(filter(None, filled), "")


def _checked(ratings: pd.DataFrame, labels: Collection[str]) -> pd.DataFrame:
    """The ratings with names that look alike spelled alike. `labels` are known to be no gaps."""
    firsts = {"": ""}
    spelling = cache(lambda name: firsts.setdefault(as_seen(name), tidy_name(name)))
    fields = list(Rating._fields)
    ratings = ratings.assign(**{field: ratings[field].map(spelling) for field in fields})
    ratings = ratings[(ratings[fields] != "").all(axis=1)]
    for place, label in ratings.drop_duplicates("label")[["place", "label"]].to_numpy():
        if _GAP.fullmatch(label) and name_key(label) not in labels:
            raise InputError(
                f"{place}: “{label}” may be a gap or a label. For a gap, add --missing "
                f"{shlex.quote(label)}. For a label, add --not-missing {shlex.quote(label)}."
            )
    # pandas writes 1 as 1.0 in a column that has gaps.
    whole = {f"{label}.0": label for label in set(ratings.label) if label.lstrip("-").isdigit()}
    ratings = ratings.assign(label=ratings.label.map(lambda label: whole.get(label, label)))
    for field in ("annotator", "label"):
        for place, name, first in _differing(ratings, field, ratings[field].map(str.casefold)):
            raise InputError(f"{place}: “{name}” is “{first}” elsewhere. Spell them alike.")
    for place, label, first in _differing(ratings, "label", ["item", "annotator"]):
        row = ratings[(ratings.place == place) & (ratings.label == label)].iloc[0]
        remedy = "choose a round with --round" if ratings["round"].nunique() > 1 else _TELL_APART
        raise InputError(
            f"{place}: {row.annotator} labels {row['item'][:60]} both “{first}” and “{label}”. "
            f"Keep one, or {remedy}."
        )
    return ratings


def _differing(ratings: pd.DataFrame, field: str, groups: object) -> Iterator[Sequence[str]]:
    """The place and value of each rating that differs from its group's first, and that one."""
    with_first = ratings.assign(first=ratings.groupby(groups)[field].transform("first"))
    differs = with_first[field] != with_first["first"]
    yield from (with_first.loc[differs, ["place", field, "first"]].to_numpy())
