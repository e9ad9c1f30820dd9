"""How long an annotator is at work on one match."""

import time

_LONGEST = 120.0
"""Seconds. Whoever takes longer at a stretch has most likely left the desk."""


class ActiveClock:
    """A stopwatch that the page pauses while it is out of sight or in the background."""

    def __init__(self) -> None:
        self._before, self._since = 0.0, time.monotonic()
        self._is_running = True

    @property
    def seconds(self) -> float:
        """The active time since the last `reset`."""
        stretch = min(time.monotonic() - self._since, _LONGEST) if self._is_running else 0
        return round(self._before + stretch, 2)

    def reset(self) -> None:
        """Start again from nothing."""
        self._before, self._since = 0.0, time.monotonic()

    def set_running(self, is_running: bool) -> None:
        """Pause, or go on."""
        self._before, self._since, self._is_running = self.seconds, time.monotonic(), is_running
