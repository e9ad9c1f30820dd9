"""The manual's example of a task that another package adds, with no edit to the product."""

import os
import re
import subprocess
import sys

from helpers import ROOT, install_plugin, json_lines, mine_posts, run, run_json, write_posts
from pronoun_studio import actions

PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
PLUGIN = re.findall(r"(?s)```py\n(.*?)```", PAGE)[0]
WINDOW = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from pronoun_studio.gui.dialogs.mining import MineDialog
from pronoun_studio.gui.window import MainWindow

application, window = QApplication([]), MainWindow()
window.preferences.set("content-note", "seen")
window.open_project(Path(sys.argv[1]), "A")
while not (window.studio and window.studio.workspace.runner.idle):
    application.processEvents()
window.studio.workspace.set_task("you")
window.ask_to_mine()
print([window.studio.task.itemText(n) for n in range(window.studio.task.count())])
print([name for name, box in window.findChild(MineDialog).finders.items() if box.isChecked()])
window.close()
"""
POSTS = [
    {"id": f"k3x9ab{n}", "body": f"Post {n}: you said that it works, and You left xemself."}
    for n in range(6)
]


def test_a_task_from_outside_goes_the_whole_way(project, tmp_path, monkeypatch):
    mine_posts(project, "bunself")
    before = project.path.read_bytes()
    install_plugin(tmp_path, monkeypatch, "tasks", PLUGIN)
    assert len(json_lines(run("matches", project.path, "--json").stdout)) == 1
    assert project.path.read_bytes() == before
    assert "|it|they|you" in run("mine", "--help").stdout
    assert "neopronoun|it|they|you" in run("queue", "--help").stdout

    dumps = [write_posts(tmp_path / f"{n}.jsonl", *POSTS[n::2]) for n in range(2)]
    asked = ("--find", "you", "--find", "it", "--sample", 4)
    assert run_json("mine", project.path, *dumps, *asked, "--workers", 2)["matches"] == 8
    assert run_json("mine", project.path, *dumps, *asked, "--workers", 1, "--again")["repeats"] == 8
    assert actions.list_tasks(project) == ["neopronoun", "it", "they", "you"]
    ids = list(actions.match_ids(project, actions.Filter(task="you")))
    assert [match.type for match in actions.get_matches(project, ids)] == ["you"] * 4

    # This process lacks the plug-in, like a colleague's computer.
    run("label", project.path, ids[0], "plural", "--annotator", "A")
    for match_id, name in zip(ids, ("plural", "singular", "plural", "singular"), strict=True):
        for annotator in "AB":
            actions.label(project, match_id, name, annotator=annotator)
    assert actions.orders_for("you") == ["random", "uncertain"]

    shown = subprocess.check_output([sys.executable, "-c", WINDOW, project.path], timeout=120)
    assert shown.decode().splitlines() == [
        "['Neopronouns', 'Non-referential it', 'Singular they', 'Plural you']",
        "['you']",
    ]
    without = os.environ | {"PYTHONPATH": os.environ["PYTHONPATH"].replace(str(tmp_path), "")}
    for number, environment in enumerate((None, without)):
        report = run_json("agreement", project.path, "--task", "you", env=environment)
        assert (report["n"], report["krippendorff_alpha"]) == (4, 1)
        out = tmp_path / f"out{number}.jsonl"
        run("export", project.path, out, "--task", "you", env=environment)
        labels = sorted(row["label"] for row in json_lines(out.read_text(encoding="utf-8")))
        assert labels == ["plural", "plural", "singular", "singular"]


def test_a_task_that_nobody_has_is_a_usage_error(project):
    assert "neopronoun, it, they" in run("matches", project.path, "--task", "you", code=2).stderr
