"""Which argument of a main clause its verb and a connective put in focus. An approximation."""

import tomllib
from functools import cache
from typing import Any

from pronoun_studio.english.clauses import Clause, Parse
from pronoun_studio.runtime.resources import read_resource


def governing_verb(parse: Parse, clause: Clause) -> int | None:
    """The word that a subordinate clause depends on."""
    at = clause.edge
    while at is not None and parse.relation(at) in ("conj", "parataxis"):
        at = parse.syntax[at].head
    return None if at is None else parse.syntax[at].head


def focused(parse: Parse, clause: Clause) -> int | None:
    """The head of that argument. None where the lexicon has no preference."""
    if clause.kind != "adverbial" or (verb := governing_verb(parse, clause)) is None:
        return None
    if not (preferences := _verbs().get(parse.syntax[verb].lemma.lower())):
        return None
    is_cause = clause.connective in _lexicon()["causal_connectives"].split()
    wants_subject = preferences["cause" if is_cause else "otherwise"] == "subject"
    if wants_subject != parse.is_passive(verb):
        return parse.subject(verb)
    return next(iter(parse.complements(verb)), None)


@cache
def _lexicon() -> dict[str, Any]:
    return tomllib.loads(read_resource("verb-focus.toml"))


@cache
def _verbs() -> dict[str, dict[str, str]]:
    return {verb: one for one in _lexicon()["classes"].values() for verb in one["verbs"].split()}
