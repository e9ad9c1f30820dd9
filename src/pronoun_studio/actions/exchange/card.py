"""The data card that goes with an export, in Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pronoun_studio import __version__
from pronoun_studio.actions.exchange.job import ExportJob, describe_rest
from pronoun_studio.actions.exchange.study import parts
from pronoun_studio.actions.exchange.study.chains import (
    ChainFacts,
    chain_facts,
    chain_methods,
    chain_parts,
)
from pronoun_studio.actions.exchange.study.facts import TaskFacts, task_facts
from pronoun_studio.actions.exchange.study.methods import TO_ADAPT, methods
from pronoun_studio.actions.exchange.study.phrases import sentences
from pronoun_studio.domain.masking import EMAIL_MASK, MASK
from pronoun_studio.english.excerpts import SENTENCE_REACH
from pronoun_studio.formats.report import Part, ReportTable
from pronoun_studio.runtime.wording import counted, listed, one_line

_OFFSETS = "`start` and `end` count Unicode code points of `text` as written, end exclusive."
_REHYDRATE = (
    "There is no post text: `pronoun-studio rehydrate FILE DUMP... --out {}` fills it in from a "
    "dump. `source_id` names the post there, and `post_id` is a hash of that id and the text, "
    "which shows whether it was edited."
)
_NO_WORDS = (
    "A document is called `source_id/post_id`, and each word is its offsets in the post. "
    "Documents that came from no post are left out."
)
_PROVENANCE = (
    "`round` is that of an item’s first vote, or else of its verdict. `votes` counts its "
    "annotators’ final labels, less bulk labels and answers to practice items and checks. "
    "`vote_shares` has each label’s share of those, and `suggested` says whether any was given "
    "with a suggestion on screen."
)
_BASES = (
    "`adjudicated` is a verdict, the known answer of a practice item or a check, or a label that "
    "was imported as gold. `unanimous` goes by each annotator’s final label, which may follow a "
    "discussion. An attribute that nobody disputed may have come from one annotator."
)
_MARKUP = re.compile(r"[\\`*\[\]|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
"""An underscore inside a word, as in a file's name, is no markup."""


def data_card(job: ExportJob, usage: Sequence[str] = ()) -> str:
    """The card of an export whose data is written. `usage` is Markdown to follow its opening."""
    labelled = (task for task, each in job.standings.items() if each.gold or each.disputed)
    tasks = [task_facts(job, task) for task in labelled]
    chains = chain_facts(job, job.chain_texts) if job.chain_texts else None
    blocks = [
        f"# Data card: {_plain(job.shown_text(job.result.path.name))}",
        *_opening(job, tasks),
        *usage,
        *_privacy(job, tasks),
        *(_splits(job) if job.options.splits else ()),
        *(block for task in tasks for block in _task(task)),
        *(_chains(job, chains) if chains else ()),
    ]
    drafts = {task.scheme.title: methods(task) for task in tasks}
    drafts |= {"Coreference chains": chain_methods(chains)} if chains else {}
    if drafts:
        blocks += ["## Methods", TO_ADAPT]
    for title, draft in drafts.items():
        blocks += [f"### {_plain(title)}" if len(drafts) > 1 else "", _plain(draft)]
    return "\n\n".join(filter(None, blocks))


def _opening(job: ExportJob, tasks: Sequence[TaskFacts]) -> Iterator[str]:
    options, result, in_round = job.options, job.result, _plain(job.shown_text(job.round or ""))
    contents = [f"the chains of {counted(result.documents, 'document')}"]
    if job.form.holds == "gold" and (tasks or not result.documents):
        contents = [counted(result.items, "gold item"), *(contents if result.documents else ())]
    yield sentences(
        f"Exported by Pronoun Studio {__version__}. It has {listed(contents)}.",
        in_round
        and f"These are the items that got a label or a verdict in the round “{in_round}”, "
        "with the gold that they have now. Labels and agreement are that round’s alone.",
        "This card is made from the project’s history. Dates are in UTC.",
    )
    if options.ids_only:
        yield _REHYDRATE.format("gold.jsonl" if tasks else "chains.conllu")
    elif tasks:
        yield sentences(_context(job), _OFFSETS)
    if options.provenance and tasks:
        yield _PROVENANCE


def _context(job: ExportJob) -> str:
    if (context := job.options.context) is None:
        return "`text` is the whole post."
    around = (
        "with its sentence" if context == "sentence" else f"with up to {counted(context, 'word')}"
    )
    reach = f" (at most {SENTENCE_REACH} words on each side)"
    limit = reach if context == "sentence" else " on each side"
    return (
        f"`text` is an excerpt: the match {around}{limit}. "
        "Where anything was cut, `excerpt_start` is the excerpt’s place in the post."
    )


