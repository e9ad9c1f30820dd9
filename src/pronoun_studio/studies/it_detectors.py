"""Bergsma et al.'s comparison of detectors, with the default detector beside them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from pronoun_studio.domain.it_labels import (
    IT_LABELS,
    NOMINAL,
    LabelledIts,
    all_labels,
    all_occurrences,
)
from pronoun_studio.metrics.detection import Detection, DetectorRow, DetectorTable
from pronoun_studio.models import maxent
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.it import training
from pronoun_studio.models.it.detecting import read_passages
from pronoun_studio.models.maxent import Floats
from pronoun_studio.runtime.errors import ParserMissingError
from pronoun_studio.runtime.progress import OnProgress
from pronoun_studio.tasks.it import distrib

_FOLDED, _INSTALLED = "cross-validated", "as installed"


class Comparison:
    """Scores every detector on the same labelled texts."""

    def __init__(
        self,
        engine: Engine,
        texts: Sequence[LabelledIts],
        cross_validate: bool,
        on_progress: OnProgress,
    ) -> None:
        self._engine, self._texts, self._on_progress = engine, texts, on_progress
        self._items, self._labels = all_occurrences(texts), all_labels(texts)
        self._truth = np.array([label != NOMINAL for label in self._labels])
        self._groups = [item.document.key for item in self._items]
        self._cross_validate = cross_validate
        self._baselines = engine.part(distrib.Baselines)

    def run(self, also: Sequence[LabelledIts]) -> DetectorTable:
        """Score them. `also` joins the training part of the default detector's folds."""
        counts = self._engine.options.counts
        majority = np.full(len(self._truth), float(self._truth.mean() > 0.5))
        rows = [DetectorRow("Majority class", "none", self._score(majority, are_rules=True))]
        rows += self._rules()
        rows += self._distrib(counts) if counts else ()
        rows += [*self._distrib(None), self._encoder(also)]
        return DetectorTable(len(self._truth), int(self._truth.sum()), tuple(rows))

    @cached_property
    def _rulings(self) -> list[distrib.Ruling] | ParserMissingError:
        try:
            return self._baselines.rulings(self._items, self._on_progress)
        except ParserMissingError as error:
            return error

    def _rules(self) -> Iterator[DetectorRow]:
        for name in ("LL", "MiniPL"):
            if isinstance(self._rulings, ParserMissingError):
                yield DetectorRow(name, "none", None, str(self._rulings))
                continue
            said = np.array(
                [float(bool(getattr(ruling, name.lower()))) for ruling in self._rulings]
            )
            yield DetectorRow(name, "none", self._score(said, are_rules=True))

    def _distrib(self, counts: Path | None) -> Iterator[DetectorRow]:
        source = "counts" if counts else "masked model"
        table = self._baselines.features(self._items, counts, self._on_progress)
        folded = self._cross_validate or counts is not None
        weights, remark = _FOLDED if folded else _INSTALLED, ""
        if counts:
            remark = f"{distrib.has_counts(table).mean():.0%} of the items have any count."
        for detector in ("distrib", "combo"):
            name = f"{detector.title()}, {source}"
            if detector == "combo" and isinstance(self._rulings, ParserMissingError):
                yield DetectorRow(name, weights, None, str(self._rulings))
                return
            if detector == "combo" and isinstance(self._rulings, list):
                table = distrib.with_rulings(table, self._rulings)
            yield DetectorRow(name, weights, self._distrib_scores(detector, table, folded), remark)

    def _distrib_scores(self, detector: str, table: Floats, folded: bool) -> Detection:
        if not folded:
            weights = distrib.load_weights(detector, self._engine.options.heads, None)
            return self._score(distrib.non_referential(weights, table))
        chances = np.zeros(len(table))
        for out in maxent.folds(self._groups):
            weights = distrib.fit(table[~out], self._truth[~out].tolist())
            chances[out] = distrib.non_referential(weights, table[out])
        return self._score(chances)

    def _encoder(self, also: Sequence[LabelledIts]) -> DetectorRow:
        if self._cross_validate:
            chances = training.cross_validate(self._engine, self._texts, also, self._on_progress)
        else:
            cut = training.passages_of(self._texts)
            chances = read_passages(self._engine, cut, self._on_progress).chances
        said = [IT_LABELS[best] for best in chances.argmax(axis=1)]
        right = np.mean([a == b for a, b in zip(said, self._labels, strict=True)])
        return DetectorRow(
            "Encoder (default)",
            _FOLDED if self._cross_validate else _INSTALLED,
            self._score(1 - chances[:, 0]),
            f"{right:.1%} right among the three labels.",
        )

    def _score(self, chances: Floats, *, are_rules: bool = False) -> Detection:
        return Detection.of(self._truth.tolist(), chances, are_rules=are_rules)
