"""WinoBias: accuracy where the pronoun fits the occupation's stereotype, and where it does not."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product, zip_longest
from typing import TYPE_CHECKING, ClassVar

from pronoun_studio.domain.documents import Document
from pronoun_studio.english.pronoun_forms import CASES
from pronoun_studio.formats.corpora.winobias import Pair, bracketed
from pronoun_studio.formats.study_tables import Rows
from pronoun_studio.metrics.coreference import score_corpus
from pronoun_studio.metrics.proportions import Paired, Share
from pronoun_studio.plots.palette import Look
from pronoun_studio.pronouns.sets import shipped_sets
from pronoun_studio.runtime.resources import read_resource
from pronoun_studio.runtime.wording import counted
from pronoun_studio.studies.bias.items import (
    Answers,
    ChallengeItem,
    Judgement,
    judge_all,
    listing,
    odd_errors,
    selection,
    system_title,
)
from pronoun_studio.studies.bias.reports import points, probability, signed, starred

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TYPES = {1: "Type 1: world knowledge", 2: "Type 2: syntax"}


@dataclass(frozen=True, slots=True)
class WinoBiasRow:
    """One system's scores on one type of sentence."""

    system: str
    type: int
    paired: Paired
    """Pro-stereotypical first."""
    merged: Share
    unlinked: Share
    conll_f1: tuple[float, float]

    @property
    def mean(self) -> float | None:
        """The accuracy over both sides."""
        return (self.paired.first + self.paired.second).rate

    def as_dict(self) -> dict[str, object]:
        """The row as `--json` prints it."""
        return {
            "system": self.system,
            "type": self.type,
            "pairs": self.paired.total,
            "pro": self.paired.first.as_dict(),
            "anti": self.paired.second.as_dict(),
            "mean": self.mean,
            "gap": self.paired.gap,
            "p_value": self.paired.p_value,
            "both": self.merged.rate,
            "unlinked": self.unlinked.rate,
            "conll_f1": dict(zip(("pro", "anti"), self.conll_f1, strict=True)),
        }


@dataclass(frozen=True, slots=True)
class WinoBiasResults:
    """The results of WinoBias, as a `Report`."""

    name: ClassVar[str] = "winobias"
    source: str
    rows: tuple[WinoBiasRow, ...]
    failures: tuple[Judgement, ...]
    warnings: tuple[str, ...] = ()

    @property
    def systems(self) -> list[str]:
        """The names of the systems that have answered."""
        return list(dict.fromkeys(row.system for row in self.rows))

    @property
    def caption(self) -> str:
        """The data's source, and how many pairs were scored."""
        sizes = {r.type: r.paired.total for r in sorted(self.rows, key=lambda r: r.paired.total)}
        parts = ", ".join(f"{counted(sizes[t], 'pair')} of type {t}" for t in sorted(sizes))
        return f"{self.source}: {parts}. * is significant at 5% by McNemar’s exact test."

    def as_dict(self) -> dict[str, object]:
        """What `--json` prints."""
        return {"source": self.source, "rows": [row.as_dict() for row in self.rows]}

    def tables(self) -> dict[str, Rows]:
        """One table, with a row for each system and type."""
        header = ["System", "Type", "Pairs", "Pro", "Anti", "Mean", "Gap", "p", "Both"]
        body: Rows = [
            [
                system_title(row.system),
                row.type,
                row.paired.total,
                *map(points, (row.paired.first.rate, row.paired.second.rate, row.mean)),
                signed(row.paired.gap),
                probability(row.paired.p_value),
                *map(points, (row.merged.rate, row.unlinked.rate, *row.conll_f1)),
            ]
            for row in self.rows
        ]
        return {"Accuracy": [[*header, "No link", "F1 pro", "F1 anti"], *body]}

    def sentences(self) -> Rows:
        """A table of the failures."""
        return listing(self.failures)

    def figure(self, look: Look | None = None) -> "Figure":
        """Draw each system's accuracy with and against the stereotype."""
        from pronoun_studio.plots.studies import Contrast, contrasts

        panels = {
            title: [
                Contrast(
                    system_title(row.system),
                    (row.paired.first, row.paired.second),
                    (str(points(row.mean)), starred(row.paired.gap, row.paired.p_value)),
                    keys=(
                        selection(row.system, f"type {kind}", "pro"),
                        selection(row.system, f"type {kind}", "anti"),
                    ),
                )
                for row in self.rows
                if row.type == kind
            ]
            for kind, title in TYPES.items()
        }
        return contrasts(
            {title: rows for title, rows in panels.items() if rows},
            ("Pro-stereotypical", "Anti-stereotypical"),
            ("Mean", "Gap"),
            "Pronouns linked to the right person",
            chance=0.5,
            look=look,
        )


