"""What the panes of the Chains page show, apart from how it is drawn."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pronoun_studio.actions.chains import chains_for
from pronoun_studio.actions.models import compare_chains, move_mention, referents, retell_chain
from pronoun_studio.coref.markup import Markup
from pronoun_studio.coref.predictions import ItReading, Resolution, non_referential_its
from pronoun_studio.domain.documents import Chain, Document, Phrase, mask_document
from pronoun_studio.metrics.differences import Difference, Side, quote
from pronoun_studio.pronouns.people import Person, usage
from pronoun_studio.pronouns.referents import Referent
from pronoun_studio.pronouns.rewriting import Rewritten
from pronoun_studio.pronouns.tagged import Analysis
from pronoun_studio.runtime.wording import percent
from pronoun_studio.store.project import Project
from pronoun_studio.systems import System

GOLD_TITLE = "Gold"
NON_REFERENTIAL = "Ø"

Move = tuple[Phrase, Phrase | None]
"""A mention, and one of the chain that the user put it in. None stands for a new chain."""


@dataclass(frozen=True, slots=True)
class SystemChains:
    """What one pane was chosen to show: a system's chains, the gold, or an output file's."""

    name: str
    title: str
    resolution: Resolution
    non_referential: Collection[Phrase] = ()
    is_missing: bool = False
    """It has nothing on this text, which is not to say that the text has no chains."""

    @classmethod
    def of_system(cls, analysis: Analysis, system: System) -> "SystemChains":
        """The answer of a system that the analysis ran."""
        resolution = analysis.resolutions[system.name]
        return cls(system.name, system.title, resolution, non_referential_its(analysis.its))

    @classmethod
    def of_documents(
        cls, analysis: Analysis, name: str, title: str, documents: Sequence[Document]
    ) -> "SystemChains":
        """The chains that gold or an output file has for the analysed text."""
        chains = chains_for(analysis.document, documents)
        marks = next(
            (d.non_referential for d in documents if d.words == analysis.document.words), ()
        )
        return cls(name, title, Resolution.of_chains(chains or ()), marks, chains is None)

    def corrected(self, moves: Sequence[Move]) -> "SystemChains":
        """The same with the user's moves applied."""
        if not moves:
            return self
        chains, moved = self.resolution.chains, {mention for mention, _ in moves}
        for move in moves:
            chains = move_mention(chains, *move)
        homes = {phrase: chain[0] for chain in chains for phrase in chain}
        kept = {a: b for a, b in self.resolution.links.items() if homes.get(a) == homes.get(b)}
        links = {**Resolution.of_chains(chains).links, **kept}
        return SystemChains(
            f"{self.name} (corrected)",
            f"{self.title} (corrected)",
            replace(self.resolution, chains=chains, links=links),
            set(self.non_referential) - moved,
        )


@dataclass(frozen=True)
class Pane:
    """One pane's chains, with the number and the marks of each mention."""

    title: str
    resolution: Resolution
    numbers: Mapping[Phrase, int]
    differing: frozenset[Phrase]
    non_referential: frozenset[Phrase] = frozenset()
    unmarked: frozenset[Phrase] = frozenset()
    """Pronouns that an annotator has yet to decide."""

    @classmethod
    def of_markup(
        cls,
        title: str,
        markup: Markup,
        numbers: Mapping[Phrase, int],
        differing: Iterable[Phrase] = (),
        unmarked: frozenset[Phrase] = frozenset(),
    ) -> "Pane":
        """The pane for an annotator's chains."""
        resolution, marks = Resolution.of_chains(markup.chains), frozenset(markup.non_referential)
        return cls(title, resolution, numbers, frozenset(differing), marks, unmarked)

    @cached_property
    def marked(self) -> frozenset[Phrase]:
        """The phrases that are in a chain or non-referential."""
        return self.non_referential.union(self.numbers)

    @cached_property
    def phrases(self) -> frozenset[Phrase]:
        """All that gets a box."""
        return self.marked | self.differing | self.unmarked

    def badge(self, phrase: Phrase) -> str:
        """What stands at a phrase's box: its chain's number, and Ø if it is non-referential."""
        number = str(self.numbers.get(phrase, ""))
        return f"{number}{NON_REFERENTIAL}" if phrase in self.non_referential else number


@dataclass(frozen=True)
class PanedText:
    """A text, with one pane of chains or two."""

    document: Document
    panes: tuple[Pane, ...]
    pronouns: frozenset[Phrase]
    twins: Sequence[tuple[Phrase, Phrase]] = ()
    """Mentions that answer to each other, on the left and on the right."""

    def namesake(self, chain: Chain) -> Phrase:
        """The mention that says best who or what a chain is about."""
        return next((phrase for phrase in chain if phrase not in self.pronouns), chain[0])

    def quote(self, phrase: Phrase) -> str:
        """A phrase's words, shortened for a list."""
        return quote(self.document, phrase)

    def on_side(self, side: int, phrase: Phrase | None) -> Phrase | None:
        """The phrase as that pane spans it."""
        if phrase in self.panes[side].marked:
            return phrase
        return next((pair[side] for pair in self.twins if phrase in pair), phrase)

    def lit_by(self, phrase: Phrase | None) -> list[int | None]:
        """The chain to light in each pane: the phrase's own there, or else the other pane's."""
        own = (self.on_side(side, phrase) for side in range(len(self.panes)))
        numbers = [p and pane.numbers.get(p) for pane, p in zip(self.panes, own, strict=True)]
        return [number or next(filter(None, numbers), None) for number in numbers]


