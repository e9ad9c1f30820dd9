"""What an annotator does to a document's chains. Each edit is one transaction and one undo step."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial, wraps
from typing import Concatenate, ParamSpec

from pronoun_studio.actions.annotating.texts import chain_text, reveal_chains
from pronoun_studio.actions.people import get_person
from pronoun_studio.actions.projects import add_annotator, known_name
from pronoun_studio.coref.annotation import (
    ADJUDICATED,
    GOLD,
    IMPORTED,
    SCRATCH,
    Annotation,
    ChainStep,
)
from pronoun_studio.coref.markup import Entity, Markup
from pronoun_studio.coref.predictions import non_referential_its
from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.metrics.differences import quote_both_ends
from pronoun_studio.pronouns.sets import form_key
from pronoun_studio.pronouns.tagged import Analysis
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.store.project import Project
from pronoun_studio.systems import SYSTEMS

P = ParamSpec("P")
_Edit = Callable[Concatenate["ChainEditor", P], ChainStep]
Place = int | tuple[int, int] | str
"""A word's number from 0; the first and last word; or the words, with "#2" for their second use."""
_NUMBERED = re.compile(r"(?s)(.+)#([0-9]{1,6})")
_LONGEST_QUOTE = 44


def edit_chains(project: Project, key: str, *, annotator: str, gold: bool = False) -> "ChainEditor":
    """Open an editor on the `annotator`'s own chains of the document with the title or id `key`.

    With `gold`, it edits the gold chains, and the annotator's later edits stay out of agreement.
    """
    if gold and chain_text(project, key).status not in ("open", "disputed"):
        reveal_chains(project, key, viewer=annotator)
    return ChainEditor(project, key, annotator, gold=gold)


def quote(document: Document, phrase: Phrase) -> str:
    """A phrase's text in quotation marks, shortened for a message."""
    return f"“{quote_both_ends(document, phrase, _LONGEST_QUOTE)}”"


def _saved(edit: _Edit[P]) -> _Edit[P]:
    """Make an edit read, check and write in one transaction: another program may be editing too."""

    @wraps(edit)
    def run(self: "ChainEditor", /, *arguments: P.args, **options: P.kwargs) -> ChainStep:
        with self.project.transaction():
            chain_text(self.project, self.id)
            step = edit(self, *arguments, **options)
            if self.owner != GOLD:
                add_annotator(self.project, self.annotator)
            return self._history.record(self.id, self.owner, self.annotator, step)

    return run


