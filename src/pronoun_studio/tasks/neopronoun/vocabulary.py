"""Sorts the forms of a project's sets by how much each says that a pronoun is meant."""

from collections.abc import Collection, Iterable
from itertools import product, takewhile

from pronoun_studio.domain.records import token_type
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.pronouns.membership import OBJECT_ENDINGS, spellings
from pronoun_studio.pronouns.sets import (
    STEM_KINDS,
    PronounSet,
    SetIndex,
    ordinary_words,
    uncommon_words,
)

Pairs = tuple[Collection[str], Collection[str]]
"""Any of some forms, a slash, and any of some others."""

_PERSONS = ("he", "she", "they")
# Other spellings are names and plurals too: Xie, Gen Xers, xis.
_UNMISTAKABLE_ENDINGS = ("ey", "em", "im", "ym", "ir", "yr", "irs", "yrs", "self")
_ASCII_WORDS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))


class Vocabulary:
    """The forms that the finders know, in lower case."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.stop_list, self.sets = lexicon.stop_types, SetIndex(lexicon.sets)
        self.standard = {form for s in lexicon.sets if s.is_standard for form in s.key}
        self.family: dict[str, set[str]] = {}
        """For each form, the forms and variant spellings of every set that has it."""
        self.distinctive: set[str] = set()
        """Forms that are no ordinary words."""
        self.subjects: set[str] = set()
        self._seconds: dict[str, set[str]] = {}
        for known in lexicon.sets:
            if not known.is_standard:
                self._learn(known)
        self.uncommon = self.subjects & uncommon_words()
        """Subjects that are ordinary words, but rare ones."""
        self.pairs: list[Pairs] = [([first], rest) for first, rest in self._seconds.items()]
        """Ordinary words that declare a set when a slash joins them."""
        ordinary = self.subjects - self.distinctive
        words = set(filter(str.isascii, ordinary))
        # "it/star" and "him/co" are more often a choice of words.
        loose = (*self.uncommon, "it", "its", "him", "her", "them", "any")
        # Emoji are apart, or Hyperscan would look at every "he".
        for own, others in (words, _PERSONS), (ordinary - words, _PERSONS), (self.uncommon, loose):
            self.pairs += [(own, others), (others, own)]

    def _learn(self, known: PronounSet) -> None:
        forms = list(map(token_type, known.forms))
        own = self.forms_of(known)
        for form in own:
            self.family.setdefault(form, set()).update(own)
        # Every form of a nounself set but the last is, by design, an ordinary word.
        sure = {*(forms[-1:] if known.kind in STEM_KINDS else forms)}
        sure |= {form for form in spellings(known) if form.endswith(_UNMISTAKABLE_ENDINGS)}
        sure -= ordinary_words() | self.standard | function_words() | self.stop_list
        self.distinctive |= {form for form in sure if len(form) > 1}
        subject, seconds = forms[0], set(forms[1:])
        if subject in uncommon_words():  # fae/fem
            beginning = "".join(takewhile(lambda letter: letter not in "aeiou", subject))
            seconds |= {beginning + ending for ending in OBJECT_ENDINGS}
        if subject in self.standard:
            seconds -= self.standard
        elif known.kind not in ("numberself", "nameself"):
            self.subjects.add(subject)
        if known.kind != "numberself" and subject not in self.distinctive:  # 0/0 is a score
            self._seconds.setdefault(subject, set()).update(seconds - self.distinctive)

    def forms_of(self, pronouns: PronounSet) -> set[str]:
        """A set's forms and their variant spellings, but for those of standard sets."""
        return {*map(token_type, pronouns.forms), *spellings(pronouns)} - self.standard


class Words:
    """Tells quickly that a text has none of some forms."""

    def __init__(self, forms: Collection[str]) -> None:
        self._ascii = {form.encode() for form in forms}
        self._others = [form for form in forms if not (form.isascii() and form.isalnum())]

    def may_be_in(self, lowered: str) -> bool:
        """Whether one may be a word of a text, which `token_type` has lowered."""
        has_ascii = not self._ascii.isdisjoint(ascii_words(lowered))
        return has_ascii or any(form in lowered for form in self._others)


def ascii_words(text: str) -> list[bytes]:
    """The runs of ASCII letters and digits."""
    return text.encode(errors="replace").translate(_ASCII_WORDS).split()


def each_pair(pairs: Iterable[Pairs]) -> set[tuple[str, str]]:
    """Every first form with every second."""
    return {pair for firsts, seconds in pairs for pair in product(firsts, seconds)}
