"""The Python API: one function for each thing that a user does. See docs/python.md.

Its names are listed in `__init__.pyi`. Each is imported on first use, since importing them all
would double the time that the window takes to start.
"""

import ast
from importlib import import_module
from pathlib import Path

MODULES: dict[str, str] = {
    alias.name: str(statement.module)
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
"""The module that defines each name."""
__all__ = sorted(MODULES)


def __getattr__(name: str) -> object:
    if name not in MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(MODULES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
