"""Packs, merging and rounds, as a lab would use them."""

import shutil
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest
from sklearn.metrics import cohen_kappa_score

from helpers import chain_texts, label_of, marked, mine_posts, run, run_json, tokens
from pronoun_studio import actions
from pronoun_studio.actions import annotating, team
from pronoun_studio.domain.records import Match, Post, Span
from pronoun_studio.runtime.errors import CancelledError, InputError
from pronoun_studio.store.merge.rules import MOST_ATTACHED

TASK = "neopronoun"


@pytest.fixture
def ids(project):
    return mine_posts(project, *(f"Post {n} has one and w{chr(97 + n)}self." for n in range(20)))


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield lambda path: stack.enter_context(actions.open_project(path))


@pytest.fixture
def copy(project, opened):
    return lambda name: opened(shutil.copy(project.path, project.path.with_stem(name)))


def set_guidelines(project, text):
    actions.save_scheme(project, replace(actions.get_scheme(project, TASK), guidelines=text))


def test_a_pack_has_its_owners_queue_and_no_byte_of_others_work(project, ids, opened, tmp_path):
    settings = actions.Settings(overlap=0.5, samples={TASK: actions.Sample(14)})
    actions.save_settings(project, settings)
    scheme = actions.get_scheme(project, TASK)
    set_guidelines(project, "Our own guidelines")
    for name in ("Ann", "Bartholomew", "Cy"):
        actions.add_annotator(project, name)
    first, skipped, settled, *_ = actions.get_queue(project, TASK, "Ann").match_ids
    actions.label(project, first, "use", annotator="Ann")
    actions.set_note(project, first, "my own note", annotator="Ann")
    actions.skip(project, skipped, annotator="Ann")
    actions.skip(project, settled, annotator="Ann")
    for one in ids[::2]:
        actions.label(project, one, "mention", annotator="Bartholomew")
    for one in (first, settled):
        actions.set_note(project, one, "a secret of others", annotator="Bartholomew")
    actions.adjudicate(project, first, "use", kind="neo", adjudicator="Ann")
    actions.adjudicate(project, settled, "not-pronoun", adjudicator="Ann")
    actions.add_person(project, "Robin", "xe/xem", note="a secret about Robin")
    project.gold_chains.save(marked("story", "[1 Sam ] left . / [1 Xe ] ran ."), "Bartholomew")

    pack = opened(team.write_pack(project, "ann", tmp_path / "ann.pronouns").path)

    queue = actions.get_queue(project, TASK, "Ann")
    assert 2 < len(queue.match_ids) < 14
    assert all(
        actions.get_queue(pack, t, "Ann") == actions.get_queue(project, t, "Ann")
        for t in actions.list_tasks(project)
    )
    assert set(actions.match_ids(pack)) == set(queue.match_ids)
    assert actions.get_scheme(pack, TASK) == replace(scheme, guidelines="Our own guidelines")
    assert [person.name for person in actions.list_people(pack)] == ["Robin"]
    assert [text.progress for text in pack.gold_chains.texts()] == [{}]
    content = pack.path.read_bytes()
    assert b"my own note" in content
    for secret in (
        "Bartholomew",
        "a secret",
        '"label": "mention"',
        '"label": "not-pronoun"',
        '"use", "kind"',
    ):
        assert secret.encode() in project.path.read_bytes()
        assert secret.encode() not in content
    assert not actions.counts_for_agreement(pack, actions.get_match(pack, first), "Ann")
    with pytest.raises(InputError, match="private details"):
        actions.remove_person(pack, "Robin")

    assert not team.merge(project, pack.path).changed
    assert actions.get_settings(project) == settings
    assert team.list_backups(project) == []


def test_a_pack_keeps_shared_items_in_their_random_places(project, ids, opened, models, tmp_path):
    actions.save_settings(project, actions.Settings(overlap=1))
    pack = opened(team.write_packs(project, tmp_path / "out", ["Ann", "Bo"])[0].path)
    actions.update_suggestions(pack, models, TASK)
    assert actions.get_queue(pack, TASK, "Ann", "uncertain") == actions.get_queue(pack, TASK, "Ann")


def test_one_name_makes_one_pack(project, ids, tmp_path):
    assert [pack.annotator for pack in team.write_packs(project, tmp_path / "out", "Ann")] == [
        "Ann"
    ]
    assert [one.name for one in actions.list_annotators(project)] == ["Ann"]


