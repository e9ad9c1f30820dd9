"""Reads QA-It (Lee, Lutz and Choi 2016): questions and answers in which each “it” is labelled."""

import re
from pathlib import Path

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.it_labels import CLAUSAL, NOMINAL, PLEONASTIC, LabelledIts
from pronoun_studio.domain.text import storable
from pronoun_studio.formats.small_files import read_text
from pronoun_studio.formats.streams import Stream, inner_suffix
from pronoun_studio.runtime.errors import InputError

_CLASSES = {"1": PLEONASTIC, "2": NOMINAL, "3": CLAUSAL, "4": None}
"""The fourth is for a typo, or the trade."""
_MARKED = re.compile(r"(?i)\[\[(it)\]\]")
_ANSWER = ">>>>>"
_ENDING = re.compile(r"[.?!]+")
_TEXT, _LABELS = 4, 5


def find_qa_it(path: Path) -> Path | None:
    """The path if it is a table, or the one table in a folder."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    tables = [file for file in files if inner_suffix(file) in (".tsv", ".tab")]
    if not tables and path.is_file():
        with Stream(path) as stream:
            return path if b"[[it]]" in stream.head.lower() else None
    return tables[0] if len(tables) == 1 else None


def read_qa_it(path: Path) -> list[LabelledIts]:
    """A document for each row that has a labelled “it”."""
    texts = []
    for number, line in enumerate(re.split(r"[\r\n]", read_text(path)), 1):
        cells = [_unquoted(cell.strip()) for cell in line.strip(" ").split("\t")]
        if not any(cells):
            continue
        classes = re.findall(r"[^,\s]+", cells[_LABELS]) if len(cells) > _LABELS else []
        if not classes or not set(classes) <= set(_CLASSES):
            raise InputError(
                f"{path.name}, line {number}: a row of QA-It has six cells, apart by tabs, "
                "and the last lists classes from 1 to 4."
            )
        sentences, places = _split(storable(cells[_TEXT]))
        if len(places) != len(classes):
            raise InputError(
                f"{path.name}, line {number}: {len(places)} of [[it]], but {len(classes)} classes."
            )
        named = zip(places, map(_CLASSES.get, classes), strict=True)
        labels = {at: label for at, label in named if label}
        texts.append(LabelledIts(Document.from_sentences(f"row {number}", sentences), labels))
    return [text for text in texts if text.labels]


def _unquoted(cell: str) -> str:
    """As a spreadsheet saves a cell with a comma or a quote. QA-It's own quotes stand apart."""
    is_quoted = re.fullmatch(r'"(?:[^"]|"")*"', cell) and not cell.startswith('" ')
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _split(text: str) -> tuple[list[list[str]], list[int]]:
    """The sentences, and the places of the marked words."""
    sentences: list[list[str]] = [[]]
    places, count = [], 0
    for word in _MARKED.sub(r" \g<0> ", text).split():
        has_ended = sentences[-1] and _ENDING.fullmatch(sentences[-1][-1])
        if word == _ANSWER or (has_ended and not _ENDING.fullmatch(word)):
            sentences.append([])
        if word == _ANSWER:
            continue
        if marked := _MARKED.fullmatch(word):
            places.append(count)
        sentences[-1].append(marked[1] if marked else word)
        count += 1
    return sentences, places
