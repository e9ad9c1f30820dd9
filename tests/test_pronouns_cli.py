import json
import re

import pytest
import typer
from in_process import run_here

from helpers import ROOT, json_lines, mine_posts, run, run_json
from pronoun_studio import actions
from pronoun_studio.cli.app import build_app

TEXT = "She's gone, and he saw her duck. She sings.\n"


def test_parse_prints_the_list_alone_and_asks_on_standard_error():
    result = run("pronouns", "parse", "any, fox/foxs", "--json")
    assert json.loads(result.stdout) == [{"type": "any"}, {"type": "custom", "display": "fox/foxs"}]
    assert "[1] fox/fox/foxs/foxs/foxself" in result.stderr
    assert run_json("pronouns", "parse", "fox/foxs", "--answer", 1)[0]["reflexive"] == "foxself"
    assert run("pronouns", "parse", "").stdout == "not stated\n"


def test_sets_are_added_edited_listed_and_removed(project):
    path = project.path
    (match_id,) = mine_posts(project, "owl/owlself", finders=("known",))
    run("pronouns", "add-set", path, "--stem", "moth", "--possessive-adjective", "moth's")
    run("pronouns", "edit-set", path, "moth/mothself", "--plural")
    assert run_json("pronouns", "sets", path)[-1] == {
        "subjective": "moth",
        "objective": "moth",
        "possessive_adjective": "moth's",
        "possessive_pronoun": "moths",
        "reflexive": "mothself",
        "kind": "nounself",
        "plural": True,
        "origin": "project",
    }
    assert "owl/owl/owls" in run("pronouns", "from-match", path, match_id).stdout
    found = json_lines(run("pronouns", "matches", path, "owl/owlself", "--json").stdout)
    assert [match["id"] for match in found] == [match_id]
    run("pronouns", "remove-set", path, "moth/mothself")
    assert run("pronouns", "undo", path).stdout == "Undone: Remove the set moth/mothself\n"
    assert run_json("pronouns", "redo", path)["sets"] == []


def test_people_are_kept_shown_and_moved_between_projects(tmp_path):
    path, other, file = tmp_path / "p.pronouns", tmp_path / "q.pronouns", tmp_path / "people.json"
    refused = run("people", "add", path, "Kim", "--pronouns", "ze", code=1)
    assert "[2] ze/hir" in refused.stderr
    assert not path.exists()
    run("people", "add", path, "Kim", "K", "--pronouns", "ze", "--answer", 2)
    run("people", "edit", path, "k", "--pronouns", "she on stage", "--also")
    assert run_json("people", "show", path, "Kim", "--context", "stage")["usage"] == "she/her"
    assert "for hir." in run("pronouns", "preview", "--project", path, "--person", "Kim").stdout
    run("people", "export", path, file)
    assert run_json("people", "import", other, file)["added"] == 1
    run("people", "remove", path, "Kim")
    assert "ze/hir, she/her (on stage)" in run("people", "list", other).stdout
    assert run_json("export", other, tmp_path / "g.jsonl", "--people")["people"].endswith(
        ".people.json"
    )


def test_rewrite_retells_only_what_is_chosen(tmp_path):
    file = tmp_path / "story.txt"
    file.write_text(TEXT)
    rewrite = ("pronouns", "rewrite")
    assert "she/her, he/him" in run(*rewrite, file, "--to", "they", code=1).stderr
    assert [m["token"] for m in run_json("pronouns", "mentions", file)] == [
        "She",
        "he",
        "her",
        "She",
    ]
    chosen = ("--from", "she", "--skip", "4", "--case", "3=objective")
    assert (
        run(*rewrite, "-", "--to", "they", *chosen, input=TEXT).stdout
        == "They've gone, and he saw them duck. She sings.\n"
    )
    result = run_json(*rewrite, file, "--to", "no pronouns", "--name", "Kim", "--only", "2")
    assert [(edit["start"], edit["after"]) for edit in result["edits"]] == [(16, "Kim")]
    assert "no mention 9" in run(*rewrite, file, "--to", "they", "--only", "9", code=1).stderr
    run(*rewrite, file, code=2)


@pytest.mark.parametrize(
    ("typed", "stated"),
    [
        ("xe/they", "xe/xem, they/them"),
        ("he/xe", "he/him, xe/xem"),
        ("ze/they", "ze/zir, they/them"),
        ("she/any", "she/her, Any pronouns"),
    ],
)
def test_a_list_of_sets_blocks_no_command(tmp_path, typed, stated):
    path = tmp_path / "p.pronouns"
    added = run("people", "add", path, "Kim", "--pronouns", typed)
    assert stated in added.stdout
    assert ("Read as" in added.stderr) == (typed != "she/any")
    retold = run("pronouns", "rewrite", "-", "--to", typed, input="so they sing")
    assert retold.stdout == f"so {typed.partition('/')[0]} sings\n"


def test_rewrite_lists_what_it_leaves_and_takes_several_sets():
    rewrite = ("pronouns", "rewrite", "-", "--to", "xe/xem", "--json")
    result = run(*rewrite, "--only", "1", input=TEXT)
    assert [one["token"] for one in json.loads(result.stdout)["left_behind"]] == ["her", "She"]
    assert re.search(r"3 .*saw \[her\] duck", result.stderr)
    both = json.loads(run(*rewrite, "--from", "she/he", input=TEXT).stdout)
    assert (both["text"], both["left_behind"]) == (
        "Xe's gone, and xe saw xyr duck. Xe sings.\n",
        [],
    )


def test_rewrite_can_follow_a_chain(encoder_folder):
    text = "Maria said that shes tired, and that she lost her keys.\n"
    listed = json.loads(
        run_here("pronouns", "mentions", "-", "--chains", "--json", input=text).stdout
    )
    assert [(one["token"], one["chain"]) for one in listed] == [("she", 1), ("she", 1), ("her", 1)]
    rewrite = ("pronouns", "rewrite", "-", "--to", "they", "--chain")
    result = run_here(*rewrite, "Maria", "--skip", "3", input=text)
    assert result.stdout == "Maria said that they're tired, and that they lost her keys.\n"
    assert "lost [her] keys" in result.stderr
    assert "Give its number: 1 (Maria)" in run_here(*rewrite, "Tom", input=text, code=1).stderr


def test_the_manual_names_every_command_and_its_examples_run(
    project, tmp_path, monkeypatch, capsys
):
    pages = (ROOT / "docs" / name for name in ("pronouns.md", "rewriting.md"))
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    for group in ("pronouns", "people"):
        for command in typer.main.get_command(build_app()).commands[group].commands:
            assert f"`{group} {command} " in manual
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, {})
        assert capsys.readouterr().out.splitlines() == re.findall(r"# (.*)", example)
    (tmp_path / "people.json").write_text(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1])
    assert actions.import_people(project, "people.json").added == 2