def test_packs_are_written_all_or_none_and_never_over_a_file(project, ids, tmp_path):
    with pytest.raises(InputError, match="nobody"):
        team.write_packs(project, tmp_path / "out")
    answers = iter([False, True])
    with pytest.raises(CancelledError):
        team.write_packs(project, tmp_path / "out", ["A", "B"], cancelled=lambda: next(answers))
    assert not actions.list_annotators(project)
    assert not (tmp_path / "out").exists()

    packs = team.write_packs(project, tmp_path / "out", ["A/B", "A:B", "../C"])
    assert sorted((tmp_path / "out").iterdir()) == sorted(pack.path for pack in packs)
    for pack in packs:
        assert pack.remaining == actions.get_queue(project, TASK, pack.annotator).remaining
    with pytest.raises(InputError, match="may hold work"):
        team.write_packs(project, tmp_path / "out")


def test_every_kind_of_work_comes_back_by_command(project, ids, opened, tmp_path):
    actions.save_settings(project, actions.Settings(overlap=1))
    names = ("--annotator", "Ann", "--annotator", "Bo")
    packs = run_json("pack", project.path, tmp_path / "out", *names)["packs"]
    ann, bo = (opened(pack["path"]) for pack in packs)
    actions.label(ann, ids[0], "use", annotator="Ann")
    actions.set_note(ann, ids[0], "unsure", annotator="Ann")
    added = actions.add_match(ann, ids[0], 11, 14, annotator="Ann").match_id
    actions.add_person(ann, "Robin", "xe/xem")
    ann.gold_chains.save(marked("story", "[1 Sam ] left . / [1 Xe ] ran ."), "Ann")
    actions.label(bo, ids[0], "mention", annotator="Bo")
    actions.fix_span(bo, ids[1], 15, 25, annotator="Bo")
    actions.adjudicate(bo, ids[2], "use", adjudicator="Bo")
    actions.add_set(bo, actions.read_set("moth/mothself"))

    before = project.path.read_bytes()
    preview = run_json("merge", project.path, ann.path, bo.path, "--dry-run")
    assert project.path.read_bytes() == before
    assert team.list_backups(project) == []
    done = run_json("merge", project.path, ann.path, bo.path)
    assert done == preview | {"dry_run": False, "backup": str(team.list_backups(project)[0].path)}
    ones = ("notes", "matches", "spans", "verdicts", "people", "sets", "chains", "documents")
    assert {key: done[key] for key in (*ones, "labels")} == dict.fromkeys(ones, 1) | {"labels": 2}

    review = actions.review(project, ids[0], viewer="Lead")
    assert {name: (str(w.label), w.note) for name, w in review.work.items()} == {
        "Ann": ("use", "unsure"),
        "Bo": ("mention", ""),
    }
    assert actions.agreement(project).pairs[0].n == 1
    assert actions.get_match(project, added).token == "one"
    assert tokens(project)[1] == "and wbself"
    assert actions.standing(project, TASK).adjudicated == [ids[2]]
    assert chain_texts(project.gold_chains.get("story", "Ann")) == [["Sam", "Xe"]]
    assert label_of(opened(done["backup"]), ids[0], "Ann") is None
    assert "Nothing to merge" in run("merge", project.path, bo.path, ann.path).stdout


