"""Finds a data set's files in whatever its authors publish: a file, a folder or a zip."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from pronoun_studio.formats.small_files import read_text
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.temporary import needing_room, scratch_folder

PUBLISHED_PASSWORD = b"vogelbeobachtung131719"
"""Gautam et al. zip RUFF and WinoPron with it, and print it beside them, to keep crawlers out."""
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
"""What zipfile raises for a damaged file. For a locked one, it is a RuntimeError."""
_LARGEST_MEMBER = 64 << 20

Wanted = Callable[[str], bool]


@contextmanager
def unpacked(path: Path, wanted: Wanted) -> Iterator[dict[str, Path]]:
    """The files by name. A single file is taken whatever its name, and loose files before zipped.

    What comes out of a zip lasts only for the block.
    """
    if not path.exists():
        raise InputError(f"Cannot read {path}: there is no such file or folder.")
    if path.is_file() and not _is_zip(path):
        yield {path.name: path}
        return
    inside = [f for f in sorted(path.rglob("*")) if f.is_file() and not f.name.startswith(".")]
    found = {f.name: f for f in reversed(inside) if not _is_zip(f) and wanted(f.name)}
    with scratch_folder() as scratch:
        for archive in [] if found else filter(_is_zip, inside or [path]):
            found = _extract(archive, wanted, scratch)
            if found:
                break
        yield dict(sorted(found.items()))


def read_texts(path: Path, wanted: Wanted) -> dict[str, str]:
    with unpacked(path, wanted) as files:
        return {name: read_text(file) for name, file in files.items()}


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _extract(path: Path, wanted: Wanted, folder: Path) -> dict[str, Path]:
    found = {}
    try:
        with needing_room(), zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                name = PurePosixPath(member.filename.replace("\\", "/")).name
                is_plain = name and not (member.is_dir() or name.startswith(".") or ":" in name)
                if is_plain and name not in found and wanted(name):
                    if member.file_size > _LARGEST_MEMBER:
                        raise InputError(
                            f"{name} in {path.name} is too large. Is it the right zip?"
                        )
                    found[name] = folder / name
                    found[name].write_bytes(archive.read(member, PUBLISHED_PASSWORD))
    except ZIP_DAMAGE as error:
        raise InputError(f"{path.name} is damaged, or is not a zip. Download it again.") from error
    except RuntimeError as error:  # another password, or a method that zipfile lacks
        raise InputError(
            f"{path.name} does not open with the published password. Unzip it, and give the folder."
        ) from error
    return found
