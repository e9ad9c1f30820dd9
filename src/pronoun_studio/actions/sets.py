"""The pronoun sets that a project knows, and the way between them and its matches.

Each change is one transaction and one undo step.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from pronoun_studio.actions.labelling import get_work, quoted
from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.records import Match
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.english.pronoun_forms import reflexive_stem
from pronoun_studio.pronouns.membership import Membership
from pronoun_studio.pronouns.openpronoun import set_to_json
from pronoun_studio.pronouns.parsing import Parsed, parse, parse_without_asking
from pronoun_studio.pronouns.people import Person, sets_of
from pronoun_studio.pronouns.readings import Reading, SlashReader
from pronoun_studio.pronouns.sets import STEM_KINDS, PronounSet, SetIndex, shipped_sets
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.store.evidence import Evidence, Placed
from pronoun_studio.store.project import Project
from pronoun_studio.store.roster import RosterStep
from pronoun_studio.tasks import neopronoun

_NAMES_SHOWN = 3
# 2/5self is one form, but 7/7self declares the set "7".
_FRACTION = r"(\d+)/(?!\1(?!\d))\d+(?:s|self)?"


@dataclass(frozen=True, slots=True)
class KnownSet:
    """A set, and where the project knows it from."""

    pronouns: PronounSet
    origin: Literal["shipped", "project", "person"]
    """With "person", a set that is known only because someone has stated it."""

    def as_dict(self) -> dict[str, object]:
        """The set and its origin, as JSON."""
        return set_to_json(self.pronouns) | {"origin": self.origin}


@dataclass(frozen=True, slots=True)
class Proposal:
    """The sets that a match shows."""

    sets: tuple[PronounSet, ...]
    question: str = ""
    """If there is one, the match does not settle its set, and `sets` are drafts of it."""


def known_sets(project: Project | None = None) -> tuple[PronounSet, ...]:
    """The shipped sets, then those of the `project` and its people, if one is given."""
    return tuple(known.pronouns for known in list_sets(project))


def set_index(project: Project | None) -> SetIndex:
    """The `known_sets`, to look up by a form."""
    return SetIndex(known_sets(project))


def list_sets(project: Project | None = None) -> list[KnownSet]:
    """Like `known_sets`, with the origin of each set."""
    known = {pronouns.key: KnownSet(pronouns, "shipped") for pronouns in shipped_sets()}
    if project:
        known |= {pronouns.key: KnownSet(pronouns, "project") for pronouns in project.roster.sets()}
        for person in project.roster.people():
            for pronouns in person.sets:
                known.setdefault(pronouns.key, KnownSet(pronouns, "person"))
    return list(known.values())


def parse_pronouns(
    text: str, *, project: Project | None = None, names: Sequence[str] = ()
) -> Parsed:
    """Read the `text` of a pronoun field, knowing the `project`'s sets too.

    `names` are the person's own: a set that is made from one is a nameself set.
    """
    return parse(text, set_index(project), names)


def read_set(text: str, *, project: Project | None = None) -> PronounSet:
    """The one set that a `text` such as "xe/xem" stands for: shipped, the `project`'s, or new."""
    match parse_without_asking(text, set_index(project)):
        case [entry] if entry.pronouns and entry.role != "refused":
            return entry.pronouns
    raise InputError(f"“{one_line(text)[:60]}” is not one set. Write one, such as xe/xem.")


def read_sets(texts: str | Iterable[str], *, project: Project | None = None) -> list[PronounSet]:
    """The sets that `texts` such as "xe/they" name, each once, as `read_set` reads them.

    "Any" and refusals add none.
    """
    sets: list[PronounSet] = []
    for text in [texts] if isinstance(texts, str) else texts:
        entries = parse_without_asking(text, set_index(project))
        named = sets_of(entry for entry in entries if entry.role != "refused")
        if not named:
            raise InputError(f"“{one_line(text)[:60]}” names no set. Write one, such as xe/xem.")
        sets += named
    return list(dict.fromkeys(sets))


def add_set(project: Project, pronouns: PronounSet) -> RosterStep:
    """Add the set `pronouns` to the project.

    With a shipped set's forms but another kind or agreement, it takes that set's place.
    """
    with project.transaction():
        if known := _known(project, pronouns):
            if known.origin == "project":
                raise InputError(f"The project has {pronouns} already. Edit that set instead.")
            if known.origin == "shipped" and known.pronouns == pronouns:
                raise InputError(f"{pronouns} is a shipped set, so it is known already.")
        return project.roster.record(f"Add the set {pronouns.short}", save=[pronouns])


def edit_set(project: Project, old: PronounSet, new: PronounSet) -> RosterStep:
    """Replace the set `old` with `new`, also for everyone who has stated it."""
    with project.transaction():
        known = _changeable(project, old)
        if new.key != old.key and _known(project, new):
            raise InputError(f"{new} is a set already. Give other forms, or use that one.")
        people = [_with_set(person, old, new) for person in users_of_set(project, old)]
        whose = f" for {counted(len(people), 'person', 'people')}" if people else ""
        return project.roster.record(
            f"Edit the set {new.short}{whose}", save=[new, *people], remove=[known.pronouns]
        )


def remove_set(project: Project, pronouns: PronounSet) -> RosterStep:
    """Remove the set `pronouns`, unless someone has stated it. Its matches stay."""
    with project.transaction():
        known = _changeable(project, pronouns)
        names = [person.name for person in users_of_set(project, pronouns)]
        if names and all(s.key != pronouns.key for s in shipped_sets()):
            more = " and others" if len(names) > _NAMES_SHOWN else ""
            raise InputError(
                f"{pronouns.short} is stated by {', '.join(names[:_NAMES_SHOWN])}{more}. "
                "Take it from their pronouns first."
            )
        return project.roster.record(f"Remove the set {pronouns.short}", remove=[known.pronouns])


