"""The five cases of a personal pronoun, the standard pronouns, and the endings of new ones."""

import re
from typing import Literal, get_args

# OpenPronoun's names, in the order of Lauscher et al.'s Table 1.
Case = Literal["subjective", "objective", "possessive_adjective", "possessive_pronoun", "reflexive"]
CASES: tuple[Case, ...] = get_args(Case)

# Each has its forms in the order of CASES.
FIRST_SINGULAR = ("i", "me", "my", "mine", "myself")
FIRST_PLURAL = ("we", "us", "our", "ours", "ourselves")
YOU = ("you", "you", "your", "yours", "yourself")
HE = ("he", "him", "his", "his", "himself")
SHE = ("she", "her", "her", "hers", "herself")
IT = ("it", "it", "its", "its", "itself")
THEY = ("they", "them", "their", "theirs", "themselves")

FIRST_AND_SECOND_PERSON = frozenset((*FIRST_SINGULAR, *FIRST_PLURAL, *YOU, "yourselves"))
SUBJECTS = ("i", "he", "she", "we", "they")
"""The forms that can only be subjects."""
POSSESSIVES = ("my", "your", "his", "her", "its", "our", "their")
REFLEXIVES = (
    *("myself", "yourself", "himself", "herself", "itself", "oneself"),
    *("ourselves", "yourselves", "themselves", "themself"),
)
BARE_CLITICS = {"he": "s d ll", "she": "s d ll", "they": "re ve d ll", "it": "d ll"}
"""The clitics that people join to each subject without an apostrophe: shes, theyre."""
REFLEXIVE_ENDING = re.compile(r"sel(?:f|ves)$")


def is_reflexive(word: str) -> bool:
    """Whether a lower-case word ends in -self or -selves."""
    return word.endswith(("self", "selves"))


def reflexive_stem(word: str) -> str | None:
    """The "Bun" of "Bunself". None for a word that is no reflexive."""
    match = re.fullmatch(r"(?ais)(.+)sel(?:f|ves)", word)
    return match[1] if match else None


def stem_of(form: str) -> str:
    """A lower-case form without a reflexive or possessive ending: "bun" for "buns"."""
    return re.sub(r"(?<=.)(?:self|selves|'s|s)$", "", form)
