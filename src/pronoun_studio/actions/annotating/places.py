"""Finds the phrase that a user means, and says why an edit cannot use it."""

import re
from functools import cached_property

from pronoun_studio.coref.annotation import Entity, Marking
from pronoun_studio.coref.edits import crossing
from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.metrics.differences import quote_both_ends
from pronoun_studio.pronouns.sets import form_key
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted, one_line

Place = int | tuple[int, int] | str
"""A word's number from 0; the first and last word; or the words, with "#2" for their second use."""
_NUMBERED = re.compile(r"(?s)(.+)#([0-9]{1,6})")
_LONGEST_QUOTE = 44


class Places:
    def __init__(self, document: Document) -> None:
        self._document = document

    def quote(self, phrase: Phrase) -> str:
        return f"“{quote_both_ends(self._document, phrase, _LONGEST_QUOTE)}”"

    def find(self, place: Place) -> Phrase:
        if isinstance(place, str):
            return self._by_words(place)
        phrase = Phrase(place, place) if isinstance(place, int) else Phrase(*place)
        if not 0 <= phrase.first <= phrase.last < len(self._words):
            is_word = phrase.first == phrase.last and str(phrase.first) in self._words
            raise InputError(
                f"A span needs 0 ≤ first ≤ last ≤ {len(self._words) - 1}, the last word."
                + f" For the word “{phrase.first}”, write “{phrase.first}#1”." * is_word
            )
        return phrase

    def markable(self, place: Place, marking: Marking) -> Phrase:
        phrase = self.find(place)
        if phrase not in marking.phrases and (other := crossing(marking, phrase)):
            raise InputError(
                f"{self.quote(phrase)} would cut across {self.quote(other)}. "
                "A mention lies inside another, around it, or apart from it."
            )
        return phrase

    def marked(self, place: Place, marking: Marking) -> Phrase:
        if (phrase := self.find(place)) not in marking.phrases:
            raise InputError(f"{self.quote(phrase)} is not marked.")
        return phrase

    def mention(self, place: Place, marking: Marking) -> tuple[Phrase, Entity]:
        if (phrase := self.find(place)) not in marking.homes:
            raise InputError(f"{self.quote(phrase)} is in no chain. Mark or link it first.")
        return phrase, marking.homes[phrase]

    def unmarked_like(self, phrase: Phrase, marking: Marking) -> list[Phrase]:
        """Not those within a longer mention of the same chain, as "Sam" is in "Sam Lee"."""
        own, found = marking.homes[phrase].mentions, [Phrase(-1, -1)]
        for other in self._occurrences("".join(self._words[phrase.first : phrase.last + 1])):
            is_taken = other in marking.phrases or any(one.contains(other) for one in own)
            if not (is_taken or other.first <= found[-1].last or crossing(marking, other)):
                found.append(other)
        return found[1:]

    @cached_property
    def _words(self) -> list[str]:
        return [_squeezed(word) for word in self._document.words]

    def _occurrences(self, wanted: str) -> list[Phrase]:
        found = []
        for first, word in enumerate(self._words):
            last, letters = first, word
            while word and letters != wanted and wanted.startswith(letters):
                if (last := last + 1) == len(self._words):
                    break
                letters += self._words[last]
            if word and letters == wanted:
                found.append(Phrase(first, last))
        return found

    def _by_words(self, place: str) -> Phrase:
        numbered = _NUMBERED.fullmatch(place)
        words, number = (numbered[1], int(numbered[2])) if numbered else (place, None)
        found, shown = self._occurrences(_squeezed(words)), one_line(words)[:60]
        if number is None and len(found) > 1:
            raise InputError(
                f"“{shown}” stands there {len(found):,} times. Say which, as in “{shown}#2”."
            )
        if not found:
            raise InputError(f"The document has no whole words “{shown}”.")
        if number is not None and not 1 <= number <= len(found):
            raise InputError(f"“{shown}” stands there {counted(len(found), 'time')}.")
        return found[(number or 1) - 1]


def _squeezed(words: str) -> str:
    return "".join(form_key(words).split())
