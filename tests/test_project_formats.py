"""Every later version must open the project files in cases/projects, and go on working in them."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from project_content import content_of

from helpers import CASES, label_of, mine_posts, tokens, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import annotating, team
from pronoun_studio.store.database import FORMAT
from pronoun_studio.store.merge.validation import validate

KEPT = CASES / "projects"
NEWEST = KEPT / f"format-{FORMAT}.pronouns"
NEW_FORMAT = (
    "A change to store/schema needs a step in store/migrations.py, and a file of the new format "
    "from tests/cases/projects/make.py. Never make a committed file again."
)


@pytest.fixture(params=range(1, FORMAT + 1))
def kept(request):
    return KEPT / f"format-{request.param}.pronouns"


@pytest.fixture
def old(kept, tmp_path):
    with actions.open_project(shutil.copyfile(kept, tmp_path / kept.name)) as opened:
        yield opened


def rows(path, sql):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        return database.execute(sql).fetchall()


def schema(path):
    """Each statement's words, without comments."""
    statements = rows(path, "SELECT name, sql FROM sqlite_schema WHERE sql NOT NULL")
    return {name: re.findall(r"\w+|\S", re.sub(r"--.*", "", sql)) for name, sql in statements}


def ids_by_token(project):
    return {match.token: match.id for match in actions.list_matches(project)}


def test_the_schema_changes_only_with_the_format_version(project):
    assert NEWEST.exists(), NEW_FORMAT
    assert schema(project.path) == schema(NEWEST), NEW_FORMAT


def test_an_upgraded_file_has_the_tables_of_a_new_one(old, project):
    sql = """
        SELECT s.type, s.name, c.name, c.type, c.pk, c."notnull"
        FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c
    """
    assert set(rows(old.path, sql)) == set(rows(project.path, sql))


def test_the_newest_file_uses_every_table():
    tables = rows(NEWEST, "SELECT name FROM sqlite_schema WHERE type = 'table'")
    unused = [name for (name,) in tables if not rows(NEWEST, f"SELECT 1 FROM {name}")]
    assert unused == ["handed_out"]  # which only a pack has


def test_all_of_its_content_is_there(old, kept):
    validate(old)
    assert content_of(old) == json.loads(kept.with_suffix(".json").read_bytes())


def test_its_undo_lists_go_on(old):
    ids = ids_by_token(old)
    actions.redo(old, annotator="Sim A")
    assert label_of(old, ids["fernself"], "Sim A") == "talked about"
    for _ in range(2):
        actions.undo(old, annotator="Sim A")
    assert label_of(old, ids["mothself"], "Sim A") is None
    actions.redo_roster(old)
    assert actions.get_person(old, "Rin").note == "Taken back."
    (text,) = (text for text in annotating.list_chain_texts(old) if text.post_id)
    editor = annotating.edit_chains(old, text.id, annotator="Sim A")
    editor.redo()
    assert [editor.document.text_of(chain[0]) for chain in editor.marked.chains] == [
        "Rin",
        "the kettle",
    ]


def test_mining_knows_its_posts_and_those_that_were_removed(old, tmp_path):
    before = tokens(old)
    posts = (
        {"id": "p0", "body": "Rin fixed the kettle xemself, and it works."},
        {"id": "p4", "body": "Please forget that I wrote catself."},
        "Zo did it zomself.",
    )
    result = actions.mine(old, write_posts(tmp_path / "more.jsonl", *posts))
    assert (result.repeats, result.removed) == (1, 1)
    assert tokens(old) == [*before, "Zo", "zomself"]


def test_its_unfinished_mining_can_be_read(old):
    keys, draws = zip(*rows(old.path, "SELECT key, draw FROM mined_parts"), strict=True)
    assert [report.has_posts for report in old.checkpoints.finished(keys).values()] == [True] * 2
    ((_, _, match),) = old.checkpoints.candidates(max(draws))
    assert match.post.text == "Give it x."


