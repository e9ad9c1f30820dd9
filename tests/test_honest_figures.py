"""What can change a kappa once its labels are in, and what cannot."""

import shutil
from itertools import permutations

import pytest

from helpers import independent_labels, label_of, mine_posts, run, run_json
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.runtime.errors import InputError

TASK = "neopronoun"
NAMES = {"u": "use", "m": "mention", "n": "not-pronoun"}


@pytest.fixture
def ids(project):
    actions.save_settings(project, actions.Settings(overlap=1))
    for name in ("Ann", "Bo"):
        actions.add_annotator(project, name)
    team.start_round(project, "pilot")
    return mine_posts(project, *(f"Post {n} has one and w{chr(97 + n)}self." for n in range(6)))


def give(project, name, ids, letters):
    for match_id, letter in zip(ids, letters, strict=False):
        if letter in NAMES:
            actions.label(project, match_id, NAMES[letter], annotator=name)


def work_in(path, ids, letters):
    with actions.open_project(path) as pack:
        give(pack, actions.pack_owner(pack), ids, letters)
    return path


def counted(project, name, ids):
    labels = independent_labels(project, TASK)
    return "".join(labels.get(i, {}).get(name, "-")[0] for i in ids)


def figures(project):
    return [(r.name, r.agreement.raw_agreement.n, r.kappa) for r in team.compare_rounds(project)]


@pytest.fixture
def pilot(project, ids, tmp_path):
    """The two packs of a pilot, merged. Bo had corrected a slip before sending it back."""
    ann, bo = (pack.path for pack in team.write_packs(project, tmp_path / "pilot"))
    work_in(bo, ids, "n")
    team.merge(project, [work_in(ann, ids, "uuummm"), work_in(bo, ids, "uummmu")])
    return ann, bo


def test_corrections_in_an_old_pack_change_gold_but_no_kappa(project, ids, pilot):
    team.start_round(project, "main")
    before = figures(project), actions.agreement(project)
    report = team.merge(project, work_in(pilot[1], ids, "..u..m"))
    assert (figures(project), actions.agreement(project)) == before
    assert before[0][0] == ("pilot", 6, pytest.approx(1 / 3))
    assert len(actions.standing(project, TASK).gold) == 6
    assert "Bo changed 2 labels of an ended round" in report.notices[0]
    team.start_round(project, "pilot")
    assert figures(project)[0] == before[0][0]


def test_an_undo_in_an_old_pack_changes_no_kappa(project, ids, pilot):
    team.start_round(project, "main")
    with actions.open_project(pilot[1]) as pack:
        actions.undo(pack, annotator="Bo")
    team.merge(project, pilot[1])
    assert (label_of(project, ids[5], "Bo"), counted(project, "Bo", ids)) == (None, "uummmu")


def test_a_verdict_seals_its_own_item_alone(project, ids, pilot):
    actions.adjudicate(project, ids[2], "use", adjudicator="Kim")
    team.merge(project, work_in(pilot[1], ids, "..u..m"))
    assert counted(project, "Bo", ids) == "uummmm"


def test_corrections_in_a_new_pack_count_in_no_round(project, ids, pilot, tmp_path):
    actions.add_annotator(project, "Cy")
    give(project, "Cy", ids, "uummmu")
    team.start_round(project, "main")
    before = figures(project)
    for pack in team.write_packs(project, tmp_path / "main", ["Bo", "Cy"]):
        team.merge(project, work_in(pack.path, ids, "..u..m"))
    assert figures(project) == before
    assert before[1] == ("main", 0, None)


@pytest.mark.parametrize(("letters", "shared"), [("..u..m", 0), ("u.u..m", 0), ("uuummm", 6)])
def test_disputes_that_all_label_again_count_only_with_the_whole_round(
    project, ids, pilot, letters, shared
):
    team.start_round(project, "main")
    for name in ("Ann", "Bo"):
        give(project, name, ids, letters)
    team.start_round(project, "last")
    assert [round_[1] for round_ in figures(project)] == [6, shared, 0]
    assert actions.agreement(project).raw_agreement.value == pytest.approx(4 / 6)


