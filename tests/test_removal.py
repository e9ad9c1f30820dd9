"""Backups, and removing a post so that nothing brings it back."""

import shutil
from dataclasses import replace

import pytest

from helpers import label_of, marked, mine_posts, run, run_json, tokens, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import annotating, import_files, team
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.backups import KEPT

TEXT = "Zanzibar told me that quokkaself and bunself were both fine, " + "really Zanzibar, " * 400
POST = {"id": "k3x9abc", "body": TEXT}


@pytest.fixture
def ids(project):
    """Two matches in the post that is to go, amid enough others that pages have split."""
    others = [f"Post {number} has bunself." for number in range(300)]
    found = mine_posts(project, *others[:150], POST, *others[150:])
    return found[150:152] + found[:150] + found[152:]


def traces(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".jsonl")
    words = (b"zanzibar", b"quokka", b"k3x9abc")
    return {path.name for path in files if any(w in path.read_bytes().lower() for w in words)}


def test_every_trace_leaves_the_file_and_the_rest_stays(project, ids, tmp_path):
    actions.label(project, ids[2], "mention", annotator="A")
    actions.label(project, ids[0], "use", annotator="A")
    actions.set_note(project, ids[0], "who is Zanzibar?", annotator="A")
    actions.set_note(project, ids[0], "", annotator="A")
    actions.add_match(project, ids[0], 0, 8, annotator="A")
    actions.review(project, ids[0], viewer="B")
    actions.label_type(project, ids[1], "use", annotator="A")
    (text,) = annotating.add_chain_texts(project, annotating.match_document(project, ids[0]))
    annotating.edit_chains(project, text.key, annotator="A").mark(0)
    project.gold_chains.save(marked("respaced", TEXT.replace(",", " ,")))
    assert traces(tmp_path) == {project.path.name}

    before = project.path.read_bytes()
    preview = run_json("remove-post", project.path, ids[0], "--dry-run")
    assert project.path.read_bytes() == before
    done = run_json("remove-post", project.path, ids[0])
    assert done == preview | {"dry_run": False}
    assert [done[key] for key in ("posts", "matches", "labels", "documents")] == [1, 3, 2, 2]
    assert traces(tmp_path) == set()
    assert actions.match_ids(project) == ids[2:]
    assert [label_of(project, one, "A") for one in ids[2:4]] == ["mention", "use"]
    assert actions.undo(project, annotator="A").count == 299
    assert actions.undo(project, annotator="A").match_id == ids[2]
    with pytest.raises(InputError, match="removed at its author"):
        project.gold_chains.save(marked("again", TEXT))


@pytest.mark.parametrize(
    "name",
    [
        *("post id", "k3x9abc", "t1_k3x9abc", "https://redd.it/k3x9abc"),
        "https://www.reddit.com/r/example/comments/zzz111/a_title/k3x9abc/?context=3",
    ],
)
def test_a_post_is_found_by_any_of_its_names(project, name):
    (match_id, *_) = mine_posts(project, POST, {"id": "zzz111", "body": "foxself"})
    name = actions.get_match(project, match_id).post.id if name == "post id" else name
    assert len(team.remove_post(project, name).posts) == 1
    assert tokens(project) == ["foxself"]
    assert team.remove_post(project, name).posts == ()


def test_mining_does_not_bring_back_a_post_or_its_edits(project, tmp_path):
    mine_posts(project, POST, POST | {"body": "An earlier edit with quokkaself."})
    assert len(team.remove_post(project, actions.match_ids(project)[0]).posts) == 2
    versions = (
        POST,
        POST | {"body": "Edit: quokkaself"},
        {"id": "t1_k3x9abc", "body": "Edit 2: quokkaself", "subreddit": ""},
        {"id": "17", "body": TEXT},
    )
    result = actions.mine(project, write_posts(tmp_path / "again.jsonl", *versions, "foxself"))
    assert (result.matches, result.repeats, result.removed) == (1, 0, 6)
    assert traces(tmp_path) == set()


@pytest.mark.parametrize("masks", [True, False])
@pytest.mark.parametrize(
    "text", ["Hi u/someone, quokkaself!", f"u/someone: {TEXT[:32]} was fine by all"]
)
def test_no_export_brings_it_back(project, tmp_path, text, masks):
    gone, _ = mine_posts(project, POST | {"body": text}, "A foxself stays.")
    for one in actions.match_ids(project):
        actions.label(project, one, "use", annotator="A")
        (added,) = annotating.add_chain_texts(project, annotating.match_document(project, one))
        chains = ((actions.Phrase(0, 0), actions.Phrase(1, 1)),)
        project.gold_chains.save(replace(project.gold_chains.document(added), chains=chains))
    (tmp_path / "out").mkdir()
    for name in ("a.jsonl", "b.csv", "c.conll", "d.conllu"):
        options = actions.ExportOptions(mask_names=masks, card=False)
        actions.export(project, tmp_path / "out" / name, options)
    team.remove_post(project, gone)
    for path in (tmp_path / "out").iterdir():
        import_files(project, path)
    assert tokens(project) == ["foxself"]
    assert [project.gold_chains.document(one).text for one in project.gold_chains.texts()] == [
        "A foxself stays."
    ]


