"""Distrib and Combo (Bergsma, Lin and Goebel 2008): their features and their weights."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from pronoun_studio.domain.cloze import Scorer
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.it_labels import (
    NOMINAL,
    LabelledIts,
    Occurrence,
    all_labels,
    all_occurrences,
)
from pronoun_studio.english import it_rules as rules
from pronoun_studio.english.it_patterns import SMOOTHING, Fillers, Pattern, features, patterns
from pronoun_studio.formats.small_files import read_json
from pronoun_studio.models import maxent
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.it.estimates import Estimates
from pronoun_studio.models.language.loader import Shelf
from pronoun_studio.models.language.masked import MaskedModel
from pronoun_studio.models.maxent import Floats, probabilities
from pronoun_studio.models.parsing import load_parser, parse
from pronoun_studio.runtime.atomic import write_text
from pronoun_studio.runtime.errors import InputError, ModelError, ParserMissingError
from pronoun_studio.runtime.model_options import DEFAULT_ENCODER, DISTRIB_WEIGHTS
from pronoun_studio.runtime.progress import OnProgress, Progress
from pronoun_studio.runtime.resources import resource
from pronoun_studio.tasks.it.counts import Index, NgramFiles, is_index

PENALTY = 10.0
_WIDTHS = {"distrib": 54, "combo": 56}


class Source(Protocol):
    def fillers(
        self, patterns: Collection[Pattern], on_progress: OnProgress
    ) -> dict[Pattern, Fillers]: ...


@dataclass(frozen=True, slots=True)
class Ruling:
    """The name of the pattern that each set of rules found, if any."""

    ll: str | None
    minipl: str | None


class Baselines:
    """Keeps the parser and the sources of fillers."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._sources: dict[Path | None, Source] = {}

    def fillers(
        self, items: Sequence[Occurrence], counts: Path | None, on_progress: OnProgress
    ) -> list[list[tuple[Pattern, Fillers] | None]]:
        """From those counts, or without any from the masked language model."""
        shaped = [patterns(*item.sentence()) for item in items]
        wanted = list(dict.fromkeys(one for some in shaped for one in some if one))
        found = self._source(counts, on_progress).fillers(wanted, on_progress)
        return [[(one, found[one]) if one else None for one in some] for some in shaped]

    def features(
        self, items: Sequence[Occurrence], counts: Path | None, on_progress: OnProgress
    ) -> Floats:
        found = self.fillers(items, counts, on_progress)
        rows = [features([one and one[1] for one in some]) for some in found]
        return np.array(rows).reshape(len(items), _WIDTHS["distrib"])

    def rulings(self, items: Sequence[Occurrence], on_progress: OnProgress) -> list[Ruling]:
        parser, found = self._engine.part(_parser), []
        for done, item in enumerate(items):
            on_progress(Progress("Parsing", done, len(items)))
            sentence, place = item.sentence()
            parsed = parse(parser, Document.from_sentences("", [sentence]))
            found.append(Ruling(rules.lappin_leass(parsed, place), rules.extended(parsed, place)))
        return found

    def _source(self, counts: Path | None, on_progress: OnProgress) -> Source:
        if counts is None:
            # Not kept, since the shelf may have put the model away.
            model = self._engine.part(Shelf).model(Scorer(DEFAULT_ENCODER), on_progress)
            assert isinstance(model, MaskedModel)
            return Estimates(model)
        if not counts.exists():
            raise InputError(f"{counts} does not exist. Build an index with `it-index`.")
        if counts not in self._sources:
            self._sources[counts] = (Index if is_index(counts) else NgramFiles)(counts)
        return self._sources[counts]


def _parser(_: Engine) -> Any:
    return load_parser()


def with_rulings(table: Floats, rulings: Sequence[Ruling]) -> Floats:
    """Distrib's features to Combo's."""
    decisions = [(bool(one.ll), bool(one.minipl)) for one in rulings]
    return np.hstack([table, np.array(decisions).reshape(len(table), 2)])


def has_counts(table: Floats) -> maxent.Mask:
    """For each item, whether any of its patterns was ever seen."""
    return np.asarray((table > np.log(SMOOTHING + 0.5)).any(axis=1))


def fit(table: Floats, positive: Sequence[bool]) -> Floats:
    """Standardised, so that one penalty suits the counts of a small corpus and of the web."""
    mean, scale = table.mean(0), np.maximum(table.std(0), 1e-6)
    weights = maxent.fit((table - mean) / scale, list(map(int, positive)), 2, PENALTY)
    slopes = np.where(scale[:, None] > 1e-6, weights[:-1] / scale[:, None], 0)
    return np.vstack([slopes, weights[-1] - mean @ slopes])


def non_referential(weights: Floats, table: Floats) -> Floats:
    return probabilities(weights, table)[:, 1]


def save_weights(path: Path, weights: dict[str, Floats], counts: Path | None) -> None:
    rounded = {name: values.round(6).tolist() for name, values in weights.items()}
    write_text(path, json.dumps({"counts": counts and counts.name, **rounded}) + "\n")


def load_weights(name: str, folder: Path | None, counts: Path | None) -> Floats:
    """The user's own, if their folder has them, and otherwise those that ship."""
    own = folder / DISTRIB_WEIGHTS if folder else None
    path = own if own and own.exists() else resource("models", DISTRIB_WEIGHTS)
    data = read_json(path)
    try:
        assert isinstance(data, dict)
        trained_on, weights = data["counts"], np.array(data[name], float)
        weights = weights.reshape(_WIDTHS[name] + 1, 2)
    except (AssertionError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} holds no weights for {name}. Train it again.") from error
    if counts and not trained_on:
        raise ModelError(
            "Weights suit only the counts that they were fitted to. Run `it-train OUT DATA "
            "--detector distrib` with these --counts, and then give --heads OUT."
        )
    if trained_on and not counts:
        raise ModelError(
            f"{path} was fitted to the counts of {trained_on}. Give those as --counts."
        )
    return weights


def train(engine: Engine, texts: Sequence[LabelledIts], out: Path, on_progress: OnProgress) -> Path:
    """And Combo, where there is a parser."""
    baselines, items, counts = (
        engine.part(Baselines),
        all_occurrences(texts),
        engine.options.counts,
    )
    positive = [label != NOMINAL for label in all_labels(texts)]
    table = baselines.features(items, counts, on_progress)
    weights = {"distrib": fit(table, positive)}
    with suppress(ParserMissingError):
        rulings = baselines.rulings(items, on_progress)
        weights["combo"] = fit(with_rulings(table, rulings), positive)
    save_weights(path := out / DISTRIB_WEIGHTS, weights, counts)
    return path
