"""Chooses where the models run."""

import torch

from pronoun_studio.runtime.errors import ModelError

CPU = torch.device("cpu")


def choose_device(wanted: str) -> torch.device:
    """The device of that name. "auto" takes the first that is present of CUDA, MPS and the CPU."""
    gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    names = [*(name for name, is_present in gpus.items() if is_present), "cpu"]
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
    says_so = any(words in str(error).lower() for words in ("out of memory", "alloc_failed"))
    return says_so or isinstance(error, torch.OutOfMemoryError)