def test_the_same_short_words_by_someone_else_stay(project):
    gone, kept = mine_posts(project, "I am foxself.", "I am foxself.")
    team.remove_post(project, gone)
    assert mine_posts(project, *["I am foxself."] * 2) == [kept]
    assert annotating.add_chain_texts(project, annotating.match_document(project, kept))


def test_a_link_to_a_comment_does_not_remove_a_submission_of_that_id(project):
    mine_posts(project, {"id": "t3_k3x9abc", "body": "foxself"})
    with pytest.raises(InputError, match="has no post"):
        team.remove_post(project, "https://reddit.com/r/other/comments/zzz111/a_title/k3x9abc/")


def test_row_numbers_do_not_collide(project, tmp_path):
    for name in ("fox", "bun", "star"):
        (tmp_path / f"{name}.csv").write_text(f"id,text,subreddit\n12345,I am {name}self,example\n")
    actions.mine(project, [tmp_path / "fox.csv", tmp_path / "bun.csv"])
    with pytest.raises(InputError, match="2 different posts"):
        team.remove_post(project, "12345")
    team.remove_post(project, actions.match_ids(project)[0])
    actions.mine(project, sorted(tmp_path.glob("*.csv")))
    assert tokens(project) == ["bunself", "starself"]


def test_a_post_that_is_not_here_yet_can_be_kept_out(project):
    with pytest.raises(InputError, match="has no post"):
        team.remove_post(project, "k3x9abc")
    with pytest.raises(InputError, match="has no post"):
        team.remove_post(project, "12", even_if_absent=True)
    team.remove_post(project, "k3x9abc", even_if_absent=True)
    assert mine_posts(project, POST) == []


def test_a_quotation_that_stays_is_pointed_out(project, ids):
    actions.set_note(project, ids[2], f"Compare: {TEXT[:60]}", annotator="A")
    annotating.add_chain_texts(project, f"A thread. {TEXT[:60]}")
    reply = mine_posts(project, {"id": "reply1", "body": f"> {TEXT[:60]}"})[-1]
    note, text, post = team.remove_post(project, ids[0]).warnings
    assert "a note on another post" in note
    assert "a text for chains" in text
    assert actions.get_match(project, reply).post.id in post


def test_markers_travel_by_merge_in_both_directions(project, ids, tmp_path):
    (tmp_path / "laptop").mkdir()
    with actions.open_project(shutil.copy(project.path, tmp_path / "laptop/a.pronouns")) as laptop:
        mine_posts(laptop, POST | {"body": "Edited: quokkaself"})
        for one in (ids[0], ids[2]):
            actions.label(laptop, one, "use", annotator="A")
        team.remove_post(project, ids[0])
        assert team.merge(project, laptop.path).counts["labels"] == 1
        assert traces(tmp_path) == {"a.pronouns"}

        report = team.merge(laptop, project.path)
        assert report.counts["removed_posts"] == 2
        assert traces(tmp_path) == {path.name for path in report.to_purge} == {report.backup.name}
        team.purge_backups(laptop)
        assert traces(tmp_path) == set()


def test_a_restore_keeps_the_post_out_and_a_purge_keeps_the_backups(project, ids, tmp_path):
    old = team.back_up(project)
    actions.label(project, ids[2], "use", annotator="A")
    team.back_up(project).path.write_text(f"a damaged backup: {TEXT}")
    assert "2 backups may still hold" in run("remove-post", project.path, "k3x9abc").stderr

    run("restore", project.path, old.number)
    assert label_of(project, ids[2], "A") is None
    assert len(traces(tmp_path)) == 2
    assert project.path.name not in traces(tmp_path)
    assert mine_posts(project, POST) == ids[2:]

    listing = run_json("backups", project.path, "--purge")
    assert (listing["purged"], listing["deleted"]) == (1, 1)
    assert traces(tmp_path) == set()
    replaced, purged = team.list_backups(project)
    assert (purged.path, purged.made) == (old.path, old.made)
    team.restore_backup(project, replaced)
    assert label_of(project, ids[2], "A") == "use"


@pytest.mark.parametrize("fate", ["damaged", "gone"])
def test_a_lost_project_is_restored_without_its_removed_posts(project, ids, fate):
    team.back_up(project)
    team.remove_post(project, ids[0])
    project.close()
    project.path.write_bytes(b"\0" * 9000) if fate == "damaged" else project.path.unlink()
    restored = team.restore_backup(project.path, 1)
    assert (restored.replaced and restored.replaced.stat().st_size) == {"damaged": 9000}.get(fate)
    with actions.open_project(project.path) as again:
        assert actions.match_ids(again) == ids[2:]


