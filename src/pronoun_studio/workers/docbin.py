"""Reads and writes spaCy's DocBin files, without ever loading spaCy into a window's process."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from pronoun_studio.domain.documents import Document
from pronoun_studio.formats.conversion_warnings import Losses
from pronoun_studio.runtime import installation
from pronoun_studio.workers.child_process import run_apart

T = TypeVar("T")


def read_docbins(paths: list[Path]) -> tuple[list[Document], Losses]:
    return _run(partial(_read, paths))


def docbin_bytes(documents: Sequence[Document]) -> bytes:
    return _run(partial(_write, documents))


def _read(paths: list[Path]) -> tuple[list[Document], Losses]:
    with installation.loading_libraries():
        from pronoun_studio.models import docbin

    losses = Losses()
    return [document for path in paths for document in docbin.read(path, losses)], losses


def _write(documents: Sequence[Document]) -> bytes:
    with installation.loading_libraries():
        from pronoun_studio.models import docbin

    return docbin.write(documents)


def _run(work: Callable[[], T]) -> T:
    installation.require("A .spacy file", ["spacy"])
    # A script needs no child, and could not spawn one without a guard around its own code.
    if "PySide6" not in sys.modules or "spacy" in sys.modules:
        return work()
    return run_apart(work, "spaCy")