@dataclass(frozen=True, slots=True)
class Retellable:
    """Pronouns that may be one person's: a whole chain's, or those in one of its sets."""

    title: str
    referent: Referent
    pronouns: Chain


@dataclass(frozen=True, kw_only=True)
class ChainComparison(PanedText):
    """Two systems' chains, and what the models made of the text."""

    analysis: Analysis
    sides: tuple[SystemChains, SystemChains]
    differences: Sequence[Difference]
    is_compared: bool
    retold_side: int
    """The pane whose chains are corrected and retold: the right, unless the left has gold."""

    @classmethod
    def of(
        cls, analysis: Analysis, left: SystemChains, right: SystemChains, moves: Sequence[Move] = ()
    ) -> "ChainComparison":
        """Compare two sides, after applying the user's `moves` to the one that is retold."""
        if not left.is_missing and (right.is_missing or left.title == GOLD_TITLE):
            retold_side, left = 0, left.corrected(moves)
        else:
            retold_side, right = 1, right.corrected(moves)
        named = (Side(shown.name, shown.resolution.chains) for shown in (left, right))
        comparison = compare_chains(analysis, *named)
        is_compared = not (left.is_missing or right.is_missing)
        differences = comparison.differences if is_compared else ()
        panes = tuple(
            Pane(
                shown.title,
                shown.resolution,
                comparison.numbers[side],
                frozenset(difference.phrases[side] for difference in differences),
                frozenset(shown.non_referential),
            )
            for side, shown in enumerate((left, right))
        )
        return cls(
            analysis.document,
            panes,
            analysis.pronoun_phrases.union(Phrase(it.word, it.word) for it in analysis.its),
            [difference.phrases for difference in differences],
            analysis=analysis,
            sides=(left, right),
            differences=differences,
            is_compared=is_compared,
            retold_side=retold_side,
        )

    def masked(self) -> "ChainComparison":
        """With user names masked, as in an export."""
        analysis = replace(self.analysis, document=mask_document(self.document))
        return ChainComparison.of(analysis, *self.sides)

    @cached_property
    def chains(self) -> dict[int, tuple[Chain, Chain]]:
        """By number: the chain on the left and on the right. One of them may be empty."""
        sides = [{p.numbers[chain[0]]: chain for chain in p.resolution.chains} for p in self.panes]
        numbers = sorted(sides[0].keys() | sides[1].keys())
        return {n: (sides[0].get(n, ()), sides[1].get(n, ())) for n in numbers}

    @cached_property
    def retold_chains(self) -> dict[int, Chain]:
        """The chains of the pane that is retold, by number."""
        side = self.retold_side
        return {number: pair[side] for number, pair in self.chains.items() if pair[side]}

    def retellable(self) -> list[Retellable]:
        """Each chain whole, and then set by set if it has several, since it may be two people."""
        numbers = {chain: number for number, chain in self.retold_chains.items()}
        choices: list[Retellable] = []
        for referent in referents(self.analysis, numbers):
            title = f"{numbers[referent.chain]} · {self.quote(self.namesake(referent.chain))}"
            parts = {title: referent.pronouns}
            if len(referent.by_set) > 1:
                parts = {f"{title} ({', '.join(referent.by_set)})": referent.pronouns}
                parts |= {f"{title} (only {s})": some for s, some in referent.by_set.items()}
            choices += (Retellable(title, referent, some) for title, some in parts.items())
        return choices

    def retell(
        self, choice: Retellable, person: Person, project: Project
    ) -> tuple[Rewritten, list[str]]:
        """Retell the chosen pronouns in a person's, and list the sets that must then be stated.

        The models cannot tell "it" or "one" for a person unless they are told.
        """
        wish = choice.referent.named_in(usage(person))
        unstated = [used.short for used in wish.sets if used.subjective in ("it", "one")]
        return retell_chain(self.analysis, choice.pronouns, wish, project=project), unstated

    @property
    def verdict(self) -> str:
        """What to say where there are no differences."""
        return "The two panes agree." if self.is_compared else "One pane has nothing to compare."

    def it_at(self, phrase: Phrase | None) -> ItReading | None:
        """The detector's verdict on a phrase, if the phrase is an "it"."""
        return next((it for it in self.analysis.its if phrase == (it.word, it.word)), None)

    def antecedents(self, side: int, phrase: Phrase) -> list[tuple[str, float]]:
        """A phrase's antecedents in one pane, the likeliest first. Empty if it has no scores."""
        listed = self.panes[side].resolution.antecedents.get(phrase, ())
        ranked = sorted(listed, key=lambda antecedent: -antecedent.probability)
        return [(self.quote(other) if other else "(none)", chance) for other, chance in ranked]


def describe_it(it: ItReading) -> str:
    """The detector's probabilities in words, the highest first."""
    ranked = sorted(it.probabilities.items(), key=lambda pair: -pair[1])
    return " · ".join(f"{label} {percent(chance)}" for label, chance in ranked)
