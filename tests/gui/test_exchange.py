"""Importing and exporting from the window, by keyboard."""

import pytest

from helpers import json_lines, marked, mine_posts, write_documents
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.formats.registry import writable
from pronoun_studio.gui.exchange import commands as exchange_menu


@pytest.fixture
def opened(user, project):
    (match,) = mine_posts(project, "🐸 u/kit says bunself")
    actions.label(project, match, "use", annotator="Ash")
    user.open(project.path, "Ash")
    return project


def said(user):
    return user.studio.work.banner.message.text()


def test_unknown_labels_and_annotators_are_mapped_in_the_dialog(user, opened, tmp_path):
    table = tmp_path / "a.csv"
    table.write_text("text,token,annotator,label\nxe left,xe,user 1,PRON\n")
    user.press("Ctrl+Shift+I")
    user.type(str(table))
    user.press("Ctrl+Return")
    assert "The scheme lacks 1 name" in user.dialog.error.text()
    user.dialog.replace.setFocus()
    user.press("Tab", "Down", "Tab")
    user.type("Kit")
    assert "Will add 1 label and 1 match" in user.dialog.preview.text()
    assert actions.count_matches(opened) == 1
    user.press("Ctrl+Return")
    assert "1 by Kit" in said(user)
    assert [one.name for one in actions.list_annotators(opened)] == ["Ash", "Kit"]


def test_a_malformed_file_is_explained_before_anything_is_imported(user, opened, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "xe", "label": []}\n{"text": ')
    assert exchange_menu.offer(user.window, [tmp_path / "a.jsonl"])
    user.settle()
    user.press("Ctrl+Return")
    assert "a.jsonl, line 2: not JSON" in user.dialog.error.text()
    assert not exchange_menu.offer(user.window, [opened.path.with_suffix(".jsonl")])


def test_a_project_can_begin_with_chains_and_give_them_back(user, tmp_path):
    source = write_documents(tmp_path / "a.jsonl", marked("d", "[1 [2 They ] ] saw [1 them ]"))
    assert exchange_menu.offer(user.window, [source])
    user.replace(str(tmp_path / "new"))
    user.press("Return")
    assert user.dialog.preview.text().startswith(
        "Will add 1 document with gold chains.\nKept 1 span"
    )
    user.press("Ctrl+Return")
    assert "Added 1 document with gold chains" in said(user)
    assert user.project.path == tmp_path / "new.pronouns"

    user.press("Ctrl+E")
    user.replace(str(tmp_path / "out.conllu"))
    assert "1 document with gold chains" in user.dialog.counts.text()
    user.press("Return")
    assert actions.read_chains(tmp_path / "out.conllu")[0].words == ("They", "saw", "them")


def test_the_export_dialog_offers_every_format_and_follows_it(user, opened):
    user.press("Ctrl+E")
    dialog, names = user.dialog, {}
    for _ in range(dialog.family.count()):
        dialog.format.setFocus()
        for _ in range(dialog.format.count()):
            names[dialog.chosen.name] = dialog.target.path.name
            assert dialog.boxes["blank"].isVisible() == (dialog.chosen.holds == "labels")
            assert dialog.height() < 650
            user.press("Down")
        dialog.family.setFocus()
        user.press("Down")
    assert names == {form.name: f"study-{form.holds}{form.suffix}" for form in writable()}


def test_a_report_is_masked_whatever_was_ticked_for_another_format(user, opened, tmp_path):
    actions.label(opened, actions.match_ids(opened)[0], "use", annotator="jo@example.org")
    user.press("Ctrl+E")
    user.dialog.boxes["mask_names"].setChecked(False)
    user.replace(str(tmp_path / "a.html"))
    assert not user.dialog.boxes["mask_names"].isVisible()
    user.press("Return")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "Annotator 1" in page and "jo@example.org" not in page


def test_ids_go_out_and_are_filled_in_again(user, opened, tmp_path):
    user.press("Ctrl+E")
    user.replace(str(tmp_path / "a.ids.jsonl"))
    user.press("Return")
    assert "bunself" not in (tmp_path / "a.ids.jsonl").read_text()
    (entry,) = (
        a
        for m in user.window.menuBar().actions()[:1]
        for a in m.menu().actions()
        if "Fill" in a.text()
    )
    entry.trigger()
    user.type(str(tmp_path / "a.ids.jsonl"))
    user.dialog.dumps.setFocus()
    user.type(str(opened.path.with_suffix(".jsonl")))
    user.press("Ctrl+Return")
    assert "Filled in 1 of 1 item" in said(user)
    (row,) = json_lines((tmp_path / "filled.jsonl").read_text(encoding="utf-8"))
    assert row["text"] == "🐸 u/[user] says bunself"


def test_the_export_dialog_counts_what_will_be_written(user, project, tmp_path):
    dump = tmp_path / "dump.jsonl"
    dump.write_text(
        '{"id": "t1_a", "body": "bunself"}\n{"id": "t1_b", "body": "by bunself"}\n'
        '{"id": "t1_b", "body": "[deleted]"}\n'
    )
    actions.mine(project, dump)
    actions.label_type(project, actions.match_ids(project)[0], "use", annotator="Ash")
    user.open(project.path, "Ash")
    user.press("Ctrl+E")
    assert user.dialog.counts.text().startswith("1 gold item.")
    user.press("Alt+D")
    assert user.dialog.counts.text().startswith("2 gold items.")


def test_a_release_is_chosen_in_the_dialog(user, opened, tmp_path):
    team.start_round(opened, "Main")
    (_, match) = mine_posts(opened, "🐸 u/kit says bunself", "One two faeself three four.")
    actions.label(opened, match, "use", annotator="Ash")
    user.press("Ctrl+E")
    user.replace(str(tmp_path / "a.jsonl"))
    user.press("Alt+R", "End", "Alt+X", "End", "Tab")
    user.replace("1")
    assert user.dialog.counts.text().startswith("1 gold item.")
    assert user.dialog.height() < 620
    user.press("Alt+V", "Alt+U", "Alt+A", "Ctrl+Return")
    (row,) = json_lines((tmp_path / "a.jsonl").read_text(encoding="utf-8"))
    assert (row["text"], row["round"], row["votes"]) == ("two faeself three", "Main", 1)
    assert f"Ash = {next(iter(row['labels']))}" in said(user)