def test_a_restore_does_not_make_anyone_blind_again(project, ids):
    actions.label(project, ids[0], "use", annotator="B")
    (text,) = annotating.add_chain_texts(project, "Sam left.")
    backup = team.back_up(project)
    actions.review(project, ids[0], viewer="A")
    project.gold_chains.history.reveal(text.id, "A")
    team.restore_backup(project, backup)
    assert not actions.counts_for_agreement(project, actions.get_match(project, ids[0]), "A")
    assert not project.gold_chains.history.is_blind(text.id, "A")


def test_a_purge_reaches_a_backup_that_a_crash_cut_short(project, ids, tmp_path):
    backup = team.back_up(project).path
    backup.with_name(f".{backup.name}.0a1b2c3d.part").write_bytes(backup.read_bytes()[:-4096])
    team.remove_post(project, ids[0])
    assert team.purge_backups(project) == team.Purge(purged=1, deleted=1)
    assert traces(tmp_path) == set()


def test_a_bad_backup_changes_nothing(project, ids, tmp_path):
    pack = team.write_pack(project, "Ann", tmp_path / "ann.pronouns").path
    before = project.path.read_bytes()
    for backup in (7, project.path, project.path.with_suffix(".jsonl"), tmp_path / "absent", pack):
        with pytest.raises(actions.StudioError):
            team.restore_backup(project, backup)
    assert project.path.read_bytes() == before


def test_backups_roll_and_each_reason_keeps_its_own(project):
    assert team.back_up_if_changed(project) is None
    (match_id,) = mine_posts(project, "bunself")
    team.back_up(project)
    for number in range(KEPT + 2):
        actions.set_note(project, match_id, f"note {number}", annotator="A")
        assert team.back_up_if_changed(project)
        assert team.back_up_if_changed(project) is None
    assert [one.number for one in team.list_backups(project)] == [*range(KEPT + 3, 3, -1), 1]


def test_a_post_once_seen_as_deleted_stays_so(project, tmp_path):
    post = actions.get_match(project, mine_posts(project, "bunself")[0])
    backup = team.back_up(project)
    with actions.open_project(shutil.copy(project.path, tmp_path / "b.pronouns")) as other:
        other.corpus.add([replace(post, post=replace(post.post, deleted=True)), post])
        team.merge(project, other.path)
    team.merge(project, backup.path)
    team.restore_backup(project, backup)
    assert actions.get_match(project, mine_posts(project, "bunself")[0]).post.deleted


@pytest.mark.parametrize("absent", [False, True])
@pytest.mark.parametrize(
    "link",
    [
        "https://www.reddit.com/r/other/comments/k3x9abc/a_title/",
        "https://www.reddit.com/r/other/comments/zzz111/comment/k3x9abc/",
        "https://redd.it/k3x9abc",
    ],
)
def test_a_link_spares_another_subreddits_comment_of_that_id(project, link, absent):
    comment = {"id": "k3x9abc", "parent_id": "t3_a", "body": "foxself"}
    own = {"title": "Hi"} if "/comment/" not in link else {"parent_id": "t3_zzz111"}
    meant = {"id": "k3x9abc", "subreddit": "Other", "selftext": "quokkaself"} | own
    mine_posts(project, comment, *[meant] * (not absent))
    if absent:
        with pytest.raises(InputError, match="has no post"):
            team.remove_post(project, link)
    assert len(team.remove_post(project, link, even_if_absent=absent).posts) == (not absent)
    mine_posts(project, comment, meant)
    assert tokens(project) == ["foxself"]


def test_a_purge_that_cannot_write_keeps_the_backup(project):
    gone, _ = mine_posts(project, POST | {"body": "quokkaself"}, "foxself")
    backup = team.back_up(project)
    team.remove_post(project, gone)
    backup.path.chmod(0o444)
    with pytest.raises(actions.StudioError, match="read-only"):
        team.purge_backups(project)
    assert team.count_work(backup.path)["matches"] == 2


def test_a_link_to_a_submission_spares_a_comment_of_that_id_in_its_subreddit(project):
    submission = {"id": "k3x9abc", "title": "quokkaself", "selftext": ""}
    mine_posts(project, submission, {"id": "k3x9abc", "parent_id": "t3_a", "body": "foxself"})
    team.remove_post(project, "https://www.reddit.com/r/example/comments/k3x9abc/a/")
    assert tokens(project) == ["foxself"]


def test_a_short_id_takes_a_posts_edit_but_not_another_files_row(project):
    texts = ("Kit is quokkaself.", "Kit is quokkaself. Edit: really.", "A foxself is here.")
    gone, _ = mine_posts(project, *({"id": "k1", "subreddit": "", "body": one} for one in texts))
    assert len(team.remove_post(project, gone).posts) == 2
    assert (tokens(project), list(project.versions.ties())) == (["foxself"], [])
