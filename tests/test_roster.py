"""A project's sets and people."""

import json
from dataclasses import replace

import pytest

from helpers import mine_posts, tokens
from pronoun_studio import actions
from pronoun_studio.actions import Entry, PronounSet, read_set
from pronoun_studio.pronouns.sets import shipped_sets
from pronoun_studio.runtime.errors import InputError, ProjectError, UnansweredError

QE = PronounSet.of(["qe", "qem", "qir", "qirs", "qemself"])


def state(project):
    return actions.list_people(project), actions.list_sets(project)


def summaries(project):
    return {person.name: person.summary for person in actions.list_people(project)}


def written(folder, value):
    (folder / "people.json").write_text(json.dumps(value))
    return folder / "people.json"


def test_known_sets_are_the_shipped_the_own_and_the_stated(project):
    actions.add_set(project, QE)
    actions.add_person(project, "Kim", "she, qe, moth/mothself")
    assert actions.known_sets(None) == shipped_sets()
    assert actions.known_sets(project) == (*shipped_sets(), QE, PronounSet.from_stem("moth"))


def test_an_own_set_can_change_how_a_shipped_one_agrees(project):
    plural = replace(read_set("ey"), plural=True)
    actions.add_set(project, plural)
    actions.add_person(project, "Kim", "ey/em")
    assert actions.preview(actions.get_person(project, "kim")).text.startswith("Ey are here")
    actions.remove_set(project, plural)
    assert actions.known_sets(project) == shipped_sets()


@pytest.mark.parametrize("padding", [0, 30_000], ids=["parsed whole", "scanned as bytes"])
def test_a_new_set_is_mined_at_once(project, padding, as_large):
    posts = [
        "Qe lost qir hat.",
        "Žo left, and I saw žom.",
        *["nothing to see in this post"] * padding,
    ]
    assert mine_posts(project, *posts) == []
    actions.add_set(project, QE)
    actions.add_set(project, PronounSet.of(["a(", "b*", "[c", "d\\", "🐙" * 60]))
    actions.add_person(project, "Kim", "žo/žom/žor/žors/žomself")
    mine_posts(project, *posts)
    assert tokens(project) == ["Qe", "qir", "Žo", "žom"]


def test_every_change_is_undone_and_redone_apart_from_labels(project):
    (match_id,) = mine_posts(project, "mothself")
    actions.label(project, match_id, "use", annotator="A", kind="nounself")
    changes = [
        lambda: actions.add_set(project, QE),
        lambda: actions.add_person(project, ["Kim", "K"], "qe at work, they"),
        lambda: actions.edit_set(project, QE, replace(QE, reflexive="qirself", plural=True)),
        lambda: actions.edit_person(project, "K", names="Kit"),
        lambda: actions.set_from_match(project, match_id, annotator="A"),
        lambda: actions.remove_person(project, "Kit"),
        lambda: actions.remove_set(project, read_set("qe", project=project)),
    ]
    states = [state(project)]
    for change in changes:
        change()
        states.append(state(project))
    assert states[3][0][0].sets[0].reflexive == "qirself"
    for expected in states[-2::-1]:
        actions.undo_roster(project)
        assert state(project) == expected
    assert actions.undo_roster(project) is None
    assert actions.undo_and_redo(project, annotator="A")[0].startswith("Label")
    for expected in states[1:4]:
        actions.redo_roster(project)
        assert state(project) == expected
    assert not actions.edit_person(project, "Kim").changed
    assert actions.roster_undo_and_redo(project) == ("Edit the set qe/qem for 1 person", "Edit Kit")
    actions.add_person(project, "Lee")
    assert actions.redo_roster(project) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: actions.add_set(p, QE), "already"),
        (lambda p: actions.add_set(p, read_set("xe/xem")), "shipped"),
        (lambda p: actions.edit_set(p, read_set("she"), QE), "shipped"),
        (lambda p: actions.edit_set(p, QE, read_set("she")), "already"),
        (lambda p: actions.remove_set(p, QE), "stated by Kim"),
        (lambda p: actions.remove_set(p, PronounSet.from_stem("moth")), "has no set"),
        (lambda p: actions.add_person(p, " "), "needs a name"),
        (lambda p: actions.add_person(p, "x" * 51), "needs a name"),
        (lambda p: actions.remove_person(p, "Lee"), "nobody"),
        (lambda p: actions.remove_person(p, "Kim"), "2 people"),
        (lambda p: actions.export_people(p, p.path), "is a project"),
        (lambda p: actions.import_people(p, p.path), "is a project"),
    ],
)
def test_a_refusal_changes_nothing(project, change, message):
    actions.add_set(project, QE)
    actions.add_person(project, "Kim", "qe")
    actions.add_person(project, "Kim")
    before = state(project)
    with pytest.raises(InputError, match=message):
        change(project)
    assert state(project) == before


