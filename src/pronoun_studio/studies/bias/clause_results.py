"""The clause study's results, as data, tables and a figure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from pronoun_studio.formats.study_tables import Rows
from pronoun_studio.metrics.proportions import Paired, Share, fisher, holm
from pronoun_studio.plots.palette import Look
from pronoun_studio.runtime.wording import counted
from pronoun_studio.studies.bias.clauses import (
    INTER,
    INTRA,
    SAME_CLAUSE,
    STEPS,
    Critical,
    Findings,
)
from pronoun_studio.studies.bias.reports import points, probability, signed, starred

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ALL = "all"


@dataclass(frozen=True, slots=True)
class GenreRow:
    """How many subject pronouns have a subject antecedent."""

    genre: str
    inter: Share
    intra: Share
    p_value: float | None
    adjusted: float | None
    """By Holm's method over the genres. For the whole corpus, the p-value itself."""

    @property
    def difference(self) -> float | None:
        """The intersentential share less the intrasentential."""
        inter, intra = self.inter.rate, self.intra.rate
        return None if inter is None or intra is None else inter - intra

    def as_dict(self) -> dict[str, object]:
        """The row as `--json` prints it."""
        return {
            "genre": self.genre,
            INTER: self.inter.as_dict(),
            INTRA: self.intra.as_dict(),
            "difference": self.difference,
            "p_value": self.p_value,
            "p_holm": self.adjusted,
        }


@dataclass(frozen=True)
class ClauseResults:
    """The results of the clause study, as a `Report`."""

    name: ClassVar[str] = "clauses"
    source: str
    parts: Mapping[str, Sequence[Findings]]
    """By split."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def _all(self) -> list[Findings]:
        return [doc for part in self.parts.values() for doc in part]

    @cached_property
    def genres(self) -> list[GenreRow]:
        """The study's Table 1. The whole corpus comes last."""
        names = sorted({doc.genre for doc in self._all})
        shares = {
            name: _subjects([doc for doc in self._all if doc.genre == name])
            for name in (names if names[1:] else ())
        }
        p_values = [fisher(*pair) for pair in shares.values()]
        tested = zip(shares.items(), p_values, holm(p_values), strict=True)
        rows = [GenreRow(name, *pair, p, adjusted) for (name, pair), p, adjusted in tested]
        p_value = fisher(*(whole := _subjects(self._all)))
        return [*rows, GenreRow(ALL, *whole, p_value, p_value)]

    @cached_property
    def steps(self) -> dict[str, int]:
        """How many pronouns pass each filter of the second experiment."""
        counts = sum((doc.steps for doc in self._all), Counter[str]())
        return {step: counts[step] for step in STEPS}

    @cached_property
    def critical(self) -> list[Critical]:
        """The pronouns for which focus could matter, those that the study counts first."""
        cases = (case for findings in self._all for case in findings.critical)
        return sorted(cases, key=lambda case: not case.has_linked_rival)

    @cached_property
    def resolver(self) -> dict[str, tuple[Paired, int]]:
        """By split: unified against split, and for how many pronouns they choose differently."""
        parts = {**(self.parts if len(self.parts) > 1 else {}), ALL: self._all}
        return {
            name: (
                Paired.of(pair for doc in part for pair in doc.resolved),
                sum(doc.differing for doc in part),
            )
            for name, part in parts.items()
        }

    @property
    def caption(self) -> str:
        """The corpus and its size."""
        whole = self.genres[-1]
        return (
            f"{self.source}: {counted(len(self._all), 'document')}, "
            f"{counted(sum(doc.words for doc in self._all), 'word')}, "
            f"{counted(whole.inter.total + whole.intra.total, 'subject pronoun')}. "
            "* is significant at 5% by Fisher’s exact test, Holm-adjusted over genres."
        )

    def as_dict(self) -> dict[str, object]:
        """What `--json` prints."""
        shown = [field.name for field in fields(Critical) if field.name != "document"]
        return {
            "source": self.source,
            "documents": len(self._all),
            "genres": [row.as_dict() for row in self.genres],
            "same_clause": sum(p == SAME_CLAUSE for doc in self._all for p, _ in doc.subjects),
            "steps": self.steps,
            "critical": [{name: getattr(case, name) for name in shown} for case in self.critical],
            "resolver": {
                name: {
                    "unified": paired.first.as_dict(),
                    "split": paired.second.as_dict(),
                    "differing": differing,
                    "only_unified": paired.only_first,
                    "only_split": paired.only_second,
                    "p_value": paired.p_value,
                }
                for name, (paired, differing) in self.resolver.items()
            },
        }

    def tables(self) -> dict[str, Rows]:
        """A table for each experiment, and one for the resolver's two modes."""
        return {
            "Subject antecedents": self._genres(),
            "Filters": self._steps(),
            "Unified and split": self._resolver(),
        }

    def sentences(self) -> Rows:
        """A table of the second experiment's sentences, for reading."""
        header = ["Document", "Clause", "Antecedent", "Rivals", "Rival in a chain"]
        body: Rows = [
            [
                *(case.document.key, case.clause, case.antecedent, "; ".join(case.rivals)),
                "yes" if case.has_linked_rival else "no",
                *("right" if right else "wrong" for right in (case.unified, case.split)),
                case.text,
            ]
            for case in self.critical
        ]
        return [[*header, "Unified", "Split", "Sentence"], *body]

    def figure(self, look: Look | None = None) -> "Figure":
        """Draw the share of subject antecedents in each genre."""
        from pronoun_studio.plots.studies import Contrast, contrasts

        rows = [
            Contrast(
                row.genre,
                (row.inter, row.intra),
                (f"{row.inter.total + row.intra.total:,}", starred(row.difference, row.adjusted)),
                row.genre == ALL,
            )
            for row in self.genres
        ]
        return contrasts(
            {"Subject pronouns": rows},
            (INTER.capitalize(), INTRA.capitalize()),
            ("n", "Gap"),
            "The antecedent is a subject",
            look=look or Look(width=720, height=130 + 27 * len(rows)),
        )

    def _genres(self) -> Rows:
        body: Rows = [
            [
                row.genre,
                *(cell for s in (row.inter, row.intra) for cell in (s.total, points(s.rate))),
                signed(row.difference),
                *map(probability, (row.p_value, row.adjusted)),
            ]
            for row in self.genres
        ]
        return [["Genre", "Inter n", "Inter %", "Intra n", "Intra %", "Gap", "p", "Holm p"], *body]

    def _steps(self) -> Rows:
        total = self.steps["anaphoric"]
        body: Rows = [[STEPS[s], n, points(Share(n, total).rate)] for s, n in self.steps.items()]
        return [["Pronouns", "n", "%"], *body]

    def _resolver(self) -> Rows:
        header = ["Part", "Pronouns", "Unified", "Split", "Differ", "Split gains", "Loses", "p"]
        body: Rows = [
            [
                *(name, paired.total, points(paired.first.rate), points(paired.second.rate)),
                *(differing, paired.only_second, paired.only_first),
                probability(paired.p_value),
            ]
            for name, (paired, differing) in self.resolver.items()
        ]
        return [header, *body]


def _subjects(findings: Sequence[Findings]) -> tuple[Share, Share]:
    inter, intra = (
        Share.of(hit for doc in findings for where, hit in doc.subjects if where == place)
        for place in (INTER, INTRA)
    )
    return inter, intra
