"""Label Studio's JSON, JSON-MIN and CSV: a task for each post, with a region for each match."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from xml.etree import ElementTree as xml

from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.records import Span
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.input_file import InputFile, Record, reading
from pronoun_studio.formats.interface import CONFIG, Destination, Fit, beside
from pronoun_studio.formats.labels import items as shared
from pronoun_studio.formats.labels.items import (
    BLANK,
    GOLD,
    GivenLabel,
    LabelData,
    LabelItem,
    word,
)
from pronoun_studio.formats.rows import json_line
from pronoun_studio.plots.palette import LIGHT

SKIPPED = Loss("skipped annotation", "Left out {}.")
OTHER_RESULTS = Loss("result", "Left out {} other than a span’s label or attribute.")
WHOLE_TEXT = Loss("choice", "Left out {} about a whole text: the task’s data names no word.")
UNPLACED = Loss(
    "annotation",
    "Left out the kinds and cases of {}, and any other attributes. Export JSON to keep them.",
)
PREDICTED = Loss("predicted label", "Left out {}: a model’s labels are not an annotator’s.")

# Label Studio refuses annotators who are not its users, so a region's note names them.
_BY, _GOLD_NOTE = "Annotator: ", "Gold"
# What JSON-MIN and CSV put beside a task's data, and what `export` puts into it.
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_ABOUT = (
    "question",
    "task",
    "post_id",
    "source_id",
    "subreddit",
    "created_utc",
    "deleted",
    "excerpt_start",
)
_TEXT_KEYS = ("text", "body", "sentence", "passage")
_PLACE = ("start", "end", "token", "match_id", "matches")
_Region = tuple[Span | None, Label, str]
"""A span, its label and its note."""


def recognise(file: InputFile) -> Fit:
    """Whether it has the keys or columns of tasks. Scrapers keep posts under "data" too."""
    tasks = [record for record in file.first_records if isinstance(record.get("data"), dict)]
    if (
        any(task.keys() & {"annotations", "completions", "predictions"} for task in tasks)
        or any("annotation_id" in record for record in file.first_records)
        or (not file.is_binary and _is_header(file.header(_is_header)))
    ):
        return Fit.SURE
    is_empty = file.is_json and not file.first_records and file.head.lstrip().startswith(b"[")
    return Fit.POSSIBLE if tasks or is_empty else Fit.NO


def read(file: InputFile, losses: Losses) -> Iterator[LabelItem]:
    """An item for each region of each annotation, and for each blank prediction."""
    aspects = ("label", *file.attributes)
    for where, record in file.rows(_is_header):
        with reading(where, "a Label Studio task"):
            yield from _items(record if file.is_json else _from_row(record), aspects, losses, where)


def export(labels: LabelData, out: Destination) -> None:
    """Write a task for each post, and beside the file the labelling config."""
    out.write_lines(_lines(labels))
    out.config = beside(out.path, CONFIG)
    out.write_lines([_config(labels)], out.config)


def _is_header(row: Sequence[str]) -> bool:
    return {"annotation_id", "lead_time"} <= set(map(str.strip, row))


def _lines(labels: LabelData) -> Iterator[str]:
    questions = {scheme.task: labels.shown(scheme.question) for scheme in labels.schemes}
    yield "["
    for group, following in pairwise(chain(shared.by_post(labels.items), [[]])):
        data = {"text": group[0].post.text, "question": questions[group[0].task]}
        annotations = [
            {"result": _results(pairs, name), "ground_truth": name == GOLD}
            for name, pairs in shared.by_annotator(group).items()
        ]
        blank = _results([(item, Label(BLANK)) for item in group if not item.given], None)
        task = {
            "data": data | shared.describe(group),
            "annotations": annotations,
            "predictions": [{"model_version": "matches", "result": blank}] if blank else [],
        }
        yield json_line(task).decode() + ("," if following else "")
    yield "]"


def _results(pairs: Iterable[tuple[LabelItem, Label]], annotator: str | None) -> list[Record]:
    """A result for each aspect of each label. Predictions have None for their annotator."""
    results: list[Record] = []
    for item, label in pairs:
        place = {"start": item.bounds.start, "end": item.bounds.end, "text": item.token}
        for aspect, name in label.aspects.items():
            kind = "labels" if aspect == "label" else "choices"
            result = {"id": item.id, "from_name": aspect, "to_name": "text", "type": kind}
            content: dict[str, object] = {"value": place | {kind: [name]}}
            if aspect == "label" and annotator is not None:
                content["meta"] = {"text": [_BY + annotator if annotator else _GOLD_NOTE]}
            results.append(result | content)
    return results


def _config(labels: LabelData) -> str:
    """The labelling interface, with the schemes' own keys where no two clash."""
    view, keys = xml.Element("View"), set()
    xml.SubElement(view, "Header", value="$question")
    for aspect, choices in labels.choices.items():
        if aspect == "label":
            control = xml.SubElement(view, "Labels", name=aspect, toName="text")
            xml.SubElement(view, "Text", name="text", value="$text")
        else:
            box = xml.SubElement(view, "View", visibleWhen="region-selected")
            xml.SubElement(box, "Header", value=aspect.title(), size="5")
            control = xml.SubElement(
                box, "Choices", name=aspect, toName="text", perRegion="true", showInline="true"
            )
        for number, choice in enumerate(choices):
            tag = xml.SubElement(control, "Label" if aspect == "label" else "Choice")
            tag.attrib = {"value": choice.name, "hint": labels.shown(choice.description)}
            if aspect == "label":
                tag.set("background", LIGHT.series[number % len(LIGHT.series)])
            if choice.key.lower() not in keys:
                keys.add(choice.key.lower())
                tag.set("hotkey", choice.key.lower())
        if aspect == "label" and all(choice.name != BLANK for choice in choices):
            xml.SubElement(control, "Label", value=BLANK, background=LIGHT.highlight)
    xml.indent(view)
    return xml.tostring(view, encoding="unicode")