def _privacy(job: ExportJob, tasks: Sequence[TaskFacts]) -> Iterator[str]:
    options = job.options
    outcomes = [task.standing.outcomes for task in tasks]
    hostile = sum(len(each.where(lambda o: o.hostile and o.gold)) for each in outcomes)
    masking = f"read `{MASK}` or `{EMAIL_MASK}`" if options.mask_names else "are **not** masked"
    yield "## Content and privacy"
    yield sentences(
        "The texts belong to their authors and may be offensive.",
        tasks and f"Items that an annotator flagged as hostile: {hostile:,}.",
        "Authors’ names are not included.",
        not options.ids_only and f"User names and e-mail addresses in the text {masking}.",
        "An annotation describes words in a passage, never anyone’s gender.",
        options.pseudonyms and "Annotators and adjudicators go by pseudonyms.",
    )
    if options.include_deleted:
        yield "Posts that an input shows as deleted or removed are **included**" + (
            ", with `deleted` set." if tasks else "."
        )
    else:
        yield (
            "Labelled items or documents that are left out because an input shows their posts as "
            f"deleted or removed: {job.result.deleted:,}."
        )


def _splits(job: ExportJob) -> Iterator[str]:
    options, is_chains = job.options, job.form.holds == "chains"
    yield "## Splits"
    yield sentences(
        f"Drawn with seed {options.seed}, by thread where the input tells it and else by post. "
        "No thread or post is in two splits. A post’s edited versions go with it, as do texts "
        "that are the same once names are masked.",
        is_chains and "Each split that has documents is a file of its own.",
    )
    rows = (
        (name, f"{part:.0%}", job.result.by_split[name]) for name, part in options.shares.items()
    )
    yield _table(("Split", "Share asked for", "Documents" if is_chains else "Items"), rows)


def _task(task: TaskFacts) -> Iterator[str]:
    scheme, standing = task.scheme, task.standing
    yield f"## Task: {_plain(scheme.title)} (`{_code(scheme.task)}`)"
    yield scheme.question and f"The question, as it is worded now: {_plain(scheme.question)}"
    yield from _parts([parts.sources(task), parts.annotators(task)])
    yield "### Gold"
    rest = describe_rest(len(standing.disputed), task.matches - task.labelled)
    if task.round:
        rest = counted(len(standing.disputed), "open dispute")
    elif task.skipped:
        rest += f", of which an annotator skipped {task.skipped:,}"
    yield f"{counted(len(standing.gold), 'gold item')}. Left out: {rest}."
    yield _BASES
    rows = ((basis, count, task.suggested[basis]) for basis, count in task.basis_counts())
    yield _table(("Basis", "Items", "With a suggestion on screen"), rows)
    for aspect, counts in task.gold_counts().items():
        yield _table((aspect.title(), "Items"), counts)
    yield from _parts([parts.suggestions(task), *parts.rounds(task), *parts.pooled(task)])
    for title, text in parts.guidelines(task).items():
        yield f"### {_plain(title)}"
        yield _nested(text)


def _chains(job: ExportJob, facts: ChainFacts) -> Iterator[str]:
    result = job.result
    yield "## Coreference chains"
    yield sentences(
        f"These are the chains of {_plain(facts.owner)}."
        if facts.owner
        else "These are gold chains.",
        job.form.holds == "chains"
        and not facts.owner
        and f"Left out: {describe_rest(result.disputed, result.unlabelled, 'unfinished')}.",
        job.options.ids_only and _NO_WORDS,
    )
    counts = (len(facts.texts), facts.words, sum(facts.sizes), len(facts.sizes))
    yield _table(("Documents", "Words", "Mentions", "Chains"), [counts])
    if not facts.owner:
        yield _table(("Basis", "Documents"), facts.statuses)
    yield from _parts(chain_parts(facts))


def _parts(shared: Iterable[Part]) -> Iterator[str]:
    for part in shared:
        yield f"### {_plain(part.title)}"
        yield from map(_plain, part.paragraphs)
        for table in part.blocks:
            if isinstance(table, ReportTable) and table.rows:
                yield _table([name.removeprefix(">") for name in table.header], table.rows)
                yield _plain(table.note)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    first, *others = ([_plain(cell) for cell in row] for row in (header, *rows))
    return "\n".join(f"| {' | '.join(line)} |" for line in (first, ["---"] * len(first), *others))


def _nested(markdown: str) -> str:
    """Guidelines as a part of the card: they load no image, and no open fence takes in the rest."""
    text = re.sub(r"(?m)^#{1,3} ", "#### ", markdown.strip())
    for fence in ("```", "~~~"):
        text = text.replace(fence, "\\" + "\\".join(fence)) if text.count(fence) % 2 else text
    return text.replace("<", "&lt;").replace("![", "!\\[")


def _code(name: str) -> str:
    return re.sub(r"[^\w-]", "", name)


def _plain(value: object) -> str:
    """Keep a user's words from being read as Markdown or HTML."""
    if isinstance(value, int):
        return f"{value:,}"
    return _MARKUP.sub(r"\\\g<0>", one_line(str(value))).replace("<", "&lt;")
