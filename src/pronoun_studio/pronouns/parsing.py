"""Reads what people type into a pronoun field.

The text is cut into tokens and phrases, and each phrase's sets take its role, context and dates.
Whatever is not understood is kept as typed, with a question. So is a set among words that are not
understood, since those words may be refusing it. `readings` reads each set.
"""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from itertools import groupby
from typing import NamedTuple

import regex

from pronoun_studio.domain.text import storable
from pronoun_studio.english.pronoun_forms import CASES
from pronoun_studio.pronouns.people import ROLES, TYPE_TITLES, Entry, EntryType, Role
from pronoun_studio.pronouns.readings import ADDRESS, SLASH, Reading, SlashReader, unconfirmed
from pronoun_studio.pronouns.sets import (
    SetIndex,
    form_key,
    shipped_index,
)
from pronoun_studio.runtime.errors import InputError, UnansweredError
from pronoun_studio.runtime.resources import read_resource
from pronoun_studio.runtime.wording import one_line

_PUNCTUATION = "\"“”‘'*_.!?:"
_PLACEHOLDER = r"(?i)n/?a|n\.a\.|[-–—_.,;/\s]*"
_QUALIFIERS = ("role", "context", "since", "until", "privacy")
_LONGEST = 2000
_NOT_UNDERSTOOD = "Not all of this was understood, so it is kept as typed."


@dataclass(frozen=True, slots=True)
class Parsed:
    """What a pronoun field was read as."""

    readings: tuple[Reading, ...]

    @property
    def entries(self) -> tuple[Entry, ...]:
        """An entry for each reading, with no question answered."""
        return tuple(reading.entry for reading in self.readings)

    @property
    def questions(self) -> list[Reading]:
        """The readings that the user must confirm."""
        return [reading for reading in self.readings if reading.question and not reading.is_usual]

    @property
    def assumed(self) -> list[Reading]:
        """The readings that were taken in their usual sense, which the user may overrule."""
        return [reading for reading in self.readings if reading.question and reading.is_usual]

    def in_place_of(self, entry: Entry) -> Sequence[Reading]:
        """The readings with the role and conditions of an entry that was kept as typed."""
        fields = {name: getattr(entry, name) for name in _QUALIFIERS}
        held = {name: value for name, value in fields.items() if value and value != "equal"}
        with suppress(InputError):  # its own days and the words' cannot both hold
            return [reading.changed(**held) for reading in self.readings]
        return self.readings

    def answered(self, answers: Sequence[int] = ()) -> tuple[Entry, ...]:
        """The entries, given for each question the number of one of its choices, from 1.

        With more answers than that, the assumed readings take theirs in turn too.
        """
        asked = self.questions
        if len(answers) > len(asked):
            asked = [reading for reading in self.readings if reading.question]
        if len(answers) > len(asked):
            raise InputError("There are more answers than questions. Leave the rest out.")
        given, entries = iter(answers), []
        for reading in self.readings:
            number = next(given, 1 if reading.is_usual else 0) if reading in asked else 1
            if not 1 <= number <= len(reading.choices):
                raise UnansweredError(reading.prompt)
            entries.append(reading.choices[number - 1])
        return tuple(entries)


def parse(text: str, sets: SetIndex | None = None, names: Sequence[str] = ()) -> Parsed:
    """Read a field, knowing `sets` or else the shipped ones.

    `names` are the person's own: a set made from one is a nameself set.
    """
    if len(text) > _LONGEST:
        raise InputError(f"That is too long for a pronoun field: {_LONGEST:,} characters at most.")
    text = unicodedata.normalize("NFC", storable(text)).replace("\u200b", "")
    text = "\n".join(map(one_line, text.splitlines())).strip()
    if re.fullmatch(_PLACEHOLDER, text):
        return Parsed(())
    reader = _FieldReader(sets or shipped_index(), names)
    readings = reader.read_as_one_set(text) or reader.read_field(text)
    return Parsed(_without_repeats(readings or [unconfirmed(one_line(text), _NOT_UNDERSTOOD)]))


def parse_without_asking(
    text: str, sets: SetIndex, names: Sequence[str] = (), *, in_statement: bool = False
) -> tuple[Entry, ...]:
    """The entries of a field where nobody can answer a question, which is therefore an error."""
    for pronouns in sets.like(text):  # forms may hold what the field reads as syntax
        if form_key(text.strip()) == form_key(str(pronouns)):
            return (Entry("set", pronouns),)
    parsed = parse(text, sets, names)
    for reading in parsed.questions:
        if in_statement and reading.entry.pronouns and reading.entry.pronouns.short in text:
            continue  # others have these forms too, but only one set goes by that name
        remedy = "Write it like Sam=xe/xem." if in_statement else "Write all five forms."
        if reading.sets:
            remedy = f"Write all five forms: {' or '.join(map(str, reading.sets))}."
        raise InputError(f"{reading.question} {remedy}")
    return parsed.entries


