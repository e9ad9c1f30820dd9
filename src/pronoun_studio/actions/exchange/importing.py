"""Importing chains or labels from any format that is known, told apart by content."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from pronoun_studio.actions.chains import ChainImport, import_chains, read_chains
from pronoun_studio.actions.exchange.labels_in import ImportOptions, LabelImport, import_labels
from pronoun_studio.actions.projects import (
    PathLike,
    Paths,
    as_paths,
    change_or_create,
    check_project,
    open_project,
)
from pronoun_studio.domain.documents import Document, in_order
from pronoun_studio.formats import reading
from pronoun_studio.formats.chains.brackets import note_shared_spans
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.input_file import InputFile
from pronoun_studio.formats.interface import Fit, Format
from pronoun_studio.formats.reading import LabelFile, Placed, json_members, sniff
from pronoun_studio.formats.registry import choose_reader, describe_readable, readable
from pronoun_studio.formats.rows import attribute_columns
from pronoun_studio.formats.streams import files_in, inner_suffix
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Cancelled, never, stop_if
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project, is_database
from pronoun_studio.tasks import TASKS

PASSED_OVER = Loss("file", "Passed over {} with neither chains nor labels.")
REMOVED = Loss("document", "Left out {} removed at the author’s request.")

_CANCELLED = "The import was cancelled, and nothing was changed."
_QUICK_BYTES = 2**20


@dataclass
class ImportResult:
    """What an import added, or after a dry run would add, and the `formats` that it read."""

    formats: list[str] = field(default_factory=list)
    chains: ChainImport | None = None
    labels: LabelImport | None = None
    losses: Losses = field(default_factory=Losses)
    dry_run: bool = False

    @property
    def warnings(self) -> list[str]:
        """What the files hold that a project cannot."""
        return self.losses.messages

    @property
    def summary(self) -> str:
        """What was done, or after a dry run what would be."""
        add, replace = ("Will add", "To replace") if self.dry_run else ("Added", "Replaced")
        totals = self._totals()
        added, whose = [], []
        if chains := self.chains:
            owner = f"{chains.annotator}’s" if chains.annotator else "gold"
            added.append(f"{counted(chains.added, 'document')} with {owner} chains")
        if labels := self.labels:
            added.append(f"{counted(labels.added, 'label')} and {counted(labels.matches, 'match')}")
            whose = [
                f"{count:,} by {who}" if who else f"{count:,} as gold"
                for who, count in labels.by_annotator.items()
            ]
        details = {
            replace: f"{totals['replaced']:,}",
            "Already here": f"{totals['unchanged']:,}",
            "Labels read": ", ".join(whose) or "0",
        }
        return f"{add} {', '.join(added)}." + "".join(
            f" {name}: {value}." for name, value in details.items() if value != "0"
        )

    def as_dict(self) -> dict[str, object]:
        """The JSON of `import`. `added`, `replaced` and `unchanged` count documents and labels."""
        labels = self.labels or LabelImport()
        return self._totals() | {
            "documents": self.chains.added if self.chains else 0,
            "labels": labels.added,
            "matches": labels.matches,
            "annotators": {name: count for name, count in labels.by_annotator.items() if name},
            "formats": self.formats,
            "dry_run": self.dry_run,
            "warnings": self.warnings,
        }

    def _totals(self) -> dict[str, int]:
        parts = [part for part in (self.chains, self.labels) if part]
        return {n: sum(getattr(p, n) for p in parts) for n in ("added", "replaced", "unchanged")}


def import_files(
    project: Project | PathLike,
    paths: Paths,
    options: ImportOptions | None = None,
    *,
    dry_run: bool = False,
    cancelled: Cancelled = never,
) -> ImportResult:
    """Bring the chains or labels in `paths`, files or folders, into `project`: all or nothing.

    `project` is an open project or a path, and a free path becomes a new project. `options` say
    whose work it is and how its names map. Importing twice adds nothing. With `dry_run`, the result
    says what would happen. Neither that nor a true `cancelled()` changes anything.
    """
    options, losses = options or ImportOptions(), Losses()
    own = project.path if isinstance(project, Project) else Path(project)
    contents = _Contents(options, _attributes(project), losses, cancelled)
    for path in as_paths(paths):
        if path.exists() and own.exists() and path.samefile(own):
            raise InputError(f"{path.name} is the project itself. Give a file to import.")
        contents.read(path)
    documents, files = contents.documents, contents.files
    formats = ["chains"] if documents else []
    formats += dict.fromkeys(file.format.name for file in files)

    def take(opened: Project) -> ImportResult:
        result = ImportResult(formats, losses=deepcopy(losses), dry_run=dry_run)
        with suppress(_DryRunError), opened.transaction():
            if documents:
                kept = [d for d in documents if not opened.markers.covers_document(None, d.text)]
                result.losses.add(REMOVED, count=len(documents) - len(kept))
                for document in kept:
                    note_shared_spans(document, result.losses)
                result.chains = import_chains(
                    opened, kept, replace=options.replace, annotator=options.annotator
                )
            if files:
                result.labels = import_labels(opened, files, options, result.losses)
            stop_if(cancelled, _CANCELLED)
            if dry_run:
                raise _DryRunError
        return result

    if isinstance(project, Project):
        check_project(project)
        return take(project)
    return change_or_create(own, take, keep=not dry_run)


def _attributes(project: Project | PathLike) -> tuple[str, ...]:
    """Those of the project's tasks, and of the installed ones that an import may add."""
    if isinstance(project, Project):
        schemes = list(map(project.setup.scheme, project.setup.tasks()))
    elif Path(project).is_file() and is_database(Path(project)):
        with open_project(project) as opened:
            return _attributes(opened)
    else:
        schemes = []
    schemes += (task.scheme for task in TASKS)
    return attribute_columns(name for scheme in schemes for name in scheme.attributes)


