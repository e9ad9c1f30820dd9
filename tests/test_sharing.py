"""Data sets for others: Hugging Face folders, ids without text, deleted posts, and the report."""

import gzip
import json
import re
import subprocess
import sys

import pytest
import spacy  # noqa: F401  (once it is loaded, a DocBin needs no child process)

from helpers import DATA, json_lines, marked, mine_posts, needs_data, run, run_json, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import ExportOptions, import_files, rehydrate, team
from pronoun_studio.formats.fields import Columns, layout_of
from pronoun_studio.formats.registry import FORMATS, writable

GONE = {"_meta": {"removal_type": "deleted", "was_deleted_later": True}}
LOAD = """
import datasets, json, sys
loaded = [datasets.load_dataset(sys.argv[1], name) for name in (None, "it", "chains")]
print(json.dumps([{split: rows.to_list() for split, rows in one.items()} for one in loaded]))
"""


def label_all(project):
    with project.transaction():
        for match in actions.list_matches(project):
            name = "nominal" if match.task == "it" else "use"
            actions.label(project, match.id, name, annotator="A")


def test_datasets_opens_the_folder(project, tmp_path, monkeypatch):
    mine_posts(project, *(f"{n} 🐸 it is bunself" for n in range(30)), finders=("reflexives", "it"))
    label_all(project)
    actions.import_chains(project, [marked("tale", "[1 Sam ] left . / [1 Xe ] ran .")])
    folder = tmp_path / "pronouns: a set"
    options = ExportOptions("huggingface", annotator_labels=True, splits=(60, 20, 20))
    result = actions.export(project, folder, options)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    child = subprocess.run([sys.executable, "-c", LOAD, folder], capture_output=True, check=False)
    assert child.returncode == 0, child.stderr.decode()
    both, its, chains = json.loads(child.stdout)
    assert {split: len(rows) for split, rows in both.items()} == {
        split.replace("dev", "validation"): count for split, count in result.by_split.items()
    }
    assert {row["text"][row["start"] : row["end"]] for row in both["train"]} == {"it", "bunself"}
    assert its["test"][0]["labels"] == [{"annotator": "A", "value": "nominal"}]
    assert [row["clusters"] for rows in chains.values() for row in rows] == [[[[0, 0], [3, 3]]]]
    assert "### Agreement" in result.card.read_text(encoding="utf-8")


def test_a_folder_is_replaced_only_as_far_as_it_is_an_export(project, tmp_path):
    folder, options = tmp_path / "set", ExportOptions("hf")
    with pytest.raises(actions.StudioError, match="no gold yet"):
        actions.export(project, folder, options)
    mine_posts(project, *(f"{n} bunself" for n in range(20)))
    label_all(project)
    with pytest.raises(actions.StudioError, match="cancelled"):
        actions.export(project, folder, options, cancelled=folder.exists)
    assert not folder.exists()

    actions.export(project, folder, ExportOptions("hf", splits=(50, 50)))
    (folder / "LICENSE").write_text("mine")
    actions.export(project, folder, options)
    files = {path.name for path in folder.rglob("*") if path.is_file()}
    assert files == {"LICENSE", "README.md", "train.parquet"}
    (folder / "README.md").write_text("My own card")
    with pytest.raises(actions.StudioError, match=r"README\.md already exists"):
        actions.export(project, folder, options)


@pytest.mark.parametrize("name", ["a.ids.jsonl", "a.csv", "a.parquet", "huggingface"])
def test_ids_and_a_dump_give_the_gold_again(project, tmp_path, name):
    mine_posts(project, "🐸 secret u/someone said 🦊self", {"body": "=secret bunself", "id": "-1"})
    label_all(project)
    form = None if "." in name else name
    options = ExportOptions(form, annotator_labels=True, ids_only=True)
    shared = actions.export(project, tmp_path / name, options)
    if shared.path.suffix in (".jsonl", ".csv"):
        assert not re.search("secret|self", shared.path.read_text(encoding="utf-8"))
    assert "rehydrate" in shared.card.read_text(encoding="utf-8")
    filled = rehydrate(shared.path, [project.path.with_suffix(".jsonl")], tmp_path / "filled.jsonl")
    whole = actions.export(project, tmp_path / "gold.jsonl", ExportOptions(annotator_labels=True))
    assert filled.path.read_bytes() == whole.path.read_bytes()


def test_posts_that_are_missing_edited_or_deleted_are_reported(project, tmp_path):
    mine_posts(project, *(f"{letter}self" for letter in "abcde"))
    label_all(project)
    ids = actions.export(project, tmp_path / "gold.ids.jsonl").path
    filler = [{"id": f"x{n}", "body": "filler " * 100} for n in range(1000)]  # past one block
    later = ["aself", "bself (edit)", "[deleted]", {"body": "dself"} | GONE]
    later = [{"id": f"p{n}"} | (p if n == 3 else {"body": p}) for n, p in enumerate(later)]
    dump, out = write_posts(tmp_path / "later.jsonl", *filler, *later), tmp_path / "out.jsonl"
    result = run_json("rehydrate", ids, dump, "--out", out)
    assert result["posts"] == {
        "missing": ["p4"],
        "edited": ["p1"],
        "deleted": ["p2", "p3"],
        "removed": [],
    }
    assert [row["token"] for row in json_lines(out.read_text())] == ["aself"]
    rehydrate(ids, str(dump), out, include_deleted=True)  # one path stands for a list
    assert [row["deleted"] for row in json_lines(out.read_text())] == [False, True]

    (cut := tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(dump.read_bytes())[:-40])
    assert "cut off" in run("rehydrate", ids, cut, "--out", out, code=3).stderr
    with pytest.raises(actions.StudioError, match="one of the inputs"):
        rehydrate(ids, [dump], dump)
    with pytest.raises(actions.StudioError, match=r"later.jsonl, line 1: .* needs “post_id”"):
        rehydrate(dump, [dump], out)


