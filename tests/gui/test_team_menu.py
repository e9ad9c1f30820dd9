"""The Team menu, by keyboard."""

import shutil
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QFileDialog

from helpers import label_of, mine_posts, tokens
from pronoun_studio import actions
from pronoun_studio.actions import team


@pytest.fixture
def ids(project):
    return mine_posts(project, "Zanzibar likes quokkaself", "bunself", "foxself")


def choose(user, caption):
    (menu,) = (one.menu() for one in user.window.menuBar().actions() if one.text() == "&Team")
    next(one for one in menu.actions() if caption in one.text().replace("&", "")).trigger()
    user.settle()


def merge(user, monkeypatch, *paths):
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (list(map(str, paths)), ""))
    user.press("Ctrl+Shift+M")


def test_packs_go_out_and_come_back_and_the_merge_can_be_reversed(user, project, ids, monkeypatch):
    user.open(project.path)
    choose(user, "Write packs")
    user.type("Ann")
    user.press("Return")
    assert "Items to label: Ann 3" in user.studio.news.message.text()
    pack = project.path.parent / "packs" / "study-Ann.pronouns"
    user.open(pack, "Ann")
    user.press("2", "2")

    user.open(project.path)
    merge(user, monkeypatch, pack)
    assert user.dialog.rows.rows == [("Ann", 2, 0, 0, 0, 0)]
    assert not actions.standing(project, "neopronoun").gold
    user.press("Return")
    assert len(actions.standing(project, "neopronoun").gold) == 2

    team.back_up(project)
    user.studio.news.button.click()
    user.settle()
    assert user.dialog.rows.rows[1][2:5] == ("Before a merge", 3, 0)
    user.press("Return")
    assert not actions.standing(user.project, "neopronoun").gold
    assert [one.reason for one in team.list_backups(project)] == [
        "before-restore",
        "on-request",
        "before-merge",
    ]


def test_the_preview_asks_about_schemes_and_namesakes(user, project, ids, monkeypatch):
    path = shutil.copy(project.path, project.path.with_stem("other"))
    with actions.open_project(path) as other:
        for name in ("Sam", "Tal"):
            actions.label(other, ids[0], "mention", annotator=name)
        scheme = actions.get_scheme(other, "neopronoun")
        actions.save_scheme(other, scheme.with_edit("label", "mention", new_name="quote"))
    for name in ("Sam", "Tal"):
        actions.label(project, ids[0], "use", annotator=name)
    user.open(project.path)
    merge(user, monkeypatch, path)
    assert "different schemes" in user.dialog.summary.text()
    user.press("Return")
    assert "may be two people" in user.dialog.summary.text()
    user.press("Return")
    assert "one person or two" in user.dialog.error.text()
    user.press("Alt+T", "Return", "Return")
    assert "“Tal” has work" in user.dialog.summary.text()
    assert "one person or two" in user.dialog.error.text()
    user.press("Alt+S", "Return", "Return")
    assert [one.name for one in actions.list_annotators(project)] == ["Sam", "Sam 2", "Tal"]
    assert [label_of(project, ids[0], name) for name in ("Sam", "Sam 2")] == ["use", "mention"]


def test_a_post_is_removed_on_the_corpus_page_and_purged_from_backups(user, project, ids):
    user.open(project.path, "Ann")
    user.studio.work.backup_timer.timeout.emit()
    user.press("Ctrl+1")
    (backup,) = team.list_backups(project)
    user.press("Delete")
    assert user.dialog.post.toPlainText() == "Zanzibar likes quokkaself"
    user.press("Return")
    assert len(tokens(project)) == 3
    user.press("Alt+E")
    assert user.studio.corpus.count.text() == "2 matches"
    assert b"Zanzibar" not in project.path.read_bytes()
    assert b"Zanzibar" in backup.path.read_bytes()
    user.press("Return")
    assert b"Zanzibar" not in backup.path.read_bytes()
    user.press("Ctrl+2", "1", "1")
    assert actions.get_queue(project, "neopronoun", "Ann").labelled == set(ids[1:])


def test_a_damaged_project_is_restored_with_none_open(user, project, ids, monkeypatch):
    team.back_up(project)
    project.close()
    project.path.write_bytes(project.path.read_bytes()[:9000])
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(project.path), ""))
    choose(user, "Restore")
    user.press("Return")
    assert actions.match_ids(user.project) == ids


def test_rounds_are_started_and_compared(user, project, ids):
    def label(name, *labels):
        for one, given in zip(ids, labels, strict=True):
            actions.label(project, one, given, annotator=name)

    label("A", "use", "use", "mention")
    label("B", "use", "mention", "mention")
    user.open(project.path)
    choose(user, "Compare rounds")
    page = user.studio.agreement.rounds
    assert page.empty.title.text() == "No rounds yet"
    user.press("Return", "Return")
    scheme = actions.get_scheme(project, "neopronoun")
    actions.save_scheme(
        project, replace(scheme, guidelines=f"{scheme.guidelines}\n- A **new** rule.")
    )
    for name in "AB":
        label(name, "use", "use", "mention")
    user.studio.workspace.look_for_outside_changes()
    user.settle()
    assert [tuple(map(str, one.row[:6])) for one in page.rounds] == [
        ("pilot", "v1", "6", "3", "0.40", "–"),
        ("main (current)", "v2", "6", "3", "1.00", "+0.60"),
    ]
    assert page.changes.toPlainText() == "+ A new rule."
    page.table.selectRow(0)
    assert "\nuse\n" in page.changes.toPlainText()
    assert "My roommate taught xemself to knit." in page.changes.toPlainText()
    user.wait(lambda: not page.plot.image.isNull())
