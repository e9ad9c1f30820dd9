"""Loads language models by name, and keeps the last few with their recent answers."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from pronoun_studio.domain.cloze import Question, Scored, Scorer, Scores
from pronoun_studio.models import hub
from pronoun_studio.models.devices import is_out_of_memory
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.language.base import LanguageModel
from pronoun_studio.models.language.causal import CausalModel
from pronoun_studio.models.language.masked import MaskedModel
from pronoun_studio.models.language.prompted import PromptedModel
from pronoun_studio.models.pretrained import load_network, loading
from pronoun_studio.runtime.errors import ModelError
from pronoun_studio.runtime.model_options import DEFAULT_ENCODER
from pronoun_studio.runtime.progress import OnProgress, Progress

_PARAMETERS_KEPT = 300_000_000
"""Among the models not in use: enough to switch between a few small ones in a talk."""
_ANSWERS_KEPT = 4096


class LanguageModels:
    """The language models that an engine has loaded, and their recent answers."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._models: OrderedDict[str, LanguageModel] = OrderedDict()
        self._answers: OrderedDict[tuple[Scorer, Question], Scores] = OrderedDict()

    def score(
        self, scorer: Scorer, questions: Sequence[Question], on_progress: OnProgress
    ) -> Scored:
        """Score the questions with the scorer's model. Recent answers are reused."""
        try:
            model = self.model(scorer, on_progress)
            known = {q: self._answers.get((scorer, q)) for q in questions}
            new = [question for question, scores in known.items() if scores is None]
            for candidate in dict.fromkeys(c for question in new for c in question.candidates):
                model.check_spelling(candidate)
            fresh = model.score(new, scorer, lambda *done: on_progress(Progress("Scoring", *done)))
        except RuntimeError as error:
            if not is_out_of_memory(error) and "allocate memory" not in str(error):
                raise
            self._models.clear()
            raise ModelError(
                f"{scorer.title} does not fit in the memory of the {self._engine.device_name}. "
                "Choose a smaller model, or another device."
            ) from error
        known |= zip(new, fresh, strict=True)
        for question, scores in known.items():
            self._answers[scorer, question] = scores or {}
            self._answers.move_to_end((scorer, question))
        while len(self._answers) > _ANSWERS_KEPT:
            self._answers.popitem(last=False)
        return Scored(model.method(scorer), tuple(dict(known[q] or {}) for q in questions))

    def model(self, scorer: Scorer, on_progress: OnProgress) -> LanguageModel:
        """The scorer's model, loaded on first use. Others may be unloaded to make room."""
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
    """Load a folder's model in full precision, since half would decide close calls differently."""
    remedy = "Choose a masked, causal or encoder-decoder model."
    with loading(folder, f"{name} cannot be loaded as a language model", remedy) as config:
        kind, auto_class = _kind(config)
        network, tokenizer, is_complete = load_network(folder, config, auto_class)
    if not is_complete:
        raise ModelError(
            f"{name} lacks its tokenizer or the weights that predict words, as models tuned for "
            "another task do. Choose a masked, causal or encoder-decoder language model."
        )
    return kind(network, tokenizer, device)


def _kind(config: Any) -> tuple[type[LanguageModel], Any]:
    if config.is_encoder_decoder:
        return PromptedModel, transformers.AutoModelForSeq2SeqLM
    is_decoder = getattr(config, "is_decoder", False)
    if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not is_decoder:
        return MaskedModel, transformers.AutoModelForMaskedLM
    return CausalModel, transformers.AutoModelForCausalLM
