"""Words a task's facts as the parts that the card and the report both have."""

from collections.abc import Mapping
from typing import Any

from pronoun_studio.actions.exchange.study.facts import Labelling, RoundFacts, Search, TaskFacts
from pronoun_studio.actions.exchange.study.phrases import (
    FEW,
    MANY,
    credit,
    describe_posts,
    during,
    number,
    period,
    sentences,
    share,
    spelt,
)
from pronoun_studio.domain.counts import WORD_FINDER
from pronoun_studio.domain.labels import CHECK, PRACTICE
from pronoun_studio.domain.records import ADDED
from pronoun_studio.formats.report import Part, ReportTable
from pronoun_studio.metrics.agreement import INTERVAL_METHOD, Agreement, Estimate
from pronoun_studio.runtime.wording import counted, listed
from pronoun_studio.store.mining_runs import MinedFile

NO_AGREEMENT = "No item has two labels that count, so agreement cannot be measured."
SEALED_LATE = (
    "Part of the work was done with an earlier version, in which a label that was corrected in an "
    "old pack counted as corrected, even after its round had ended."
)
_MEAN_KAPPA = "Each annotator’s mean Cohen’s κ with the others, weighted by shared items."
_FINDERS = {
    "reflexives": "non-standard reflexives in -self or -selves",
    "known": "the forms and declarations of known neopronoun sets",
    "declarations": "pronoun declarations such as “she/they”",
    "it": "the pronoun “it”",
    "they": "the forms of “they”",
}
_PATTERN, _WHOLE_QUEUE = "pattern:", "all the matches"


def sources(facts: TaskFacts) -> Part:
    """What was mined, and what came of it."""
    finders = sorted(facts.by_finder.items(), key=lambda pair: (-pair[1], pair[0]))
    in_round = f" in the round “{facts.round}”" if facts.round else ""
    matches = sentences(
        f"The task has {counted(facts.matches, 'match')}.",
        finders and f"By finder: {', '.join(f'{name} {n:,}' for name, n in finders)}.",
        f"Of these, {share(facts.labelled, facts.matches)} got a label or a verdict{in_round}.",
        describe_other_matches(facts),
    )
    paragraphs = [*(describe_search(search, in_full=True) for search in facts.searches), matches]
    if facts.standing.gold:
        paragraphs.append(
            f"The gold items come from {describe_posts(facts.posts, in_full=True)}. "
            f"No post has more than {facts.posts.most_items:,} of them."
        )
    return Part("Sources", paragraphs=paragraphs)


def describe_search(search: Search, *, in_full: bool) -> str:
    """What mining looked for, where and when, and what it kept."""
    sought, most = search.sought, MANY if in_full else FEW
    words = [
        f"“{f.removeprefix(WORD_FINDER)}”" for f in sought.finders if f.startswith(WORD_FINDER)
    ]
    targets = [_target(f, in_full) for f in sought.finders if not f.startswith(WORD_FINDER)]
    targets += [f"the word{'s' if words[1:] else ''} {listed(words, most)}"] if words else []
    limits = [
        sought.subreddits and f"in {listed((f'r/{name}' for name in sought.subreddits), most)}",
        sought.since and f"from {sought.since}",
        sought.until and f"up to {sought.until}",
    ]
    within = f", keeping to posts {sentences(*limits)}" if any(limits) else ""
    files = listed((_file(file, is_read) for file, is_read in search.files.items()), most)
    kept = "We kept every find."
    if sought.sample and search.finds > sought.sample:
        kept = (
            f"Of about {search.finds:,} finds, we kept a random sample of {sought.sample:,} "
            f"(seed {sought.seed})."
        )
    elif sought.sample and in_full:
        kept = f"We kept every find, since the sample had room for {sought.sample:,}."
    return sentences(
        f"With Pronoun Studio {listed(sorted(search.versions))} we searched "
        f"{spelt(len(search.files), 'file')} ({files}){during(search.days)} for "
        f"{listed(targets)}{within}.",
        sought.stop_words is not None
        and f"Its stop list had been edited, and held {counted(sought.stop_words, 'word')}.",
        not all(search.files.values()) and "The search was stopped before its end.",
        any(file.cut_off for file in search.files) and "Some of the input ended early.",
        kept,
    )


