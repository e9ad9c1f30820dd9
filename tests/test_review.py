"""Listing matches by the work on them, and what that may show to whom."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from helpers import independent_labels, json_lines, mine_posts, run
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.actions.checks import set_known_answer
from pronoun_studio.domain.suggestions import Evidence
from pronoun_studio.runtime.errors import InputError


@pytest.fixture
def ids(project):
    """Everyone is to label everything. 0 is agreed, 1 disputed, 2 Ann's, 3 Bo's, 4 untouched."""
    ids = mine_posts(project, "aself", "bself", "cself", "dself", "eself")
    actions.save_settings(project, actions.Settings(overlap=1))
    team.start_round(project, "Pilot")
    for at, name, label in ((0, "Ann", "use"), (0, "Bo", "use"), (1, "Ann", "use")):
        actions.label(project, ids[at], label, annotator=name)
    team.start_round(project, "main")
    for at, name, label in ((1, "Bo", "mention"), (2, "Ann", "mention"), (3, "Bo", "use")):
        actions.label(project, ids[at], label, annotator=name)
    actions.set_note(project, ids[3], "unsure", annotator="Bo")
    actions.flag_hostile(project, ids[4], annotator="Ann")
    return ids


def places(project, viewer="", **work):
    listed = actions.review_matches(project, actions.WorkFilter(**work), viewer=viewer).ids
    return [actions.match_ids(project).index(match_id) for match_id in listed]


def seen_by(project, name):
    blind = (actions.counts_for_agreement(project, m, name) for m in actions.list_matches(project))
    return [at for at, is_blind in enumerate(blind) if not is_blind]


def test_each_filter_picks_its_matches(project, ids):
    assert places(project, label="USE") == [0, 1, 3]
    assert places(project, annotator="ann") == [0, 1, 2]
    assert places(project, annotator="Bo", label="mention") == [1]
    states = ("unanimous", "disputed", "single", "unlabelled")
    assert [places(project, basis=state) for state in states] == [[0], [1], [2, 3], [4]]
    assert places(project, flagged=True) == places(project, flagged=True, annotator="Ann") == [4]
    assert places(project, noted=True, label="use") == [3]
    assert places(project, noted=True, annotator="Ann") == []
    assert places(project, round="pilot") == [0, 1]
    assert places(project, round="main", annotator="Ann") == [2]
    actions.adjudicate(project, ids[1], "mention", adjudicator="Kim")
    assert (places(project, label="use"), places(project, basis="adjudicated")) == ([0, 3], [1])
    for wrong, choices in (("label", "use, mention"), ("annotator", "Ann, Bo"), ("round", "Pilot")):
        with pytest.raises(InputError, match=f"Choose from: {choices}"):
            places(project, **{wrong: "x"})


def test_a_viewer_is_kept_from_their_queue_and_recorded_on_the_rest(project, ids):
    assert places(project, "Ann", annotator="Ann") == [0, 1, 2]
    assert seen_by(project, "Ann") == []
    for label in ("use", "not-pronoun"):
        work = actions.WorkFilter(label=label)
        assert actions.review_matches(project, work, viewer="Ann").left_out == 2
    assert places(project, "Ann", annotator="Bo") == seen_by(project, "Ann") == [0, 1]
    assert places(project, "Kim", label="use") == seen_by(project, "Kim") == [0, 1, 3]


def test_the_command_seals_what_it_shows_to_nobody_in_particular(project, ids):
    own = json_lines(run("matches", project.path, "--annotator", "Bo", "--json").stdout)
    assert [line["label"] for line in own] == ["use", "mention", "use"]
    assert all(list(line["labels"]) == ["Bo"] and not line["basis"] for line in own)
    actions.label(project, ids[1], "not-pronoun", annotator="Bo")
    shown = run("matches", project.path, "--label", "use")
    assert "(disputed; Ann: use, Bo: not-pronoun)" in shown.stdout and "Bo: unsure" in shown.stdout
    assert "yet to label 1 match" in shown.stderr
    actions.label(project, ids[1], "use", annotator="Bo")
    assert independent_labels(project, "neopronoun")[ids[1]]["Bo"] == "not-pronoun"


def test_a_check_passes_for_an_ordinary_match(project, ids, tmp_path):
    set_known_answer(project, ids[4], "not-pronoun", purpose="check", adjudicator="Kim")
    for name in ("Ann", "Bo"):
        actions.label(project, ids[4], "use", annotator=name)
    actions.set_note(project, ids[4], "a typo", annotator="Bo")
    for hidden in ({"label": "not-pronoun"}, {"basis": "adjudicated"}, {"noted": True}):
        assert (places(project, "Ann", **hidden), places(project, "Kim", **hidden)[-1]) == ([], 4)
    reviewed = actions.review_matches(project, actions.WorkFilter(basis="single"), viewer="Ann")
    _, check = actions.get_lines(project, reviewed.ids, sight=reviewed.sight)
    assert (check.state, check.given, check.notes) == ("single", "Ann: use", {})
    assert check.as_dict()["verdict"] is check.as_dict()["purpose"] is None
    actions.export_lines(project, reviewed.ids, path := tmp_path / "a.csv", sight=reviewed.sight)
    *_, row = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    assert (row["label"], row["basis"], row["labels"]) == ("use", "single", "Ann: use")
    lines = (next(actions.get_lines(project, ids[4:], viewer=name)) for name in ("", "Ann", "Kim"))
    assert [line.label_name for line in lines] == [None, "use", "not-pronoun"]
    prior = {"use": 0.2, "mention": 0.1, "not-pronoun": 0.7}
    project.suggestions.save("neopronoun", [Evidence(ids[4], check.match.span, "a", prior, b"00")])
    doubted = actions.review_matches(project, actions.WorkFilter(doubted=True), viewer="Ann")
    assert doubted.sight.doubts[ids[4]].probability == 0.2
    set_known_answer(project, ids[4], "mention", purpose="check", adjudicator="Bo")
    assert [places(project, name, basis="adjudicated") for name in ("Ann", "Bo")] == [[], [4]]


def test_a_pack_is_its_owners_own_work(project, ids, tmp_path):
    team.write_pack(project, "Ann", tmp_path / "ann.pronouns")
    with actions.open_project(tmp_path / "ann.pronouns") as pack:
        assert places(pack, "Ann", label="use") == [0, 1]
        assert (places(pack, "Ann", basis="unlabelled"), seen_by(pack, "Ann")) == ([3, 4], [])


def test_a_reopened_verdict_is_no_gold(project, ids):
    actions.adjudicate(project, ids[2], "use", adjudicator="Kim")
    actions.label(project, ids[2], "not-pronoun", annotator="Ann")
    assert (places(project, basis="adjudicated"), places(project, basis="disputed")) == ([], [1, 2])
    assert next(actions.get_lines(project, ids[2:3])).label is None


def test_the_model_doubts_a_wrong_label_without_having_seen_its_post(project, monkeypatch):
    actions.add_task(project, "own", ["even", "odd"])
    ids = mine_posts(project, *(f"word {n} word" for n in range(15)), task="own", words=("word",))
    evidence = []
    for at, match in enumerate(actions.get_matches(project, ids)):
        post = at // 2
        actions.label(project, match.id, "odd" if post % 2 or post == 4 else "even", annotator="A")
        # The post has a feature of its own, which would explain its label to a model that saw it.
        vector = np.concatenate([np.eye(2)[post % 2], np.eye(15)[post] * 4]).astype("float16")
        evidence.append(Evidence(match.id, match.span, "test", {}, vector.tobytes()))
    work = actions.WorkFilter(doubted=True)
    assert len(actions.review_matches(project, work).unread) == 30
    project.suggestions.save("own", evidence)
    for most in (30, 20):
        monkeypatch.setattr("pronoun_studio.actions.suggestions._MOST_EXAMPLES", most)
        reviewed = actions.review_matches(project, replace(work, annotator="A"), most=2)
        lines = list(actions.get_lines(project, reviewed.ids, sight=reviewed.sight))
        assert {line.match.id for line in lines} == set(ids[8:10])
        assert all(line.doubt.suggestion == "even" != line.label_name for line in lines)
