"""Intervals by thread, the figures of one round, and what suggestions do to labels."""

import random

import numpy as np
import pytest
from scipy import stats
from test_agreement import plain_kappa, ratings

from helpers import mine_posts, run, run_json
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.actions.reliability import suggestion_effect, threads_of
from pronoun_studio.domain.labels import Rating
from pronoun_studio.metrics.reliability import measure
from pronoun_studio.runtime.errors import InputError


def test_the_interval_is_that_of_leaving_out_each_thread():
    chance, sizes = random.Random(0), [12, 9, 9, 5, *[2] * 6, *[1] * 10]
    threads = [thread for thread, size in enumerate(sizes) for _ in range(size)]
    first = chance.choices("PNM", k=len(threads))
    second = [a if t % 3 else chance.choice("PNM") for a, t in zip(first, threads, strict=True)]
    items = list(zip(threads, first, second, strict=True))
    *without, kappa = (
        plain_kappa([pair for t, *pair in items if t != left_out]) for left_out in range(21)
    )
    error = np.sqrt(19 / 20 * sum((value - kappa) ** 2 for value in without)) / (1 - kappa**2)
    reach = stats.t.ppf(0.975, sum(sizes) ** 2 / sum(np.square(sizes)) - 1) * error
    rows = [*ratings(A=first, B=second), Rating("0", "C", "P"), Rating("own", "A", "P")]
    known = {str(item): f"t{thread}" for item, thread in enumerate(threads) if thread < 10}
    report = measure(rows, threads=known)
    estimate = report.pairs[0].cohen_kappa
    assert estimate.interval == pytest.approx(
        np.tanh(np.arctanh(kappa) + np.array([-1, 1]) * reach)
    )
    assert [e.threads for e in report.measures.values()] == [20, 1, 20, 20, 20, 1, 1]
    shuffled = measure(chance.sample(rows, len(rows)), threads=known)
    assert (shuffled.measures, shuffled.by_label) == (report.measures, report.by_label)


