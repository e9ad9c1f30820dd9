"""Finds the phrase that a user means by a place."""

import re
from functools import cached_property

from pronoun_studio.coref.markup import Markup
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
    """Looks up places in one document. Case and spacing do not matter."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def quote(self, phrase: Phrase) -> str:
        """A phrase's text in quotation marks, shortened for a message."""
        return f"“{quote_both_ends(self._document, phrase, _LONGEST_QUOTE)}”"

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
