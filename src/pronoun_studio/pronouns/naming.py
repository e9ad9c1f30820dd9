"""Tells whether a mention is a person by name: "Dr. Sam Lee" is Sam, but "Sam's sister" is not."""

from collections.abc import Sequence

import regex

from pronoun_studio.english import lexicon
from pronoun_studio.pronouns.sets import form_key

_WORD = regex.compile(r"['’]s\b|[\p{L}\p{N}\p{M}]+(?:(?:-|['’](?!s\b))[\p{L}\p{N}\p{M}]+)*|[^\s.]")
_ASIDE = regex.compile(r"\s*[(\[][^()\[\]]*[)\]]?|[\"“”*_]")
_RELATIVES = frozenset({"who", "whom", "whose", "that", "which"})
_ARTICLES = frozenset({"a", "an", "the"})
_JOINERS = frozenset({"and", "or", "nor", "&"})
# They only show that the capitalised word before a surname is not another first name.
TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "doctor", "prof", "professor"})

WHOLE, PART = 2, 1


def fit(mention: str, name: str) -> int:
    """WHOLE where the mention is built around the name, PART around one word of it, or else 0."""
    words, parts = _words(mention), _words(name)
    if len(parts) > 1 and parts[0].lower() in _ARTICLES:  # "the pilot" was once "a pilot"
        parts = parts[1:]
    if any(_is_the_core(words, at, at + len(parts)) for at in _places(words, parts)):
        return WHOLE
    proper = [part for part in parts if part[0].isupper() and part.lower() not in TITLES]
    for at in (at for part in proper for at in _places(words, [part])):
        beside = [*words[max(at - 1, 0) : at], *words[at + 1 : at + 2]]
        is_another = any(w[0].isupper() and w not in parts and not _is_filler(w) for w in beside)
        if not is_another and _is_the_core(words, at, at + 1):
            return PART
    return 0


def best_fit(mention: str, people: Sequence[Sequence[str]]) -> int | None:
    """Which of these people, each with their names, it is. A shared surname names neither."""
    fits = [max((fit(mention, name) for name in names), default=0) for names in people]
    best = max(fits, default=0)
    return fits.index(best) if best and fits.count(best) == 1 else None


def occurs(name: str, text: str) -> bool:
    """As whole words, and with its capitals."""
    edge = r"[\p{L}\p{N}\p{M}]"
    return bool(regex.search(rf"(?<!{edge}){regex.escape(name)}(?!{edge})", text))


def _words(text: str) -> list[str]:
    return _WORD.findall(_ASIDE.sub("", text))


def _places(words: Sequence[str], parts: Sequence[str]) -> list[int]:
    """The name Will is not the word "will", unless that is all the mention is."""
    keys, wanted = list(map(form_key, words)), list(map(form_key, parts))
    return [
        at
        for at in range(len(words) if parts else 0)
        if keys[at : at + len(parts)] == wanted
        and not (at and words[at].islower() and parts[0].istitle())
    ]


def _is_filler(word: str) -> bool:
    return word.lower() in TITLES or word.lower() in lexicon.function_words()


def _is_the_core(words: Sequence[str], start: int, end: int) -> bool:
    links = lexicon.words("prepositions") | _RELATIVES | {",", "-", "–", "—"}
    if any(word.lower() in links | _JOINERS for word in words[1:start]):
        return False
    while end < len(words) and words[end][0].isupper():  # a surname
        end += 1
    rest = [form_key(word) for word in words[end:]]
    if rest[:1] == [","] and _JOINERS & set(rest) and words[end + 1][0].isupper():  # a list
        return False
    return not rest or rest == ["'s"] or rest[0] in links | _ARTICLES
