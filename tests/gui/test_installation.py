"""The window without the model libraries, its check of the installation, and opened files."""

import multiprocessing
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QFileOpenEvent
from PySide6.QtWidgets import QApplication, QLabel, QTabBar

from helpers import label_of, mine_posts
from pronoun_studio import actions
from pronoun_studio.gui.app import FileOpener
from pronoun_studio.runtime.diagnosis import TITLES

REMEDY = "pip install torch"


@pytest.fixture
def without_torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)


def says(widget, words):
    return any(one.isVisible() and words in one.text() for one in widget.findChildren(QLabel))


def test_every_page_with_models_says_what_is_missing(user, project, without_torch):
    (match,) = mine_posts(project, "Kit fed bunself.")
    actions.save_settings(project, replace(actions.get_settings(project), overlap=0))
    user.window.preferences.set("models/suggests", "yes")
    user.open(project.path, "A")
    bar = user.studio.label.view.suggestion
    user.wait(lambda: "not installed" in bar.detail.text())
    bar.offer.click()
    assert REMEDY in user.dialog.message.text()
    user.press("Escape", "1")
    assert label_of(project, match, "A")

    user.press("Ctrl+5")
    user.wait(lambda: says(user.studio.chains, REMEDY))
    user.studio.chains.annotate.add.menu().actions()[0].trigger()
    assert REMEDY in user.dialog.message.text()
    user.press("Escape", "Ctrl+6")
    page = user.studio.fidelity
    tabs = page.findChild(QTabBar)
    names = [tabs.tabText(index).replace("&", "") for index in range(tabs.count())]
    for name in (names[0], *names[-3:]):  # the others wait to be asked
        tabs.setCurrentIndex(names.index(name))
        user.wait(lambda: says(page, REMEDY))
    assert multiprocessing.active_children() == []


def test_the_help_menu_checks_the_installation(user, without_torch):
    check = next(a for a in user.window.findChildren(QAction) if "installation" in a.text())
    check.trigger()
    user.wait(lambda: len(user.dialog.findings) == len(TITLES))
    assert says(user.dialog, REMEDY)
    user.dialog.copy.click()
    assert all(title in QApplication.clipboard().text() for title in TITLES.values())
    user.press("Return")

    check.trigger()  # closing it at once ends its process
    user.press("Escape")
    assert user.dialog is None


def test_a_file_that_macos_hands_over_is_opened(user, project, qapp):
    opener = FileOpener(user.window)
    qapp.installEventFilter(opener)
    QApplication.sendEvent(qapp, QFileOpenEvent(str(project.path)))
    qapp.removeEventFilter(opener)
    assert user.project.path == project.path


def test_this_build_of_qt_drops_no_references_to_none(qapp):
    """PySide6 6.12.0 drops one at each call. Python 3.11 aborts when none is left."""
    calls, thing = 1000, QObject()
    before = sys.getrefcount(None)
    for _ in range(calls):
        thing.setObjectName("thing")
    assert sys.getrefcount(None) > before - calls / 2
