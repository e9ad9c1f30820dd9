"""Tables of labels. A long one has a row for each label, a wide one a column for each annotator."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.labels import BASES, Label
from pronoun_studio.domain.records import Match, Span
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.fields import fold, is_set
from pronoun_studio.formats.input_file import InputFile, Record, reading
from pronoun_studio.formats.interface import Destination, Fit
from pronoun_studio.formats.labels import items as shared
from pronoun_studio.formats.labels.items import (
    GOLD,
    GivenLabel,
    LabelData,
    LabelItem,
    word,
)
from pronoun_studio.formats.rows import (
    PROVENANCE,
    Row,
    attribute_columns,
    by_annotator,
    unguarded,
    write_csv,
)
from pronoun_studio.formats.workbooks import write_workbook

UNREAD = Loss("column", "Left out {} with an unknown name.")
NOTES = Loss("row", "Left out the notes in {}.")
FLAGS = Loss("hostile flag", "Left out {}.")

# Each role's names as `fold` leaves them, the likeliest first.
_ROLES = {
    "id": ("item", "itemid", "matchid", "id", "unit"),
    "annotator": ("annotator", "annotatorid", "rater", "coder", "worker", "workerid"),
    "label": ("label", "annotation", "category", "rating"),
    "verdict": ("verdict", "gold", "goldlabel", "adjudicated"),
    "text": ("text", "body", "sentence", "passage"),
    "token": ("token", "word", "pronoun"),
    "start": ("start", "startoffset", "begin"),
    "end": ("end", "endoffset"),
}
_OWN = (
    *("task", "bulk", "independent_label", "labels", "independent_labels"),
    *("post_id", "source_id", "subreddit", "created_utc", "finder", "deleted", "context"),
    *("basis", "collapsed", "hostile", "split", "excerpt_start", "thread"),
    *("answer", "independent_round", *PROVENANCE),
)
_ROLES |= {name: (fold(name),) for name in _OWN}
_OF_LABELS = {"annotator", "verdict", "start", "token"}
_NOTES = re.compile(r"(?i:notes?|comments?|remarks?)")
_NO_ANNOTATOR = re.compile(rf"#.*|{_NOTES.pattern}|(?i:date|time|url|index|unnamed.*|)")
_CONTEXT = 60
_INDEPENDENT = "independent"
_NONE = "(none)"
"""Under independent_label or independent:NAME, where an empty cell stands for the label itself."""

_ITEM_FIELDS = ("id", "task", "token", "context")
_POST_FIELDS = (
    *("text", "start", "end", "post_id", "thread", "source_id"),
    *("subreddit", "created_utc", "finder", "deleted"),
)


@dataclass(frozen=True)
class ColumnRoles:
    """What each column of a table of labels holds."""

    roles: dict[str, str]
    """The column for each role that the table has."""
    annotators: dict[str, dict[str, str]]
    """In a wide table, each one's column for the label, and perhaps for attributes."""
    unread: list[str]
    repeated: list[str]
    """Further columns under an annotator's name."""
    attributes: tuple[str, ...] = ()
    """Those that its columns may hold."""

    def fields(self, row: Record) -> dict[str, object]:
        """A row's cells by their roles."""
        return {role: row.get(column) for role, column in self.roles.items()}


@lru_cache(maxsize=64)
def layout_of(header: tuple[str, ...], attributes: tuple[str, ...] = ()) -> ColumnRoles:
    """The roles of a header's columns. In a wide table, an unknown name is an annotator's."""
    by_name = {fold(cell): cell for cell in reversed(header)}
    attributes = attribute_columns(attributes)
    further = (role for name in attributes for role in (name, _verdict(name), by_annotator(name)))
    spellings, roles = _ROLES | {role: (fold(role),) for role in further}, {}
    for role, names in spellings.items():
        if column := next((by_name.pop(name) for name in names if name in by_name), None):
            roles[role] = column
    known = {name for names in spellings.values() for name in names}
    aspects = "|".join(sorted(map(re.escape, ("label", *attributes)), key=len, reverse=True))
    aspect_of = rf"(?i)({aspects}|{_INDEPENDENT})\s*[:_. -]\s*(\S.*)|(.*\S)[:_. -]({aspects})"
    others = [c for c in header if fold(c) not in known and not _NO_ANNOTATOR.fullmatch(c.strip())]
    annotators: dict[str, dict[str, str]] = {}
    repeated: list[str] = []
    if "annotator" not in roles:
        for column in others:
            if parts := re.fullmatch(aspect_of, column.strip()):
                aspect, name = parts[1] or parts[4], parts[2] or parts[3]
                _claim(annotators.setdefault(word(name), {}), aspect.lower(), column, repeated)
        annotators = {name: own for name, own in annotators.items() if "label" in own}
        if not annotators and "label" not in roles:
            for column in others:
                _claim(annotators.setdefault(word(column), {}), "label", column, repeated)
    read = {column for own in annotators.values() for column in own.values()}
    unread = [column for column in others if column not in read]
    return ColumnRoles(roles, annotators, unread, repeated, attributes)


