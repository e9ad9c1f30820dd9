"""Reads what people type into a pronoun field.

Whatever is not understood is kept as typed, with a question. So is a set among words that are not
understood, since those words may be refusing it.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from pronoun_studio.domain.text import storable
from pronoun_studio.pronouns import field_tokens
from pronoun_studio.pronouns.addresses import read_address
from pronoun_studio.pronouns.catalogue import shipped_sets
from pronoun_studio.pronouns.field_tokens import Token
from pronoun_studio.pronouns.people import ROLES, TYPE_TITLES, Entry, Role
from pronoun_studio.pronouns.sets import CASES, PronounSet
from pronoun_studio.pronouns.slashes import ChainReader, Reading, unconfirmed
from pronoun_studio.runtime.errors import InputError, UnansweredError
from pronoun_studio.runtime.wording import one_line

_LONGEST = 2000
_PLACEHOLDER = re.compile(r"(?i)n/?a|n\.a\.|[-–—_.,;/\s]*")
_NOT_UNDERSTOOD = "Not all of this was understood, so it is kept as typed."


@dataclass(frozen=True, slots=True)
class Parsed:
    readings: tuple[Reading, ...]

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(reading.entry for reading in self.readings)

    @property
    def questions(self) -> list[Reading]:
        """The readings that the user must confirm."""
        return [reading for reading in self.readings if reading.question and not reading.is_usual]

    @property
    def assumed(self) -> list[Reading]:
        """Those taken in their usual sense, which the user may overrule."""
        return [reading for reading in self.readings if reading.question and reading.is_usual]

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
            entries.append(reading.choices[number - 1] if reading.question else reading.entry)
        return tuple(entries)


def parse(text: str, sets: Sequence[PronounSet] | None = None, names: Sequence[str] = ()) -> Parsed:
    """`names` are the person's own: a set made from one is a nameself set."""
    if len(text) > _LONGEST:
        raise InputError(f"That is too long for a pronoun field: {_LONGEST:,} characters at most.")
    text = unicodedata.normalize("NFC", storable(text)).replace("\u200b", "")
    text = "\n".join(map(one_line, text.splitlines())).strip()
    if _PLACEHOLDER.fullmatch(text):
        return Parsed(())
    parser = _Parser(ChainReader(shipped_sets() if sets is None else sets, names))
    readings = parser.read_as_one_set(text) or parser.read(text)
    return Parsed(_without_repeats(readings or [unconfirmed(one_line(text), _NOT_UNDERSTOOD)]))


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


