"""Competence, checks, verdicts and time for each annotator. All annotators here are invented."""

import random
import shlex
from dataclasses import replace

import pytest

from helpers import mine_posts, run, run_json
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.metrics import competence

TASK = "neopronoun"
TABLE = {
    "Ann": "uuuuuuuummmmmnnnuumu..uu",
    "Bo": "uuuuuuummmmmmnnuuu..muuu",
    "Cy": "umuunuumumnmunmnu.mnmu.m",
    "Di": "uuuuuuuummmumnnn.umumuu.",
}
# From crowd-kit 1.4.2 and scikit-learn 1.9.1, by `reference` in benchmarks/competence.py.
PLAIN = [1.0, 0.83520599, 0.35081967, 0.92057762]
SMOOTHED = [0.98553170, 0.84432636, 0.36021946, 0.90877088]


def patterns(table):
    rows = zip(*table.values(), strict=True)
    return [([(n, ord(k)) for n, k in zip(table, row, strict=True) if k != "."], 1) for row in rows]


def test_a_table_gives_the_reference_values_in_any_order_of_its_rows(tmp_path):
    rows = [f"{i},{n},{k}" for n, own in TABLE.items() for i, k in enumerate(own) if k != "."]
    rows.append("99,Ed,u")
    reports = []
    for path in (tmp_path / "a.csv", tmp_path / "b.csv"):
        path.write_text("\n".join(["item,annotator,label", *rows]))
        reports.append(actions.table_quality(path))
        random.Random(0).shuffle(rows)
    assert reports[0] == reports[1]
    printed = run_json("quality", path)["annotators"]
    assert [printed[name]["competence"] for name in TABLE] == pytest.approx(SMOOTHED, abs=1e-6)
    assert (printed["Ed"]["competence"], printed["Ed"]["shared_items"]) == (None, 0)
    assert "shared item" in printed["Ed"]["reason"]
    frame = reports[0].to_frame()
    assert frame.annotator.tolist() == ["Cy", "Bo", "Di", "Ann", "Ed"]
    assert frame.stands_out.tolist() == [True, False, False, False, False]
    plain = competence.fit(competence.Votes(patterns(TABLE)), smoothing=0)
    assert competence.kappa(plain) == pytest.approx(PLAIN, abs=1e-6)


def test_always_giving_the_commonest_label_scores_nothing_though_it_is_mostly_right():
    careful = "u" * 170 + "m" * 30
    table = {"Ann": "m" + careful[1:], "Bo": careful[:-1] + "u", "Cy": "u" * 200}
    ann, bo, cy = competence.estimate(patterns(table)).values()
    assert (cy.value, cy.stands_out) == (0, True)
    assert min(ann.value, bo.value) > 0.9
    assert not ann.stands_out
    assert not bo.stands_out


def test_what_the_labels_cannot_tell_is_not_claimed():
    ann, cy = competence.estimate(patterns({n: TABLE[n] * 9 for n in ("Ann", "Cy")})).values()
    assert (ann.value, ann.partner, cy.partner) == (cy.value, "Cy", "Ann")
    assert (ann.stands_out, cy.stands_out, cy.interval[1]) == (False, False, 1)
    alike = competence.estimate(patterns(dict.fromkeys(TABLE, "uuu")))["Bo"]
    assert (alike.value, alike.items) == (None, 3)
    assert "only one label" in alike.reason


def test_nobody_is_named_in_a_team_that_agrees_by_chance(tmp_path):
    draw = random.Random(0)
    rows = (",".join(draw.choices("umn", k=3)) for _ in range(100))
    (path := tmp_path / "wide.csv").write_text("\n".join(["Ann,Bo,Cy", *rows]))
    report = actions.table_quality(path)
    assert report.to_review == []
    assert "agrees too little" in report.summary


def test_a_gap_in_checks_must_be_beyond_chance():
    assert competence.miss_too_many({"Ann": (0, 10), "Bo": (5, 10)}) == {"Bo"}  # p = 0.016
    assert competence.miss_too_many({"Ann": (0, 10), "Bo": (4, 10)}) == set()  # p = 0.043
    assert competence.miss_too_many({"Ann": (0, 1000), "Bo": (50, 1000)}) == set()


