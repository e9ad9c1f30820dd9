"""Chooses where the models run."""

from dataclasses import dataclass, fields
from typing import Self

import torch

from pronoun_studio.runtime.errors import ModelError

CPU = torch.device("cpu")


def choose_device(wanted: str) -> torch.device:
    """The device of that name. "auto" takes the first that is present of CUDA, MPS and the CPU."""
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    names = [name for name, present in available.items() if present]
    if wanted != "auto" and wanted not in names:
        raise ModelError(
            f"There is no device “{wanted}” here. Choose from: auto, {', '.join(names)}."
        )
    # Tiny values otherwise send the processor down a path that is many times slower.
    torch.set_flush_denormal(True)
    return torch.device(names[0] if wanted == "auto" else wanted)


def describe_device(device: torch.device) -> str:
    """The device's name, as the status bar shows it."""
    if device.type == "cuda":
        return f"CUDA ({torch.cuda.get_device_name(device)})"
    return "Apple GPU (MPS)" if device.type == "mps" else "CPU"


def is_out_of_memory(error: RuntimeError) -> bool:
    """Whether an error means that memory ran out. MPS, cuDNN and cuBLAS say so only in words."""
    said = str(error).lower()
    return (
        isinstance(error, torch.OutOfMemoryError)
        or "out of memory" in said
        or "alloc_failed" in said
    )


@dataclass(frozen=True, slots=True)
class Tensors:
    """A record whose fields are all tensors."""

    def to(self, device: torch.device) -> Self:
        """A copy with every field on the device."""
        return type(self)(*(getattr(self, field.name).to(device) for field in fields(self)))
