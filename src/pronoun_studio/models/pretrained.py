"""Loads a pretrained network with transformers, for the encoder and the language models."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from pronoun_studio.runtime.errors import ModelError

_SAFELY = {"trust_remote_code": False}
"""Or transformers would ask at the terminal whether to run code that came with a model."""


@contextmanager
def loading(folder: Path, problem: str, remedy: str) -> Iterator[Any]:
    """Give the folder's configuration. A failure in the block becomes a `ModelError`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers.AutoConfig.from_pretrained(folder, **_SAFELY)
    except Exception as error:  # each file has its own parser, and each parser its own errors
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise ModelError(f"{problem} ({reason}). {remedy}") from error


def load_network(folder: Path, config: Any, auto_class: Any) -> tuple[Any, Any, bool]:
    """The network in full precision, its tokenizer, and whether both are complete.

    Missing weights are filled in at random, and a tokenizer loads even without its files.
    """
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_SAFELY)
    network, report = auto_class.from_pretrained(
        folder, config=config, dtype=torch.float32, output_loading_info=True, **_SAFELY
    )
    has_weights = all("pooler" in name for name in report["missing_keys"])
    return network, tokenizer, has_weights and len(tokenizer) > len(tokenizer.all_special_ids)
