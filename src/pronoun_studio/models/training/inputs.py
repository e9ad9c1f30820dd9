"""The encoder's features of the training texts, by number."""

from collections.abc import Sequence
from itertools import islice

import torch
from torch import Tensor

from pronoun_studio.domain.documents import Sentences
from pronoun_studio.domain.ids import content_id
from pronoun_studio.models.encoder import Encoder
from pronoun_studio.runtime.progress import OnProgress, Progress

SAMPLED = 24
"""How many texts the features' mean and spread are taken from."""
_WINDOWS_AT_ONCE = 64


class Inputs:
    """A frozen encoder's come from its cache on disk, so a corpus need not fit in memory."""

    def __init__(
        self, encoder: Encoder, texts: Sequence[Sentences], on_progress: OnProgress, *, frozen: bool
    ) -> None:
        self._encoder, self._frozen = encoder, frozen
        self._windows = [encoder.cutter.windows(sentences) for sentences in texts]
        self.signature = content_id(encoder.fingerprint, repr(self._windows))
        if frozen:
            self._encode_all(on_progress)

    def __getitem__(self, text: int) -> Tensor:
        """[words, layers, width]"""
        encode = self._encoder.encode_windows if self._frozen else self._encoder
        return torch.cat(encode(self._windows[text])).to(self._encoder.device)

    def _encode_all(self, on_progress: OnProgress) -> None:
        windows = sorted((w for text in self._windows for w in text), key=lambda w: len(w.pieces))
        total, done, waiting = sum(len(window.pieces) for window in windows), 0, iter(windows)
        while some := list(islice(waiting, _WINDOWS_AT_ONCE)):
            stage = Progress("Encoding", done, total)
            self._encoder.encode_windows(some, lambda *_, stage=stage: on_progress(stage))
            done += sum(len(window.pieces) for window in some)
