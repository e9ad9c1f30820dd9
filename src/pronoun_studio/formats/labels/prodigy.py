"""Prodigy's JSON Lines. `end` is exclusive and counts code points; `token_end` is inclusive."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Any

import regex

from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.records import Span
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.input_file import InputFile, Record, reading
from pronoun_studio.formats.interface import Fit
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

NOT_ACCEPTED = Loss("example", "Left out {} answered with reject or ignore.")
RELATIONS = Loss("relation", "Left out {}.")

_TOKEN = regex.compile(r"\w+|\s+|\X")
_UNNAMED_SESSION = re.compile(r"(?:.*-)?\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d")


def recognise(file: InputFile) -> Fit:
    """Whether it has the keys of examples. Posts can have an "answer" too."""
    keys = {key for record in file.first_records for key in record}
    if keys & {"spans", "_input_hash"}:
        return Fit.SURE
    return Fit.POSSIBLE if keys & {"answer", "accept"} else Fit.NO


def read(file: InputFile, losses: Losses) -> Iterator[LabelItem]:
    """An item for each span of each accepted answer. A review is a verdict on its `versions`."""
    for where, example in file.rows():
        with reading(where, "a Prodigy example"):
            for version in (versions := example.get("versions") or ()):
                for session in version["sessions"]:
                    yield from _answer(version, word(session), file, losses, where)
            session = word(example.get("_annotator_id") or example.get("_session_id"))
            is_gold = versions or _UNNAMED_SESSION.fullmatch(session)
            yield from _answer(example, GOLD if is_gold else session, file, losses, where)


def write(data: LabelData, losses: Losses) -> Iterator[str]:
    """A line for each post and annotator."""
    for group in shared.by_post(data.items):
        text, about = group[0].post.text, shared.describe(group)
        tokens = _tokens(text, [item.bounds for item in group])
        # Prodigy shows "meta" on the card, and passes other keys through.
        shown = {key: value for key in ("task", "subreddit") if (value := about[key])}
        example = {"text": text, "tokens": tokens, "meta": shown} | about
        for name, pairs in shared.by_annotator(group).items():
            spans = [_span(item, label, tokens) for item, label in pairs]
            session = dict.fromkeys(("_annotator_id", "_session_id"), name) if name else {}
            yield json_line(example | {"spans": spans, "answer": "accept"} | session).decode()
        if blank := [_span(item, Label(BLANK), tokens) for item in group if not item.given]:
            yield json_line(example | {"spans": blank}).decode()


def _tokens(text: str, spans: Sequence[Span]) -> list[dict[str, Any]]:
    """Prodigy refuses a span that cuts a token, and spaCy would split 🦊self."""
    cuts = {at for token in _TOKEN.finditer(text) for at in token.span()}
    for span in spans:
        if not any(map(str.isspace, text[span.start : span.end])):
            cuts.difference_update(range(*span))
    cuts.update(at for span in spans for at in span)
    tokens: list[dict[str, Any]] = []
    for start, end in pairwise(sorted(cuts)):
        if text[start] == " " and tokens and not tokens[-1]["text"].isspace():
            tokens[-1]["ws"], start = True, start + 1
        if start < end:
            place = {"start": start, "end": end, "id": len(tokens)}
            tokens.append({"text": text[start:end], **place, "ws": False})
    return tokens


def _span(item: LabelItem, label: Label, tokens: Sequence[Record]) -> dict[str, object]:
    start, end = item.bounds
    first, after = (bisect_left(tokens, at, key=itemgetter("start")) for at in (start, end))
    place = {"start": start, "end": end, "token_start": first, "token_end": after - 1}
    return {**place, "text": item.token, **label.aspects}


def _answer(
    example: Record, annotator: str, file: InputFile, losses: Losses, where: str
) -> Iterator[LabelItem]:
    if example.get("answer", "accept") != "accept":
        losses.add(NOT_ACCEPTED, where)
        return
    about = {**(example.get("meta") or {}), **example}
    passage = shared.Passage(shared.text_in(example, "text"), about, losses, where)
    passage.require_unedited()
    passage.lose(RELATIONS, len(example.get("relations") or ()))
    # In the choice and classification interfaces, the spans only show what is asked about.
    chosen = example.get("accept", [example["label"]] if "label" in example else None)
    if chosen is not None and (isinstance(chosen, str) or len(chosen) > 1):
        raise ValueError(f"“accept” takes a list of one label, not {str(chosen)[:60]}.")
    spans = example.get("spans") or ()
    if chosen and not spans:
        yield passage.item(passage.subject(), [GivenLabel(annotator, shared.label_of(chosen[0]))])
    for entry in spans:
        if entry.get("answer", "accept") != "accept":
            passage.lose(NOT_ACCEPTED)
            continue
        span = passage.locate(_ends(entry, example), entry.get("text"))
        name = entry.get("label") if chosen is None else next(iter(chosen), None)
        label = shared.label_of(name, entry, file.attributes)
        yield passage.item(span, [GivenLabel(annotator, label)])


def _ends(span: Record, example: Record) -> tuple[object, object]:
    if "start" in span or "token_start" not in span:
        return span["start"], span["end"]
    tokens = example["tokens"]
    return tokens[span["token_start"]]["start"], tokens[span["token_end"]]["end"]