def test_ambiguous_text_is_not_saved_for_a_person(project):
    with pytest.raises(UnansweredError, match="ze/hir"):
        actions.add_person(project, "Kim", "ze")
    assert actions.list_people(project) == []


def test_a_read_only_project_is_read_but_not_changed(project):
    actions.add_person(project, "Kim")
    project.path.chmod(0o444)
    with pytest.raises(ProjectError, match="read-only"):
        actions.remove_person(project, "Kim")
    assert summaries(project) == {"Kim": "not stated"}


def test_people_and_sets_go_out_to_a_file_and_back(project, tmp_path):
    with actions.create_demo(tmp_path / "demo.pronouns") as demo:
        assert actions.undo_roster(demo) is None
        assert all("Invented" in person.note for person in actions.list_people(demo))
        actions.add_set(demo, replace(QE, plural=True))
        actions.add_person(demo, "Kim", [Entry("set", QE, privacy=2), Entry("custom", display="?")])
        with pytest.raises(InputError, match="private pronouns"):
            actions.export_people(demo, tmp_path / "out.json")
        assert not (tmp_path / "out.json").exists()
        count = actions.export_people(demo, tmp_path / "out.json", public=False)
        result = actions.import_people(project, tmp_path / "out.json")
        assert state(project) == state(demo)
    assert (result.added, result.sets) == (count, 1)
    again = actions.import_people(project, tmp_path / "out.json")
    assert (again.unchanged, again.step.changed) == (count, False)
    actions.undo_roster(project)
    assert (actions.list_people(project), actions.known_sets(project)) == ([], shipped_sets())


def test_an_import_updates_by_id_and_keeps_doubtful_text_as_typed(project, tmp_path):
    compact = {
        "sub": "he",
        "obj": "him",
        "p_a": "his",
        "p_pn": "his",
        "ref": "himself",
        "exc": True,
    }
    people = [
        {"id": 7, "name": "Kim", "pronouns": "she"},
        {"name": "Lee", "pronouns": "ze, not she"},
        {"names": ["Max"], "pronouns": [{"type": "any"}, compact]},
        {"name": "John", "pronouns": None},
    ]
    assert "Lee" in actions.import_people(project, written(tmp_path, people)).warnings[0]
    people[0]["pronouns"] = "they"
    result = actions.import_people(project, written(tmp_path, people))
    assert (result.added, result.updated, result.unchanged) == (0, 1, 3)
    assert summaries(project) == {
        "Kim": "they/them",
        "Lee": "ze, not she (not confirmed)",
        "Max": "Any pronouns, he/him (refused)",
        "John": "not stated",
    }


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("Kim", "JSON object"),
        ({"pronouns": "she"}, "needs a name"),
        ({"names": [1]}, "“names”"),
        ({"name": "B", "pronoun": "she"}, "“pronoun” is not a key"),
        ({"name": "B", "id": 1}, "has the id"),
        ({"name": "B", "id": []}, "“id”"),
        ({"name": "B", "pronouns": 3}, "must be a list"),
        ({"name": "B", "pronouns": [{"subjective": "she"}]}, "lacks objective"),
        ({"name": "B", "pronouns": [{"type": "any", "exclued": True}]}, "“exclued”"),
        ({"name": "B", "pronouns": [{"type": "any", "exclude": "no"}]}, "true or false"),
        ({"name": "B", "pronouns": [{"type": "any", "since": "01/02/2020"}]}, "not a date"),
    ],
)
def test_a_bad_file_is_refused_whole_and_says_where(project, tmp_path, bad, message):
    with pytest.raises(InputError, match=f"people.json .*Person 2: .*{message}"):
        actions.import_people(project, written(tmp_path, [{"id": 1, "name": "A"}, bad]))
    assert actions.list_people(project) == []