class _Token(NamedTuple):
    kind: str
    """address, aside, day, slashed, pronoun, context, elsewhere, filler, unknown, role or wish."""
    text: str
    start: int
    end: int

    @property
    def is_set_or_wish(self) -> bool:
        return self.kind in ("address", "slashed", "pronoun", *TYPE_TITLES)


@dataclass
class _Phrase:
    joined_by: str
    typed: str
    readings: list[Reading] = field(default_factory=list)
    asides: list[Reading] = field(default_factory=list)
    role: Role | None = None
    context: list[str] = field(default_factory=list)
    doubtful_context: bool = False
    days: dict[str, date] = field(default_factory=dict)
    elsewhere: bool = False
    unknown: list[str] = field(default_factory=list)

    @property
    def is_qualified(self) -> bool:
        return bool(self.role or self.context or self.days or self.elsewhere)

    @property
    def only_qualifies(self) -> bool:
        return not (self.readings or self.unknown or self.asides)

    def take_role(self, role: Role) -> None:
        if self.role not in (None, role):  # "prefer not she"
            self.unknown.append(role)
        self.role = role

    def take_day(self, words: str) -> None:
        edge, day = words.lower().split()
        try:
            self.days["since" if edge in ("since", "from") else "until"] = date.fromisoformat(day)
        except ValueError:
            self.unknown.append(words)


class _FieldReader(SlashReader):
    """Reads a whole field, in which sets stand among other words."""

    def read_as_one_set(self, text: str) -> list[Reading]:
        """Reads one set's forms with something else for slashes: "ze hir hirs", "she-her"."""
        words = re.split(r"[\s,-]+", text)
        if "/" in text or not 2 <= len(words) <= len(CASES):
            return []
        spelled_out = len(words) == len(CASES) and words[-1].lower().endswith("self")
        if not (spelled_out or all(map(self.is_pronoun, words))):
            return []
        readings = self.read("/".join(words))
        return readings if len(readings) == 1 and readings[0].entry.pronouns else []

    def read_field(self, text: str) -> list[Reading]:
        tokens = list(_tokenize(text, self.is_pronoun))
        phrases = _merge_qualifiers(self._phrase(text, *phrase) for phrase in _phrases(tokens))
        readings: list[Reading] = []
        for index, phrase in enumerate(phrases):
            _share_with_neighbours(phrase, phrases[:index])
        for before, phrase in zip([None, *phrases], phrases, strict=False):
            finished = self._finish(phrase)
            follows_refusal = before and before.role == "refused"
            if follows_refusal and not (phrase.joined_by or phrase.is_qualified):
                finished = list(map(_used_or_refused, finished))
            readings += finished + phrase.asides
        return readings

    def _phrase(self, text: str, joined_by: str, tokens: list[_Token]) -> _Phrase:
        phrase = _Phrase(joined_by, one_line(text[tokens[0].start : tokens[-1].end]))
        in_context = False
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            kind, word = token.kind, token.text
            # In "at work he", the context ends where the set begins.
            is_first = token.is_set_or_wish and not phrase.readings
            opens_set = is_first and (kind != "pronoun" or not following)
            if kind == "aside":
                self._aside(phrase, word[1:-1].strip())
            elif kind == "day":
                phrase.take_day(word)
            elif in_context and not opens_set:
                phrase.context[-1] += f" {word}"
                # That may be a second statement.
                if kind in ("pronoun", "slashed", "address", "refused"):
                    phrase.unknown.append(word)
            elif token.is_set_or_wish:
                if phrase.readings and phrase.role and tokens[0].is_set_or_wish:
                    phrase.unknown.append(word)  # in "she preferred he", whose role is it?
                phrase.readings += self._set_or_wish(token)
                in_context = False
            elif kind in ROLES:
                phrase.take_role(kind)
                if kind == "refused" and following and following.text.lower() in ("just", "only"):
                    phrase.unknown.append(word)
            elif kind == "context":
                phrase.context.append(word)
                in_context = True
            elif kind == "elsewhere":
                phrase.elsewhere = True
            elif kind != "filler":
                phrase.unknown.append(word)
        return phrase

    def _set_or_wish(self, token: _Token) -> list[Reading]:
        if token.kind == "address":
            return self.read_address(token.text)
        if token.kind in TYPE_TITLES:
            return [Reading(Entry(token.kind))]
        parts, readings = _split_at_wishes(token.text), []
        is_list = len(parts) > 1
        for wish, text in parts:
            readings += [Reading(Entry(wish))] if wish else self.read(text, in_a_list=is_list)
        return readings

    def _aside(self, phrase: _Phrase, text: str) -> None:
        """Brackets hold further sets, a role, dates, or else a context."""
        inner = self.read_field(text)
        if inner and all(reading.entry.type != "custom" for reading in inner):
            (phrase.asides if phrase.readings or phrase.unknown else phrase.readings).extend(inner)
            return
        for part in filter(None, map(str.strip, text.split(";"))):
            kinds = [t.kind for t in _tokenize(part, self.is_pronoun) if t.kind != "filler"]
            if len(kinds) == 1 and (role := kinds[0]) in ROLES:
                phrase.take_role(role)
            elif kinds == ["day"] and len(part.split()) == 2:
                phrase.take_day(part)
            else:
                phrase.context.append(one_line(part))
                phrase.doubtful_context |= kinds[:1] != ["context"]

    def _finish(self, phrase: _Phrase) -> list[Reading]:
        readings, unknown = phrase.readings, phrase.unknown
        if not readings and len(unknown) == 1 and not phrase.is_qualified:
            return self.read(phrase.typed if " " in unknown[0] else unknown[0])
        has_wish = any(reading.entry.type in TYPE_TITLES for reading in readings)
        if readings and not unknown and not (has_wish and phrase.role == "refused"):
            fields: dict[str, object] = {"context": "; ".join(phrase.context), **phrase.days}
            fields |= {"role": phrase.role} if phrase.role else {}
            try:
                readings = [reading.changed(**fields) for reading in readings]
            except InputError as error:
                return [unconfirmed(phrase.typed, str(error))]
            return list(map(_context_or_remark, readings)) if phrase.doubtful_context else readings
        if phrase.asides and not (readings or unknown or phrase.is_qualified):
            return []
        return [unconfirmed(phrase.typed, _NOT_UNDERSTOOD, _with_refusals(readings))]


