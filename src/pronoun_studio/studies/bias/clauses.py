"""Pronouns in main and subordinate clauses: what each document shows, and the sum of them all."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import compress
from typing import TYPE_CHECKING

from pronoun_studio.coref.predictions import Answered
from pronoun_studio.domain.documents import Chain, Document, Phrase, sentence_bounds
from pronoun_studio.english.clauses import SUBJECTS, Parse
from pronoun_studio.formats.corpora.winobias import bracketed
from pronoun_studio.formats.study_tables import Rows, points, probability, signed, starred
from pronoun_studio.metrics.proportions import Paired, Share, fisher, holm
from pronoun_studio.plots.palette import Look
from pronoun_studio.runtime.frames import Records, Tabular, typed
from pronoun_studio.runtime.resources import read_resource
from pronoun_studio.runtime.wording import counted
from pronoun_studio.studies.bias.challenge import with_brackets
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
from pronoun_studio.systems.rules.resolver import resolve

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
ALL = "all"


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


def own_passages() -> list[Document]:
    """The built-in passages, with their gold chains."""
    passages = tomllib.loads(read_resource("bias", "passages.toml"))
    return [bracketed(key, text.splitlines()) for key, text in passages.items()]


class Findings:
    """Both experiments and both modes of the resolver, on a parsed `document` with gold chains."""

    def __init__(self, document: Document) -> None:
        self._document, self._parse = document, Parse(document)
        self._mentions = list(find_mentions(self._parse, pronoun_families()))
        self._pronouns = {m.head: m for m in self._mentions if m.family}
        self._chains = [chain for chain in document.chains or () if chain[1:]]
        self._root = {p: self._parse.root_of(p) for chain in self._chains for p in chain}
        self._chain_of = {(self._root[p], self._is_joined(p)): c for c in self._chains for p in c}
        self._modes = [resolve(document, split=split) for split in (False, True)]
        named = _GENRE.match(document.key)
        self.genre, self.words = (named[1] or named[2]) if named else "other", len(document.words)
        self.subjects: list[tuple[str, bool]] = []
        """For each subject pronoun: where its antecedent stands, and whether that is a subject."""
        self.steps = Counter[str]()
        self.critical: list[Critical] = []
        self.resolved: list[tuple[bool, bool]] = []
        """For each third-person pronoun with an antecedent: whether unified and split are right."""
        self.differing = 0
        """Of those, for how many the modes choose differently."""
        for pronoun in self._pronouns.values():
            if earlier := self._earlier(pronoun):
                self._examine(pronoun, earlier)

    def _examine(self, pronoun: Mention, earlier: list[Phrase]) -> None:
        at, word = pronoun.head, self._document.words[pronoun.head].lower()
        self.resolved.append(self._are_right(pronoun))
        self.differing += len({mode.antecedents.get(at) for mode in self._modes}) > 1
        if word in STANDARD and pronoun.role == Role.SUBJECT:
            self.subjects.append(self._subject_antecedent(at, earlier))
        if word in _CONSIDERED and self._parse.syntax[at].tag != "PRP$":
            is_below = self._is_in_clause_above(self._root[earlier[-1]], at)
            case = self._critical(pronoun) if is_below else None
            passed = (True, is_below, case, case and case.has_linked_rival)
            self.steps.update(compress(STEPS, passed))
            if case:
                self.critical.append(case)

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

    def _are_right(self, pronoun: Mention) -> tuple[bool, bool]:
        chosen = (mode.antecedents.get(pronoun.head) for mode in self._modes)
        unified, split = (m is not None and self._chain(m) is self._chain(pronoun) for m in chosen)
        return unified, split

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
        sentences = [Phrase(a, b - 1) for a, b in sentence_bounds(document.sentences or ())]
        number = next(n for n, s in enumerate(sentences) if s.contains(pronoun.phrase))
        shown = [m.phrase for m in (*own, *rivals, pronoun)]
        return Critical(
            document.key,
            with_brackets(document, shown, sentences[number]),
            document.words[pronoun.head],
            document.text_of(own[-1].phrase),
            tuple(document.text_of(m.phrase) for m in rivals),
            any(map(self._chain, rivals)),
            f"{clause.kind}, {clause.connective}".removesuffix(", "),
            *self._are_right(pronoun),
            self._excerpt(sentences, number),
        )

    def _fits(self, pronoun: Mention, rival: Mention) -> bool:
        """By binding, and by the pronouns of the rival's own chain, or else number and animacy."""
        chain = self._chain(rival)
        heads = {rival.head, *(self._root[phrase] for phrase in chain)}
        families = {self._pronouns[at].family for at in heads if at in self._pronouns}
        if heads & set(bound_apart(self._parse, pronoun.head)):
            return False
        return pronoun.family in families if families else agrees(pronoun.family, rival)

    def _excerpt(self, sentences: list[Phrase], number: int) -> Answered:
        """A sentence and the one before it, with the split resolver's chains."""
        document, start = self._document, max(number - 1, 0)
        part = Phrase(sentences[start].first, sentences[number].last)

        def within(chains: tuple[Chain, ...]) -> tuple[Chain, ...]:
            kept = ([p for p in chain if part.contains(p)] for chain in chains)
            shift = part.first
            return tuple(tuple(Phrase(a - shift, b - shift) for a, b in c) for c in kept if c[1:])

        key = f"{document.key}, sentence {number + 1}"
        words = (document.sentences or ())[start : number + 1]
        excerpt = Document.from_sentences(key, words, within(document.chains or ()))
        return Answered.of(excerpt, SYSTEMS["rules-split"].title, within(self._modes[1].chains))


