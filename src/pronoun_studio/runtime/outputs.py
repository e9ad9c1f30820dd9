"""Writes the files that a user asks for, and replaces none that holds anybody's work.

A file is known to hold none only if it is, byte for byte, one that this program wrote. A list of
their sizes and checksums is kept in the user's own folder.
"""

import hashlib
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import platformdirs

from pronoun_studio.runtime.atomic import replacing
from pronoun_studio.runtime.crashes import APP_NAME
from pronoun_studio.runtime.errors import UnconfirmedError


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

    def __exit__(self, kind: Any, *failure: Any) -> bool:
        if kind is None:
            self.callback(self._prepare)
        return bool(super().__exit__(kind, *failure))

    def _prepare(self) -> None:
        note_outputs(self._drafts.values())
        for path in filter(Path.is_file, self._outdated):
            path.unlink()


def write_output(path: Path, text: str, *, force: bool) -> None:
    with Outputs(force=force) as files:
        files.draft(path).write_text(text, encoding="utf-8", newline="\n")


def require_replaceable(paths: Iterable[Path], *, force: bool = False) -> None:
    """Ask this before long work too, so that a refusal does not waste it."""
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


def note_outputs(paths: Iterable[Path]) -> None:
    """Remember these files' content as this program's own."""
    with suppress(OSError):  # without the list, an output is only asked about before it is replaced
        _ledger().parent.mkdir(parents=True, exist_ok=True)
        with _ledger().open("ab") as ledger:
            ledger.write(b"".join(map(_entry, paths)))


def _entry(path: Path) -> bytes:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        return f"\n{file.tell()} {digest}".encode()


def _ledger() -> Path:
    return platformdirs.user_state_path(APP_NAME, appauthor=False) / "outputs.txt"
