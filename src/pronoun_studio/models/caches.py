"""Keeps encoded windows: recent ones in memory for answering, all of them on disk for training."""

from collections import OrderedDict
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from pronoun_studio.runtime.outputs import make_folder, replacing


class Cache(Protocol):
    """A store of encoded windows, by a hash of their content."""

    def get(self, key: str) -> Tensor | None:
        """The features kept under the key, or None."""

    def put(self, key: str, features: Tensor) -> None:
        """Keep the features under the key."""


class MemoryCache:
    """Keeps the most recently used features, up to `most_bytes`."""

    def __init__(self, most_bytes: int = 200 << 20) -> None:
        self._room = most_bytes
        self._kept: OrderedDict[str, Tensor] = OrderedDict()

    def get(self, key: str) -> Tensor | None:
        """The features under the key, which then count as recently used, or None."""
        if key in self._kept:
            self._kept.move_to_end(key)
        return self._kept.get(key)

    def put(self, key: str, features: Tensor) -> None:
        """Keep the features, and drop the least recently used to make room."""
        if key not in self._kept:
            self._kept[key] = features
            self._room -= features.nbytes
        while self._room < 0:
            self._room += self._kept.popitem(last=False)[1].nbytes


class DiskCache:
    """Keeps all features in a folder, as one NumPy file for each window."""

    def __init__(self, folder: Path) -> None:
        self._folder = make_folder(folder)

    def get(self, key: str) -> Tensor | None:
        """The features under the key, or None if their file is absent or damaged."""
        try:
            return torch.from_numpy(np.load(self._folder / f"{key}.npy"))
        except (OSError, ValueError, EOFError):  # absent or damaged: encode it again
            return None

    def put(self, key: str, features: Tensor) -> None:
        """Write the features to their file atomically."""
        with replacing(self._folder / f"{key}.npy") as draft, draft.open("wb") as file:
            np.save(file, features.numpy())
