"""Gathers what was done for each task of an export. Every name in the result is a public one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any

from pronoun_studio.actions.exchange.job import ExportJob
from pronoun_studio.actions.gold import Standing
from pronoun_studio.actions.reliability import agreement, measurable_aspects, suggestion_effect
from pronoun_studio.actions.team.rounds import Guidelines, Round, compare_rounds
from pronoun_studio.domain.labels import BASES
from pronoun_studio.domain.masking import mask_subreddit
from pronoun_studio.domain.records import ADDED
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.metrics.agreement import Agreement, Pair
from pronoun_studio.metrics.consensus import Gold
from pronoun_studio.metrics.suggestion_effect import SuggestionEffect
from pronoun_studio.store.mining_runs import MinedFile, MiningRun, Sought, mining_runs
from pronoun_studio.store.setup import SEALED_LATE
from pronoun_studio.store.tallies import (
    Act,
    Posts,
    acts_by_match,
    count_matches,
    count_skipped,
    posts_of,
)


@dataclass
class Search:
    """One way in which mining looked for matches, over all its runs."""

    sought: Sought
    files: dict[MinedFile, bool] = field(default_factory=dict)
    """Whether a run has come to the end of each."""
    days: set[date] = field(default_factory=set)
    versions: set[str] = field(default_factory=set)
    finds: int = 0


@dataclass
class Labelling:
    """Counts of the labels on some items. An annotator's changes to a label leave it one label."""

    labels: Counter[str] = field(default_factory=Counter)
    """By annotator, those given here one by one."""
    bulk: Counter[str] = field(default_factory=Counter)
    imported: Counter[str] = field(default_factory=Counter)
    """Those that are not in bulk."""
    imported_bulk: int = 0
    answers: Counter[str] = field(default_factory=Counter)
    """To practice items and checks."""
    teams: Counter[int] = field(default_factory=Counter)
    """How many items have labels from so many annotators, leaving out bulk labels and answers."""
    covered: int = 0
    """How many items have a label, if only in bulk."""
    suggested: int = 0
    """How many labels, other than those, were given with a suggestion on screen."""
    shared_suggested: int = 0
    """How many of the `shared` items have such a label."""
    days: set[str] = field(default_factory=set)
    guidelines: set[str] = field(default_factory=set)

    @property
    def annotators(self) -> set[str]:
        """Those who have a label other than in bulk."""
        return {*self.labels, *self.imported}

    @property
    def everyone(self) -> set[str]:
        """Those who have any kind of label."""
        return {*self.annotators, *self.bulk, *self.answers}

    @property
    def items(self) -> int:
        """How many items have a label other than in bulk."""
        return self.teams.total()

    @property
    def shared(self) -> int:
        """How many of those have two or more."""
        return self.items - self.teams[1]

    def add(self, acts: Sequence[Act], items: int) -> None:
        """Count so many items that have these labels, the oldest first."""
        last = {(act.name, act.round, act.is_test): act for act in acts}
        given = [act for act in last.values() if not act.cleared]
        for act in given:
            counts = self.imported if act.imported else self.labels
            (self.bulk if act.bulk else self.answers if act.is_test else counts)[act.name] += items
            self.imported_bulk += items if act.bulk and act.imported else 0
        if any(act.bulk or not act.is_test for act in given):
            self.covered += items
        if votes := [act for act in given if not (act.bulk or act.is_test)]:
            team, suggested = {act.name for act in votes}, sum(bool(a.suggested) for a in votes)
            self.teams[len(team)] += items
            self.suggested += suggested * items
            self.shared_suggested += items if suggested and len(team) > 1 else 0
        # An import's date and guidelines are those of the import, and not of the labelling.
        own = [act for act in acts if not (act.imported or act.cleared)]
        self.days.update(act.day for act in own)
        self.guidelines.update(act.guidelines for act in own)


@dataclass(frozen=True)
class RoundFacts:
    """One round in which labels were given. `agreement` is by aspect."""

    round: Round
    work: Labelling
    plans: Sequence[Mapping[str, Any]]
    agreement: Mapping[str, Agreement]


