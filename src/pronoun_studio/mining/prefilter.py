"""Picks, from raw JSON Lines, the few lines that are worth parsing.

The byte patterns here must fire on every line in which the finders would find something, or that
shows a post as deleted, however JSON and HTML spell it. Firing too often only costs time. Property
tests hold them together.
"""

import re
from collections.abc import Callable
from functools import cached_property

from pronoun_studio.mining.byte_patterns import AMPERSAND, BytePatterns
from pronoun_studio.mining.counting import SAMPLED_ENDINGS, ends_an_id
from pronoun_studio.mining.search import Searcher

_FILLER = rf"(?:\xe2\x80\x8b|\xef\xbb\xbf|\\u200b|\\ufeff|{AMPERSAND}amp;#(?:x200b|8203);)"
_OF_WORD, _OF_DELETION, _OF_ID, _OTHER = range(4)

# Spellings that hide a letter, a slash or a space from the other patterns, or that split a word.
_DISGUISES = (
    r"\\\\[xu][0-9a-f]",  # an escape in a list or in bytes that Python printed
    r"\\u00(?:2[0f]|3[0-9]|[46][1-9a-f]|[57][0-9a])",
    rf"{AMPERSAND}#(?:[x0-24-9]|3[0-8]|39[0-9])",
    rf"{_FILLER}(?:[a-z0-9 /&\x80-\xff]|\\[/u])",
    rf"{AMPERSAND}(?:sol|fjlig|ZeroWidthSpace|Negative[a-z]+Space);",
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
    def _patterns(self) -> BytePatterns:
        """Compiled on first use, since a small file is parsed whole."""
        kinds = dict.fromkeys((*_DISGUISES, *_MISSHAPEN), _OTHER)
        for finder in self._searcher.finders:
            assert finder.prefilter
            for expression, ends_word in finder.prefilter(self._searcher.lexicon):
                may_stop = ends_word and finder.uses_stop_list and kinds.get(expression) != _OTHER
                kinds[expression] = _OF_WORD if may_stop else _OTHER
        kinds |= dict.fromkeys(_DELETED, _OF_DELETION) | dict.fromkeys(SAMPLED_ENDINGS, _OF_ID)
        return BytePatterns(kinds, list(kinds.values()))

    def __call__(self, block: bytes) -> list[int]:
        """An offset in each line to parse. The block ends with a line end."""
        hits = self._patterns.hits(block)
        # Nearly every hit is a word of the stop list after a space, so that test comes first.
        words = [at for at in hits[_OF_WORD] if not block.endswith(self._after_space, 0, at)]
        lasts = ((at, _LAST_WORD.search(block, max(at - 16, 0), at)) for at in words)
        words = [at for at, word in lasts if not (word and word[0].lower() in self._stop_list)]
        line_ends = {block.find(10, at) + 1: at for at in hits[_OF_DELETION]}
        lines = [block[block.rfind(10, 0, at) + 1 : end] for end, at in line_ends.items()]
        deleted = list(line_ends.values())
        left = (deleted[index] for index in self._take_deleted(lines))
        return [*words, *hits[_OTHER], *left, *(at for at in hits[_OF_ID] if ends_an_id(block, at))]