@pytest.mark.parametrize("fault", ["absent", "text", "cut off", "cancelled", "read-only"])
def test_one_fault_stops_the_whole_merge(project, ids, copy, tmp_path, fault):
    good, bad = copy("good"), copy("bad").path
    actions.label(good, ids[0], "use", annotator="Ann")
    if fault == "absent":
        bad.unlink()
    elif fault == "read-only":
        project.path.chmod(0o444)
    elif fault != "cancelled":
        bad.write_bytes(b"my thesis " * 50 if fault == "text" else bad.read_bytes()[:50_000])
    before, files = project.path.read_bytes(), set(tmp_path.iterdir())
    answers = iter([False, False, False, fault == "cancelled"])  # once the first file is in
    with pytest.raises(actions.StudioError, match=r"bad\.pronouns|Cancelled|read-only"):
        team.merge(project, [good.path, bad], cancelled=lambda: next(answers))
    assert (project.path.read_bytes(), set(tmp_path.iterdir())) == (before, files)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE entries SET owner = 'Amn'",
        "UPDATE matches SET end = 999",
        "DELETE FROM posts WHERE rowid = 1",
        "DELETE FROM documents WHERE name = 'guidelines:it'",
        "UPDATE documents SET value = '7' WHERE name = 'setting:overlap'",
        "UPDATE roster SET value = '{'",
        "UPDATE chain_documents SET value = x'00'",
        "DROP TABLE rounds",
        "DELETE FROM documents WHERE name = 'scheme:it'",
        "UPDATE matches SET task = 'other'",
        "ALTER TABLE rounds ADD COLUMN made_up AS (hex(name))",
    ],
)
def test_damage_within_sound_pages_is_neither_merged_nor_restored(project, ids, copy, damage):
    bad = copy("bad")
    actions.label(bad, ids[0], "use", annotator="Ann")
    actions.add_person(bad, "Robin")
    bad.gold_chains.save(marked("story", "[1 Jo ] ran ."))
    bad.database.run("PRAGMA foreign_keys = OFF")
    bad.database.run(damage)
    before = project.path.read_bytes()
    for action in (team.merge, team.restore_backup):
        with pytest.raises(
            actions.StudioError, match=r"^bad\.pronouns (is damaged|cannot be read)"
        ):
            action(project, bad.path)
    assert project.path.read_bytes() == before


def test_folders_are_merged_and_copies_of_one_name_told_apart(project, ids, opened, tmp_path):
    for name in ("ann", "bo"):
        (tmp_path / name).mkdir()
        actions.label(
            opened(shutil.copy(project.path, tmp_path / name)), ids[0], "use", annotator=name
        )
    report = team.merge(project, [tmp_path / "ann", tmp_path / "bo"])
    assert list(map(Path, report.files)) == [Path(n, "study.pronouns") for n in ("ann", "bo")]
    assert report.counts["labels"] == 2


def test_projects_mined_apart_share_their_matches(project, ids, tmp_path):
    with actions.create_project(tmp_path / "apart.pronouns") as apart:
        posts = [
            {"id": f"p{n}", "body": f"Post {n} has one and w{chr(97 + n)}self."} for n in (3, 22)
        ]
        shared, own = mine_posts(apart, *posts)
        actions.label(apart, shared, "use", annotator="Bo")
    actions.label(project, ids[3], "use", annotator="Ann")
    assert team.merge(project, apart.path).counts["matches"] == 1
    assert set(actions.match_ids(project)) == {*ids, own}
    assert actions.agreement(project).pairs[0].cells == {("use", "use"): [ids[3]]}


def test_one_name_for_two_people_is_refused_until_one_is_renamed(project, ids, copy):
    other = copy("other")
    actions.label(project, ids[0], "use", annotator="Sam")
    actions.label(other, ids[0], "mention", annotator="sam")
    other.gold_chains.save(marked("story", "[1 Jo ] ran ."), "sam")
    before = project.path.read_bytes()
    message = run("merge", project.path, other.path, "--json", code=1).stderr
    assert all(part in message for part in ("Sam", "other.pronouns", "--same", "--rename"))
    assert project.path.read_bytes() == before

    run("merge", project.path, other.path, "--rename", "Sam=Sam B")
    assert [label_of(project, ids[0], name) for name in ("Sam", "Sam B")] == ["use", "mention"]
    assert project.gold_chains.annotators() == ["Sam B"]
    # The answer is remembered, and travels.
    actions.label(other, ids[1], "use", annotator="sam")
    assert team.merge(project, other.path).by_annotator == {"Sam B": {"labels": 1}}
    team.merge(other, project.path)
    assert actions.standing(other, TASK) == actions.standing(project, TASK)
    assert actions.undo(other, annotator="Sam B").match_id == ids[1]


def test_one_person_who_started_twice_can_say_so(project, ids, copy):
    others = [copy("laptop"), copy("desktop")]
    for place, one in zip(ids, (project, *others), strict=False):
        actions.label(one, place, "use", annotator="Sam")
    with pytest.raises(InputError, match="None of these files"):
        team.merge(project, others[0].path, namesakes={"Sma": None})
    team.merge(project, [one.path for one in others], namesakes={"sam": None})
    assert actions.get_queue(project, TASK, "Sam").labelled == set(ids[:3])
    assert not team.merge(project, others[1].path).changed


