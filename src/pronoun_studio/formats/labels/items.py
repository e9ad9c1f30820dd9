"""What every label format says, in one shape: a span of a text, and who gave it which label."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import Self

from pronoun_studio.domain.records import Label, Match, Post, Span
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.domain.text import storable
from pronoun_studio.formats.fields import is_set, parse_time
from pronoun_studio.formats.input_file import InputFile
from pronoun_studio.formats.records import Record, reading

GOLD = ""
"""Stands for the annotator of a label that has none."""
BLANK = "unlabelled"
"""Marks a span that is still to be labelled, in tools where every span needs a label."""


@dataclass(frozen=True, slots=True)
class GivenLabel:
    """A label and who gave it."""

    annotator: str
    label: Label
    independent: str | None = None
    """What counts for agreement, where not this label: an earlier one, or "" for none."""
    is_derived: bool = False
    """Gold that followed from the labels of its day, and that nobody ruled on."""


@dataclass(frozen=True, slots=True)
class LabelItem:
    """A span of a post, and the labels that it was given.

    What a file does not say is empty. The post's id is the file's claim, and unchecked. `where`
    names the item's place in the file, for messages.
    """

    post: Post
    span: Span | None
    given: tuple[GivenLabel, ...] = ()
    id: str = ""
    task: str = ""
    finder: str = ""
    where: str = ""

    @classmethod
    def of(cls, match: Match, given: Iterable[GivenLabel]) -> Self:
        """The item for one of a project's matches."""
        return cls(match.post, match.span, tuple(given), match.id, match.task, match.finder)

    @property
    def bounds(self) -> Span:
        """The span of an item that is known to have one."""
        assert self.span
        return self.span

    @property
    def token(self) -> str:
        """The text of its span."""
        return self.post.text[slice(*self.bounds)]


@dataclass(frozen=True)
class LabelData:
    """What a writer of labels is given."""

    items: Iterable[LabelItem]
    """They can be read once."""
    schemes: Sequence[Scheme]
    """Of the tasks that have items."""
    annotators: Callable[[], Sequence[str]]
    """Gives those whose labels the items have, or who are to label blank ones."""
    annotator: str = ""
    """The one whose work was asked for, if any."""
    blank: bool = False
    shown: Callable[[str], str] = str
    """Masks a scheme's own text as the items are masked."""


def read_json_records(
    file: InputFile, what: str, read: Callable[[Record, str], Iterable[LabelItem]]
) -> Iterator[LabelItem]:
    """The items that `read` makes of each record and its place. `what` names one in errors."""
    records = file.records()
    first = list(islice(records, 2))
    share_a_line = len(first) > 1 and first[0][0] == first[1][0]  # as Label Studio's tasks do
    for count, (line, record) in enumerate(chain(first, records), 1):
        where = f"{file.path.name}, line {line}" + (f", record {count}" if share_a_line else "")
        with reading(where, what):
            yield from read(record, where)


def by_post(items: Iterable[LabelItem]) -> Iterator[list[LabelItem]]:
    """Each post's items, which must come one after another. Tools show a text only once."""
    groups = groupby(items, lambda item: (item.post.id, item.task))
    return (sorted(group, key=lambda item: item.bounds) for _, group in groups)


def by_annotator(items: Sequence[LabelItem]) -> dict[str, list[tuple[LabelItem, Label]]]:
    """Each annotator's labels, with their items."""
    groups: dict[str, list[tuple[LabelItem, Label]]] = {}
    for item in items:
        for given in item.given:
            groups.setdefault(given.annotator, []).append((item, given.label))
    return groups


def describe(items: Sequence[LabelItem]) -> dict[str, object]:
    """Fields that the tools pass through untouched, by which a post and its matches come home."""
    post = items[0].post
    return {
        "task": items[0].task,
        "post_id": post.id,
        "source_id": post.source_id or None,
        "subreddit": post.subreddit,
        "created_utc": post.created_utc,
        **({"deleted": True} if post.deleted else {}),
        "matches": [
            {"id": item.id, "start": item.bounds.start, "end": item.bounds.end}
            | {"token": item.token, "finder": item.finder}
            for item in items
        ],
    }


def described(
    about: Record, text: str, span: Span | None, given: Iterable[GivenLabel], where: str
) -> LabelItem:
    """An item, with whatever `describe` or a row of gold said about it."""
    post_id = word(about.get("post_id"))
    post = Post(
        post_id if is_own_id(post_id) else "",
        word(about.get("source_id")) or ("" if is_own_id(post_id) else post_id),
        text,
        word(about.get("subreddit")) or None,
        parse_time(about.get("created_utc")),
        is_set(about.get("deleted")),
    )
    match = listed_match(about, span)
    # The "id" of a record that lists matches, or that covers other spans too, is not a match's.
    if not match and (span is None or own_span(about) == span):
        match = about
    match_id = word(match.get("match_id") or match.get("id"))
    task, finder = word(about.get("task")), word(match.get("finder"))
    return LabelItem(post, span, tuple(given), match_id, task, finder, where)


def require_unedited(about: Record, text: str) -> None:
    """Raise `ValueError` if a match that `describe` listed no longer fits the text."""
    for listed in listed_matches(about):
        if own_span(listed) and listed.get("token") not in (
            None,
            text[listed["start"] : listed["end"]],
        ):
            raise ValueError(
                f"“{listed['token'][:40]}” has moved since the export. Was the text edited?"
            )


def listed_matches(about: Record) -> list[Record]:
    """The matches that `describe` put into a record."""
    matches = about.get("matches")
    return (
        [listed for listed in matches if isinstance(listed, dict)]
        if isinstance(matches, list)
        else []
    )


def listed_match(about: Record, span: Span | None) -> Record:
    """The one of those at a span, or an empty record."""
    return next(
        (listed for listed in listed_matches(about) if span and own_span(listed) == span), {}
    )


def own_span(about: Record) -> tuple[object, object] | None:
    """A record's start and end as it gives them, if it has both."""
    return (about["start"], about["end"]) if {"start", "end"} <= about.keys() else None


def is_own_id(text: str) -> bool:
    """Whether a text has the shape of this program's ids."""
    return bool(re.fullmatch(r"[0-9a-f]{16}", text))


def word(value: object) -> str:
    """A name, id or label, whether the file holds it as text or as a number."""
    if isinstance(value, dict | list):
        raise ValueError(f"expected a name, but found {str(value)[:40]}.")
    text = "" if value is None else unicodedata.normalize("NFC", storable(str(value)))
    return " ".join(text.split())


def label_of(name: object, kind: object = None, case: object = None) -> Label:
    """A label from a file's values, of any type. An empty kind or case is none."""
    return Label(word(name), word(kind) or None, word(case) or None)


def map_in(value: object) -> dict[str, object]:
    """A mapping by annotator, from JSON Lines, the JSON in a CSV cell, or Parquet's pairs."""
    if isinstance(value, str):
        value = json.loads(value) if value.startswith("{") else None
    if isinstance(value, list):
        value = dict((p["annotator"], p["value"]) if isinstance(p, dict) else p for p in value)
    return value if isinstance(value, dict) else {}


def text_in(record: Record, *keys: str) -> str:
    """The text under the first of the keys that has any. Raises `ValueError` if none has."""
    text = next((record[key] for key in keys if isinstance(record.get(key), str)), None)
    if text is None:
        raise ValueError(f"this record has no “{keys[0]}”.")
    return str(text)