def test_it_is_packed_labelled_merged_and_exported(old, tmp_path):
    owl = ids_by_token(old)["owlself"]
    pack = team.write_pack(old, "Sim B", tmp_path / "pack.pronouns")
    with actions.open_project(pack.path) as away:
        actions.label(away, owl, "talked about", annotator="Sim B")
    team.merge(old, pack.path)
    annotating.settle_all(old, "under way", "right", adjudicator="Sim C")
    gold = actions.export(old, tmp_path / "gold.jsonl").path.read_bytes().splitlines()
    (row,) = (row for row in map(json.loads, gold) if row["id"] == owl)
    assert (row["label"], row["basis"]) == ("talked about", "unanimous")
    chains = actions.read_documents(actions.export(old, tmp_path / "gold.conllu").path)
    assert sorted(document.key for document in chains) == ["imported", "settled", "under way"]
    validate(old)


def test_it_merges_into_a_new_project_and_stays_as_it_was(kept, old, project, tmp_path):
    mine_posts(project, "elkself")
    sent = shutil.copyfile(kept, tmp_path / "sent.pronouns")
    team.merge(project, sent, keep_scheme=True)
    assert set(tokens(project)) == {"elkself", *tokens(old)}
    assert label_of(project, ids_by_token(old)["xemself"], "Sim A") == "use · neo · reflexive"
    assert sent.read_bytes() == kept.read_bytes()


@pytest.fixture
def doubled(tmp_path):
    return shutil.copyfile(KEPT / "format-1-doubles.pronouns", tmp_path / "doubles.pronouns")


def labels(project):
    found = actions.standing(project, "neopronoun").labels
    return {
        match.token: {name: one.label for name, one in found.get(match.id, {}).items()}
        for match in actions.list_matches(project)
    }


JOINED = {
    "mothself": {"Sim A": "use", "Sim B": "mention"},
    "fernself": {"Sim B": "use"},
    "kiteself": {"Sim A": "mention"},  # and not the later bulk label of its double
    "reedself": {"Sim A": "use"},
    "wrenself": {},
    "owlself": {"Sim A": "use"},
}


def test_the_doubles_and_spellings_of_format_1_are_joined_with_all_their_labels(doubled, tmp_path):
    before = doubled.read_bytes()
    with actions.open_project(doubled) as project:
        assert (labels(project), actions.count_matches(project)) == (JOINED, 6)
        assert actions.agreement(project).pairs[0].counts == {("use", "mention"): 1}
        result = actions.export(project, tmp_path / "gold.jsonl")
        assert (result.items, result.disputed, result.deleted) == (3, 1, 1)
        assert actions.undo(project, annotator="Sim A").count == 1
        assert labels(project)["reedself"] == {}
        project.history.digest()
        assert labels(project)["reedself"] == {}
        actions.redo(project, annotator="Sim A")
        team.merge(project, KEPT / "format-1-doubles-pack.pronouns")
        assert labels(project) == JOINED | {"wrenself": {"Sim B": "mention"}}
        validate(project)
    (original := tmp_path / "before.pronouns").write_bytes(before)
    assert rows(doubled.with_name(f"{doubled.name}.format-1.backup"), "SELECT * FROM entries") == (
        rows(original, "SELECT * FROM entries")
    )


def test_a_backup_of_format_1_is_restored_and_purged(doubled):
    backup = doubled.with_name(f"{doubled.name}.format-1.backup")
    with actions.open_project(doubled) as project:
        actions.label(project, ids_by_token(project)["wrenself"], "use", annotator="Sim A")
        assert team.count_work(backup)["matches"] == 11
        team.restore_backup(project, backup)
        assert labels(project) == JOINED
        assert len(team.remove_post(project, "kmothz").posts) == 2
        assert team.purge_backups(project).deleted == 0
    assert (b"mothself" in backup.read_bytes(), rows(backup, "PRAGMA user_version")) == (
        False,
        [(1,)],
    )


def test_a_read_only_file_of_format_1_opens_and_stays_as_it_was(doubled, tmp_path):
    before = doubled.read_bytes()
    doubled.chmod(0o444)
    with actions.open_project(doubled) as project, actions.Project(doubled) as other_thread:
        assert labels(project) == labels(other_thread) == JOINED
        with pytest.raises(actions.StudioError, match="read-only"):
            actions.label(project, ids_by_token(project)["wrenself"], "use", annotator="Sim A")
    assert (list(tmp_path.iterdir()), doubled.read_bytes()) == ([doubled], before)
