"""doccano's JSON Lines for sequence labelling. Offsets count UTF-16 units, as its browser does."""

from collections.abc import Iterable, Iterator
from typing import Any

from pronoun_studio.domain.records import Label
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.input_file import InputFile
from pronoun_studio.formats.interface import Destination, Fit
from pronoun_studio.formats.labels import items as shared
from pronoun_studio.formats.labels.items import BLANK, GOLD, GivenLabel, LabelData, LabelItem, word
from pronoun_studio.formats.labels.offsets import UTF_16, locate, subject_of, to_utf16
from pronoun_studio.formats.records import Record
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
    return shared.read_json_records(
        file, "a doccano record", lambda record, where: _items(record, file.stem, losses, where)
    )


def export(labels: LabelData, out: Destination) -> None:
    """Write a record for each post."""
    out.write_lines(_lines(labels.items))


def _lines(items: Iterable[LabelItem]) -> Iterator[str]:
    """Each item has one label at most. Its kind and case travel in the record's own fields."""
    for group in shared.by_post(items):
        text, about = group[0].post.text, shared.describe(group)
        labels = [item.given[0].label if item.given else Label(BLANK) for item in group]
        for match, label in zip(shared.listed_matches(about), labels, strict=True):
            assert isinstance(match, dict)
            match |= {"label": label.label, "kind": label.kind, "case": label.case}
        spans = [
            [*to_utf16(text, item.bounds), label.label]
            for item, label in zip(group, labels, strict=True)
        ]
        annotator = next((given.annotator for item in group for given in item.given), GOLD)
        about |= {"annotator": annotator, "deleted": group[0].post.deleted}
        # doccano reads a null or a missing key as NaN, which its database then refuses.
        filled = {key: "" if value is None else value for key, value in about.items()}
        yield json_line({"text": text, "label": spans} | filled).decode()


def _items(record: Record, file_stem: str, losses: Losses, where: str) -> Iterator[LabelItem]:
    text = shared.text_in(record, "text", "data")
    about = {**record, **record["meta"]} if isinstance(record.get("meta"), dict) else record
    shared.require_unedited(about, text)
    losses.add(EXTRAS, where, bool(record.get("Comments") or record.get("relations")))
    annotator = _annotator(about, file_stem)
    for entry in next((record[k] for k in _SPAN_KEYS if isinstance(record.get(k), list)), ()):
        start, end, name, user = _parts(entry)
        if isinstance(entry, str):  # a class for the whole text
            span = subject_of(about, text, losses, where)
        else:
            span = locate(text, (start, end), UTF_16, None, losses, where)
        before = shared.listed_match(about, span)
        kept = before if before.get("label") == name else {}
        label = shared.label_of(name, kept.get("kind"), kept.get("case"))
        given = GivenLabel(annotator if user is None else f"user {word(user)}", label)
        yield shared.described(about, text, span, [given], where)


def _parts(entry: Any) -> tuple[object, object, object, object]:
    if isinstance(entry, str):
        return None, None, entry, None
    if isinstance(entry, dict):
        return entry["start_offset"], entry["end_offset"], entry["label"], entry.get("user")
    if len(entry) != 3:
        raise ValueError(f"a span is [start, end, label], not {str(entry)[:60]}.")
    return entry[0], entry[1], entry[2], None


def _annotator(record: Record, file_stem: str) -> str:
    """doccano numbers each text, and names a file after its annotator."""
    if "id" not in record and "annotator" in record:
        return word(record["annotator"])
    return word(record.get("username")) or (GOLD if file_stem == _SHARED_FILE else word(file_stem))
