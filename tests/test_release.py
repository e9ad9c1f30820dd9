"""What a release can hold: excerpts, pseudonyms, provenance, one round, and chains without text."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import pyarrow.parquet
import pytest

from helpers import json_lines, marked, mine_posts, run, run_json
from pronoun_studio import actions
from pronoun_studio.actions import ExportOptions, checks, team
from pronoun_studio.domain.records import Span
from pronoun_studio.english.excerpts import surroundings
from pronoun_studio.formats.registry import choose_format
from pronoun_studio.runtime.errors import InputError

POST = (
    "SECRET thanks to u/kit_99. =🐸 Then **bunself** met kit_99, e.g. at noon! More SECRET.\n\n"
    "So faeself left. SECRET between. So faeself left. I use xe / xem pronouns. SECRET end"
)


def read(path):
    if path.suffix == ".jsonl":
        return json_lines(path.read_text(encoding="utf-8"))
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def exported(project, name, **options):
    return actions.export(project, project.path.with_name(name), ExportOptions(**options))


def labels_of(project):
    labels = actions.standing(project, "neopronoun").labels
    return {i: {name: each.label for name, each in own.items()} for i, own in labels.items()}


@pytest.fixture
def labelled(project):
    ids = mine_posts(project, {"id": "t1_abcde", "body": POST})
    for match_id, label in zip(ids, ("use", "mention", "not-pronoun", "mention"), strict=True):
        actions.label(project, match_id, label, annotator="Ash")
    return project


@pytest.mark.parametrize(
    ("text", "context", "kept"),
    [
        ("a b (<xe>), c d", 1, "b (xe), c"),
        ("a b <xe> c d", 0, "xe"),
        ('One. "Ask Mx. Lee if <xe> came." Two', "sentence", '"Ask Mx. Lee if xe came."'),
        ("**One.** Then <xe. Xem> too? Two.", "sentence", "Then xe. Xem too?"),
        ("Title\n\n- a <xe>\nwrapped\n- b", "sentence", "- a xe\nwrapped"),
        ("一。二<xe>三。四", "sentence", "二xe三。"),
        ("a " * 99 + "<xe>" + " b" * 99, "sentence", "a " * 50 + "xe" + " b" * 50),
        ("字" * 999 + "<xe>", 1, "字" * 80 + "xe"),
    ],
)
def test_what_surrounds_a_match(text, context, kept):
    plain, span = re.sub("[<>]", "", text), Span(text.index("<"), text.index(">") - 1)
    assert plain[slice(*surroundings(plain, span, context))] == kept


def test_an_excerpt_is_cut_from_the_masked_post(labelled):
    rows = read(exported(labelled, "a.jsonl", context="sentence").path)
    assert [row["text"] for row in rows] == [
        "=🐸 Then **bunself** met [user], e.g. at noon!",
        "So faeself left.",
        "So faeself left.",
        "I use xe / xem pronouns.",
    ]
    for row, whole in zip(rows, read(exported(labelled, "b.jsonl").path), strict=True):
        assert row["text"][row["start"] : row["end"]] == row["token"] == whole["token"]
        assert row["excerpt_start"] + row["start"] == whole["start"]


@pytest.mark.parametrize(
    "name", ["csv", "sqlite", "huggingface", "label-studio", "doccano", "prodigy", "wide-xlsx"]
)
def test_excerpts_hold_nothing_else_and_come_back_to_their_own_words(labelled, tmp_path, name):
    actions.import_chains(labelled, [marked("tale", "[1 SECRET ] left")])
    form = choose_format(tmp_path, name)
    whose = {"annotator": "Ash"} if form.holds == "labels" else {"annotator_labels": True}
    (folder := tmp_path / "out").mkdir()
    options = ExportOptions(name, context="sentence", **whose)
    path = actions.export(labelled, folder / f"a{form.suffix}", options).path
    for file in filter(lambda file: file.is_file(), folder.rglob("*")):
        is_packed = file.suffix == ".parquet"
        content = pyarrow.parquet.read_table(file).to_pylist() if is_packed else file.read_bytes()
        assert "SECRET" not in str(content)

    with actions.create_project(tmp_path / "mined.pronouns") as mined:
        mine_posts(mined, {"id": "t1_abcde", "body": POST})
        assert actions.import_files(mined, path).labels.matches == 0
        assert labels_of(mined) == labels_of(labelled)
    with actions.create_project(tmp_path / "empty.pronouns") as empty:
        assert "lacks the post" in " ".join(actions.import_files(empty, path).warnings)
        assert actions.import_files(empty, path).labels.added == 0
        mine_posts(empty, {"id": "t1_abcde", "body": POST})
        assert [
            (actions.get_match(empty, i).token, own["Ash"]) for i, own in labels_of(empty).items()
        ] == [
            ("bunself", "use"),
            ("faeself", "mention"),
            ("faeself", "not-pronoun"),
            ("xe / xem", "mention"),
        ]


def test_a_span_added_to_an_excerpt_lands_in_the_whole_post(labelled):
    path = exported(labelled, "a.jsonl", format="prodigy", context="sentence").path
    example = read(path)[2] | {"spans": [{"start": 11, "end": 15, "label": "not-pronoun"}]}
    path.write_text(json.dumps(example))
    actions.import_files(labelled, path)
    *_, added = actions.list_matches(labelled)
    assert (added.post.text, added.span.start) == (POST, POST.rindex("left"))


def test_a_cell_that_excel_cannot_hold_is_warned_of(project):
    for match_id in mine_posts(project, "🐸 " * 10_920 + "bunself", "🐸 " * 10_920 + "bunself."):
        actions.label(project, match_id, "use", annotator="A")
    for name, options in (("a.csv", {}), ("b.csv", {"format": "long"}), ("c.xlsx", {})):
        (warning,) = exported(project, name, **options).warnings
        assert re.search("1 (cell|text) .*32,767.*--context", warning)
    assert not exported(project, "d.csv", context=9).warnings


@pytest.fixture
def study(project):
    """A pilot of two items, of which one is settled later, and a main round of three."""
    ids = mine_posts(project, *(f"Then {word}self left." for word in ("a", "b", "c", "d", "e")))

    def give(at, **labels):
        for name, label in labels.items():
            actions.label(project, ids[at], label, annotator=name)

    guidelines = "Ask Dana, or ashley if Bodhi’s away."
    actions.save_scheme(
        project, replace(actions.get_scheme(project, "neopronoun"), guidelines=guidelines)
    )
    team.start_round(project, "Pilot")
    give(0, Ashley="use", Bodhi="mention", Cleo="use")
    give(1, Ashley="mention", Bodhi="mention")
    team.start_round(project, "Main")
    actions.adjudicate(project, ids[0], "use", adjudicator="Dana Quill")
    give(1, Bodhi="use")
    give(2, Ashley="use")
    actions.label(project, ids[2], "use", annotator="Bodhi", suggested=True)
    actions.label_type(project, ids[3], "not-pronoun", annotator="Cleo")
    checks.set_known_answer(project, ids[4], "use", purpose="check", adjudicator="Dana Quill")
    give(4, Ashley="use", Bodhi="mention")
    return project


def test_rows_say_where_their_gold_came_from(study, tmp_path):
    rows = read(exported(study, "a.jsonl", provenance=True).path)
    assert [
        (r["round"], r["suggested"], r["votes"], r["vote_shares"].get("use")) for r in rows
    ] == [
        ("Pilot", False, 3, pytest.approx(2 / 3)),
        ("Main", True, 2, 1),
        ("Main", False, 0, None),
        ("Main", False, 0, None),
    ]
    for name in ("b.csv", "b.parquet", "b.sqlite", "b"):
        ids = exported(study, name, format=name[2:] or "hf", provenance=True, ids_only=True).path
        out = tmp_path / "filled.jsonl"
        assert read(actions.rehydrate(ids, study.path.with_suffix(".jsonl"), out).path) == rows


def test_one_round_has_its_items_and_the_labels_given_in_it(study):
    def given(**options):
        rows = read(exported(study, "a.csv", format="long", **options).path)
        return [(r["token"][0], r["annotator"][0], r["label"], r["round"]) for r in rows]

    assert ("b", "B", "use", "Main") in given()
    assert given(round="pilot")[3:] == [("b", n, "mention", "Pilot") for n in "AB"]
    assert [row[0] for row in given(round="Main")] == list("bccdee")
    assert [row["token"] for row in read(exported(study, "b.jsonl", round="Pilot").path)] == [
        "aself"
    ]
    with closing(sqlite3.connect(exported(study, "c.sqlite").path)) as database:
        sql = "SELECT round, sum(answer), count(*) FROM labels GROUP BY 1"
        assert database.execute(sql).fetchall() == [("Main", 2, 6), ("Pilot", 0, 4)]
    with pytest.raises(InputError, match="Pilot, Main"):
        exported(study, "d.jsonl", round="Third")


@pytest.mark.parametrize("name", ["long", "wide"])
@pytest.mark.parametrize("round_name", [None, "Pilot"])
def test_a_table_has_the_projects_agreement(study, name, round_name):
    path = exported(study, "a.csv", format=name, round=round_name, provenance=True).path
    ours, theirs = actions.agreement(study, round=round_name), actions.table_agreement(path)
    assert ours.raw_agreement.n == (2 if round_name else 3)
    assert (theirs.krippendorff_alpha, theirs.raw_agreement) == (
        ours.krippendorff_alpha,
        ours.raw_agreement,
    )


def test_a_label_taken_back_too_late_still_counts_in_a_table(project):
    (match_id,) = mine_posts(project, "bunself")
    for name in "AB":
        actions.label(project, match_id, "use", annotator=name)
    team.start_round(project, "Main")
    for name in "AB":
        actions.undo(project, annotator=name)
    rows = read(exported(project, "a.csv", format="long").path)
    assert [(row["label"], row["independent_label"]) for row in rows] == [("", "use")] * 2


def test_pseudonyms_are_everywhere_and_stay_the_same(study, tmp_path):
    (folder := tmp_path / "out").mkdir()
    for name in ("jsonl", "sqlite", "wide", "label-studio", "prodigy", "conll", "report"):
        everyone = name not in ("conll", "report")
        options = ExportOptions(name, annotator_labels=everyone, pseudonyms=True)
        key = actions.export(study, folder / name, options).pseudonyms
        assert not re.search(rb"(?i)ashley|bodhi|cleo|dana|quill", (folder / name).read_bytes())
    card = (folder / "jsonl.card.md").read_text(encoding="utf-8")
    assert f"Ask {key['Dana Quill']}, or {key['Ashley']} if {key['Bodhi']}’s away." in card
    assert not re.search(r"(?i)ashley|bodhi|cleo|dana|quill", card)
    names = list(json_lines((folder / "jsonl").read_text())[0]["labels"])
    assert names == sorted(key[name] for name in ("Ashley", "Bodhi", "Cleo"))
    assert actions.import_files(study, folder / "wide").labels.added == 0

    actions.add_annotator(study, "Aaron")
    later = run_json("export", study.path, tmp_path / "a.csv", "--pseudonyms")["pseudonyms"]
    assert later.items() > key.items()


def test_an_option_that_does_not_apply_is_refused(project, tmp_path):
    for name, option in (("a.conll", "context"), ("a.html", "round"), ("a.json", "provenance")):
        with pytest.raises(InputError, match=f"has no option for (one )?{option}"):
            exported(project, name, **{option: {"context": 0, "round": "x"}.get(option, True)})
    refused = run("export", project.path, tmp_path / "a.csv", "--context", "page", code=1)
    assert "“sentence”, or the number of words" in refused.stderr


@pytest.fixture
def chained(project):
    """Twelve posts in four threads, each with an item and a chain, and a text that is no post."""
    posts = [
        {
            "id": f"t1_post{n}x",
            "link_id": f"t3_top{n % 4}x",
            "body": f"🐸 u/kit_{n} saw\nbunself {n}.",
        }
        for n in range(12)
    ]
    for match_id in mine_posts(project, *posts):
        actions.label(project, match_id, "use", annotator="A")
    texts = (f"🐸 [1 u/kit_{n} ] saw / [1 bunself ] {n} ." for n in range(12))
    documents = [marked(f"saw {n}", text) for n, text in enumerate(texts)]
    actions.import_chains(project, [*documents, marked("tale", "[1 Sam ] left")])
    return project


def test_chains_are_split_as_their_items_are(chained):
    result = exported(chained, "a.conllu", splits=(1, 1), seed=2)
    assert [file.name for file in result.files] == ["a.train.conllu", "a.test.conllu"]
    assert result.card.exists() and result.by_split.total() == 13
    rows = read(exported(chained, "a.jsonl", splits=(1, 1), seed=2).path)
    for split, file in zip(("train", "test"), result.files, strict=True):
        keys = {document.key for document in actions.read_chains(file)} - {"tale"}
        assert keys == {f"saw {n}" for n, row in enumerate(rows) if row["split"] == split}


@pytest.mark.parametrize("suffix", [".conll", ".conllu", ".jsonlines"])
def test_chains_go_without_their_text_and_get_it_back(chained, tmp_path, suffix):
    ids = exported(chained, f"ids{suffix}", ids_only=True)
    assert ids.documents == 12 and "1 document that came from no post" in str(ids.warnings)
    assert not re.search("saw|bunself|kit|🐸|Sam", ids.path.read_text(encoding="utf-8"))
    with pytest.raises(InputError, match="rehydrate"):
        actions.import_files(chained, ids.path)

    dump = chained.path.with_suffix(".jsonl")
    dump.write_text(dump.read_text().replace("bunself 9.", "bunself, edited"))
    filled = actions.rehydrate(ids.path, dump, tmp_path / f"filled{suffix}")
    assert (filled.items, filled.posts) == (11, {"edited": ["t1_post9x"]})
    whole = actions.read_chains(exported(chained, f"whole{suffix}").path)
    assert [(d.sentences, d.chains) for d in actions.read_chains(filled.path)] == [
        (d.sentences, d.chains) for d in whole if d.key not in ("saw 9", "tale")
    ]
