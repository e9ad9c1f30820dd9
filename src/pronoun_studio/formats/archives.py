"""Unpacks zips, and finds a data set's files in whatever its authors publish."""

import lzma
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath

from pronoun_studio.formats.small_files import read_text
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.temporary import needing_room, scratch_folder

PUBLISHED_PASSWORD = b"vogelbeobachtung131719"
"""Gautam et al. zip RUFF and WinoPron with it, and print it beside them, to keep crawlers out."""
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
"""What zipfile raises for a damaged file. For a locked one, it is a RuntimeError."""
_LARGEST_IN_A_DATA_SET = 64 << 20

Wanted = Callable[[str], bool]
"""Takes a file's name, without its folder."""


@contextmanager
def unzipped(path: Path, wanted: Wanted, largest: int | None = None) -> Iterator[list[Path]]:
    """A zip's wanted files in the order of their paths, unpacked until the block ends.

    A file of more than `largest` bytes is an error.
    """
    files: list[Path] = []
    with scratch_folder() as scratch:
        try:
            with needing_room(), zipfile.ZipFile(path) as archive:
                for member in sorted(archive.infolist(), key=lambda member: member.filename):
                    name = PurePosixPath(member.filename.replace("\\", "/").replace(":", "_")).name
                    if name[:1] in ("", ".") or member.is_dir() or not wanted(name):
                        continue
                    if largest and member.file_size > largest:
                        raise InputError(
                            f"{name} in {path.name} is too large. Is it the right zip?"
                        )
                    files.append(file := scratch / str(len(files)) / name)  # names may repeat
                    file.parent.mkdir()
                    with (
                        archive.open(member, pwd=PUBLISHED_PASSWORD) as source,
                        file.open("wb") as copy,
                    ):
                        shutil.copyfileobj(source, copy)
        except ZIP_DAMAGE as error:
            raise InputError(
                f"{path.name} is cut off, damaged, or not a zip. Download it again."
            ) from error
        except RuntimeError as error:  # another password, or a method that zipfile lacks
            raise InputError(
                f"{path.name} is locked, and does not open with the published password. Unzip it, "
                "and give the folder."
            ) from error
        yield files


@contextmanager
def unpacked(path: Path, wanted: Wanted) -> Iterator[dict[str, Path]]:
    """A data set's files by name, from a file, a folder or a zip, until the block ends.

    A single file is taken whatever its name, and loose files before zipped ones.
    """
    if not path.exists():
        raise InputError(f"Cannot read {path}: there is no such file or folder.")
    if path.is_file() and not _is_zip(path):
        yield {path.name: path}
        return
    inside = [f for f in sorted(path.rglob("*")) if f.is_file() and not f.name.startswith(".")]
    files = [file for file in inside if not _is_zip(file) and wanted(file.name)]
    with ExitStack() as stack:
        for archive in filter(_is_zip, inside or [path]):
            files = files or stack.enter_context(unzipped(archive, wanted, _LARGEST_IN_A_DATA_SET))
        yield dict(sorted({file.name: file for file in reversed(files)}.items()))


def read_texts(path: Path, wanted: Wanted) -> dict[str, str]:
    """The text of each file that `unpacked` finds, by name."""
    with unpacked(path, wanted) as files:
        return {name: read_text(file) for name, file in files.items()}


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()