def _claim(own: dict[str, str], aspect: str, column: str, repeated: list[str]) -> None:
    if own.setdefault(aspect, column) != column:
        repeated.append(column)


def is_header(row: Sequence[str]) -> bool:
    """Whether a row names a column of items and one of labels or offsets."""
    layout = layout_of(tuple(cell.strip() for cell in row))
    has_items = bool({"id", "text"} & layout.roles.keys())
    return has_items and bool(layout.annotators or {"label", "verdict", "start"} & {*layout.roles})


def labels_in(row: Record, layout: ColumnRoles) -> list[GivenLabel]:
    """The labels and the verdict in a row. An empty cell is no label."""
    for column in (column for column in layout.repeated if _cell(row.get(column))):
        raise ValueError(f"the table has two columns for {word(column)[:40]}. Rename one.")
    fields, aspects = layout.fields(row), ("label", *layout.attributes)
    given = []
    for name, own in layout.annotators.items():
        cells = {aspect: row.get(column) for aspect, column in own.items()}
        label = _label({aspect: cells.get(aspect) for aspect in aspects})
        given.append(GivenLabel(name, label, _independent(cells.get(_INDEPENDENT))))
    # A row of gold, as `export` writes it with each annotator's labels.
    maps = {aspect: shared.map_in(fields.get(by_annotator(aspect))) for aspect in aspects}
    independent = shared.map_in(fields.get("independent_labels"))
    for name in dict.fromkeys((*maps["label"], *independent)):
        label = _label({aspect: values.get(name) for aspect, values in maps.items()})
        given.append(GivenLabel(word(name), label, word(independent.get(name))))
    label = _label({aspect: fields.get(aspect) for aspect in aspects})
    if "annotator" in fields:
        if not (name := _cell(fields["annotator"])) and label.label:
            raise ValueError("a label needs an item and an annotator.")
        label = replace(label, bulk=is_set(fields.get("bulk")))
        given.append(GivenLabel(name, label, _independent(fields.get("independent_label"))))
    elif not maps["label"] or fields.get("basis") == "adjudicated":
        given.append(GivenLabel(GOLD, label, is_derived=fields.get("basis") in BASES[1:]))
    given.append(GivenLabel(GOLD, _label({a: fields.get(_verdict(a)) for a in aspects})))
    return [each for each in given if each.label.label or each.independent]


def recognise(file: InputFile) -> Fit:
    """Whether it has the columns of a table of labels. A table of posts can have those too."""
    roles = {role for record in file.first_records for role in layout_of(tuple(record)).roles}
    if not is_header(header := file.header(is_header)):
        return Fit.POSSIBLE if roles & {"label", "start"} else Fit.NO
    return Fit.LIKELY if layout_of(tuple(header)).roles.keys() & _OF_LABELS else Fit.POSSIBLE


def read(file: InputFile, losses: Losses) -> Iterator[LabelItem]:
    """An item for each row of CSV, TSV, a workbook, Parquet or JSON."""
    if not (file.is_json or file.is_binary):
        for table in file.tables(is_header):
            for column in layout_of(tuple(table.header), file.attributes).unread:
                losses.add(UNREAD, f"“{column[:40]}”")
    for where, row in file.rows(is_header):
        with reading(where, "a row of labels"):
            yield _item(row, layout_of(tuple(row), file.attributes), losses, where)


