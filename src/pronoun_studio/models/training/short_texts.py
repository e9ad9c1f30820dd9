"""Short texts to learn from. In long ones alone, "the customer" nearly always has an antecedent."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pronoun_studio.domain.documents import Document, Phrase, sentence_bounds
from pronoun_studio.english.tokens import Tokens
from pronoun_studio.models.training.augmentation import changed, is_determiner
from pronoun_studio.models.training.corpus import Corpus, Lesson

_CUT_SENTENCES = (1, 2, 2, 3, 4)
_SHARE_IN_LOWER_CASE = 0.2
_SHARE_AS_IT = 0.25
_AS_IT = {"he": "it", "she": "it", "him": "it", "her": "it", "his": "its", "hers": "its"} | {
    "himself": "itself",
    "herself": "itself",
}


def with_cuts(corpus: Corpus, words_a_cut: int, seed: int) -> Corpus:
    """Adds a few sentences of each long text as a text of their own, once for so many words."""
    marked = {document.words: document for document in corpus.all_mentions}
    cuts, all_mentions = [], []
    for document in corpus.train:
        rng, twin = random.Random(f"{seed} {document.key}"), marked.get(document.words)
        for _ in range(len(document.words) // words_a_cut):
            first = rng.randrange(len(document.sentences or ()))
            stop = first + rng.choice(_CUT_SENTENCES)
            cuts.append(Lesson(_cut(document, first, stop), "chains"))
            if twin and twin.sentences == document.sentences:
                all_mentions.append(_cut(twin, first, stop))
    return replace(
        corpus, short=[*corpus.short, *cuts], all_mentions=[*corpus.all_mentions, *all_mentions]
    )


def variations(stories: Sequence[Document], seed: int, *, as_it: bool) -> Iterator[Lesson]:
    """Some stories again as people type online, and with `as_it` some with a person called "it"."""
    for story in stories:
        rng = random.Random(f"{seed} {story.key}")
        if rng.random() < _SHARE_IN_LOWER_CASE and story.text != story.text.lower():
            typed = {at: word.lower() for at, word in enumerate(story.words)}
            for at, word in enumerate(story.words[1:], 1):
                if word in ("'s", "'re", "'m") and typed[at - 1] in ("he", "she", "they", "i"):
                    typed[at] = word[1:]
            yield Lesson(changed(story, typed), "people")
        if as_it and rng.random() < _SHARE_AS_IT and (told := _as_it(story, rng)):
            yield Lesson(told, "kinds")


def _as_it(story: Document, rng: random.Random) -> Document | None:
    words, tokens = story.words, Tokens(story.text)
    people = [
        places
        for chain in story.chains or ()
        if (places := [a for a, b in chain if a == b and words[a].lower() in _AS_IT])
    ]
    if not people:
        return None
    changes = {}
    for at in rng.choice(people):
        is_possessive = words[at].lower() == "her" and is_determiner(story, at, tokens)
        new = "its" if is_possessive else _AS_IT[words[at].lower()]
        changes[at] = new.capitalize() if words[at].istitle() else new
    return changed(story, changes)


def _cut(document: Document, first: int, stop: int) -> Document:
    sentences = document.sentences or ()
    bounds = list(sentence_bounds(sentences))[first:stop]
    start, end = bounds[0][0], bounds[-1][1]
    moved = {
        phrase: Phrase(phrase.first - start, phrase.last - start)
        for chain in document.chains or ()
        for phrase in chain
        if start <= phrase.first and phrase.last < end
    }
    chains = (tuple(moved[p] for p in chain if p in moved) for chain in document.chains or ())
    syntax = document.syntax and tuple(
        replace(word, head=None if word.head is None else word.head - start, subject_of=())
        for word in document.syntax[start:end]
    )
    return replace(
        Document.from_sentences(document.key, sentences[first:stop], filter(None, chains)),
        syntax=syntax,
        entity_types={moved[p]: name for p, name in document.entity_types.items() if p in moved},
    )
