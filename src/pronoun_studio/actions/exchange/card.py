"""The data card that goes with an export, in Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pronoun_studio import __version__
from pronoun_studio.actions.exchange.job import ExportJob, describe_rest
from pronoun_studio.actions.gold import Standing
from pronoun_studio.actions.reliability import agreement, measurable_aspects
from pronoun_studio.domain.labels import BASES
from pronoun_studio.domain.masking import EMAIL_MASK, MASK
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.domain.settings import Settings
from pronoun_studio.metrics.agreement import RESAMPLES, Agreement
from pronoun_studio.runtime.wording import counted, one_line

INDEPENDENT = (
    "From independent labels only: none given in bulk, after adjudication or after opening "
    f"another’s. Intervals hold 95% of {RESAMPLES:,} bootstrap resamples of the items."
)
MEAN_KAPPA = "Each annotator’s mean Cohen’s κ with the others, weighted by shared items."
_OFFSETS = "`start` and `end` count Unicode code points of `text` as written, end exclusive."
_IDS_ONLY = (
    "There is no post text: `pronoun-studio rehydrate FILE DUMP... --out gold.jsonl` fills it in "
    "from a dump. `source_id` names the post there, and `post_id` is a hash of that id and the "
    "text, which shows whether it was edited."
)


@dataclass(frozen=True)
class TaskFacts:
    """What the card and the report say about one task. `agreement` is by aspect."""

    scheme: Scheme
    standing: Standing
    agreement: Mapping[str, Agreement]

    @property
    def is_large_team(self) -> bool:
        """Whether the pairs of annotators are too many to list, and there is agreement to show."""
        return bool(self.agreement["label"].pairs_note and self.agreement["label"].raw_agreement.n)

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


def task_facts(job: ExportJob) -> list[TaskFacts]:
    """The facts of each exported task that has any matches, with names masked."""
    project, facts = job.project, []
    for task, standing in job.standings.items():
        if standing.gold or standing.disputed or standing.unlabelled:
            scheme = project.setup.scheme(task)
            texts = (scheme.title, scheme.question, scheme.guidelines)
            title, question, guidelines = map(job.shown_text, texts)
            reports = {
                aspect: agreement(project, task, aspect).renamed(job.public_name)
                for aspect in measurable_aspects(scheme)
            }
            shown = replace(scheme, title=title, question=question, guidelines=guidelines)
            facts.append(TaskFacts(shown, standing, reports))
    return facts


def data_card(job: ExportJob, usage: Sequence[str] = ()) -> str:
    """The card of an export whose data is written. `usage` is Markdown to follow its opening."""
    options, result, tasks = job.options, job.result, task_facts(job)
    settings, ids_only = job.project.setup.settings(), options.ids_only
    outcomes = [task.standing.outcomes for task in tasks]
    hostile = sum(len(each.where(lambda o: o.hostile and o.gold)) for each in outcomes)
    masking = f"read `{MASK}` or `{EMAIL_MASK}`" if options.mask_names else "are **not** masked"
    opening = f"Exported by Pronoun Studio {__version__}."
    team = f"Annotators: {_plain(job.credits()) or 'none'}."
    if tasks:  # a data set may hold chains alone
        items = counted(sum(len(task.standing.gold) for task in tasks), "gold item")
        opening += f" It has {items}. {_IDS_ONLY if ids_only else _OFFSETS}"
    if tasks and job.credits():
        team += (
            f" In Pronoun Studio they label blind, with {settings.overlap:.0%} of the queue given "
            f"to everyone (seed {settings.seed})."
        )
    blocks = [
        f"# Data card: {_plain(result.path.name)}",
        opening,
        team,
        *usage,
        "## Content and privacy",
        f"The texts belong to their authors and may be offensive: {hostile:,} of the items are "
        "flagged as hostile. Authors’ names are not included. "
        + ("" if ids_only else f"User names and e-mail addresses in the text {masking}. ")
        + "A label describes a word in a passage, never anyone’s gender.",
        "Posts that an input shows as deleted or removed are **included**, with `deleted` set."
        if options.include_deleted
        else "Left out because an input shows their posts as deleted or removed: "
        f"{result.deleted:,}.",
    ]
    if options.splits:
        blocks += [
            "## Splits",
            f"Drawn with seed {options.seed}, by thread where the input tells it and else by post. "
            "No thread or post is in two splits. A post’s edited versions go with it, as do texts "
            "that are the same once names are masked.",
            _table(("Split", "Items"), ((name, result.by_split[name]) for name in options.shares)),
        ]
    for task in tasks:
        blocks += _task_blocks(task, settings)
    return "\n\n".join(blocks).rstrip("\n")


def _task_blocks(task: TaskFacts, settings: Settings) -> Iterator[str]:
    scheme, gold = task.scheme, task.standing.gold
    yield f"## Task: {_plain(scheme.title)} (`{scheme.task}`)"
    yield f"Annotators are asked: {_plain(scheme.question)}"
    sample = settings.sample(scheme.task)
    rest = describe_rest(len(task.standing.disputed), task.standing.unlabelled)
    yield (
        f"{counted(len(gold), 'gold item')}. Left out: {rest}."
        + (f" The queue was a sample of at most {sample.size:,}." if sample.size else "")
        + (f" It held at most {sample.cap_per_type:,} of a type." if sample.cap_per_type else "")
    )
    yield (
        "`adjudicated` is a verdict, or a label that was imported as gold. `unanimous` goes by "
        "each annotator’s final label, which may follow a discussion. "
        "An attribute that nobody disputed may have come from one annotator."
    )
    yield _table(("Basis", "Items"), task.basis_counts())
    for aspect, counts in task.gold_counts().items():
        yield _table((aspect.title(), "Items"), counts)

    yield "### Agreement"
    yield INDEPENDENT
    rows = (
        (aspect, name, f"{e}: {e.reason}" if e.reason else e, e.interval_text, e.n)
        for aspect, report in task.agreement.items()
        for name, e in report.measures.items()
        if aspect == "label" or report.raw_agreement.n
    )
    yield _table(("On", "Measure", "Value", "Interval", "Items"), rows)
    if task.is_large_team:
        report = task.agreement["label"]
        yield report.pairs_note
        yield MEAN_KAPPA
        means = ((name, mean, mean.n) for name, mean in report.by_annotator.items())
        yield _table(("Annotator", "Mean κ", "Others compared"), means)
    if scheme.guidelines.strip():
        yield "### Guidelines"
        yield re.sub(r"(?m)^#{1,3} ", "#### ", scheme.guidelines.strip()).replace("<", "&lt;")


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_plain(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _plain(value: object) -> str:
    """Keep a user's words from being read as Markdown or HTML."""
    text = f"{value:,}" if isinstance(value, int) else one_line(str(value))
    return re.sub(r"([\\`*_\[\]|])", r"\\\1", text).replace("<", "&lt;")
