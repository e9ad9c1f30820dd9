"""The finders for a user's own words, or own regular expression."""

import re
from collections.abc import Iterator, Sequence
from re import _parser  # type: ignore[attr-defined]  # the only parser of patterns that Python has
from typing import Any
from warnings import catch_warnings

import regex

from pronoun_studio.domain.patterns import UserPattern
from pronoun_studio.domain.records import token_type
from pronoun_studio.mining.byte_patterns import as_word, spelled
from pronoun_studio.mining.search import BytePattern, Finder

WORDS, PATTERN = "words", "pattern"
_MOST_LITERALS = 200
_REPEATS = (_parser.MAX_REPEAT, _parser.MIN_REPEAT)
# What `regex` and Python's parser read differently: fuzzy matches, and [[:alpha:]].
_EXTENSIONS = re.compile(r"\{(?![\d,]*\})|\[[:\[]")


def word_key(words: str) -> str:
    """A word or phrase in one spelling, whatever its case, spaces and apostrophes."""
    return " ".join(token_type(words).replace("’", "'").split())


def words_finder(words: Sequence[str], *, sampled: bool) -> Finder:
    """Finds whole words or phrases, the longest first."""
    keys = sorted(set(map(word_key, words)), key=lambda key: (-len(key), key))
    any_of = regex.compile("|".join(map(_whole, keys)), regex.IGNORECASE)
    return Finder(
        WORDS,
        "",
        lambda _: lambda text: [find.span() for find in any_of.finditer(text)],
        lambda _: map(_byte_pattern, keys),
        sampled=sampled,
        uses_stop_list=False,
    )


def _whole(key: str) -> str:
    spellings = {" ": r"\s+", "'": "['’]"}
    body = "".join(
        spellings.get(c) or regex.escape(c) + ("" if c.isascii() else "\ufe0f?") for c in key
    )
    before, after = (r"(?<![^\W_])", r"(?![^\W_])")
    return f"{before if key[0].isalnum() else ''}{body}{after if key[-1].isalnum() else ''}"


def _byte_pattern(key: str) -> BytePattern:
    """For its longest part, since spaces and apostrophes have too many spellings."""
    part = max(re.split("[ ']", key), key=len)
    return BytePattern(as_word([part]) if part.isalnum() and len(part) < 20 else spelled(part[:20]))


def pattern_finder(pattern: str, *, sampled: bool) -> Finder:
    """Finds a regular expression. It has a prefilter if every find must hold some letters."""
    literals = [BytePattern(spelled(literal[:20])) for literal in required_literals(pattern)]
    return Finder(
        PATTERN,
        "",
        lambda _: UserPattern(pattern).spans,
        (lambda _: literals) if literals else None,
        sampled=sampled,
        uses_stop_list=False,
    )


def required_literals(pattern: str) -> set[str]:
    """Strings of which each find holds at least one. Empty where none are known."""
    try:
        with catch_warnings(action="ignore"):
            return set() if _EXTENSIONS.search(pattern) else _best(_parser.parse(pattern))
    except (re.error, RecursionError, OverflowError):
        return set()


def _best(items: Any) -> set[str]:
    """Of the sets that a parsed sequence requires, the one whose shortest string is longest."""
    options = (option for option in _required(items) if 0 < len(option) <= _MOST_LITERALS)
    return max((set(), *options), key=lambda option: min(map(len, option), default=0))


def _required(items: Any) -> Iterator[set[str]]:
    run = {""}
    for operation, argument in items:
        longer = _joined(run, spellings := _spellings([(operation, argument)]))
        yield (run := longer or spellings or {""})
        if operation is _parser.SUBPATTERN or (operation in _REPEATS and argument[0]):
            yield _best(argument[-1])
        elif operation is _parser.BRANCH and all(branches := list(map(_best, argument[1]))):
            yield set().union(*branches)


def _spellings(items: Any) -> set[str]:
    """All the strings that a parsed sequence matches, if they are few and plain. Or else none."""
    strings = {""}
    for operation, argument in items:
        options = []
        if operation is _parser.LITERAL and chr(argument).isalnum():
            options = [{chr(argument)}]
        elif operation is _parser.AT:
            options = [{""}]
        elif operation is _parser.IN:
            options = [_spellings([member]) for member in argument]
        elif operation is _parser.BRANCH:
            options = list(map(_spellings, argument[1]))
        elif operation is _parser.SUBPATTERN:
            options = [_spellings(argument[-1])]
        elif operation in _REPEATS and argument[:2] == (0, 1):
            options = [{""}, _spellings(argument[-1])]
        strings = _joined(strings, set().union(*options) if all(options) else set())
    return strings


def _joined(firsts: set[str], seconds: set[str]) -> set[str]:
    is_few = len(firsts) * len(seconds) <= _MOST_LITERALS
    return {first + second for first in firsts for second in seconds} if is_few else set()
