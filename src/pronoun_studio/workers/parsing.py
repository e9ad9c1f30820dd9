"""A request to the model process: dependencies from spaCy's parser."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pronoun_studio.domain.documents import Document
from pronoun_studio.runtime.progress import OnProgress, Progress

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine


def parse_all(
    documents: Sequence[Document], engine: "Engine", on_progress: OnProgress
) -> list[Document]:
    from pronoun_studio.models.parsing import parse

    parsed: list[Document] = []
    for document in documents:
        on_progress(Progress("Parsing", len(parsed), len(documents)))
        parsed.append(parse(engine.part(_parser), document))
    return parsed


def _parser(_: "Engine") -> Any:
    from pronoun_studio.models.parsing import load_parser

    return load_parser()