@dataclass
class TaskFacts:
    """What the card and the report say about one task."""

    scheme: Scheme
    standing: Standing
    round: str | None
    """The one round that the export is of."""
    simulated: set[str]
    posts: Posts
    """Of the gold items."""
    searches: list[Search]
    skipped: int
    """Matches that someone skipped, and nobody labelled."""
    is_sealed_late: bool
    """Whether rounds ended, or verdicts were given, under a version that let changes count."""
    by_finder: Counter[str] = field(default_factory=Counter)
    unrecorded: int = 0
    """Matches that no recorded run of mining found, and that nobody added."""
    deleted: int = 0
    """Matches that are left out of every count, as their posts were deleted later."""
    work: Labelling = field(default_factory=Labelling)
    rounds: list[RoundFacts] = field(default_factory=list)
    agreement: Mapping[str, Agreement] = field(default_factory=dict)
    """By aspect, pooled over `rounds`."""
    verdicts: Counter[str] = field(default_factory=Counter)
    """By adjudicator, the verdicts that are gold."""
    lone_verdicts: int = 0
    """Those of them on items that had fewer than two labels."""
    known_answers: Counter[str] = field(default_factory=Counter)
    """By who set them."""
    imported_gold: int = 0
    suggested: Counter[str] = field(default_factory=Counter)
    """By basis, the gold items with a label that was given with a suggestion on screen."""
    effect: SuggestionEffect | None = None
    guidelines: list[Guidelines] = field(default_factory=list)
    """The versions under which labels or verdicts were given."""

    @property
    def matches(self) -> int:
        """How many the task has."""
        return self.by_finder.total()

    @property
    def labelled(self) -> int:
        """How many of them have a label or a verdict."""
        return len(self.standing.gold) + len(self.standing.disputed)

    @property
    def is_large_team(self) -> bool:
        """Whether the pairs of annotators are too many to list, and there is agreement to show."""
        return bool(self.agreement["label"].pairs_note and self.agreement["label"].raw_agreement.n)

    def purposes(self) -> Counter[str]:
        """How many items are in use for practice, and how many as checks."""
        return self.standing.outcomes.tally(lambda outcome: filter(None, [outcome.purpose]))

    def basis_counts(self) -> list[tuple[str, int]]:
        """How many gold items have each basis."""
        counts = self.standing.gold.tally(lambda gold: [gold.basis])
        return [(basis, counts[basis]) for basis in BASES]

    def gold_counts(self) -> dict[str, list[tuple[str, int]]]:
        """How many gold items have each choice, for the aspects that any has."""
        counts = self.standing.gold.tally(lambda gold: gold.label.aspects.items())
        scheme = self.scheme
        tables = {a: [(name, counts[a, name]) for name in scheme.names(a)] for a in scheme.aspects}
        return {aspect: rows for aspect, rows in tables.items() if any(n for _, n in rows)}

    def versions(self, work: Labelling) -> list[Guidelines]:
        """The versions of the guidelines under which some labels were given."""
        return [version for version in self.guidelines if version.id in work.guidelines]


def task_facts(job: ExportJob, task: str) -> TaskFacts:
    """Read what the project records of one of the export's tasks."""
    project, standing = job.project, job.standings[task]
    scheme = project.setup.scheme(task)
    title, question = map(job.shown_text, (scheme.title, scheme.question))
    facts = TaskFacts(
        replace(scheme, title=title, question=question, guidelines=""),
        standing,
        job.round and job.shown_text(job.round),
        simulated(job),
        public_posts(posts_of(project.database, standing.gold.listed())),
        _searches(job, (run for run in mining_runs(project.database) if run.sought.task == task)),
        count_skipped(project.database, task, with_deleted=job.options.include_deleted),
        project.setup.has_note(SEALED_LATE),
    )
    for kind, size in count_matches(project.database, task).items():
        if kind.deleted and not job.options.include_deleted:
            facts.deleted += size
            continue
        facts.by_finder[kind.finder] += size
        if kind.finder != ADDED and not (kind.is_mined_here and facts.searches):
            facts.unrecorded += size
    by_round, used = _count_labels(job, facts)
    facts.guidelines = [
        Guidelines(number, version, job.shown_text(text))
        for number, (version, text) in enumerate(project.setup.guidelines(task).items(), 1)
        if version in used
    ]
    _measure(job, facts, by_round)
    return facts


def simulated(job: ExportJob) -> set[str]:
    """The public names of the annotators who are simulated."""
    team = job.project.setup.annotators()
    return {job.public_name(annotator.name) for annotator in team if annotator.simulated}


def public_posts(posts: Posts) -> Posts:
    """With the commonest subreddit first, and no profile's name, whatever the options say."""
    counts = Counter[str | None]()
    for name, items in posts.subreddits:
        counts[mask_subreddit(name) or None] += items
    return posts._replace(subreddits=sorted(counts.items(), key=lambda c: (-c[1], c[0] or "")))


