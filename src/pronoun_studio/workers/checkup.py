"""Tries the libraries that may crash, each in a process of its own."""

from functools import partial
from importlib import import_module

from pronoun_studio.runtime import installation
from pronoun_studio.runtime.child_process import DiedError, run_apart
from pronoun_studio.runtime.diagnosis import Finding
from pronoun_studio.runtime.installation import MODEL_LIBRARIES
from pronoun_studio.runtime.model_options import ModelOptions
from pronoun_studio.runtime.progress import Cancelled
from pronoun_studio.runtime.wording import one_line

_NEED_LIBRARIES = ("device", "heads", "encoder", "parser")
_CRASHED = "Loading crashed the process."


def try_qt(cancelled: Cancelled) -> Finding:
    """Check in a child process that Qt loads."""
    try:
        return run_apart(_qt, "Qt", cancelled)
    except DiedError:
        return _broken("qt", _CRASHED, ["PySide6-Essentials"])


def try_models(options: ModelOptions, cancelled: Cancelled) -> list[Finding]:
    """Check in a child process that the model libraries, and the models of `options`, load."""
    if missing := installation.absent(MODEL_LIBRARIES):
        detail = f"The models need {installation.why_absent(missing)}"
        findings = [Finding("model_libraries", False, detail, installation.how_to_get(missing))]
    else:
        try:
            findings = run_apart(partial(_models, options), "the models", cancelled)
        except DiedError:
            detail = f"{_CRASHED} Memory may be short."
            findings = [_broken("model_libraries", detail, list(MODEL_LIBRARIES))]
    if not findings[0].ok:
        findings += [Finding(key, None, "Needs the model libraries.") for key in _NEED_LIBRARIES]
    return findings


def _qt() -> Finding:
    try:
        import_module("PySide6.QtWidgets")
    except Exception as error:
        return _broken("qt", f"Qt does not load: {error}", ["PySide6-Essentials"])
    return Finding("qt", True, f"Qt {import_module('PySide6.QtCore').qVersion()} loads.")


def _models(options: ModelOptions) -> list[Finding]:
    versions = []
    for module, name in MODEL_LIBRARIES.items():
        try:
            versions.append(f"{name} {import_module(module).__version__}")
        except Exception as error:  # libraries that do not match fail in every way
            return [_broken("model_libraries", f"{name} does not load: {error}", [module])]
    try:
        from pronoun_studio.models.checkup import examine
    except (ImportError, OSError) as error:
        return [_broken("model_libraries", f"They do not load: {error}", list(MODEL_LIBRARIES))]
    return [Finding("model_libraries", True, ", ".join(versions)), *examine(options)]


def _broken(key: str, detail: str, packages: list[str]) -> Finding:
    remedy = f"Run `python -m pip install --force-reinstall {' '.join(packages)}`."
    if installation.is_bundle():
        remedy = "Unpack the desktop bundle again, and keep its folder whole."
    return Finding(key, False, one_line(detail)[:300], remedy)