def _merge_qualifiers(phrases: Iterable[_Phrase]) -> list[_Phrase]:
    """Fold a phrase that names no set into the ones that it speaks of."""
    kept: list[_Phrase] = []
    for phrase in phrases:
        before = kept[-1] if kept and kept[-1].readings else None
        plain_words = not (phrase.readings or phrase.is_qualified)
        clashes = phrase.role == "refused" or (phrase.role and before and before.role)
        if before and phrase.only_qualifies and phrase.role == "alternating":
            for earlier in kept:  # she, they, alternating
                earlier.role = earlier.role or phrase.role
        elif before and phrase.only_qualifies and not clashes:
            before.role = before.role or phrase.role  # she/her, at work
            before.context += phrase.context
            before.days |= phrase.days
        elif before and before.context and phrase.joined_by in ("and", "or", "&") and plain_words:
            before.context[-1] += f" {phrase.joined_by} {phrase.typed}"  # with friends and family
        else:
            kept.append(phrase)
    return kept


def _share_with_neighbours(phrase: _Phrase, earlier: list[_Phrase]) -> None:
    """Across a conjunction, a refusal reaches forward and a context reaches back."""
    if not (earlier and phrase.joined_by):
        return
    before = earlier[-1]
    if phrase.joined_by == "but":
        after_any = any(reading.entry.type == "any" for reading in before.readings)
        if after_any and not phrase.is_qualified:  # anything but she
            phrase.role = "refused"
            if any(word in phrase.typed.lower().split() for word in ("is", "are", "works", "too")):
                phrase.unknown.append("but")  # any, but she is fine too
        return
    if before.role in ("refused", "alternating"):  # not she or he
        phrase.role = phrase.role or before.role
    for before in reversed(earlier):  # she or they at work
        if before.context or before.days or before.elsewhere or phrase.elsewhere:
            return
        before.context, before.days = list(phrase.context), dict(phrase.days)
        if phrase.role == "alternating":
            before.role = before.role or phrase.role
        if not before.joined_by:
            return


def _with_refusals(readings: Sequence[Reading]) -> list[Entry]:
    offered = [e for r in readings for e in (r.entry, *r.options) if e.type != "custom"]
    return offered + [replace(entry, role="refused") for entry in offered if entry.pronouns]


def _used_or_refused(reading: Reading) -> Reading:
    """After "not she,", a further set may be either."""
    if not (pronouns := reading.entry.pronouns):
        return reading
    question = f"Is {pronouns.short} used, or refused like the set before it?"
    return unconfirmed(pronouns.short, question, _with_refusals([reading]))


def _context_or_remark(reading: Reading) -> Reading:
    if reading.question and not reading.is_usual:
        return reading
    question = f"Does this hold only in the context “{reading.entry.context}”?"
    return Reading(reading.entry, question, (replace(reading.entry, context=""),))


