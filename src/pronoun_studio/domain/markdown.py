"""Finds Reddit's markdown in a text, so that it can be shown without its marks."""

import re
from typing import Literal, NamedTuple

from pronoun_studio.domain.records import Span
from pronoun_studio.domain.rewritten import Rewritten

Style = Literal["bold", "italic", "struck", "link", "plain"]

_TARGET = r"\((?:[^\s()]|\([^\s()]{0,200}\)){0,2000}+(?: \"[^\"\n]{0,200}\")?\)"
_INLINE: tuple[tuple[Style, str, str, str], ...] = (
    ("plain", r"(?<!`)`", r"[^`\n]{1,500}", "`"),
    ("link", r"!?\[", r"[^\[\]\n]{1,500}", rf"\] ?(?=\((?:\w+:|/|www\.|#)){_TARGET}"),
    ("plain", r"\\", r"[!-/:-@\[-`{-~]", ""),  # last, as a link's target is often full of escapes
)
_EMPHASIS: tuple[tuple[Style, str, str], ...] = (
    ("bold", r"\*\*", r"\*\*(?!\*)"),
    ("bold", r"(?<!\w)__", r"__(?!\w)"),
    ("italic", r"(?<![\w*])\*", r"\*(?!\*)"),  # not in f*ck, 2*3 or trans*
    ("italic", r"(?<![\w/])_", r"_(?!\w)"),
    ("struck", "~~", "~~"),
    ("plain", ">!", "!<"),
    ("plain", r"\^\(", r"\)"),
)
_ADDRESS = re.compile(r"https?://[^\s/]{1,100}(?P<path>[^\s<>()\[\]]*+)")
_LONGEST_PATH = 30
_LINE_START = re.compile(r"(?m)^ {0,3}(?:(?P<quote>(?:>(?!!) ?)+)|#{1,6} +|(?P<item>\* +))")
_TAKEN = "\0"
"""Stands for what has been dealt with. No stored text has one."""


class Markup(NamedTuple):
    """The `changes` that take a text's marks away, in order, and the `styles` that they meant."""

    changes: list[tuple[Span, str]]
    styles: list[tuple[Span, Style]]


def markup_of(text: str, within: Span) -> Markup:
    """The markdown in a part of a text. What is not plainly markdown stays as it is written."""
    part, markup = text[slice(*within)], Markup([], [])

    def placed(span: tuple[int, int]) -> Span:
        return Span(span[0] + within.start, span[1] + within.start)

    def unwrap(style: Style, pattern: str, *, is_literal: bool = False) -> str:
        def take(marked: re.Match[str]) -> str:
            marks = (placed(marked.span(group)) for group in (1, 3))
            markup.changes.extend((mark, "") for mark in marks if mark.start < mark.end)
            markup.styles.append((placed(marked.span(2)), style))
            inner = _TAKEN * len(marked[2]) if is_literal else marked[2]
            return _TAKEN * len(marked[1]) + inner + _TAKEN * len(marked[3])

        return re.sub(pattern, take, part)

    def shorten(address: re.Match[str]) -> str:
        if len(address["path"]) > _LONGEST_PATH and _TAKEN not in address[0]:
            markup.changes.append((placed(address.span("path")), "/…"))
        return _TAKEN * len(address[0])

    def open_line(start: re.Match[str]) -> str:
        shown = "│ " * start[0].count(">") if start["quote"] else "• " if start["item"] else ""
        markup.changes.append((placed(start.span()), shown))
        return _TAKEN * len(start[0])

    for style, opening, inner, closing in _INLINE:
        pattern = rf"(?<!\\)({opening})({inner})({closing})"
        part = unwrap(style, pattern, is_literal=style == "plain")
    part = _LINE_START.sub(open_line, _ADDRESS.sub(shorten, part))
    for style, opening, closing in _EMPHASIS:
        part = unwrap(style, rf"({opening})((?=\S)[^\n]{{1,500}}?(?<=\S))({closing})")
    markup.changes.sort()
    return markup


def without_markup(text: str) -> str:
    """A text without its marks, for where nothing can be styled. What was struck out keeps them."""
    changes, _ = markup_of(text, Span(0, len(text)))
    return Rewritten(text, (c for c in changes if text[slice(*c[0])] != "~~")).text
