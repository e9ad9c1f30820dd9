"""A trained head on disk: safetensors in half precision, with a note of the encoder it needs."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import nn

from pronoun_studio.runtime.errors import ModelError
from pronoun_studio.runtime.outputs import replacing
from pronoun_studio.runtime.resources import resource

FORMAT = 2
_NOTE = "pronoun-studio"
N = TypeVar("N", bound=nn.Module)


@dataclass(frozen=True, slots=True)
class HeadNote:
    """The metadata in a head's file: the encoder that it was trained on, and its own settings."""

    encoder: str
    """A name on the Hub, a folder, or "./" and a folder beside the head."""
    fingerprint: str
    layers: tuple[int, ...]
    width: int
    margin: float = 0.0
    attention_heads: int = 0
    """How many of the encoder's a coreference head reads."""


def head_file(name: str, folder: Path | None) -> Path:
    """The named head's file: the one in `folder` if there is one, or else the one that ships."""
    own = folder / f"{name}.safetensors" if folder else None
    return own if own and own.exists() else resource("models", f"{name}.safetensors")


def save_head(path: Path, network: nn.Module, note: HeadNote) -> None:
    """Write a network's weights and its note to a safetensors file, atomically."""
    weights = {name: values.cpu().half() for name, values in network.state_dict().items()}
    with replacing(path) as draft:
        draft.write_bytes(save(weights, {_NOTE: json.dumps({"format": FORMAT, **asdict(note)})}))


def load_head(path: Path, network_type: type[N]) -> tuple[N, HeadNote]:
    """Read a head's file into a new network of that type, ready for inference."""
    if not path.is_file():
        raise ModelError(f"{path} is missing. Install Pronoun Studio again.")
    try:
        opener: Any = safe_open
        with opener(path, "pt") as file:
            fields = json.loads(file.metadata()[_NOTE])
        if (version := fields.pop("format")) > FORMAT:
            raise ModelError(f"{path} is from a newer Pronoun Studio. Upgrade to use it.")
        note = HeadNote(**fields | {"layers": tuple(fields["layers"])})
        shape = {"attention_heads": note.attention_heads} if note.attention_heads else {}
        network = network_type(len(note.layers), note.width, **shape)
        weights = load_file(path)
        if version == 1:  # it cannot tell people from things, and says 50% for every word
            weights |= {k: v for k, v in network.state_dict().items() if k.startswith("person.")}
        network.load_state_dict(weights)
    except (SafetensorError, OSError, LookupError, TypeError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"{path} is damaged, or is not a head of this kind. Train it again."
        ) from error
    return network.eval(), note