def _target(finder: str, in_full: bool) -> str:
    if finder.startswith(_PATTERN):
        return f"the regular expression “{finder.removeprefix(_PATTERN)}”"
    if finder not in _FINDERS:
        return f"the matches of the finder “{finder}”"
    return f"{_FINDERS[finder]} (finder “{finder}”)" if in_full else _FINDERS[finder]


def _file(file: MinedFile, is_read: bool) -> str:
    state = " [cut off]" if file.cut_off else "" if is_read else " [perhaps not read whole]"
    return file.name + state


def describe_other_matches(facts: TaskFacts) -> str:
    """The matches that the searches do not account for, and those that are left out."""
    unrecorded, added = facts.unrecorded, facts.by_finder[ADDED]
    whose = f"{unrecorded:,} of the matches" if unrecorded < facts.matches else "the matches"
    return sentences(
        unrecorded
        and f"The files, dates and sampling behind {whose} are not recorded: they were imported, "
        "or mined elsewhere or by an earlier version.",
        added and f"Annotators added {added:,} of the matches.",
        facts.deleted
        and f"Another {counted(facts.deleted, 'match was', 'matches were')} left out because an "
        "input shows the post as deleted or removed.",
    )


def annotators(facts: TaskFacts) -> Part:
    """Who did what."""
    work = facts.work
    columns = {
        "Labels": work.labels,
        "Imported labels": work.imported,
        "Bulk labels": work.bulk,
        "Answers to practice and checks": work.answers,
        "Verdicts": facts.verdicts,
        "Known answers set": facts.known_answers,
    }
    names = sorted({name for counts in columns.values() for name in counts})
    rows = [(credit(n, facts.simulated), *(c[n] for c in columns.values())) for n in names]
    table = ReportTable("Who did what", ("Name", *(f">{c}" for c in columns)), rows, wide=True)
    paragraphs = [
        sentences(
            describe_overlap(work),
            len(facts.rounds) > 1
            and "An annotator who labelled an item in two rounds has two labels for it.",
        ),
        describe_imports(facts),
        describe_bulk(facts),
        describe_tests(facts),
    ]
    return Part("Annotators", [table.without_empty_columns()], paragraphs=paragraphs)


def describe_overlap(work: Labelling) -> str:
    """The overlap, as the labels show it."""
    if not work.items:
        return ""
    team = len(work.annotators)
    everyone = f", and {work.teams[team]:,} from all {number(team)}"
    return (
        f"Overlap: of {counted(work.items, 'item')} labelled one by one, "
        f"{share(work.shared, work.items)} had labels from two annotators or more"
        f"{everyone if team > 2 and work.shared else ''}."
    )


def describe_imports(facts: TaskFacts) -> str:
    """What came from other files, of whose making the project knows nothing."""
    labels = facts.work.imported.total() + facts.work.imported_bulk
    counts = ((labels, "label"), (facts.imported_gold, "gold label"))
    if not (imported := [counted(count, noun) for count, noun in counts if count]):
        return ""
    return sentences(
        f"We imported {listed(imported)} from other files. It is not recorded when imported "
        "labels were given, under which guidelines, or whether blind or with a model’s help.",
        facts.work.imported
        and facts.agreement["label"].raw_agreement.n
        and "Agreement assumes that imported labels are independent, unless their file said not.",
    )


def describe_bulk(facts: TaskFacts) -> str:
    """How many labels were given without reading their items."""
    if not (bulk := facts.work.bulk.total()):
        return ""
    return (
        f"Annotators gave {counted(bulk, 'label')} in bulk, to all matches of a word at once. "
        "Bulk labels do not count for agreement."
    )


def describe_tests(facts: TaskFacts) -> str:
    """How many practice items and checks there are, but not which."""
    purposes, answers = facts.purposes(), facts.work.answers.total()
    retired = facts.known_answers.total() - purposes.total()
    counts = (
        (purposes[PRACTICE], "practice item"),
        (purposes[CHECK], "hidden check"),
        (max(retired, 0), "retired practice item or check", "retired practice items or checks"),
    )
    if not (tests := [counted(*count) for count in counts if count[0]]):
        return ""
    when = " in this round" if facts.round else ""
    return (
        f"Known answers were set for {listed(tests)}. Annotators’ answers to these "
        f"({f'{answers:,}' if answers else 'none'}{when}) count for neither agreement nor gold."
    )