def test_a_name_that_came_with_a_copy_is_one_person_unless_the_user_says_two(project, ids, copy):
    actions.label(project, ids[0], "use", annotator="Sam")
    first, second = copy("first"), copy("second")
    for one, given in ((first, "use"), (second, "mention")):
        actions.label(one, ids[1], given, annotator="Sam")
    assert team.merge(project, first.path).parted == {}
    with pytest.raises(InputError, match="no second “Sam”"):
        team.merge(project, first.path, namesakes={"Sam": "Sam B"})
    assert (
        "“Sam” has worked in second" in run("merge", project.path, second.path, "--dry-run").stderr
    )

    team.merge(project, second.path, namesakes={"Sam": "Sam B"})
    assert actions.agreement(project).pairs[0].cells == {("use", "mention"): [ids[1]]}
    assert not team.merge(project, second.path, namesakes={"Sam": "Sam B"}).changed
    assert not team.merge(project, second.path).changed

    # The second Sam carries on under the old name, and then merges the other way.
    actions.label(second, ids[2], "use", annotator="Sam")
    second.gold_chains.save(marked("story", "[1 Jo ] ran ."), "Sam")
    report = team.merge(project, second.path)
    assert (report.by_annotator, report.parted) == ({"Sam B": {"labels": 1, "chains": 1}}, {})
    team.merge(second, project.path)
    assert actions.standing(second, TASK) == actions.standing(project, TASK)
    assert [label_of(second, ids[0], name) for name in ("Sam", "Sam B")] == ["use", None]
    assert actions.undo(second, annotator="Sam B").match_id == ids[2]


def test_one_name_on_chains_in_two_copies_is_pointed_out(project, copy):
    actions.add_annotator(project, "Sam")
    for key in "ab":
        project.gold_chains.add(marked(key, "Jo ran ."))
    other = copy("other")
    for one, key in ((project, "a"), (other, "b")):
        one.gold_chains.save(marked(key, "[1 Jo ] ran ."), "Sam")
    assert team.merge(project, other.path, dry_run=True).parted == {"Sam": "other.pronouns"}
    team.merge(project, other.path, namesakes={"Sam": "Sam B"})
    assert [project.gold_chains.keys(name) for name in ("Sam", "Sam B")] == [["a"], ["b"]]


def test_a_name_without_work_is_no_clash(project, ids, copy):
    other = copy("other")
    actions.add_annotator(project, "ANN")
    actions.label(other, ids[0], "use", annotator="Ann")
    team.merge(project, other.path)
    assert [one.name for one in actions.list_annotators(project)] == ["Ann"]


def test_rival_changes_are_reported_and_stale_ones_are_not(project, ids, copy):
    for one in ids[:2]:
        actions.label(project, one, "use", annotator="Ann")
    for name in ("Robin", "Kit"):
        actions.add_person(project, name)
    other = copy("other")
    for one in ids[:2]:
        actions.label(project, one, "mention", annotator="Ann")
    actions.label(other, ids[0], "not-pronoun", annotator="Ann")
    actions.edit_person(project, "Robin", note="here")
    actions.edit_person(project, "Kit", note="here")
    actions.remove_person(other, "Robin")
    report = team.merge(project, other.path)
    assert [(one.what, one.match_id) for one in report.conflicts] == [
        ("Ann’s label of “waself”", ids[0]),
        ("Robin", None),
    ]
    assert label_of(project, ids[1], "Ann") == "mention"
    winner = {"mention": "study", "not-pronoun": "other"}[label_of(project, ids[0], "Ann")]
    assert report.conflicts[0].outcome == f"the one in {winner}.pronouns counts"


def test_what_was_tried_and_undone_in_one_file_costs_another_nothing(project, ids, copy):
    actions.add_annotator(project, "Ann")
    other = copy("other")
    for one, given, start in ((project, "use", 15), (other, "mention", 11)):
        actions.label(one, ids[0], given, annotator="Ann")
        actions.adjudicate(one, ids[1], given, adjudicator="Ann")
        actions.fix_span(one, ids[2], start, 25, annotator="Ann")
        actions.add_match(one, ids[3], 0, 4, annotator="Ann")
    while actions.undo(other, annotator="Ann"):
        pass
    expected = actions.standing(project, TASK), tokens(project)
    assert team.merge(project, other.path).conflicts == []
    assert (actions.standing(project, TASK), tokens(project)) == expected
    while actions.undo(project, annotator="Ann"):
        pass
    assert (tokens(project), actions.standing(project, TASK).gold) == (tokens(other), {})


