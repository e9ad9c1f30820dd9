"""A task that a user makes, with an attribute of its own, goes wherever a shipped one does."""

import json
from dataclasses import replace

import pytest

from helpers import json_lines, label_of, mine_posts, run, run_json, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.domain.records import Match, Post, Span
from pronoun_studio.formats.registry import FORMATS
from pronoun_studio.formats.rows import gold_fields
from pronoun_studio.runtime.errors import InputError, LabelsInUseError

TASK, LABELS = "talk", ["norm", "joke", "other"]
ATTRIBUTES = {"stance": ["for", "against"], "speaker-role": ["self", "ally"]}
TEXTS = [f"Post {number} says that pronouns matter." for number in range(4)]


def start(project, texts=TEXTS, **options):
    actions.add_task(project, TASK, LABELS, attributes=ATTRIBUTES, **options)
    posts = [Post.create(f"k3x9a{n}", text) for n, text in enumerate(texts)]
    places = (post.text.index("pronouns") for post in posts)
    matches = [
        Match.create(p, TASK, Span(at, at + 8), "words")
        for p, at in zip(posts, places, strict=True)
    ]
    project.add_matches(matches)
    return [match.id for match in matches]


def give(project, match_id, annotator, label, stance=None):
    attributes = {"stance": stance} if stance else {}
    actions.label(project, match_id, label, annotator=annotator, attributes=attributes)


@pytest.fixture
def ids(project):
    """Unanimous, settled, disputed on the stance alone, and labelled by one."""
    ids = start(project)
    for match_id, second in zip(ids[:3], ("for", "against", "against"), strict=True):
        give(project, match_id, "A", "norm", "for")
        give(project, match_id, "B", "norm", second)
    verdict = {"speaker-role": "ally", "stance": "against"}
    actions.adjudicate(project, ids[1], "joke", adjudicator="A", attributes=verdict)
    give(project, ids[3], "A", "other")
    return ids


@pytest.fixture
def other(tmp_path):
    with actions.create_project(tmp_path / "other.pronouns") as project:
        yield project


def gold_of(project):
    return {key: str(gold.label) for key, gold in actions.standing(project, TASK).gold.items()}


def test_the_commands_make_label_and_measure_a_task(tmp_path):
    path, rules = tmp_path / "new.pronouns", tmp_path / "rules.md"
    assert "two labels" in run("task", "add", path, TASK, "--labels", "a", code=1).stderr
    assert not path.exists()
    rules.write_text("Go by the text.")
    asked = ("--labels", "a, b", "--attribute", "Stance=for,against", "--guidelines", rules)
    scheme = run_json("task", "add", path, TASK, *asked)
    keys = {a: {c["name"]: c["key"] for c in group} for a, group in scheme["choices"].items()}
    assert keys == {"label": {"a": "1", "b": "2"}, "stance": {"for": "q", "against": "w"}}
    assert scheme["guidelines"] == "Go by the text."
    with actions.open_project(path) as project:
        match = Match.create(Post.create("k3x9a", "So there."), TASK, Span(0, 2), "words")
        project.add_matches([match])
        give(project, match.id, "B", "a", "against")
    run("label", path, match.id, "a", "--annotator", "A", "--attribute", "stance=for")
    assert run_json("agreement", path, "--on", "stance")["raw_agreement"] == 0
    listed = json_lines(run("task", "list", path, "--json").stdout)
    assert [(row["task"], row["matches"]) for row in listed][2:] == [("they", 0), (TASK, 1)]


def test_attributes_are_disputed_settled_and_measured(project, ids):
    assert gold_of(project) == {
        ids[0]: "norm · for",
        ids[1]: "joke · against · ally",
        ids[3]: "other",
    }
    assert list(actions.standing(project, TASK).disputed) == [ids[2]]
    shares = [
        actions.agreement(project, TASK, on).raw_agreement.value for on in ("label", "stance")
    ]
    assert shares == [1, pytest.approx(1 / 3)]
    with pytest.raises(InputError, match="Its attributes are: stance, speaker-role"):
        actions.label(project, ids[0], "norm", annotator="A", kind="neo")


def test_an_attribute_in_use_is_not_dropped_unasked(project, ids):
    scheme = actions.get_scheme(project, TASK)
    fewer = replace(scheme, choices={"label": scheme.choices["label"]})
    with pytest.raises(LabelsInUseError) as refusal:
        actions.save_scheme(project, fewer)
    actions.save_scheme(project, fewer, dict.fromkeys(refusal.value.counts))
    assert gold_of(project)[ids[2]] == "norm"
    actions.save_scheme(project, scheme)  # the old values stay cleared
    assert label_of(project, ids[0], "A") == "norm"


@pytest.mark.parametrize(
    "form",
    ["jsonl", "csv", "parquet", "long", "wide", "wide-xlsx", "label-studio", "prodigy", "doccano"],
)
def test_attributes_come_home_from_every_format(project, ids, other, tmp_path, form):
    out = tmp_path / "out" / ("labels" + FORMATS[form].suffix)
    out.parent.mkdir()
    options = actions.ExportOptions(format=form, annotator_labels=form != "doccano")
    actions.export(project, out, options)
    with pytest.raises(InputError, match="no task “talk”"):
        actions.import_files(other, out)
    actions.add_task(other, actions.get_scheme(project, TASK))
    assert not [w for w in actions.import_files(other, out).warnings if "Left out" in w]
    assert gold_of(other) == gold_of(project)
    assert form == "doccano" or label_of(other, ids[1], "B") == "norm · against"


