"""Hands a frozen network's matrix products to oneDNN, in the same precision.

torch's default, MKL, is slower on AMD processors. docs/fidelity.md has the figures.
"""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from transformers.pytorch_utils import Conv1D

# Each length of text makes new kernels. Keeping them all, as by default, fragments the heap.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
os.environ.setdefault("LRU_CACHE_CAPACITY", "16")


def quick_products(device: torch.device) -> AbstractContextManager[object]:
    """A block in which linear layers use oneDNN, on an x86 CPU and without gradients."""
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    applies = device.type == "cpu" and is_x86 and torch.backends.mkldnn.is_available()
    return _OneDnn() if applies and not torch.is_grad_enabled() else nullcontext()


def lay_out(network: nn.Module) -> None:
    """Reorder GPT-2's transposed weights in memory, as oneDNN needs. No value changes."""
    for layer in network.modules():
        if isinstance(layer, Conv1D):
            layer.weight.data = layer.weight.data.T.contiguous().T


class _OneDnn(TorchFunctionMode):
    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        if len(args) == 3 and not kwargs:
            if function is nn.functional.linear and _suit(*args):
                return _linear(*args)
            if function is torch.addmm and _suit(args[1], args[2].T, args[0]):
                return _linear(args[1], args[2].T, args[0])
        return function(*args, **kwargs or {})


def _suit(rows: Tensor, weight: Tensor, bias: Tensor | None) -> bool:
    is_plain = rows.dtype == weight.dtype == torch.float32 and rows.dim() > 1 and rows.numel() > 0
    return is_plain and weight.is_contiguous() and (bias is None or bias.shape == weight.shape[:1])


def _linear(rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """torch picks oneDNN for an input in oneDNN's layout."""
    return nn.functional.linear(rows.to_mkldnn(), weight, bias).to_dense()
