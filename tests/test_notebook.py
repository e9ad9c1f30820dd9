"""Data frames, and the SQLite export."""

import re
import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from helpers import DATA, ROOT, marked, mine_posts, needs_data, posix_only, run
from pronoun_studio import actions
from pronoun_studio.actions import ExportOptions, bias, frame, team
from pronoun_studio.actions.projects import names_a_project
from pronoun_studio.runtime.errors import CancelledError, InputError, UnconfirmedError

LINK = "/r/example/comments/abc/a_title/p0/"
HANDLE = "secretlabeller@example.org"


@pytest.fixture
def study(project):
    """One match each that is unanimous, disputed, deleted and unlabelled."""
    first = {"link_id": "t3_abc", "parent_id": "t1_def", "permalink": LINK, "id": "p0"}
    agreed, disputed, gone, _ = mine_posts(
        project,
        first | {"body": "🦊 u/secretname9 knits for Xemself", "created_utc": 1600000000},
        {"body": "'); DROP TABLE gold; -- bunself", "subreddit": "u_secretprofile"},
        {"body": "secretgone faeself", "was_deleted_later": True},
        "secretunlabelled catself",
    )
    for match_id, other in ((agreed, "use"), (disputed, "mention"), (gone, "use")):
        actions.label(project, match_id, "use", annotator="Ana", kind="neo")
        actions.label(project, match_id, other, annotator=HANDLE)
    actions.set_note(project, agreed, "secretnote", annotator="Ana")
    return project


def query(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql).fetchall()


def test_matches_are_as_stored_and_show_no_labels(study):
    matches = frame(study, "matches")
    assert list(matches.id) == actions.match_ids(study)
    assert list(matches.deleted) == [False, False, True, False] and "label" not in matches
    first = matches.iloc[0]
    assert (first.thread_id, first.parent_id) == ("t3_abc", "t1_def") and LINK in first.permalink
    assert (first.type, first.text[first.start : first.end]) == ("xemself", "Xemself")
    assert first.created == pd.Timestamp("2020-09-13 12:26:40Z")
    assert list(matches.created_utc.isna()) == [False, True, True, True]
    shared = frame(study, "matches", mask_names=True, include_deleted=False)
    assert set(re.findall(r"secret\w+", shared.to_csv())) == {"secretunlabelled"}


def test_labels_and_gold_are_as_an_export_has_them(study):
    labels, gold = frame(study, "labels"), frame(study, "gold")
    assert labels[["token", "annotator", "label"]].to_numpy().tolist() == [
        ["Xemself", "Ana", "use"],
        ["Xemself", "Annotator 1", "use"],
        ["bunself", "Ana", "use"],
        ["bunself", "Annotator 1", "mention"],
    ]
    (row,) = gold.itertuples()
    assert (row.label, row.kind, row.basis, row.thread_id) == ("use", "neo", "unanimous", "t3_abc")
    assert row.text[row.start : row.end] == "Xemself"
    assert "secret" not in labels.to_csv() + gold.to_csv()
    whole = frame(study, "gold", mask_names=False, include_deleted=True)
    assert list(whole.text.str.contains("secret")) == [True, True]


@pytest.mark.parametrize("table", ["matches", "labels", "gold"])
def test_an_empty_frame_has_the_columns_and_types_of_a_full_one(study, tmp_path, table):
    with actions.create_project(tmp_path / "new.pronouns") as new:
        empty = frame(new, table)
    assert empty.empty and empty.dtypes.to_dict() == frame(study, table).dtypes.to_dict()
    types = [str(empty[name].dtype) for name in ("start", "created_utc", "created", "deleted")]
    assert types == ["int64", "Int64", "datetime64[s, UTC]", "bool"]


def test_an_unknown_table_or_task_is_refused(study):
    with pytest.raises(InputError, match="Choose from: matches, labels, gold"):
        frame(study, "posts")
    with pytest.raises(actions.StudioError, match="nothing"):
        frame(study, "matches", "nothing")


def test_any_attribute_is_a_column(study, tmp_path):
    actions.add_task(study, "own", ["a", "b"], attributes={"order": ["for", "against"]})
    assert "order" in frame(study, "gold", "own")
    mine_posts(study, "Yes they do", task="own", words=("they",))
    (match_id,) = frame(study, "matches", "own").id
    for name, label, order in (("Ana", "a", "for"), ("Bo", "b", "against")):
        actions.label(study, match_id, label, annotator=name, attributes={"order": order})
    assert list(frame(study, "labels").order.dropna()) == ["for", "against"]
    path = actions.export(study, tmp_path / "gold.db").path
    assert query(path, """SELECT "order" FROM labels WHERE task = 'own'""") == [
        ("for",),
        ("against",),
    ]


