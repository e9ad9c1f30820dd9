"""What an annotator does to a document's chains. Each edit is one transaction and one undo step."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Concatenate, ParamSpec

from pronoun_studio.actions.annotating.places import Place, Places
from pronoun_studio.actions.annotating.texts import chain_text, reveal_chains
from pronoun_studio.actions.people import get_person
from pronoun_studio.actions.projects import add_annotator, known_name
from pronoun_studio.coref import edits as edits
from pronoun_studio.coref.annotation import (
    ADJUDICATED,
    GOLD,
    IMPORTED,
    SCRATCH,
    ChainStep,
    Entity,
    Marking,
    Sheet,
)
from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.pronouns.paradigms import get_paradigm
from pronoun_studio.pronouns.tagged import Analysis
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project

P = ParamSpec("P")
_Edit = Callable[Concatenate["ChainEditor", P], ChainStep]


def edit_chains(project: Project, key: str, *, annotator: str, gold: bool = False) -> "ChainEditor":
    """The annotator's own chains, and nobody else's. With `gold`, the document's gold chains."""
    if gold and chain_text(project, key).status not in ("open", "disputed"):
        reveal_chains(project, key, viewer=annotator)
    return ChainEditor(project, key, annotator, gold=gold)


def non_referential_its(analysis: Analysis) -> tuple[Phrase, ...]:
    """Each "it" that the detector takes for clausal or pleonastic."""
    return tuple(Phrase(it.word, it.word) for it in analysis.its if it.label != "nominal")


def _saved(edit: _Edit[P]) -> _Edit[P]:
    """Reads, checks and writes in one transaction, since another program may be editing too."""

    @wraps(edit)
    def run(self: "ChainEditor", /, *arguments: P.args, **options: P.kwargs) -> ChainStep:
        with self.project.transaction():
            chain_text(self.project, self.id)
            step = edit(self, *arguments, **options)
            if self.owner != GOLD:
                add_annotator(self.project, self.annotator)
            return self.project.gold_chains.history.record(
                self.id, self.owner, self.annotator, step
            )

    return run


