"""The data files that ship with the product."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(*parts: str) -> Path:
    """Locate a file that is at the top of a checkout, and inside the package in a wheel."""
    return (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1]).joinpath(*parts)


def resource(*parts: str) -> Path:
    """The path of a file or folder under `resources/`."""
    return shipped("resources", *parts)


def read_resource(*parts: str) -> str:
    """The text of a file under `resources/`."""
    return resource(*parts).read_text(encoding="utf-8")
