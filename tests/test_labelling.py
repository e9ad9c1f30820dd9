import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from helpers import label_of, mine_posts, queues_of, tokens
from pronoun_studio import actions
from pronoun_studio.domain.scheme import Choice
from pronoun_studio.runtime.errors import InputError, LabelsInUseError

TASK = "neopronoun"


@pytest.fixture
def ids(project):
    return mine_posts(
        project, "🦊 saw bunself and qem", "two bunself", "three bunself", "a foxself"
    )


def configure(project, **settings):
    actions.save_settings(project, replace(actions.get_settings(project), **settings))


def test_undo_and_redo_cross_items_and_only_add_to_the_history(project, ids):
    actions.label(project, ids[0], "use", annotator="A", kind="nounself", case="reflexive")
    actions.label(project, ids[1], "use", annotator="A")
    actions.label(project, ids[0], "mention", annotator="A")
    actions.label(project, ids[0], "not-pronoun", annotator="B")

    assert actions.undo(project, annotator="A").match_id == ids[0]
    assert actions.undo(project, annotator="A").match_id == ids[1]
    assert [label_of(project, one, "A") for one in ids[:2]] == ["use · nounself · reflexive", None]
    assert label_of(project, ids[0], "B") == "not-pronoun"
    actions.redo(project, annotator="A")
    assert label_of(project, ids[1], "A") == "use"
    actions.skip(project, ids[2], annotator="A")
    assert actions.redo(project, annotator="A") is None

    with closing(sqlite3.connect(project.path)) as database:
        assert database.execute("SELECT count(*) FROM entries").fetchone() == (8,)
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            database.execute("DELETE FROM entries")


@pytest.mark.parametrize(
    ("label", "options", "message"),
    [
        ("nominal", {}, "use, mention, not-pronoun"),
        ("use", {"kind": "odd"}, "neutral, neo"),
        ("not-pronoun", {"case": "reflexive"}, "takes no kind"),
        ("use", {"annotator": " "}, "needs a name"),
        ("use", {"annotator": "A|B"}, "cannot hold"),
    ],
)
def test_a_bad_label_changes_nothing(project, ids, label, options, message):
    before = project.path.read_bytes()
    with pytest.raises(InputError, match=message):
        actions.label(project, ids[0], label, **{"annotator": "New"} | options)
    assert project.path.read_bytes() == before


def test_a_name_is_one_annotator_in_any_letter_case(project, ids):
    actions.label(project, ids[0], "use", annotator="Zoë")
    actions.label(project, ids[1], "use", annotator=" ZOE\u0308 ")
    assert [annotator.name for annotator in actions.list_annotators(project)] == ["Zoë"]


def test_skips_notes_and_flags_are_private_and_no_labels(project, ids):
    actions.skip(project, ids[0], annotator="A")
    actions.set_note(project, ids[0], "hmm", annotator="A")
    actions.flag_hostile(project, ids[0], annotator="A")
    match = actions.get_match(project, ids[0])
    assert actions.get_work(project, match, "A") == actions.Work(None, "hmm", True, True)
    assert actions.get_work(project, match, "B") == actions.Work()
    assert actions.standing(project, TASK).gold == {}
    actions.label(project, ids[0], "use", annotator="A")
    assert not actions.get_work(project, match, "A").skipped


def test_a_fixed_span_keeps_its_id_and_survives_mining_again(project, ids):
    actions.label(project, ids[0], "use", annotator="A")
    with pytest.raises(InputError, match="overlap"):
        actions.fix_span(project, ids[0], 18, 21, annotator="A")
    actions.fix_span(project, ids[0], 5, 9, annotator="A")
    assert actions.get_match(project, ids[0]).token == "bun"
    assert label_of(project, ids[0], "A") == "use"
    assert actions.mine(project, project.path.with_suffix(".jsonl")).matches == 0
    assert ("bun", 1) in actions.count_types(project)
    actions.undo(project, annotator="A")
    assert actions.get_match(project, ids[0]).token == "bunself"


@pytest.mark.parametrize("span", [(-1, 3), (3, 3), (0, 99), (1, 2), (6, 13)])
def test_a_span_must_be_new_text_of_the_post(project, ids, span):
    with pytest.raises(InputError):
        actions.add_match(project, ids[0], *span, annotator="A")


def test_adding_a_match_is_undone_unless_a_colleague_has_used_it(project, ids):
    added = actions.add_match(project, ids[0], 18, 21, annotator="A").match_id
    assert tokens(project)[-1] == "qem"
    actions.undo(project, annotator="A")
    assert "qem" not in tokens(project)
    actions.redo(project, annotator="A")
    actions.label(project, added, "use", annotator="B")
    with pytest.raises(InputError, match="someone else"):
        actions.undo(project, annotator="A")
    assert label_of(project, added, "B") == "use"