def suggestions(facts: TaskFacts) -> Part:
    """What part a model had in the labels."""
    return Part("Suggestions", paragraphs=[describe_suggestions(facts)])


def describe_suggestions(facts: TaskFacts) -> str:
    """How many labels and gold items were given beside a suggestion, and to what effect."""
    work, gold, affected = facts.work, len(facts.standing.gold), facts.suggested.total()
    labels, here = work.labels.total(), " in Pronoun Studio" if describe_imports(facts) else ""
    if not (work.suggested or affected):
        if not work.days:
            return "Whether the labels were given with a model’s suggestions is not recorded."
        return f"No label was given{here} with a model’s suggestion on screen."
    return sentences(
        work.items
        and f"A model’s suggestion was on screen for {work.suggested:,} of the "
        f"{counted(labels + work.imported.total(), 'label')} given one by one.",
        gold
        and f"Of the {counted(gold, 'gold item')}, {share(affected, gold)} had a label that was "
        "given with a suggestion on screen.",
        work.shared
        and f"Of the {counted(work.shared, 'item')} with labels from two annotators or more, "
        f"{share(work.shared_suggested, work.shared)} had one.",
        facts.effect,
    )


def describe_plans(each: RoundFacts, *, in_full: bool) -> str:
    """How a round's queue was drawn. Only `in_full` tells of a plain queue, and of the overlap."""
    with_overlap = in_full and len(each.work.annotators) > 1
    ways = sorted({_plan(plan, with_overlap) for plan in each.plans})
    if not in_full and ways in ([], [_WHOLE_QUEUE]):
        return ""
    if len(ways) > 1:
        return f"The queue was drawn in {spelt(len(ways), 'way')}: {'; '.join(ways)}."
    return f"The queue held {ways[0]}." if ways else "How the queue was drawn is not recorded."


def _plan(plan: Mapping[str, Any], with_overlap: bool) -> str:
    limits = ((plan["cap_per_type"], "of one word"), (plan["cap_per_post"], "from one post"))
    caps = listed(f"{cap:,} {what}" for cap, what in limits if cap)
    size = f"up to {counted(plan['size'], 'match')}" if plan["size"] else "the matches"
    is_drawn = plan["size"] or caps
    return (
        (f"a random sample of {size}" if is_drawn else _WHOLE_QUEUE)
        + (f", at most {caps}" if caps else "")
        + (f", with {plan['overlap'] * 100:g}% planned for everyone" if with_overlap else "")
        + (f" (seed {plan['seed']})" if is_drawn or with_overlap else "")
    )


def describe_versions(facts: TaskFacts, work: Labelling) -> str:
    """As “version 2”. Empty if no label records its guidelines."""
    numbers = [str(version.number) for version in facts.versions(work)]
    return f"version{'s' if numbers[1:] else ''} {listed(numbers)}" if numbers else ""


def describe_old_labels(facts: TaskFacts, each: RoundFacts) -> str:
    """The labels on offer in a round, if they are not today's."""
    labels = each.agreement["label"].labels
    if sorted(labels) == sorted(facts.scheme.names("label")):
        return ""
    return f"Its labels, on which its agreement rests, were {listed(f'“{n}”' for n in labels)}."


def rounds(facts: TaskFacts) -> list[Part]:
    """How agreement is measured, and then each round with its own."""
    if not facts.rounds:
        return []
    rows = [
        (
            each.round.title,
            period(each.work.days) or "not recorded",
            describe_versions(facts, each.work) or "not recorded",
            *(len(each.work.annotators), each.work.items, each.work.shared),
            *(alpha := each.agreement["label"].krippendorff_alpha, alpha.interval_text),
        )
        for each in facts.rounds
    ]
    header = (
        "Round",
        "Labelled",
        "Guidelines",
        ">Annotators",
        ">Items",
        ">With two labels or more",
    )
    table = ReportTable("Round by round", (*header, ">α", ">95% interval"), rows, wide=True)
    method = sentences(
        "Agreement leaves out bulk labels, answers to practice items and checks, those that the "
        "lead asked for on chosen items, and those given after a verdict or after "
        "the program had shown their annotator another’s. What annotators said to each other is "
        "not recorded.",
        SEALED_LATE
        if facts.is_sealed_late
        else "A label that was changed after its round ended or its item was settled counts as it "
        "was before.",
        "Disputed items count too"
        + (", as do those of deleted posts." if facts.deleted else ", whether settled or not."),
        INTERVAL_METHOD,
    )
    reports = (facts.agreement, *(each.agreement for each in facts.rounds))
    is_measured = any(by_aspect["label"].raw_agreement.n for by_aspect in reports)
    opening = Part("Agreement", [table] if rows[1:] else [], paragraphs=[method])
    return [*([opening] if is_measured else []), *(_round(facts, each) for each in facts.rounds)]


