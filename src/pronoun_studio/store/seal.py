"""Remembers that a large project file is sound, so that it is not checked at every opening.

The seal is a digest of the file's identity, size and times, kept in the user's cache. A save renews
an unbroken seal. A change by any other means breaks it, and the whole file is then checked again.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import platformdirs

from pronoun_studio.domain.ids import content_id
from pronoun_studio.runtime.crashes import APP_NAME

LARGE = 32_000_000
"""Bytes. A smaller file is checked in under a tenth of a second, and gets no seal."""


class Seal:
    def __init__(self, project: Path) -> None:
        self._project = project

    @property
    def holds(self) -> bool:
        with suppress(OSError):
            return self._is_large and self._path.read_bytes() == self._digest()
        return False

    @property
    def is_wanted(self) -> bool:
        """Whether opening the file will take a long check."""
        with suppress(OSError):
            return self._is_large and not self.holds
        return False

    def renew(self) -> None:
        with suppress(OSError):  # without one, the file is only checked more often
            if self._is_large:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.touch()
                with self._path.open("r+b") as file:  # in place: ext4 flushes a truncated file
                    file.write(self._digest())

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Around a change that SQLite makes, which leaves a sound file sound."""
        held = self.holds
        yield
        if held:
            self.renew()

    @property
    def _is_large(self) -> bool:
        return self._project.stat().st_size >= LARGE

    @cached_property
    def _path(self) -> Path:
        name = content_id(os.fsencode(self._project.resolve()))
        return platformdirs.user_cache_path(APP_NAME, appauthor=False) / "sound-projects" / name

    def _digest(self) -> bytes:
        facts = self._project.stat()
        return content_id(
            facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
        ).encode()
