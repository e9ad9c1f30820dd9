"""A training run, from documents to a head on disk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from pronoun_studio.domain.documents import Document
from pronoun_studio.formats.corpora.stories import Story
from pronoun_studio.models.caches import DiskCache
from pronoun_studio.models.coref.network import CorefNetwork
from pronoun_studio.models.devices import is_out_of_memory
from pronoun_studio.models.encoder import Encoder
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.heads import HeadNote, load_head, save_head
from pronoun_studio.models.training.coref import CorefObjective
from pronoun_studio.models.training.corpus import (
    Corpus,
    Coverage,
    Example,
    augment,
    variations,
    with_cuts,
)
from pronoun_studio.models.training.loop import TrainingLoop
from pronoun_studio.models.training.recipes import Epoch, Recipe
from pronoun_studio.models.training.tagger import TaggerObjective
from pronoun_studio.runtime.errors import InputError, ModelError
from pronoun_studio.runtime.model_options import AUGMENTED
from pronoun_studio.runtime.progress import OnProgress


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainingRun:
    """Everything that training one head needs: its data, its recipe and its files."""

    head: str
    corpus: Corpus
    recipe: Recipe
    out: Path
    cache: Path
    checkpoint: Path
    start: Path | None = None
    """The head whose weights the run begins with."""
    stories: Sequence[Story] = ()
    """With every person marked."""
    pairs: Sequence[Story] = ()
    """With only some mentions marked."""


def train(
    engine: Engine, run: TrainingRun, on_progress: OnProgress, on_epoch: Callable[[Epoch], None]
) -> tuple[list[Epoch], float]:
    """Train and save a head. Return the epochs, and the head's score on the development set."""
    try:
        return _train(engine, run, on_progress, on_epoch)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise ModelError(
            "Training ran out of GPU memory. Split the longest documents, or train on the CPU."
        ) from error


def _train(
    engine: Engine, run: TrainingRun, on_progress: OnProgress, on_epoch: Callable[[Epoch], None]
) -> tuple[list[Epoch], float]:
    recipe, name = run.recipe, run.recipe.encoder
    layers = (-1,) if recipe.encoder_rate else None
    encoder = Encoder(engine.find_encoder(name, on_progress), layers)
    encoder.move_to(engine.device)
    encoder.cache = DiskCache(run.cache)
    engine.use_cache(encoder.cache)
    if run.head == "tagger":
        torch.manual_seed(recipe.seed)
        objective: TaggerObjective | CorefObjective = TaggerObjective(
            encoder, run.corpus.train, run.corpus.dev, recipe, on_progress
        )
    else:
        start = _starting_point(run.start, encoder) if run.start else None
        corpus = _with_short_texts(engine, run)
        corpus = augment(corpus) if recipe.augment else corpus
        paradigm = "surface" if run.head == AUGMENTED else run.head
        as_read = engine.as_read([text for text, _ in corpus.examples], paradigm, on_progress)
        torch.manual_seed(recipe.seed)
        objective = CorefObjective(encoder, corpus, as_read, recipe, on_progress)
        if start:  # it may lack the weights for attention
            objective.network.load_state_dict(start.state_dict(), strict=False)

    loop = TrainingLoop(objective, recipe, run.checkpoint)
    loop.run(on_progress, on_epoch)
    if isinstance(objective, CorefObjective):
        (margin, score), attention = objective.best_margin(), objective.network.attention_heads
    else:
        margin, score, attention = 0.0, objective.score(objective.model), 0
    if recipe.encoder_rate:
        name = f"./{run.head}-encoder"
        encoder.save(run.out / name)
    elif Path(name).is_dir():
        name = str(Path(name).resolve())
    note = HeadNote(name, encoder.fingerprint, encoder.layers, encoder.width, margin, attention)
    save_head(run.out / f"{run.head}.safetensors", objective.network, note)
    run.checkpoint.unlink()
    return loop.epochs, score


def _with_short_texts(engine: Engine, run: TrainingRun) -> Corpus:
    """Every tenth story and pair is held out."""
    corpus, seed = run.corpus, run.recipe.seed
    short, held_out = list[Example](), list[Example]()
    given: tuple[tuple[Sequence[Story], Coverage], ...] = (
        (run.stories, "people"),
        (run.pairs, "some"),
    )
    for stories, coverage in given:
        for number, story in enumerate(stories, 1):
            example = Example(
                story.over(engine.in_words(Document(story.key, story.text))), coverage
            )
            (short if number % 10 else held_out).append(example)
    told = [document for document, coverage in short if coverage == "people"]
    short += variations(told, seed, as_it=run.head == "delex")
    corpus = replace(corpus, short=short, short_dev=held_out)
    return with_cuts(corpus, run.recipe.words_a_cut, seed) if run.recipe.words_a_cut else corpus


def _starting_point(path: Path, encoder: Encoder) -> CorefNetwork:
    network, note = load_head(path, CorefNetwork)
    if (note.fingerprint, note.layers) != (encoder.fingerprint, encoder.layers):
        raise InputError(f"{path} was trained on another encoder. Start from another head.")
    return network