class ChainEditor:
    """A place is a word's number, (first, last), or the words themselves: "xe", or "xe#2"."""

    def __init__(self, project: Project, key: str, annotator: str, *, gold: bool = False) -> None:
        text = chain_text(project, key)
        self.project, self.id, self.annotator = project, text.id, known_name(project, annotator)
        self.owner = GOLD if gold else self.annotator
        self.document = project.gold_chains.document(text)
        """Without chains."""
        self.places = Places(self.document)

    @property
    def sheet(self) -> Sheet:
        history = self.project.gold_chains.history
        if self.owner != GOLD:
            return history.sheet(self.id, self.owner) or Sheet()
        if (owner := chain_text(self.project, self.id).gold_owner) is None:
            raise InputError(
                f"“{self.document.key[:60]}” has no gold chains yet. Finish or adjudicate it first."
            )
        return replace(history.sheet(self.id, owner) or Sheet(), origin=ADJUDICATED)

    @property
    def marked(self) -> Document:
        """The document with these chains."""
        return self.sheet.marking.over(self.document)

    @property
    def counts_for_agreement(self) -> bool:
        """Whether an edit made now would be independent."""
        return self.owner != GOLD and self.project.gold_chains.history.is_blind(self.id, self.owner)

    @_saved
    def start_from(self, analysis: Analysis, paradigm: str) -> ChainStep:
        """Put a model's prediction for `document` in place of these chains, and record that."""
        model = get_paradigm(paradigm)
        if analysis.document.words != self.document.words or model.name not in analysis.resolutions:
            raise InputError(f"Give an analysis of this editor’s document by “{model.name}”.")
        if self.owner == GOLD:
            raise InputError("A prediction cannot replace gold chains. Start your own from it.")
        predicted = Marking.of(map(Entity, analysis.resolutions[model.name].chains))
        marking = edits.with_non_referential(predicted, non_referential_its(analysis))
        return ChainStep(f"Start from the {model.name} model", Sheet(marking, model.name))

    @_saved
    def clear(self) -> ChainStep:
        """Remove every mark. A start from a prediction stays on record, since it was seen."""
        sheet = self.sheet
        if self.owner == GOLD:
            raise InputError("Gold chains cannot be cleared. Remove the document instead.")
        if not sheet.marking.phrases:
            raise InputError("Nothing is marked yet.")
        origin = SCRATCH if sheet.origin == IMPORTED else sheet.origin
        return ChainStep("Clear the chains", Sheet(origin=origin))

    @_saved
    def mark(self, place: Place) -> ChainStep:
        """A new mention, in a chain of its own."""
        sheet = self.sheet
        phrase = self.places.markable(place, sheet.marking)
        if home := sheet.marking.homes.get(phrase):
            raise InputError(f"{self._quote(phrase)} is already in chain {home.number}.")
        return self._step(sheet, "Mark {}", phrase, edits.with_chain(sheet.marking, [phrase]))

    @_saved
    def link(self, place: Place, to: Place) -> ChainStep:
        """Move one mention to another's chain. Either is marked first, if need be."""
        sheet = self.sheet
        phrase, target = (self.places.markable(one, sheet.marking) for one in (place, to))
        own, other = (sheet.marking.homes.get(one) for one in (phrase, target))
        if phrase == target or (own and own is other):
            raise InputError(f"{self._quote(phrase)} is already in that chain.")
        if own and other and len(own.mentions) == 1:
            _require_one_person(own, other)
        linked = edits.joined(sheet.marking, [phrase], target)
        if not (own or other):  # two new spans may cross each other
            self.places.markable(phrase, edits.without(linked, [phrase]))
        return self._step(sheet, "Link {} to {}", phrase, linked, target)

    @_saved
    def link_alike(self, place: Place) -> ChainStep:
        """Add every unmarked occurrence of a mention's words to its chain."""
        sheet = self.sheet
        phrase, _ = self.places.mention(place, sheet.marking)
        alike = self.places.unmarked_like(phrase, sheet.marking)
        if not alike:
            raise InputError(f"No other {self._quote(phrase)} is unmarked.")
        linked = edits.joined(sheet.marking, alike, phrase)
        return self._step(sheet, f"Link {len(alike):,} more {{}}", phrase, linked)

    @_saved
    def unlink(self, place: Place) -> ChainStep:
        """The mention stays, in a chain of its own."""
        sheet = self.sheet
        phrase, home = self.places.mention(place, sheet.marking)
        if len(home.mentions) == 1:
            raise InputError(f"{self._quote(phrase)} is linked to nothing.")
        return self._step(sheet, "Unlink {}", phrase, edits.with_chain(sheet.marking, [phrase]))

    @_saved
    def merge(self, place: Place, into: Place) -> ChainStep:
        """Make one chain of two mentions' chains."""
        sheet = self.sheet
        (phrase, own), (target, other) = (
            self.places.mention(p, sheet.marking) for p in (place, into)
        )
        if own is other:
            raise InputError("Those are in one chain already.")
        _require_one_person(own, other)
        merged = edits.joined(sheet.marking, own.mentions, target)
        return self._step(sheet, "Merge the chains of {} and {}", phrase, merged, target)

    @_saved
    def split(self, place: Place) -> ChainStep:
        """This mention and the later ones of its chain become a new chain, with no person."""
        sheet = self.sheet
        phrase, home = self.places.mention(place, sheet.marking)
        if phrase == home.mentions[0]:
            raise InputError(f"{self._quote(phrase)} begins its chain. Split at a later mention.")
        parted = edits.with_chain(sheet.marking, home.mentions[home.mentions.index(phrase) :])
        return self._step(sheet, "Split the chain at {}", phrase, parted)

    @_saved
    def fix_span(self, place: Place, new: Place) -> ChainStep:
        """Move a mention's boundaries. It stays in its chain."""
        sheet = self.sheet
        old = self.places.marked(place, sheet.marking)
        phrase = self.places.markable(new, edits.without(sheet.marking, [old]))
        if phrase in sheet.marking.phrases:
            raise InputError(f"{self._quote(phrase)} is marked already.")
        if phrase.last < old.first or old.last < phrase.first:
            raise InputError("A fixed span must overlap the old one. Mark other words anew.")
        resized = edits.resized(sheet.marking, old, phrase)
        return self._step(sheet, "Change {1} to {0}", phrase, resized, old)

    @_saved
    def mark_non_referential(self, place: Place) -> ChainStep:
        """As for the "it" of "it rains". It leaves any chain."""
        sheet = self.sheet
        phrase = self.places.markable(place, sheet.marking)
        if phrase in sheet.marking.non_referential:
            raise InputError(f"{self._quote(phrase)} is marked as non-referential already.")
        marking = edits.with_non_referential(sheet.marking, [phrase])
        return self._step(sheet, "Mark {} as non-referential", phrase, marking)

    @_saved
    def remove(self, place: Place) -> ChainStep:
        """A mention, or a mark of being non-referential."""
        sheet = self.sheet
        phrase = self.places.marked(place, sheet.marking)
        return self._step(sheet, "Remove {}", phrase, edits.without(sheet.marking, [phrase]))

    @_saved
    def attach(self, place: Place, person: str | None) -> ChainStep:
        """Say which of the project's people a chain is about, by name or id. None takes it back."""
        sheet = self.sheet
        phrase, home = self.places.mention(place, sheet.marking)
        person_id = None if person is None else get_person(self.project, person).id
        if person_id == home.person:
            raise InputError(f"That chain has {'that' if person_id else 'no'} person already.")
        other = next((e for e in sheet.marking.entities if e.person == person_id), None)
        if person_id and other:
            raise InputError(f"That person is chain {other.number}. Merge the two chains instead.")
        marking = edits.with_person(sheet.marking, phrase, person_id)
        # No name in the history: it would outlive the person's removal from the project.
        verb = "Attach a person to {}" if person_id else "Detach the person from {}"
        return self._step(sheet, verb, phrase, marking)

    @_saved
    def finish(self, finished: bool = True) -> ChainStep:
        """Only finished work counts for agreement and for gold. It can still be edited."""
        sheet = self.sheet
        if sheet.finished == finished or self.owner == GOLD:
            raise InputError(
                f"These chains are {'' if sheet.finished else 'not '}finished as it is."
            )
        chains = counted(len(sheet.marking.entities), "chain")
        description = f"Finish with {chains}" if finished else "Reopen the document"
        return ChainStep(description, replace(sheet, finished=finished))

    def undo(self) -> ChainStep | None:
        """Each document has its own undo list. None if there is nothing to take back."""
        return self.project.gold_chains.history.travel(self.id, self.owner, self.annotator, "undo")

    def redo(self) -> ChainStep | None:
        return self.project.gold_chains.history.travel(self.id, self.owner, self.annotator, "redo")

    def undo_and_redo(self) -> tuple[str | None, str | None]:
        """What each would do."""
        last, undone = self.project.gold_chains.history.next_edits(self.id, self.owner)
        return last.description if last else None, undone.description if undone else None

    def _quote(self, phrase: Phrase) -> str:
        return self.places.quote(phrase)

    def _step(
        self, sheet: Sheet, wording: str, phrase: Phrase, marking: Marking, *more: Phrase
    ) -> ChainStep:
        description = wording.format(*map(self._quote, (phrase, *more)))
        return ChainStep(description, replace(sheet, marking=marking), phrase)


def _require_one_person(one: Entity, other: Entity) -> None:
    if one.person and other.person and one.person != other.person:
        raise InputError(
            f"Chains {one.number} and {other.number} are two people. Detach one of them first."
        )
