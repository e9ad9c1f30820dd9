"""Offsets as other tools count them. Each span is checked against its text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from pronoun_studio.domain.records import Span
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.labels.items import listed_matches, own_span
from pronoun_studio.formats.records import Record

Unit = Literal["code points", "UTF-16 units"]
CODE_POINTS: Unit = "code points"
UTF_16: Unit = "UTF-16 units"
INSIDE_A_WORD = Loss("span", "Kept {} with an end inside a word. Check the offsets.")


def to_utf16(text: str, span: Span) -> Span:
    """A span in code points, counted in UTF-16 units."""
    return Span(*(len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in span))


def locate(
    text: str, ends: tuple[object, object], unit: Unit, token: object, losses: Losses, where: str
) -> Span:
    """The span, in code points, that a file's start and end mean.

    `unit` is the tool's own; files from scripts and old versions use the other. `token` is the
    span's text, if the file gives it. If not, the other unit is taken only where the tool's own
    would cut a word.
    """
    start, end = map(whole_number, ends, ("start", "end"))
    if unit == CODE_POINTS and isinstance(token, str) and _is_exactly(text, start, end, token):
        return Span(start, end)  # the usual case, and the other readings cost a pass over the text
    readings = list(_readings(text, start, end, unit))
    if isinstance(token, str) and token.strip():
        # Label Studio writes a line break in a span's text as a backslash and an n.
        spellings = (token.split(), token.replace("\\n", "\n").split())
        fitting = [reading for reading in readings if text[slice(*reading[1])].split() in spellings]
        if readings and not fitting:
            there = text[slice(*readings[0][1])]
            raise ValueError(
                f"{start} to {end} should be “{token[:40]}”, but there the text reads "
                f"“{there[:40]}”. Was the text edited?"
            )
    else:
        readings = [reading for reading in readings if reading[0] in (CODE_POINTS, UTF_16)]
        whole = [reading for reading in readings if not _cuts_a_word(text, reading[1])]
        fitting = whole or [reading for reading in readings if reading[0] == unit]
        losses.add(INSIDE_A_WORD, where, not whole)
    if not fitting:
        raise ValueError(f"{start} to {end} is no word of this text of {len(text):,} characters.")
    counted_in, span = fitting[0]
    if counted_in != unit:
        losses.add(Loss("span", f"Read {{}} as counting {counted_in}, to fit the text."), where)
    return span


def subject_of(record: Record, text: str, losses: Losses, where: str) -> Span | None:
    """The one span that a row, or a label for a whole record, is about."""
    matches = listed_matches(record)
    about = matches[0] if len(matches) == 1 else record
    ends, token = own_span(about), about.get("token")
    if ends and not all(end in (None, "") for end in ends):
        return locate(text, ends, CODE_POINTS, token, losses, where)
    if not (isinstance(token, str) and token.strip()):
        return None
    places = list(re.finditer(rf"(?<!\w){re.escape(token.strip())}(?!\w)", text))
    if len(places) != 1:
        raise ValueError(
            f"“{token[:40]}” stands {len(places)} times in the text. Give its start and end."
        )
    return Span(*places[0].span())


def _is_exactly(text: str, start: int, end: int, token: str) -> bool:
    return text[start:end] == token == token.strip() and len(token) == end - start > 0


def _readings(text: str, start: int, end: int, unit: Unit) -> Iterator[tuple[str, Span]]:
    spans: dict[str, Span | None] = {unit: None}
    spans[CODE_POINTS] = Span(start, end)
    spans[UTF_16] = _from_utf16(text, start, end)
    if "\n" in text:  # browsers and spreadsheets rewrite line ends
        short = text.replace("\0", " ").replace("\r\n", "\0")
        spans["a line end as one"] = Span(*(at + short.count("\0", 0, at) for at in (start, end)))
        long = re.sub(r"(?<!\r)\n", "\0\n", text)
        spans["a line end as two"] = Span(*(at - long.count("\0", 0, at) for at in (start, end)))
    for name, span in spans.items():
        if span and 0 <= start < end and span.end <= len(text):
            token = text[span.start : span.end]
            if token.strip():
                first = span.end - len(token.lstrip())
                yield name, Span(first, first + len(token.strip()))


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
    found = "empty" if value in (None, "") else f"“{str(value)[:20]}”"
    raise ValueError(f"{name} is {found}, but should be a whole number, from 0 up.")
