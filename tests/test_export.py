import csv

import pyarrow.parquet
import pytest

from helpers import json_lines, mine_posts
from pronoun_studio import actions
from pronoun_studio.runtime.errors import CancelledError


def read(path):
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pylist()
    if path.suffix == ".jsonl":
        return json_lines(path.read_text(encoding="utf-8"))
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def label_all(project, *posts):
    ids = mine_posts(project, *posts)
    with project.transaction():
        for match_id in ids:
            actions.label(project, match_id, "use", annotator="A")


def test_gold_says_what_it_rests_on_and_disputes_are_counted(project, tmp_path):
    ids = mine_posts(project, "aself bself cself dself eself fself")
    for match_id, labels in zip(
        ids, ("use mention", "use use", "use", "", "use mention"), strict=False
    ):
        for name, label in zip("AB", labels.split(), strict=False):
            actions.label(project, match_id, label, annotator=name)
    actions.adjudicate(project, ids[0], "mention", adjudicator="L", kind="neo", case="reflexive")
    actions.label_type(project, ids[3], "not-pronoun", annotator="A")
    actions.flag_hostile(project, ids[1], annotator="B")
    actions.set_note(project, ids[1], "a private note", annotator="B")

    result = actions.export(
        project, tmp_path / "g.jsonl", actions.ExportOptions(annotator_labels=True)
    )
    rows = read(result.path)
    assert [(row["token"], row["label"], row["basis"]) for row in rows] == [
        ("aself", "mention", "adjudicated"),
        ("bself", "use", "unanimous"),
        ("cself", "use", "single"),
        ("dself", "not-pronoun", "bulk"),
    ]
    assert (rows[0]["kind"], rows[0]["case"]) == ("neo", "reflexive")
    assert rows[0]["labels"] == {"A": "use", "B": "mention"}
    assert [row["hostile"] for row in rows] == [False, True, False, False]
    assert (result.disputed, result.unlabelled) == (1, 1)
    card = result.card.read_text(encoding="utf-8")
    for fact in (
        "1 open dispute",
        "| adjudicated | 1 |",
        "Cohen’s κ, A & B | 0.00",
        "#### mention",
    ):
        assert fact in card
    assert "private note" not in card + result.path.read_text(encoding="utf-8")


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_offsets_hold_in_the_text_as_written(project, tmp_path, suffix):
    label_all(
        project,
        "=1+1 🐸 thanks /u/Secret-Name_1, says 🦊self\nto u/secret\\_two",
        {"body": "@x reddit.com/user/secret3\u2028bunself", "subreddit": "u_secret4", "id": "-5"},
    )
    rows = read(actions.export(project, tmp_path / f"g.{suffix}").path)
    assert [row["text"][int(row["start"]) : int(row["end"])] for row in rows] == [
        "🦊self",
        "bunself",
    ]
    assert "secret" not in str(rows).lower()
    assert "labels" not in rows[0]
    guarded = not any(
        str(cell).startswith(("=", "@", "-")) for row in rows for cell in row.values()
    )
    assert guarded == (suffix == "csv")
    unmasked = actions.export(
        project, tmp_path / f"u.{suffix}", actions.ExportOptions(mask_names=False)
    )
    assert "Secret-Name_1" in read(unmasked.path)[0]["text"]


def test_the_independent_labels_are_those_behind_kappa(project, tmp_path):
    label_all(project, "bunself")
    (match,) = actions.match_ids(project)
    actions.label(project, match, "mention", annotator="B")
    actions.review(project, match, viewer="B")
    actions.label(project, match, "use", annotator="B")
    (row,) = read(
        actions.export(
            project, tmp_path / "g.jsonl", actions.ExportOptions(annotator_labels=True)
        ).path
    )
    assert (row["labels"]["B"], row["independent_labels"]["B"]) == ("use", "mention")


def test_splits_are_seeded_and_keep_a_post_together(project, tmp_path):
    label_all(project, *(f"{number} aself bself" for number in range(300)))

    def splits(seed):
        options = actions.ExportOptions(splits=(60, 20, 20), seed=seed, card=False)
        rows = read(actions.export(project, tmp_path / "g.jsonl", options).path)
        return {(row["post_id"], row["split"]) for row in rows}

    first = splits(1)
    assert len(first) == 300
    assert sum(split == "train" for _, split in first) == pytest.approx(180, abs=25)
    assert {split for _, split in first} == {"train", "dev", "test"}
    assert splits(1) == first != splits(2)


def test_an_empty_export_still_has_its_columns(project, tmp_path):
    actions.export(project, tmp_path / "g.parquet", actions.ExportOptions(annotator_labels=True))
    assert {"label", "basis", "labels"} <= set(
        pyarrow.parquet.read_schema(tmp_path / "g.parquet").names
    )


def test_a_failed_export_leaves_the_old_file(project, tmp_path):
    label_all(project, "bunself")
    (folder := tmp_path / "out").mkdir()
    (target := folder / "g.csv").write_text("old")
    with pytest.raises(CancelledError, match="cancelled"):
        actions.export(project, target, force=True, cancelled=lambda: True)
    assert [(path, path.read_text()) for path in folder.iterdir()] == [(target, "old")]


@pytest.mark.parametrize(
    ("name", "file_format", "message"),
    [
        ("g.doc", None, "jsonl, csv, parquet"),
        ("other", "csv", "is a project"),
        ("no/g.csv", None, "does not exist"),
        ("study.pronouns", "csv", "is a project"),
    ],
)
def test_bad_targets_are_refused(project, tmp_path, name, file_format, message):
    actions.create_project(tmp_path / "other").close()
    with pytest.raises(actions.StudioError, match=message):
        actions.export(project, tmp_path / name, actions.ExportOptions(file_format))


def test_the_card_shows_names_as_text_and_says_who_is_simulated(tmp_path):
    with actions.create_demo(tmp_path / "demo.pronouns") as demo:
        actions.add_annotator(demo, "<img src=x>")
        card = actions.export(demo, tmp_path / "g.csv").card.read_text(encoding="utf-8")
    assert "Sim A (simulated)" in card
    assert "<img" not in card


def test_the_demo_covers_every_kind_and_label(tmp_path):
    with actions.create_demo(tmp_path / "demo.pronouns") as demo:
        for task, aspect in (("neopronoun", "kind"), ("neopronoun", "label"), ("it", "label")):
            found = actions.standing(demo, task)
            given = {gold.label.get(aspect) for gold in found.gold.values()} - {None}
            assert given == set(actions.get_scheme(demo, task).names(aspect))
            assert found.disputed
        assert actions.get_queue(demo, "neopronoun", actions.DEMO_USER).remaining > 50