def is_quick_to_try(paths: Sequence[Path]) -> bool:
    """Whether a dry run is worth the wait. A corpus of chains is slow, with nothing to map."""
    size = 0
    for file in chain.from_iterable(map(_candidates, paths)):
        if form := sniff(InputFile(file), readable("chains")):
            size += file.stat().st_size
            if form.libraries or size >= _QUICK_BYTES:
                return False
    return True


def is_for_import(path: PathLike) -> bool:
    """Whether a file is surely no dump of posts. A CSV file could be either."""
    path = Path(path)
    with suppress(InputError):
        if path.is_file() and not is_database(path):
            file = InputFile(path)
            files = json_members(file) if file.is_archive else [file]
            return any(sniff(each, readable("chains", "labels"), Fit.LIKELY) for each in files)
    return False


def _candidates(path: Path) -> list[Path]:
    """A file, or a folder's files without its licences and notes."""
    if not path.is_dir():
        return [path]
    return [file for file in files_in(path) if inner_suffix(file) not in (".txt", ".md", "")]


class _Contents:
    """What the files hold. All are read before the project is touched."""

    def __init__(
        self,
        options: ImportOptions,
        attributes: tuple[str, ...],
        losses: Losses,
        cancelled: Cancelled,
    ) -> None:
        self._named = choose_reader(options.format) if options.format else None
        self._encoding, self._attributes = options.encoding, attributes
        self.documents: list[Document] = []
        self.files: list[LabelFile] = []
        self._losses, self._cancelled = losses, cancelled
        self._first: dict[str, Placed] = {}
        """By key."""

    def read(self, path: Path) -> None:
        """Add what a file, a folder or another project holds."""
        stop_if(self._cancelled, _CANCELLED)
        if path.is_dir():
            self._read_folder(path)
        elif is_database(path):
            self._take([(path.name, d) for d in read_chains(path, losses=self._losses)], path)
        elif not self._read_file(path, self._named, with_labels=True):
            if not path.stat().st_size:
                raise InputError(f"{path.name} is empty.")
            raise InputError(
                f"{path.name} has no chains and no labels, judging from line 1 on. "
                f"{describe_readable()} A table needs an id or text column. "
                "Posts are mined instead."
            )

    def _read_folder(self, folder: Path) -> None:
        before = len(self.documents) + len(self.files)
        suffixes = {".zip", *(suffix for form in readable("labels") for suffix in form.suffixes)}
        for path in _candidates(folder):
            stop_if(self._cancelled, _CANCELLED)
            named = (
                self._named if self._named and inner_suffix(path) in self._named.suffixes else None
            )
            if not self._read_file(path, named, with_labels=inner_suffix(path) in suffixes):
                self._losses.add(PASSED_OVER, path.name)
        if before == len(self.documents) + len(self.files):
            raise InputError(f"The folder {folder} holds no chains and no labels.")

    def _read_file(self, path: Path, named: Format | None, *, with_labels: bool) -> bool:
        """Returns whether it is in any of the formats."""
        file = InputFile(path, self._encoding, attributes=self._attributes)
        formats = readable("chains", "labels") if with_labels else readable("chains")
        form = named or sniff(file, [self._named] if self._named else formats)
        if form and form.holds == "chains":
            self._take(reading.read_chains(form, [file], self._losses), path)
        elif with_labels and (labels := reading.read_labels(form, file, self._losses)):
            self.files.append(labels)
        else:
            return False
        return True

    def _take(self, placed: Sequence[Placed], path: Path) -> None:
        if not placed:
            raise InputError(f"{path.name} holds no documents.")
        for where, document in placed:
            named = f"{where}: “{document.key[:60]}”"
            if document.chains is None:
                raise InputError(
                    f"{named} has no chains. CoNLL-U needs Entity marks, JSON “sentences” with "
                    "“clusters”, and a DocBin coref_clusters span groups."
                )
            if not document.words:
                raise InputError(f"{named} has no words.")
            place, first = self._first.setdefault(document.key, (where, document))
            if first is not document and _content(first) != _content(document):
                raise InputError(f"{named} is also another document’s name ({place}). Rename one.")
            self.documents.append(document)


def _content(document: Document) -> object:
    return document.words, in_order(document.chains or ())


class _DryRunError(Exception):
    """Rolls the transaction back."""