@pytest.mark.parametrize("heir", ["use", None])
def test_a_round_keeps_the_labels_that_it_ended_with(project, ids, pilot, heir, tmp_path):
    team.start_round(project, "main")
    before = actions.agreement(project, round="pilot")
    scheme = actions.get_scheme(project, TASK).without("label", "mention")
    actions.save_scheme(project, scheme, {("label", "mention"): heir})
    assert actions.agreement(project, round="pilot") == before
    assert actions.agreement(project).raw_agreement.value == 1
    card = actions.export(project, tmp_path / "gold.jsonl").card.read_text()
    assert "were “use”, “mention” and “not-pronoun”" in card


def test_a_removed_label_still_tells_that_a_suggestion_was_on_screen(project, ids):
    actions.label(project, ids[0], "mention", annotator="Ann", suggested=True)
    give(project, "Ann", ids, ".uu")
    give(project, "Bo", ids, "uuu")
    team.start_round(project, "main")
    scheme = actions.get_scheme(project, TASK).without("label", "mention")
    actions.save_scheme(project, scheme, {("label", "mention"): None})
    parts = (actions.agreement(project, round="pilot", suggested=s) for s in (True, False))
    assert [part.raw_agreement.n for part in parts] == [1, 2]


def test_a_restore_does_not_let_corrections_into_an_ended_round(project, ids, pilot):
    team.start_round(project, "main")
    before = figures(project)[0]
    team.restore_backup(project.path, team.list_backups(project)[0].path)
    assert not figures(project)[0][1]
    team.merge(project, [pilot[0], work_in(pilot[1], ids, "..u..m")])
    assert figures(project) == [before]


def test_late_first_labels_count_in_any_order_of_merges(project, ids, tmp_path):
    ann, bo = (pack.path for pack in team.write_packs(project, tmp_path / "pilot"))
    team.start_round(project, "main")
    sent = shutil.copy(work_in(bo, ids, "uummmu"), tmp_path / "sent.pronouns")
    files = (work_in(ann, ids, "uuummm"), sent, work_in(bo, ids, "..u..m"))
    for number, order in enumerate(permutations(files)):
        with actions.open_project(
            shutil.copy(project.path, tmp_path / f"{number}.pronouns")
        ) as own:
            for file in order:
                team.merge(own, file)
            assert figures(own)[0] == ("pilot", 6, pytest.approx(1 / 3))
            assert not actions.standing(own, TASK).disputed


def test_a_label_that_was_undone_in_time_leaves_room_for_a_late_one(project, ids, pilot):
    with actions.open_project(pilot[0]) as pack:
        actions.undo(pack, annotator="Ann")
    team.merge(project, pilot[0])
    team.start_round(project, "main")
    assert counted(project, "Ann", ids) == "uuumm-"
    team.merge(project, work_in(pilot[0], ids, ".....n"))
    assert counted(project, "Ann", ids) == "uuummn"


def test_a_verdict_reopens_once_everyone_has_since_chosen_otherwise(project, ids, pilot):
    def state():
        standing = actions.standing(project, TASK)
        return [i in standing.disputed for i in ids[:3]], len(standing.adjudicated)

    for match_id in ids[:3]:
        actions.adjudicate(project, match_id, "not-pronoun", adjudicator="Kim")
    assert state() == ([False] * 3, 3)
    team.merge(project, work_in(pilot[0], ids, "mmn"))
    assert state() == ([False] * 3, 3)
    team.merge(project, work_in(pilot[1], ids, "m.u"))
    assert state() == ([True, False, False], 2)
    assert ids[0] not in actions.standing(project, TASK).gold
    actions.adjudicate(project, ids[0], "not-pronoun", adjudicator="Kim")
    assert state() == ([False] * 3, 3)
    actions.undo(project, annotator="Kim")
    assert state() == ([True, False, False], 2)