def test_the_card_the_report_and_rehydration_have_the_attributes(project, ids, tmp_path):
    out, filled = tmp_path / "ids.csv", tmp_path / "filled.jsonl"
    result = actions.export(project, out, actions.ExportOptions(ids_only=True))
    assert "| Stance | Items |\n| --- | --- |\n| for | 1 |" in result.card.read_text("utf-8")
    posts = ({"id": f"k3x9a{n}", "body": text} for n, text in enumerate(TEXTS))
    actions.rehydrate(out, write_posts(tmp_path / "dump.jsonl", *posts), filled)
    rows = json_lines(filled.read_text("utf-8"))
    assert [(row["stance"], row["kind"]) for row in rows] == [
        ("for", None),
        ("against", None),
        (None, None),
    ]
    actions.export(project, report := tmp_path / "report.html")
    assert "By speaker-role" in report.read_text("utf-8")


def test_a_pack_takes_the_task_into_a_project_that_lacks_it(project, other, tmp_path):
    ids = start(project)
    with actions.open_project(team.write_pack(project, "A", tmp_path / "a.pronouns").path) as pack:
        assert set(actions.get_queue(pack, TASK, "A").match_ids) == set(ids)
        give(pack, ids[0], "A", "joke", "for")
    for home in (project, other):
        team.merge(home, pack.path)
        assert gold_of(home) == {ids[0]: "joke · for"}


def test_two_people_who_add_one_name_merge_only_if_they_mean_the_same(project, other, tmp_path):
    ids = start(project, guidelines="Mine.")
    start(other, guidelines="Yours.")
    give(other, ids[0], "B", "norm", "for")
    assert team.merge(project, other.path).conflicts
    assert label_of(project, ids[0], "B") == "norm · for"
    with actions.create_project(tmp_path / "third.pronouns") as third:
        actions.add_task(third, TASK, LABELS, attributes={"tone": ["warm", "cold"]})
        with pytest.raises(InputError, match="use the stance “for”"):
            team.merge(third, other.path, keep_scheme=True)


@pytest.mark.parametrize(
    "name", [*gold_fields(), "Post-ID", "item", "spans", "verdict_x", "stances", "a:b", ""]
)
def test_no_attribute_takes_the_name_of_a_column(project, name):
    attributes = {"stance": ["for"], name: ["x"]}
    if name in ("kind", "case"):
        assert actions.add_task(project, TASK, LABELS, attributes=attributes).attributes[1] == name
        return
    with pytest.raises(InputError, match=r"column|cannot name|a name|each other attribute"):
        actions.add_task(project, TASK, LABELS, attributes=attributes)


def test_a_loaded_scheme_loses_nothing_in_silence(project, tmp_path):
    data, file = json.loads(actions.scheme_json(actions.get_scheme(project, "it"))), tmp_path / "s"
    data["choices"]["stance"] = [{"name": "for", "key": "f"}, "against"]
    file.write_text(json.dumps(data))
    loaded = run_json("scheme", project.path, "--load", file)
    assert [choice["name"] for choice in loaded["choices"]["stance"]] == ["for", "against"]
    for place in (data["choices"]["label"][0], data):
        place["colour"] = "red"
        file.write_text(json.dumps(data))
        with pytest.raises(InputError, match="has “colour”"):
            actions.read_scheme(file)


def test_they_is_found_in_every_form_and_an_unused_task_gives_up_its_name(project, other):
    text = "They're by themselves, THEIR theme: theirs, _them_, anthem, themself."
    mine_posts(project, text, finders=("they",))
    found = [match.token for match in actions.list_matches(project, actions.Filter(task="they"))]
    assert sorted(found) == ["THEIR", "They", "theirs", "them", "themself", "themselves"]
    assert actions.get_scheme(project, "they").names("label") == ["singular", "plural", "generic"]
    with pytest.raises(InputError, match="has a task “they”"):
        actions.add_task(project, "they", LABELS)
    assert actions.add_task(other, "they", LABELS).names("label") == LABELS


def test_suggestions_begin_once_the_labels_differ(project, models):
    verbs = ("matter", "count", "help", "differ", "change", "work", "vary")
    texts = [f"I respect it, since pronouns {verb} to people." for verb in verbs]
    texts += [f"lol my pronouns are {word}/{word}s haha" for word in ("pizza", "cat", "car", "tea")]
    ids = start(project, texts)
    for taught, label, expected in ((ids[:6], "norm", []), (ids[7:10], "joke", ["norm", "joke"])):
        for match_id in taught:
            give(project, match_id, "A", label)
        actions.update_suggestions(project, models, TASK)
        suggestions = actions.get_suggestions(project, TASK, [ids[6], ids[10]])
        assert [suggestion.label.label for suggestion in suggestions] == expected
