"""Keeps Python's cycle collector on the window's thread."""

import gc

from PySide6.QtCore import QObject, QTimer

_MILLISECONDS = 500


class Collector(QTimer):
    """Runs the cycle collector from a timer, in place of Python's own schedule.

    Python collects on any thread, and would there destroy Qt objects that belong to the window's.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=_MILLISECONDS)
        self.timeout.connect(collect_if_due)
        gc.disable()
        self.start()

    def hand_back(self) -> None:
        """Let Python collect by itself again. Call it once the jobs have ended."""
        self.stop()
        gc.enable()


def collect_if_due() -> None:
    """Collect the oldest generation that has passed its threshold, and the younger ones."""
    counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
    if due := [generation for generation, (count, most) in enumerate(counts) if count > most]:
        gc.collect(max(due))
