"""Practice items, hidden checks, time, and what a new pack tells its owner."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from helpers import json_lines, mine_posts, run, run_json
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.actions.checks import Score, scores
from pronoun_studio.runtime.errors import InputError

TASK = "neopronoun"
REASON = "The word is quoted."


@pytest.fixture
def ids(project):
    """Two practice items, eight checks and forty others."""
    ids = mine_posts(project, *(f"Post {n} has one and foxself." for n in range(50)))
    actions.save_settings(project, actions.Settings(overlap=1, check_rate=0.1))
    for name in ("Ann", "Bo"):
        actions.add_annotator(project, name)
    with project.transaction():
        for match_id in ids[:2]:
            known(project, match_id, "mention", "practice", REASON)
        for match_id in ids[2:10]:
            known(project, match_id, "not-pronoun", "check", "A secret reason.")
    return ids


def known(project, match_id, label, purpose, reason=""):
    given = {"purpose": purpose, "reason": reason, "adjudicator": "Kim"}
    return actions.set_known_answer(project, match_id, label, **given)


def left(project, name):
    return list(actions.get_queue(project, TASK, name).left())


def test_practice_comes_first_and_checks_keep_their_rate_and_places(project, ids):
    queue = left(project, "Ann")
    assert set(queue[:2]) == set(ids[:2])
    places = [place for place, match_id in enumerate(queue[2:]) if match_id in ids[2:10]]
    assert [place // 11 for place in places] == [0, 1, 2, 3]
    with project.transaction():
        for done, match_id in enumerate(queue):
            assert left(project, "Ann") == queue[done:]
            assert actions.team_progress(project, TASK)[0].total == 46
            actions.label(project, match_id, "use", annotator="Ann")


def test_a_sampled_queue_has_its_checks_throughout(project, ids):
    old = actions.get_settings(project)
    actions.save_settings(project, replace(old, check_rate=0.5, samples={TASK: actions.Sample(14)}))
    is_check = "".join("c" if i in ids[2:10] else "." for i in left(project, "Ann")[2:])
    assert is_check.count("c") == is_check.count(".") // 2
    assert "...." not in is_check


def test_a_pack_holds_nothing_that_marks_a_check(project, ids, tmp_path):
    path = team.write_pack(project, "Ann", tmp_path / "ann.pronouns").path
    with actions.open_project(path) as pack:
        assert actions.get_queue(pack, TASK, "Ann") == actions.get_queue(project, TASK, "Ann")
        assert list(actions.known_answers(pack, TASK)) == sorted(ids[:2])
    content = path.read_bytes()
    assert REASON.encode() in content
    assert b"secret reason" not in content
    assert b'"label": "not-pronoun"' not in content
    with closing(sqlite3.connect(path)) as database:
        lines = list(database.iterdump())
    tables = {
        tuple(line.split()[2] for line in lines if i in line) for i in left(project, "Ann")[2:]
    }
    assert tables == {('"handed_out"', '"matches"')}


@pytest.mark.parametrize("in_packs", [True, False])
def test_answers_are_scored_and_stay_out_of_kappa(project, ids, in_packs, tmp_path):
    met = {}
    for name, label in (("Ann", "not-pronoun"), ("Bo", "use")):
        pack = in_packs and team.write_pack(project, name, tmp_path / f"{name}.pronouns")
        with actions.open_project(pack.path if pack else project.path) as own, own.transaction():
            met[name] = left(own, name)
            for match_id in met[name]:
                actions.label(own, match_id, label, annotator=name)
            actions.label(own, ids[0], "mention", annotator=name)  # after the feedback
        if pack:
            team.merge(project, pack.path)
    marked = scores(project, TASK)
    assert marked["Ann"] == {"practice": Score(0, 2, sorted(ids[:2])), "check": Score(4, 4)}
    assert marked["Bo"]["check"] == Score(0, 4, sorted(set(met["Bo"]) & set(ids[2:10])))
    team.start_round(project, "main")
    assert actions.agreement(project).raw_agreement.n == 40
    standing = actions.standing(project, TASK)
    assert (len(standing.gold), len(standing.disputed), len(standing.adjudicated)) == (10, 40, 0)
    assert standing.outcomes[ids[1]].answers == {"Ann", "Bo"}


def test_a_rounds_export_holds_no_check_that_is_still_to_come(project, ids, tmp_path):
    team.name_first_round(project, "pilot")
    for name, labels in (("Ann", ("use", "use")), ("Bo", ("use", "mention"))):
        for match_id, label in zip(ids[10:12], labels, strict=True):
            actions.label(project, match_id, label, annotator=name)
    options = actions.ExportOptions(round="pilot", annotator_labels=True)
    result = actions.export(project, tmp_path / "gold.jsonl", options)
    assert [row["id"] for row in json_lines(result.path.read_text())] == [ids[10]]
    assert "1 open dispute, so agreement on this file will be too high" in result.warnings[0]


def test_an_item_of_the_pilot_keeps_its_kappa_as_practice_or_as_a_check(project, ids):
    for name, label in (("Ann", "use"), ("Bo", "mention")):
        for match_id in ids[10:12]:
            actions.label(project, match_id, label, annotator=name)
    before = actions.agreement(project)
    known(project, ids[10], "use", "practice", REASON)
    known(project, ids[11], "use", "check")
    assert (ids[10] in left(project, "Bo")[:3], ids[11] in left(project, "Bo")) == (True, False)
    assert not scores(project, TASK)
    actions.label(project, ids[10], "use", annotator="Bo")
    assert scores(project, TASK) == {"Bo": {"practice": Score(1, 1), "check": Score()}}
    assert actions.agreement(project) == before


def test_an_annotator_cannot_look_up_a_check(project, ids):
    check = next(match_id for match_id in left(project, "Ann") if match_id in ids[2:10])
    assert actions.review(project, check, viewer="Ann").verdict is None
    assert not run("known-answer", project.path, "--annotator", "Ann").stdout
    listed = json_lines(run("known-answer", project.path, "--annotator", "Kim", "--json").stdout)
    assert sorted(row["purpose"] for row in listed) == ["check"] * 8 + ["practice"] * 2
    with pytest.raises(InputError, match="known answer"):
        actions.adjudicate(project, check, "use", adjudicator="Ann")
    assert actions.counts_for_agreement(project, actions.get_match(project, check), "Ann")
    actions.skip(project, check, annotator="Ann")
    assert not run("matches", project.path, "--basis", "adjudicated").stdout
    assert left(project, "Ann")[0] == check


def test_the_commands_set_mark_and_retire_a_practice_item(project, ids):
    kim, ann = ("--annotator", "Kim"), ("--annotator", "Ann")
    new = ("known-answer", project.path, ids[10], "use", "--practice", *kim)
    assert "a reason" in run(*new, code=1).stderr
    run(*new, "--reason", "It refers.")
    marked = run_json("label", project.path, ids[10], "mention", *ann)
    assert (marked["right"], marked["reason"], marked["score"]) == (False, "It refers.", [0, 1])
    with pytest.raises(InputError, match="cannot be a hidden check"):
        known(project, ids[10], "use", "check")
    run("known-answer", project.path, ids[10], "--retire", *kim)
    assert ids[10] not in left(project, "Bo")
    assert not scores(project, TASK)


@pytest.mark.parametrize("records", [True, False])
def test_time_comes_back_in_a_pack_unless_it_is_off(project, ids, records, tmp_path):
    actions.save_settings(project, replace(actions.get_settings(project), record_time=records))
    path = team.write_pack(project, "Ann", tmp_path / "ann.pronouns").path
    with actions.open_project(path) as pack:
        assert actions.get_briefing(pack, "Ann").records_time == records
        actions.label(pack, ids[20], "use", annotator="Ann", seconds=4.5)
    team.merge(project, path)
    assert project.database.value("SELECT max(seconds) FROM entries") == (4.5 if records else None)


def test_a_new_pack_tells_of_its_round_the_guidelines_and_closed_verdicts(project, ids, tmp_path):
    overruled, upheld, disputed, check, back, unlabelled = ids[10:16]
    for match_id in ids[10:15]:
        actions.label(project, match_id, "use", annotator="Ann")
        actions.label(project, match_id, "not-pronoun", annotator="Bo")
    for match_id in (overruled, back, unlabelled):
        actions.adjudicate(project, match_id, "mention", adjudicator="Kim")
    actions.adjudicate(project, upheld, "use", adjudicator="Kim")
    known(project, check, "not-pronoun", "check")
    actions.requeue(project, [back], by="Kim")
    scheme = actions.get_scheme(project, TASK)
    actions.save_scheme(project, replace(scheme, guidelines=f"{scheme.guidelines}\nRead on."))
    team.start_round(project, "main")

    path = team.write_pack(project, "Ann", tmp_path / "ann.pronouns").path
    news = run_json("briefing", path)
    assert (news["round"], news["changes"]) == ("main", {TASK: ["+ Read on."]})
    assert [(r["id"], r["verdict"]["label"]) for r in news["overruled"]] == [(overruled, "mention")]
    assert news == run_json("briefing", project.path, "--annotator", "Ann")
    assert b'"label": "not-pronoun"' not in path.read_bytes()
    with actions.open_project(path) as pack:
        assert actions.counts_for_agreement(pack, actions.get_match(pack, disputed), "Ann")
    assert not team.merge(project, path).changed