def export(labels: LabelData, out: Destination, *, wide: bool = False, excel: bool = False) -> None:
    """Write a long or wide table as CSV, or for Excel with the choices in drop-down lists."""
    choices = {aspect: [c.name for c in group] for aspect, group in labels.choices.items()}
    if wide:
        own, rows = _wide_table(labels, list(choices))
    else:
        own, rows = _long_table(labels, labels.aspects)
    # A workbook may have to cut a text.
    further = [*labels.columns, "excerpt_start"] if excel else labels.columns
    fields = list(dict.fromkeys((*_ITEM_FIELDS, *own, *_POST_FIELDS, *further)))
    if excel:
        choices |= {_verdict(aspect): names for aspect, names in choices.items()}
        lists = {column: choices.get(column.partition(":")[0], []) for column in fields}
        write_workbook(out.draft(), fields, rows, lists, out.losses)
    else:
        write_csv(out.draft(), fields, rows, out.losses)


def _item(row: Record, layout: ColumnRoles, losses: Losses, where: str) -> LabelItem:
    fields = layout.fields(row)
    losses.add(NOTES, where, any(row[column] for column in row if _NOTES.fullmatch(column)))
    losses.add(FLAGS, where, is_set(fields.get("hostile")))
    written = str(fields.get("text") or "")
    fields |= {key: unguarded(v) for key, v in fields.items() if isinstance(v, str)}
    passage = shared.Passage(written, fields, losses, where)
    span = passage.subject() if written else None
    # Only this program's own CSV is known to put a quote before a text that looks like a formula.
    post_id = word(fields.get("post_id"))
    is_exact = content_id(word(fields.get("source_id")), written) == post_id
    if shared.is_own_id(post_id) and span and not is_exact and unguarded(written) != written:
        passage, span = replace(passage, text=written[1:]), Span(span.start - 1, span.end - 1)
    item = passage.item(span, labels_in(row, layout))
    return replace(item, id=word(fields.get("id")), finder=word(fields.get("finder")))


def _long_table(labels: LabelData, aspects: Sequence[str]) -> tuple[list[str], Iterator[Row]]:
    """An item that nobody has labelled gets an empty row for the annotator who was asked for."""

    def rows() -> Iterator[Row]:
        for item in labels.items:
            cells = _item_cells(item, aspects) | dict.fromkeys(aspects)
            named = [given for given in item.given if given.annotator]
            for given in named or [GivenLabel(labels.annotator, Label(""))]:
                yield cells | given.as_dict() | {"independent_label": _independent_cell(given)}

    own = ["annotator", *aspects, *map(_verdict, aspects), "independent_label", "bulk"]
    return own if labels.blank else [*own, "answer", "round", "independent_round"], rows()


def _wide_table(labels: LabelData, aspects: Sequence[str]) -> tuple[list[str], Iterator[Row]]:
    annotators = labels.annotators()
    own = [f"{aspect}:{name}" for aspect in aspects for name in annotators]
    marks = [] if labels.blank else [f"{_INDEPENDENT}:{name}" for name in annotators]
    rows = (
        _item_cells(item, aspects)
        | dict.fromkeys((*own, *marks))
        | {f"{a}:{given.annotator}": given.label.get(a) for given in item.given for a in aspects}
        | {f"{_INDEPENDENT}:{given.annotator}": _independent_cell(given) for given in item.given}
        for item in labels.items
    )
    return [*own, *map(_verdict, aspects), *marks], rows


def _item_cells(item: LabelItem, aspects: Sequence[str]) -> Row:
    match = Match(item.id, item.task, item.post, item.bounds, item.finder)
    verdict = next((each.label for each in item.given if each.annotator == GOLD), Label(""))
    before, after = match.context(_CONTEXT)
    cells = {"context": f"{before}[{match.token}]{after}", "deleted": item.post.deleted}
    cells |= {**dict.fromkeys(PROVENANCE), "excerpt_start": item.excerpt_start, **item.columns}
    return match.as_dict() | cells | {_verdict(a): verdict.get(a) for a in aspects}


def _verdict(aspect: str) -> str:
    return "verdict" if aspect == "label" else f"verdict_{aspect}"


def _independent(cell: object) -> str | None:
    return "" if _cell(cell) == _NONE else _cell(cell) or None


def _independent_cell(given: GivenLabel) -> str | None:
    return _NONE if given.independent == "" else given.independent


def _label(cells: Record) -> Label:
    values = {aspect: _cell(cell) for aspect, cell in cells.items()}
    return Label.of(values.pop("label"), values)


def _cell(value: object) -> str:
    return word(unguarded(value) if isinstance(value, str) else value)
