"""The delexicalization experiment's results, as data and as the paper's tables."""

from collections import Counter
from dataclasses import dataclass

from pronoun_studio.metrics.coreference import METRICS, ChainScores
from pronoun_studio.metrics.links import LinkRate

BASELINE = "reproduction"
AS_WRITTEN = "he and she, as written"
_TAGS = ("PRP", "PRP$")
_PAPER_ORDER = ("muc", "ceafe", "bcub")


@dataclass(frozen=True, slots=True)
class Results:
    """The scores of the delexicalization experiment."""

    replacements: dict[str, Counter[str]]
    """Table 4: for each split, how many PRP and PRP$."""
    scores: dict[str, ChainScores]
    """Table 5."""
    links: dict[str, dict[str, LinkRate]]
    """By pronoun set, then by system."""
    retold_scores: dict[str, dict[str, ChainScores]]
    """The same, as CoNLL scores: a model could raise its link rate by linking everything."""

    def as_dict(self) -> dict[str, object]:
        """What `--json` prints."""
        return {
            "replacements": {s: {t: n[t] for t in _TAGS} for s, n in self.replacements.items()},
            "scores": {row: s.as_dict() | {"average": s.average} for row, s in self.scores.items()},
            "links": {
                title: {
                    system: {
                        "linked": link.linked,
                        "pronouns": link.pronouns,
                        "rate": link.rate,
                        "conll_f1": self.retold_scores[title][system].conll_f1,
                    }
                    for system, link in row.items()
                }
                for title, row in self.links.items()
            },
        }

    def tables(self) -> dict[str, list[list[str]]]:
        """The tables as they are printed, by title. The first row of each is its header."""
        count = self.links[AS_WRITTEN]["surface"].pronouns
        return {
            "Pronoun replacements (Table 4)": self._replacements(),
            "Precision, recall and F1 (Table 5)": self._scores(),
            f"Link rate of {count:,} he and she forms, and CoNLL F1": self._links(),
        }

    def _replacements(self) -> list[list[str]]:
        columns = [*self.replacements.values(), sum(self.replacements.values(), Counter[str]())]
        return [
            ["", *self.replacements, "total"],
            *([tag, *(f"{counts[tag]:,}" for counts in columns)] for tag in _TAGS),
            ["total", *(f"{counts.total():,}" for counts in columns)],
        ]

    def _scores(self) -> list[list[str]]:
        def figures(scores: ChainScores) -> list[float]:
            groups = [*(scores[name].as_dict() for name in _PAPER_ORDER), scores.average]
            return [value * 100 for group in groups for value in group.values()]

        titles = [*(METRICS[name] for name in _PAPER_ORDER), "Mean"]
        table = [["", *(cell for title in titles for cell in (f"{title} P", "R", "F1"))]]
        base = figures(self.scores[BASELINE])
        for row, scores in self.scores.items():
            table.append([row, *(f"{value:.1f}" for value in figures(scores))])
            if row != BASELINE:
                pairs = zip(figures(scores), base, strict=True)
                table.append(["  Δ", *(f"{value - before:+.1f}" for value, before in pairs)])
        return table

    def _links(self) -> list[list[str]]:
        def cell(title: str, system: str) -> str:
            rate, scores = self.links[title][system].rate, self.retold_scores[title][system]
            return f"{'–' if rate is None else f'{rate:.1%}'} ({scores.conll_f1 * 100:.1f})"

        systems = list(self.links[AS_WRITTEN])
        return [["", *systems], *([t, *(cell(t, p) for p in systems)] for t in self.links)]