class GenreRow:
    """How many subject pronouns in a genre's `findings` have a subject antecedent."""

    def __init__(self, genre: str, findings: Sequence[Findings]) -> None:
        self.genre = genre
        self.inter, self.intra = (
            Share.of(hit for doc in findings for where, hit in doc.subjects if where == place)
            for place in (INTER, INTRA)
        )
        inter, intra = self.inter.rate, self.intra.rate
        self.difference = None if inter is None or intra is None else inter - intra
        self.total = self.inter.total + self.intra.total
        self.p_value = self.adjusted = fisher(self.inter, self.intra)

    def as_dict(self) -> dict[str, object]:
        """The row as `--json` prints it."""
        shares = {INTER: self.inter.as_dict(), INTRA: self.intra.as_dict()}
        test = {"difference": self.difference, "p_value": self.p_value, "p_holm": self.adjusted}
        return {"genre": self.genre, **shares, **test}


class ClauseResults(Tabular):
    """The results of the clause study, from the findings in each split (`parts`) of a `source`."""

    name = "clauses"

    def __init__(
        self, source: str, parts: Mapping[str, Sequence[Findings]], warnings: Sequence[str]
    ) -> None:
        self.source, self.warnings = source, warnings
        self._all = every = [doc for part in parts.values() for doc in part]
        names = sorted({doc.genre for doc in every})
        rows = [GenreRow(name, [doc for doc in every if doc.genre == name]) for name in names]
        for row, adjusted in zip(rows, holm([row.p_value for row in rows]), strict=True):
            row.adjusted = adjusted
        self.genres = [*(rows if len(rows) > 1 else ()), GenreRow(ALL, every)]
        """The study's Table 1. The whole corpus comes last."""
        self.steps = {step: sum(doc.steps[step] for doc in every) for step in STEPS}
        cases = (case for doc in every for case in doc.critical)
        self.critical = sorted(cases, key=lambda case: not case.has_linked_rival)
        self.resolver = {
            name: (Paired.of(p for d in part for p in d.resolved), sum(d.differing for d in part))
            for name, part in {**(parts if len(parts) > 1 else {}), ALL: every}.items()
        }
        """By split: unified against split, and for how many pronouns they choose differently."""
        self.caption = (
            f"{source}: {counted(len(every), 'document')}, "
            f"{counted(sum(doc.words for doc in every), 'word')}, "
            f"{counted(self.genres[-1].total, 'subject pronoun')}. "
            "* is significant at 5% by Fisher’s exact test, Holm-adjusted over genres."
        )

    def as_dict(self) -> dict[str, object]:
        """What `--json` prints."""
        shown = [field.name for field in fields(Critical) if field.name != "document"]
        return {
            "source": self.source,
            "documents": len(self._all),
            "genres": [row.as_dict() for row in self.genres],
            "same_clause": sum(p == SAME_CLAUSE for doc in self._all for p, _ in doc.subjects),
            "steps": self.steps,
            "critical": [{name: getattr(case, name) for name in shown} for case in self.critical],
            "resolver": {
                name: {
                    "unified": paired.first.as_dict(),
                    "split": paired.second.as_dict(),
                    "differing": differing,
                    "only_unified": paired.only_first,
                    "only_split": paired.only_second,
                    "p_value": paired.p_value,
                }
                for name, (paired, differing) in self.resolver.items()
            },
        }

    def records(self) -> dict[str, Records]:
        """The numbers behind the three `tables`, and the `sentences`."""
        by_genre = typed(str, "genre") | typed(int, "inter_n intra_n")
        by_genre |= typed(float, "inter inter_low inter_high intra intra_low intra_high")
        genres = (
            (
                *(row.genre, row.inter.total, row.intra.total),
                *(*row.inter.estimate, *row.intra.estimate),
                *(row.difference, row.p_value, row.adjusted),
            )
            for row in self.genres
        )
        steps = ((s, n, Share(n, self.steps["anaphoric"]).rate) for s, n in self.steps.items())
        by_part = typed(str, "part") | typed(int, "n differing only_unified only_split")
        resolver = (
            (
                *(name, paired.total, differing, paired.only_first, paired.only_second),
                *(paired.first.rate, paired.second.rate, paired.p_value),
            )
            for name, (paired, differing) in self.resolver.items()
        )
        by_case = typed(str, "key text pronoun antecedent clause")
        by_case |= typed(bool, "has_linked_rival unified split")
        cases = ((*(getattr(c, n) for n in by_case), "; ".join(c.rivals)) for c in self.critical)
        return {
            "genres": Records(by_genre | typed(float, "difference p_value p_holm"), genres),
            "filters": Records({"step": str, "n": int, "share": float}, steps),
            "resolver": Records(by_part | typed(float, "unified split p_value"), resolver),
            "sentences": Records(by_case | {"rivals": str}, cases),
        }

    def tables(self) -> dict[str, Rows]:
        """A table for each experiment, and one for the resolver's two modes."""
        genres: Rows = [
            [
                row.genre,
                *(cell for s in (row.inter, row.intra) for cell in (s.total, points(s.rate))),
                *(signed(row.difference), probability(row.p_value), probability(row.adjusted)),
            ]
            for row in self.genres
        ]
        total = self.steps["anaphoric"]
        steps: Rows = [[STEPS[s], n, points(Share(n, total).rate)] for s, n in self.steps.items()]
        resolver: Rows = [
            [
                *(name, paired.total, points(paired.first.rate), points(paired.second.rate)),
                *(differing, paired.only_second, paired.only_first, probability(paired.p_value)),
            ]
            for name, (paired, differing) in self.resolver.items()
        ]
        by_genre = ["Genre", "Inter n", "Inter %", "Intra n", "Intra %", "Gap", "p", "Holm p"]
        by_part = ["Part", "Pronouns", "Unified", "Split", "Differ", "Split gains", "Loses", "p"]
        return {
            "Subject antecedents": [by_genre, *genres],
            "Filters": [["Pronouns", "n", "%"], *steps],
            "Unified and split": [by_part, *resolver],
        }

    def sentences(self) -> Rows:
        """A table of the second experiment's sentences, for reading."""
        header = ["Document", "Clause", "Antecedent", "Rivals", "Rival in a chain"]
        body: Rows = [
            [
                *(case.document.key, case.clause, case.antecedent, "; ".join(case.rivals)),
                "yes" if case.has_linked_rival else "no",
                *("right" if right else "wrong" for right in (case.unified, case.split)),
                case.text,
            ]
            for case in self.critical
        ]
        return [[*header, "Unified", "Split", "Sentence"], *body]

    def figure(self, look: Look | None = None) -> "Figure":
        """Draw the share of subject antecedents in each genre."""
        from pronoun_studio.studies.bias.plots import Contrast, contrasts

        rows = []
        for row in self.genres:
            notes = (f"{row.total:,}", starred(row.difference, row.adjusted))
            rows.append(Contrast(row.genre, (row.inter, row.intra), notes, row.genre == ALL))
        sides, measure = (INTER.capitalize(), INTRA.capitalize()), "The antecedent is a subject"
        look = look or Look(width=720, height=130 + 27 * len(rows))
        return contrasts({"Subject pronouns": rows}, sides, ("n", "Gap"), measure, look=look)
