"""Splits plain text into sentences and words, keeping 🦊self and 1/3self whole."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import regex
import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, Token
from spacy.util import compile_suffix_regex, filter_spans, registry

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.records import Span
from pronoun_studio.domain.words import EMOJI

TOKENIZER = "pronoun_studio.Tokenizer.v1"

_STEM_FORM = regex.compile(
    rf"(?:{EMOJI})++(?:self|selves|s)?(?![\p{{L}}\p{{N}}])|{EMOJI}"
    r"|(?<![\w/])\d++(?:[/.]\d++)?(?:self|selves|s)\b",
    regex.IGNORECASE,
)
_CLITIC = r"(?<=[^\s'’])['’](?:ll|d|ve|re|LL|D|VE|RE)"
_ENDLESS = re.compile(r"\S{200}")
"""spaCy would take minutes to peel such a run, a mark at a time."""
_SENTENCE_END = re.compile(r"[.!?…。]+")
_CLOSING = ('"', "”", "’", "'", ")", "]", "*")


class PronounTokenizer(Tokenizer):  # type: ignore[misc]
    """spaCy's English tokenizer, except that emoji and number pronouns stay whole."""

    def __call__(self, string: str) -> Doc:
        return _joined(super().__call__(string), _STEM_FORM)


def _make_tokenizer(nlp: Language) -> Tokenizer:
    usual: Any = spacy.blank("en").tokenizer
    suffixes = compile_suffix_regex([*(nlp.Defaults.suffixes or ()), _CLITIC])
    splitters = (usual.prefix_search, suffixes.search, usual.infix_finditer)
    return PronounTokenizer(nlp.vocab, usual.rules, *splitters, _ENDLESS.match, usual.url_match)


registry.tokenizers.register(TOKENIZER, func=lambda: _make_tokenizer)


def blank_pipeline() -> Language:
    """An English spaCy pipeline with this tokenizer and no trained parts."""
    return spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": TOKENIZER}}})


_shared_pipeline = cache(blank_pipeline)


def split_words(document: Document, forms: Iterable[str] = ()) -> Document:
    """Split a document into sentences and words, unless it has them. `forms` stay whole too."""
    if document.sentences is not None:
        return document
    doc = _shared_pipeline().make_doc(document.text)
    if odd := sorted((form for form in forms if not form.isalpha()), key=len, reverse=True):
        doc = _joined(doc, regex.compile("|".join(map(regex.escape, odd)), regex.IGNORECASE))
    sentences = sentences_of(doc)
    return replace(
        document,
        sentences=tuple(tuple(token.text for token in sentence) for sentence in sentences),
        spans=tuple(Span(t.idx, t.idx + len(t)) for sentence in sentences for t in sentence),
    )


def sentences_of(doc: Doc) -> list[list[Token]]:
    """The tokens by sentence, without white space. An earlier component's boundaries are kept."""
    if doc.has_annotation("SENT_START"):
        given = ([token for token in span if not token.is_space] for span in doc.sents)
        return list(filter(None, given))
    sentences: list[list[Token]] = [[]]
    ending, gap = "", ""
    for token in doc:
        if token.is_space:
            gap += token.text
            continue
        stays = (token.text in _CLOSING and not gap) or _SENTENCE_END.fullmatch(token.text)
        # "Really?" she asked. Online, though, a sentence often begins in lower case.
        goes_on = token.is_lower and ending not in (".", "!", "?")
        is_item = "\n" in gap and token.text in ("-", "*", "•", ">")
        if gap.count("\n") > 1 or is_item or (ending and not stays and not goes_on):
            sentences.append([])
        sentences[-1].append(token)
        ending = token.text if _SENTENCE_END.fullmatch(token.text) or (ending and stays) else ""
        gap = token.whitespace_
    return list(filter(None, sentences))


def _joined(doc: Doc, pattern: regex.Pattern[str]) -> Doc:
    spans = (doc.char_span(*match.span()) for match in pattern.finditer(doc.text))
    with doc.retokenize() as retokenizer:
        for span in filter_spans(span for span in spans if span is not None and len(span) > 1):
            retokenizer.merge(span)
    return doc
