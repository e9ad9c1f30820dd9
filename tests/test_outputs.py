"""No command costs a user a file, or another command its work."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from helpers import PROGRAM, mine_posts, posix_only, run, tokens, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import ExportOptions, UnconfirmedError, team
from pronoun_studio.formats.registry import FORMATS, writable
from pronoun_studio.store import database


@pytest.fixture
def study(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for match_id in mine_posts(project, "A bunself.", "A foxself."):
        for name in "AB":
            actions.label(project, match_id, "use", annotator=name)
    actions.export(project, "gold.ids.jsonl")
    return project


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("export study.pronouns study.jsonl", "study.jsonl"),
        ("export study.pronouns a.csv", "a.csv.card.md"),
        ("export study.pronouns a.csv --people", "a.csv.people.json"),
        ("export study.pronouns a.json --blank", "a.json.config.xml"),
        ("export study.pronouns . --format huggingface", "README.md"),
        ("report study.pronouns a.html", "a.html"),
        ("rehydrate gold.ids.jsonl study.jsonl --out a.jsonl", "a.jsonl"),
        ("people export study.pronouns a.json", "a.json"),
        ("types study.pronouns --plot a.svg", "a.svg"),
        ("agreement study.pronouns --plot a.svg", "a.svg"),
        ("rounds study.pronouns --plot a.svg", "a.svg"),
        ("winobias --sentences-to a.conll", "a.conll"),
        ("it-index a.txt study.jsonl", "a.txt"),
    ],
)
def test_a_users_file_is_replaced_only_by_force(study, tmp_path, command, victim):
    (tmp_path / victim).write_text("mine")
    before = sorted(tmp_path.iterdir())
    assert "--force" in run(*command.split(), code=1).stderr
    assert ((tmp_path / victim).read_text(), sorted(tmp_path.iterdir())) == ("mine", before)
    run(*command.split(), "--force")
    assert (tmp_path / victim).read_bytes() != b"mine"


@pytest.mark.parametrize("form", [form.name for form in writable() if not form.libraries])
def test_an_export_replaces_an_earlier_one_until_that_is_edited(study, tmp_path, form):
    path, options = tmp_path / f"out{FORMATS[form].suffix}", ExportOptions(form)
    actions.export(study, path, options)
    mine_posts(study, "An owlself.")
    actions.label(study, actions.match_ids(study)[-1], "use", annotator="A")
    result = actions.export(study, path, options)
    with (result.card if path.is_dir() else path).open("ab") as file:
        file.write(b"\n")
    with pytest.raises(UnconfirmedError):
        actions.export(study, path, options)


def test_labels_typed_into_a_blank_sheet_survive(study, tmp_path):
    options = ExportOptions("wide-xlsx", blank=True)
    book = openpyxl.load_workbook(path := actions.export(study, "a.xlsx", options).path)
    book.active["E2"] = "mention"
    book.save(path)
    with pytest.raises(UnconfirmedError, match="may hold someone’s work"):
        actions.export(study, path, options)
    assert openpyxl.load_workbook(path).active["E2"].value == "mention"


def test_no_stale_card_stays_beside_new_data(study, tmp_path):
    for write in (
        lambda: actions.export(study, "a.jsonl", ExportOptions(card=False)),
        lambda: actions.export(study, "a.jsonl", ExportOptions("prodigy")),
        lambda: actions.rehydrate("gold.ids.jsonl", "study.jsonl", "a.jsonl"),
    ):
        card = actions.export(study, "a.jsonl", ExportOptions(people=True)).card
        write()
        assert [path.name for path in tmp_path.glob("a.*")] == ["a.jsonl"]
    card.write_text("With my licence.")
    with pytest.raises(UnconfirmedError, match=r"card\.md"):
        write()


@posix_only
@pytest.mark.parametrize(("answer", "code"), [(b"y\n", 0), (b"\n", 1)])
def test_at_a_terminal_it_asks(study, tmp_path, answer, code):
    (tmp_path / "a.csv").write_text("mine")
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [*PROGRAM, "export", "study.pronouns", "a.csv"]
    assert subprocess.run(command, stdin=terminal, stdout=terminal, timeout=60).returncode == code
    assert b"replace it?" in os.read(keyboard, 4000)
    assert ((tmp_path / "a.csv").read_bytes() == b"mine") == bool(code)
    for end in (keyboard, terminal):
        os.close(end)


def test_own_exports_in_a_folder_of_dumps_are_not_mined(study, tmp_path, monkeypatch):
    for form in (*writable("gold"), *writable("labels")):
        actions.export(study, f"{form.name}{form.suffix}", ExportOptions(form.name))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".another-computer"))
    assert [path.name for path in actions.mine(study, tmp_path).files] == ["study.jsonl"]
    (tmp_path / "february.jsonl.gz").write_bytes(b"\x1f\x8b" + b"\xff" * 50)
    with pytest.raises(actions.StudioError, match=r"february\.jsonl\.gz is damaged"):
        actions.mine(study, tmp_path)


AT_ONCE = """
import sys
from pronoun_studio import actions
print(flush=True)
for line in sys.stdin:
    try:
        getattr(actions, sys.argv[1])(line.strip(), sys.argv[2])
    except actions.StudioError as error:
        print(error, end="")
    print(flush=True)
"""


@pytest.mark.parametrize("action", ["mine", "import_files"])
def test_runs_that_create_one_project_at_once_all_count(tmp_path, action):
    """The fourth fails, and must not take the project with it."""
    children = []
    for stem, label in (("bun", "use"), ("fox", "use"), ("owl", "use"), ("elk", "nonsense")):
        path = tmp_path / f"{stem}.csv"
        rows = "".join(f"{n} {stem}self,{stem}self,{label}\n" for n in range(50))
        path.write_text(f"{'text' if label == 'use' else 'sentence'},token,label\n{rows}")
        command = [sys.executable, "-c", AT_ONCE, action, path]
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        children.append(subprocess.Popen(command, text=True, encoding="utf-8", bufsize=1, **pipes))
    assert [child.stdout.readline() for child in children] == ["\n"] * 4
    for trial in range(6):
        path = tmp_path / f"{trial}.pronouns"
        if trial % 2:
            path.touch()  # as mktemp leaves it
        for child in children:
            print(path, file=child.stdin)
        assert [child.stdout.readline() == "\n" for child in children] == [True, True, True, False]
        with actions.open_project(path) as project:
            assert actions.count_matches(project) == 150
    for child in children:
        child.communicate()
    assert not list(tmp_path.glob(".*"))


def test_mining_waits_out_a_long_save(project, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.01)
    with ThreadPoolExecutor() as threads:
        with project.transaction():
            mining = threads.submit(
                actions.mine, project.path, write_posts(tmp_path / "a", "bunself")
            )
            time.sleep(0.3)
        assert mining.result().matches == 1


def test_restoring_another_project_needs_force(study, tmp_path):
    actions.mine("twin.pronouns", "study.jsonl")
    assert "another project" in run("restore", study.path, "twin.pronouns", code=1).stderr
    assert (team.count_work(study.path)["labels"], team.list_backups(study)) == (4, [])
    actions.copy_project(study, "copy.pronouns")
    mine_posts(study, "An owlself.")
    team.restore_backup(study, "copy.pronouns")
    assert tokens(study) == ["bunself", "foxself"]
    run("restore", study.path, "twin.pronouns", "--force")
    assert team.count_work(study.path)["labels"] == 0
    with pytest.raises(UnconfirmedError, match="is no project"):
        team.restore_backup("study.jsonl", "copy.pronouns")
