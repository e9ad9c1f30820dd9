"""Runs a command, and turns its errors into messages and exit codes."""

import sys
from collections.abc import Callable
from pathlib import Path

from pronoun_studio.runtime.crashes import log_crash
from pronoun_studio.runtime.errors import StudioError
from pronoun_studio.runtime.temporary import sweep
from pronoun_studio.runtime.wording import one_line

OpenWindow = Callable[[Path | None, str | None, bool], int]
"""Takes a project, an annotator and whether to build the demo. Returns the exit code."""


def run(arguments: list[str], open_window: OpenWindow) -> None:
    """Run the command that the arguments name, and exit. With no command, open the window."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")  # a legacy console cannot show emoji
    try:
        sweep()
        _dispatch(arguments, open_window)
    except Exception as error:
        message = str(error) if isinstance(error, StudioError | OSError) else log_crash(error)
        print(one_line(f"Error: {message}"), file=sys.stderr)
        sys.exit(1)


def _dispatch(arguments: list[str], open_window: OpenWindow) -> None:
    """The usual ways to open the window skip Typer and the commands, which are slow to import."""
    if not arguments or _is_path(arguments[0]):
        arguments = ["open", *arguments]
    match arguments:
        case ["open" | "demo" as command]:
            sys.exit(open_window(None, None, command == "demo"))
        case ["open", project] if _is_path(project):
            sys.exit(open_window(Path(project), None, False))
        case ["open", project, "--annotator", name] if _is_path(project):
            sys.exit(open_window(Path(project), name, False))
    from pronoun_studio.cli.app import run_command

    run_command(arguments, open_window)


def _is_path(argument: str) -> bool:
    path = Path(argument)
    return not argument.startswith("-") and bool(path.suffix or len(path.parts) > 1)
