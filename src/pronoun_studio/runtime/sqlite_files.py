"""How an SQLite file is known and named, be it a project or a database of posts."""

from contextlib import suppress
from pathlib import Path

SQLITE = b"SQLite format 3\0"
"""What every such file starts with."""
EXPORT_ID = 0x50524E58  # "PRNX"
"""The application id of an export, which tells it from a project and from a dump."""


def is_export(path: Path) -> bool:
    """Whether a file was written by `export --format sqlite`, here or anywhere else.

    Not for a database that this process has open: closing any handle drops SQLite's locks on it.
    """
    with suppress(OSError), path.open("rb") as file:
        header = file.read(72)
        return header.startswith(SQLITE) and int.from_bytes(header[68:]) == EXPORT_ID
    return False


def uri_of(path: Path) -> str:
    """SQLite refuses a host, which a Windows network drive has, so it goes into the path."""
    uri = path.resolve().as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
