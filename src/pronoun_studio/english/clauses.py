"""Finite clauses and their arguments, read off dependencies: Universal ones, or spaCy's."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from pronoun_studio.domain.documents import Document, Phrase, Syntax
from pronoun_studio.runtime.resources import read_resource

SUBJECTS = ("nsubj", "nsubjpass")
OBJECTS = ("obj", "dobj")
RECIPIENTS = ("iobj", "dative")

Kind = Literal["main", "adverbial", "complement", "relative"]
_SUBORDINATE: dict[str, Kind] = {
    "advcl": "adverbial",
    "relcl": "relative",
    **dict.fromkeys(("ccomp", "csubj", "csubjpass", "pcomp", "acl"), "complement"),
}
_FINITE_TAGS = ("VBZ", "VBP", "VBD", "MD")
_QUOTE_TAGS = ("``", "''")
_DEEPEST = 20


@dataclass(frozen=True, slots=True)
class Clause:
    """A finite clause. Its numbers are the indexes of the words that head clauses."""

    head: int
    unit: int
    """The main clause that it is, or that it stands in at any depth."""
    edge: int | None = None
    """The nearest finite subordinate clause, a treebank's SBAR. Conjoined clauses share one."""
    parent: "Clause | None" = None
    kind: Kind = "main"
    connective: str = ""


def is_parsed(document: Document) -> bool:
    """Whether the document has dependency relations."""
    return any(word.relation for word in document.syntax or ())


