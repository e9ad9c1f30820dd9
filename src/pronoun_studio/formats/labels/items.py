"""What the formats for labels share: a span of a text, who gave it which label, and its offsets."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, Self

from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.records import Match, Post, Span
from pronoun_studio.domain.scheme import Choice, Scheme
from pronoun_studio.domain.text import storable
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.dates import parse_time
from pronoun_studio.formats.fields import is_set
from pronoun_studio.formats.input_file import Record
from pronoun_studio.formats.rows import attribute_columns

GOLD = ""
"""Stands for the annotator of a label that has none."""
BLANK = "unlabelled"
"""Marks a span that is still to be labelled, in tools where every span needs a label."""

Unit = Literal["code points", "UTF-16 units"]
CODE_POINTS: Unit = "code points"
UTF_16: Unit = "UTF-16 units"
INSIDE_A_WORD = Loss("span", "Kept {} with an end inside a word. Check the offsets.")
OVERSHOOTS = Loss("span", "Ended {} at the word that the file quotes, though its end is later.")


@dataclass(frozen=True, slots=True)
class GivenLabel:
    """A label and who gave it."""

    annotator: str
    label: Label
    independent: str | None = None
    """What counts for agreement, where not this label: an earlier one, or "" for none."""
    is_derived: bool = False
    """Gold that followed from the labels of its day, and that nobody ruled on."""
    round: str = ""
    independent_round: str = ""
    """The round of what counts for agreement, where that is another."""
    is_answer: bool = False
    """To a practice item or a hidden check."""

    @property
    def counted(self) -> str:
        """The label that counts for agreement. Empty if none does."""
        return self.label.label if self.independent is None else self.independent

    def as_dict(self) -> dict[str, object]:
        """Its columns in a table."""
        rounds = {"round": self.round or None, "independent_round": self.independent_round or None}
        own = {"annotator": self.annotator, "answer": self.is_answer, **rounds}
        return self.label.as_dict() | own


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
    excerpt_start: int | None = None
    """If the text is only a part of the post, where it starts in that."""
    columns: Mapping[str, object] = field(default_factory=dict)
    """Further cells for a table."""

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
    columns: Sequence[str] = ()
    """Those that were asked for, beyond a table's usual ones."""

    @property
    def aspects(self) -> tuple[str, ...]:
        """The parts of a label that get a column."""
        return ("label", *attribute_columns(a for s in self.schemes for a in s.attributes))

    @property
    def choices(self) -> dict[str, list[Choice]]:
        """The labels, and each attribute's values, of all the schemes."""
        choices: dict[str, dict[str, Choice]] = {}
        for scheme in self.schemes:
            for aspect in scheme.aspects:
                choices.setdefault(aspect, {}).update({c.name: c for c in scheme.choices[aspect]})
        return {aspect: list(by_name.values()) for aspect, by_name in choices.items()}


