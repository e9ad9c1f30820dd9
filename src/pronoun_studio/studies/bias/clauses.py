"""Pronouns in main and subordinate clauses: what one parsed document with gold chains shows."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from pronoun_studio.coref.system_output import Answered
from pronoun_studio.domain.documents import Chain, Document, Phrase, sentence_bounds
from pronoun_studio.english.clauses import SUBJECTS, Parse
from pronoun_studio.formats.corpora.winobias import bracketed
from pronoun_studio.runtime.resources import read_resource
from pronoun_studio.studies.bias.items import with_brackets
from pronoun_studio.systems import SYSTEMS
from pronoun_studio.systems.rules.mentions import (
    STANDARD,
    Mention,
    Role,
    agrees,
    bound_apart,
    find_mentions,
    pronoun_families,
)
from pronoun_studio.systems.rules.resolver import Resolved, resolve

INTER, INTRA, SAME_CLAUSE = "intersentential", "intrasentential", "same clause"
STEPS = {
    "anaphoric": "He, she, it, him and accusative her with an antecedent",
    "subordinate": "In a subordinate clause, closest antecedent in the clause above",
    "any_rival": "With a compatible rival there, in another role",
    "linked_rival": "Counting only rivals that are in a chain, as the study does",
}
"""The second experiment's filters. Each takes what the one before left."""
_CONSIDERED = ("he", "she", "it", "him", "her")
_GENRE = re.compile(r"(?:GUM|GENTLE)_([a-z]+)_|([^/]+)/")


@dataclass(frozen=True, slots=True)
class Critical:
    """A pronoun for which a verb's focus could choose among antecedents."""

    key: str
    text: str
    """Its sentence, with it and the candidates in brackets."""
    pronoun: str
    antecedent: str
    rivals: tuple[str, ...]
    has_linked_rival: bool
    clause: str
    unified: bool
    split: bool
    """Whether each mode of the resolver gets it right."""
    document: Answered


@dataclass(frozen=True, slots=True)
class Findings:
    """What one document contributes to the study."""

    key: str
    words: int
    subjects: list[tuple[str, bool]] = field(default_factory=list)
    """For each subject pronoun: where its antecedent stands, and whether that is a subject."""
    steps: Counter[str] = field(default_factory=Counter)
    critical: list[Critical] = field(default_factory=list)
    resolved: list[tuple[bool, bool]] = field(default_factory=list)
    """For each third-person pronoun with an antecedent: whether unified and split are right."""
    differing: int = 0
    """Of those, for how many the modes choose differently."""

    @property
    def genre(self) -> str:
        """The genre, read from a key such as GUM_news_nasa or nw/wsj/0001."""
        match = _GENRE.match(self.key)
        return (match[1] or match[2]) if match else "other"


def own_passages() -> list[Document]:
    """The built-in passages, with their gold chains."""
    passages = tomllib.loads(read_resource("bias", "passages.toml"))
    return [bracketed(key, text.splitlines()) for key, text in passages.items()]


def examine(document: Document) -> Findings:
    """Run both experiments and both resolvers on a parsed document with gold chains."""
    return _Examiner(document).findings()