def users_of_set(project: Project, pronouns: PronounSet) -> list[Person]:
    """The people who have stated the set `pronouns`, even if only to refuse it."""
    key = pronouns.key
    return [p for p in project.roster.people() if any(s.key == key for s in p.sets)]


def propose_sets(project: Project, match_id: str, *, annotator: str | None = None) -> Proposal:
    """The sets that a match shows, by its words and by the `annotator`'s label of it.

    Nobody else's label is read, so that the annotator stays blind to the others'.
    """
    match = project.corpus.match(match_id)
    token, known = one_line(match.token), set_index(project)
    label = _own_label(project, match, annotator) if annotator else None
    if having := tuple(known.having(token)):
        return Proposal(having)
    if "/" in token and not re.fullmatch(_FRACTION, token):
        return _declared(SlashReader(known).read(token), label, match)
    return _derived(token, label, match)


def set_from_match(project: Project, match_id: str, *, annotator: str | None = None) -> RosterStep:
    """Add the sets of a match that is a declaration, or that the `annotator` has labelled.

    Where the match leaves forms open, this refuses: see `propose_sets`, then `add_set`.
    """
    with project.transaction():
        proposal = propose_sets(project, match_id, annotator=annotator)
        if proposal.question:
            drafts = " or ".join(map(str, proposal.sets))
            hint = f", starting from {drafts}" if drafts else ""
            raise InputError(f"{proposal.question} Add the set by its five forms{hint}.")
        known = {s.key for s in known_sets(project)}
        new = [s for s in proposal.sets if s.key not in known]
        names = " and ".join(dict.fromkeys(s.short for s in new or proposal.sets))
        if not new:
            return RosterStep(f"Known already: {names}", sets=proposal.sets, changed=False)
        return project.roster.record(f"Add the {'sets' if new[1:] else 'set'} {names}", save=new)


def sets_of_matches(
    project: Project, match_ids: Iterable[str] | None = None
) -> dict[str, tuple[PronounSet, ...]]:
    """The sets of the neopronoun matches with these `match_ids`, or of all, by id.

    A declaration has the sets that it names. A form has one, even if several sets share it: the one
    that its post shows nearest, or else the most widely used. A set that the project does not know
    is drafted. A match of no set, such as a typo, is left out.
    """
    wanted = None if match_ids is None else set(match_ids)
    members = _members(Membership(set_index(project)), _posts(project))
    return {key: sets for _, key, sets in members if wanted is None or key in wanted}


def match_ids_of_set(project: Project, pronouns: PronounSet) -> Sequence[str]:
    """The matches that `sets_of_matches` gives to the set `pronouns`, in the order of mining."""
    known = {s.key: s for s in (*known_sets(project), pronouns)}
    membership = Membership(SetIndex(known.values()))
    allows = cache(lambda token: membership.allows(token, pronouns))
    posts = (matches for matches in _posts(project) if any(allows(m.type) for m in matches))
    members = _members(membership, posts)
    return [key for _, key in sorted(row[:2] for row in members if pronouns in row[2])]


def _posts(project: Project) -> Iterator[list[Placed]]:
    return Evidence(project.database).matches_by_post(neopronoun.TASK.name)


def _members(
    membership: Membership, posts: Iterable[Sequence[Placed]]
) -> Iterator[tuple[int, str, tuple[PronounSet, ...]]]:
    """The position, the id and the sets of each match that has any."""
    for matches in posts:
        sets_of_each = membership([(match.start, match.type) for match in matches])
        for match, sets in zip(matches, sets_of_each, strict=True):
            if sets:
                yield match.position, match.id, sets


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
        offered = reading.sets
        of_kind = [s for s in offered if s.kind == kind]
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
    stem = reflexive_stem(token) or token
    is_reflexive = stem != token
    if case.startswith("possessive") and not is_reflexive:
        stem = re.sub(r"(?ai)(?<=.)['’]?s\Z", "", token)
    drafts: tuple[PronounSet, ...] = ()
    with suppress(InputError):  # too long for a form
        draft = PronounSet.from_stem(stem if kind == "nameself" else stem.lower())
        drafts = (replace(draft, kind=kind) if kind in (*STEM_KINDS, "neo") else draft,)
    if not label:
        return Proposal(drafts, f"{quoted(match)} is no declaration, and you have not labelled it.")
    # A capital may be a name's, or only a sentence's.
    follows_pattern = kind in STEM_KINDS or (not kind and is_reflexive and not stem.istitle())
    follows_pattern &= stem.lower() not in function_words()  # theirself has no set "their"
    if drafts and follows_pattern and (is_reflexive or case):
        return Proposal(drafts)
    return Proposal(drafts, f"{quoted(match)} does not settle all five forms.")


def _known(project: Project, pronouns: PronounSet) -> KnownSet | None:
    return next((known for known in list_sets(project) if known.pronouns.key == pronouns.key), None)


def _changeable(project: Project, pronouns: PronounSet) -> KnownSet:
    known = _known(project, pronouns)
    if known is None:
        raise InputError(f"The project has no set {pronouns}. `pronouns sets` lists its sets.")
    if known.origin == "shipped":
        raise InputError(f"{pronouns.short} is a shipped set and stays. Add your own beside it.")
    return known


def _with_set(person: Person, old: PronounSet, new: PronounSet) -> Person:
    entries = (
        replace(entry, pronouns=new) if entry.pronouns and entry.pronouns.key == old.key else entry
        for entry in person.entries
    )
    return replace(person, entries=tuple(entries))
