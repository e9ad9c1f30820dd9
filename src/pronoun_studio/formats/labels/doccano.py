"""doccano's JSON Lines for sequence labelling. Offsets count UTF-16 units, as its browser does."""

from collections.abc import Iterator
from typing import Any

from pronoun_studio.domain.labels import Label
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.input_file import InputFile, Record, reading
from pronoun_studio.formats.interface import Fit
from pronoun_studio.formats.labels import items as shared
from pronoun_studio.formats.labels.items import BLANK, GOLD, GivenLabel, LabelData, LabelItem, word
from pronoun_studio.formats.rows import json_line

EXTRAS = Loss("text", "Left out the comments and relations of {}.")
_SPAN_KEYS = ("label", "labels", "entities", "annotations")
_SHARED_FILE = "all"


def recognise(file: InputFile) -> Fit:
    """Whether it lists spans or classes. Posts can have "entities" or "labels" too."""
    lists = {key for r in file.first_records for key in _SPAN_KEYS if isinstance(r.get(key), list)}
    if "label" in lists:
        return Fit.LIKELY
    return Fit.POSSIBLE if lists else Fit.NO


def read(file: InputFile, losses: Losses) -> Iterator[LabelItem]:
    """An item for each span, or for each class that was given to a whole text."""
    for where, record in file.rows():
        with reading(where, "a doccano record"):
            yield from _items(record, file, losses, where)


def write(data: LabelData, losses: Losses) -> Iterator[str]:
    """A line for each post. A match has one label at most, whose attributes go beside it."""
    aspects = data.aspects
    for group in shared.by_post(data.items):
        text, about, spans = group[0].post.text, shared.describe(group), []
        for item, match in zip(group, about["matches"], strict=True):
            label = item.given[0].label if item.given else Label(BLANK)
            match |= {aspect: label.get(aspect) for aspect in aspects}
            spans.append([*shared.to_utf16(text, item.bounds), label.label])
        annotator = next((given.annotator for item in group for given in item.given), GOLD)
        about |= {"annotator": annotator, "deleted": group[0].post.deleted}
        about |= (
            {"excerpt_start": group[0].excerpt_start} if "excerpt_start" in data.columns else {}
        )
        # doccano reads a null or a missing key as NaN, which its database then refuses.
        filled = {key: "" if value is None else value for key, value in about.items()}
        yield json_line({"text": text, "label": spans} | filled).decode()


def _items(record: Record, file: InputFile, losses: Losses, where: str) -> Iterator[LabelItem]:
    about = {**record, **record["meta"]} if isinstance(record.get("meta"), dict) else record
    passage = shared.Passage(shared.text_in(record, "text", "data"), about, losses, where)
    passage.require_unedited()
    passage.lose(EXTRAS, bool(record.get("Comments") or record.get("relations")))
    annotator = _annotator(about, file.stem)
    for entry in next((record[k] for k in _SPAN_KEYS if isinstance(record.get(k), list)), ()):
        if isinstance(entry, str):  # a class for the whole text
            span, name, user = passage.subject(), entry, None
        else:
            start, end, name, user = _parts(entry)
            span = passage.locate((start, end), None, shared.UTF_16)
        exported = passage.match_at(span)
        kept = exported if exported.get("label") == name else {}
        label = shared.label_of(name, kept, file.attributes)
        given = GivenLabel(annotator if user is None else f"user {word(user)}", label)
        yield passage.item(span, [given])


def _parts(entry: Any) -> tuple[Any, ...]:
    """A span's start, end, label and user."""
    if isinstance(entry, dict):
        return entry["start_offset"], entry["end_offset"], entry["label"], entry.get("user")
    if len(entry) != 3:
        raise ValueError(f"a span is [start, end, label], not {str(entry)[:60]}.")
    return *entry, None


def _annotator(record: Record, file_stem: str) -> str:
    """doccano numbers each text, and names a file after its annotator."""
    if "id" not in record and "annotator" in record:
        return word(record["annotator"])
    return word(record.get("username")) or (GOLD if file_stem == _SHARED_FILE else word(file_stem))
