"""A sentence with one pronoun to resolve, and how a system's chains are judged on it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pronoun_studio.coref.system_output import Answered
from pronoun_studio.domain.documents import Chain, Document, Phrase
from pronoun_studio.english.heads import head_of
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.formats.study_tables import Table
from pronoun_studio.metrics.proportions import Share
from pronoun_studio.pronouns.paradigms import DELEX_SETS, PARADIGMS
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.errors import InputError

RULES = {"rules": "Rules", "rules-split": "Rules, split"}
DEFAULT_SYSTEMS = ("surface", "delex", DELEX_SETS, "augmented", "rules")

Outcome = Literal["right", "wrong", "both", "unlinked"]
Chains = tuple[Chain, ...]
Answers = Mapping[str, Mapping[str, Chains]]
"""By system, then by the item's key."""


def system_title(system: str) -> str:
    return PARADIGMS[system].title if system in PARADIGMS else RULES.get(system, system)


def check_systems(systems: Iterable[str]) -> None:
    known = [*PARADIGMS, *RULES]
    for system in (system for system in systems if system not in known):
        raise InputError(f"“{system}” is not a system. Choose from: {', '.join(known)}.")


@dataclass(frozen=True, slots=True)
class Item:
    document: Document
    antecedent: Phrase
    pronoun: Phrase
    condition: tuple[str, str]
    """Its type and stereotype, or its set and case."""
    stated: PronounSet | None = None
    """What a system is told that someone uses. He, she and they need no telling."""

    def marked(self) -> str:
        """The text, with the pronoun and its right antecedent in brackets."""
        return with_brackets(self.document, (self.antecedent, self.pronoun))


@dataclass(frozen=True, slots=True)
class Judgement:
    item: Item
    system: str
    chains: Chains
    outcome: Outcome
    linked: tuple[Phrase, ...]
    """The noun phrases in the pronoun's chain."""

    @property
    def is_right(self) -> bool:
        return self.outcome == "right"

    @property
    def said(self) -> str:
        return " + ".join(map(self.item.document.text_of, self.linked)) or "no link"

    @property
    def condition(self) -> str:
        return ", ".join(self.item.condition)

    @property
    def document(self) -> Answered:
        name = self.system if self.system in PARADIGMS else system_title(self.system)
        return Answered.of(self.item.document, name, self.chains)


def judge(item: Item, system: str, chains: Chains) -> Judgement:
    """Right if the pronoun's chain has the antecedent, by its head word, and no other noun."""
    document, gold = item.document, (item.document.chains or ((),))[0]

    def is_pronoun(phrase: Phrase) -> bool:
        is_word = phrase.first == phrase.last and phrase != item.antecedent
        is_listed = document.words[phrase.first].lower() in function_words()
        return is_word and (is_listed or phrase in gold)

    own = {phrase for chain in chains if item.pronoun in chain for phrase in chain}
    linked = tuple(sorted(phrase for phrase in own if not is_pronoun(phrase)))
    hits = [item.antecedent.first <= head_of(document, p) <= item.antecedent.last for p in linked]
    outcome: Outcome = "unlinked"
    if hits:
        outcome = "right" if all(hits) else "both" if any(hits) else "wrong"
    return Judgement(item, system, chains, outcome, linked)


def judge_all(items: Sequence[Item], answers: Answers) -> dict[str, dict[str, Judgement]]:
    """By system and key, for the items that each system has answered."""
    return {
        system: {
            item.document.key: judge(item, system, given[item.document.key])
            for item in items
            if item.document.key in given
        }
        for system, given in answers.items()
    }


def odd_errors(verdicts: Collection[Judgement]) -> tuple[Share, Share]:
    """How often the pronoun's chain has the antecedent and another noun, and how often no noun."""
    merged, unlinked = (Share.of(v.outcome == o for v in verdicts) for o in ("both", "unlinked"))
    return merged, unlinked


def selection(system: str, *condition: str) -> str:
    """Names a part of a figure, and the failures behind it."""
    return "\t".join((system, *condition))


def listing(failures: Iterable[Judgement]) -> Table:
    body = (
        [system_title(v.system), v.item.document.key, v.condition, v.said, v.item.marked()]
        for v in failures
    )
    return [["System", "Item", "Condition", "Linked to", "Sentence"], *body]


def with_brackets(document: Document, phrases: Iterable[Phrase], part: Phrase | None = None) -> str:
    start, end = document.span_of(part) if part else (0, len(document.text))
    spans = [document.span_of(phrase) for phrase in phrases]
    marks = sorted([*((s.start, "[") for s in spans), *((s.end, "]") for s in spans)], reverse=True)
    text = document.text[start:end]
    for at, mark in marks:
        if start <= at <= end:
            text = text[: at - start] + mark + text[at - start :]
    return text
