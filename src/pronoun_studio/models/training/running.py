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
from pronoun_studio.models.training.augmentation import augment
from pronoun_studio.models.training.coref_task import CorefTask
from pronoun_studio.models.training.corpus import Corpus, Lesson, Marked
from pronoun_studio.models.training.loop import Loop
from pronoun_studio.models.training.recipes import Epoch, Recipe
from pronoun_studio.models.training.short_texts import variations, with_cuts
from pronoun_studio.models.training.tagger_task import TaggerTask
from pronoun_studio.pronouns.paradigms import AUGMENTED
from pronoun_studio.runtime.errors import InputError, ModelError
from pronoun_studio.runtime.progress import OnProgress


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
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

    @property
    def reads_as(self) -> str:
        return "surface" if self.head == AUGMENTED else self.head


def train(
    engine: Engine, run: Run, on_progress: OnProgress, on_epoch: Callable[[Epoch], None]
) -> tuple[list[Epoch], float]:
    """The epochs, and the saved head's score on the development set."""
    try:
        return _train(engine, run, on_progress, on_epoch)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise ModelError(
            "Training ran out of GPU memory. Split the longest documents, or train on the CPU."
        ) from error


def _train(
    engine: Engine, run: Run, on_progress: OnProgress, on_epoch: Callable[[Epoch], None]
) -> tuple[list[Epoch], float]:
    recipe, name = run.recipe, run.recipe.encoder
    engine.use_cache(DiskCache(run.cache))
    encoder = Encoder(
        engine.find_encoder(name, on_progress), (-1,) if recipe.encoder_rate else None
    )
    encoder.move_to(engine.device)
    encoder.cache = DiskCache(run.cache)
    if run.head == "tagger":
        torch.manual_seed(recipe.seed)
        task: TaggerTask | CorefTask = TaggerTask(
            encoder, run.corpus.train, run.corpus.dev, recipe, on_progress
        )
    else:
        start = _starting_point(run.start, encoder) if run.start else None
        corpus = _with_short_texts(engine, run)
        corpus = augment(corpus) if recipe.augment else corpus
        as_read = engine.as_read(
            [one.document for one in corpus.lessons], run.reads_as, on_progress
        )
        torch.manual_seed(recipe.seed)
        task = CorefTask(encoder, corpus, as_read, recipe, on_progress)
        if start:  # it may lack the weights for attention
            task.network.load_state_dict(start.state_dict(), strict=False)

    loop = Loop(task, recipe, run.checkpoint)
    loop.run(on_progress, on_epoch)
    margin, score = (
        task.best_margin() if isinstance(task, CorefTask) else (0.0, task.score(task.model))
    )
    if recipe.encoder_rate:
        name = f"./{run.head}-encoder"
        encoder.save(run.out / name)
    elif Path(name).is_dir():
        name = str(Path(name).resolve())
    attention = task.network.attention_heads if isinstance(task, CorefTask) else 0
    note = HeadNote(name, encoder.fingerprint, encoder.layers, encoder.width, margin, attention)
    save_head(run.out / f"{run.head}.safetensors", task.network, note)
    run.checkpoint.unlink()
    return loop.epochs, score


def _with_short_texts(engine: Engine, run: Run) -> Corpus:
    """Every tenth story and pair is held out."""
    corpus, seed = run.corpus, run.recipe.seed
    short, held_out = list[Lesson](), list[Lesson]()
    given: tuple[tuple[Sequence[Story], Marked], ...] = (run.stories, "people"), (run.pairs, "some")
    for stories, marked in given:
        for number, story in enumerate(stories, 1):
            lesson = Lesson(story.over(engine.in_words(Document(story.key, story.text))), marked)
            (short if number % 10 else held_out).append(lesson)
    told = [document for document, marked in short if marked == "people"]
    short += variations(told, seed, as_it=run.head == "delex")
    corpus = replace(corpus, short=short, short_dev=held_out)
    return with_cuts(corpus, run.recipe.words_a_cut, seed) if run.recipe.words_a_cut else corpus


def _starting_point(path: Path, encoder: Encoder) -> CorefNetwork:
    network, note = load_head(path, CorefNetwork)
    if (note.fingerprint, note.layers) != (encoder.fingerprint, encoder.layers):
        raise InputError(f"{path} was trained on another encoder. Start from another head.")
    return network
