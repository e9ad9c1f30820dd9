"""Checks what the window and the models need on this computer."""

import platform
from collections.abc import Iterator

from pronoun_studio import __version__
from pronoun_studio.runtime import desktop, installation
from pronoun_studio.runtime.diagnosis import Finding
from pronoun_studio.runtime.model_options import ModelOptions
from pronoun_studio.runtime.progress import Cancelled, never
from pronoun_studio.workers import checkup


def examine(options: ModelOptions | None = None, cancelled: Cancelled = never) -> Iterator[Finding]:
    """Check the installation, and yield a finding for each check, the quick ones first.

    `options` says which models to try. Nothing is downloaded or changed. It starts child
    processes, so a script needs the `if __name__ == "__main__"` guard.
    """
    if missing := desktop.missing_libraries(x11=desktop.uses_x11()):
        detail = f"Missing: {', '.join(missing)}"
        yield Finding("qt", False, detail, desktop.install_advice(missing))
    else:
        yield checkup.try_qt(cancelled)
    yield _display()
    yield _emoji_font()
    yield _hyperscan()
    yield from checkup.try_models(options or ModelOptions(), cancelled)


def describe_installation() -> str:
    """One line with the versions of the program, of Python and of the system."""
    kind = "desktop bundle" if installation.is_bundle() else "Python package"
    return (
        f"Pronoun Studio {__version__} ({kind}), Python {platform.python_version()}, "
        f"{platform.system()} {platform.machine()}"
    )


def _display() -> Finding:
    if problem := desktop.display_problem():
        remedy = "Start it from a desktop, or over `ssh -X`. The commands need no display."
        return Finding("display", False, problem, remedy)
    return Finding("display", True, "There is one for the window.")


def _emoji_font() -> Finding:
    if font := desktop.emoji_font():
        return Finding("emoji_font", True, font)
    detail = "None was found, so emojiself pronouns show as boxes."
    return Finding("emoji_font", False, detail, desktop.emoji_font_advice())


def _hyperscan() -> Finding:
    if not installation.absent(["hyperscan"]):
        return Finding("hyperscan", True, "Hyperscan picks the lines to parse.")
    detail = "Without Hyperscan every line is parsed. That finds the same matches, but slowly."
    return Finding("hyperscan", False, detail, installation.how_to_get(["hyperscan"]))
