import threading

import pytest
import qtawesome
from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor

from helpers import label_of, mine_posts
from pronoun_studio import actions
from pronoun_studio.gui import icons, workspace
from pronoun_studio.store.history import History


@pytest.fixture
def ids(project):
    return mine_posts(project, *(f"{number} bunself" for number in range(9)))


def test_a_file_that_is_damaged_stays_closed(user, project, ids):
    with project.path.open("r+b") as file:
        file.seek(8192)
        file.write(b"\xff" * 4096)
    user.open(project.path, "A")
    assert user.studio is None
    assert "is damaged" in user.dialog.message.text()


def test_a_large_file_is_closed_when_its_check_finds_damage(user, project, ids, monkeypatch):
    monkeypatch.setattr("pronoun_studio.actions.projects._LARGE", 0)
    page = project.database.value("SELECT rootpage FROM sqlite_schema WHERE name = 'candidates'")
    with project.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    before = project.path.read_bytes()
    user.window.open_project(project.path, "A")
    assert user.studio
    user.wait(lambda: user.dialog)
    assert user.studio is None
    assert "is damaged" in user.dialog.message.text()
    assert project.path.read_bytes() == before


def test_work_done_while_the_queue_is_read_is_in_it(user, project, ids, monkeypatch):
    user.open(project.path, "A")
    page, get_queue = user.studio.label, actions.get_queue
    order, reads, may_return = list(page.place.ids), [], threading.Event()

    def slowly(*arguments):
        reads.append(get_queue(*arguments))
        may_return.wait(60)
        return reads[-1]

    monkeypatch.setattr(actions, "get_queue", slowly)
    page.invalidate()
    user.wait(lambda: reads)
    use = page.view.keypad.buttons["label", "use"].click
    for step in (use, page.forward, use, use, user.studio.undo):
        step()
    may_return.set()
    user.settle()
    assert len(reads) == 1
    assert (page.place.labelled, page.place.skipped) == (2, 1)
    assert page.place.upcoming(9) == order[3:]
    assert (page.place.ids, page.match.id) == (order, order[3])


def test_a_step_on_many_matches_is_saved_while_the_window_draws(user, project, ids, monkeypatch):
    monkeypatch.setattr(workspace, "_MANY_MATCHES", 5)
    user.open(project.path, "A")
    append, seen = History._append, []
    alive, pulse = threading.Event(), QTimer(interval=5)
    pulse.timeout.connect(alive.set)
    pulse.start()

    def watched(save):
        def slowly(*arguments):
            is_apart = threading.current_thread() is not threading.main_thread()
            if is_apart:
                user.studio.workspace.runner.post(lambda: seen.append("reported"))
                for _ in range(3):
                    alive.clear()
                    assert alive.wait(60)
            seen.append("apart" if is_apart else "at once")
            return save(*arguments)

        return slowly

    monkeypatch.setattr(History, "_append", watched(append))
    user.press("1", "B", "2", "Return")
    assert [label_of(project, one, "A") for one in ids].count("mention") == 8
    user.press("Ctrl+Z")
    assert user.studio.label.view.tally.text() == "1 of 9 labelled"
    assert seen == ["at once", "apart", "reported", "apart", "reported"]
    assert user.dialog is None
    pulse.stop()


def test_a_step_on_many_matches_that_fails_says_so(user, project, ids, monkeypatch):
    monkeypatch.setattr(workspace, "_MANY_MATCHES", 5)
    user.open(project.path, "A")
    project.path.chmod(0o444)
    user.press("B", "Return")
    assert "read-only" in user.dialog.message.text()
    assert "not saved" in user.window.status.saved.text()


def test_icons_are_those_of_qtawesome_without_its_help(qapp):
    def inked(icon):
        image = icon.pixmap(64, 64).toImage()
        points = ((x, y) for x in range(64) for y in range(64))
        return {point for point in points if image.pixelColor(*point) == QColor("red")}

    assert icons._font()
    ours = inked(icons.draw_icon("gavel", "red"))
    theirs = inked(qtawesome.icon("mdi6.gavel", color="red"))
    assert len(ours & theirs) > 0.8 * len(ours | theirs)
