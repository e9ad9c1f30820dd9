"""Exports one self-contained HTML page about a project: counts, plots and agreement."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from pronoun_studio import __version__
from pronoun_studio.actions.annotating import chain_agreement
from pronoun_studio.actions.annotating.agreement import BY_ANNOTATOR, NO_OVERLAP
from pronoun_studio.actions.exchange.card import INDEPENDENT, MEAN_KAPPA, TaskFacts, task_facts
from pronoun_studio.actions.exchange.job import ExportJob, withheld_texts
from pronoun_studio.actions.team.rounds import Round, compare_rounds, round_points
from pronoun_studio.domain.records import BASES
from pronoun_studio.formats.report import Part, Plot, Report, ReportTable, Section
from pronoun_studio.metrics.chain_agreement import MEASURES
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
        f"{', '.join(job.credits()) or 'none'}. It holds single words from the posts, "
        "and no passages."
    ]
    if result.deleted:
        notes.append(f"Counts leave out {result.deleted:,} from posts that were deleted later.")
    if not sections:
        notes.append(
            "The project has nothing to count yet. Mine some posts, or import some labels."
        )
    return Report(project.path.stem, notes, sections)


def _task(job: ExportJob, facts: TaskFacts) -> Section:
    scheme, standing, corpus = facts.scheme, facts.standing, job.project.corpus
    by_finder, types, places = Counter[str](), Counter[str](), Counter[str]()
    for match in map(job.shown, job.matches(corpus.ids(Filter(task=scheme.task)))):
        by_finder[match.finder] += 1
        types[match.type] += 1
        places[match.post.subreddit or "(none)"] += 1
    tiles: dict[str, object] = {
        "Matches": types.total(),
        "Posts": corpus.count_posts(scheme.task, with_deleted=job.options.include_deleted),
        "Gold": len(standing.gold),
        "Open disputes": len(standing.disputed),
        "Unlabelled": types.total() - len(standing.gold) - len(standing.disputed),
        "Krippendorff’s α": facts.agreement["label"].krippendorff_alpha,
    }
    finders = ", ".join(f"{name} {count:,}" for name, count in _by_count(by_finder))
    counts = _corpus(_by_count(types), _by_count(places))
    parts = [
        Part("Corpus", list(counts), f"By finder: {finders}." if types else ""),
        *([Part("Gold", list(_gold(job, facts)))] if standing.gold or standing.labels else []),
        _agreement(job, facts),
        *_by_annotator(job, facts),
        *_rounds(job, scheme.task),
    ]
    return Section(scheme.title, tiles, parts, scheme.guidelines)


def _corpus(
    types: list[tuple[str, int]], places: list[tuple[str, int]]
) -> Iterator[ReportTable | Plot]:
    from pronoun_studio.plots.annotation import rank_frequency

    yield _top("Subreddits", "Subreddit", places)
    if len(types) > 1:
        yield _top("Token types", "Type", types)
        description = "How many token types occur how often, on logarithmic axes."
        yield Plot("Rank and frequency", description, partial(rank_frequency, types))


def _gold(job: ExportJob, facts: TaskFacts) -> Iterator[ReportTable]:
    for aspect, rows in facts.gold_counts().items():
        yield ReportTable(f"By {aspect}", (aspect.title(), ">Items"), rows, bars=True)
    bases = facts.standing.gold.tally(lambda each: [each.basis])
    yield ReportTable(
        "By basis", ("Basis", ">Items"), [(each, bases[each]) for each in BASES], bars=True
    )
    if facts.agreement["label"].pairs_note and facts.agreement["label"].raw_agreement.n:
        return  # a large team's are in its table of agreement by annotator
    given = facts.standing.labels.tally(lambda labels: map(job.public_name, labels))
    yield ReportTable(
        "Labels by annotator", ("Annotator", ">Labels"), sorted(given.items()), bars=True
    )


def _agreement(job: ExportJob, facts: TaskFacts) -> Part:
    from pronoun_studio.plots.annotation import kappa_history

    report = facts.agreement["label"]
    if not report.raw_agreement.n:
        return Part("Agreement", note="No item has been labelled independently by two annotators.")
    target, measures = job.project.setup.settings().target_kappa, report.measures.items()
    is_large, detailed = bool(report.pairs_note), report
    if is_large:
        detailed = replace(report, pairs=report.worst_first[:_PAIRS_IN_DETAIL])
    reasons = [f"{name} is undefined: {each.reason}." for name, each in measures if each.reason]
    figure_columns = (">Value", ">95% interval", ">Items")
    others = [
        (aspect, each.krippendorff_alpha)
        for aspect, each in facts.agreement.items()
        if aspect != "label" and each.raw_agreement.n
    ]
    blocks: list[ReportTable | Plot] = [
        ReportTable(
            "On the label",
            ("Measure", *figure_columns),
            [(name, each, each.interval_text, each.n) for name, each in measures],
            " ".join([report.pairs_note, *reasons]).strip(),
        ),
        Plot(
            "Kappa over time, of the weakest pairs" if is_large else "Kappa over time",
            "Each pair’s Cohen’s kappa as shared items add up. The table has the last values.",
            partial(kappa_history, detailed.curves, target),
        ),
        ReportTable(
            "Label by label",
            ("Label", ">Given", ">Specific agreement", ">α against the rest"),
            [
                (each.label, each.count, percent(each.specific), each.alpha)
                for each in report.by_label
            ],
        ),
        ReportTable(
            "Krippendorff’s α on the other aspects",
            ("Aspect", *figure_columns),
            [(aspect, each, each.interval_text, each.n) for aspect, each in others],
        ),
    ]
    for pair in (pair for pair in detailed.pairs if pair.n):
        counts = zip(report.labels, pair.confusion(report.labels), strict=True)
        header = (f"{pair.first} ↓ {pair.second} →", *(f">{label}" for label in report.labels))
        rows = [(label, *row) for label, row in counts]
        blocks.append(ReportTable(f"Confusion: {pair.title}", header, rows, shaded=True))
    return Part("Agreement", blocks, INDEPENDENT)


def _by_annotator(job: ExportJob, facts: TaskFacts) -> list[Part]:
    """Only for a large team, whose pairs are too many to list. It comes in two columns."""
    report = facts.agreement["label"]
    if not (report.pairs_note and report.raw_agreement.n):
        return []
    given = facts.standing.labels.tally(lambda labels: map(job.public_name, labels))
    rows = [(name, mean, mean.n, given[name]) for name, mean in report.by_annotator.items()]
    header, half = ("Annotator", ">Mean κ", ">Others compared", ">Labels"), (len(rows) + 1) // 2
    tables = [
        ReportTable("Lowest first", header, rows[:half]),
        ReportTable("Continued", header, rows[half:]),
    ]
    return [Part("By annotator", tables, MEAN_KAPPA)]


def _rounds(job: ExportJob, task: str) -> list[Part]:
    from pronoun_studio.plots.annotation import kappa_by_round

    rounds = [
        replace(
            each, name=job.shown_text(each.name), agreement=each.agreement.renamed(job.public_name)
        )
        for each in compare_rounds(job.project, task)
    ]
    if not any(each.name for each in rounds) or not any(each.labels for each in rounds):
        return []
    draw = partial(kappa_by_round, *round_points(rounds), job.project.setup.settings().target_kappa)
    table = ReportTable("Round by round", Round.HEADERS, [each.row for each in rounds], wide=True)
    return [
        Part("Rounds", [table, Plot("Kappa by round", "Each pair’s kappa in each round.", draw)])
    ]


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
    tiles: dict[str, object] = {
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
        ReportTable("Documents by status", ("Status", ">Documents"), statuses, bars=True),
        ReportTable("Gold chains by length", ("Mentions", ">Chains"), by_length, bars=True),
    ]
    measured = {
        " & ".join(map(job.public_name, names)): scores for names, scores in report.rows().items()
    }
    measured |= {"Everyone": report.overall} if len(measured) > 1 else {}
    table = ReportTable(
        "On finished, independent work",
        ("Annotators", ">Documents", ">Mentions", *(f">{name}" for name in MEASURES.values())),
        [
            (name, scores.documents, scores.mentions, *scores.texts)
            for name, scores in measured.items()
        ],
        f"How the work began: {report.starts()}. {report.caveat or ''}",
    )
    note = BY_ANNOTATOR if report.has_many_pairs else ""
    agreement = Part("Agreement", [table], note if report.documents else NO_OVERLAP)
    return [Section("Coreference chains", tiles, [Part("Counts", counts), agreement])]


def _by_count(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _top(title: str, what: str, counts: list[tuple[str, int]]) -> ReportTable:
    note = f"The {_ROWS} most frequent of {len(counts):,}." if len(counts) > _ROWS else ""
    return ReportTable(title, (what, ">Matches"), counts[:_ROWS], note, bars=True)
