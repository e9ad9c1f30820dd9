"""Reads chains and labels from files. One sniffer asks the table which format a file is in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.text import storable
from pronoun_studio.formats.archives import members
from pronoun_studio.formats.chains.brackets import LineError
from pronoun_studio.formats.chains.offsets import reference_in
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.input_file import JSON_SUFFIXES, InputFile
from pronoun_studio.formats.interface import Fit, Format, run_with
from pronoun_studio.formats.labels.items import LabelItem
from pronoun_studio.formats.registry import FORMATS, readable
from pronoun_studio.formats.streams import describe_encoding, files_in, inner_suffix
from pronoun_studio.runtime.errors import InputError

LOST_CHARACTERS = Loss("file", "Found bytes that the encoding lacks in {}. Is --encoding needed?")
NO_LABELS = Loss("file", "Found no labels in {}.")

Placed = tuple[str, Document]
"""A document, after the file and line where it begins."""


@dataclass(frozen=True)
class LabelFile:
    """The labels of one file, and the format that they came in."""

    format: Format
    items: list[LabelItem]


def sniff(file: InputFile, formats: Iterable[Format], least: Fit = Fit.POSSIBLE) -> Format | None:
    """The first of the formats that the file fits best, or None if no fit reaches `least`."""
    best, best_fit = None, least - 1
    for form in formats:
        if (fit := form.recognise(file)) > best_fit:
            best, best_fit = form, fit
        if fit == Fit.SURE:
            break
    return best


def read_documents(path: Path, losses: Losses, *, predicted: bool = False) -> list[Document]:
    """The documents of a file or a folder, with or without chains. Plain text is one document.

    With `predicted`, a record that has both gold chains and a system's gives the system's.
    """
    documents: list[Document] = []
    heavy: dict[str, list[InputFile]] = {}
    for file in (InputFile(each, predicted=predicted) for each in _document_files(path)):
        if not (form := sniff(file, readable("chains"), Fit.TEXT)):
            documents.append(_plain_text(file))
        elif form.libraries:  # read together, since each child process takes seconds to start
            heavy.setdefault(form.name, []).append(file)
        else:
            documents += (document for _, document in read_chains(form, [file], losses))
    for name, files in heavy.items():
        documents += (document for _, document in read_chains(FORMATS[name], files, losses))
    return documents


def read_chains(
    form: Format, files: Sequence[InputFile], losses: Losses, *, ids_only: bool = False
) -> list[Placed]:
    """The documents of files that are in a format for chains, which are `ids_only` or have text."""
    placed, lost = run_with(form.libraries, form.suffix, partial(_read_chains, form.name, files))
    losses.update(lost)
    for where, document in placed:
        if ids_only and not reference_in(document):
            raise InputError(f"{where}: this is not an ids-only export, whose words are offsets.")
        if not ids_only and reference_in(document):
            raise InputError(
                f"{where}: it has no text. Fill that in from a dump first (rehydrate)."
            )
    return placed


def read_labels(form: Format | None, file: InputFile, losses: Losses) -> LabelFile | None:
    """The labels of a file that `sniff` found to be in `form`, or in none. None if it has none.

    A zip is read as one file, since doccano's download has a file in it for each annotator.
    """
    if form and form.read and not file.is_archive:
        labels = LabelFile(form, list(form.read(file, losses)))
        losses.add(NO_LABELS, file.path.name, not labels.items)
        _note_reading(file, losses)
        return labels
    if not file.is_archive:
        if file.fault:
            raise file.fault
        return None
    zipped = ((form or sniff(member, readable("labels")), member) for member in json_members(file))
    parts = [part for member in zipped if (part := read_labels(*member, losses))]
    return LabelFile(parts[0].format, [i for part in parts for i in part.items]) if parts else None


def json_members(file: InputFile) -> Iterator[InputFile]:
    """The files of JSON in a zip."""
    with file.open() as stream:
        paths = (path for path in members(stream) or () if path.suffix in JSON_SUFFIXES)
        yield from (InputFile(path, file.encoding, attributes=file.attributes) for path in paths)


def _note_reading(file: InputFile, losses: Losses) -> None:
    if encoding := file.report.encoding:
        losses.add(Loss("file", f"Read {{}} as {describe_encoding(encoding)}."), file.path.name)
    losses.add(LOST_CHARACTERS, file.path.name, bool(file.report.notes))


def _read_chains(name: str, files: Sequence[InputFile]) -> tuple[list[Placed], Losses]:
    """Takes the format's name, which a child process can look up."""
    placed, losses, read = list[Placed](), Losses(), FORMATS[name].read
    assert read
    for file in files:
        name, lost = file.path.name, Losses()
        try:
            placed += ((f"{name}, line {n}" if n else name, d) for n, d in read(file, lost))
        except LineError as error:
            raise InputError(f"{name}, line {error.number}: {error}") from error
        losses.update(lost, name)
        _note_reading(file, losses)
    return placed, losses


def _document_files(path: Path) -> list[Path]:
    """Beside annotated files, a .txt is a licence or a note."""
    if not path.is_dir():
        return [path]
    visible, suffixes = files_in(path), [s for form in readable("chains") for s in form.suffixes]
    # OntoNotes' files end in .v4_gold_conll and the like.
    endings = tuple(suffix.lstrip(".") for suffix in suffixes)
    files = [file for file in visible if inner_suffix(file).endswith(endings) or _is_webanno(file)]
    if not (files := files or [file for file in visible if inner_suffix(file) == ".txt"]):
        raise InputError(f"{path} holds no {', '.join(suffixes)} or .txt files.")
    return files


def _is_webanno(path: Path) -> bool:
    return inner_suffix(path) == ".tsv" and bool(FORMATS["webanno"].recognise(InputFile(path)))


def _plain_text(file: InputFile) -> Document:
    file.require_text()
    with file.open() as stream:
        return Document(file.stem, storable(stream.text("too long for one document. Split it.")))
