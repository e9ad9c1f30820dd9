"""Picks, from raw JSON Lines, the few lines that are worth parsing.

The byte patterns here must fire on every line in which the finders would find something, or that
shows a post as deleted, however JSON and HTML spell it. Firing too often only costs time. Property
tests hold them together.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from pronoun_studio.mining.counting import SAMPLED_ENDINGS, ends_an_id
from pronoun_studio.mining.search import Searcher

WORD_START = r"(?:^|[^a-z0-9]|\\[nrtbf]|\\u[0-9a-f]{4})"
_AMPERSAND = r"(?:&|\\u0026)"
_VARIATION = r"(?:\xef\xb8\x8f|\\ufe0f)*"
_FILLER = rf"(?:\xe2\x80\x8b|\xef\xbb\xbf|\\u200b|\\ufeff|{_AMPERSAND}amp;#(?:x200b|8203);)"
_OF_WORD, _OF_DELETION, _OF_ID, _OTHER = range(4)

# Spellings that hide a letter, a slash or a space from the other patterns, or that split a word.
_DISGUISES = (
    r"\\\\[xu][0-9a-f]",  # an escape in a list or in bytes that Python printed
    r"\\u00(?:2[0f]|3[0-9]|[46][1-9a-f]|[57][0-9a])",
    rf"{_AMPERSAND}#(?:[x0-24-9]|3[0-8]|39[0-9])",
    rf"{_FILLER}(?:[a-z0-9 /&\x80-\xff]|\\[/u])",
    rf"{_AMPERSAND}(?:sol|fjlig|ZeroWidthSpace|Negative[a-z]+Space);",
)
# A line that does not run from { to }, or in which a second record begins, is parsed to report it.
_MISSHAPEN = (r"^[^{]", r"\n[^{\n]", r"[^}\r\n]\r?\n", r'[^:,\[ \n]\{"[a-z_]')
# A placeholder that opens a paragraph or any value but the author's, or a flag that is set.
_DELETED = (
    r'(?:(?:[^r]|[^o]r|[^h]or)"\s*:[\s\[]*"|\\[nr]) ?\[ ?(?:deleted|removed)',
    r'(?:deleted|removed|later|category)"\s*:\s*(?:[t1-9]|"[^"\[]|\[\s*[^\]\s]|\{\s*")',
    r"""was_deleted_later\\?["']: ?true""",
)
_LAST_WORD = re.compile(rb"(?<![A-Za-z0-9;\\\x80-\xff])[A-Za-z]+\Z")


class Prefilter:
    """Scans blocks of bytes for the lines that a searcher's finders could match, or to count."""

    def __init__(
        self, searcher: Searcher, take_deleted: Callable[[list[bytes]], list[int]]
    ) -> None:
        """`take_deleted` gets the lines that only show a deletion, and says which to parse."""
        self._searcher, self._take_deleted = searcher, take_deleted
        self._stop_list = {word.encode() for word in searcher.lexicon.stop_types}
        self._after_space = tuple(b" " + word for word in self._stop_list if word.isalpha())

    @cached_property
    def _database(self) -> Any:
        """Compiled on first use, since a small file is parsed whole."""
        import hyperscan

        kinds = dict.fromkeys((*_DISGUISES, *_MISSHAPEN), _OTHER)
        for finder in self._searcher.finders:
            assert finder.prefilter
            for expression, ends_word in finder.prefilter(self._searcher.lexicon):
                may_stop = ends_word and finder.uses_stop_list and kinds.get(expression) != _OTHER
                kinds[expression] = _OF_WORD if may_stop else _OTHER
        kinds |= dict.fromkeys(_DELETED, _OF_DELETION) | dict.fromkeys(SAMPLED_ENDINGS, _OF_ID)
        database, expressions = hyperscan.Database(), [expression.encode() for expression in kinds]
        database.compile(expressions, ids=list(kinds.values()), flags=hyperscan.HS_FLAG_CASELESS)
        return database

    def __call__(self, block: bytes) -> list[int]:
        """An offset in each line to parse. The block ends with a line end."""
        hits: tuple[list[int], ...] = ([], [], [], [])
        self._database.scan(block, lambda kind, _start, end, _flags, _: hits[kind].append(end - 1))
        # Nearly every hit is a word of the stop list after a space, so that test comes first.
        words = [at for at in hits[_OF_WORD] if not block.endswith(self._after_space, 0, at)]
        lasts = ((at, _LAST_WORD.search(block, max(at - 16, 0), at)) for at in words)
        words = [at for at, word in lasts if not (word and word[0].lower() in self._stop_list)]
        line_ends = {block.find(10, at) + 1: at for at in hits[_OF_DELETION]}
        lines = [block[block.rfind(10, 0, at) + 1 : end] for end, at in line_ends.items()]
        deleted = list(line_ends.values())
        left = (deleted[index] for index in self._take_deleted(lines))
        return [*words, *hits[_OTHER], *left, *(at for at in hits[_OF_ID] if ends_an_id(block, at))]


def as_word(words: Iterable[str]) -> str:
    """A byte pattern for any of the words, with no letter or digit on either side."""
    return f"{WORD_START}(?:{'|'.join(map(spelled, words))})[^a-z0-9]"


def spelled(word: str) -> str:
    """A byte pattern for a word, in every way that JSON and HTML can spell it."""
    return "".join(map(_character, word))


def _character(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    spellings = [f"{_AMPERSAND}[a-z]+;"]
    for variant in sorted({character, character.upper()}):
        units = variant.encode("utf-16-be").hex(" ", 2).split()
        spellings += [_bytes(variant.encode()), "".join(rf"\\u{unit}" for unit in units)]
        if legacy := variant.encode("cp1252", "ignore"):
            spellings.append(rf"\\?{_bytes(legacy)}")
    return f"(?:{'|'.join(spellings)}){_VARIATION}"


def _bytes(data: Iterable[int]) -> str:
    return "".join(rf"\x{byte:02x}" for byte in data)