def test_a_bulk_label_is_one_step_and_spares_single_labels(project, ids):
    actions.label(project, ids[0], "mention", annotator="A")
    assert actions.label_type(project, ids[0], "use", annotator="A").count == 2
    assert [label_of(project, one, "A") for one in ids] == ["mention", "use", "use", None]
    assert not set(ids[1:3]) & set(actions.get_queue(project, TASK, "B").match_ids)
    actions.undo(project, annotator="A")
    assert [label_of(project, one, "A") for one in ids] == ["mention", None, None, None]


def queues(project):
    return {queue.annotator: set(queue.match_ids) for queue in queues_of(project)}


def test_the_queue_is_shared_out_with_the_set_overlap(project):
    ids = mine_posts(project, *(f"{number} bunself" for number in range(2000)))
    configure(project, overlap=0.3)
    for name in "AB":
        actions.add_annotator(project, name)
    two = queues(project)
    assert two["A"] | two["B"] == set(ids)
    assert len(two["A"] & two["B"]) == pytest.approx(600, abs=60)
    assert len(two["A"]) == pytest.approx(len(two["B"]), abs=120)

    promised = set(actions.get_queue(project, TASK, "C").match_ids)
    actions.add_annotator(project, "C")
    three = queues(project)
    assert three["C"] == promised
    assert three["A"] < two["A"]
    assert three["A"] & three["B"] & three["C"] == two["A"] & two["B"]
    actions.set_annotator_active(project, "C", False)
    assert queues(project) == two | {"C": set()}


def test_the_assignment_does_not_depend_on_the_order_of_anything(tmp_path):
    posts = [{"id": str(number), "body": f"{number} bunself"} for number in range(50)]
    found = []
    for step in (1, -1):
        with actions.create_project(tmp_path / f"{step}.pronouns") as project:
            mine_posts(project, *posts[::step])
            for name in "ABC"[::step]:
                actions.add_annotator(project, name)
            found.append(queues_of(project))
    assert found[0] == found[1]


def test_a_sample_is_capped_by_type_and_follows_the_seed(project):
    mine_posts(project, *(f"{n} themself" for n in range(100)), *(f"a{n}self" for n in range(20)))
    configure(project, samples={TASK: actions.Sample(cap_per_type=3)})
    first = actions.get_queue(project, TASK, "A").match_ids
    assert [match.type for match in actions.get_matches(project, first)].count("themself") == 3
    assert len(first) == 23
    configure(project, samples={TASK: actions.Sample(10, 3)})
    assert actions.get_queue(project, TASK, "A").match_ids == first[:10]
    configure(project, seed=2)
    assert actions.get_queue(project, TASK, "A").match_ids != first[:10]


def test_a_label_outside_ones_assignment_counts(project, ids):
    configure(project, overlap=0)
    for name in "AB":
        actions.label(project, ids[0], "use", annotator=name)
    assert actions.agreement(project).pairs[0].n == 1


@pytest.mark.parametrize(
    ("key", "message"), [("2", "taken by “use”"), ("N", "the note"), ("", "one letter")]
)
def test_clashing_keys_are_refused(project, key, message):
    with pytest.raises(InputError, match=message):
        actions.save_scheme(
            project, actions.get_scheme(project, TASK).with_edit("label", "use", key=key)
        )


def test_a_renamed_label_carries_its_history(project, ids):
    actions.label(project, ids[0], "use", annotator="A")
    actions.label(project, ids[0], "mention", annotator="A")
    scheme = actions.get_scheme(project, TASK).with_edit("label", "use", new_name="referring")
    actions.save_scheme(project, scheme.with_edit("label", "mention", new_name="use"))
    assert label_of(project, ids[0], "A") == "use"
    actions.undo(project, annotator="A")
    assert label_of(project, ids[0], "A") == "referring"


@pytest.mark.parametrize("heir", ["use", None])
def test_removing_a_label_asks_where_its_items_go(project, ids, heir):
    actions.label(project, ids[0], "mention", annotator="A")
    smaller = actions.get_scheme(project, TASK).without("label", "mention")
    with pytest.raises(LabelsInUseError) as asked:
        actions.save_scheme(project, smaller)
    assert asked.value.counts == {("label", "mention"): 1}
    saved = actions.save_scheme(project, smaller, {("label", "mention"): heir})
    assert label_of(project, ids[0], "A") == heir
    assert (ids[0] in actions.get_queue(project, TASK, "A").labelled) == bool(heir)

    # A new label of the old name does not inherit the old one's items.
    actions.save_scheme(
        project, saved.with_choices("label", (*saved.choices["label"], Choice("", "mention", "9")))
    )
    actions.label(project, ids[1], "mention", annotator="A")
    assert [label_of(project, one, "A") for one in ids[:2]] == [heir, "mention"]
