"""A text as a paradigm has a model read it, and the way back to the text as written."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import replace

from pronoun_studio.coref.predictions import Antecedent, Resolution
from pronoun_studio.domain.documents import Phrase, Sentences, flatten, with_words
from pronoun_studio.pronouns.sets import form_key
from pronoun_studio.pronouns.sharing import Sharing


class Reading:
    def __init__(self, sentences: Sentences, changes: Mapping[int, str]) -> None:
        """A word that is changed to nothing is not read: "bun's" reads "their"."""
        self._changes, self._written = changes, flatten(sentences)
        changed = with_words(sentences, changes)
        self._places = [at for at, word in enumerate(flatten(changed)) if word]
        self.sentences: Sentences = tuple(filter(None, (tuple(filter(None, s)) for s in changed)))

    def place(self, word: int) -> int:
        """Among the words that are read. One that is not stands with the word before."""
        return bisect_right(self._places, word) - 1

    def as_read(self, sharing: Sharing) -> Sharing:
        return replace(
            sharing,
            numbers={self.place(word): number for word, number in sharing.numbers.items()},
            declared={self.place(word): sets for word, sets in sharing.declared.items()},
            blanks=frozenset(map(self.place, sharing.blanks)),
        )

    def restore(self, result: Resolution) -> Resolution:
        def back(phrase: Phrase) -> Phrase:
            after = self._places[phrase.last] + 1
            has_clitic = self._changes.get(after) == "" and form_key(self._written[after]) == "'s"
            return Phrase(self._places[phrase.first], after if has_clitic else after - 1)

        return Resolution(
            tuple(tuple(map(back, chain)) for chain in result.chains),
            {back(later): back(earlier) for later, earlier in result.links.items()},
            {
                back(own): tuple(Antecedent(other and back(other), p) for other, p in listed)
                for own, listed in result.antecedents.items()
            },
            {self._places[at]: word for at, word in result.replaced.items()} | dict(self._changes),
            {back(phrase): chance for phrase, chance in result.is_person.items()},
        )