def test_unrelated_settings_all_count_and_rival_guidelines_are_reported(project, ids, copy):
    other, rival = copy("other"), copy("rival")
    set_guidelines(project, "Revised")
    actions.save_settings(project, actions.Settings(overlap=0.5))
    for key in "789":
        scheme = actions.get_scheme(other, TASK)
        actions.save_scheme(other, scheme.with_edit("label", "use", key=key))
    actions.save_settings(other, actions.Settings(target_kappa=0.7))
    assert team.merge(project, other.path).conflicts == []
    scheme = actions.get_scheme(project, TASK)
    assert (scheme.guidelines, scheme.find("label", "use").key) == ("Revised", "9")
    assert actions.get_settings(project) == actions.Settings(overlap=0.5, target_kappa=0.7)
    set_guidelines(rival, "Revised otherwise")
    (conflict,) = team.merge(project, rival.path).conflicts
    assert "guidelines" in conflict.what


def test_undo_does_not_take_back_what_a_merge_brought(project, ids, copy):
    actions.label(project, ids[0], "use", annotator="Ann")
    actions.add_person(project, "Robin")
    other = copy("other")
    actions.label(other, ids[0], "mention", annotator="Ann")
    actions.edit_person(other, "Robin", note="later")
    team.merge(project, other.path)
    with pytest.raises(InputError, match="stays as it is"):
        actions.undo(project, annotator="Ann")
    with pytest.raises(InputError, match="stays as it is"):
        actions.undo_roster(project)
    assert label_of(project, ids[0], "Ann") == "mention"
    assert actions.get_person(project, "Robin").note == "later"


def test_an_undone_addition_stays_if_someone_labelled_it_meanwhile(project, ids, copy):
    labelled, unused = (
        actions.add_match(project, i, 0, 4, annotator="A").match_id for i in ids[:2]
    )
    other = copy("other")
    actions.label(other, labelled, "use", annotator="B")
    for _ in range(2):
        actions.undo(project, annotator="A")
    assert team.merge(other, project.path).counts["withdrawn_matches"] == 1
    assert {labelled, unused} & set(actions.match_ids(other)) == {labelled}


def test_different_schemes_are_refused_with_a_remedy(project, ids, copy):
    other = copy("other")
    actions.label(other, ids[0], "use", annotator="Ann")
    scheme = actions.get_scheme(project, TASK)
    actions.save_scheme(other, scheme.with_edit("label", "use", new_name="usage"))
    message = run("merge", project.path, other.path, code=1).stderr
    assert "“use” is called “usage” in other.pronouns" in message
    assert "--keep-scheme" in message
    run("merge", project.path, other.path, "--keep-scheme")
    assert label_of(project, ids[0], "Ann") == "use"
    assert actions.get_scheme(project, TASK) == scheme

    def with_extra(one):
        labels = (
            *scheme.choices["label"],
            replace(scheme.find("label", "use"), id="", name="odd", key="z"),
        )
        actions.save_scheme(one, scheme.with_choices("label", labels))

    with_extra(other)
    actions.label(other, ids[1], "odd", annotator="Ann")
    with pytest.raises(InputError, match="use the label “odd”: add that"):
        team.merge(project, other.path, keep_scheme=True)
    with_extra(project)
    team.merge(project, other.path)
    assert label_of(project, ids[1], "Ann") == "odd"


def test_blindness_survives_a_merge(project, ids, copy):
    for one in ids[:5]:
        actions.label(project, one, "use", annotator="Bo")
    actions.label(project, ids[0], "use", annotator="Ann")
    laptop = copy("laptop")
    # 0: changed after looking. 1: only looked. 2: looked in one file, labelled in the other.
    # 3: labelled unaware of a verdict. 4: plain.
    for one in ids[:2]:
        actions.review(laptop, one, viewer="Ann")
    actions.review(project, ids[2], viewer="Ann")
    actions.adjudicate(project, ids[3], "use", adjudicator="Lead")
    for one in (ids[0], *ids[2:5]):
        actions.label(laptop, one, "mention", annotator="Ann")
    report = team.merge(project, laptop.path)
    actions.label(project, ids[1], "use", annotator="Ann")
    assert actions.agreement(project).pairs[0].cells == {
        ("use", "use"): [ids[0]],
        ("mention", "use"): ids[3:5],
    }
    assert "1 label by Ann" in report.warnings[0]


