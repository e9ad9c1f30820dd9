"""Puts words back together the way that English is written."""

import re
from collections.abc import Sequence

from pronoun_studio.domain.records import Span

_NONE_BEFORE = re.compile(r"(?i)[.,;:!?%)\]}”’…/-]|\.+|[?!]+|['’](?:s|re|ve|d|ll|m)|n['’]t")
_NONE_AFTER = frozenset("([{“‘$£€#/-")
_SPLIT_WORDS = {("gon", "na"), ("wan", "na"), ("got", "ta")}
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES = {**_BRACKETS, "/.": ".", "/?": "?", "``": '"', "''": '"'}


def unescape(word: str) -> str:
    """A word as a reader knows it, if the Penn Treebank spells it otherwise: ( for -LRB-."""
    return _ESCAPES.get(word, word)


def join_words(sentences: Sequence[Sequence[str]]) -> tuple[str, list[Span]]:
    """Join sentences of words into a text. Returns it, and where each word stands in it."""
    pieces: list[str] = []
    spans: list[Span] = []
    length = 0
    for sentence in sentences:
        for word, spaced in zip(sentence, _spaces(sentence), strict=True):
            gap = " " if spaced and spans else ""
            pieces.append(gap + word)
            spans.append(Span(length + len(gap), length + len(gap) + len(word)))
            length = spans[-1].end
    return "".join(pieces), spans


def _spaces(words: Sequence[str]) -> list[bool]:
    """Whether each word has a space before it."""
    spaces: list[bool] = []
    is_open = {'"': False, "'": False}
    last = {word: at for at, word in enumerate(words) if word in is_open}
    glue_next = False
    for at, word in enumerate(words):
        previous = words[at - 1].lower() if at else ""
        glued = glue_next or bool(_NONE_BEFORE.fullmatch(word))
        glued |= (previous, word.lower()) in _SPLIT_WORDS
        glue_next = word in _NONE_AFTER and not (word == "-" and at == 0)
        if word in is_open:
            # With no partner in the sentence, a straight quote closes if it follows a full stop.
            unpaired = at == last[word]
            is_possessive = word == "'" and previous.endswith("s")
            closes = is_open[word] or (unpaired and (is_possessive or previous in (*".,?!",)))
            is_open[word] = glue_next = not closes
            glued |= closes
        spaces.append(at == 0 or not glued)
    return spaces