@pytest.fixture
def ids(project):
    """Cy errs on half of 30 shared items, on 2 of 3 checks and in practice, and has 4 alone."""
    ids = mine_posts(project, *(f"Post {n} has one and foxself." for n in range(40)))
    actions.save_settings(project, actions.Settings(overlap=1, check_rate=0.1))
    with project.transaction():
        for place, purpose in ((30, "check"), (31, "check"), (32, "check"), (33, "practice")):
            given = {"purpose": purpose, "reason": "Why.", "adjudicator": "Kim"}
            actions.set_known_answer(project, ids[place], "use", **given)
        for place, match_id in enumerate(ids[:38]):
            right = "mention" if place < 12 else "use"
            wrong = place % 2 if place < 30 else place in (30, 31, 33)
            label = "not-pronoun" if wrong else right
            actions.label(project, match_id, label, annotator="Cy", seconds=1.5)
            for name in ("Ann", "Bo") if place < 34 else ():
                actions.label(project, match_id, right, annotator=name, seconds=place)
        for match_id in (ids[0], ids[1], ids[3]):
            actions.adjudicate(project, match_id, "mention", adjudicator="Kim")
    return ids


def test_a_project_names_the_careless_annotator_and_the_way_to_their_labels(project, ids):
    actions.label(project, ids[1], "mention", annotator="Cy")  # after the meeting
    figures = run_json("quality", project.path, "--as", "Kim")["annotators"]
    keys = "checks_right checks practice_right practice overruled with_verdict seconds gold_alone"
    assert [figures["Cy"][key] for key in keys.split()] == [1, 3, 0, 1, 2, 3, 1.5, 4]
    assert [figures["Bo"][key] for key in keys.split()] == [3, 3, 1, 1, 0, 3, 16.5, 0]
    assert [name for name in figures if figures[name]["stands_out"]] == ["Cy"]
    printed = run("quality", project.path, "--as", "Kim", "--missed").stdout
    assert {match_id for match_id in ids if match_id in printed} == {ids[30], ids[31]}
    *_, count, command = printed.splitlines()
    assert count.startswith("4 gold labels rest on Cy alone")
    listed = run(*shlex.split(command)[1:]).stdout
    assert [match_id for match_id in ids if match_id in listed] == ids[34:38]


def test_a_round_has_its_own_figures_and_time_can_be_off(project, ids):
    team.name_first_round(project, "pilot")
    team.start_round(project, "main")
    actions.label(project, ids[38], "use", annotator="Bo", seconds=7)
    pilot, main = (actions.quality(project, round=r).annotators["Bo"] for r in ("Pilot", "main"))
    assert (pilot.competence.items, pilot.overruled, pilot.seconds) == (30, (0, 3), 16.5)
    assert (main.competence.value, main.overruled, main.seconds) == (None, None, 7)
    actions.save_settings(project, replace(actions.get_settings(project), record_time=False))
    assert actions.quality(project).annotators["Bo"].seconds is None


def test_nobody_learns_of_their_own_checks(project, ids, tmp_path):
    own = actions.quality(project, viewer="cy").annotators
    assert (own["Cy"].checks, own["Cy"].gold_alone, own["Bo"].checks) == (None, None, (3, 3))
    assert actions.quality(project).annotators["Cy"].checks is None  # Cy may be the one who asks
    assert actions.missed_checks(project, TASK, viewer="Bo") == {}
    with actions.open_project(team.write_pack(project, "Cy", tmp_path / "c.pronouns").path) as pack:
        (only,) = actions.quality(pack).annotators.values()
        assert actions.missed_checks(pack, TASK, viewer="Kim") == {}
    assert (only.checks, only.gold_alone, only.withheld) == (None, None, False)
    assert (only.name, only.practice, only.seconds) == ("Cy", (0, 1), 1.5)


def test_one_check_is_withheld_from_everyone_who_is_still_labelling(tmp_path):
    with actions.create_project(tmp_path / "one.pronouns") as project:
        actions.save_settings(project, actions.Settings(overlap=1))
        check, _ = mine_posts(project, "I saw foxself.", "I saw bunself.")
        actions.set_known_answer(project, check, "use", purpose="check", adjudicator="Kim")
        for name in ("Ann", "Bo", "Cy"):
            actions.label(project, check, "mention", annotator=name)
        figures = actions.quality(project).annotators.values()
        assert [(who.withheld, who.checks) for who in figures] == [(True, None)] * 3
