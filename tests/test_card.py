"""The data card says what was done, and the report agrees with it."""

import html
import json
import shutil
from dataclasses import replace

import pytest

from helpers import CASES, marked, mine_posts, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.actions.checks import set_known_answer
from pronoun_studio.domain.settings import Sample
from pronoun_studio.formats import parts
from pronoun_studio.store.mining_runs import mining_runs

TASK = "neopronoun"


def card_of(project, name="gold.jsonl", **options):
    result = actions.export(project, project.path.parent / name, actions.ExportOptions(**options))
    return result.card.read_text(encoding="utf-8")


def lacking(text, *facts):
    return [fact for fact in facts if fact not in text]


def guide(project, text):
    actions.save_scheme(project, replace(actions.get_scheme(project, TASK), guidelines=text))


def change_settings(project, **changes):
    actions.save_settings(project, replace(actions.get_settings(project), **changes))


@pytest.fixture
def study(project):
    """A pilot of four shared items, and a main round of four of which two are shared."""
    posts = ({"body": f"a{n}self", "created_utc": 1_600_000_000 + n * 86_400} for n in range(12))
    ids = mine_posts(project, *posts)
    actions.add_annotator(project, "Zelda", simulated=True)

    def label(name, places, labels, **more):
        for place, given in zip(places, labels.split(), strict=True):
            actions.label(project, ids[place], given, annotator=name, **more)

    guide(project, "First rules, as Zelda wrote them.")
    change_settings(project, overlap=1.0)
    team.start_round(project, "pilot")
    label("Zelda", range(4), "use use mention mention")
    label("Yusuf", range(4), "use mention mention mention")
    guide(project, "Never used.")
    guide(project, "Second rules.")
    change_settings(project, overlap=0.5, samples={TASK: Sample(4, cap_per_post=2)})
    team.start_round(project, "main")
    set_known_answer(project, ids[8], "use", purpose="check", adjudicator="Xiomara")
    label("Zelda", (4, 5, 8), "use mention use")
    label("Yusuf", (4, 5, 6), "use mention use")
    label("Zelda", [7], "use", suggested=True)
    actions.adjudicate(project, ids[1], "use", adjudicator="Xiomara")
    actions.label_type(project, ids[9], "use", annotator="Yusuf")
    actions.label(project, ids[10], "use", annotator="Yusuf")
    actions.undo(project, annotator="Yusuf")
    actions.skip(project, ids[11], annotator="Yusuf")
    return project


def test_the_card_tells_the_study_and_no_setting_changes_it(study):
    card = card_of(study)
    pilot, main = card.split("### Round: ")[1:]
    assert not lacking(
        card,
        "searched one file (study.jsonl)",
        "10 posts in r/example (10 items), written from 2020-09-13 to 2020-09-22",
        "The task has 12 matches",
        "10 (83%) got a label or a verdict",
        "| Name | Labels | Bulk labels | Answers to practice and checks | Verdicts | Known",
        "| Xiomara | 0 | 0 | 0 | 1 | 1 |\n| Yusuf | 7 | 1 | 0 | 0 | 0 |\n"
        "| Zelda (simulated) | 7 | 0 | 1 | 0 | 0 |",
        "of 8 items labelled one by one, 6 (75%) had labels from two",
        "2 unlabelled, of which an annotator skipped 1",
        "Known answers were set for 1 hidden check",
        "Of the 10 gold items, 1 (10%) had a label that was given with a suggestion",
    )
    assert not lacking(pilot, "version 2 ", "100% planned", "| Krippendorff’s α | 0.53 |")
    assert not lacking(main, "version 4 ", "up to 4 matches, at most 2 from one post", "α | 1.00")
    assert (card.count("First rules"), card.count("Second rules"), card.count("Never")) == (1, 1, 0)
    draft = card.splitlines()[-1]
    assert not lacking(draft, "Two annotators (one of them simulated)", "α was 0.53", "α was 1.00")
    report = actions.export(study, study.path.with_suffix(".html")).path.read_text("utf-8")
    assert draft in html.unescape(report) and "Never used" not in report

    change_settings(
        study, overlap=0.1, seed=9, samples={}, suggestions="off", target_kappa=0.5, stop_list=()
    )
    actions.add_annotator(study, "Abe", simulated=True)
    actions.set_annotator_active(study, "Yusuf", False)
    guide(study, "Third rules.")
    team.start_round(study, "later")
    assert card_of(study) == card


def test_the_card_follows_the_options(study):
    card = card_of(study, round="PILOT", pseudonyms=True, context=5)
    assert not lacking(card, "4 gold items", "First rules, as Annotator", "up to 5 words", "0.53")
    report = actions.ExportOptions(pseudonyms=True)
    page = actions.export(study, study.path.with_suffix(".html"), report).path.read_text("utf-8")
    assert len(lacking(card + page, "Zelda", "Yusuf", "Xiomara")) == 3
    assert len(lacking(card, "Second rules", "hidden check.", "Round: main", "pooled")) == 4


