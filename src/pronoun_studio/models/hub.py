"""Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import io
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pronoun_studio.runtime.errors import EncoderMissingError, StudioError
from pronoun_studio.runtime.progress import OnProgress, Progress

_WEIGHTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
_VOCABULARIES = ("tokenizer.json", "vocab.json", "vocab.txt", "spiece.model", "tokenizer.model")
_OTHER_FILES = ["config.json", "tokenizer*", "*_tokens*.json", "vocab.*", "merges.txt", "*.model"]

_Fetch = Callable[[str], str | None]
"""From a file's name to its path, or to None where there is no such file."""


def find_encoder(name: str, on_progress: OnProgress) -> Path:
    return find_model(name, on_progress, "encoder")


def find_model(name: str, on_progress: OnProgress, what: str = "model") -> Path:
    """The network is used only for a name whose files are not on this computer yet."""
    folder = os.path.expanduser(name)  # noqa: PTH111  (Path's raises on an unknown user)
    if os.path.isdir(folder):  # noqa: PTH112  (and on a name that is too long)
        return Path(folder)
    if Path(name).is_absolute() or name.startswith((".", "~")):
        raise EncoderMissingError(f"There is no folder {name}. Choose the one with the {what}.")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub
    from huggingface_hub.errors import RemoteEntryNotFoundError

    hub: Any = huggingface_hub
    doing = f"Downloading the {what}"

    def cached(file: str) -> str | None:
        path = hub.try_to_load_from_cache(name, file)
        return path if isinstance(path, str) else None

    def download(file: str) -> str | None:
        try:
            return str(hub.hf_hub_download(name, file, tqdm_class=_bar(on_progress, doing)))
        except RemoteEntryNotFoundError:
            return None

    try:
        if cached("config.json") and any(map(cached, _VOCABULARIES)) and (at := _weights(cached)):
            return at
        hub.utils.logging.set_verbosity_error()
        on_progress(Progress(doing, is_download=True))
        # The weights come last, so that having them means having everything.
        hub.snapshot_download(name, allow_patterns=_OTHER_FILES, tqdm_class=_bar(None, doing))
        if at := _weights(download):
            return at
    except StudioError:
        raise
    except Exception as error:  # the client, its HTTP library and the disk each have their own
        reason = _reason(error)
        remedy = "Go online once" if "Hub" not in reason or "reach" in reason else "Check its name"
        raise EncoderMissingError(
            f"The {what} {name} is not on this computer, and could not be downloaded "
            f"({reason}). {remedy}, or choose a folder that holds it."
        ) from error
    raise EncoderMissingError(f"{name} has no weights for PyTorch. Choose another {what}.")


def _weights(fetch: _Fetch) -> Path | None:
    """The folder of the first kind of weights that is whole. Large models come in shards."""
    for file in _WEIGHTS:
        if path := fetch(file):
            is_index = file.endswith(".json")
            shards = json.loads(Path(path).read_bytes())["weight_map"].values() if is_index else ()
            if all(map(fetch, sorted(set(shards)))):
                return Path(path).parent
    return None


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status:
        return f"the Hub answered {status}"
    is_bad_name = type(error).__name__ == "HFValidationError"
    return "that is no name on the Hub" if is_bad_name else "the Hub is out of reach"


def _bar(on_progress: OnProgress | None, doing: str) -> type:
    """The client reports progress only to a progress bar."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if on_progress:
                on_progress(Progress(doing, int(self.n), self.total or 0, is_download=True))

    return Bar
