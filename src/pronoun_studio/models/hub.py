"""Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import io
import json
import os
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from pronoun_studio.runtime.errors import EncoderMissingError, StudioError
from pronoun_studio.runtime.progress import OnProgress, Progress, stop_if

_DOWNLOADS = (
    ["config.json", "tokenizer*", "*_tokens*.json", "vocab.*", "merges.txt", "*.model"],
    ["model.safetensors", "model.safetensors.index.json", "model*-of-*.safetensors"],
    ["pytorch_model*.bin", "pytorch_model.bin.index.json"],
)
"""Fetched in turn until the model is whole, so pickles come only where there is nothing else."""
_VOCABULARIES = ("tokenizer.json", "vocab.json", "vocab.txt", "spiece.model", "tokenizer.model")


def find_model(name: str, on_progress: OnProgress, what: str = "model") -> Path:
    """The folder of a model, given as a folder or a name on the Hub. Messages call it `what`.

    The network is used only if files are missing. `on_progress` hears of that first, and may
    raise to refuse the download.
    """
    folder = os.path.expanduser(name)  # noqa: PTH111  (Path's raises on an unknown user)
    if os.path.isdir(folder):  # noqa: PTH112  (and on a name that is too long)
        return Path(folder)
    if Path(name).is_absolute() or name.startswith((".", "~")):
        raise EncoderMissingError(f"There is no folder {name}. Choose the one with the {what}.")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
        cached = Path(config).parent if isinstance(config, str) else None
        if cached and _has_weights(cached) and any((cached / f).exists() for f in _VOCABULARIES):
            return cached
        for patterns in _DOWNLOADS:
            snapshot = _download(name, patterns, f"Downloading the {what}", on_progress)
            if _has_weights(snapshot):
                return snapshot
    except StudioError:
        raise
    except Exception as error:  # the client, its HTTP library and the disk each have their own
        reason, remedy = _explain(error)
        raise EncoderMissingError(
            f"The {what} {name} is not on this computer, and could not be downloaded "
            f"({reason}). {remedy}, or choose a folder that holds it."
        ) from error
    raise EncoderMissingError(f"{name} has no weights for PyTorch. Choose another {what}.")


def _has_weights(folder: Path) -> bool:
    for file in ("model.safetensors", "pytorch_model.bin"):
        index = folder / f"{file}.index.json"  # large models come in shards
        shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else [file]
        if all((folder / shard).exists() for shard in set(shards)):
            return True
    return False


def _download(name: str, patterns: list[str], doing: str, on_progress: OnProgress) -> Path:
    """The client blocks until its threads end, so it runs apart, and Ctrl+C need not wait."""
    import huggingface_hub
    from tqdm import tqdm

    hub: Any = huggingface_hub
    progress, abandoned = Progress(doing, is_download=True), False

    class Bar(tqdm):  # type: ignore[misc]
        """The client reports only to a progress bar."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            nonlocal progress
            stop_if(lambda: abandoned)
            self.n += n or 0
            if self.unit == "B" and self.n > progress.done:
                progress = Progress(doing, int(self.n), self.total or 0, is_download=True)

    on_progress(progress)
    hub.logging.set_verbosity_error()
    thread = ThreadPoolExecutor(1)
    try:
        call = thread.submit(hub.snapshot_download, name, allow_patterns=patterns, tqdm_class=Bar)
        while wait([call], timeout=0.1).not_done:
            on_progress(progress)
        return Path(call.result())
    finally:
        abandoned = True
        thread.shutdown(wait=False)


def _explain(error: Exception) -> tuple[str, str]:
    """Why a download failed, and what to do."""
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower(), "Go online once"
    for cause in (error, error.__cause__):
        if status := getattr(getattr(cause, "response", None), "status_code", None):
            return f"the Hub answered {status}", "Check its name"
    if type(error).__name__ == "HFValidationError":
        return "that is no name on the Hub", "Check its name"
    return "the Hub is out of reach", "Go online once"