class _Parser:
    def __init__(self, chains: ChainReader) -> None:
        self._chains = chains

    def read_as_one_set(self, text: str) -> list[Reading]:
        """ "ze hir hirs" and "she-her": one set's forms with something else for slashes."""
        words = re.split(r"[\s,-]+", text)
        if "/" in text or not 2 <= len(words) <= len(CASES):
            return []
        spelled_out = len(words) == len(CASES) and words[-1].lower().endswith("self")
        if not (spelled_out or all(map(self._chains.is_pronoun, words))):
            return []
        readings = self._chains.read("/".join(words))
        return readings if len(readings) == 1 and readings[0].entry.pronouns else []

    def read(self, text: str) -> list[Reading]:
        phrases = [
            self._phrase(
                _Phrase(joined_by, one_line(text[tokens[0].start : tokens[-1].end])), tokens
            )
            for joined_by, tokens in field_tokens.phrases(self._tokens(text))
        ]
        phrases = _merge_qualifiers(phrases)
        readings: list[Reading] = []
        for index, phrase in enumerate(phrases):
            _share_with_neighbours(phrase, phrases[:index])
        for before, phrase in zip([None, *phrases], phrases, strict=False):
            found = self._finish(phrase)
            if (
                before
                and before.role == "refused"
                and not (phrase.joined_by or phrase.is_qualified)
            ):
                found = list(map(_used_or_refused, found))
            readings += found + phrase.asides
        return readings

    def _tokens(self, text: str) -> list[Token]:
        return list(field_tokens.tokens(text, self._chains.is_pronoun))

    def _phrase(self, phrase: _Phrase, tokens: list[Token]) -> _Phrase:
        in_context = False
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            kind, word = token.kind, token.text
            # In "at work he", the context ends where the set begins.
            opens_set = (
                token.is_subject_matter
                and not phrase.readings
                and (kind != "pronoun" or not following)
            )
            if kind == "aside":
                self._aside(phrase, word[1:-1].strip())
            elif kind == "day":
                phrase.take_day(word)
            elif in_context and not opens_set:
                phrase.context[-1] += f" {word}"
                if kind in ("pronoun", "chain", "address", "refused"):  # may be a second statement
                    phrase.unknown.append(word)
            elif token.is_subject_matter:
                if phrase.readings and phrase.role and tokens[0].is_subject_matter:
                    phrase.unknown.append(word)  # in "she preferred he", whose role is it?
                phrase.readings += self._subject_matter(token)
                in_context = False
            elif role := next((role for role in ROLES if role == kind), None):
                phrase.take_role(role)
                if role == "refused" and following and following.text.lower() in ("just", "only"):
                    phrase.unknown.append(word)
            elif kind == "context":
                phrase.context.append(word)
                in_context = True
            elif kind == "elsewhere":
                phrase.elsewhere = True
            elif kind != "filler":
                phrase.unknown.append(word)
        return phrase

    def _subject_matter(self, token: Token) -> list[Reading]:
        if token.kind == "address":
            return read_address(token.text, self._chains)
        if wish := next((wish for wish in TYPE_TITLES if wish == token.kind), None):
            return [Reading(Entry(wish))]
        parts, readings = field_tokens.split_at_wishes(token.text), []
        for wish, text in parts:
            if wish:
                readings.append(Reading(Entry(wish)))
            else:
                readings += self._chains.read(text, in_a_list=len(parts) > 1)
        return readings

    def _aside(self, phrase: _Phrase, text: str) -> None:
        """Brackets hold further sets, a role, dates, or else a context."""
        inner = self.read(text)
        if inner and all(reading.entry.type != "custom" for reading in inner):
            (phrase.asides if phrase.readings or phrase.unknown else phrase.readings).extend(inner)
            return
        for part in filter(None, map(str.strip, text.split(";"))):
            kinds = [token.kind for token in self._tokens(part) if token.kind != "filler"]
            if role := next((role for role in ROLES if [role] == kinds), None):
                phrase.take_role(role)
            elif kinds == ["day"] and len(part.split()) == 2:
                phrase.take_day(part)
            else:
                phrase.context.append(one_line(part))
                phrase.doubtful_context |= kinds[:1] != ["context"]

    def _finish(self, phrase: _Phrase) -> list[Reading]:
        readings, unknown = phrase.readings, phrase.unknown
        if not readings and len(unknown) == 1 and not phrase.is_qualified:
            return self._chains.read(phrase.typed if " " in unknown[0] else unknown[0])
        refuses_a_wish = phrase.role == "refused" and any(
            r.entry.type in TYPE_TITLES for r in readings
        )
        if readings and not unknown and not refuses_a_wish:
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


def _merge_qualifiers(phrases: list[_Phrase]) -> list[_Phrase]:
    """Fold a phrase that names no set into the ones that it speaks of."""
    kept: list[_Phrase] = []
    for phrase in phrases:
        before = kept[-1] if kept and kept[-1].readings else None
        plain_words = not (phrase.readings or phrase.is_qualified)
        if before and phrase.only_qualifies and phrase.role == "alternating":
            for earlier in kept:  # she, they, alternating
                earlier.role = earlier.role or phrase.role
        elif (
            before
            and phrase.only_qualifies
            and not (phrase.role == "refused" or (phrase.role and before.role))
        ):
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
    if not (one := reading.entry.pronouns):
        return reading
    question = f"Is {one.short} used, or refused like the set before it?"
    return unconfirmed(one.short, question, _with_refusals([reading]))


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
