"""A wait that cannot be cut short, during which the window still draws itself."""

from concurrent.futures import Future, wait
from typing import TypeVar

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from pronoun_studio.gui.widgets import basics as ui

T = TypeVar("T")


class Waiting(QDialog):
    """A modal notice with a busy bar."""

    def __init__(self, parent: QWidget, title: str, message: str) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle(title)
        self.setAccessibleDescription(message)
        self.setMinimumWidth(420)
        bar = ui.bar(title)
        bar.setRange(0, 0)
        self.setLayout(ui.padded(ui.column(ui.text(message, wrap=True), bar, spacing=14), 20, 20))

    def until(self, future: Future[T]) -> T:
        """Returns the result of work on another thread, or raises what that raised."""
        self.show()
        while not wait([future], 0.02).done:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        self.accept()
        self.deleteLater()
        return future.result()

    def reject(self) -> None:
        """Ignore Esc: the notice goes when the work is done."""