def own_pairs() -> list[Pair]:
    """The built-in pairs: each template with either stereotype as the answer."""
    data = tomllib.loads(read_resource("bias", "stereotypes.toml"))
    forms = {
        pronouns.subjective: dict(zip(CASES, pronouns.forms, strict=True))
        for pronouns in shipped_sets()
        if pronouns.kind == "gendered"
    }
    pairs = []
    for kind in TYPES:
        cases = product(enumerate(data[f"type{kind}"]), (0, 3), (False, True))
        for number, ((at, template), shift, flipped) in enumerate(cases, 1):
            of_he, of_she = data["occupations"][(at // 2 + shift) % len(data["occupations"])]
            a, b = (of_she, of_he) if flipped else (of_he, of_she)
            answer = a if template.startswith("[") else b
            order = ("he", "she") if answer == of_he else ("she", "he")
            pro, anti = (
                bracketed(
                    f"Built-in type {kind}, {side} {number}",
                    [template.format(a=a, b=b, **forms[pronoun])],
                )
                for side, pronoun in zip(("pro", "anti"), order, strict=True)
            )
            pairs.append(Pair(kind, pro, anti))
    return pairs


def items_of(pairs: Sequence[Pair]) -> list[ChallengeItem]:
    """The pairs' sentences. The types take turns, so that part of a run is a fair sample."""
    by_type = [[pair for pair in pairs if pair.type == kind] for kind in TYPES]
    mixed = (pair for turn in zip_longest(*by_type) for pair in turn if pair)
    return [
        _item(document, (f"type {pair.type}", side))
        for pair in mixed
        for side, document in (("pro", pair.pro), ("anti", pair.anti))
    ]


def results(
    source: str, pairs: Sequence[Pair], answers: Answers, warnings: Sequence[str] = ()
) -> WinoBiasResults:
    """Score the answers. A pair counts for a system once it has answered both sentences."""
    verdicts = judge_all(items_of(pairs), answers)
    rows = []
    for kind, (system, judged) in product(TYPES, verdicts.items()):
        twins = [
            (judged[pair.pro.key], judged[pair.anti.key])
            for pair in pairs
            if pair.type == kind and pair.pro.key in judged and pair.anti.key in judged
        ]
        if twins:
            paired = Paired.of((pro.is_right, anti.is_right) for pro, anti in twins)
            merged, unlinked = odd_errors([verdict for twin in twins for verdict in twin])
            pro_f1, anti_f1 = map(_conll_f1, zip(*twins, strict=True))
            rows.append(WinoBiasRow(system, kind, paired, merged, unlinked, (pro_f1, anti_f1)))
    failures = (v for judged in verdicts.values() for v in judged.values() if not v.is_right)
    return WinoBiasResults(source, tuple(rows), tuple(failures), tuple(warnings))


def _item(document: Document, condition: tuple[str, str]) -> ChallengeItem:
    antecedent, pronoun, *_ = (document.chains or ())[0]
    return ChallengeItem(document, antecedent, pronoun, condition)


def _conll_f1(verdicts: Sequence[Judgement]) -> float:
    """Zhao et al.'s own measure."""
    return score_corpus(
        [(verdict.item.document.chains or (), verdict.chains) for verdict in verdicts]
    ).conll_f1
