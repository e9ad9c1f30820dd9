"""Splitting texts into words, which needs spaCy's tokenizer but no encoder."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from pronoun_studio.domain.documents import Document
from pronoun_studio.runtime import installation


def in_words(documents: Sequence[Document], *_: object) -> list[Document]:
    """Also a request for the model process. No project's sets count, so every laptop agrees."""
    installation.require("Splitting a text into words", ["spacy"])
    with installation.loading_libraries():
        from pronoun_studio.models.tokenizer import split_words

    return [split_words(_pipeline(), document) for document in documents]


@cache
def _pipeline() -> Any:
    from pronoun_studio.models.tokenizer import blank_pipeline

    return blank_pipeline()