def test_imported_labels_are_not_called_blind_even_after_a_merge(project, tmp_path):
    rows = [f"{token},{token},{name},use" for token in ("aself", "bself") for name in ("Al", "Bo")]
    (tmp_path / "labels.csv").write_text("\n".join(["text,token,annotator,label", *rows]))
    actions.import_files(project, tmp_path / "labels.csv")
    card = card_of(project)
    assert not lacking(
        card, "| Name | Imported labels |", "imported 4 labels", "behind the matches"
    )
    assert "Guidelines, version" not in card and "measured only on" not in card
    with actions.create_project(tmp_path / "other.pronouns") as other:
        team.merge(other, [project.path])
        assert card_of(other) == card


def test_what_format_1_lacks_is_said_to_be_not_recorded(tmp_path):
    path = shutil.copy(CASES / "projects" / "format-1.pronouns", tmp_path)
    with actions.open_project(path) as old:
        card = card_of(old)
    assert not lacking(card, "behind the matches are not recorded", "was drawn is not recorded")
    assert "planned" not in card and "searched" not in card


def test_chains_have_a_card(project):
    document = marked("tale", "[1 Sam ] thanked [2 Kit ] / [1 Xe ] left")
    actions.import_chains(project, [document])
    card = card_of(project, "chains.conllu")
    assert not lacking(card, "| 1 | 5 | 3 | 2 |", "| imported | 1 |", "1 document is not recorded")


def test_mining_records_stopped_resumed_and_repeated_runs(project, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 1000)
    dump = write_posts(tmp_path / "RC_1.jsonl", *(f"it is s{n}self" for n in range(60)))
    query, reports = actions.Query(("reflexives", "it"), it_sample=5, seed=3), []
    actions.mine(project, dump, query, on_progress=reports.append, cancelled=lambda: bool(reports))
    actions.label(project, actions.match_ids(project)[0], "use", annotator="Al")
    assert "RC_1.jsonl \\[perhaps not read whole\\]" in card_of(project)
    assert [run.sought.task for run in mining_runs(project.database)] == [TASK]

    actions.mine(project, dump, query)
    drawn = actions.match_ids(project, actions.Filter(task="it"))[0]
    actions.label(
        project, drawn, actions.get_scheme(project, "it").names("label")[0], annotator="Al"
    )
    card, runs = card_of(project), mining_runs(project.database)
    assert "Of about 60 finds, we kept a random sample of 5 (seed 3)" in card
    assert "stopped" not in card
    actions.mine(project, dump, query, again=True)
    assert mining_runs(project.database) == runs
    team.write_pack(project, "Al", tmp_path / "al.pronouns")
    assert b"RC_1" not in (tmp_path / "al.pronouns").read_bytes()


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("RC_2021-03.jsonl", "RC_2021-03.jsonl"),
        ("Quiet-Fox_comments.jsonl", "[user]_comments.jsonl"),
        ("u_somebody.jsonl", "u_[user].jsonl"),
        ("export_somebody_20240101.jsonl", "export_[user]_20240101.jsonl"),
        ("thread_t3_k9x2mq.jsonl", "[post].jsonl"),
        ("My_partner_uses_xe-all.jsonl", "[post].jsonl"),
    ],
)
def test_a_recorded_file_name_has_no_user_and_nothing_of_a_post(project, tmp_path, name, kept):
    post = {"id": "k9x2mq", "author": "quiet-fox", "title": "My partner uses xe, not xemself"}
    (tmp_path / name).write_text(json.dumps(post | {"selftext": "Hello."}))
    actions.mine(project, tmp_path / name, actions.Query(subreddits=("u_somebody", "x")))
    (run,) = mining_runs(project.database)
    assert [file.name for file in run.files] == [kept]
    assert b"somebody" not in project.path.read_bytes()


def test_a_post_that_is_in_the_input_twice_was_not_in_the_project(tmp_path):
    post = {"id": "k9x2mq", "body": "Xe thanked bunself for all of the help with the move."}
    edited = post | {"body": post["body"] + " Edit: a typo."}
    files = [write_posts(tmp_path / f"{n}.jsonl", p) for n, p in enumerate((post, post, edited))]
    query = actions.Query(("reflexives",))
    first = actions.mine(tmp_path / "new.pronouns", files, query)
    assert (first.matches, first.repeats, first.duplicates) == (1, 2, 2)
    assert "Left out 2 duplicates" in first.summary and "project" not in first.summary
    second = actions.mine(tmp_path / "new.pronouns", files, query, again=True)
    assert "3 other finds were in the project already." in second.summary
    assert "duplicate" not in second.summary