def test_people_stay_out_of_a_gold_export_unless_asked_for(project, tmp_path):
    entries = [Entry("set", read_set("they")), Entry("set", QE, privacy=1)]
    actions.add_set(project, QE)
    actions.add_person(project, "Kim", entries, note="met at a clinic")
    out = tmp_path / "out"
    out.mkdir()
    actions.export(project, out / "g.jsonl")
    assert not any("Kim" in path.read_text(encoding="utf-8") for path in out.iterdir())
    result = actions.export(project, out / "g.jsonl", actions.ExportOptions(people=True))
    text = result.people.read_text(encoding="utf-8")
    assert result.people.name == "g.jsonl.people.json"
    assert [word in text for word in ("Kim", "theirs", "qem", "clinic")] == [
        True,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("post", "label", "forms", "kind"),
    [
        ("I use moth/mothself", None, "moth/moth/moths/moths/mothself", "nounself"),
        ("7/7self", None, "7/7/7s/7s/7self", "numberself"),
        ("she/🐙/🐙self", None, "🐙/🐙/🐙s/🐙s/🐙self", "emojiself"),
        ("zo/zom/zor/zors/zomself", None, "zo/zom/zor/zors/zomself", "neo"),
        ("by mothself", {}, "moth/moth/moths/moths/mothself", "nounself"),
        ("by 2/5self", {}, "2/5/2/5/2/5s/2/5s/2/5self", "numberself"),
        ("Mothself!", {"kind": "nounself"}, "moth/moth/moths/moths/mothself", "nounself"),
        ("by Wrenself", {"kind": "nameself"}, "Wren/Wren/Wrens/Wrens/Wrenself", "nameself"),
        ("Wren/Wrenself", {"kind": "nameself"}, "Wren/Wren/Wrens/Wrens/Wrenself", "nameself"),
    ],
)
def test_a_match_becomes_a_set_that_lists_it(project, post, label, forms, kind):
    match_id = mine_posts(project, post, "xe/xem")[0]
    if label is not None:
        actions.label(project, match_id, "use", annotator="A", **label)
    (made,) = actions.set_from_match(project, match_id, annotator="A").sets
    assert (str(made), made.kind) == (forms, kind)
    assert match_id in actions.match_ids_of_set(project, made)
    assert actions.match_ids(project)[-1] not in actions.match_ids_of_set(project, made)
    assert not actions.set_from_match(project, match_id, annotator="A").changed


@pytest.mark.parametrize(
    ("post", "label", "message"),
    [
        ("by mothself", None, "not labelled"),
        ("moth/mothself", ("not-pronoun", None), "makes no set"),
        ("by zomself", ("use", "neo"), "does not settle"),
        ("by Wrenself", ("use", None), "does not settle"),
        ("my pronouns are zo/zom", None, "does not settle"),
        ("Wren/Wrenself", None, "a name"),
    ],
)
def test_a_match_that_settles_no_set_makes_none_whatever_others_labelled(
    project, post, label, message
):
    match_id = mine_posts(project, post)[0]
    actions.label(project, match_id, "use", annotator="Other", kind="nounself")
    if label:
        actions.label(project, match_id, label[0], annotator="A", kind=label[1])
    with pytest.raises(InputError, match=message):
        actions.set_from_match(project, match_id, annotator="A")
    assert actions.known_sets(project) == shipped_sets()
    assert actions.counts_for_agreement(project, actions.get_match(project, match_id), "A")


def test_a_set_lists_its_own_declarations_only(project):
    ids = mine_posts(project, "ze/hir", "ze/zir", "she/they/ze/hir", "by hirself")
    assert actions.match_ids_of_set(project, read_set("ze/hir")) == [ids[0], ids[2], ids[3]]


def test_one_persons_variant_leaves_a_standard_set_plain(project):
    actions.add_set(project, PronounSet.of(["he", "hem", "hes", "hes", "hemself"]))
    actions.add_person(project, "Kim", "he")
    actions.add_person(project, "Lee", "he/hem")
    assert summaries(project) == {"Kim": "he/him", "Lee": "he/hem"}


def test_importing_a_public_file_takes_nothing_private_away(project, tmp_path):
    public, private = actions.parse_pronouns("she/her, xe/xem").entries
    actions.add_person(project, "Briar", [public, replace(private, privacy=1)], note="Not out.")
    before = actions.get_person(project, "Briar")
    actions.export_people(project, path := tmp_path / "people.json", public=True)
    assert actions.import_people(project, path).unchanged == 1
    path.write_text(path.read_text().replace("Briar", "Bri"))
    actions.import_people(project, path)
    assert actions.list_people(project) == [replace(before, names=("Bri",))]


def test_a_row_number_does_not_turn_one_person_into_another(project, tmp_path):
    (path := tmp_path / "people.json").write_text('{"id": 1, "name": "Briar"}')
    actions.import_people(project, path)
    path.write_text('{"id": 1, "name": "Cass"}')
    with pytest.raises(InputError, match="but Briar’s in the project"):
        actions.import_people(project, path)
