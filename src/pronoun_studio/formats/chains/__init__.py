"""Reads documents, with or without chains: CoNLL-2012, CoNLL-U, JSON Lines, DocBin and text."""

import re
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Literal

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.text import storable
from pronoun_studio.formats.chains import conll, conllu, jsonl
from pronoun_studio.formats.chains.brackets import LineError, Numbered
from pronoun_studio.formats.conversion_warnings import Losses
from pronoun_studio.formats.records import read_records
from pronoun_studio.formats.rows import read_parquet
from pronoun_studio.formats.streams import LINE_LIMIT, Stream, files_in, inner_suffix
from pronoun_studio.runtime.errors import InputError

_Format = Literal["conll", "conllu", "jsonl", "docbin", "parquet", "text"]
_BY_SUFFIX: dict[str, _Format] = {
    ".conllu": "conllu",
    ".corefud": "conllu",
    ".jsonl": "jsonl",
    ".jsonlines": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".spacy": "docbin",
}
_CONLLU_ROW = re.compile(r"(?m)^1\t(?:[^\t\n]*\t){8}[^\t\n]*$")
_CONLL_START = re.compile(r"(?m)^#\s*begin document")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_CHAIN_KEY = re.compile(rb'[{,]\s*"(?:sentences|(?:predicted_)?clusters)"\s*:\s*\[')
_ZLIB_START = b"\x78\x9c"

DocBinReader = Callable[[list[Path]], tuple[list[Document], Losses]]
"""spaCy lives in a higher layer, so the caller brings it."""
Placed = tuple[str, Document]


def read_documents(
    path: Path, read_docbins: DocBinReader, losses: Losses, *, predicted: bool = False
) -> list[Document]:
    """A file's documents, or those of a folder's files in the order of their names.

    With `predicted`, a line that has both gold and a system's chains gives the system's.
    """
    return [one for _, one in placed_documents(path, read_docbins, losses, predicted=predicted)]


def placed_documents(
    path: Path, read_docbins: DocBinReader, losses: Losses, *, predicted: bool = False
) -> list[Placed]:
    """The same, each with its file and line."""
    documents, docbins = [], []
    for file in _files(path):
        with Stream(file) as stream:
            if _detect(stream) == "docbin":
                docbins.append(file)
            else:
                documents += _read(stream, losses, predicted)
    if docbins:
        found, lost = read_docbins(docbins)
        documents += [(path.name, document) for document in found]
        losses.update(lost)
    return documents


def holds_chains(path: Path) -> bool:
    """Whether a file is meant to, going by its start or else by its name."""
    with Stream(path) as stream:
        found = _detect(stream)
        if found == "jsonl":
            return bool(_CHAIN_KEY.search(stream.head)) or stream.suffix == ".jsonlines"
        if found == "parquet":
            return any("clusters" in row for row in read_parquet(path)[:1])
        return found != "text"


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = files_in(path)
    # Beside annotated files, a .txt is a licence or a note.
    files = [file for file in visible if _by_name(file)] or [
        file for file in visible if inner_suffix(file) == ".txt"
    ]
    if not files:
        raise InputError(f"{path} holds no .conll, .conllu, .jsonl, .spacy or .txt files.")
    return files


def _by_name(path: Path) -> _Format | None:
    suffix = inner_suffix(path)
    return "conll" if suffix.endswith("conll") else _BY_SUFFIX.get(suffix)


def _read(stream: Stream, losses: Losses, predicted: bool) -> list[Placed]:
    path, lost = stream.path, Losses()
    if 0 in stream.head and _detect(stream) != "parquet":
        raise InputError(f"{path.name} is not text. Give plain text, CoNLL or JSON Lines.")
    name = storable((Path(path.stem) if stream.suffix != path.suffix.lower() else path).stem)
    try:
        documents = list(_parse(stream, name, lost, predicted))
    except LineError as error:
        stream.require_whole()
        raise InputError(f"{path.name}, line {error.number}: {error}") from error
    stream.require_whole()
    losses.update(lost, path.name)
    return [(f"{path.name}, line {number}", document) for number, document in documents]


def _parse(stream: Stream, name: str, losses: Losses, predicted: bool) -> Numbered:
    found = _detect(stream)
    if found == "text":
        yield 1, Document(name, _whole_text(stream))
    elif found == "parquet":  # as in a Hugging Face data set, with e2e's columns
        rows = enumerate(read_parquet(stream.path), 1)
        yield from jsonl.read(rows, name, losses, predicted=predicted)
    elif found == "jsonl":
        yield from jsonl.read(read_records(stream), name, losses, predicted=predicted)
    else:
        # The empty line ends a last sentence that the file leaves open.
        whole = chain(map(storable, stream.lines()), [""])
        lines = enumerate((line.rstrip("\r\n") for line in whole), 1)
        yield from (conll.read if found == "conll" else conllu.read)(lines, name, losses)


def _detect(stream: Stream) -> _Format:
    if stream.head.startswith(_ZLIB_START):
        return "docbin"
    if stream.head.startswith(b"PAR1") and 0 in stream.head:
        return "parquet"
    head = stream.head.decode(errors="replace").replace("\r", "\n")
    if _JSON_START.match(head):
        return "jsonl"
    if _CONLL_START.search(head):
        return "conll"
    return "conllu" if _CONLLU_ROW.search(head) else _by_name(stream.path) or "text"


def _whole_text(stream: Stream) -> str:
    data = bytearray()
    for chunk in stream.chunks():
        data += chunk
        if len(data) > LINE_LIMIT:
            raise InputError(f"{stream.path.name} is too long for one document. Split it.")
    return storable(stream.decode(bytes(data))).replace("\r\n", "\n")
