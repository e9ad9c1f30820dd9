"""Exports one self-contained HTML page about a project: the data card's facts, and plots."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from pronoun_studio import __version__
from pronoun_studio.actions.exchange.job import ExportJob, withheld_texts
from pronoun_studio.actions.exchange.study import parts
from pronoun_studio.actions.exchange.study.chains import chain_facts, chain_parts
from pronoun_studio.actions.exchange.study.facts import TaskFacts, task_facts
from pronoun_studio.actions.exchange.study.methods import TO_ADAPT, methods
from pronoun_studio.actions.team.rounds import Round, round_points
from pronoun_studio.formats.report import Part, Plot, Report, ReportTable, Section
from pronoun_studio.plots.annotation import kappa_by_round, kappa_history, rank_frequency
from pronoun_studio.runtime.wording import percent
from pronoun_studio.store.corpus import Filter

_ROWS = 10
_PAIRS_IN_DETAIL = 3
"""Of a large team, how many of the weakest pairs get a curve and a confusion table."""


def report_data(job: ExportJob) -> Report:
    """A section for each task that has matches, and one for chains."""
    result = job.result
    tasks = [
        t for t, each in job.standings.items() if each.gold or each.disputed or each.unlabelled
    ]
    result.noun, result.deleted = "", 0  # the sections count every match, labelled or not
    sections = [_task(job, task_facts(job, task)) for task in tasks]
    sections += [] if job.options.task else _chains(job)
    notes = [
        f"A report by Pronoun Studio {__version__}, {datetime.now(UTC).date()}. Dates are in UTC. "
        "It holds single words from the posts, and no passages."
    ]
    if result.deleted:
        notes.append(f"Counts leave out {result.deleted:,} from posts that were deleted later.")
    if not sections:
        notes += ["The project has nothing to count yet. Mine some posts, or import some labels."]
    return Report(job.shown_text(job.project.path.stem), notes, sections)


def _task(job: ExportJob, facts: TaskFacts) -> Section:
    task, standing, corpus = facts.scheme.task, facts.standing, job.project.corpus
    types, places = Counter[str](), Counter[str]()
    for match in map(job.shown, job.matches(corpus.ids(Filter(task=task)))):
        types[match.type] += 1
        places[match.post.subreddit or "(none)"] += 1
    alpha = "Krippendorff’s α, pooled" if facts.rounds[1:] else "Krippendorff’s α"
    tiles = {
        "Matches": facts.matches,
        "Posts": corpus.count_posts(task, with_deleted=job.options.include_deleted),
        "Gold": len(standing.gold),
        "Open disputes": len(standing.disputed),
        "Unlabelled": facts.matches - facts.labelled,
        alpha: facts.agreement["label"].krippendorff_alpha,
    }
    counts: list[ReportTable | Plot] = [_top("Subreddits", "Subreddit", places)]
    if len(types) > 1:
        description = "How many token types occur how often, on logarithmic axes."
        plot = Plot("Rank and frequency", description, partial(rank_frequency, _by_count(types)))
        counts += [_top("Token types", "Type", types), plot]
    shown = [replace(parts.sources(facts), blocks=counts)]
    if facts.labelled:
        shown += [parts.annotators(facts), _gold(facts), parts.suggestions(facts)]
        shown += [*parts.rounds(facts), *parts.pooled(facts), *_in_detail(job, facts)]
        shown.append(Part("Methods", paragraphs=[TO_ADAPT, methods(facts)]))
    return Section(facts.scheme.title, tiles, shown, parts.guidelines(facts))


def _gold(facts: TaskFacts) -> Part:
    counts = [*facts.gold_counts().items(), ("basis", facts.basis_counts())]
    return Part("Gold", [_bars(f"By {name}", name.title(), "Items", rows) for name, rows in counts])


def _in_detail(job: ExportJob, facts: TaskFacts) -> list[Part]:
    report, is_large = facts.agreement["label"], facts.is_large_team
    if not report.raw_agreement.n:
        return []
    target = job.project.setup.settings().target_kappa
    detailed = replace(report, pairs=report.worst_first[:_PAIRS_IN_DETAIL]) if is_large else report
    header: Sequence[str] = ("Label", ">Given", ">Specific agreement", ">α against the rest")
    by_label = [(x.label, x.count, percent(x.specific), x.alpha) for x in report.by_label]
    blocks: list[ReportTable | Plot] = [
        Plot(
            "Kappa over time, of the weakest pairs" if is_large else "Kappa over time",
            "Each pair’s Cohen’s kappa as shared items add up. The tables have the last values.",
            partial(kappa_history, detailed.curves, target),
        )
    ]
    rounds = [each.round for each in facts.rounds]
    if any(each.name for each in rounds):
        draw = partial(kappa_by_round, *round_points(rounds), target)
        blocks.append(Plot("Kappa by round", "Each pair’s kappa in each round.", draw))
        columns = ("Round", ">Mean κ", ">Change")
        cells = (dict(zip(Round.HEADERS, each.row, strict=True)) for each in rounds)
        means = [[row[column] for column in columns] for row in cells]
        blocks.append(ReportTable("The pairs’ mean κ by round", columns, means))
    blocks.append(ReportTable("Label by label", header, by_label))
    for pair in (pair for pair in detailed.pairs if pair.n):
        counts = zip(report.labels, pair.confusion(report.labels), strict=True)
        header = (f"{pair.first} ↓ {pair.second} →", *(f">{label}" for label in report.labels))
        rows = [(label, *row) for label, row in counts]
        blocks.append(ReportTable(f"Confusion: {pair.title}", header, rows, shaded=True))
    return [Part("Agreement in detail" + (", over all rounds" if facts.rounds[1:] else ""), blocks)]


def _chains(job: ExportJob) -> list[Section]:
    every = job.project.gold_chains.texts()
    held_back = withheld_texts(job.project, job.options.include_deleted)
    texts = [text for text in every if text.id not in held_back]
    job.result.deleted += len(every) - len(texts)
    if not texts:
        return []
    facts = chain_facts(job, texts)
    tiles = {
        "Documents": len(texts),
        "Words": facts.words,
        "Gold documents": sum(text.gold_owner is not None for text in texts),
        "Gold chains": len(facts.sizes),
        "Gold mentions": sum(facts.sizes),
    }
    lengths = Counter(min(size, 5) for size in facts.sizes)
    by_length = [(str(n) if n < 5 else "5 or more", lengths[n]) for n in range(1, 6) if lengths]
    counts = [
        _bars("Documents by status", "Status", "Documents", facts.statuses),
        _bars("Gold chains by length", "Mentions", "Chains", by_length),
    ]
    return [Section("Coreference chains", tiles, [Part("Counts", counts), *chain_parts(facts)])]


def _by_count(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _top(title: str, what: str, counts: Counter[str]) -> ReportTable:
    note = f"The {_ROWS} most frequent of {len(counts):,}." if len(counts) > _ROWS else ""
    return replace(_bars(title, what, "Matches", _by_count(counts)[:_ROWS]), note=note)


def _bars(title: str, what: str, unit: str, counts: Sequence[tuple[str, int]]) -> ReportTable:
    return ReportTable(title, (what, f">{unit}"), counts, bars=True)
