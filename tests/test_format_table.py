"""The table of formats, and a row that another package adds to it."""

import subprocess
import sys

import pytest

from helpers import ROOT, install_plugin, marked, mine_posts, run, run_json
from pronoun_studio import actions
from pronoun_studio.actions.exchange.importing import is_for_import
from pronoun_studio.formats.registry import choose_format
from pronoun_studio.runtime.errors import InputError

MANUAL = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
PLUGIN = MANUAL.partition("## Adding a format")[2].split("```")[1].removeprefix("py")
DIALOGS = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication, QWidget
from pronoun_studio.gui.exchange.exporting import ExportDialog
from pronoun_studio.gui.exchange.importing import ImportDialog
from pronoun_studio.gui.workspace import Workspace

application, parent = QApplication(["-platform", "offscreen"]), QWidget()
workspace = Workspace(Path(sys.argv[1]), parent)
dialog = ExportDialog(parent, workspace, Path(), print)
dialog.target.field.setText("out.mentions")
print(dialog.format.currentText())
print(ImportDialog(parent, workspace, [], None).preview.text())
workspace.close()
"""


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    install_plugin(tmp_path, monkeypatch, "formats", PLUGIN)


def test_a_format_from_outside_is_exported_and_imported(plugin, project, tmp_path):
    document = marked("tale", "[1 Sam ] thanked u/kit_9 / [1 Xe ] left")
    actions.import_chains(project, [document])
    assert run_json("export", project.path, tmp_path / "out.mentions")["format"] == "mentions"
    renamed = (tmp_path / "out.mentions").rename(tmp_path / "told by content")
    assert run_json("import", tmp_path / "new.pronouns", renamed)["documents"] == 1
    (back,) = actions.read_chains(tmp_path / "new.pronouns")
    assert (back.words[2], back.chains) == ("u/[user]", document.chains)


def test_a_format_from_outside_is_in_the_help_and_the_dialogs(plugin, project):
    assert "Mention lists (.mentions)" in run("export", "--help").stdout
    shown = subprocess.check_output([sys.executable, "-c", DIALOGS, project.path], text=True)
    chosen, hint = shown.splitlines()
    assert chosen == "Mention lists" and ", Mention lists." in hint


@pytest.mark.parametrize(
    ("file", "name", "chosen"),
    [
        ("a.jsonl", None, "jsonl"),
        ("a.IDS.jsonl", None, "ids"),
        ("a.xlsx", None, "long-xlsx"),
        ("a.xlsx", "wide", "wide-xlsx"),
        ("a", "wide", "wide"),
        ("a", "CoNLL-U", "corefud"),
        ("a", "hf", "huggingface"),
    ],
)
def test_a_format_is_chosen_by_name_alias_or_extension(tmp_path, file, name, chosen):
    assert choose_format(tmp_path / file, name).name == chosen


@pytest.mark.parametrize("name", ["brat", "table"])
def test_a_name_without_a_writer_fails(project, tmp_path, name):
    with pytest.raises(InputError, match=f"“{name}” is not a format. Use one of: jsonl"):
        actions.export(project, tmp_path / "out.jsonl", actions.ExportOptions(name))
    assert not (tmp_path / "out.jsonl").exists()


@pytest.mark.parametrize("keys", ['"data": {"body": "xe"}', '"answer": "xe"', '"entities": []'])
def test_dropped_posts_with_a_tools_keys_are_still_mined(tmp_path, keys):
    (tmp_path / "posts.jsonl").write_text(f'{{"text": "xe left", {keys}}}\n')
    assert not is_for_import(tmp_path / "posts.jsonl")


def test_a_large_team_is_summarised_by_annotator(project, tmp_path):
    ids = mine_posts(project, *(f"{n} bunself" for n in range(4)))
    rows = [
        f"{match},Simulated {who},{'use' if (at < 2) != (who == 5) else 'mention'}"
        for at, match in enumerate(ids)
        for who in range(6)
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["id,annotator,label", *rows]))
    actions.import_files(project, tmp_path / "labels.csv")
    card = actions.export(project, tmp_path / "gold.jsonl").card.read_text(encoding="utf-8")
    assert card.count("Cohen’s κ, ") == 10
    assert "| --- |\n| Simulated 5 | -1.00 | 5 |" in card
    page = actions.export(project, tmp_path / "a.html").path.read_text(encoding="utf-8")
    assert page.count("Confusion: ") == 3 and "By annotator" in page