def test_agreement_as_frames(study):
    report = actions.agreement(study, "neopronoun")
    measures = report.to_frame()
    (raw,) = measures.query("scope == 'pair' and measure == 'raw_agreement'").itertuples()
    assert (raw.first, raw.n, raw.value) == ("Ana", 3, pytest.approx(2 / 3))
    assert (raw.low, raw.high) == report.pairs[0].raw_agreement.interval
    specific = measures.query("measure == 'specific_agreement'").set_index("label").value
    assert specific["use"] == 0.8 and pd.isna(specific["not-pronoun"])
    confusion = report.to_frame("confusion").set_index("second_label").n
    assert confusion.to_dict() == {"use": 2, "mention": 1}
    (row,) = team.compare_rounds(study).to_frame().itertuples()
    assert (row.labels, row.n, row.kappa) == (6, 3, 0)
    undefined = actions.agreement(study, "it").to_frame()
    assert undefined.value.dtype == float and undefined.value.isna().all()
    assert undefined.reason.notna().all()


def test_the_database_has_keys_and_search_and_no_leak(study, tmp_path):
    result = actions.export(study, path := tmp_path / "gold.sqlite", ExportOptions(splits=(1, 0)))
    assert "has 2 labels in dispute" in result.warnings[0]
    assert query(path, "PRAGMA foreign_key_check") == []
    keys = query(path, """SELECT "from", "table" FROM pragma_foreign_key_list('labels')""")
    assert sorted(keys) == [("gold_id", "gold"), ("post_id", "posts")]
    found = """
        SELECT substr(text, start + 1, "end" - start), label, split, created_utc
        FROM posts JOIN gold ON post_id = posts.id
        WHERE posts.rowid IN (SELECT rowid FROM posts_fts('knit*'))
    """
    assert query(path, found) == [("Xemself", "use", "train", 1600000000)]
    disputed = "SELECT label FROM labels WHERE gold_id IS NULL AND rowid IN (SELECT rowid FROM {})"
    assert query(path, disputed.format("labels_fts('drop')")) == [("use",), ("mention",)]
    # The index stores a word after the letters that it shares with the one before.
    assert query(path, "SELECT * FROM posts_fts('secret*')") == []
    assert not re.findall(b"secret|a_title", path.read_bytes())
    actions.export(study, path, ExportOptions(ids_only=True))
    assert not re.findall(b"knits|emself", path.read_bytes())


def test_the_database_is_read_back(study, tmp_path):
    actions.export(study, tmp_path / "gold.sqlite", ExportOptions(mask_names=False))
    actions.import_files(tmp_path / "new.pronouns", tmp_path / "gold.sqlite")
    same = ["id", "text", "annotator", "label", "kind", "independent_label"]
    with actions.open_project(tmp_path / "new.pronouns") as new:
        assert frame(new, "labels")[same].equals(frame(study, "labels")[same])
        assert list(frame(new, "gold").basis) == ["unanimous"]
    actions.export(study, tmp_path / "ids.sqlite", ExportOptions(ids_only=True))
    filled = actions.rehydrate(
        tmp_path / "ids.sqlite", tmp_path / "study.jsonl", tmp_path / "a.jsonl"
    )
    assert filled.path.read_bytes() == actions.export(study, tmp_path / "b.jsonl").path.read_bytes()


def test_the_database_is_no_project_and_replaces_none(study, tmp_path):
    path = actions.export(study, tmp_path / "gold.sqlite").path
    assert not names_a_project(path)
    with pytest.raises(actions.StudioError, match="not a Pronoun Studio project"):
        actions.open_project(shutil.copy(path, tmp_path / "renamed.pronouns"))
    query(tmp_path / "dump.db", "CREATE TABLE comments (body)")
    for other in (study.path, tmp_path / "dump.db"):
        with pytest.raises(InputError, match="a project or another database"):
            actions.export(study, other, ExportOptions("sqlite"), force=True)
    before = path.read_bytes()
    with pytest.raises(CancelledError):
        actions.export(study, path, cancelled=lambda: True)
    (tmp_path / "gold.sqlite-wal").write_text("edits that are not in the file yet")
    with pytest.raises(UnconfirmedError, match="sqlite-wal"):
        actions.export(study, path)
    assert path.read_bytes() == before


@posix_only
def test_a_full_disk_leaves_no_database(study, tmp_path):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    said = run("export", study.path, tmp_path / "gold.sqlite", code=1, preexec_fn=limit).stderr
    assert "Cannot write" in said and not list(tmp_path.glob("*gold*"))


def test_the_manuals_examples_run(study, monkeypatch):
    monkeypatch.chdir(study.path.parent)
    page = (ROOT / "docs" / "notebook.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["by_year"].to_dict() == {2020: 1}


@needs_data
def test_the_clause_study_and_the_scorer_as_frames():
    study = bias.clause_study(DATA / "ontogum" / "dev" / "GUM_bio_byron.conllu")
    results = study.run(actions.Models())
    printed, (whole,) = results.as_dict(), results.to_frame().itertuples()
    inter = printed["genres"][0]["intersentential"]
    assert (whole.inter_n, whole.inter) == (inter["total"], inter["rate"])
    assert (whole.inter_low, whole.inter_high) == inter["interval"]
    assert list(results.to_frame("filters").n) == list(printed["steps"].values())
    assert results.to_frame("resolver").split.item() == printed["resolver"]["all"]["split"]["rate"]
    assert list(results.to_frame("sentences").text) == [c["text"] for c in printed["critical"]]
    text = marked("a", "[1 Sam ] fed [1 xyr ] cat")
    assert list(actions.score([text], [text]).to_frame().f1) == [1] * 5