class ChainEditor:
    """Edits one owner's chains of one document. Each edit is saved at once, and returns its step.

    A place is a word's number from 0, a pair (first, last), or the words: "xe", or "xe#2".
    """

    def __init__(self, project: Project, key: str, annotator: str, *, gold: bool = False) -> None:
        text = chain_text(project, key)
        self.project, self.id, self.annotator = project, text.id, known_name(project, annotator)
        self.owner = GOLD if gold else self.annotator
        self.document = project.gold_chains.document(text)
        """Without chains."""
        self._places, self._quote = _Places(self.document), partial(quote, self.document)
        self._history = project.gold_chains.history

    @property
    def annotation(self) -> Annotation:
        """The work as it is saved now."""
        if self.owner != GOLD:
            return self._history.annotation(self.id, self.owner) or Annotation()
        if (owner := chain_text(self.project, self.id).gold_owner) is None:
            raise InputError(
                f"“{self.document.key[:60]}” has no gold chains yet. Finish or adjudicate it first."
            )
        return replace(self._history.annotation(self.id, owner) or Annotation(), origin=ADJUDICATED)

    @property
    def marked(self) -> Document:
        """The document with these chains."""
        return self.annotation.marking.over(self.document)

    @property
    def counts_for_agreement(self) -> bool:
        """Whether an edit made now would be independent."""
        return self.owner != GOLD and self._history.is_blind(self.id, self.owner)

    @_saved
    def start_from(self, analysis: Analysis, paradigm: str) -> ChainStep:
        """Replace these chains by a prediction, and record which system it came from.

        `analysis` is of this editor's `document`, and `paradigm` names one of its systems.
        """
        name = SYSTEMS[paradigm].name
        if analysis.document.words != self.document.words or name not in analysis.resolutions:
            raise InputError(f"Give an analysis of this editor’s document by “{name}”.")
        if self.owner == GOLD:
            raise InputError("A prediction cannot replace gold chains. Start your own from it.")
        predicted = Markup.of(map(Entity, analysis.resolutions[name].chains))
        markup = predicted.with_non_referential(non_referential_its(analysis.its))
        return ChainStep(f"Start from the {name} model", Annotation(markup, name))

    @_saved
    def clear(self) -> ChainStep:
        """Remove every mark. A start from a prediction stays on record, since it was seen."""
        origin = self.annotation.origin
        if self.owner == GOLD:
            raise InputError("Gold chains cannot be cleared. Remove the document instead.")
        if not self._markup.phrases:
            raise InputError("Nothing is marked yet.")
        emptied = Annotation(origin=SCRATCH if origin == IMPORTED else origin)
        return ChainStep("Clear the chains", emptied)

    @_saved
    def mark(self, place: Place) -> ChainStep:
        """Make the words at `place` a mention, in a chain of its own."""
        phrase = self._markable(place, self._markup)
        if entity := self._markup.entity_of.get(phrase):
            raise InputError(f"{self._quote(phrase)} is already in chain {entity.number}.")
        return self._step(self._markup.with_chain([phrase]), "Mark {}", phrase)

    @_saved
    def link(self, place: Place, to: Place) -> ChainStep:
        """Move the mention at `place` to the chain of that at `to`. Unmarked words get marked."""
        markup = self._markup
        phrase, target = self._markable(place, markup), self._markable(to, markup)
        own, other = markup.entity_of.get(phrase), markup.entity_of.get(target)
        if phrase == target or (own and own is other):
            raise InputError(f"{self._quote(phrase)} is already in that chain.")
        if own and other and len(own.mentions) == 1:
            _require_one_person(own, other)
        linked = markup.joined([phrase], target)
        if not (own or other):  # two new spans may cross each other
            self._markable(phrase, linked.without([phrase]))
        return self._step(linked, "Link {} to {}", phrase, target)

    @_saved
    def link_alike(self, place: Place) -> ChainStep:
        """Add every unmarked use of the words of the mention at `place` to its chain."""
        phrase, _ = self._mention(place)
        if not (alike := self._places.unmarked_like(phrase, self._markup)):
            raise InputError(f"No other {self._quote(phrase)} is unmarked.")
        linked = self._markup.joined(alike, phrase)
        return self._step(linked, f"Link {len(alike):,} more {{}}", phrase)

    @_saved
    def unlink(self, place: Place) -> ChainStep:
        """Move the mention at `place` to a chain of its own."""
        phrase, entity = self._mention(place)
        if len(entity.mentions) == 1:
            raise InputError(f"{self._quote(phrase)} is linked to nothing.")
        return self._step(self._markup.with_chain([phrase]), "Unlink {}", phrase)

    @_saved
    def merge(self, place: Place, into: Place) -> ChainStep:
        """Move the whole chain of the mention at `place` to the chain of the one at `into`."""
        (phrase, own), (target, other) = self._mention(place), self._mention(into)
        if own.number == other.number:
            raise InputError("Those are in one chain already.")
        _require_one_person(own, other)
        merged = self._markup.joined(own.mentions, target)
        return self._step(merged, "Merge the chains of {} and {}", phrase, target)

    @_saved
    def split(self, place: Place) -> ChainStep:
        """Move the mention at `place` and its chain's later ones to a new chain with no person."""
        phrase, entity = self._mention(place)
        if not (at := entity.mentions.index(phrase)):
            raise InputError(f"{self._quote(phrase)} begins its chain. Split at a later mention.")
        parted = self._markup.with_chain(entity.mentions[at:])
        return self._step(parted, "Split the chain at {}", phrase)

    @_saved
    def fix_span(self, place: Place, new: Place) -> ChainStep:
        """Give the mention at `place` the overlapping span `new`. It stays in its chain."""
        markup, old = self._markup, self._marked(place)
        phrase = self._markable(new, markup.without([old]))
        if phrase in markup.phrases:
            raise InputError(f"{self._quote(phrase)} is marked already.")
        if phrase.last < old.first or old.last < phrase.first:
            raise InputError("A fixed span must overlap the old one. Mark other words anew.")
        return self._step(markup.resized(old, phrase), "Change {1} to {0}", phrase, old)

    @_saved
    def mark_non_referential(self, place: Place) -> ChainStep:
        """Mark the words at `place` as referring to nothing. They leave any chain."""
        phrase = self._markable(place, self._markup)
        if phrase in self._markup.non_referential:
            raise InputError(f"{self._quote(phrase)} is marked as non-referential already.")
        markup = self._markup.with_non_referential([phrase])
        return self._step(markup, "Mark {} as non-referential", phrase)

    @_saved
    def remove(self, place: Place) -> ChainStep:
        """Remove the mention, or the non-referential mark, at `place`."""
        phrase = self._marked(place)
        return self._step(self._markup.without([phrase]), "Remove {}", phrase)

    @_saved
    def attach(self, place: Place, person: str | None) -> ChainStep:
        """Say that the chain at `place` is about a `person`, given by name or id. None detaches."""
        phrase, entity = self._mention(place)
        person_id = None if person is None else get_person(self.project, person).id
        if person_id == entity.person:
            raise InputError(f"That chain has {'that' if person_id else 'no'} person already.")
        other = next((e for e in self._markup.entities if e.person == person_id), None)
        if person_id and other:
            raise InputError(f"That person is chain {other.number}. Merge the two chains instead.")
        # No name in the history: it would outlive the person's removal from the project.
        wording = "Attach a person to {}" if person_id else "Detach the person from {}"
        return self._step(self._markup.with_person(phrase, person_id), wording, phrase)

    @_saved
    def finish(self, finished: bool = True) -> ChainStep:
        """Declare the work complete, so that it counts for agreement and gold. False reopens it."""
        work = self.annotation
        if work.finished == finished or self.owner == GOLD:
            state = "finished" if work.finished else "not finished"
            raise InputError(f"These chains are {state} as it is.")
        chains = counted(len(work.marking.entities), "chain")
        description = f"Finish with {chains}" if finished else "Reopen the document"
        return ChainStep(description, replace(work, finished=finished))

    def undo(self) -> ChainStep | None:
        """Take back the last edit of this document. Returns None if there is none."""
        return self._history.undo_or_redo(self.id, self.owner, self.annotator, "undo")

    def redo(self) -> ChainStep | None:
        """Bring back the last edit that was undone. Returns None if there is none."""
        return self._history.undo_or_redo(self.id, self.owner, self.annotator, "redo")

    def undo_and_redo(self) -> tuple[str | None, str | None]:
        """Describe the edits that `undo` and `redo` would act on."""
        last, undone = self._history.next_edits(self.id, self.owner)
        return last and last.description, undone and undone.description

    @property
    def _markup(self) -> Markup:
        return self.annotation.marking

    def _markable(self, place: Place, markup: Markup) -> Phrase:
        phrase = self._places.find(place)
        if phrase not in markup.phrases and (other := markup.crossing(phrase)):
            raise InputError(
                f"{self._quote(phrase)} would cut across {self._quote(other)}. "
                "A mention lies inside another, around it, or apart from it."
            )
        return phrase

    def _marked(self, place: Place) -> Phrase:
        if (phrase := self._places.find(place)) not in self._markup.phrases:
            raise InputError(f"{self._quote(phrase)} is not marked.")
        return phrase

    def _mention(self, place: Place) -> tuple[Phrase, Entity]:
        phrase = self._places.find(place)
        if not (entity := self._markup.entity_of.get(phrase)):
            raise InputError(f"{self._quote(phrase)} is in no chain. Mark or link it first.")
        return phrase, entity

    def _step(self, markup: Markup, wording: str, *phrases: Phrase) -> ChainStep:
        description = wording.format(*map(self._quote, phrases))
        return ChainStep(description, replace(self.annotation, marking=markup), phrases[0])


