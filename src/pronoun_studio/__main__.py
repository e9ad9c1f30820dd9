"""The entry point. It alone knows both the command line and the window."""

import gc
import glob
import io
import sys
from pathlib import Path

from pronoun_studio.runtime.errors import StudioError
from pronoun_studio.runtime.installation import ensure_streams, is_bundle


def open_window(project: Path | None, annotator: str | None, demo: bool) -> int:
    """Open the window on a project or the demo, and return the exit code once it closes."""
    from pronoun_studio.runtime.desktop import check_can_start

    check_can_start()
    gc.disable()  # modules last to the end, so looking for garbage among them only costs time
    try:
        from pronoun_studio.gui.app import run
    except ImportError as error:
        raise StudioError(
            f"The window cannot start ({error}). `pronoun-studio doctor` says what to do."
        ) from error
    gc.freeze()
    gc.enable()
    return run(project, annotator, demo=demo)


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Replace each argument that has a * by the files that it matches, as a Unix shell would.

    ? and [ are left alone, since they are common in a note or a sentence.
    """
    expanded = []
    for argument in arguments:
        pattern = "*".join(map(glob.escape, argument.split("*")))
        paths = glob.glob(pattern) if "*" in argument else []  # noqa: PTH207  (may be absolute)
        expanded += sorted(paths) or [argument]
    return expanded


def main() -> None:
    """Run the program with the arguments of this process."""
    ensure_streams()
    if is_bundle():
        import multiprocessing  # slow to import

        multiprocessing.freeze_support()
    # Imported here because each mining worker loads this module afresh.
    from pronoun_studio.cli.main import run

    arguments = sys.argv[1:]
    if sys.platform == "win32":
        arguments = expand_wildcards(arguments)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # a redirected one would have no emoji
    run(arguments, open_window)


if __name__ == "__main__":
    main()