def _items(task: Record, aspects: Sequence[str], losses: Losses, where: str) -> Iterator[LabelItem]:
    if not isinstance(task.get("data"), dict):
        task = _from_minimal(task, aspects, losses, where)
    data = task["data"]
    passage = shared.Passage(shared.text_in(data, _text_key(data)), data, losses, where)
    for annotation in task.get("annotations") or task.get("completions") or ():
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            passage.lose(SKIPPED)
            continue
        for span, label, note in _regions(annotation["result"], passage, aspects):
            names = [note.removeprefix(_BY) if note.startswith(_BY) else _annotator(annotation)]
            if annotation.get("ground_truth"):
                names.append(GOLD)
            owners = [GOLD] if note == _GOLD_NOTE else dict.fromkeys(names)
            yield passage.item(span, (GivenLabel(name, label) for name in owners))
    # The ids of predictions stand alone in an export that leaves their content out.
    for prediction in (each for each in task.get("predictions") or () if isinstance(each, dict)):
        for span, label, _ in _regions(prediction["result"], passage, aspects):
            if label.label == BLANK:
                yield passage.item(span, ())
            else:
                passage.lose(PREDICTED)


def _regions(
    results: Sequence[Record], passage: shared.Passage, aspects: Sequence[str]
) -> Iterator[_Region]:
    """The labelled spans. A choice for the whole task is about the task's span."""
    regions: dict[tuple[object, Span | None], dict[str, str]] = {}
    has_spans = any("start" in (result.get("value") or {}) for result in results)
    for result in results:
        value = result.get("value") or {}
        names = value.get("labels") or value.get("choices")
        control = word(result.get("from_name")).lower()
        if not names or (has_spans and "start" not in value and control != "label"):
            passage.lose(OTHER_RESULTS)
            continue
        if "start" in value:
            span: Span | None = passage.locate((value["start"], value["end"]), value.get("text"))
        elif not ((span := passage.subject()) or _names_a_match(passage.about)):
            passage.lose(WHOLE_TEXT)
            continue
        region = regions.setdefault((result.get("id") if "start" in value else None, span), {})
        aspect = control if control in aspects else "label"
        if aspect in region or ("start" in value and "choices" in value and control not in aspects):
            passage.lose(OTHER_RESULTS)
            continue
        if isinstance(names, str) or len(names) > 1:
            raise ValueError(f"a span takes a list of one {aspect}, not {str(names)[:60]}.")
        region[aspect] = word(names[0])
        for note in (result.get("meta") or {}).get("text") or ():
            region.setdefault("note", word(note))
    for (_, span), region in regions.items():
        if "label" in region:
            label = shared.label_of(region["label"], region, aspects[1:])
            yield span, label, region.get("note", "")
        else:
            passage.lose(OTHER_RESULTS, bool(region))


def _annotator(annotation: Record) -> str:
    user = annotation.get("completed_by")
    if isinstance(user, dict):
        user = user.get("email") or user.get("id")
    return f"user {user}" if isinstance(user, int) else word(user)


def _text_key(data: Record) -> str:
    """The project's config, which an export lacks, may call it anything."""
    texts = {k: v for k, v in data.items() if isinstance(v, str) and k not in _BOOKKEEPING}
    usual = next((key for key in _TEXT_KEYS if key in texts), None)
    return usual or max(texts, key=lambda key: len(texts[key]), default="text")


def _names_a_match(data: Record) -> bool:
    return shared.is_own_id(str(data.get("match_id") or data.get("id")))


def _from_row(row: Record) -> Record:
    """A row of CSV is a record of JSON-MIN, with its lists written as JSON."""
    record = {key: cell for key, cell in row.items() if cell != ""}
    for key, cell in record.items():
        if key != "text" and (cell.startswith(("[{", '["')) or key == "annotator"):
            with suppress(ValueError):
                record[key] = json.loads(cell)
    return record


def _from_minimal(record: Record, aspects: Sequence[str], losses: Losses, where: str) -> Record:
    """JSON-MIN has a record for each annotation, with each control's values beside the data."""
    results = [
        {"from_name": name, "value": value}
        for name, values in record.items()
        if isinstance(values, list)
        for value in values
        if isinstance(value, dict) and ("labels" in value or "choices" in value)
    ]
    if results:  # a region's choices are listed without the region
        bare = (record.get(aspect) for aspect in aspects[1:])
        losses.add(UNPLACED, where, any(each and isinstance(each[0], str) for each in bare))
    elif record.get("annotation_id") is not None:
        results = [
            {"from_name": k, "value": {"choices": [record[k]]}} for k in _choices(record, aspects)
        ]
    annotation = {"result": results, "completed_by": record.get("annotator")}
    return {"data": record, "annotations": [annotation]}


def _choices(record: Record, aspects: Sequence[str]) -> list[str]:
    """The keys of the choices for the whole task, which look just like its data."""
    known = {*_BOOKKEEPING, *_ABOUT, *_PLACE, _text_key(record)}
    keys = [key for key, value in record.items() if isinstance(value, str) and key not in known]
    others = [key for key in keys if key not in aspects]
    if "label" in keys or not record.keys() & _PLACE:
        return [key for key in keys if key in aspects]
    if len(others) > 1:
        raise ValueError(f"which of {', '.join(others)[:100]} is the label? Export JSON instead.")
    return keys