def _require_one_person(own: Entity, other: Entity) -> None:
    if own.person and other.person and own.person != other.person:
        raise InputError(
            f"Chains {own.number} and {other.number} are two people. Detach one of them first."
        )


class _Places:
    """Looks up places in one document. Case and spacing do not matter."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def find(self, place: Place) -> Phrase:
        """The phrase at a place. Raises InputError unless there is exactly one."""
        if isinstance(place, str):
            return self._by_words(place)
        phrase = Phrase(place, place) if isinstance(place, int) else Phrase(*place)
        if not 0 <= phrase.first <= phrase.last < len(self._words):
            message = f"A span needs 0 ≤ first ≤ last ≤ {len(self._words) - 1}, the last word."
            if phrase.first == phrase.last and str(phrase.first) in self._words:
                message += f" For the word “{phrase.first}”, write “{phrase.first}#1”."
            raise InputError(message)
        return phrase

    def unmarked_like(self, phrase: Phrase, markup: Markup) -> list[Phrase]:
        """Other uses of a mention's words that are free to be marked.

        Those within a longer mention of the same chain are not, as "Sam" is in "Sam Lee".
        """
        own = sorted(markup.entity_of[phrase].mentions, key=lambda mention: mention.last)
        reach = {word: last for first, last in own for word in range(first, last + 1)}
        free = [Phrase(-1, -1)]
        for other in self._occurrences("".join(self._words[phrase.first : phrase.last + 1])):
            is_taken = other in markup.phrases or reach.get(other.first, -1) >= other.last
            if not (is_taken or other.first <= free[-1].last or markup.crossing(other)):
                free.append(other)
        return free[1:]

    @cached_property
    def _words(self) -> list[str]:
        return [_squeezed(word) for word in self._document.words]

    def _occurrences(self, wanted: str) -> list[Phrase]:
        uses = []
        for first, word in enumerate(self._words):
            last, letters = first, word
            while word and letters != wanted and wanted.startswith(letters):
                if (last := last + 1) == len(self._words):
                    break
                letters += self._words[last]
            if word and letters == wanted:
                uses.append(Phrase(first, last))
        return uses

    def _by_words(self, place: str) -> Phrase:
        numbered = _NUMBERED.fullmatch(place)
        words, number = (numbered[1], int(numbered[2])) if numbered else (place, None)
        uses, shown = self._occurrences(_squeezed(words)), one_line(words)[:60]
        if number is None and len(uses) > 1:
            raise InputError(
                f"“{shown}” stands there {len(uses):,} times. Say which, as in “{shown}#2”."
            )
        if not uses:
            raise InputError(f"The document has no whole words “{shown}”.")
        if number is not None and not 1 <= number <= len(uses):
            raise InputError(f"“{shown}” stands there {counted(len(uses), 'time')}.")
        return uses[(number or 1) - 1]


def _squeezed(words: str) -> str:
    return "".join(form_key(words).split())