def _round(facts: TaskFacts, each: RoundFacts) -> Part:
    work, report = each.work, each.agreement["label"]
    names = listed(credit(name, facts.simulated) for name in sorted(work.everyone))
    versions, given = describe_versions(facts, work), work.labels.total() + work.imported.total()
    said = sentences(
        f"Labelled by {names}{during(work.days)}"
        + (f", under {versions} of the guidelines." if versions else "."),
        describe_old_labels(facts, each),
        work.labels and describe_plans(each, in_full=True),
        describe_overlap(work),
        work.imported and f"Imported labels: {work.imported.total():,} of {given:,}.",
        work.suggested and f"Labels with a suggestion on screen: {work.suggested:,} of {given:,}.",
        each.round.labels < given
        and f"Labels that count for agreement: {each.round.labels:,} of {given:,}.",
        not report.raw_agreement.n and NO_AGREEMENT,
    )
    unnamed = "Before the first named round" if facts.rounds[1:] else "Labelling, in no named round"
    title = f"Round: {each.round.name}" if each.round.name else unnamed
    return Part(title, [measures(each.agreement)], paragraphs=[said])


def pooled(facts: TaskFacts) -> list[Part]:
    """The figures over several rounds, and each annotator's in a large team."""
    parts, report = [], facts.agreement["label"]
    if facts.rounds[1:] and report.raw_agreement.n:
        said = (
            "These figures pool rounds that may differ in their guidelines and annotators. An item "
            "that was labelled again in a later round counts with its earlier labels."
        )
        parts.append(Part("All rounds, pooled", [measures(facts.agreement)], paragraphs=[said]))
    if facts.is_large_team:
        means = [(name, mean, mean.n) for name, mean in report.by_annotator.items()]
        table = ReportTable("Lowest first", ("Annotator", ">Mean κ", ">Others compared"), means)
        parts.append(Part("By annotator", [table], paragraphs=[_MEAN_KAPPA]))
    return parts


def guidelines(facts: TaskFacts) -> dict[str, str]:
    """The Markdown of each version that was used, by a title that says where."""
    texts = {}
    for version in facts.guidelines:
        used = [each.round for each in facts.rounds if version.id in each.work.guidelines]
        where = f" ({listed(each.title for each in used)})" if facts.rounds[1:] else ""
        title = f"Guidelines, version {version.number}{where if used else ' (for verdicts only)'}"
        texts[title] = version.text.strip() or "This version is empty."
    return texts


def measures(by_aspect: Mapping[str, Agreement]) -> ReportTable:
    """Every measure on the label, and Krippendorff's alpha on each other aspect."""
    report = by_aspect["label"]
    named: dict[tuple[str, str], Estimate] = {
        ("label", name): estimate for name, estimate in report.measures.items()
    }
    for aspect, other in by_aspect.items():
        if other.raw_agreement.n:
            named[aspect, "Krippendorff’s α"] = other.krippendorff_alpha
    rows = [(*key, e, e.interval_text, e.n, e.threads or 0) for key, e in named.items()]
    reasons = dict.fromkeys(estimate.reason for estimate in named.values() if estimate.reason)
    note = sentences(report.pairs_note, reasons and f"Undefined where {'; or '.join(reasons)}.")
    header = ("On", "Measure", ">Value", ">95% interval", ">Items", ">Threads")
    return ReportTable("Agreement", header, rows if report.raw_agreement.n else [], note, wide=True)
