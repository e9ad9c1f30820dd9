"""The README's commands work as they are written."""

import re
import shlex

import pytest

from helpers import ROOT, json_lines
from pronoun_studio import actions
from pronoun_studio.cli.main import run
from pronoun_studio.formats.streams import zstd

BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
COMMANDS = [shlex.split(line, comments=True) for block in BLOCKS for line in block.splitlines()]


def label_as_two(path, annotator, demo):
    """Stands where the window would open. tests/gui/test_whole_job.py does this in the real one."""
    with actions.open_project(path) as project, project.transaction():
        for number, match_id in enumerate(actions.match_ids(project)[:20]):
            for name in ("A", "B"):
                actions.label(project, match_id, ("use", "mention")[number % 2], annotator=name)
    return 0


def test_every_command_is_one_that_is_run():
    """`.ci/run` itself runs the tests through start.py, and the wheel's test makes the demo."""
    others = [command for command in COMMANDS if command[0] != "pronoun-studio"]
    assert others == [["python3", "start.py", "demo"], ["python3", "start.py", "test"]]


@pytest.mark.usefixtures("models")
def test_the_commands_run_in_turn(tmp_path, monkeypatch, capsys):
    posts = (ROOT / "resources" / "demo" / "posts.jsonl").read_bytes()
    (tmp_path / "RC_2021-06.zst").write_bytes(zstd.compress(posts))
    (tmp_path / "story.txt").write_text("It was raining. Sam said that she had lost her umbrella.")
    monkeypatch.chdir(tmp_path)
    said = {}
    for _, *arguments in (command for command in COMMANDS if command[0] == "pronoun-studio"):
        with pytest.raises(SystemExit, match=r"^0$"):
            run(arguments, label_as_two)
        said[arguments[0]] = capsys.readouterr().out
    assert "1.00" in said["agreement"]
    assert len(json_lines((tmp_path / "gold.jsonl").read_text("utf-8"))) == 20
    assert re.search("Sam.*she", said["resolve"])
    assert "pleonastic" in said["it"]
    assert "xyr" in said["fidelity"]
