"""Files that must not outlast the work on them, even if the process is killed.

Each has a note in the user's own folder, which its process keeps locked. The system drops the lock
however the process ends, so a note that can be locked names a leftover.
"""

import errno
import os
import re
import secrets
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

import platformdirs

from pronoun_studio.runtime.crashes import APP_NAME
from pronoun_studio.runtime.errors import OutputError

# Whatever a damaged note says, only these are deleted. openpyxl spools a sheet into the last.
_OWN_NAME = re.compile(rf"\..+\.[0-9a-f]{{8}}\.part|{APP_NAME}-[0-9a-f]{{16}}|openpyxl\.\w+", re.S)
UNPUBLISHED = ".part"
_PUBLISHING = "publishing"
_DAY = 24 * 60 * 60
_NOTE_DAYS = 90
"""How long a note waits for a file that is out of reach, on a drive that is unplugged perhaps."""


@contextmanager
def transient(path: Path) -> Iterator[Path]:
    """Whatever comes to be at the path is deleted after the block, or else by a later `sweep`."""
    note = _note_on(path)
    with ExitStack() as stack:
        with suppress(OSError):  # a home that cannot be written to must not stop the work
            note.parent.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(note.open("xb", buffering=0))
            _lock(file)  # before it has content, since `sweep` leaves an empty note unlocked
            file.write(os.fsencode(f"{socket.gethostname()}\0{path.resolve()}\0"))
        try:
            yield path
        finally:
            with suppress(OSError):  # the note stays, for another try
                _delete(path)
                stack.close()
                note.unlink()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """In the temporary directory, and for its owner's eyes only."""
    sweep()
    with transient(Path(tempfile.gettempdir(), f"{APP_NAME}-{secrets.token_hex(8)}")) as folder:
        try:
            folder.mkdir(mode=0o700)
        except OSError as error:
            raise _unusable(error) from error
        yield folder


@contextmanager
def needing_room() -> Iterator[None]:
    """Around writes to the temporary directory, so that a lack of room is not blamed on a file."""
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
    notes = []
    with suppress(OSError):
        notes = list(_notes().iterdir())
    for note in notes:
        with suppress(OSError):
            status = note.stat()
            days = (time.time() - status.st_mtime) / _DAY
            if (status.st_size and _clear(note, days)) or (not status.st_size and days > 1):
                note.unlink()


def is_in_use(path: Path) -> bool:
    """Whether a running process has it as a `transient`."""
    with suppress(OSError), _note_on(path).open("rb+", buffering=0) as file:
        try:
            _lock(file)
        except (BlockingIOError, PermissionError):
            return True
    return False


def _clear(note: Path, days: float) -> bool:
    """Whether the note has served its purpose. Raises OSError while its process lives."""
    with note.open("rb+", buffering=0) as file:
        _lock(file)
        host, _, rest = os.fsdecode(file.read()).partition("\0")
        path = Path(rest.partition("\0")[0])
        if not (rest.endswith("\0") and path.is_absolute() and _OWN_NAME.fullmatch(path.name)):
            return True
        # Computers can share a home without seeing each other's locks.
        if host != socket.gethostname() and days < 1:
            return False
        return _delete(path) or days > _NOTE_DAYS


def _delete(path: Path) -> bool:
    """With any journal of SQLite's. Returns whether anything was there."""
    found = [one for one in (path, Path(f"{path}-journal")) if os.path.lexists(one)]
    for one in found:
        if one.is_dir() and not one.is_symlink():
            if (one / _PUBLISHING).exists():
                publish(one)
            shutil.rmtree(one)
        else:
            one.unlink()
    return bool(found)


def _lock(file: BinaryIO) -> None:
    """Until the file is closed. Raises OSError if another handle has the lock."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _note_on(path: Path) -> Path:
    return _notes() / blake2b(str(os.fsencode(path.resolve())).encode(), digest_size=8).hexdigest()


def _notes() -> Path:
    return platformdirs.user_state_path(APP_NAME, appauthor=False) / "in-progress"
