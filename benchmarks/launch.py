"""Runs `pronoun-studio open PROJECT`, and quits once the first item is painted.

    python benchmarks/launch.py PROJECT

`project.py` times this script. It goes through the real entry point, of whichever checkout is on
PYTHONPATH.
"""

import os
import sys

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

from pronoun_studio.__main__ import main


class QuitOnFirstItem(QObject):
    def __init__(self, page: QObject) -> None:
        super().__init__(page)
        page.view.passage.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self.parent().match:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False


def watch_and_run(application: QApplication) -> int:
    (window,) = (top for top in application.topLevelWidgets() if isinstance(top, QMainWindow))
    QuitOnFirstItem(window.studio.label)
    return run_events()


if __name__ == "__main__":
    run_events, QApplication.exec = QApplication.exec, watch_and_run
    sys.argv[1:] = ["open", sys.argv[1], "--annotator", "Timer"]
    main()
