"""Loads the models once, and answers questions about documents."""

import hashlib
import os
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import torch
from torch import Tensor, nn

from pronoun_studio.coref.predictions import ItReading, Resolution
from pronoun_studio.domain.documents import Document, Sentences, flatten, with_words
from pronoun_studio.domain.it_labels import it_places
from pronoun_studio.models import hub
from pronoun_studio.models.caches import Cache, MemoryCache
from pronoun_studio.models.coref.candidates import Candidate, candidates_of
from pronoun_studio.models.coref.features import Clues
from pronoun_studio.models.coref.network import CorefNetwork
from pronoun_studio.models.coref.resolving import Tagged, resolve
from pronoun_studio.models.devices import CPU, choose_device, describe_device, is_out_of_memory
from pronoun_studio.models.encoder import Encoder
from pronoun_studio.models.heads import HeadNote, head_file, load_head
from pronoun_studio.models.it.detecting import read_words
from pronoun_studio.models.it.network import ItNetwork
from pronoun_studio.models.tagger.network import TaggerNetwork
from pronoun_studio.models.tagger.tagging import tag
from pronoun_studio.pronouns.paradigms import PARADIGMS, replacements
from pronoun_studio.pronouns.tagged import Analysis, Knowledge, Pronoun, without_expletives
from pronoun_studio.runtime.errors import InputError, ModelError
from pronoun_studio.runtime.model_options import (
    DEFAULT_ENCODER,
    IT_HEAD,
    MOST_CHARACTERS,
    MOST_WORDS,
    ModelOptions,
    holds_heads,
)
from pronoun_studio.runtime.progress import OnProgress, Progress

if TYPE_CHECKING:
    from spacy.language import Language

N = TypeVar("N", bound=nn.Module)
P = TypeVar("P")
ENCODER_VARIABLE = "PRONOUN_STUDIO_ENCODER"
_WORDS_AT_ONCE = 20_000
_RESULTS_KEPT = 32


@dataclass(frozen=True, slots=True)
class Head(Generic[N]):
    network: N
    note: HeadNote
    encoder: Encoder
    digest: str
    """Tells this head's file from any other."""


