"""Cuts a pronoun field into phrases, and says what each word of them is."""

import tomllib
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import regex

from pronoun_studio.pronouns.addresses import ADDRESS
from pronoun_studio.pronouns.people import ROLES, TYPE_TITLES, EntryType
from pronoun_studio.runtime.resources import read_resource

_VOCABULARY = tomllib.loads(read_resource("pronoun-field.toml"))
_KINDS = {
    **dict.fromkeys(_VOCABULARY["filler"].split(), "filler"),
    **dict.fromkeys(_VOCABULARY["context_starts"].split(), "context"),
    **dict.fromkeys(_VOCABULARY["elsewhere"].split(), "elsewhere"),
    **{word: role for role, words in _VOCABULARY["roles"].items() for word in words.split()},
}
_WISHES = "|".join(f"(?P<{name}>{'|'.join(ways)})" for name, ways in _VOCABULARY["wishes"].items())
_SLASH = r"[/\\／]"
_WORD = r"[^\s,;()\[\]&+|/\\／]+"
_WISH = regex.compile(_WISHES, regex.IGNORECASE)
_WISH_END = r"(?=$|[\s,;()!]|\.(?:\s|$))"
_ANY_WISH = "|".join(way for ways in _VOCABULARY["wishes"].values() for way in ways)
_LINK = rf"(?:(?:{_ANY_WISH})(?:{_WISH_END}|(?={_SLASH}))|{_WORD})"
_TOKEN = regex.compile(
    "|".join(
        (
            rf"(?P<address>{ADDRESS})",
            r"(?P<aside>[(\[][^()\[\]]*[)\]])",
            r"(?P<stop>[,;\n|]|[-.–—](?=\s|$))",
            r"(?P<join>[&+]|(?:and/or|and|or|nor|but)(?=\s|$))",
            r"(?P<day>(?:since|from|until|till) \d{4}-\d\d-\d\d)",
            rf"(?!(?:{_ANY_WISH})\s*{_SLASH})(?:{_WISHES}){_WISH_END}",
            rf"(?P<word>{_SLASH}?{_LINK}(?: *{_SLASH}+ *{_LINK})*{_SLASH}?)",
            r"(?P<unknown>\S)",
        )
    ),
    regex.IGNORECASE,
)
_PUNCTUATION = "\"“”‘'*_.!?:"


class Token(NamedTuple):
    kind: str
    """address, aside, day, chain, pronoun, context, elsewhere, filler, unknown, role or wish."""
    text: str
    start: int
    end: int

    @property
    def is_subject_matter(self) -> bool:
        """Whether it names a set or a wish."""
        return self.kind in ("address", "chain", "pronoun", *TYPE_TITLES)


def tokens(text: str, is_pronoun: Callable[[str], bool]) -> Iterator[Token]:
    for found in _TOKEN.finditer(text.replace("’", "'")):
        kind, shown = found.lastgroup or "", found[0]
        if kind == "word":
            shown = shown.strip(_PUNCTUATION) or shown
            if regex.search(_SLASH, shown):
                kind = "chain"
            else:
                kind = _KINDS.get(shown.lower()) or ("pronoun" if is_pronoun(shown) else "unknown")
        yield Token(kind, shown, *found.span())
        if found.lastgroup == "word" and found[0].endswith("."):
            yield Token("stop", ".", found.end(), found.end())


def split_at_wishes(chain: str) -> list[tuple[EntryType | None, str]]:
    """ "she/her/any" is a set and a wish. In "mirror/mirrorself", the same word is a stem."""
    words = regex.split(rf"\s*{_SLASH}+\s*", chain)
    lowered = {word.lower() for word in words}

    def wish_in(word: str) -> EntryType | None:
        found = _WISH.fullmatch(word)
        if not found or {f"{word.lower()}s", f"{word.lower()}self"} & lowered:
            return None
        return next(wish for wish in TYPE_TITLES if wish == found.lastgroup)

    if not any(map(wish_in, words)):
        return [(None, chain)]
    return [(wish, "/".join(run)) for wish, run in groupby(filter(None, words), wish_in)]


def phrases(found: list[Token]) -> Iterator[tuple[str, list[Token]]]:
    """Each phrase with the conjunction before it, which is "" after a comma."""
    joined_by = ""
    phrase: list[Token] = []
    for index, token in enumerate(found):
        separates = token.kind in ("stop", "join")
        if phrase and (separates or _starts_anew(phrase, token, found[index + 1 : index + 3])):
            yield joined_by, phrase
            joined_by, phrase = "", []
        if token.kind == "join":
            joined_by = token.text.lower()
        elif not separates:
            phrase.append(token)
    if phrase:
        yield joined_by, phrase


def _starts_anew(phrase: list[Token], token: Token, following: list[Token]) -> bool:
    """Where the comma is left out: "she/her not he/him", "she/her at work he/him at home"."""
    kinds = [one.kind for one in phrase]
    if not any(one.is_subject_matter for one in phrase):
        return False
    if token.kind == "refused":
        return any(one.is_subject_matter for one in following[:1]) or (
            [one.text.lower() for one in following[:1]] == ["use"]
        )
    qualified = "context" in kinds[1:] or kinds[-1] in ("day", "aside")
    return token.kind == "chain" and qualified and not set(kinds) & set(ROLES)
