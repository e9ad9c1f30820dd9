"""The last resort for errors that nobody foresaw."""

import traceback
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from pronoun_studio import __version__

APP_NAME = "pronoun-studio"


def log_path() -> Path:
    """The file that tracebacks are written to."""
    return platformdirs.user_log_path(APP_NAME, appauthor=False) / "errors.log"


def log_crash(error: BaseException) -> str:
    """Write the traceback to the log, and return what to tell the user."""
    said = (
        f"Something went wrong inside Pronoun Studio ({type(error).__name__}). Saved work is safe."
    )
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        with log_path().open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(f"\n{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC, version {__version__}\n")
            traceback.print_exception(error, file=log)
    except OSError:
        return f"{said} The log could not be written. The error was: {error}"
    return f"{said} Please report it with the log at {log_path()}."