def test_a_pair_counts_in_a_rounds_kappa_by_its_shared_items(project):
    ids = mine_posts(project, *(f"{number} bunself" for number in range(10)))
    for number, one in enumerate(ids):
        given, other = ("use", "mention")[:: 1 if number % 2 else -1]
        actions.label(project, one, given, annotator="A")
        actions.label(project, one, given if number < 8 else other, annotator="BC"[number >= 8])
    (only,) = team.compare_rounds(project)
    assert [pair.cohen_kappa.value for pair in only.agreement.pairs] == [1, -1, None]
    assert only.kappa == pytest.approx((8 - 2) / 10)


def test_kappa_is_compared_between_rounds(project, ids, opened, tmp_path):
    def label(one, name, targets, letters):
        for target, letter in zip(targets, letters, strict=True):
            actions.label(one, target, {"u": "use", "m": "mention"}[letter], annotator=name)

    actions.save_settings(project, actions.Settings(overlap=1))
    pilot, main = {"A": "uummum", "B": "umumum"}, {"A": "uuummmum", "B": "uuummmuu"}
    for name, letters in pilot.items():
        label(project, name, ids[:6], letters)
    late = opened(team.write_pack(project, "B", tmp_path / "late.pronouns").path)
    old = actions.get_scheme(project, TASK).guidelines
    set_guidelines(project, f"{old}\nQuotations are mentions.")
    run("rounds", project.path, "--name-first", "pilot", "--start", "main")
    # Items 4 and 5 are labelled in both rounds.
    for pack in team.write_packs(project, tmp_path / "main"):
        label(opened(pack.path), pack.annotator, ids[4:12], main[pack.annotator])
        team.merge(project, pack.path)
    label(late, "B", ids[-1:], "u")
    team.merge(project, late.path)
    label(project, "A", ids[:1], "m")
    actions.undo(project, annotator="A")

    first, second = run_json("rounds", project.path, "--plot", tmp_path / "k.png")["rounds"]
    kappas = [cohen_kappa_score(*map(list, one.values())) for one in (pilot, main)]
    assert [first["kappa"], second["kappa"]] == pytest.approx(kappas)
    assert second["change"] == pytest.approx(kappas[1] - kappas[0])
    assert [
        (one["name"], one["current"], one["labels"], [v["number"] for v in one["guidelines"]])
        for one in (first, second)
    ] == [("pilot", False, 13, [1]), ("main", True, 16, [2])]
    before, after = (one.guidelines[0] for one in team.compare_rounds(project))
    assert after.changes_since(before) == ["+ Quotations are mentions."]
    assert run("rounds", project.path, "--guidelines", "Pilot").stdout.strip() == old.strip()
    assert (tmp_path / "k.png").read_bytes().startswith(b"\x89PNG")


def test_a_pack_holds_no_private_set_and_no_dropped_text(project, tmp_path):
    pronouns = actions.read_set("briar/briarself")
    actions.add_set(project, pronouns)
    (entry,) = actions.parse_pronouns("briar/briarself", project=project).entries
    actions.add_person(project, "Robin", [replace(entry, privacy=1)])
    project.gold_chains.save(marked("quokka", "[1 Zanzibar ] left ."))
    annotating.remove_chain_text(project, "quokka")
    content = team.write_pack(project, "A", tmp_path / "a.pronouns").path.read_bytes()
    assert (b"briar" in content, b"quokka" in content) == (False, False)


def test_a_pack_is_not_written_from_unsaved_work(project, ids, tmp_path):
    with project.transaction(), pytest.raises(InputError, match="after the transaction"):
        team.write_pack(project, "Ann", tmp_path / "ann.pronouns")


