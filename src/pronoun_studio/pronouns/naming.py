"""Tells whether a mention is a person by name: "Dr. Sam Lee" is Sam, but "Sam's sister" is not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import regex

from pronoun_studio.english import lexicon
from pronoun_studio.english.lexicon import JOINERS
from pronoun_studio.pronouns.sets import form_key

_WORD = r"['’]s\b|[\p{L}\p{N}\p{M}]+(?:(?:-|['’](?!s\b))[\p{L}\p{N}\p{M}]+)*|[^\s.]"
_ASIDE = r"(?:(?<!\s)\s+)?[(\[][^()\[\]]*[)\]]?|[\"“”*_]"

WHOLE, PART = 2, 1


class NameIndex:
    """Looks people up by a mention, however many there are. Each is given as their names."""

    def __init__(self, people: Iterable[Iterable[str]]) -> None:
        self._whole: dict[tuple[str, ...], list[tuple[int, list[str]]]] = defaultdict(list)
        self._parts: dict[str, list[tuple[int, list[str], str]]] = defaultdict(list)
        for person, names in enumerate(people):
            for name in filter(None, map(_words, names)):
                if len(name) > 1 and name[0].lower() in lexicon.ARTICLES:  # "the pilot", "a pilot"
                    del name[0]
                self._whole[tuple(map(form_key, name))].append((person, name))
                for part in name:
                    if part[0].isupper() and part.lower() not in lexicon.TITLES:
                        self._parts[form_key(part)].append((person, name, part))
        self._lengths = set(map(len, self._whole))

    def find(self, mention: str) -> int | None:
        """The place of the one person whom it names best. A shared surname names nobody."""
        best = None
        for person, degree in self._fits(_words(mention)):
            if best and degree < best[1]:
                break
            if best and person != best[0]:
                return None
            best = person, degree
        return best[0] if best else None

    def _fits(self, words: list[str]) -> Iterator[tuple[int, int]]:
        """Whose names the mention is built around: whole names first, then single words."""
        keys = tuple(map(form_key, words))
        # Past a word that links, as in "a friend of Sam", a name is no longer the core.
        links = (at for at, key in enumerate(keys) if at and (_is_link(key) or key in JOINERS))
        starts = range(next(links, len(words) - 1) + 1)
        for at, end in ((at, at + length) for at in starts for length in self._lengths):
            for person, name in self._whole.get(keys[at:end], ()) if end <= len(keys) else ():
                if _may_be(words, at, name[0]) and _ends_the_core(words, end):
                    yield person, WHOLE
        for at in starts:
            if keys[at] in self._parts and _ends_the_core(words, at + 1):
                beside = [*words[max(at - 1, 0) : at], *words[at + 1 : at + 2]]
                other_names = set(filter(_is_a_name, beside))
                for person, name, part in self._parts[keys[at]]:
                    if _may_be(words, at, part) and other_names.issubset(name):
                        yield person, PART


def fit(mention: str, name: str) -> int:
    """WHOLE where the mention is built around the name, PART around one word of it, or else 0."""
    return next((degree for _, degree in NameIndex([[name]])._fits(_words(mention))), 0)


def occurs(name: str, text: str) -> bool:
    """Whether a name stands in a text as whole words, and with its capitals."""
    edge = r"[\p{L}\p{N}\p{M}]"
    return name in text and bool(regex.search(rf"(?<!{edge}){regex.escape(name)}(?!{edge})", text))


def _words(text: str) -> list[str]:
    return regex.findall(_WORD, regex.sub(_ASIDE, "", text))


def _may_be(words: Sequence[str], at: int, name: str) -> bool:
    """The name Will is not the word "will", unless that opens the mention."""
    return not (at and words[at].islower() and name.istitle())


def _is_a_name(word: str) -> bool:
    lower = word.lower()
    return word[0].isupper() and not (lower in lexicon.TITLES or lower in lexicon.function_words())


def _is_link(word: str) -> bool:
    return word in lexicon.words("prepositions") or word in (*lexicon.RELATIVE_PRONOUNS, *",-–—")


def _ends_the_core(words: Sequence[str], end: int) -> bool:
    """Whether the words from `end` on only add to a name, and make it no one else's."""
    while end < len(words) and words[end][0].isupper():  # a surname
        end += 1
    rest = [form_key(word) for word in words[end:]]
    if rest[:1] == [","] and JOINERS & set(rest) and words[end + 1][0].isupper():  # a list
        return False
    return not rest or rest == ["'s"] or _is_link(rest[0]) or rest[0] in lexicon.ARTICLES
