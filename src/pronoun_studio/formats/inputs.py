"""Finds the files to mine among files and folders."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pronoun_studio.formats.column_checks import PrivateInputError
from pronoun_studio.formats.fields import Columns
from pronoun_studio.formats.posts import check_readable
from pronoun_studio.formats.sources import DamagedError
from pronoun_studio.formats.streams import files_in
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import is_own_output
from pronoun_studio.runtime.sqlite_files import is_export


@dataclass
class Inputs:
    """The files to mine, and those that were passed over."""

    files: list[Path] = field(default_factory=list)
    """To read. Each has been checked."""
    passed_over: list[str] = field(default_factory=list)
    """Why each other file is not."""
    private: list[str] = field(default_factory=list)
    """The names of those others that were never public."""


def find_inputs(paths: Iterable[Path], columns: Columns, *, project: Path | None = None) -> Inputs:
    """The files to mine. Private ones are passed over, as are a folder's unusable ones."""
    inputs, own = Inputs(), project.resolve() if project else None
    for path in paths:
        if path.is_dir():
            files = {
                f: f.relative_to(path).as_posix() for f in files_in(path) if f.resolve() != own
            }
        elif not path.is_file():
            problem = "is not a regular file" if path.exists() else "does not exist"
            raise InputError(f"{path} {problem}. Give a dump or a folder of them.")
        elif path.resolve() == own:
            raise InputError(f"{path.name} is the project itself. Give a dump to mine.")
        else:
            files = {path: path.name}
        usable, reasons = [], []
        for file, name in files.items():
            try:
                check_readable(file, columns, is_named=not path.is_dir())
                if path.is_dir() and (is_export(file) or is_own_output(file)):
                    raise InputError(f"{file.name} is Pronoun Studio’s own output.")
                usable.append(file)
            except InputError as error:
                if isinstance(error, PrivateInputError):
                    inputs.private.append(name)
                elif not path.is_dir() or isinstance(error, DamagedError):
                    raise
                reasons.append(str(error).replace(file.name, name, 1))
        if path.is_dir() and not usable:
            raise InputError(
                f"The folder {path} holds nothing to mine. {next(iter(reasons), 'It is empty.')}"
            )
        inputs.files += usable
        inputs.passed_over += reasons
    if inputs.private and not inputs.files:
        raise InputError(inputs.passed_over[0])
    inputs.files = list({file.resolve(): file for file in inputs.files}.values())
    return inputs
