"""An encoder-decoder's log-probability of each candidate as its whole answer to a prompt."""

import re
from collections.abc import Sequence

import torch
from transformers.modeling_outputs import BaseModelOutput

from pronoun_studio.domain.cloze import SLOT, Method, Question, Scorer, Scores
from pronoun_studio.models.language.base import LanguageModel, OnShare, log_probabilities

_IGNORED = -100


class PromptedModel(LanguageModel):
    """An encoder-decoder model, such as FLAN-T5."""

    def method(self, scorer: Scorer) -> Method:
        """Always the answer to a prompt."""
        return "prompt"

    def _score(
        self, questions: Sequence[Question], scorer: Scorer, on_share: OnShare
    ) -> list[Scores]:
        prompts = {q: self.encode(_prompt(scorer.prompt, q))["input_ids"] for q in questions}
        scores: dict[Question, dict[str, float]] = {question: {} for question in prompts}
        for batch in self.batches(list(prompts), lambda q: len(prompts[q]), on_share):
            pieces, mask = self.padded([prompts[question] for question in batch])
            read = self.network.get_encoder()(input_ids=pieces, attention_mask=mask)
            asked = [(row, c) for row, question in enumerate(batch) for c in question.candidates]
            rows = [row for row, _ in asked]
            answers, is_piece = self.padded([self.encode(c)["input_ids"] for _, c in asked])
            logits = self.network(
                encoder_outputs=BaseModelOutput(last_hidden_state=read.last_hidden_state[rows]),
                attention_mask=mask[rows],
                labels=torch.where(is_piece.bool(), answers, _IGNORED),
                use_cache=False,
            ).logits
            for at, (row, candidate) in enumerate(asked):
                answer = answers[at, : int(is_piece[at].sum())].tolist()
                steps = log_probabilities(logits[at], range(len(answer)), answer)
                scores[batch[row]][candidate] = sum(steps)
        return [scores[question] for question in questions]


def _prompt(template: str, question: Question) -> str:
    parts = {"{text}": question.filled(SLOT)[0], "{options}": ", ".join(question.candidates)}
    return re.sub(r"\{text\}|\{options\}", lambda match: parts[match[0]], template)
