"""Chains without their text, in any format: each word is its offsets in a post, such as 12:15."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote, unquote

from pronoun_studio.domain.documents import Document, Syntax, with_words
from pronoun_studio.domain.masking import mask
from pronoun_studio.domain.records import Post, Span

_KEY = re.compile(r"([^/]*)/([0-9a-f]{16})(/deleted)?(?: \(\d+\))?")
_WORD = re.compile(r"([0-9]{1,9}):([0-9]{1,9})")


class Reference(NamedTuple):
    """The post that a document without text stands for, and where its words are in that."""

    source_id: str
    post_id: str
    deleted: bool
    spans: tuple[Span, ...]


def without_text(document: Document, post: Post) -> Document | None:
    """The document with no word of its text or title. None if its words are not the post's."""
    hidden = mask(post.text)
    masked = map(hidden.original_span, _spans_in(hidden.text, document.words))
    if not (spans := _spans_in(post.text, document.words) or list(masked)):
        return None
    key = f"{quote(post.source_id, safe='')}/{post.id}{'/deleted' if post.deleted else ''}"
    words = with_words(document.sentences or (), dict(enumerate(f"{a}:{b}" for a, b in spans)))
    # Lemmas are words, and so are some subtypes of relations, as in nmod:of.
    syntax = document.syntax and tuple(
        Syntax(word.tag, head=word.head, relation=word.relation.partition(":")[0], pos=word.pos)
        for word in document.syntax
    )
    bare = Document.from_sentences(key, words, document.chains)
    types, unlinked = document.entity_types, document.non_referential
    return replace(bare, syntax=syntax, entity_types=types, non_referential=unlinked)


def reference_in(document: Document) -> Reference | None:
    """What `without_text` put into a document. None for any other."""
    if not (key := _KEY.fullmatch(document.key)):
        return None
    words = [ends for word in document.words if (ends := _WORD.fullmatch(word))]
    spans = tuple(Span(int(ends[1]), int(ends[2])) for ends in words)
    is_whole = 0 < len(spans) == len(document.words)
    return Reference(unquote(key[1]), key[2], bool(key[3]), spans) if is_whole else None


def with_text(document: Document, spans: Sequence[Span], key: str, text: str) -> Document:
    """The document over its post's text again, under a new key."""
    words = {at: text[start:end] for at, (start, end) in enumerate(spans)}
    sentences = with_words(document.sentences or (), words)
    named = replace(document, key=key, heading="", treebank=())
    return replace(named, text=text, sentences=sentences, spans=tuple(spans))


def _spans_in(text: str, words: Sequence[str]) -> list[Span]:
    """Where the words stand, one after another. Empty if the text has anything else between."""
    spans, at = [], 0
    for word in words:
        start = text.find(word, at)
        if start < 0 or text[at:start].strip():
            return []
        spans.append(Span(start, at := start + len(word)))
    return spans
