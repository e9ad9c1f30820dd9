"""Words a task's facts as a paragraph for the methods section of a paper."""

from collections.abc import Sequence

from pronoun_studio.actions.exchange.study import parts
from pronoun_studio.actions.exchange.study.facts import RoundFacts, TaskFacts
from pronoun_studio.actions.exchange.study.phrases import (
    FEW,
    describe_posts,
    describe_team,
    during,
    sentences,
    share,
    spelt,
)
from pronoun_studio.metrics.agreement import INTERVAL_METHOD, Agreement
from pronoun_studio.runtime.wording import counted, listed

TO_ADAPT = (
    "A draft to adapt. The project cannot know who the annotators are, how they were recruited, "
    "paid and briefed, what they discussed, or where the files came from. Add that, and any "
    "ethical review."
)
_BASES = {
    "adjudicated": "a verdict",
    "unanimous": "two or more labels that agreed in the end",
    "single": "a single label",
    "bulk": "bulk labels alone",
}


def methods(facts: TaskFacts) -> str:
    """The paragraph for a task that has labels or gold."""
    work, pooled = facts.work, facts.agreement["label"]
    rounds = [each for each in facts.rounds if each.work.items]
    alphas = [pooled.krippendorff_alpha, *(r.agreement["label"].krippendorff_alpha for r in rounds)]
    return sentences(
        f"With Pronoun Studio we ran {spelt(len(facts.searches), 'search')}, which the data card "
        "lists."
        if len(facts.searches) > FEW
        else sentences(*(parts.describe_search(each, in_full=False) for each in facts.searches)),
        _team(facts, rounds),
        parts.describe_other_matches(facts),
        *(_round(facts, each, is_named=len(facts.rounds) > 1) for each in rounds),
        rounds[1:]
        and (items := alphas[0].n)
        and f"Pooled over the rounds, on {counted(items, 'item')}, {_figures(pooled)}.",
        any(alpha.n for alpha in alphas)
        and work.labels
        and f"{'Imported labels aside, a' if work.imported else 'A'}greement was measured only on "
        "labels that were given before the program had shown their annotator another’s label or "
        "a verdict.",
        any(alpha.n for alpha in alphas) and facts.is_sealed_late and parts.SEALED_LATE,
        any(alpha.interval for alpha in alphas) and INTERVAL_METHOD,
        parts.describe_imports(facts),
        parts.describe_bulk(facts),
        parts.describe_tests(facts),
        work.days and parts.describe_suggestions(facts),
        _verdicts(facts),
        _result(facts),
    )


def _team(facts: TaskFacts, rounds: Sequence[RoundFacts]) -> str:
    work, matches = facts.work, counted(facts.matches, "match")
    if not (team := {*work.annotators, *work.bulk}):
        return f"The project held {matches}."
    labels = listed((f"“{name}”" for name in facts.scheme.names("label")), last="or")
    which = (
        f"{work.covered:,} of the {matches}" if work.covered < facts.matches else f"the {matches}"
    )
    said = sentences(
        f"in the round “{facts.round}”," if facts.round else len(team) > 9 and "in all,",
        f"{describe_team(team, facts.simulated)} labelled {which} as {labels}"
        + (f", in {spelt(len(rounds), 'round')}" if rounds[1:] else "")
        + ("." if work.imported else f"{during(work.days)}."),
    )
    return said[0].upper() + said[1:]


def _round(facts: TaskFacts, each: RoundFacts, *, is_named: bool) -> str:
    work, report, name = each.work, each.agreement["label"], each.round.name
    versions, measured = parts.describe_versions(facts, work), report.krippendorff_alpha.n
    opening = ""
    if is_named:
        opening = (
            f"{f'In the round “{name}”' if name else 'Before the first named round'}, "
            f"{spelt(len(work.annotators), 'annotator')} labelled {counted(work.items, 'item')}"
            f"{f' under {versions} of the guidelines' if versions else ''}."
        )
    elif len(each.round.guidelines) > 1:
        opening = f"The labels were given under {versions} of the guidelines."
    figure = (
        f"Of {counted(work.items, 'item')}{' labelled one by one' if work.bulk else ''}, "
        f"{share(work.shared, work.items)} had labels from two annotators or more"
    )
    if not work.shared:
        whose = "the round has" if is_named else "there is"
        figure = f"No item had labels from two annotators, so {whose} no measure of agreement."
    elif not measured:
        figure += ", but none had two independent ones on which to measure agreement."
    else:
        basis = (
            "these" if measured == work.shared else f"the {measured:,} with two independent ones"
        )
        figure += f"; on {basis}, {_figures(report)}."
    return sentences(
        opening,
        parts.describe_old_labels(facts, each),
        parts.describe_plans(each, in_full=False),
        figure,
    )


def _figures(report: Agreement) -> str:
    alpha = report.krippendorff_alpha
    interval = f"95% interval {alpha.interval_text}" if alpha.interval else "with no interval"
    value = f"undefined ({alpha.reason})" if alpha.reason else f"{alpha} ({interval})"
    return f"raw agreement was {report.raw_agreement} and Krippendorff’s α was {value}"


def _verdicts(facts: TaskFacts) -> str:
    if not (judges := set(facts.verdicts)):
        return ""
    also = len(judges & facts.work.annotators)
    who = (
        f", {'who' if also == len(judges) else f'of whom {also:,}'} also labelled," if also else ""
    )
    alone = facts.lone_verdicts
    return (
        f"{describe_team(judges, facts.simulated, 'adjudicator').capitalize()}{who} gave verdicts "
        f"on {counted(facts.verdicts.total(), 'item')}"
        f"{f', {alone:,} of which had fewer than two labels' if alone else ''}."
    )


def _result(facts: TaskFacts) -> str:
    gold, disputed = len(facts.standing.gold), len(facts.standing.disputed)
    counts = {_BASES[basis]: count for basis, count in facts.basis_counts()}
    counts["a verdict"] = facts.verdicts.total()
    counts |= {"a known answer": facts.known_answers.total()}
    counts |= {"an imported gold label": facts.imported_gold}
    posts = describe_posts(facts.posts, in_full=False)
    bases = [f"on {what} for {counted(count, 'item')}" for what, count in counts.items() if count]
    return sentences(
        f"The data set has {counted(gold, 'item')} from {posts}."
        if gold
        else "No item has a gold label yet.",
        gold and f"The gold label rests {listed(bases)}.",
        facts.skipped
        and not facts.round
        and f"Annotators skipped {counted(facts.skipped, 'other match')} without a label.",
        disputed and f"We left out {counted(disputed, 'item')} still in dispute.",
    )
