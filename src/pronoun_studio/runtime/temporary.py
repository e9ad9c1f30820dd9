"""Files that must not outlast the work on them, even if the process is killed.

Each has a note with its path in the user's own folder, and a lock beside the note. The system drops
a lock however its process ends, so a note whose lock is free names a leftover. One scratch folder
would not do: a draft must lie on its target's disk, to take its place in one step.
"""

import errno
import os
import re
import secrets
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

import platformdirs

from pronoun_studio.runtime.crashes import APP_NAME
from pronoun_studio.runtime.errors import OutputError

# Whatever a damaged note says, only these are deleted. openpyxl keeps a sheet in the last.
_OWN_NAME = re.compile(rf"\..+\.[0-9a-f]{{8}}\.part|{APP_NAME}-[0-9a-f]{{16}}|openpyxl\.\w+", re.S)
UNPUBLISHED = ".part"
_PUBLISHING = "publishing"
_SWEEP_SECONDS = 2
"""How long to wait for a lock, which another process may be trying in its `sweep`."""
_DAY = 24 * 60 * 60
_NOTE_DAYS = 90
"""How long a note waits for a file that is out of reach, on a drive that is unplugged perhaps."""


@contextmanager
def transient(path: Path) -> Iterator[Path]:
    """Whatever comes to be at the path is deleted after the block, or else by a later `sweep`."""
    note = _note_on(path)
    with ExitStack() as stack:
        with suppress(OSError):  # a home that cannot be written to must not stop the work
            stack.enter_context(_locked(note, wait=_SWEEP_SECONDS))
            note.write_bytes(os.fsencode(f"{_locker()}\0{path.resolve()}\0"))
        try:
            yield path
        finally:
            with suppress(OSError):  # the note stays, for another try
                _delete(path)
                note.unlink()


def draft_beside(target: Path) -> Path:
    """A hidden name on the same disk, of the shape that `sweep` knows."""
    return target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A `transient` folder in the temporary directory, which only its owner can read."""
    sweep()
    with transient(Path(tempfile.gettempdir(), f"{APP_NAME}-{secrets.token_hex(8)}")) as folder:
        try:
            folder.mkdir(mode=0o700)
        except OSError as error:
            raise _unusable(error) from error
        yield folder


@contextmanager
def needing_room() -> Iterator[None]:
    """Put this around writes to scratch space, so that a full disk is not blamed on a file."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise _unusable(error) from error


def _unusable(error: OSError) -> OutputError:
    return OutputError(
        f"Cannot work in the temporary folder {tempfile.gettempdir()}: {error.strerror}. "
        "Nothing was changed. Make room there, or name another folder in TMPDIR."
    )


def publish(drafts: Path) -> None:
    """Move a `transient` folder's files into its parent. Once begun, that is always completed."""
    (drafts / _PUBLISHING).touch()
    for draft in sorted(drafts.glob(f"*{UNPUBLISHED}")):
        final = drafts.with_name(draft.stem)
        if not (final.exists() and final.stat().st_size):
            draft.replace(final)


def sweep() -> None:
    """Delete what processes that have ended left behind. What fails is tried again next time."""
    notes = set()
    with suppress(OSError):
        notes = {path.with_suffix("") for path in _notes().iterdir()}
    for note in notes:
        with suppress(OSError), _locked(note):
            if _clear(note):
                note.unlink()


def is_in_use(path: Path) -> bool:
    """Whether a running process has it as a `transient`."""
    try:
        if (note := _note_on(path)).exists():
            with _locked(note):
                pass
    except OSError as error:
        return isinstance(error, TimeoutError)
    return False


def _clear(note: Path) -> bool:
    """Delete what the note names. Returns whether the note has served its purpose."""
    days = (time.time() - note.stat().st_mtime) / _DAY
    locker, _, rest = os.fsdecode(note.read_bytes()).partition("\0")
    path = Path(rest.partition("\0")[0])
    if not (rest.endswith("\0") and path.is_absolute() and _OWN_NAME.fullmatch(path.name)):
        return True
    if locker != _locker() and days < 1:
        return False
    return _delete(path) or days > _NOTE_DAYS


def _delete(path: Path) -> bool:
    """With any journal of SQLite's. Returns whether anything was there."""
    present = [file for file in (path, Path(f"{path}-journal")) if os.path.lexists(file)]
    for file in present:
        if file.is_dir() and not file.is_symlink():
            if (file / _PUBLISHING).exists():
                publish(file)
            shutil.rmtree(file)
        else:
            file.unlink()
    return bool(present)


@contextmanager
def _locked(note: Path, wait: float = 0) -> Iterator[None]:
    """Hold a note's lock. Raises `TimeoutError`, an `OSError`, if another has it for so long."""
    from filelock import FileLock  # slow to import, and most commands need no lock

    path = note.with_suffix(".lock")
    with FileLock(path, timeout=wait, thread_local=False):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows refuses while it is open, and filelock deletes it
                path.unlink()


def _locker() -> str:
    """Who can see our locks: neither a computer that shares the home, nor an earlier version."""
    return f"{socket.gethostname()} filelock"


def _note_on(path: Path) -> Path:
    return _notes() / blake2b(str(os.fsencode(path.resolve())).encode(), digest_size=8).hexdigest()


def _notes() -> Path:
    return platformdirs.user_state_path(APP_NAME, appauthor=False) / "in-progress"