class Engine:
    def __init__(self, options: ModelOptions) -> None:
        if options.heads and not holds_heads(options.heads):
            raise InputError(
                f"{options.heads} holds no trained heads. Give the folder of a `train`."
            )
        self.options = options
        self.device = choose_device(options.device)
        self._fell_back = False
        self._cache: Cache = MemoryCache()
        self._encoders: dict[tuple[Path, tuple[int, ...]], Encoder] = {}
        self._heads: dict[str, Head[Any]] = {}
        self._results: OrderedDict[tuple[str, Sentences], list[Candidate]] = OrderedDict()
        self._parts: dict[object, object] = {}

    @property
    def device_name(self) -> str:
        return describe_device(self.device) + " (the GPU ran out of memory)" * self._fell_back

    def part(self, make: "Callable[[Engine], P]") -> P:
        """The one `make(engine)`, kept for the next request."""
        if make not in self._parts:
            self._parts[make] = make(self)
        return cast(P, self._parts[make])

    def use_cache(self, cache: Cache) -> None:
        self._cache = cache
        for encoder in self._encoders.values():
            encoder.cache = cache

    def find_encoder(self, name: str, on_progress: OnProgress) -> Path:
        folder = self.options.encoder or os.environ.get(ENCODER_VARIABLE)
        if name == DEFAULT_ENCODER and folder:
            name = str(Path(folder).expanduser().absolute())
        return hub.find_encoder(name, on_progress)

    def analyse(
        self,
        documents: Sequence[Document],
        paradigms: Sequence[str],
        knowledge: Knowledge | None,
        on_progress: OnProgress,
    ) -> list[Analysis]:
        """The pronouns of each document, and its chains under each paradigm."""
        documents = [self.in_words(document, knowledge) for document in documents]
        meter = _Meter(on_progress, sum(len(d.words) for d in documents) * (1 + len(paradigms)))
        analyses = []
        for group in _groups(documents):
            bare = [document.bare() for document in group]  # the models never see a file's gold
            answers = self.with_fallback(partial(self._answer, bare, paradigms, knowledge, meter))
            analyses += [Analysis(d, *answer) for d, answer in zip(group, answers, strict=True)]
        return analyses

    def as_read(
        self, documents: Sequence[Document], paradigm: str, on_progress: OnProgress
    ) -> list[Sentences]:
        """The words that a paradigm's head is given."""
        if paradigm == "surface":
            return [document.sentences or () for document in documents]
        return [
            with_words(text, replacements(paradigm, text, analysis.pronouns))
            for analysis in self.analyse(documents, (), Knowledge(), on_progress)
            for text in [analysis.document.sentences or ()]
        ]

    def _answer(
        self,
        documents: Sequence[Document],
        paradigms: Sequence[str],
        knowledge: Knowledge | None,
        meter: "_Meter",
    ) -> list[tuple[tuple[Pronoun, ...], dict[str, Resolution], tuple[ItReading, ...]]]:
        texts = [document.sentences or () for document in documents]
        tagger = self.head("tagger", TaggerNetwork, meter.on_progress)
        encoded = meter.encode(tagger.encoder, texts)
        its = self._its(texts, {tagger.encoder: encoded}, meter)
        pronouns = [
            without_expletives(tag(tagger.network, features.to(self.device), text, knowledge), some)
            for text, features, some in zip(texts, encoded, its, strict=True)
        ]
        tagged = list(map(Tagged, documents, pronouns))
        resolutions: list[dict[str, Resolution]] = [{} for _ in texts]
        for paradigm in paradigms:
            score = partial(self._score, PARADIGMS[paradigm].head, meter)
            results = resolve(tagged, paradigm, knowledge or Knowledge(), score)
            for kept, result in zip(resolutions, results, strict=True):
                kept[paradigm] = result
        return list(zip(pronouns, resolutions, its, strict=True))

    def _its(
        self, texts: Sequence[Sentences], encoded: Mapping[Encoder, list[Tensor]], meter: "_Meter"
    ) -> list[tuple[ItReading, ...]]:
        places = [it_places(flatten(text)) for text in texts]
        if not any(places):
            return [() for _ in texts]
        head = self.head(IT_HEAD, ItNetwork, meter.on_progress)
        features = encoded.get(head.encoder) or meter.encode(head.encoder, texts)
        return [read_words(head.network, *pair) for pair in zip(features, places, strict=True)]

    @torch.no_grad()
    def _score(
        self, name: str, meter: "_Meter", texts: Sequence[Sentences]
    ) -> list[list[Candidate]]:
        head = self.head(name, CorefNetwork, meter.on_progress)
        known = {text: self._results.pop((name, text), None) for text in dict.fromkeys(texts)}
        new = [text for text, result in known.items() if result is None and text]
        for text, features in zip(new, meter.encode(head.encoder, new), strict=True):
            clues = Clues.of(text).to(self.device)
            output = head.network(features.to(self.device), clues, head.encoder.attention)
            known[text] = candidates_of(output, clues, head.note.margin)
        self._results.update({(name, text): result for text, result in known.items() if result})
        while len(self._results) > _RESULTS_KEPT:
            self._results.popitem(last=False)
        return [known[text] or [] for text in texts]

    def head(self, name: str, network_type: type[N], on_progress: OnProgress) -> Head[N]:
        """Loaded on first use, with its encoder, and on the device."""
        if name not in self._heads:
            path = head_file(name, self.options.heads)
            network, note = load_head(path, network_type)
            beside = note.encoder.startswith("./")
            source = str(path.parent.absolute() / note.encoder) if beside else note.encoder
            key = (self.find_encoder(source, on_progress), note.layers)
            if key not in self._encoders:
                on_progress(Progress("Loading the encoder"))
                self._encoders[key] = Encoder(*key)
                self._encoders[key].cache = self._cache
            encoder = self._encoders[key]
            if encoder.fingerprint != note.fingerprint:
                raise ModelError(
                    f"{key[0]} is not the encoder that the {name} head was trained on. "
                    f"Choose a folder that holds {note.encoder}."
                )
            if encoder.device != self.device:
                encoder.move_to(self.device)
            digest = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
            self._heads[name] = Head(network.to(self.device), note, encoder, digest)
        return self._heads[name]

    def with_fallback(self, work: Callable[[], P]) -> P:
        """If the GPU runs out of memory, do the work again on the CPU, and stay there."""
        try:
            return work()
        except RuntimeError as error:
            if self.device == CPU or not is_out_of_memory(error):
                raise
        self.device, self._fell_back = CPU, True
        for encoder in self._encoders.values():
            encoder.move_to(CPU)
        self._heads.clear()
        return work()

    @cached_property
    def _pipeline(self) -> "Language":
        from pronoun_studio.models.tokenizer import blank_pipeline  # spaCy takes a second

        return blank_pipeline()

    def in_words(self, document: Document, knowledge: Knowledge | None = None) -> Document:
        if document.sentences is None and len(document.text) <= MOST_CHARACTERS:
            from pronoun_studio.models.tokenizer import split_words

            sets = (*knowledge.sets, *knowledge.stated_sets(())) if knowledge else ()
            document = split_words(self._pipeline, document, (f for s in sets for f in s.forms))
        if document.sentences is None or len(document.words) > MOST_WORDS:
            raise InputError(
                f"“{document.key[:60]}” is too long: the models take {MOST_WORDS:,} words "
                f"and marks, in up to {MOST_CHARACTERS:,} characters. Split it into parts."
            )
        return document


class _Meter:
    """Reports the passes of the encoder over all documents as one piece of work."""

    def __init__(self, on_progress: OnProgress, words: int) -> None:
        self.on_progress, self._done, self._total = on_progress, 0, words

    def encode(self, encoder: Encoder, texts: Sequence[Sentences]) -> list[Tensor]:
        words = sum(len(sentence) for text in texts for sentence in text)

        def report(done: int, total: int) -> None:
            self.on_progress(Progress("Reading", self._done + words * done // total, self._total))

        features = encoder.encode(texts, report)
        self._done = min(self._done + words, self._total)
        return features


def _groups(documents: Sequence[Document]) -> Iterator[list[Document]]:
    """Enough to fill batches with windows of like length, and few enough to hold in memory."""
    group: list[Document] = []
    words = 0
    for document in documents:
        if group and words + len(document.words) > _WORDS_AT_ONCE:
            yield group
            group, words = [], 0
        group.append(document)
        words += len(document.words)
    if group:
        yield group