def test_too_few_threads_give_no_interval_and_no_disagreement_is_no_certainty():
    rows = ratings(A="PN" * 10, B="PN" * 10)
    few = measure(rows, threads={str(item): "xy"[item % 2] for item in range(20)}).raw_agreement
    assert (few.value, few.threads, few.interval) == (1, 2, None)
    assert "too few threads" in few.as_dict()["interval_reason"]
    many = measure(rows, threads={str(item): str(item // 2) for item in range(20)})
    lowest = stats.binomtest(10, 10).proportion_ci().low
    assert many.raw_agreement.interval == pytest.approx((lowest, 1))
    assert many.pairs[0].cohen_kappa.interval == pytest.approx((2 * lowest - 1, 1))


def test_a_thread_joins_comments_and_the_versions_of_a_post(project):
    text = "My friend made this hat for the fair last week, all by foxself"
    mine_posts(
        project,
        {"id": "aaa11", "link_id": "t3_top11", "body": "a bunself"},
        {"id": "aaa12", "link_id": "t3_top11", "body": "a catself"},
        {"id": "aaa13", "body": text},
        {"id": "aaa14", "body": "a dogself"},
    )
    ids = mine_posts(project, {"id": "aaa13", "body": f"{text}. Edit: and by faeself."})
    threads = threads_of(project, ids)
    by_token = {match.token: threads[match.id] for match in actions.list_matches(project)}
    assert by_token["bunself"] == by_token["catself"]
    assert by_token["foxself"] == by_token["faeself"]
    assert len(set(threads.values())) == 3


@pytest.fixture
def study(project):
    """Twelve posts with three matches each. Half are a pilot, in which B is careless."""
    ids = mine_posts(project, *(f"{n}: bunself, catself and foxself" for n in range(12)))
    chance = random.Random(0)
    for name, own, slips in (("Pilot", ids[:18], 0.6), ("main", ids[18:], 0.2)):
        team.start_round(project, name)
        with project.transaction():
            for match in own:
                labels = chance.sample(["use", "mention"], 2)
                actions.label(project, match, labels[0], annotator="A")
                actions.label(project, match, labels[chance.random() < slips], annotator="B")
    return project


def test_a_rounds_figures_are_those_that_rounds_gives(study):
    for round_ in team.compare_rounds(study):
        assert actions.agreement(study, round=round_.name.upper()) == round_.agreement
        assert round_.agreement.krippendorff_alpha.basis == "18 items in 6 threads"
    assert "pool 2 rounds: Pilot, main." in run("agreement", study.path).stdout
    report = run_json("agreement", study.path, "--round", "pilot")
    assert (report["rounds"], report["n"], report["threads"]) == (["Pilot"], 18, 6)
    assert "no label records" in report["suggestion_effect"]["difference"]["reason"]
    with pytest.raises(InputError, match=r"no round “third”\. Choose from: Pilot, main\."):
        actions.agreement(study, round="third")


def test_disputes_says_that_a_verdict_was_reopened(project):
    (match,) = mine_posts(project, "bunself")
    actions.label(project, match, "use", annotator="A")
    actions.adjudicate(project, match, "use", adjudicator="Lead")
    actions.label(project, match, "mention", annotator="A")
    text = run("disputes", project.path, "--annotator", "Lead").stdout
    assert "Reopened. It was settled as use" in text


@pytest.mark.parametrize("shape", ["long", "wide"])
def test_an_exported_table_has_its_projects_intervals(study, tmp_path, shape):
    actions.export(study, tmp_path / "t.csv", actions.ExportOptions(format=shape))
    own, read = actions.agreement(study), actions.table_agreement(tmp_path / "t.csv")
    assert own.krippendorff_alpha.interval
    assert read.krippendorff_alpha == own.krippendorff_alpha
    assert read.pairs[0].cohen_kappa == own.pairs[0].cohen_kappa


def test_a_tables_threads_posts_and_rounds(tmp_path):
    (table := tmp_path / "t.csv").write_text(
        "item,Thread,post,round,A,B\n1,1,a,1,1,1\n2,1,b,1,2,1\n3,NA,c,1,2,2\n4,,c,1,1,1\n"
        "5,,,1,2,2\n2,1,b,2,2,2\n"
    )
    report = actions.table_agreement(table, round="1")
    assert (report.annotators, report.raw_agreement.basis) == (["A", "B"], "5 items in 3 threads")
    with pytest.raises(InputError, match="choose a round with --round"):
        actions.table_agreement(table)
    table.write_text("item,post,annotator,label\n1,a,A,x\n1,b,B,x\n")
    with pytest.raises(InputError, match="line 3: this item’s post is “b” here and “a”"):
        actions.table_agreement(table)
    with pytest.raises(InputError, match="no column that names rounds"):
        actions.table_agreement(table, round="1")


def test_the_effect_of_suggestions_compares_like_with_like(project):
    ids = iter(mine_posts(project, *(f"{n}: bunself" for n in range(46))))

    def give(annotator, shown, same, different, suggestion="use"):
        with project.transaction():
            for label in ["use"] * same + ["mention"] * different:
                options = {"suggested": shown, "suggestion": suggestion}
                actions.label(project, next(ids), label, annotator=annotator, **options)

    team.start_round(project, "pilot")
    give("A", False, 0, 5)
    assert "same round" in suggestion_effect(project).difference.reason
    team.start_round(project, "main")
    give("A", True, 9, 1)
    give("A", False, 6, 4)
    give("B", True, 1, 2)
    give("B", False, 4, 8)
    give("B", True, 6, 0, suggestion=None)
    effect = suggestion_effect(project)
    assert (effect.shown.n, effect.withheld.n, effect.difference.threads) == (13, 22, 35)
    # A's weight is 10 * 10 / 20, and B's is 3 * 12 / 15.
    assert effect.shown.rate == pytest.approx((5 * 0.9 + 2.4 / 3) / 7.4)
    assert effect.difference.value == pytest.approx(5 * 0.3 / 7.4)
    low, high = effect.difference.interval
    assert low < 0 < effect.difference.value < high
    assert suggestion_effect(project, round="main") == effect
    assert "72% of 13 labels equalled it, against 51% of 22" in str(effect)
