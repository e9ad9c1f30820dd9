"""A pronoun set: five forms and how verbs agree with it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import regex

from pronoun_studio.domain.records import token_type
from pronoun_studio.domain.words import EMOJI
from pronoun_studio.runtime.errors import InputError

# OpenPronoun's names, in the order of Lauscher et al.'s Table 1.
Case = Literal["subjective", "objective", "possessive_adjective", "possessive_pronoun", "reflexive"]
CASES: tuple[Case, ...] = (
    "subjective",
    "objective",
    "possessive_adjective",
    "possessive_pronoun",
    "reflexive",
)
_CASE_TITLES = (
    *("nominative", "accusative", "possessive-dependent", "possessive-independent", "reflexive"),
)

PAPER_CASES: dict[str, Case] = {
    "nominative": "subjective",
    "accusative": "objective",
    "possessive": "possessive_adjective",
}
"""The three of RUFF and WinoPron, under those papers' names."""
STANDARD_KINDS = ("gendered", "neutral")
STEM_KINDS = ("nounself", "emojiself", "numberself", "nameself")
KINDS = (*STANDARD_KINDS, "neo", *STEM_KINDS)

_LONGEST_FORM = 60
_NUMBER = regex.compile(r"\p{N}[\p{N}\p{M}./,]*")
_EMOJI = regex.compile(rf"(?:{EMOJI})+")
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]")


@dataclass(frozen=True, slots=True)
class PronounSet:
    subjective: str
    objective: str
    possessive_adjective: str
    possessive_pronoun: str
    reflexive: str
    kind: str = "neo"
    plural: bool = False
    """Whether verbs agree as with *they*: "they walk"."""

    def __post_init__(self) -> None:
        for case, form in zip(CASES, self.forms, strict=True):
            if (
                not token_type(form).strip()
                or len(form) > _LONGEST_FORM
                or _UNPRINTABLE.search(form)
            ):
                raise InputError(
                    f"The {case_title(case)} needs one line of 1 to {_LONGEST_FORM} characters."
                )
        if self.kind not in KINDS:
            raise InputError(f"“{self.kind}” is not a kind. Choose from: {', '.join(KINDS)}.")

    @classmethod
    def of(cls, forms: Sequence[str], kind: str = "neo", *, plural: bool = False) -> Self:
        if len(forms) != len(CASES):
            raise InputError("A set has five forms, such as xe/xem/xyr/xyrs/xemself.")
        a, b, c, d, e = (unicodedata.normalize("NFC", form.strip()) for form in forms)
        return cls(a, b, c, d, e, kind, plural)

    @classmethod
    def from_stem(cls, stem: str, kind: str | None = None) -> Self:
        """The pattern of Table 1. Only the user can say that a stem is a name."""
        stem = stem.strip()
        possessive = f"{stem}'s" if stem[-1:] in ("s", "S") else f"{stem}s"
        return cls.of((stem, stem, possessive, possessive, f"{stem}self"), kind or stem_kind(stem))

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple(self.form(case) for case in CASES)

    def form(self, case: Case) -> str:
        form: str = getattr(self, case)
        return form

    @property
    def key(self) -> tuple[str, ...]:
        """What makes two sets the same set."""
        return tuple(map(form_key, self.forms))

    @property
    def is_standard(self) -> bool:
        return self.kind in STANDARD_KINDS

    @property
    def agreement(self) -> str:
        return "plural" if self.plural else "singular"

    @property
    def short(self) -> str:
        """As people write it: she/her, it/its, bun/bunself."""
        if self.kind in STEM_KINDS:
            return f"{self.subjective}/{self.reflexive}"
        second = next((form for form in self.forms if form != self.subjective), self.objective)
        return f"{self.subjective}/{second}"

    def __str__(self) -> str:
        return "/".join(self.forms)


def form_key(form: str) -> str:
    """A form without the differences that make none: case, composition and apostrophe style."""
    return token_type(unicodedata.normalize("NFC", form)).replace("’", "'")


def set_titles(sets: Sequence[PronounSet]) -> dict[PronounSet, str]:
    """As people write them, unless two would then look alike."""
    shorts = [one.short for one in sets]
    return {one: str(one) if shorts.count(one.short) > 1 else one.short for one in sets}


def case_title(case: Case) -> str:
    """What the window calls it, which is also its id in the default label scheme."""
    return _CASE_TITLES[CASES.index(case)]


def stem_kind(stem: str) -> str:
    if _EMOJI.fullmatch(stem):
        return "emojiself"
    return "numberself" if _NUMBER.fullmatch(stem) else "nounself"
