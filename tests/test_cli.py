import json
import os
import signal
import subprocess
import sys
import time

import pytest

from helpers import PROGRAM, json_lines, posix_only, run, run_json, write_posts
from pronoun_studio import actions


def test_the_whole_job(tmp_path):
    project = tmp_path / "p.pronouns"
    dump = write_posts(tmp_path / "d.jsonl", "[bold]\x1b[31m bunself qem", "foxself", "ypurself")
    run("stop-list", project, "--add", "ypurself")
    assert run_json("mine", project, dump, "--workers", "2")["matches"] == 2
    listing = run("matches", project).stdout
    assert "[bold]" in listing
    assert "\x1b" not in listing
    bun, fox = (line.split()[0] for line in listing.splitlines())

    assert run_json("settings", project, "--overlap", "1", "--cap", "5")["cap"] == 5
    assert [one["name"] for one in run_json("annotators", project, "--add", "A", "--add", "B")] == [
        "A",
        "B",
    ]
    a, b = ("--annotator", "A"), ("--annotator", "B")
    run("label", project, bun, "use", *a, "--kind", "nounself")
    run("skip", project, fox, *a)
    assert [
        (row["id"], row["skipped"])
        for row in json_lines(run("queue", project, *a, "--json").stdout)
    ] == [(fox, True)]
    run("label", project, fox, "mention", *a)
    run("label", project, fox, "mention", *b)
    run("label", project, bun, "mention", *b)
    run("note", project, bun, "unsure", *b)
    run("flag", project, bun, *b)
    assert run("undo", project, *b).stdout == "Undone: Flag “bunself”\n"
    run("redo", project, *b)
    added = run_json("add-match", project, bun, 20, 22, *a)["id"]
    assert run_json("fix-span", project, added, 20, 23, *a)["id"] == added

    report = run_json("agreement", project, "--plot", tmp_path / "kappa.svg")
    assert report["pairs"]["A|B"]["raw_agreement"] == 0.5
    assert "Cohen’s κ, A & B" in run("agreement", project).stdout
    assert run_json("status", project)["disputed"] == 1
    assert run_json("disputes", project, "--annotator", "Lead")["notes"] == {"B": "unsure"}
    run("adjudicate", project, bun, "use", "--annotator", "Lead")

    run("scheme", project, "--rename", "use=referring")
    assert "--move" in run("scheme", project, "--remove", "mention", code=1).stderr
    run("scheme", project, "--remove", "mention", "--move", "mention=not-pronoun")
    assert run_json("export", project, tmp_path / "g.out", "--format", "jsonl")["unlabelled"] == 1
    rows = json_lines((tmp_path / "g.out").read_text())
    assert [(row["label"], row["hostile"]) for row in rows] == [
        ("referring", True),
        ("not-pronoun", False),
    ]
    assert run_json("types", project, "--plot", tmp_path / "types.png") == {
        "bunself": 1,
        "foxself": 1,
        "qem": 1,
    }
    assert (tmp_path / "types.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "kappa.svg").read_text()


def test_a_scheme_goes_out_to_a_file_and_back(project, tmp_path):
    scheme = run_json("scheme", project.path, "--task", "it")
    scheme["choices"]["label"].append({"name": "typo", "key": "4"})
    (tmp_path / "s.json").write_text(json.dumps(scheme))
    (tmp_path / "g.md").write_text("Be kind.")
    run("scheme", project.path, "--load", tmp_path / "s.json", "--guidelines", tmp_path / "g.md")
    saved = actions.get_scheme(project, "it")
    assert (saved.names("label")[-1], saved.guidelines) == ("typo", "Be kind.")


@pytest.mark.parametrize(
    "arguments",
    [
        ["mien", "a", "b"],
        ["mine", "p"],
        ["mine", "p", "d", "--find", "x"],
        ["mine", "p", "d", "--workers", "0"],
    ],
)
def test_usage_errors_exit_with_2(arguments, tmp_path):
    assert "Usage" in run(*arguments, code=2, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_mistyped_project_is_not_created(tmp_path):
    result = run("matches", tmp_path / "typo.pronouns", "--json", code=1)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux runs without a display")
@pytest.mark.parametrize("arguments", [[], ["demo"], ["some.pronouns"]])
def test_without_a_display_it_points_to_the_command_line(arguments):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    message = run(*arguments, code=1, env=env).stderr
    assert "no display" in message
    assert "--help" in message


def test_output_survives_a_console_without_emoji(tmp_path):
    run("demo", "--save", tmp_path / "d.pronouns")
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "🦊self" in run("matches", tmp_path / "d.pronouns", "--json", env=env).stdout
    assert "\\U0001f98aself" in run("matches", tmp_path / "d.pronouns", env=env).stdout


@posix_only
def test_ctrl_c_cancels_mining_and_keeps_its_finds(tmp_path):
    project = tmp_path / "p.pronouns"
    dump = write_posts(tmp_path / "d.jsonl", *(f"{number} bunself" for number in range(200_000)))
    with subprocess.Popen(
        [*PROGRAM, "mine", project, dump, "--json"], stdout=subprocess.PIPE
    ) as child:
        while not project.exists() and child.poll() is None:
            time.sleep(0.01)
        child.send_signal(signal.SIGINT)
        result = json.load(child.stdout)
    assert (child.returncode, result["cancelled"]) == (130, True)
    with actions.open_project(project) as opened:
        assert 0 < actions.count_matches(opened) == result["matches"] < 200_000


def test_json_is_utf8_whatever_the_locale(project):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "🦊" in run_json("scheme", project.path, env=environment)["guidelines"]
