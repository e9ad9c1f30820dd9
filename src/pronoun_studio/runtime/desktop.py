"""Checks that Qt can start, before it is loaded: when it cannot, it aborts without advice.

start.py uses this before anything is installed, so it needs only the standard library.
"""

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

from pronoun_studio.runtime.errors import StudioError
from pronoun_studio.runtime.installation import system_environment

# Each library with its Debian and Ubuntu package.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
_IS_LINUX = sys.platform == "linux"
_EMOJI = "🦊"
_COMMAND_LINE = "Everything also works from the command line: see `pronoun-studio --help`."


def check_can_start() -> None:
    """Raise `StudioError` with a remedy if there is no display, or Qt lacks a system library."""
    if problem := display_problem():
        raise StudioError(f"{problem} {_COMMAND_LINE}")
    if missing := missing_libraries(x11=uses_x11()):
        raise StudioError(f"The window cannot start. {install_advice(missing)}")


def uses_x11() -> bool:
    """Whether Qt would draw through X11, if this is Linux."""
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    return platform == "xcb" or not (platform or os.environ.get("WAYLAND_DISPLAY"))


def display_problem() -> str | None:
    """Why no window can open on this Linux display, or None if one can."""
    if not _IS_LINUX:
        return None
    display, wayland = os.environ.get("DISPLAY"), os.environ.get("WAYLAND_DISPLAY")
    wants_wayland = os.environ.get("QT_QPA_PLATFORM") == "wayland"
    if (uses_x11() and not display) or (wants_wayland and not wayland):
        return "There is no display to open the window on."
    if uses_x11() and _loads("libxcb.so.1") and not _display_answers():
        return f"The display {display} does not answer."
    return None


def missing_libraries(*, x11: bool = True) -> list[str]:
    """The Debian packages of the system libraries that Qt lacks. Only Linux needs any."""
    needed = _ALWAYS | _FOR_X11 if x11 else _ALWAYS
    return [package for library, package in needed.items() if _IS_LINUX and not _loads(library)]


def missing_fonts() -> list[str]:
    """The Debian packages without which emojiself pronouns, or all text, show as boxes."""
    samples = {"A": "fonts-noto-core", _EMOJI: "fonts-noto-color-emoji"}
    missing = [package for sample, package in samples.items() if not _font_with(sample)]
    return missing if shutil.which("fc-list") else ["fontconfig", *missing]


def emoji_font() -> str | None:
    """The name of an installed font that has emoji, or None."""
    if _IS_LINUX:
        return _font_with(_EMOJI)
    own = {
        "Segoe UI Emoji": Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts", "seguiemj.ttf"),
        "Apple Color Emoji": Path("/System/Library/Fonts/Apple Color Emoji.ttc"),
    }
    return next((name for name, path in own.items() if path.is_file()), None)


def emoji_font_advice() -> str:
    """A sentence that says how to get an emoji font on this system."""
    if _IS_LINUX:
        return _apt_advice(missing_fonts())
    return "Restore the system’s fonts, or install Noto Color Emoji."


def install_advice(packages: list[str]) -> str:
    """A message that says how to install the given Debian packages."""
    return f"Qt needs system packages that are missing. {_apt_advice(packages)}"


def _apt_advice(packages: list[str]) -> str:
    return f"On Debian or Ubuntu, run: sudo apt-get install {' '.join(packages)}"


def _font_with(character: str) -> str | None:
    if not shutil.which("fc-list"):
        return None
    query = ["fc-list", "--format=%{family[0]}\n", f":charset={ord(character):x}"]
    with system_environment():
        listed = subprocess.run(query, capture_output=True).stdout
    return min(listed.decode(errors="replace").splitlines(), default=None)


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    # Left open on success: a bare X server resets when its last client leaves.
    return not failed
