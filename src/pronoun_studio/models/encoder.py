"""A pretrained transformer that turns words into vectors, one for each of a few of its layers."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pronoun_studio.domain.documents import Sentences
from pronoun_studio.models.attention import FAMILIES, Attention
from pronoun_studio.models.caches import Cache, MemoryCache
from pronoun_studio.models.devices import CPU, is_out_of_memory
from pronoun_studio.models.pretrained import (
    SAFELY,
    lacks_vocabulary,
    quiet_transformers,
    why_unloadable,
)
from pronoun_studio.models.products import quick_products
from pronoun_studio.models.windows import Cutter, Window
from pronoun_studio.runtime.errors import ModelError

WINDOW = 512
_PIECES_A_BATCH = {"cpu": 512, "cuda": 16384, "mps": 4096}
"""On a CPU, larger batches are no faster, and padding is all loss."""

OnWindows = Callable[[int, int], None]
"""Takes the windows done and their total. It may raise, to stop the work."""


def ignore(done: int, total: int) -> None: ...


def frozen_layers(depth: int) -> tuple[int, ...]:
    """2, 6, 8 and 10 of 12. The top ones have specialised in filling blanks."""
    return tuple(sorted({max(round(depth * sixths / 6), 1) for sixths in (1, 3, 4, 5)}))


class Encoder(nn.Module):
    def __init__(self, folder: Path, layers: Sequence[int] | None = None) -> None:
        """Layers count from 1, and -1 is the last. By default, those that serve best frozen."""
        super().__init__()
        self.tokenizer, self.transformer, self.layers, self.attention = _load(folder, layers)
        config = self.transformer.config
        self.width: int = config.hidden_size
        self.cutter = Cutter(self.tokenizer, min(WINDOW, config.max_position_embeddings - 2))
        self.fingerprint = _fingerprint(self.transformer)
        self.cache: Cache = MemoryCache()
        self.move_to(CPU)
        self.eval()

    def move_to(self, device: torch.device) -> None:
        self.to(device)
        self.device, self.pieces_a_batch = device, _PIECES_A_BATCH[device.type]

    def save(self, folder: Path) -> None:
        """After fine-tuning."""
        self.fingerprint = _fingerprint(self.transformer)
        self.transformer.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def forward(self, windows: Sequence[Window]) -> list[Tensor]:
        """For each window: [words, layers, width]."""
        rows = [torch.tensor(window.pieces) for window in windows]
        pieces = pad_sequence(rows, True, self.tokenizer.pad_token_id or 0).to(self.device)
        mask = pad_sequence([torch.ones_like(row) for row in rows], True).to(self.device)
        in_half = self.device.type != "cpu" and not torch.is_grad_enabled()
        with torch.autocast(self.device.type, torch.float16, in_half), quick_products(self.device):
            states = self.transformer(pieces, mask, output_hidden_states=True).hidden_states
        chosen = torch.stack([states[layer] for layer in self.layers], 2).float()
        return [_by_word(row, window) for row, window in zip(chosen, windows, strict=True)]

    def encode(self, texts: Sequence[Sentences], on_windows: OnWindows = ignore) -> list[Tensor]:
        """For each text: [words, layers, width], in half precision and in main memory."""
        cut = [self.cutter.windows(sentences) for sentences in texts]
        encoded = iter(self.encode_windows([w for windows in cut for w in windows], on_windows))
        nothing = torch.empty(0, len(self.layers), self.width, dtype=torch.float16)
        return [torch.cat([nothing, *(next(encoded) for _ in windows)]) for windows in cut]

    @torch.no_grad()
    def encode_windows(
        self, windows: Sequence[Window], on_windows: OnWindows = ignore
    ) -> list[Tensor]:
        found = {window: self.cache.get(self._key(window)) for window in windows}
        missing = [window for window, features in found.items() if features is None]
        waiting = sorted(missing, key=lambda window: -len(window.pieces))
        while waiting:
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
                found[window] = kept = features.half().cpu()
                self.cache.put(self._key(window), kept)
            waiting = waiting[len(batch) :]
        return [features for window in windows if (features := found[window]) is not None]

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
    library = quiet_transformers()
    try:
        config = library.AutoConfig.from_pretrained(folder, **SAFELY)
        depth = config.num_hidden_layers
        chosen = tuple(depth if n < 0 else min(n, depth) for n in layers or frozen_layers(depth))
        # The attention of the layers that follow. That of the lowest says little of reference.
        inputs = [at for at, n in enumerate(chosen) if at and n < depth]
        inputs = inputs if config.model_type in FAMILIES else []
        config.num_hidden_layers = min(max(chosen) + bool(inputs), depth)
        tokenizer = library.AutoTokenizer.from_pretrained(folder, **SAFELY)
        model, report = library.AutoModel.from_pretrained(
            folder, config=config, dtype=torch.float32, output_loading_info=True, **SAFELY
        )
    except Exception as error:  # each file has its own parser, and each parser its own errors
        raise ModelError(
            f"{folder} does not hold a whole encoder ({why_unloadable(error)}). "
            "Choose another folder, or delete this one and download it again."
        ) from error
    # transformers fills in what is missing with random weights.
    lacks_weights = any("pooler" not in name for name in report["missing_keys"])
    if lacks_weights or lacks_vocabulary(tokenizer):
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
