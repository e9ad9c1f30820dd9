"""Loads language models by name, and keeps the last few with their recent answers."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
import transformers

from pronoun_studio.domain.cloze import Question, Scored, Scorer, Scores
from pronoun_studio.models import hub
from pronoun_studio.models.devices import is_out_of_memory
from pronoun_studio.models.language.base import LanguageModel
from pronoun_studio.models.language.causal import CausalModel
from pronoun_studio.models.language.masked import MaskedModel
from pronoun_studio.models.language.prompted import PromptedModel
from pronoun_studio.models.pretrained import (
    SAFELY,
    lacks_vocabulary,
    quiet_transformers,
    why_unloadable,
)
from pronoun_studio.runtime.errors import ModelError
from pronoun_studio.runtime.model_options import DEFAULT_ENCODER
from pronoun_studio.runtime.progress import OnProgress, Progress

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine

_PARAMETERS_KEPT = 300_000_000
"""Among the models not in use: enough to switch between a few small ones in a talk."""
_ANSWERS_KEPT = 4096


class Shelf:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._models: OrderedDict[str, LanguageModel] = OrderedDict()
        self._answers: OrderedDict[tuple[Scorer, Question], Scores] = OrderedDict()

    def score(
        self, scorer: Scorer, questions: Sequence[Question], on_progress: OnProgress
    ) -> Scored:
        try:
            model = self.model(scorer, on_progress)
            known = {q: self._answers.get((scorer, q)) for q in questions}
            new = [question for question, scores in known.items() if scores is None]
            for candidate in dict.fromkeys(c for question in new for c in question.candidates):
                model.check_spelling(candidate)
            found = model.score(new, scorer, lambda *done: on_progress(Progress("Scoring", *done)))
        except RuntimeError as error:
            if not is_out_of_memory(error) and "allocate memory" not in str(error):
                raise
            self._models.clear()
            raise ModelError(
                f"{scorer.title} does not fit in the memory of the {self._engine.device_name}. "
                "Choose a smaller model, or another device."
            ) from error
        known |= zip(new, found, strict=True)
        for question, scores in known.items():
            self._answers[scorer, question] = scores or {}
            self._answers.move_to_end((scorer, question))
        while len(self._answers) > _ANSWERS_KEPT:
            self._answers.popitem(last=False)
        return Scored(model.method(scorer), tuple(dict(known[q] or {}) for q in questions))

    def model(self, scorer: Scorer, on_progress: OnProgress) -> LanguageModel:
        name = scorer.model
        if name not in self._models:
            find = self._engine.find_encoder if name == DEFAULT_ENCODER else hub.find_model
            folder = find(name, on_progress)
            on_progress(Progress(f"Loading {scorer.title}"))
            while sum(m.network.num_parameters() for m in self._models.values()) > _PARAMETERS_KEPT:
                self._models.popitem(last=False)
            self._models[name] = load(folder, name, self._engine.device)
        self._models.move_to_end(name)
        return self._models[name]


def load(folder: Path, name: str, device: torch.device) -> LanguageModel:
    """In full precision, since half would move a sum of many terms by more than a close call."""
    library = quiet_transformers()
    try:
        config = library.AutoConfig.from_pretrained(folder, **SAFELY)
        kind, loader = _kind(config)
        tokenizer = library.AutoTokenizer.from_pretrained(folder, **SAFELY)
        network, report = loader.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, **SAFELY
        )
    except Exception as error:  # each file has its own parser, and each parser its own errors
        raise ModelError(
            f"{name} cannot be loaded as a language model ({why_unloadable(error)}). "
            "Choose a masked, causal or encoder-decoder model."
        ) from error
    # transformers fills in what is missing with random weights.
    if report["missing_keys"] or lacks_vocabulary(tokenizer):
        raise ModelError(
            f"{name} lacks its tokenizer or the weights that predict words, as models tuned for "
            "another task do. Choose a masked, causal or encoder-decoder language model."
        )
    return kind(network, tokenizer, device)


def _kind(config: Any) -> tuple[type[LanguageModel], Any]:
    library: Any = transformers
    if config.is_encoder_decoder:
        return PromptedModel, library.AutoModelForSeq2SeqLM
    is_decoder = getattr(config, "is_decoder", False)
    if type(config) in library.MODEL_FOR_MASKED_LM_MAPPING and not is_decoder:
        return MaskedModel, library.AutoModelForMaskedLM
    return CausalModel, library.AutoModelForCausalLM