def _without_repeats(readings: list[Reading]) -> tuple[Reading, ...]:
    """her/she is one set. In "she/they, she preferred", the later word refines the earlier."""
    kept: dict[Entry, Reading] = {}
    for reading in readings:
        entry = reading.entry
        key = entry if entry.role == "refused" else replace(entry, role="equal")
        if key not in kept or entry.role != "equal":
            kept[key] = reading
    return tuple(kept.values())


@cache
def _vocabulary() -> tuple[dict[str, str], regex.Pattern[str], regex.Pattern[str]]:
    """The kind of each listed word, the pattern of a wish, and that of a token."""
    listed = tomllib.loads(read_resource("pronoun-field.toml"))
    classes = {"filler": listed["filler"], "context": listed["context_starts"]}
    classes |= {"elsewhere": listed["elsewhere"], **listed["roles"]}
    wishes = "|".join(f"(?P<{name}>{'|'.join(ways)})" for name, ways in listed["wishes"].items())
    any_wish = "|".join(way for ways in listed["wishes"].values() for way in ways)
    wish_end = r"(?=$|[\s,;()!]|\.(?:\s|$))"
    word = rf"(?:(?:{any_wish})(?:{wish_end}|(?={SLASH}))|[^\s,;()\[\]&+|/\\／]+)"
    tokens = (
        rf"(?P<address>{ADDRESS})",
        r"(?P<aside>[(\[][^()\[\]]*[)\]])",
        r"(?P<stop>[,;\n|]|[-.–—](?=\s|$))",
        r"(?P<join>[&+]|(?:and/or|and|or|nor|but)(?=\s|$))",
        r"(?P<day>(?:since|from|until|till) \d{4}-\d\d-\d\d)",
        rf"(?!(?:{any_wish})\s*{SLASH})(?:{wishes}){wish_end}",
        rf"(?P<word>{SLASH}?{word}(?: *{SLASH}+ *{word})*{SLASH}?)",
        r"(?P<unknown>\S)",
    )
    kinds = {word: kind for kind, words in classes.items() for word in words.split()}
    return kinds, regex.compile(f"(?i){wishes}"), regex.compile(f"(?i){'|'.join(tokens)}")


def _tokenize(text: str, is_pronoun: Callable[[str], bool]) -> Iterator[_Token]:
    kinds, _, pattern = _vocabulary()
    for match in pattern.finditer(text.replace("’", "'")):
        kind, shown = match.lastgroup or "", match[0]
        if kind == "word":
            shown = shown.strip(_PUNCTUATION) or shown
            if regex.search(SLASH, shown):
                kind = "slashed"
            else:
                kind = kinds.get(shown.lower()) or ("pronoun" if is_pronoun(shown) else "unknown")
        yield _Token(kind, shown, *match.span())
        if match.lastgroup == "word" and match[0].endswith("."):
            yield _Token("stop", ".", match.end(), match.end())


def _split_at_wishes(slashed: str) -> list[tuple[EntryType | None, str]]:
    """Parts the set from the wish in "she/her/any". In "mirror/mirrorself" there is none."""
    words = regex.split(rf"\s*{SLASH}+\s*", slashed)
    lowered, (_, pattern, _) = {word.lower() for word in words}, _vocabulary()

    def wish_in(word: str) -> EntryType | None:
        is_stem = {f"{word.lower()}s", f"{word.lower()}self"} & lowered
        wish = match.lastgroup if (match := pattern.fullmatch(word)) else None
        return wish if wish in TYPE_TITLES and not is_stem else None

    if not any(map(wish_in, words)):
        return [(None, slashed)]
    return [(wish, "/".join(run)) for wish, run in groupby(filter(None, words), wish_in)]


def _phrases(tokens: list[_Token]) -> Iterator[tuple[str, list[_Token]]]:
    """Each phrase with the conjunction before it, which is "" after a comma."""
    joined_by = ""
    phrase: list[_Token] = []
    for index, token in enumerate(tokens):
        separates = token.kind in ("stop", "join")
        if phrase and (separates or _starts_anew(phrase, token, tokens[index + 1 : index + 2])):
            yield joined_by, phrase
            joined_by, phrase = "", []
        if token.kind == "join":
            joined_by = token.text.lower()
        elif not separates:
            phrase.append(token)
    if phrase:
        yield joined_by, phrase


def _starts_anew(phrase: list[_Token], token: _Token, following: list[_Token]) -> bool:
    """Where the comma is left out: "she/her not he/him", "she/her at work he/him at home"."""
    kinds = [other.kind for other in phrase]
    if not any(other.is_set_or_wish for other in phrase):
        return False
    if token.kind == "refused":
        return any(t.is_set_or_wish or t.text.lower() == "use" for t in following)
    qualified = "context" in kinds[1:] or kinds[-1] in ("day", "aside")
    return token.kind == "slashed" and qualified and not set(kinds) & set(ROLES)
