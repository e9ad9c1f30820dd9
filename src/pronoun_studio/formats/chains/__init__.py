"""Formats for documents with coreference chains."""

from typing import Any  # MOVED


def read_documents(
    path: Any, _: Any, losses: Any, *, predicted: bool = False
) -> list[Any]:  # MOVED
    from pronoun_studio.formats import reading

    return reading.read_documents(path, losses, predicted=predicted)