class _Examiner:
    def __init__(self, document: Document) -> None:
        self._document, self._parse = document, Parse(document)
        self._mentions = list(find_mentions(self._parse, pronoun_families()))
        self._pronouns = {m.head: m for m in self._mentions if m.family}
        self._chains = [chain for chain in document.chains or () if chain[1:]]
        self._root = {p: self._parse.root_of(p) for chain in self._chains for p in chain}
        self._chain_of = {(self._root[p], self._is_joined(p)): c for c in self._chains for p in c}
        self._modes = [resolve(document, split=split) for split in (False, True)]

    def findings(self) -> Findings:
        subjects, critical, resolved, differing = [], [], [], 0
        steps = Counter[str]()
        for at, pronoun in self._pronouns.items():
            if not (earlier := self._earlier(pronoun)):
                continue
            word = self._document.words[at].lower()
            resolved.append((self._is_right(pronoun, 0), self._is_right(pronoun, 1)))
            differing += len({mode.antecedents.get(at) for mode in self._modes}) > 1
            if word in STANDARD and pronoun.role == Role.SUBJECT:
                subjects.append(self._subject_antecedent(at, earlier))
            if word in _CONSIDERED and self._parse.syntax[at].tag != "PRP$":
                is_below = self._is_in_clause_above(self._root[earlier[-1]], at)
                case = self._critical(pronoun) if is_below else None
                passed = (True, is_below, bool(case), bool(case and case.has_linked_rival))
                steps.update(step for step, held in zip(STEPS, passed, strict=True) if held)
                if case:
                    critical.append(case)
        key, words = self._document.key, len(self._document.words)
        return Findings(key, words, subjects, steps, critical, resolved, differing)

    def _chain(self, mention: Mention) -> Chain:
        return self._chain_of.get((mention.head, mention.is_joined), ())

    def _is_joined(self, phrase: Phrase) -> bool:
        return any(at <= phrase.last for at in self._parse.children(self._root[phrase], "conj"))

    def _earlier(self, pronoun: Mention) -> list[Phrase]:
        """The closest last. None where that one is a verb, which OntoNotes' scheme allows."""
        before = (p for p in self._chain(pronoun) if self._root[p] < pronoun.head)
        earlier = sorted(before, key=self._root.__getitem__)
        is_event = earlier and self._parse.syntax[self._root[earlier[-1]]].tag.startswith("VB")
        return [] if is_event else earlier

    def _is_right(self, pronoun: Mention, mode: int) -> bool:
        chosen = self._modes[mode].antecedents.get(pronoun.head)
        return chosen is not None and self._chain(chosen) is self._chain(pronoun)

    def _subject_antecedent(self, at: int, earlier: list[Phrase]) -> tuple[str, bool]:
        """Whether the nearest clause that mentions the referent does so at least in its subject."""
        clause_of = self._parse.clause_of
        own, nearest = clause_of[at], clause_of[self._root[earlier[-1]]]
        there = (p for p in earlier if clause_of[self._root[p]].head == nearest.head)
        crosses_edge = own.unit == nearest.unit and own.edge != nearest.edge
        place = SAME_CLAUSE if own.head == nearest.head else INTRA if crosses_edge else INTER
        return place, any(map(self._is_subject, there))

    def _is_subject(self, phrase: Phrase) -> bool:
        """In "Sam and Kim left", Sam is only part of one."""
        root = self._root[phrase]
        is_whole = self._is_joined(phrase) or not self._parse.children(root, "conj")
        return is_whole and self._parse.relation(root) in SUBJECTS

    def _is_in_clause_above(self, at: int, pronoun: int) -> bool:
        above = self._parse.clause_of[pronoun].parent
        return above is not None and self._parse.clause_of[at].head == above.head

    def _critical(self, pronoun: Mention) -> Critical | None:
        """Nested noun phrases get no role from the verb, so its focus cannot tell them apart."""
        above = [
            m
            for m in self._mentions
            if m.head < pronoun.head
            and m.role < Role.OTHER
            and self._is_in_clause_above(m.head, pronoun.head)
            and not m.phrase.contains(pronoun.phrase)
        ]
        arguments = [
            m for m in above if not any(o != m and o.phrase.contains(m.phrase) for o in above)
        ]
        own = [m for m in arguments if self._chain(m) is self._chain(pronoun)]
        rivals = [m for m in arguments if m not in own and self._fits(pronoun, m)]
        if not (own and rivals):
            return None
        document, clause = self._document, self._parse.clause_of[pronoun.head]
        sentence = next(s for s in self._sentences if s.contains(pronoun.phrase))
        shown = [m.phrase for m in (*own, *rivals, pronoun)]
        return Critical(
            document.key,
            with_brackets(document, shown, sentence),
            document.words[pronoun.head],
            document.text_of(own[-1].phrase),
            tuple(document.text_of(m.phrase) for m in rivals),
            any(map(self._chain, rivals)),
            f"{clause.kind}, {clause.connective}".removesuffix(", "),
            self._is_right(pronoun, 0),
            self._is_right(pronoun, 1),
            self._excerpt(sentence, self._modes[1]),
        )

    def _fits(self, pronoun: Mention, rival: Mention) -> bool:
        """By binding, and by the pronouns of the rival's own chain, or else number and animacy."""
        chain = self._chain(rival)
        heads = {rival.head, *(self._root[phrase] for phrase in chain)}
        families = {self._pronouns[at].family for at in heads if at in self._pronouns}
        if heads & set(bound_apart(self._parse, pronoun.head)):
            return False
        return pronoun.family in families if families else agrees(pronoun.family, rival)

    @cached_property
    def _sentences(self) -> list[Phrase]:
        bounds = sentence_bounds(self._document.sentences or ())
        return [Phrase(start, end - 1) for start, end in bounds]

    def _excerpt(self, sentence: Phrase, resolved: Resolved) -> Answered:
        """With the sentence before it."""
        number = self._sentences.index(sentence)
        start = max(number - 1, 0)
        part = Phrase(self._sentences[start].first, sentence.last)

        def within(chains: tuple[Chain, ...]) -> tuple[Chain, ...]:
            kept = ([p for p in chain if part.contains(p)] for chain in chains)
            shift = part.first
            return tuple(tuple(Phrase(a - shift, b - shift) for a, b in c) for c in kept if c[1:])

        excerpt = Document.from_sentences(
            f"{self._document.key}, sentence {number + 1}",
            (self._document.sentences or ())[start : number + 1],
            within(self._document.chains or ()),
        )
        return Answered.of(excerpt, SYSTEMS["rules-split"].title, within(resolved.chains))
