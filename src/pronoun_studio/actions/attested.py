"""Between the corpus and the sets: a match becomes a set, and a set lists its matches."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pronoun_studio.actions.labelling import get_work, quoted
from pronoun_studio.actions.sets import known_sets
from pronoun_studio.domain.records import Label, Match
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.pronouns.sets import STEM_KINDS, PronounSet, form_key
from pronoun_studio.pronouns.slashes import ChainReader, Reading
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.project import Project
from pronoun_studio.store.roster import RosterStep

_REFLEXIVE_ENDING = re.compile(r"(?<=.)sel(?:f|ves)\Z", re.IGNORECASE | re.ASCII)
_POSSESSIVE_ENDING = re.compile(r"(?<=.)['’]?s\Z", re.IGNORECASE | re.ASCII)
# 2/5self is one form, but 7/7self declares the set "7".
_FRACTION = re.compile(r"(\d+)/(?!\1(?!\d))\d+(?:s|self)?")


@dataclass(frozen=True, slots=True)
class Proposal:
    """The sets that a match shows."""

    sets: tuple[PronounSet, ...]
    question: str = ""
    """If there is one, the match does not settle its set, and `sets` are drafts of it."""


def propose_sets(project: Project, match_id: str, *, annotator: str | None = None) -> Proposal:
    """Only the annotator's own label is consulted, so that they stay blind to the others'."""
    match = project.corpus.match(match_id)
    token, known = one_line(match.token), known_sets(project)
    label = _own_label(project, match, annotator) if annotator else None
    if having := tuple(one for one in known if form_key(token) in one.key):
        return Proposal(having)
    if "/" in token and not _FRACTION.fullmatch(token):
        return _declared(ChainReader(known).read(token), label, match)
    return _derived(token, label, match)


def set_from_match(project: Project, match_id: str, *, annotator: str | None = None) -> RosterStep:
    """Add the sets of a declaration, or of a match that the annotator has labelled.

    Where the match leaves forms open, this refuses: see `propose_sets`, then `add_set`.
    """
    with project.transaction():
        proposal = propose_sets(project, match_id, annotator=annotator)
        if proposal.question:
            drafts = " or ".join(map(str, proposal.sets))
            hint = f", starting from {drafts}" if drafts else ""
            raise InputError(f"{proposal.question} Add the set by its five forms{hint}.")
        known = {one.key for one in known_sets(project)}
        new = [one for one in proposal.sets if one.key not in known]
        names = " and ".join(dict.fromkeys(one.short for one in new or proposal.sets))
        if not new:
            return RosterStep(f"Known already: {names}", sets=proposal.sets, changed=False)
        return project.roster.record(f"Add the set{'s' * (len(new) > 1)} {names}", save=new)


def match_ids_of_set(project: Project, pronouns: PronounSet) -> Sequence[str]:
    """The matches that are a form of the set or declare it, in the order that they were mined."""
    others = [one for one in known_sets(project) if one.key != pronouns.key]
    reader, key = ChainReader([pronouns, *others]), pronouns.key

    def belongs(token: str) -> bool:
        if form_key(token) in key:
            return True
        if "/" not in token or not any(form in form_key(token) for form in key):
            return False
        return any(one.key == key for r in reader.read(token) for one in _offered(r))

    everything = project.corpus.listing(Filter())
    return everything.of_types(set(filter(belongs, everything.types)))


def _own_label(project: Project, match: Match, annotator: str) -> Label | None:
    """With ids for names, since a project may have renamed its kinds and cases."""
    scheme = project.setup.scheme(match.task)
    label = get_work(project, match, annotator).label
    if label and not scheme.find("label", label.label).takes_details:
        raise InputError(
            f"You labelled {quoted(match)} as {label.label}, so it makes no set. "
            "Change the label first."
        )
    return label and scheme.to_ids(label)


def _declared(readings: Sequence[Reading], label: Label | None, match: Match) -> Proposal:
    kind = label.kind if label and label.kind in STEM_KINDS else None
    sets: list[PronounSet] = []
    for reading in readings:
        offered = _offered(reading)
        of_kind = [one for one in offered if one.kind == kind]
        if len(of_kind) == 1:
            sets += of_kind
        elif reading.question and not reading.entry.pronouns:
            return Proposal(offered, f"{quoted(match)} does not settle all five forms.")
        elif reading.question and offered[0].kind == "nameself":
            return Proposal(offered, reading.question)
        else:
            sets.append(offered[0])
    return Proposal(tuple(dict.fromkeys(sets)))


def _derived(token: str, label: Label | None, match: Match) -> Proposal:
    kind, case = (label.kind, label.case or "") if label else (None, "")
    stem = _REFLEXIVE_ENDING.sub("", token)
    is_reflexive = stem != token
    if case.startswith("possessive") and not is_reflexive:
        stem = _POSSESSIVE_ENDING.sub("", token)
    drafts: tuple[PronounSet, ...] = ()
    with suppress(InputError):  # too long for a form
        one = PronounSet.from_stem(stem if kind == "nameself" else stem.lower())
        drafts = (replace(one, kind=kind) if kind in (*STEM_KINDS, "neo") else one,)
    if not label:
        return Proposal(drafts, f"{quoted(match)} is no declaration, and you have not labelled it.")
    # A capital may be a name's, or only a sentence's.
    follows_pattern = kind in STEM_KINDS or (not kind and is_reflexive and not stem.istitle())
    follows_pattern &= stem.lower() not in function_words()  # theirself has no set "their"
    if drafts and follows_pattern and (is_reflexive or case):
        return Proposal(drafts)
    return Proposal(drafts, f"{quoted(match)} does not settle all five forms.")


def _offered(reading: Reading) -> tuple[PronounSet, ...]:
    return tuple(entry.pronouns for entry in reading.choices if entry.pronouns)
