"""How long work reports its progress, and learns that it was cancelled."""

from collections.abc import Callable
from dataclasses import dataclass

from pronoun_studio.runtime.errors import CancelledError
from pronoun_studio.runtime.wording import counted, describe_bytes, describe_seconds


@dataclass(frozen=True, slots=True)
class Progress:
    """What long work is doing, and how far it has come. `str()` gives a line to show."""

    what: str
    done: int = 0
    total: int = 0
    """0 where there is no telling."""
    is_download: bool = False
    """If so, `done` and `total` count bytes."""
    elapsed: float = 0
    """Seconds."""
    matches: int | None = None
    """How many were found so far in files of posts, whose bytes `done` and `total` then count."""

    @property
    def seconds_left(self) -> float | None:
        """An estimate of the time still needed, or None until there is enough to go on."""
        if self.done <= 0 or self.elapsed < 0.5:
            return None
        return self.elapsed * max(self.total - self.done, 0) / self.done

    def __str__(self) -> str:
        if self.matches is None and not self.total:
            return f"{self.what}…"
        if self.matches is None and not self.is_download:
            return f"{self.what}: {self.done / self.total:.0%}"
        parts = [f"{self.what}: {describe_bytes(self.done)} of {describe_bytes(self.total)}"]
        if self.matches is not None:
            parts.append(counted(self.matches, "match"))
        if self.seconds_left is not None:
            parts.append(f"{describe_seconds(self.seconds_left)} left")
        return " · ".join(parts)


RESTARTING = Progress("The model process stopped. Starting it again")

OnProgress = Callable[[Progress], None]
"""It may raise, to stop the work."""
Cancelled = Callable[[], bool]


def unreported(progress: Progress) -> None:
    """The `on_progress` of a caller who does not watch."""


def never() -> bool:
    """The `cancelled` of a caller who does not cancel."""
    return False


def stop_if(cancelled: Cancelled, message: str = "Cancelled.") -> None:
    """Raise `CancelledError` with the message if `cancelled()` is true."""
    if cancelled():
        raise CancelledError(message)