def _searches(job: ExportJob, runs: Iterable[MiningRun]) -> list[Search]:
    searches: dict[object, Search] = {}
    for run in runs:
        search = searches.setdefault(run.search, Search(run.sought))
        for file in run.files:
            shown = replace(file, name=job.shown_text(file.name))
            search.files[shown] = run.finished or search.files.get(shown, False)
        search.days.add(run.day)
        search.versions.add(run.version)
        search.finds = max(search.finds, run.finds)
    for search in searches.values():
        finders = tuple(map(job.shown_text, search.sought.finders))
        search.sought = replace(search.sought, finders=finders)
        # A file that a stopped run had in part may since have proved to be cut off.
        ended = {(file.name, file.size) for file, is_read in search.files.items() if is_read}
        files = sorted(search.files.items())
        search.files = {
            f: is_read for f, is_read in files if is_read or (f.name, f.size) not in ended
        }
    return sorted(searches.values(), key=lambda s: (min(s.days), s.sought.finders, s.sought.sample))


def _count_labels(job: ExportJob, facts: TaskFacts) -> tuple[dict[str, Labelling], set[str]]:
    """Fill in who did what. Returns each round's labels, and the guidelines to give."""
    standing, database = facts.standing, job.project.database
    first, wanted = job.project.setup.first_round(), job.round and job.round.casefold()
    by_round, used = defaultdict[str, Labelling](Labelling), set[str]()
    for basis in (*BASES, ""):
        ids = standing.gold.where(partial(_has, basis)).listed() if basis else standing.disputed
        for acts, items in acts_by_match(database, ids, first):
            job.out.stop_if_cancelled()
            labels = [a._replace(name=job.public_name(a.name)) for a in acts if a.field == "label"]
            own = [act for act in labels if wanted in (None, act.round)]
            facts.work.add(own, items)
            for name in {act.round for act in own}:
                by_round[name].add([act for act in own if act.round == name], items)
            votes = {act.name: act for act in labels if not act.is_test}.values()
            if basis and any(act.suggested for act in votes):
                facts.suggested[basis] += items
            if basis != "adjudicated":
                continue
            verdict = [act for act in acts if act.field == "verdict"][-1]
            if verdict.imported:
                facts.imported_gold += items
                continue
            used.add(verdict.guidelines)
            counts = facts.known_answers if verdict.is_test else facts.verdicts
            counts[job.public_name(verdict.name)] += items
            facts.lone_verdicts += items if len(votes) < 2 and not verdict.is_test else 0
    return by_round, facts.work.guidelines.union(() if wanted else used)


def _has(basis: str, gold: Gold) -> bool:
    return gold.basis == basis


def _measure(job: ExportJob, facts: TaskFacts, by_round: Mapping[str, Labelling]) -> None:
    """Fill in the rounds and the agreement."""
    project, task = job.project, facts.scheme.task
    aspects, plans = measurable_aspects(facts.scheme), project.setup.plans(task)
    measured = {aspect: compare_rounds(project, task, aspect) for aspect in aspects}
    for key, each in ((each.name.casefold(), each) for each in measured["label"]):
        if key in by_round:
            reports = {
                aspect: _public(job, other.agreement)
                for aspect, rounds in measured.items()
                for other in rounds
                if other.name == each.name
            }
            used = tuple(facts.versions(by_round[key]))
            name = job.shown_text(each.name)
            shown = replace(each, name=name, guidelines=used, agreement=reports["label"])
            own = [plan for plan in plans if plan["round"].casefold() == key]
            facts.rounds.append(RoundFacts(shown, by_round[key], own, reports))
    facts.agreement = (
        facts.rounds[0].agreement
        if len(facts.rounds) == 1
        else {a: _public(job, agreement(project, task, a, round=job.round)) for a in aspects}
    )
    if facts.work.suggested:
        facts.effect = suggestion_effect(project, task, round=job.round)


def _public(job: ExportJob, report: Agreement) -> Agreement:
    """Under public names and in their order, since that of the real ones could give them away."""

    def in_order(pair: Pair) -> Pair:
        if pair.first < pair.second:
            return pair
        counts = {(second, first): n for (first, second), n in pair.counts.items()}
        turned: dict[str, Any] = {"first": pair.second, "second": pair.first, "counts": counts}
        turned["cells"] = {}  # the page's lists of items, which no export needs
        return Pair(**vars(pair) | turned)

    report = report.renamed(job.public_name)
    pairs = sorted(map(in_order, report.pairs), key=lambda pair: (pair.first, pair.second))
    return replace(report, annotators=sorted(report.annotators), pairs=pairs)