def test_a_task_that_is_not_installed_is_packed_merged_restored_and_removed(
    project, ids, copy, opened, tmp_path
):
    older, wider = copy("older"), copy("wider")
    scheme = replace(actions.get_scheme(project, TASK), task="own", title="Own")
    wider.setup.add_task(scheme)
    they = Match.create(Post.create("t1_abcde", "Sam said they left."), "own", Span(9, 13), "own")
    wider.add_matches([they])
    pack = opened(team.write_pack(wider, "Ann", tmp_path / "ann.pronouns").path)
    assert actions.list_tasks(pack) == [TASK, "it", "they", "own"]
    actions.label(pack, they.id, "use", annotator="Ann")
    actions.label(older, ids[0], "use", annotator="Bo")

    report = team.merge(project, pack.path)
    assert report.notices == ["The project gains the task “Own”."]
    assert (actions.get_scheme(project, "own"), label_of(project, they.id, "Ann")) == (
        scheme,
        "use",
    )
    assert team.merge(project, older.path).by_annotator == {"Bo": {"labels": 1}}
    assert [one.labels for one in team.compare_rounds(project, "own")] == [1]
    team.restore_backup(project, team.back_up(project))
    assert team.remove_post(project, they.id).labels == 1

    with actions.Project.create(tmp_path / "narrow.pronouns", [scheme]) as narrow:
        pack = opened(team.write_pack(narrow, "Ann", tmp_path / "one-task.pronouns").path)
    assert actions.list_tasks(pack) == ["own"]


def test_a_files_own_triggers_and_views_are_neither_run_nor_kept(project, ids, copy):
    other = copy("other")
    actions.label(project, ids[0], "use", annotator="Sam")
    actions.label(other, ids[1], "use", annotator="Sam")
    with closing(sqlite3.connect(other.path)) as connection:
        connection.executescript(
            """
            CREATE TRIGGER "a ""quoted"" name" AFTER UPDATE ON entries
            BEGIN UPDATE posts SET deleted = 1; END;
            DROP TRIGGER entries_update_latest;
            DROP VIEW independent_entries;
            CREATE VIEW independent_entries AS SELECT * FROM entries WHERE 0;
            """
        )
    sql = "SELECT name, sql FROM sqlite_schema"
    schema = set(project.database.rows(sql))
    team.merge(project, other.path, namesakes={"Sam": "Sam B"})
    assert label_of(project, ids[1], "Sam B") == "use"
    assert project.corpus.count_deleted_posts() == 0
    team.restore_backup(project, other.path)
    assert set(project.database.rows(sql)) == schema


def test_more_files_than_sqlite_can_attach_are_merged_at_once(project, ids, copy):
    actions.add_annotator(project, "Ann")
    copies = [copy(f"copy{number}") for number in range(MOST_ATTACHED + 3)]
    for match_id, other in zip(ids, copies, strict=False):
        actions.label(other, match_id, "use", annotator="Ann")
    for other, note in zip(copies[-3:-1], "ab", strict=True):
        actions.set_note(other, ids[0], note, annotator="Ann")
    report = team.merge(project, [other.path for other in copies])
    assert report.by_annotator == {"Ann": {"labels": len(copies), "notes": 1}}
    note = actions.get_work(project, actions.get_match(project, ids[0]), "Ann").note
    winner = copies[-3 + "ab".index(note)]
    assert [one.outcome for one in report.conflicts] == [f"the one in {winner.name} counts"]


def test_rival_chains_merge_alike_in_any_order(project, copy, tmp_path):
    actions.add_annotator(project, "Ada")
    project.gold_chains.add(marked("tale", "Kit fed xyr cat ."))
    annotating.edit_chains(project, "tale", annotator="Ada").mark("Kit")
    short, long, apart = copy("short"), copy("long"), actions.create_project(tmp_path / "apart")
    annotating.edit_chains(short, "tale", annotator="Ada").mark("fed")
    for word in ("xyr", "cat"):
        annotating.edit_chains(long, "tale", annotator="Ada").mark(word)
    with apart:
        apart.gold_chains.save(marked("tale", "[1 Another ] text"))
    results = []
    for number, order in enumerate(permutations((short.path, long.path, apart.path))):
        report = team.merge(merged := copy(f"merged{number}"), order)
        assert [one.outcome for one in report.conflicts] == ["the longer line of edits counts"]
        results.append(merged.gold_chains.texts())
    assert all(result == results[0] for result in results)
    assert all(text.key == f"tale~{text.id[:6]}" for text in results[0])
    assert long.gold_chains.texts()[0].progress in [text.progress for text in results[0]]