class Parse:
    """A document's dependency trees, and in `clause_of` each word's clause. Words go by index."""

    def __init__(self, document: Document) -> None:
        self.document, self.words = document, document.words
        self.syntax: tuple[Syntax, ...] = document.syntax or ()
        self._children: list[list[int]] = [[] for _ in self.syntax]
        for at, word in enumerate(self.syntax):
            if word.head is not None:
                self._children[word.head].append(at)
        # A word that a broken file ties in a circle is never reached, and stays on its own.
        self.clause_of = [Clause(at, at) for at in range(len(self.syntax))]
        for root in (at for at, word in enumerate(self.syntax) if word.head is None):
            for at in self.subtree(root):
                if (head := self.syntax[at].head) is not None:
                    self.clause_of[at] = self._clause(at, self.clause_of[head])

    def relation(self, at: int) -> str:
        """A word's relation to its head, without the subtype."""
        whole = self.syntax[at].relation
        return "relcl" if whole.endswith("relcl") else whole.partition(":")[0]

    def children(self, at: int, *relations: str) -> list[int]:
        """A word's dependents: all, or those with one of the relations."""
        return [c for c in self._children[at] if not relations or self.relation(c) in relations]

    def subtree(self, at: int) -> Iterator[int]:
        """A word and all that depends on it, each after its head."""
        seen, waiting = {at}, [at]
        while waiting:
            yield (word := waiting.pop())
            waiting += (child for child in self._children[word] if child not in seen)
            seen.update(self._children[word])

    def root_of(self, phrase: Phrase) -> int:
        """The word of a phrase whose head is outside it, by preference a noun or pronoun."""
        inside = range(phrase.first, phrase.last + 1)
        roots = [at for at in inside if self.syntax[at].head not in inside] or [phrase.last]
        return next((at for at in roots if self.syntax[at].tag[:2] in ("NN", "PR")), roots[0])

    def is_passive(self, verb: int) -> bool:
        """Whether the verb has a passive subject or auxiliary."""
        return any(self.syntax[child].relation.endswith("pass") for child in self._children[verb])

    def subject(self, verb: int) -> int | None:
        """A verb's subject, which may be understood: "Sam came and left", "told Sam to go"."""
        for _ in range(_DEEPEST):
            head, relation = self.syntax[verb].head, self.relation(verb)
            if own := self.children(verb, *SUBJECTS):
                return own[-1]
            if head is None or relation not in ("conj", "xcomp", "advcl"):
                return None
            if relation == "xcomp" and (objects := self.children(head, *OBJECTS, *RECIPIENTS)):
                return objects[0]
            verb = head
        return None

    def complements(self, verb: int) -> list[int]:
        """A verb's objects, then the nouns of its prepositional phrases."""
        prepositions = self.children(verb, "prep", "agent", "dative")
        governed = [noun for at in prepositions for noun in self.children(at, "pobj")]
        direct = self.children(verb, *OBJECTS) + self.children(verb, *RECIPIENTS)
        nouns = [at for at in direct if not self.children(at, "pobj")]
        return nouns + self.children(verb, "obl") + governed

    def predicate(self, at: int) -> int | None:
        """The word that this one is a subject or a complement of."""
        head, relation = self.syntax[at].head, self.relation(at)
        if head is not None and relation == "pobj":
            above = self.syntax[head].head
            return above if above is not None and self.syntax[above].tag[:2] != "NN" else None
        return head if relation in (*SUBJECTS, *OBJECTS, *RECIPIENTS, "obl") else None

    def _clause(self, at: int, above: Clause) -> Clause:
        relation = self.relation(at)
        is_joined = relation in ("conj", "parataxis")
        if not (is_joined or relation in _SUBORDINATE) or not self._is_finite(at):
            return above
        connective = self._connective(at)
        if is_joined:
            if not self.children(at, *SUBJECTS, "csubj", "expl"):
                return above
            if not above.parent:
                return Clause(at, at)
            own_edge = replace(above, edge=at, connective=connective) if connective else above
            return replace(own_edge, head=at)
        if relation == "ccomp" and not connective and self._is_quoted(at):
            return Clause(at, at)
        return Clause(at, above.unit, at, above, _SUBORDINATE[relation], connective)

    def _is_finite(self, at: int) -> bool:
        verbs = (at, *self.children(at, "aux", "auxpass", "cop"))
        return any(self.syntax[verb].tag in _FINITE_TAGS for verb in verbs)

    def _connective(self, at: int) -> str:
        when = [c for c in self.children(at, "advmod") if self.syntax[c].tag == "WRB"]
        return next((self.words[c].lower() for c in self.children(at, "mark") + when), "")

    def _is_quoted(self, at: int) -> bool:
        """Direct speech is a main clause: it has quotation marks, or stands before its verb."""
        marks = (self.syntax[child].tag for child in self.children(at, "punct"))
        return at < (self.syntax[at].head or 0) or any(tag in _QUOTE_TAGS for tag in marks)


def _governing_verb(parse: Parse, clause: Clause) -> int | None:
    """The word that a subordinate clause depends on."""
    at = clause.edge
    while at is not None and parse.relation(at) in ("conj", "parataxis"):
        at = parse.syntax[at].head
    return None if at is None else parse.syntax[at].head


def focused(parse: Parse, clause: Clause) -> int | None:
    """The main clause's argument that its verb and this clause's connective put in focus.

    This is an approximation, from resources/verb-focus.toml. None if that has no preference.
    """
    if clause.kind != "adverbial" or (verb := _governing_verb(parse, clause)) is None:
        return None
    causal_connectives, verbs = _focus_lexicon()
    if not (preferences := verbs.get(parse.syntax[verb].lemma.lower())):
        return None
    is_cause = clause.connective in causal_connectives
    wants_subject = preferences["cause" if is_cause else "otherwise"] == "subject"
    if wants_subject != parse.is_passive(verb):
        return parse.subject(verb)
    return next(iter(parse.complements(verb)), None)


@cache
def _focus_lexicon() -> tuple[list[str], dict[str, dict[str, str]]]:
    listed = tomllib.loads(read_resource("verb-focus.toml"))
    verbs = {verb: row for row in listed["classes"].values() for verb in row["verbs"].split()}
    return listed["causal_connectives"].split(), verbs
