"""What a file format is: its row in the table of formats, and where its writer puts files."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, Literal, TypeVar

from pronoun_studio.formats.conversion_warnings import Losses
from pronoun_studio.formats.input_file import InputFile
from pronoun_studio.runtime import installation
from pronoun_studio.runtime.child_process import run_apart
from pronoun_studio.runtime.outputs import Outputs
from pronoun_studio.runtime.progress import Cancelled, never, stop_if

T = TypeVar("T")
Reader = Callable[[InputFile, Losses], Iterable[Any]]
Lines = Iterable[tuple[int, str]]
"""Each with its number."""

Family = Literal["gold", "labels", "chains", "report"]
FAMILIES: dict[Family, str] = {
    "gold": "Gold data",
    "labels": "Labels, for another tool",
    "chains": "Coreference chains",
    "report": "A report",
}
"""What a format can hold, each with its title."""
_OF_ITEMS = ("task", "round", "context", "mask_names", "people")
_FAMILY_OPTIONS: dict[Family, set[str]] = {
    "gold": {*_OF_ITEMS, "annotator_labels", "splits", "ids_only", "provenance"},
    "labels": {*_OF_ITEMS, "annotator", "blank"},
    "chains": {"annotator", "splits", "ids_only", "card", "mask_names", "people"},
    "report": {"task"},
}
CARD, CONFIG, PEOPLE = ".card.md", ".config.xml", ".people.json"
"""How the names of the files beside an export end."""


class Fit(IntEnum):
    """How well a file fits a format. The best fit reads it."""

    NO = 0
    TEXT = 1
    """The format could read its text, but it shows no chains or labels."""
    POSSIBLE = 2
    """It may also be a file of posts to mine."""
    LIKELY = 3
    SURE = 4


@dataclass
class Destination:
    """Where a writer puts its files. None takes its place until all are whole."""

    path: Path
    outputs: Outputs
    losses: Losses = field(default_factory=Losses)
    """Counts what the format cannot hold."""
    cancelled: Cancelled = never
    card: Path | None = None
    config: Path | None = None
    """A writer that makes a data card or a labelling config names it here."""

    def draft(self, path: Path | None = None) -> Path:
        """The temporary file to write, which is to become the export, or else `path`."""
        return self.outputs.draft(path or self.path)

    def write_lines(self, lines: Iterable[str], path: Path | None = None) -> None:
        """Write lines of UTF-8 to the export, or else to `path`."""
        with self.draft(path).open("w", encoding="utf-8", newline="\n") as file:
            for line in lines:
                self.stop_if_cancelled()
                file.write(line + "\n")

    def stop_if_cancelled(self) -> None:
        """Raise `CancelledError` if the export is no longer wanted."""
        stop_if(self.cancelled, "The export was cancelled, and nothing was written.")


@dataclass(frozen=True)
class Format:
    """A file format that can be written, read, or both. What it `holds` decides its data:

    | holds  | `write` is given   | `read` yields                    |
    | gold   | `rows.GoldData`    | nothing: "table" reads gold back |
    | labels | `items.LabelData`  | `items.LabelItem`                |
    | chains | each `Document`    | (line number, `Document`)        |
    | report | `report.Report`    | nothing                          |

    Every command may load the table, so these functions import slow libraries when called.
    """

    name: str
    holds: Family
    title: str
    suffixes: tuple[str, ...]
    """The first is the one to write. A folder has none."""
    description: str = ""
    write: Callable[[Any, Destination], None] | None = None
    read: Reader | None = None
    recognise: Callable[[InputFile], Fit] = lambda file: Fit.NO
    """The test of a file's content, which a format with a reader needs."""
    takes: tuple[str, ...] = ()
    """The export options that it takes beyond those of its family."""
    implies: tuple[str, ...] = ()
    """The export options that are always on."""
    aliases: tuple[str, ...] = ()
    other_files: Callable[[Path, Sequence[str]], list[Path]] = lambda path, tasks: []
    """What else an export to that path may replace, given the project's tasks."""
    is_table: bool = False
    """Labels come in rows and not by post. A row can mark a label as not independent."""
    libraries: tuple[str, ...] = ()
    """Heavy modules that its reader of chains imports. The window has a child process read."""

    @property
    def suffix(self) -> str:
        """The extension to write. Empty for a folder."""
        return self.suffixes[0] if self.suffixes else ""

    @property
    def options(self) -> set[str]:
        """The names of all the `ExportOptions` that make a difference to it."""
        own = {*_FAMILY_OPTIONS[self.holds], *self.takes, *self.implies}
        own |= {"provenance"} if self.is_table else set()
        own -= {"context"} if "ids_only" in self.implies else set()
        return {*own, "include_deleted", "pseudonyms"}


def line_writer(write: Callable[[T, Losses], Iterable[str]]) -> Callable[[T, Destination], None]:
    """A format's writer, from a function that gives the file's lines."""
    return lambda data, out: out.write_lines(write(data, out.losses))


def line_reader(parse: Callable[[Lines, str, Losses], Iterable[T]]) -> Reader:
    """A format's reader, from a function that takes the file's numbered lines and its stem."""

    def read(file: InputFile, losses: Losses) -> Iterable[T]:
        with file.lines() as lines:
            yield from parse(lines, file.stem, losses)

    return read


def beside(path: Path, ending: str) -> Path:
    """The file whose name is that of `path` and then `ending`."""
    return path.with_name(path.name + ending)


def run_with(libraries: Sequence[str], suffix: str, work: Callable[[], T]) -> T:
    """Do work on a type of file without loading its `libraries` into the window's process."""
    installation.require(f"A {suffix} file", libraries)
    # A script needs no child, and could not spawn one without a guard around its own code.
    if "PySide6" not in sys.modules or all(name in sys.modules for name in libraries):
        return work()
    return run_apart(work, ", ".join(installation.MODEL_LIBRARIES.get(n, n) for n in libraries))
