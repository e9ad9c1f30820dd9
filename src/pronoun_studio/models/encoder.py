"""A pretrained transformer that turns words into vectors, one for each of a few of its layers."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from pronoun_studio.domain.documents import Sentences
from pronoun_studio.models.attention import FAMILIES, Attention
from pronoun_studio.models.caches import Cache, MemoryCache
from pronoun_studio.models.devices import CPU, is_out_of_memory
from pronoun_studio.models.pretrained import load_network, loading
from pronoun_studio.models.products import quick_products
from pronoun_studio.models.windows import Window, WindowSplitter
from pronoun_studio.runtime.errors import ModelError

_WINDOW = 512
_PIECES_A_BATCH = {"cpu": 512, "cuda": 16384, "mps": 4096}
"""On a CPU, larger batches are no faster, and padding is all loss."""

OnWindows = Callable[[int, int], None]
"""Takes the windows done and their total. It may raise, to stop the work."""


class Encoder(nn.Module):
    """The transformer in a folder, cut after the last layer that is read, with a cache."""

    def __init__(self, folder: Path, layers: Sequence[int] | None = None) -> None:
        """Layers count from 1, and -1 is the last. By default, those that serve best frozen."""
        super().__init__()
        self.tokenizer, self.transformer, self.layers, self.attention = _load(folder, layers)
        config = self.transformer.config
        self.width: int = config.hidden_size
        self.splitter = WindowSplitter(
            self.tokenizer, min(_WINDOW, config.max_position_embeddings - 2)
        )
        self.fingerprint = _fingerprint(self.transformer)
        self.cache: Cache = MemoryCache()
        self.move_to(CPU)
        self.eval()

    def move_to(self, device: torch.device) -> None:
        """Run on this device from now on, in batches of a size that suits it."""
        self.to(device)
        self.device, self.pieces_a_batch = device, _PIECES_A_BATCH[device.type]

    def save(self, folder: Path) -> None:
        """Write the fine-tuned weights and the tokenizer to a folder, and renew the fingerprint."""
        self.fingerprint = _fingerprint(self.transformer)
        self.transformer.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def forward(self, windows: Sequence[Window]) -> list[Tensor]:
        """Encode one batch, without the cache. For each window: [words, layers, width]."""
        rows = [torch.tensor(window.pieces) for window in windows]
        pieces = pad_sequence(rows, True, self.tokenizer.pad_token_id or 0).to(self.device)
        mask = pad_sequence([torch.ones_like(row) for row in rows], True).to(self.device)
        in_half = self.device.type != "cpu" and not torch.is_grad_enabled()
        with torch.autocast(self.device.type, torch.float16, in_half), quick_products(self.device):
            states = self.transformer(pieces, mask, output_hidden_states=True).hidden_states
        chosen = torch.stack([states[layer] for layer in self.layers], 2).float()
        return [_by_word(row, window) for row, window in zip(chosen, windows, strict=True)]

    def encode(
        self, texts: Sequence[Sentences], on_windows: OnWindows | None = None
    ) -> list[Tensor]:
        """Each text's features, [words, layers, width], in half precision and in main memory."""
        cut = [self.splitter.windows(sentences) for sentences in texts]
        encoded = iter(self.encode_windows([w for windows in cut for w in windows], on_windows))
        nothing = torch.empty(0, len(self.layers), self.width, dtype=torch.float16)
        return [torch.cat([nothing, *(next(encoded) for _ in windows)]) for windows in cut]

    @torch.no_grad()
    def encode_windows(
        self, windows: Sequence[Window], on_windows: OnWindows | None = None
    ) -> list[Tensor]:
        """Each window's features, from the cache or in batches that shrink if memory runs out."""
        by_window = {window: self.cache.get(self._key(window)) for window in windows}
        missing = [window for window, features in by_window.items() if features is None]
        waiting = sorted(missing, key=lambda window: -len(window.pieces))
        while waiting:
            if on_windows:
                on_windows(len(missing) - len(waiting), len(missing))
            batch = waiting[: max(self.pieces_a_batch // len(waiting[0].pieces), 1)]
            try:
                encoded = self(batch)
            except RuntimeError as error:
                if len(batch) == 1 or not is_out_of_memory(error):
                    raise
                self.pieces_a_batch = len(batch) // 2 * len(batch[0].pieces)
                continue
            for window, features in zip(batch, encoded, strict=True):
                by_window[window] = kept = features.half().cpu()
                self.cache.put(self._key(window), kept)
            waiting = waiting[len(batch) :]
        return [features for window in windows if (features := by_window[window]) is not None]

    def _key(self, window: Window) -> str:
        return hashlib.sha256(repr((self.fingerprint, self.layers, window)).encode()).hexdigest()


def _by_word(states: Tensor, window: Window) -> Tensor:
    """The mean of each word's pieces: [pieces, layers, width] to [words, layers, width]."""
    starts, ends = torch.tensor(window.words, device=states.device).T[:, :, None]
    places = torch.arange(len(states), device=states.device)
    shares = ((places >= starts) & (places < ends)) / (ends - starts)
    return torch.einsum("wp,pld->wld", shares, states)


def _load(
    folder: Path, layers: Sequence[int] | None
) -> tuple[Any, Any, tuple[int, ...], Attention | None]:
    remedy = "Choose another folder, or delete this one and download it again."
    with loading(folder, f"{folder} does not hold a whole encoder", remedy) as config:
        depth = config.num_hidden_layers
        # 2, 6, 8 and 10 of 12. The top ones have specialised in filling blanks.
        layers = layers or sorted({max(round(depth * sixths / 6), 1) for sixths in (1, 3, 4, 5)})
        chosen = tuple(depth if n < 0 else min(n, depth) for n in layers)
        # The attention of the layers that follow. That of the lowest says little of reference.
        inputs = [at for at, n in enumerate(chosen) if at and n < depth]
        inputs = inputs if config.model_type in FAMILIES else []
        config.num_hidden_layers = min(max(chosen) + bool(inputs), depth)
        model, tokenizer, is_complete = load_network(folder, config, AutoModel)
    if not is_complete:
        raise ModelError(f"{folder} lacks part of its weights or its tokenizer. Choose another.")
    model.pooler = None
    if not inputs:
        return tokenizer, model, chosen, None
    attention = Attention([model.encoder.layer[chosen[at]] for at in inputs], inputs)
    del model.encoder.layer[max(chosen) :]
    model.config.num_hidden_layers = max(chosen)
    return tokenizer, model, chosen, attention


def _fingerprint(model: nn.Module) -> str:
    """Tells one encoder's weights from another's, without reading them all."""
    digest = hashlib.sha256()
    for weights in model.parameters():
        digest.update(weights.detach().flatten()[-64:].cpu().numpy().tobytes())
    return digest.hexdigest()[:16]