@dataclass(frozen=True)
class Passage:
    """A text in a file of labels, the record `about` it, and `where` in the file that is."""

    text: str
    about: Record
    losses: Losses
    where: str

    def lose(self, loss: Loss, count: int = 1) -> None:
        """Count a loss at this place in the file."""
        self.losses.add(loss, self.where, count)

    def item(self, span: Span | None, given: Iterable[GivenLabel]) -> LabelItem:
        """The item at a span, with whatever `describe` or a row of gold said about it."""
        about, post_id = self.about, word(self.about.get("post_id"))
        post = Post(
            post_id if is_own_id(post_id) else "",
            word(about.get("source_id")) or ("" if is_own_id(post_id) else post_id),
            self.text,
            word(about.get("subreddit")) or None,
            parse_time(about.get("created_utc")),
            is_set(about.get("deleted")),
        )
        # The "id" of a record that lists matches, or that covers other spans too, is not a match's.
        match = self.match_at(span) or (about if span in (None, _ends(about)) else {})
        match_id = word(match.get("match_id") or match.get("id"))
        task, finder = word(about.get("task")), word(match.get("finder"))
        start = about.get("excerpt_start")
        cut = None if start in (None, "") else whole_number(start, "excerpt_start")
        return LabelItem(post, span, tuple(given), match_id, task, finder, self.where, cut)

    @cached_property
    def matches(self) -> list[Record]:
        """The matches that `describe` put into the record."""
        listed = self.about.get("matches")
        return [m for m in listed if isinstance(m, dict)] if isinstance(listed, list) else []

    def match_at(self, span: Span | None) -> Record:
        """The one of those at a span, or an empty record."""
        return next((match for match in self.matches if span and _ends(match) == span), {})

    def require_unedited(self) -> None:
        """Raise `ValueError` if one of those no longer fits the text."""
        for match in filter(_ends, self.matches):
            start, end = (whole_number(match[key], key) for key in ("start", "end"))
            if match.get("token") not in (None, self.text[start:end]):
                token = match["token"][:40]
                raise ValueError(f"“{token}” has moved since the export. Was the text edited?")

    def subject(self) -> Span | None:
        """The one span that a row, or a label for a whole record, is about."""
        about = self.matches[0] if len(self.matches) == 1 else self.about
        ends, token = _ends(about), about.get("token")
        if ends and not all(end in (None, "") for end in ends):
            return self.locate(ends, token)
        if not (isinstance(token, str) and token.strip()):
            return None
        places = list(re.finditer(rf"(?<!\w){re.escape(token.strip())}(?!\w)", self.text))
        if len(places) != 1:
            raise ValueError(
                f"“{token[:40]}” stands {len(places)} times in the text. Give its start and end."
            )
        return Span(*places[0].span())

    def locate(self, ends: tuple[object, object], token: object, unit: Unit = CODE_POINTS) -> Span:
        """The span, in code points, that a file's start and end mean.

        `unit` is the tool's own; files from scripts and old versions use the other. `token` is the
        span's text, if the file gives it. If not, the other unit is only taken to spare a word.
        """
        text, (start, end) = self.text, map(whole_number, ends, ("start", "end"))
        quoted = token.strip() if isinstance(token, str) else ""
        is_exact = text[start:end] == token == quoted and len(quoted) == end - start > 0
        if unit == CODE_POINTS and is_exact:
            return Span(start, end)  # the usual case; other readings cost a pass over the text
        readings = dict(_readings(text, start, end, unit))
        if quoted:
            # Label Studio writes a line break in a span's text as a backslash and an n.
            spellings = (quoted.split(), quoted.replace("\\n", "\n").split())
            tokens = {name: text[slice(*span)] for name, span in readings.items()}
            fitting = [name for name in tokens if tokens[name].split() in spellings]
            if not fitting and start + len(quoted) < end:
                lengths = {
                    CODE_POINTS: len(quoted),
                    UTF_16: to_utf16(quoted, Span(0, len(quoted))).end,
                }
                for name, length in lengths.items():
                    span = dict(_readings(text, start, start + length, unit)).get(name)
                    if span and text[slice(*span)] == quoted and not _cuts_a_word(text, span):
                        self.lose(OVERSHOOTS)
                        return span
            if tokens and not fitting:
                raise ValueError(
                    f"{start} to {end} should be “{str(token)[:40]}”, but there the text reads "
                    f"“{next(iter(tokens.values()))[:40]}”. Was the text edited?"
                )
        else:
            units: list[str] = [name for name in readings if name in (CODE_POINTS, UTF_16)]
            whole = [name for name in units if not _cuts_a_word(text, readings[name])]
            fitting = whole or ([unit] if unit in units else [])
            self.lose(INSIDE_A_WORD, not whole)
        if not fitting:
            raise ValueError(
                f"{start} to {end} is no word of this text of {len(text):,} characters."
            )
        if fitting[0] != unit:
            self.lose(Loss("span", f"Read {{}} as counting {fitting[0]}, to fit the text."))
        return readings[fitting[0]]


def by_post(items: Iterable[LabelItem]) -> Iterator[list[LabelItem]]:
    """Each post's items, which must come one after another. Tools show a text only once.

    Each different excerpt of a post is a text of its own.
    """
    for _, of_post in groupby(items, lambda item: (item.post.id, item.task)):
        ordered = sorted(of_post, key=lambda i: (i.excerpt_start or 0, len(i.post.text), i.bounds))
        yield from (list(same) for _, same in groupby(ordered, lambda i: (i.excerpt_start, i.post)))


def by_annotator(items: Sequence[LabelItem]) -> dict[str, list[tuple[LabelItem, Label]]]:
    """Each annotator's labels, with their items."""
    groups: dict[str, list[tuple[LabelItem, Label]]] = {}
    for item in items:
        for given in item.given:
            groups.setdefault(given.annotator, []).append((item, given.label))
    return groups


