"""What was done on the documents for coreference, as facts and in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pronoun_studio.actions.annotating.agreement import (
    BY_ANNOTATOR,
    NO_OVERLAP,
    ChainAgreement,
    chain_agreement,
)
from pronoun_studio.actions.exchange.job import ExportJob
from pronoun_studio.actions.exchange.study.facts import public_posts, simulated
from pronoun_studio.actions.exchange.study.phrases import (
    credit,
    describe_posts,
    describe_team,
    during,
    sentences,
)
from pronoun_studio.coref.annotation import IMPORTED, SCRATCH, ChainText
from pronoun_studio.formats.report import Part, ReportTable
from pronoun_studio.metrics.chain_agreement import MEASURES
from pronoun_studio.runtime.wording import counted, listed
from pronoun_studio.store.tallies import Posts, chain_work, posts_of

_BASES = {
    "adjudicated": "adjudicated",
    "unanimous": "those of two or more annotators who agreed",
    "single": "those of a single annotator",
    "imported": "imported",
}


@dataclass(frozen=True)
class ChainFacts:
    """What the card and the report say about some documents. Names are public ones."""

    texts: Sequence[ChainText]
    owner: str | None
    """Whose chains they are. None for the gold."""
    sizes: list[int]
    """Each chain's number of mentions."""
    posts: Posts
    annotations: Counter[tuple[str, str]]
    """The finished ones, by annotator and by how they began."""
    adjudications: Counter[str]
    simulated: set[str]
    days: set[str]
    agreement: ChainAgreement
    """On all the project's documents."""
    pairs: list[tuple[object, ...]]

    @property
    def words(self) -> int:
        """In all the documents."""
        return sum(text.words for text in self.texts)

    @property
    def statuses(self) -> list[tuple[str, int]]:
        """How many documents have each status, the commonest first."""
        counts = Counter[str](text.status for text in self.texts)
        return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def chain_facts(job: ExportJob, texts: Sequence[ChainText]) -> ChainFacts:
    """Read what the project records of these documents."""
    project, only = job.project, job.annotator
    sizes = [
        len(entity.mentions)
        for text in texts
        if (owner := only or text.gold_owner) is not None
        and (annotation := project.gold_chains.history.annotation(text.id, owner))
        for entity in annotation.marking.entities
    ]
    finished = {
        (text.id, name): text.progress[name].origin
        for text in texts
        for name in text.finished_by
        if only in (None, name)
    }
    settled = {text.id for text in texts if text.status == "adjudicated" and not only}
    work = [
        each
        for each in chain_work(project.database, [text.id for text in texts])
        if (each.document in settled if each.is_adjudication else each[:2] in finished)
    ]
    report = chain_agreement(project)
    rows = [(" & ".join(sorted(map(job.public_name, n))), s) for n, s in report.rows().items()]
    rows.sort(key=lambda row: ((report.has_many_pairs and row[1].conll_f1) or 0, row[0]))
    rows += [("Everyone", report.overall)] if len(rows) > 1 else []
    post_ids = [text.post_id for text in texts if text.post_id]
    return ChainFacts(
        texts,
        only and job.public_name(only),
        sizes,
        public_posts(posts_of(project.database, post_ids, are_posts=True)),
        Counter((job.public_name(name), origin) for (_, name), origin in finished.items()),
        Counter(job.public_name(each.name) for each in work if each.is_adjudication),
        simulated(job),
        {day for each in work for day in (each.first_day, each.last_day)},
        report,
        [(name, figures.documents, figures.mentions, *figures.texts) for name, figures in rows],
    )


def chain_parts(facts: ChainFacts) -> list[Part]:
    """Where the documents came from, who annotated them, and how well they agreed."""
    report, done = facts.agreement, facts.annotations
    names = sorted({*(name for name, _ in done), *facts.adjudications})
    rows = [
        (
            credit(name, facts.simulated),
            sum(n for (who, origin), n in done.items() if who == name and origin != IMPORTED),
            done[name, IMPORTED],
            facts.adjudications[name],
        )
        for name in names
    ]
    team = ReportTable(
        "Documents by person", ("Name", ">Finished", ">Imported", ">Adjudicated"), rows
    )
    header = ("Annotators", ">Documents", ">Mentions", *(f">{name}" for name in MEASURES.values()))
    measured = sentences(
        "Agreement is measured on all the project’s documents that two annotators or more have "
        "finished, as each had left them before the program showed them another’s chains.",
        report.documents and f"How the work began: {report.starts()}.",
        report.caveat,
        any(IMPORTED in by.values() for by in report.origins.values())
        and "Whether imported annotations were made independently is not recorded.",
        report.has_many_pairs and BY_ANNOTATOR,
    )
    return [
        Part("Sources", paragraphs=[_sources(facts, in_full=True)]),
        Part(
            "Annotators",
            [team.without_empty_columns()],
            paragraphs=[sentences(_work(facts), "Guidelines for chains are not recorded.")],
        ),
        Part(
            "Agreement",
            [ReportTable("On finished work", header, facts.pairs, wide=True)],
            paragraphs=[measured if report.documents else NO_OVERLAP],
        ),
    ]


def chain_methods(facts: ChainFacts) -> str:
    """A methods paragraph on documents that all have chains."""
    overall = facts.agreement.overall
    bases = (
        f"{_BASES[status]} in {counted(count, 'document')}" for status, count in facts.statuses
    )
    figures = zip(MEASURES.values(), overall.values, strict=True)
    scores = [f"{name} {value:.2f}" for name, value in figures if value is not None]
    return sentences(
        f"The coreference data has {counted(len(facts.texts), 'document')} of "
        f"{counted(facts.words, 'word')} in all, with {counted(sum(facts.sizes), 'mention')} in "
        f"{counted(len(facts.sizes), 'chain')}.",
        _sources(facts, in_full=False),
        _work(facts),
        "The chains are one annotator’s, and were not adjudicated."
        if facts.owner
        else f"The gold chains were {listed(bases)}.",
        f"On the {counted(overall.documents, 'document')} of the project that at least two "
        f"annotators had finished, their agreement was: {listed(scores)}."
        if scores
        else "Agreement between annotators was not measured.",
    )


def _sources(facts: ChainFacts, *, in_full: bool) -> str:
    from_posts = sum(items for _, items in facts.posts.subreddits)
    others = counted(len(facts.texts) - from_posts, "document")
    return sentences(
        from_posts
        and f"{counted(from_posts, 'document')} came from "
        f"{describe_posts(facts.posts, in_full=in_full, unit='document')}.",
        from_posts < len(facts.texts) and f"The source of {others} is not recorded.",
    )


def _work(facts: ChainFacts) -> str:
    origins = Counter[str]()
    for (_, origin), count in facts.annotations.items():
        origins[origin] += count
    imported = origins.pop(IMPORTED, 0)
    team = {name for name, origin in facts.annotations if origin != IMPORTED}
    predicted = origins.total() - origins[SCRATCH]
    begun = f"{predicted:,} of them by correcting a model’s prediction"
    judges = describe_team(set(facts.adjudications), facts.simulated, "adjudicator")
    return sentences(
        team
        and f"{describe_team(team, facts.simulated).capitalize()} made "
        f"{counted(origins.total(), 'annotation')} of whole documents in Pronoun Studio"
        f"{during(facts.days)}, {begun if predicted else 'from scratch'}.",
        imported
        and f"{counted(imported, 'annotation was', 'annotations were')} imported from elsewhere.",
        facts.adjudications and f"Differences were settled by {judges}.",
    )
