"""Writes files so that each is either whole or untouched."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pronoun_studio.runtime.errors import OutputError
from pronoun_studio.runtime.temporary import UNPUBLISHED, publish, transient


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


def draft_beside(target: Path) -> Path:
    """A hidden name on the same disk, of the shape that `sweep` knows."""
    return target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")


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
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def make_folder(path: str | os.PathLike[str]) -> Path:
    """With its parents. One that exists is left as it is."""
    folder = Path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    return folder


def is_writable(path: Path) -> bool:
    """A file that was marked read-only counts as such even for root."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)
