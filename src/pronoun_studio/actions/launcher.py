"""Puts the program in the user's application menu, and has project files open in it."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from string import Template

import platformdirs

from pronoun_studio.runtime.crashes import APP_NAME
from pronoun_studio.runtime.errors import OutputError
from pronoun_studio.runtime.installation import is_bundle, system_environment
from pronoun_studio.runtime.outputs import make_folder, write_text
from pronoun_studio.runtime.resources import resource, shipped
from pronoun_studio.store.project import SUFFIX

_MIME_ICON = "application-x-pronoun-studio.svg"
_WINDOWED = "Pronoun Studio.exe"
_PROGRAM_ID = "PronounStudio.Project"
_CLASSES = r"Software\Classes"
_MAKE_SHORTCUT = (
    "$ErrorActionPreference = 'Stop';"
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:STUDIO_LINK);"
    "$link.TargetPath = $env:STUDIO_PROGRAM; $link.Arguments = [string]$env:STUDIO_ARGUMENTS;"
    "$link.Save()"
)


def install_launcher() -> list[Path]:
    """Add this copy of the program to the user's application menu. Returns the files written."""
    _refuse_on_macos()
    if sys.platform == "win32":
        return [_install_on_windows(_window_command())]
    sources = _linux_files()
    for target, source in sources.items():
        text = source.read_text(encoding="utf-8")
        if source.suffix == ".desktop":
            text = Template(text).substitute(command=desktop_command(_window_command()))
        make_folder(target.parent)
        write_text(target, text)
    _refresh_linux_caches()
    return list(sources)


def remove_launcher() -> list[Path]:
    """Take the program out of the application menu. Returns the files removed."""
    _refuse_on_macos()
    if sys.platform == "win32":
        _unregister()
        return _delete([_windows_shortcut()])
    if removed := _delete(_linux_files()):
        _refresh_linux_caches()
    return removed


def _delete(paths: Iterable[Path]) -> list[Path]:
    present = [path for path in paths if path.exists()]
    for path in present:
        path.unlink()
    return present


def _refuse_on_macos() -> None:
    if sys.platform == "darwin":
        raise OutputError(
            "macOS needs no such step. Drag the bundle’s Pronoun Studio.app into Applications."
        )


def _window_command() -> list[str]:
    program = Path(sys.executable)  # unresolved, since a link in a venv leads out of it
    if sys.platform == "win32":  # these open no console beside the window
        program = program.with_name(_WINDOWED if is_bundle() else "pythonw.exe")
    return [str(program)] if is_bundle() else [str(program), "-P", "-m", "pronoun_studio"]


def _linux_files() -> dict[Path, Path]:
    """Each target with its source."""
    data, launcher = platformdirs.user_data_path(), shipped("packaging", "launcher")
    icons = data / "icons" / "hicolor" / "scalable"
    return {
        data / "applications" / f"{APP_NAME}.desktop": launcher / f"{APP_NAME}.desktop",
        data / "mime" / "packages" / f"{APP_NAME}.xml": launcher / f"{APP_NAME}.xml",
        icons / "apps" / f"{APP_NAME}.svg": resource("icon.svg"),
        icons / "mimetypes" / _MIME_ICON: resource("icon.svg"),
    }


def desktop_command(words: list[str]) -> str:
    """A command as a desktop entry's Exec line: escaped as a command, then as a file's value."""
    if "%" in words[0]:  # GLib looks for the program before it reads %% as %
        words = ["env", *words]
    escaped = (re.sub(r'["`$\\]', r"\\\g<0>", word) for word in words)
    quoted = (word if re.fullmatch(r"[\w/.-]+", word) else f'"{word}"' for word in escaped)
    return " ".join(quoted).replace("\\", "\\\\").replace("\n", r"\n").replace("%", "%%")


def _refresh_linux_caches() -> None:
    data = platformdirs.user_data_path()
    with suppress(OSError):
        os.utime(data / "icons" / "hicolor")  # which marks an icon cache as stale
    tools = {"update-mime-database": "mime", "update-desktop-database": "applications"}
    with system_environment():
        for tool, folder in tools.items():
            if shutil.which(tool):
                subprocess.run([tool, data / folder], capture_output=True)


def registry_values(command: list[str]) -> dict[str, str]:
    """The Windows registry keys under Software\\Classes that open projects with `command`."""
    program, *arguments = command
    return {
        SUFFIX: _PROGRAM_ID,
        _PROGRAM_ID: "Pronoun Studio project",
        rf"{_PROGRAM_ID}\DefaultIcon": f'"{program}",0',
        rf"{_PROGRAM_ID}\shell": "open",
        rf"{_PROGRAM_ID}\shell\open": "",
        rf"{_PROGRAM_ID}\shell\open\command": " ".join([f'"{program}"', *arguments, 'open "%1"']),
    }


if sys.platform == "win32":
    import ctypes
    import winreg

    _ASSOCIATIONS_CHANGED = 0x08000000

    def _windows_shortcut() -> Path:
        roaming = platformdirs.user_data_path(roaming=True)
        return roaming / "Microsoft/Windows/Start Menu/Programs/Pronoun Studio.lnk"

    def _install_on_windows(command: list[str]) -> Path:
        link, (program, *arguments) = _windows_shortcut(), command
        # As variables, so that no path has to be quoted for PowerShell.
        values = {"LINK": str(link), "PROGRAM": program, "ARGUMENTS": " ".join(arguments)}
        made = subprocess.run(
            ["powershell", "-NoProfile", "-NonInteractive", "-Command", _MAKE_SHORTCUT],
            env=os.environ | {f"STUDIO_{name}": value for name, value in values.items()},
            capture_output=True,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )
        if made.returncode:
            raise OutputError(f"PowerShell could not write {link}. Make a shortcut to {program}.")
        for key, value in registry_values(command).items():
            winreg.SetValue(winreg.HKEY_CURRENT_USER, rf"{_CLASSES}\{key}", winreg.REG_SZ, value)
        ctypes.windll.shell32.SHChangeNotify(_ASSOCIATIONS_CHANGED, 0, None, None)
        return link

    def _unregister() -> None:
        for key in reversed(registry_values(_window_command())):
            with suppress(OSError):  # it is gone, or another program has added to it
                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, rf"{_CLASSES}\{key}")
        ctypes.windll.shell32.SHChangeNotify(_ASSOCIATIONS_CHANGED, 0, None, None)
