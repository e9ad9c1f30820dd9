"""Exports one self-contained HTML page about a project: counts, plots and agreement."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from pronoun_studio import __version__
from pronoun_studio.actions.annotating import chain_agreement
from pronoun_studio.actions.annotating.agreement import BY_ANNOTATOR, NO_OVERLAP
from pronoun_studio.actions.exchange.card import INDEPENDENT, MEAN_KAPPA, TaskFacts, task_facts
from pronoun_studio.actions.exchange.job import ExportJob, withheld_texts
from pronoun_studio.actions.team.rounds import Round, compare_rounds, round_points
from pronoun_studio.formats.report import Part, Plot, Report, ReportTable, Section
from pronoun_studio.metrics.agreement import Estimate
from pronoun_studio.metrics.chain_agreement import MEASURES
from pronoun_studio.plots.annotation import kappa_by_round, kappa_history, rank_frequency
from pronoun_studio.runtime.wording import percent
from pronoun_studio.store.corpus import Filter

_ROWS = 10
_PAIRS_IN_DETAIL = 3
"""Of a large team, how many of the weakest pairs get a curve and a confusion table."""


def report_data(job: ExportJob) -> Report:
    """A section for each task that has matches, and one for chains."""
    project, result = job.project, job.result
    result.noun, facts = "", task_facts(job)
    result.deleted = 0  # the sections count every match, labelled or not
    sections = [_task(job, task) for task in facts]
    sections += [] if job.options.task else _chains(job)
    today = datetime.now(UTC).astimezone().date()
    notes = [
        f"A report by Pronoun Studio {__version__}, {today}. Annotators: "
        f"{job.credits() or 'none'}. It holds single words from the posts, and no passages."
    ]
    if result.deleted:
        notes.append(f"Counts leave out {result.deleted:,} from posts that were deleted later.")
    if not sections:
        notes += ["The project has nothing to count yet. Mine some posts, or import some labels."]
    return Report(project.path.stem, notes, sections)


def _task(job: ExportJob, facts: TaskFacts) -> Section:
    scheme, standing, corpus = facts.scheme, facts.standing, job.project.corpus
    by_finder, types, places = Counter[str](), Counter[str](), Counter[str]()
    for match in map(job.shown, job.matches(corpus.ids(Filter(task=scheme.task)))):
        by_finder[match.finder] += 1
        types[match.type] += 1
        places[match.post.subreddit or "(none)"] += 1
    tiles = {
        "Matches": types.total(),
        "Posts": corpus.count_posts(scheme.task, with_deleted=job.options.include_deleted),
        "Gold": len(standing.gold),
        "Open disputes": len(standing.disputed),
        "Unlabelled": types.total() - len(standing.gold) - len(standing.disputed),
        "Krippendorff’s α": facts.agreement["label"].krippendorff_alpha,
    }
    finders = ", ".join(f"{name} {count:,}" for name, count in _by_count(by_finder))
    counts: list[ReportTable | Plot] = [_top("Subreddits", "Subreddit", places)]
    if len(types) > 1:
        description = "How many token types occur how often, on logarithmic axes."
        plot = Plot("Rank and frequency", description, partial(rank_frequency, _by_count(types)))
        counts += [_top("Token types", "Type", types), plot]
    given = standing.labels.tally(lambda labels: map(job.public_name, labels))
    parts = [
        Part("Corpus", counts, f"By finder: {finders}." if types else ""),
        *([_gold(facts, given)] if standing.gold or standing.labels else []),
        _agreement(job, facts),
        *([_by_annotator(facts, given)] if facts.is_large_team else []),
        *_rounds(job, scheme.task),
    ]
    return Section(scheme.title, tiles, parts, scheme.guidelines)


def _gold(facts: TaskFacts, given: Counter[str]) -> Part:
    counts = [*facts.gold_counts().items(), ("basis", facts.basis_counts())]
    tables = [_bars(f"By {name}", name.title(), "Items", rows) for name, rows in counts]
    if not facts.is_large_team:  # whose counts are in the table of agreement by annotator
        tables.append(_bars("Labels by annotator", "Annotator", "Labels", sorted(given.items())))
    return Part("Gold", tables)


def _agreement(job: ExportJob, facts: TaskFacts) -> Part:
    report = facts.agreement["label"]
    if not report.raw_agreement.n:
        return Part("Agreement", note="No item has been labelled independently by two annotators.")
    target, measures = job.project.setup.settings().target_kappa, report.measures.items()
    is_large = facts.is_large_team
    detailed = replace(report, pairs=report.worst_first[:_PAIRS_IN_DETAIL]) if is_large else report
    reasons = [f"{name} is undefined: {each.reason}." for name, each in measures if each.reason]
    note = " ".join([report.pairs_note, *reasons]).strip()
    others = {
        aspect: each.krippendorff_alpha
        for aspect, each in facts.agreement.items()
        if aspect != "label" and each.raw_agreement.n
    }
    header: Sequence[str] = ("Label", ">Given", ">Specific agreement", ">α against the rest")
    by_label = [(x.label, x.count, percent(x.specific), x.alpha) for x in report.by_label]
    blocks: list[ReportTable | Plot] = [
        _estimates("On the label", "Measure", report.measures, note),
        Plot(
            "Kappa over time, of the weakest pairs" if is_large else "Kappa over time",
            "Each pair’s Cohen’s kappa as shared items add up. The table has the last values.",
            partial(kappa_history, detailed.curves, target),
        ),
        ReportTable("Label by label", header, by_label),
        _estimates("Krippendorff’s α on the other aspects", "Aspect", others),
    ]
    for pair in (pair for pair in detailed.pairs if pair.n):
        counts = zip(report.labels, pair.confusion(report.labels), strict=True)
        header = (f"{pair.first} ↓ {pair.second} →", *(f">{label}" for label in report.labels))
        rows = [(label, *row) for label, row in counts]
        blocks.append(ReportTable(f"Confusion: {pair.title}", header, rows, shaded=True))
    return Part("Agreement", blocks, INDEPENDENT)


def _by_annotator(facts: TaskFacts, given: Counter[str]) -> Part:
    """For a large team, whose pairs are too many to list. It comes in two columns."""
    means = facts.agreement["label"].by_annotator
    rows = [(name, mean, mean.n, given[name]) for name, mean in means.items()]
    header, half = ("Annotator", ">Mean κ", ">Others compared", ">Labels"), (len(rows) + 1) // 2
    first = ReportTable("Lowest first", header, rows[:half])
    return Part("By annotator", [first, ReportTable("Continued", header, rows[half:])], MEAN_KAPPA)


def _rounds(job: ExportJob, task: str) -> list[Part]:
    rounds = [
        replace(r, name=job.shown_text(r.name), agreement=r.agreement.renamed(job.public_name))
        for r in compare_rounds(job.project, task)
    ]
    if not any(each.name for each in rounds) or not any(each.labels for each in rounds):
        return []
    draw = partial(kappa_by_round, *round_points(rounds), job.project.setup.settings().target_kappa)
    table = ReportTable("Round by round", Round.HEADERS, [each.row for each in rounds], wide=True)
    plot = Plot("Kappa by round", "Each pair’s kappa in each round.", draw)
    return [Part("Rounds", [table, plot])]


def _chains(job: ExportJob) -> list[Section]:
    store = job.project.gold_chains
    held_back = withheld_texts(job.project, job.options.include_deleted)
    texts = [text for text in store.texts() if text.id not in held_back]
    job.result.deleted += len(store.texts()) - len(texts)
    if not texts:
        return []
    sizes = [
        len(entity.mentions)
        for text in texts
        if text.gold_owner is not None
        and (annotation := store.history.annotation(text.id, text.gold_owner))
        for entity in annotation.marking.entities
    ]
    report = chain_agreement(job.project)
    tiles = {
        "Documents": len(texts),
        "Words": sum(text.words for text in texts),
        "Gold documents": sum(text.gold_owner is not None for text in texts),
        "Gold chains": len(sizes),
        "Gold mentions": sum(sizes),
    }
    statuses = _by_count(Counter(text.status for text in texts))
    lengths = Counter(min(size, 5) for size in sizes)
    by_length = [(str(n) if n < 5 else "5 or more", lengths[n]) for n in range(1, 6) if sizes]
    counts = [
        _bars("Documents by status", "Status", "Documents", statuses),
        _bars("Gold chains by length", "Mentions", "Chains", by_length),
    ]
    measured = {" & ".join(map(job.public_name, names)): s for names, s in report.rows().items()}
    measured |= {"Everyone": report.overall} if len(measured) > 1 else {}
    table = ReportTable(
        "On finished, independent work",
        ("Annotators", ">Documents", ">Mentions", *(f">{name}" for name in MEASURES.values())),
        [(name, s.documents, s.mentions, *s.texts) for name, s in measured.items()],
        f"How the work began: {report.starts()}. {report.caveat or ''}",
    )
    note = BY_ANNOTATOR if report.has_many_pairs else ""
    agreement = Part("Agreement", [table], note if report.documents else NO_OVERLAP)
    return [Section("Coreference chains", tiles, [Part("Counts", counts), agreement])]


def _by_count(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _top(title: str, what: str, counts: Counter[str]) -> ReportTable:
    note = f"The {_ROWS} most frequent of {len(counts):,}." if len(counts) > _ROWS else ""
    return replace(_bars(title, what, "Matches", _by_count(counts)[:_ROWS]), note=note)


def _bars(title: str, what: str, unit: str, counts: Sequence[tuple[str, int]]) -> ReportTable:
    return ReportTable(title, (what, f">{unit}"), counts, bars=True)


def _estimates(title: str, what: str, named: Mapping[str, Estimate], note: str = "") -> ReportTable:
    rows = [(name, value, value.interval_text, value.n) for name, value in named.items()]
    return ReportTable(title, (what, ">Value", ">95% interval", ">Items"), rows, note)
