"""Starts the application."""

import ctypes
import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from pronoun_studio.gui.dialogs.messages import show_error
from pronoun_studio.gui.window import MainWindow
from pronoun_studio.runtime.crashes import APP_NAME
from pronoun_studio.runtime.installation import is_bundle
from pronoun_studio.runtime.resources import resource


class FileOpener(QObject):
    """macOS passes a double-clicked file as an event to the application, not as an argument."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Open the project that an event names."""
        if isinstance(event, QFileOpenEvent) and event.file():
            self._window.open_project(Path(event.file()))
            return True
        return False


def create_application() -> QApplication:
    """Make Qt's application object, with the program's name and icon."""
    if sys.platform == "win32" and not is_bundle():  # or the taskbar would show Python's icon
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APP_NAME)
    application = QApplication([APP_NAME])
    application.setApplicationDisplayName("Pronoun Studio")
    application.setDesktopFileName(APP_NAME)  # Wayland takes the icon from the launcher entry
    application.setWindowIcon(QIcon(str(resource("icon.svg"))))
    # A key press waits this long for the interpreter, at each query, while a job thread is busy.
    sys.setswitchinterval(0.0005)
    return application


def run(project: Path | None, annotator: str | None, *, demo: bool) -> int:
    """Show the window, on a project or the demo if asked, and return the exit code."""
    application = create_application()
    window = MainWindow()

    def on_crash(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        show_error(window, error)

    sys.excepthook = on_crash
    # Every step is on disk already, so Ctrl+C in the terminal may simply end the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "darwin":  # elsewhere the filter would only slow every event down
        application.installEventFilter(FileOpener(window))
    window.show()
    if demo:
        window.open_demo()
    elif project and (error := window.open_project(project, annotator)):
        print(f"Error: {error}", file=sys.stderr, flush=True)
    return application.exec()
