"""How this copy of the program was installed, and what it therefore lacks."""

import os
import platform
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from pronoun_studio.runtime.errors import LibrariesMissingError
from pronoun_studio.runtime.wording import listed, one_line

MODEL_LIBRARIES = {"torch": "PyTorch", "transformers": "Transformers", "spacy": "spaCy"}
"""Each module with its name in words."""
_NAMES = MODEL_LIBRARIES | {"distributed": "Dask"}


def is_bundle() -> bool:
    """Whether this is the desktop bundle, into whose Python nothing can be installed."""
    return bool(getattr(sys, "frozen", False))


def absent(modules: Iterable[str]) -> list[str]:
    """Those of the named modules that are not installed. It imports none of them."""
    return [module for module in modules if not find_spec(module)]


def require(work: str, modules: Iterable[str] = MODEL_LIBRARIES) -> None:
    """Raise `LibrariesMissingError`, naming the `work` that needs them, if modules are absent."""
    if missing := absent(modules):
        raise LibrariesMissingError(f"{work} needs {why_absent(missing)} {how_to_get(missing)}")


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Turn a failed import of the models inside the block into `LibrariesMissingError`."""
    try:
        yield
    except (ImportError, OSError) as error:
        raise LibrariesMissingError(
            f"The model libraries cannot be loaded ({one_line(str(error))[:200]}). "
            "`pronoun-studio doctor` says which one, and what to do."
        ) from error


def why_absent(modules: list[str]) -> str:
    """The end of a sentence that names the absent modules and says why they are absent."""
    names = listed(_NAMES.get(module, module) for module in modules)
    if is_bundle():
        return f"{names}, which the desktop bundle leaves out."
    return f"{names}, which {'are' if modules[1:] else 'is'} not installed."


def how_to_get(modules: list[str]) -> str:
    """A sentence that says how to get the absent modules on this system."""
    if is_bundle():
        return (
            "Use the full version, which opens the same projects: install Python 3.11 or later, "
            "and run “python3 start.py” in Pronoun Studio’s source folder."
        )
    if "torch" in modules and (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        return "PyTorch is no longer built for Intel Macs. Run the models on another computer."
    if {"torch", "hyperscan"} & set(modules) and platform.machine() == "ARM64":
        return "There is no build for Windows on Arm. Run this on another computer."
    return f"Run `python -m pip install {' '.join(modules)}` in Pronoun Studio’s environment."


def ensure_streams() -> None:
    """Give a Windows program without a console null streams, since libraries print regardless."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115


@contextmanager
def system_environment() -> Iterator[None]:
    """Hide the Linux bundle's libraries from other programs that start inside the block."""
    ours = os.environ.get("LD_LIBRARY_PATH") if is_bundle() else None
    if ours:
        os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    try:
        yield
    finally:
        if ours:  # worker processes need them
            os.environ["LD_LIBRARY_PATH"] = ours
