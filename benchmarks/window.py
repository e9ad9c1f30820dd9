"""Times the window on a project that `project.py` built. That script runs this one."""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from pronoun_studio.gui.app import create_application
from pronoun_studio.gui.preferences import Preferences
from pronoun_studio.gui.window import MainWindow

KEY_PRESSES, SCROLLS = 500, 200
SEARCH = "pronoun"


class PaintCounter(QObject):
    count = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.count += event.type() == QEvent.Type.Paint
        return False


def wait(done: Callable[[], object]) -> float:
    """Returns the longest time, in milliseconds, for which the window did not answer."""
    longest, last = 0.0, time.perf_counter()
    while not done():
        QApplication.processEvents()
        time.sleep(0.0002)
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
    return longest * 1000


def rest(seconds: float) -> None:
    end = time.perf_counter() + seconds
    wait(lambda: time.perf_counter() > end)


def until_painted(widget: QWidget, action: Callable[[], object]) -> float:
    paints = PaintCounter()
    widget.installEventFilter(paints)
    started = time.perf_counter()
    action()
    wait(lambda: paints.count)
    milliseconds = (time.perf_counter() - started) * 1000
    widget.removeEventFilter(paints)
    return milliseconds


def report(name: str, times: list[float]) -> None:
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"{name}: median {median:.1f} ms, p95 {p95:.1f} ms, worst {max(times):.0f} ms")


def time_filling(name: str, action: Callable[[], object], done: Callable[[], object]) -> None:
    started = time.perf_counter()
    action()
    stall = max((time.perf_counter() - started) * 1000, wait(done))
    print(f"{name}: {time.perf_counter() - started:.2f} s, longest stall {stall:.0f} ms")


def time_labelling(window: MainWindow) -> None:
    """From the first moment, so the live kappa is being worked out during the first presses."""
    page, times, seen = window.studio.label, [], set()
    window.activateWindow()
    wait(window.isActiveWindow)
    for _ in range(KEY_PRESSES):
        seen.add(page.match)
        times.append(
            until_painted(
                page.view.passage.viewport(),
                lambda: QTest.keyClick(window.windowHandle(), Qt.Key.Key_1),
            )
        )
        rest(0.03)
    assert len(seen) == KEY_PRESSES
    report("key press to saved and next item painted", times)


def time_pages(window: MainWindow) -> None:
    studio = window.studio
    wait(lambda: studio.workspace.runner.idle)
    time_filling(
        "Corpus page", lambda: studio.show_page("Corpus"), lambda: studio.corpus.table.matches.rows
    )
    page, chance = studio.corpus, random.Random(0)
    wait(lambda: not page.plot.image.isNull())
    bar = page.table.verticalScrollBar()
    for name, move in (
        ("scroll by a wheel step", lambda: bar.setValue(bar.value() + 3)),
        ("jump anywhere in the list", lambda: bar.setValue(chance.randrange(bar.maximum()))),
    ):
        report(name, [until_painted(page.table.viewport(), move) for _ in range(SCROLLS)])

    everything = len(page.table.matches.rows)
    time_filling(
        "search, with the pause for typing",
        lambda: page.search.setText(SEARCH),
        lambda: len(page.table.matches.rows) < everything,
    )
    rest(0.1)
    wait(lambda: studio.workspace.runner.idle)
    time_filling(
        "Agreement page",
        lambda: studio.show_page("Agreement"),
        lambda: studio.agreement.scores.report,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    options = parser.parse_args()
    _application = create_application()
    Preferences().set("content-note", "seen")
    Preferences().set("models/suggests", "no")
    window = MainWindow()
    window.show()
    window.open_project(options.project, "Timer")
    page = window.studio.label
    until_painted(page.view.passage.viewport(), lambda: wait(lambda: page.match))
    window.studio.work.backup_timer.stop()
    time_labelling(window)
    time_pages(window)
    window.close()


if __name__ == "__main__":
    main()