def test_a_leads_correction_is_a_verdict(project, ids, pilot):
    before = actions.agreement(project)
    assert (
        run("label", project.path, ids[0], "mention", "--annotator", "Kim").stdout[:6] == "Settle"
    )
    actions.set_note(project, ids[0], "A quotation.", annotator="Kim")
    actions.label(project, ids[1], "mention", annotator="Kim")
    assert list(actions.standing(project, TASK).adjudicated) == ids[:2]
    unlabelled = mine_posts(project, {"id": "new", "body": "A catself."})[-1]
    assert actions.label(project, unlabelled, "use", annotator="Kim").field == "verdict"
    assert [one.name for one in actions.list_annotators(project) if one.active] == ["Ann", "Bo"]
    assert actions.agreement(project) == before
    assert before.fleiss_kappa.n == 6
    actions.set_annotator_active(project, "Kim", True)
    assert actions.label(project, ids[2], "use", annotator="Kim").field == "label"


def test_items_go_back_in_the_queue_through_packs(project, ids, pilot, tmp_path):
    team.start_round(project, "main")
    actions.adjudicate(project, ids[2], "use", adjudicator="Kim")
    before = figures(project)
    assert run_json("requeue", project.path, *ids[1:3], "--annotator", "Kim")["count"] == 2
    with pytest.raises(InputError, match="nothing to put back"):
        actions.requeue(project, ids[1:3], by="Kim")
    for written in team.write_packs(project, tmp_path / "main"):
        with actions.open_project(written.path) as pack:
            assert set(actions.get_queue(pack, TASK, written.annotator).to_label) == {*ids[1:3]}
            assert label_of(pack, ids[1], written.annotator) is None
            assert not actions.get_briefing(pack, written.annotator).overruled
        assert not team.merge(project, work_in(written.path, ids, ".nn")).parted
    standing = actions.standing(project, TASK)
    assert standing.gold[ids[1]].label.label == "not-pronoun"
    assert standing.outcomes[ids[2]].reopened
    assert [own.remaining for own in actions.team_progress(project, TASK)] == [0, 0]
    assert figures(project) == before


def test_disputes_go_to_a_further_annotator_whose_labels_leave_kappa_alone(
    project, ids, pilot, tmp_path
):
    before = actions.agreement(project)
    run("requeue", project.path, "--disputed", "--to", "Cy", "--annotator", "Kim")
    *others, further = team.write_packs(project, tmp_path / "third")
    assert (further.annotator, further.matches, further.remaining) == ("Cy", 2, 2)
    assert [pack.remaining for pack in others] == [0, 0]
    team.merge(project, work_in(further.path, ids, "..u..m"))
    assert sorted(actions.standing(project, TASK).labels[ids[2]]) == ["Ann", "Bo", "Cy"]
    assert actions.agreement(project) == before


@pytest.mark.parametrize(
    ("size", "by_type", "queued"), [(None, None, 5), (4, None, 4), (None, 1, 3)]
)
def test_a_queue_is_capped_by_post(project, size, by_type, queued):
    mine_posts(project, "A foxself. " * 9, "One owlself, two owlself, three owlself.", "A catself.")
    options = ("--cap-per-post", 2, "--sample", size or 0, "--cap", by_type or 0)
    assert run_json("settings", project.path, *options)["cap_per_post"] == 2
    matches = actions.get_matches(project, actions.get_queue(project, TASK, "Ann").match_ids)
    posts = [match.post.id for match in matches]
    assert len(posts) == queued
    assert max(map(posts.count, posts)) <= 2


def test_a_missing_suggestion_does_not_mark_the_overlap(project, tmp_path):
    mine_posts(project, *(f"Post {n}: " + "a foxself, " * 30 for n in range(40)))
    packs = team.write_packs(project, tmp_path / "packs", ["Ann", "Bo", "Cy"])
    ann, bo = (actions.get_queue(project, TASK, name) for name in ("Ann", "Bo"))
    own = set(ann.match_ids) - set(bo.match_ids)
    assert set(ann.advised) < own
    overlap = 1 - len(own) / len(ann.match_ids)
    assert 1 - len(ann.advised) / len(own) == pytest.approx(overlap, abs=0.08)
    with actions.open_project(packs[0].path) as pack:
        assert actions.get_queue(pack, TASK, "Ann") == ann
