"""Runs a command, and turns its errors into messages and exit codes."""

import sys
from contextlib import suppress
from pathlib import Path

import typer

from pronoun_studio.cli import window
from pronoun_studio.runtime.crashes import log_crash
from pronoun_studio.runtime.errors import StudioError, UnconfirmedError
from pronoun_studio.runtime.temporary import sweep
from pronoun_studio.runtime.wording import one_line


def run(arguments: list[str], open_window: window.OpenWindow) -> None:
    """Run the command that the arguments name, and exit. With no command, open the window."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")  # a legacy console cannot show emoji
    try:
        sweep()
        commands, arguments = _commands_for(arguments)
        try:
            commands(arguments, prog_name="pronoun-studio", obj=open_window)
        except UnconfirmedError as error:
            if "--json" in arguments or not _user_agrees(error):
                raise
            end = [*arguments, "--"].index("--")
            forced = [*arguments[:end], "--force", *arguments[end:]]
            commands(forced, prog_name="pronoun-studio", obj=open_window)
    except (StudioError, OSError) as error:
        _fail(str(error))
    except Exception as error:
        _fail(log_crash(error))


def _commands_for(arguments: list[str]) -> tuple[typer.Typer, list[str]]:
    """The window's commands alone where they will do, and the arguments with `open` put back."""
    first = arguments[0] if arguments else ""
    path = Path(first)
    if not arguments or (not first.startswith("-") and (path.suffix or len(path.parts) > 1)):
        return window.commands, ["open", *arguments]
    if first in ("open", "demo"):
        return window.commands, arguments
    from pronoun_studio.cli.app import app

    # A bare word that is no file is a mistyped command, and gets the usage message.
    if path.is_file() and not first.startswith("-"):
        names = getattr(typer.main.get_command(app), "commands", ())
        return app, arguments if first in names else ["open", *arguments]
    return app, arguments


def _user_agrees(error: UnconfirmedError) -> bool:
    from pronoun_studio.cli.common import is_interactive

    with suppress(typer.Abort):
        return is_interactive() and typer.confirm(one_line(error.question))
    return False


def _fail(message: str) -> None:
    print(one_line(f"Error: {message}"), file=sys.stderr)
    sys.exit(1)
