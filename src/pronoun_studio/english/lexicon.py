"""English word classes and verb forms. The functions take words in lower case: see `plain`."""

import re
import tomllib
from functools import cache

import regex

from pronoun_studio.domain.words import EMOJI
from pronoun_studio.runtime.resources import read_resource

ARTICLES = ("a", "an", "the")
CLITICS = ("'s", "'re", "'ve", "'d", "'ll")
FLOATING_QUANTIFIERS = frozenset({"all", "both", "each"})
JOINERS = frozenset({"and", "or", "nor", "&"})
QUESTION_WORDS = ("what", "who", "whom", "where", "when", "why", "how", "which")
RELATIVE_PRONOUNS = ("who", "whom", "whose", "that", "which")
TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "doctor", "prof", "professor"})

_NOT_FINITE = ("be", "been", "being", "better", "gonna", "gotta", "wanna")
_SINGULAR_CLITICS = {"'m": "'s", "'re": "'s", "'ve": "'s", "am": "is"}
_PLURAL_OF = {"is": "are", "was": "were", "has": "have", "does": "do"}
_PLURAL_OF |= {f"{singular}n't": f"{plural}n't" for singular, plural in _PLURAL_OF.items()}
_SINGULAR_OF = {plural: singular for singular, plural in _PLURAL_OF.items()}


@cache
def words(*classes: str) -> frozenset[str]:
    """The words of these classes of resources/english.toml."""
    return frozenset(word for name in classes for word in _classes()[name].split())


@cache
def _classes() -> dict[str, str]:
    return tomllib.loads(read_resource("english.toml"))


@cache
def function_words() -> frozenset[str]:
    """Determiners, pronouns, prepositions, conjunctions, modals and auxiliaries."""
    classes = ("determiners", "pronouns", "prepositions", "coordinators", "subordinators", "modals")
    return words(*classes) | _PLURAL_OF.keys() | _SINGULAR_OF.keys()


def plain(word: str) -> str:
    """A word as the lists spell it: in lower case, with a straight apostrophe."""
    return word.lower().replace("’", "'")


def is_function_word(word: str) -> bool:
    """Whether it is one of `function_words`, other than "like", which is more often a verb."""
    return word in function_words() and word != "like"


def is_auxiliary(word: str, *, plural: bool | None = None) -> bool:
    """Whether it is a form of be, have or do that shows number: that number, if one is given."""
    return (word in _PLURAL_OF and not plural) or (word in _SINGULAR_OF and plural is not False)


def is_finite_modal(word: str) -> bool:
    """Whether it is a modal that can follow a subject directly, as can and didn't do."""
    return word in words("modals") and word not in _NOT_FINITE


def is_emoji(word: str) -> bool:
    """Whether it begins with an emoji."""
    return regex.match(EMOJI, word) is not None


def is_adverb(word: str) -> bool:
    """Whether it is a listed adverb, or ends in -ly and is not a listed exception."""
    return word in words("adverbs") or (word.endswith("ly") and word not in words("not_adverbs"))


def is_past(word: str) -> bool:
    """Whether it has the shape of a verb in the past tense."""
    regular = word.endswith("ed") and word not in words("presents_in_ed")
    return regular or word in words("irregular_pasts") or word in ("was", "were", "had", "did")


def is_participle(word: str) -> bool:
    """Whether it has the shape of a past participle."""
    return is_past(word) or word in words("irregular_participles", "perfect_only", "unchanging")


def is_present(word: str, *, plural: bool) -> bool:
    """Whether the word has the shape of a present-tense verb of that number."""
    if is_function_word(word) or not word.replace("-", "").isalpha():
        return False
    third_person = bool(re.search(r"[^su]s$", word)) and word not in words("odd_spellings")
    if not plural:
        return third_person
    gerund = re.search(r"[aeiouy].*ing$", word)
    participle = word in words("irregular_participles") and word != "run"
    return not (third_person or gerund or is_past(word) or participle)


def agree(word: str, *, plural: bool) -> str:
    """A lower-case verb in the given number. One that shows no number, or has it, is unchanged."""
    if is_auxiliary(word):
        return (_PLURAL_OF if plural else _SINGULAR_OF).get(word, word)
    if not is_present(word, plural=not plural):
        return word
    return _base_form(word) if plural else _third_person(word)


def as_plural(verb: str, *, is_have: bool) -> str:
    """The verb or clitic as it follows "they". `is_have` says that an "'s" stands for "has"."""
    return ("'ve" if is_have else "'re") if verb == "'s" else agree(verb, plural=True)


def as_singular(verb: str) -> str:
    """The verb or clitic as it follows "she"."""
    return _SINGULAR_CLITICS.get(verb) or agree(verb, plural=False)


def _third_person(base: str) -> str:
    if re.search(r"[^aeiou]y$", base):
        return f"{base[:-1]}ies"
    if re.search(r"[^aeiou]u[aeiou]z$", base):
        return f"{base}zes"
    return base + ("es" if re.search(r"(?:[sxz]|[cs]h|[^aeiou]o)$", base) else "s")


def _base_form(word: str) -> str:
    for base in (word[:-1], word[:-2]):
        if base in words("odd_spellings") and _third_person(base) == word:
            return base
    if re.search(r"..ies$", word):
        return f"{word[:-3]}y"
    if re.search(r"qu[aeiou]zzes$", word):
        return word[:-3]
    return word[:-2] if re.search(r"(?:ss|x|[tz]z|[cs]h|o)es$", word) else word[:-1]
