"""Rules about a post's text: normalising it, and finding the links in it."""

import difflib
import html
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from html.entities import html5

from pronoun_studio.domain.records import Span

# The semicolon is required: html.unescape alone would turn "?a=1&copy=2" into "?a=1©=2".
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
# Reddit's editor writes the entity and the dump escapes it again, so it survives one decoding.
_FILLER = re.compile("&#(?:[xX]200[bB]|8203);")
# SQLite's text functions stop at NUL, and UTF-8 cannot hold half a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

_URL_TAIL = r"(?:[^\s<>()\[\]\"]|\([^\s()]*\))"
_LINK = re.compile(
    rf"""(?:https?://|ftp://|\bwww\.){_URL_TAIL}+
       | (?<=\]\(){_URL_TAIL}*[/.#]{_URL_TAIL}*                # a Markdown link's target
       | (?<![\w/])/?(?:r|u|user)/(?:[\w/-]|\\_)+              # Reddit links these by itself
       | (?<![\w.@-])[\w.+-]{{1,64}}@[\w-]+\.[\w.-]+
       | (?<![\w.-])(?:[\w-]{{1,63}}\.){{1,5}}
         (?:(?:com|org|net|edu|gov|io)\b(?:/{_URL_TAIL}*)?|[a-z]{{2,4}}/{_URL_TAIL}*/{_URL_TAIL}*)
       | \b(?:pronouns\.page|redd\.it|youtu\.be)/{_URL_TAIL}*""",
    re.IGNORECASE | re.VERBOSE,
)
_LINK_HINT = re.compile(r"[/@]|\]\(|\.(?:(?<=www\.)|com|org|net|edu|gov|io)", re.IGNORECASE)
"""Each of those forms holds one of these, which are far quicker to look for."""


def normalise(text: str) -> str:
    """Bring text to the one form that is stored, and that all offsets refer to."""
    if "&" in text:
        text = _ENTITY.sub(_decode_entity, text)
        text = _FILLER.sub("", text)
    if "\r" in (text := text.replace("\ufeff", "").replace("\u200b", "")):
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return storable(text)


def storable(text: str) -> str:
    """Replace the characters that SQLite or UTF-8 cannot hold."""
    try:
        is_sound = 0 not in text.encode()  # several times as quick as the pattern
    except UnicodeEncodeError:
        is_sound = False
    return text if is_sound else _UNSTORABLE.sub("\ufffd", text)


def _decode_entity(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(entity[0]) if name[0] == "#" else html5.get(f"{name};", entity[0])


def link_spans(text: str) -> list[Span]:
    """Find addresses, and r/ and u/ names. The visible words of a Markdown link are left out."""
    if not _LINK_HINT.search(text):
        return []
    return [Span(*link.span()) for link in _LINK.finditer(text)]


def outside_links(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """Those of the spans, which must be in order, that overlap none of a text's `link_spans`.

    No link holds a space, so only the words around each span are searched.
    """
    links, start, end = list[Span](), 0, 0
    for span in spans:
        if span.end > end:
            start = text.rfind(" ", start, span.start) + 1 or start
            end = text.find(" ", span.end) % (len(text) + 1)
            links = link_spans(text[start:end])
        if not in_link(Span(span.start - start, span.end - start), links):
            yield span


def in_link(span: Span, links: Sequence[Span]) -> bool:
    """Whether a span overlaps any of a text's `link_spans`."""
    at = bisect_right(links, span.start, key=lambda link: link.end)
    return at < len(links) and links[at].start < span.end


def changed_lines(old: str, new: str) -> list[str]:
    """The lines that went, behind "- ", and those that came, behind "+ "."""
    lines = difflib.ndiff(old.splitlines(), new.splitlines())
    return [line for line in lines if line[0] in "-+" and line[2:].strip()]
