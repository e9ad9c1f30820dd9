"""Zhao et al.'s (2018) remedy for gender bias: anonymous names, and a copy with genders swapped.

Both go word for word, so that chains and syntax hold. No name is taken to show a gender.
"""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from pronoun_studio.domain.documents import Document, Phrase, with_words
from pronoun_studio.english.cases import choose_case
from pronoun_studio.english.heads import head_of
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.english.tokens import Tokens
from pronoun_studio.models.training.corpus import Corpus, Lesson
from pronoun_studio.pronouns.sets import Case
from pronoun_studio.runtime.resources import read_resource

_PRONOUNS = {
    "he": "she",
    "she": "he",
    "him": "her",
    "her": "him",
    "his": "hers",
    "hers": "his",
    "himself": "herself",
    "herself": "himself",
}
_BEFORE_A_NOUN = {"his": "her", "her": "his"}
_OF_PEOPLE = {*_PRONOUNS, "i", "me", "my", "you", "your"}
_TITLES = ("nmod:desc", "compound")

Changes = dict[int, str]


def augment(corpus: Corpus) -> Corpus:
    """Every text anonymised. Those to learn from stand a second time, if a swap changes them."""
    twins = {document.words: document for document in corpus.all_mentions}
    all_mentions: list[Document] = []

    def doubled(documents: Sequence[Document]) -> list[Document]:
        copies = []
        for document in documents:
            twin = twins.get(document.words)
            names, swaps = anonymous_names(document, twin), swapped_genders(document)
            for changes in [names, swaps | names] if swaps else [names]:
                copies.append(changed(document, changes))
                all_mentions.extend([changed(twin, changes)] if twin else [])
        return copies

    return Corpus(
        train=doubled(corpus.train),
        pronoun_links=doubled(corpus.pronoun_links),
        dev=list(map(_anonymous, corpus.dev)),
        short=[Lesson(d, one.marked) for one in corpus.short for d in doubled([one.document])],
        short_dev=[Lesson(_anonymous(document), marked) for document, marked in corpus.short_dev],
        # Singletons that fit no text are passed on, for the task to refuse.
        all_mentions=all_mentions or corpus.all_mentions,
    )


def _anonymous(document: Document) -> Document:
    return changed(document, anonymous_names(document))


def changed(document: Document, changes: Mapping[int, str]) -> Document:
    new = Document.from_sentences(document.key, with_words(document.sentences or (), changes))
    return replace(document, text=new.text, sentences=new.sentences, spans=new.spans)


def anonymous_names(document: Document, all_mentions: Document | None = None) -> Changes:
    """E1, E2 and so on for the words of people's names, the same wherever a word recurs."""
    names = {
        document.words[at]
        for source in filter(None, (document, all_mentions))
        for phrase in _people(source)
        for at in _name_in(document, phrase)
    }
    places = [
        at for at, word in enumerate(document.words) if word in names and _is_name(document, at)
    ]
    order = dict.fromkeys(document.words[at] for at in places)
    numbers = {word: number for number, word in enumerate(order, 1)}
    return {at: f"E{numbers[document.words[at]]}" for at in places}


def swapped_genders(document: Document) -> Changes:
    tokens = Tokens(document.text)
    changes = {}
    for at, word in enumerate(document.words):
        key, tag = word.lower(), _tag(document, at)
        if key in _BEFORE_A_NOUN and is_determiner(document, at, tokens):
            new = _BEFORE_A_NOUN[key]
        elif key in _PRONOUNS:
            new = _PRONOUNS[key]
        elif key in _partners() and tag[:2] in ("", "NN", "JJ"):
            new = _partners()[key]
        else:
            continue
        changes[at] = new.upper() if word.isupper() else new.capitalize() if word.istitle() else new
    return changes


@cache
def _partners() -> dict[str, str]:
    listed = tomllib.loads(read_resource("gendered-words.toml"))["pairs"].split()
    pairs = [pair.split("/") for pair in reversed(listed)]
    return {word: other for one, two in pairs for word, other in ((one, two), (two, one))}


def is_determiner(document: Document, at: int, tokens: Tokens) -> bool:
    if tag := _tag(document, at):
        return tag == "PRP$"
    alone: Case = "objective" if document.words[at].lower() == "her" else "possessive_pronoun"
    return choose_case(tokens, document.spans[at], ("possessive_adjective", alone)) != alone


def _people(document: Document) -> Iterator[Phrase]:
    """The mentions that the corpus calls people, or links to a pronoun that only people take."""
    for chain in document.chains or ():
        if any(
            document.entity_types.get(phrase) == "person"
            or document.text_of(phrase).lower() in _OF_PEOPLE
            for phrase in chain
        ):
            yield from chain


def _name_in(document: Document, phrase: Phrase) -> Iterator[int]:
    """The run of proper nouns around a mention's head."""
    head = head_of(document, phrase)
    for side in (range(head, phrase.last + 1), range(head, phrase.first - 1, -1)):
        for at in side:
            word = document.words[at].lower()
            if not _is_name(document, at):
                break
            is_title = document.syntax and document.syntax[at].relation in _TITLES
            if not is_title and word not in _partners():
                yield at


def _is_name(document: Document, at: int) -> bool:
    word, tag = document.words[at], _tag(document, at)
    return tag == "NNP" if tag else word.istitle() and word.lower() not in function_words()


def _tag(document: Document, at: int) -> str:
    return document.syntax[at].tag if document.syntax else ""