def test_a_later_dump_shows_that_a_post_on_a_profile_was_deleted(project, tmp_path):
    post = {"id": "a", "body": "bunself", "subreddit": "u_kit"}
    mine_posts(project, post)
    label_all(project)
    ids = actions.export(project, tmp_path / "gold.ids.jsonl").path
    dump = write_posts(tmp_path / "both.jsonl", post, post | {"body": "[deleted]"})
    assert rehydrate(ids, [dump], tmp_path / "out.jsonl").left_out == {"deleted": 1}


@pytest.mark.parametrize(
    ("marks", "deleted"),
    [
        (GONE, True),
        ({"_meta": str(GONE["_meta"])}, True),
        ({"_meta.was_deleted_later": "True"}, True),
        ({"removed_by_category": "deleted"}, True),
        ({"was_deleted_later": "FALSE", "removed_by_category": None}, False),
        ({"_meta": {"was_initially_deleted": True}, "removed_by_category": "moderator"}, False),
        ({"_meta": {"is_edited": True}}, False),
    ],
)
def test_how_dumps_mark_a_deleted_post(marks, deleted):
    record = {"id": "a", "body": "text"} | marks
    assert layout_of(tuple(record), Columns()).post(record).deleted is deleted


@needs_data
def test_arctic_shifts_own_marks(project):
    dumps = list((DATA / "reddit" / "pushshift").glob("recent_*.json"))
    records = [json.loads(line) for dump in dumps for line in dump.read_bytes().splitlines()]
    posts = [layout_of(tuple(record), Columns()).post(record) for record in records]
    flagged = [post for post in posts if post.deleted and "[" not in post.text[-9:]]
    assert (len(flagged), sum(post.deleted for post in posts)) == (3, 8)


@pytest.mark.parametrize("name", [form.name for form in writable()])
def test_deleted_posts_stay_out_of_every_export_unless_asked_for(project, tmp_path, name):
    ids = mine_posts(project, "keptself", {"body": "goneself"} | GONE)
    label_all(project)
    for match in actions.get_matches(project, ids):
        project.gold_chains.save(marked(match.token, f"[1 {match.token} ]"), post_id=match.post.id)

    def holds_both(**options):
        path = tmp_path / f"{len(options)}{FORMATS[name].suffix}"
        result = actions.export(project, path, ExportOptions(name, **options))
        assert bool(result.deleted) != bool(options)
        if name == "report":
            return "goneself" in path.read_text(encoding="utf-8")
        if name == "ids":
            return ids[1] in path.read_text()
        back = import_files(project, path, dry_run=True)
        return (back.chains or back.labels).unchanged == 2

    assert not holds_both()
    assert holds_both(include_deleted=True)


def test_a_removed_post_comes_back_by_no_import(project, tmp_path):
    ids = mine_posts(project, {"body": "u/kit says bunself", "id": "abc123"}, "catself")
    label_all(project)
    table = actions.export(project, tmp_path / "a.xlsx").path
    shared = actions.export(project, tmp_path / "a.ids.jsonl").path
    team.remove_post(project, actions.get_match(project, ids[0]).post.id)
    assert "removed" in import_files(project, table).warnings[0]
    assert actions.match_ids(project) == ids[1:]
    dump = project.path.with_suffix(".jsonl")
    assert rehydrate(shared, [dump], tmp_path / "b.jsonl", project=project).left_out == {
        "removed": 1
    }


def test_an_option_that_a_format_would_ignore_is_refused(project, tmp_path):
    with pytest.raises(actions.StudioError, match=r"no option for ids only.*jsonl"):
        actions.export(project, tmp_path / "a.json", ExportOptions(ids_only=True))


def test_the_report_stands_alone_and_shows_users_text_as_text(project, tmp_path):
    ids = mine_posts(project, {"body": "a whisper with aself bself cself", "subreddit": "<b>r"})
    team.start_round(project, "pilot")
    for name, given in (("<script>", "use use mention"), ("B", "use mention mention")):
        for match_id, label in zip(ids, given.split(), strict=True):
            actions.label(project, match_id, label, annotator=name)
        actions.import_chains(project, [marked("tale", "[1 Sam ] [1 xe ]")], annotator=name)
    page = actions.export(project, tmp_path / "report.html").path.read_text(encoding="utf-8")
    assert not re.search(r"<script|<b>|<link|a whisper|(?:src|srcset|href)=\"(?!data:|#)", page)
    words = " ".join(re.sub("<[^>]*>", " ", page).split())
    for fact in ("Open disputes 1", "&amp; B 0.40", "pilot (current)", "B 1 2 1.000 1.000"):
        assert fact in words
    assert page.count("<img") == 3
