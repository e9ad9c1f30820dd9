"""Writes files so that each is whole or untouched, and replaces none that holds anybody's work.

A file is known to hold none only if it is, byte for byte, one that this program wrote. A list of
their sizes and checksums is kept in the user's own folder.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from pronoun_studio.runtime.crashes import APP_NAME
from pronoun_studio.runtime.errors import OutputError, UnconfirmedError
from pronoun_studio.runtime.temporary import UNPUBLISHED, draft_beside, publish, transient


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the target's place only if the block succeeds."""
    check_place(target)
    final = target.resolve()
    try:
        with transient(draft_beside(final)) as draft:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(final)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        # Windows does not replace a file that is open, in Excel for instance.
        is_open = isinstance(error, PermissionError) and error.filename2
        remedy = "Close it in any other program," if is_open else "Free some space"
        raise OutputError(
            f"Cannot write {target}: {reason}. Nothing was changed. "
            f"{remedy} or choose another place."
        ) from error


@contextmanager
def adding_together(folder: Path) -> Iterator[Callable[[str], Path]]:
    """Give a path to write to for each name. The folder gets all those files, or none of them.

    A new folder comes in one step. In an old one, the next start completes what a kill cut short.
    """
    is_new = not folder.exists()
    make_folder(folder.parent if is_new else folder)
    with transient(draft_beside(folder if is_new else folder / "files")) as drafts:
        make_folder(drafts)
        yield lambda name: drafts / f"{name}{UNPUBLISHED}"
        try:
            if is_new:
                for draft in list(drafts.iterdir()):
                    draft.rename(draft.with_suffix(""))
                drafts.rename(folder)
            else:
                publish(drafts)
        except OSError as error:
            raise OutputError(f"Cannot write in {folder}: {error.strerror}.") from error


def check_place(target: Path) -> None:
    """Raise if no file can be written there."""
    if target.is_dir():
        raise OutputError(f"{target} is a folder. Give a file name.")
    if not target.parent.is_dir():
        raise OutputError(f"The folder {target.parent} does not exist. Create it first.")
    if target.exists() and not target.is_file():
        raise OutputError(f"{target} is not a regular file. Give a file name.")
    if target.exists() and not is_writable(target):
        raise OutputError(f"{target} is read-only. Choose another name.")
    if not os.access(target.resolve().parent, os.W_OK):
        raise OutputError(f"The folder {target.parent} is read-only. Choose another place.")


def write_text(target: Path, text: str) -> None:
    """Replace a file with the text in one step, without asking whether it holds work."""
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def make_folder(path: str | os.PathLike[str]) -> Path:
    """Make a folder with its parents, unless it is there, and return its path."""
    folder = Path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    return folder


def is_writable(path: Path) -> bool:
    """Whether a file may be written. One that is marked read-only may not, even by root."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


class Outputs(ExitStack):
    """Files that take their places once all are whole, the last one drafted first."""

    def __init__(self, *, force: bool) -> None:
        super().__init__()
        self._force = force
        self._drafts: dict[Path, Path] = {}
        self._outdated: list[Path] = []

    def draft(self, path: Path) -> Path:
        """Where to write what is to become the file."""
        if path not in self._drafts:
            require_replaceable([path], force=self._force)
            self._drafts[path] = self.enter_context(replacing(path))
        return self._drafts[path]

    def outdate(self, path: Path) -> None:
        """Delete a file just before the new ones come, since it would misdescribe them."""
        require_replaceable([path], force=self._force)
        self._outdated.append(path)

    def make_folder(self, path: Path) -> None:
        """Make a folder for drafts, unless it is there. It goes again if they fail."""

        def take_back(failure: object, *_: object) -> None:
            if failure:
                with suppress(OSError):
                    path.rmdir()

        if not path.is_dir():
            make_folder(path)
            self.push(take_back)

    def __exit__(self, kind: Any, *failure: Any) -> bool:
        if kind is None:
            self.callback(self._prepare)
        return bool(super().__exit__(kind, *failure))

    def _prepare(self) -> None:
        with suppress(OSError):  # without the list, an output is asked about before it is replaced
            _ledger().parent.mkdir(parents=True, exist_ok=True)
            with _ledger().open("ab") as ledger:
                ledger.write(b"".join(map(_entry, self._drafts.values())))
        for path in filter(Path.is_file, self._outdated):
            path.unlink()


def write_output(path: Path, text: str, *, force: bool) -> None:
    """Write a text that a user asked for. Only `force` replaces a file that may hold work."""
    with Outputs(force=force) as files:
        files.draft(path).write_text(text, encoding="utf-8", newline="\n")


def require_replaceable(paths: Iterable[Path], *, force: bool = False) -> None:
    """Raise `UnconfirmedError` if any of the files may hold work, unless `force` is set.

    Call it before long work too, so that a refusal does not waste that.
    """
    if force:
        return
    taken = [p for p in paths if p.is_file() and p.stat().st_size and not is_own_output(p)]
    if taken:
        names = " and ".join(path.name for path in taken)
        exist, they_were, them = (
            ("exist", "they were", "them") if taken[1:] else ("exists", "it was", "it")
        )
        raise UnconfirmedError(
            f"{names} already {exist} and may hold someone’s work: {they_were} edited, or not "
            "exported on this computer.",
            f"replace {them}",
        )


def is_own_output(path: Path) -> bool:
    """Whether the file is an earlier output, unchanged."""
    with suppress(OSError):
        known = _ledger().read_bytes()
        # The size first, which spares reading a dump.
        return b"\n%d " % path.stat().st_size in known and _entry(path) in known
    return False


def _entry(path: Path) -> bytes:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        return f"\n{file.tell()} {digest}".encode()


def _ledger() -> Path:
    return platformdirs.user_state_path(APP_NAME, appauthor=False) / "outputs.txt"