def describe(items: Sequence[LabelItem]) -> dict[str, Any]:
    """Fields that the tools pass through untouched, by which a post and its matches come home."""
    post, start = items[0].post, items[0].excerpt_start
    return {
        "task": items[0].task,
        "post_id": post.id,
        "source_id": post.source_id or None,
        "subreddit": post.subreddit,
        "created_utc": post.created_utc,
        **({"deleted": True} if post.deleted else {}),
        **({} if start is None else {"excerpt_start": start}),
        "matches": [
            {"id": item.id, "start": item.bounds.start, "end": item.bounds.end}
            | {"token": item.token, "finder": item.finder}
            for item in items
        ],
    }


def _ends(about: Record) -> tuple[object, object] | None:
    if not {"start", "end"} <= about.keys():
        return None
    start, end = (int(at) if str(at).isdecimal() else at for at in (about["start"], about["end"]))
    return start, end


def is_own_id(text: str) -> bool:
    """Whether a text has the shape of this program's ids."""
    return bool(re.fullmatch(r"[0-9a-f]{16}", text))


def word(value: object) -> str:
    """A name, id or label, whether the file holds it as text or as a number."""
    if isinstance(value, dict | list):
        raise ValueError(f"expected a name, but found {str(value)[:40]}.")
    text = "" if value is None else unicodedata.normalize("NFC", storable(str(value)))
    return " ".join(text.split())


def label_of(name: object, values: Record | None = None, attributes: Iterable[str] = ()) -> Label:
    """A label with those of the `attributes` that a file's `values`, of any type, fill in."""
    return Label.of(word(name), {key: word((values or {}).get(key)) for key in attributes})


def map_in(value: object) -> dict[str, object]:
    """A mapping by annotator or label, from JSON Lines, a CSV cell's JSON, or Parquet's pairs."""
    if isinstance(value, str):
        value = json.loads(value) if value.startswith("{") else None
    if isinstance(value, list):
        value = dict(map(_pair, value))
    return value if isinstance(value, dict) else {}


def _pair(entry: Any) -> Any:
    keys = ("label", "share") if "share" in entry else ("annotator", "value")
    return [entry[key] for key in keys] if isinstance(entry, dict) else entry


def text_in(record: Record, *keys: str) -> str:
    """The text under the first of the keys that has any. Raises `ValueError` if none has."""
    for key in keys:
        if isinstance(text := record.get(key), str):
            return text
    raise ValueError(f"this record has no “{keys[0]}”.")


def to_utf16(text: str, span: Span) -> Span:
    """A span in code points, counted in UTF-16 units."""
    return Span(*(len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in span))


def _readings(text: str, start: int, end: int, unit: Unit) -> Iterator[tuple[str, Span]]:
    """What the offsets would mean in each way of counting, the tool's own `unit` first."""
    spans: dict[str, Span | None] = {unit: None}
    spans |= {CODE_POINTS: Span(start, end), UTF_16: _from_utf16(text, start, end)}
    if "\n" in text:  # browsers and spreadsheets rewrite line ends
        short = text.replace("\0", " ").replace("\r\n", "\0")
        spans["a line end as one"] = Span(*(at + short.count("\0", 0, at) for at in (start, end)))
        long = re.sub(r"(?<!\r)\n", "\0\n", text)
        spans["a line end as two"] = Span(*(at - long.count("\0", 0, at) for at in (start, end)))
    for name, span in spans.items():
        if span and span.end <= len(text) and (token := text[slice(*span)].lstrip()):
            first = span.end - len(token)
            yield name, Span(first, first + len(token.rstrip()))


def _from_utf16(text: str, start: int, end: int) -> Span | None:
    """None where an end falls outside the text or between the halves of an emoji."""
    units = text.encode("utf-16-le", "surrogatepass")
    if not 0 <= start < end <= len(units) // 2:
        return None
    span = Span(*(len(units[: at * 2].decode("utf-16-le", "surrogatepass")) for at in (start, end)))
    return span if to_utf16(text, span) == (start, end) else None


def _cuts_a_word(text: str, span: Span) -> bool:
    return any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in span)


def whole_number(value: object, name: str) -> int:
    """An offset as a file spells it. `name` is the field's, for the `ValueError`."""
    with suppress(ValueError):
        # Spreadsheets write 12 as 12.0, 12,0 or 1.2E+01. A comma before three digits is ambiguous.
        number = float(re.sub(r",0{1,2}$", "", str(value)))
        if number.is_integer() and 0 <= number < 2**40:
            return int(number)
    given = "empty" if value in (None, "") else f"“{str(value)[:20]}”"
    raise ValueError(f"{name} is {given}, but should be a whole number, from 0 up.")
