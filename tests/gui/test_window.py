import gc
import threading
import weakref
import zipfile

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QTextEdit,
    QWidget,
)

from helpers import label_of, mine_posts, write_posts
from pronoun_studio import actions
from pronoun_studio.gui.dialogs.messages import show_error
from pronoun_studio.gui.studio import PAGE_ICONS
from pronoun_studio.gui.theme import theme
from pronoun_studio.plots.palette import DARK, LIGHT
from pronoun_studio.runtime.crashes import log_path

PAGES = ["Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+D"]
DIALOGS = ["Ctrl+I", "Ctrl+E", "Ctrl+,", "Ctrl+L", "Ctrl+U", "F1"]
PRONOUN_VIEWS = [f"Ctrl+4 {keys}" for keys in ("", "Return", "Alt+S", "Alt+S Alt+A", "Alt+R")]
CONTROLS = (QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit, QTextEdit)


@pytest.fixture
def demo(user):
    user.window.open_demo()
    user.settle()
    return user.studio


def test_the_demo_says_that_it_is_simulated_and_keeps_work(user, demo):
    assert "Sim A and Sim B are simulated" in demo.caveat.text()
    user.press("1", "Ctrl+W")
    for afresh, count in ((False, 1), (True, 0)):
        user.window.open_demo(afresh=afresh)
        user.settle()
        assert user.studio.label.place.labelled == count


@pytest.mark.parametrize("keys", PAGES + DIALOGS + PRONOUN_VIEWS)
def test_each_view_fits_a_small_screen_is_named_and_shows_plain_text(user, demo, keys):
    user.press(*keys.split())
    view = user.dialog or user.window
    assert view.width() <= 1280
    assert view.height() <= 690
    for widget in (one for one in view.findChildren(QWidget) if one.isVisible()):
        inner = isinstance(widget, QHeaderView) or isinstance(widget.parent(), CONTROLS)
        if isinstance(widget, CONTROLS) and not inner:
            assert widget.accessibleName(), widget
        if isinstance(widget, QAbstractButton) and not inner:
            assert widget.accessibleName() or widget.text(), widget
        if isinstance(widget, QLabel) and widget.text():
            assert widget.textFormat() == Qt.TextFormat.PlainText


def test_no_two_things_on_screen_share_an_alt_key(offline, user, demo):
    def clashes():
        view = user.dialog or user.window
        shown = [one for one in view.findChildren(QWidget) if one.isVisible()]
        captions = [action.text() for action in user.window.menuBar().actions() if not user.dialog]
        for one in shown:
            if isinstance(one, QTabBar):
                captions += map(one.tabText, range(one.count()))
            elif isinstance(one, QAbstractButton) or (isinstance(one, QLabel) and one.buddy()):
                captions.append(one.text())
        keys = [QKeySequence.mnemonic(caption).toString() for caption in captions]
        return {c for c, key in zip(captions, keys, strict=True) if key and keys.count(key) > 1}

    found = set()
    for number in range(1, 7):
        user.press(f"Ctrl+{number}")
        found |= clashes()
        for bar in [one for one in demo.findChildren(QTabBar) if one.isVisible()]:
            for index in range(bar.count()):
                bar.setCurrentIndex(index)
                user.settle()
                found |= clashes()
    for key in DIALOGS:
        user.press(key)
        found |= clashes()
        user.press("Escape")
    assert found == set()


@pytest.mark.parametrize("key", PAGES)
def test_an_empty_page_offers_the_next_step(user, project, key):
    user.open(project.path, "A")
    user.press(key)
    assert user.window.focusWidget().text() in ("Mine…", "Start labelling")


def test_the_corpus_is_searched_filtered_and_opened(user, demo):
    corpus = demo.corpus
    user.press("Ctrl+F")
    user.wait(lambda: not corpus.plot.image.isNull())
    user.type("CARDIGAN")
    assert corpus.count.text() == "1 match"
    user.press("Tab", "End")  # anywhere in the post
    assert corpus.count.text() == "2 matches"
    corpus.types.selectRow(2)
    user.settle()
    assert corpus.count.text() == "1 match of “bunself”"
    before, token, after, subreddit, *_ = corpus.table.matches.cells(0)
    assert (before[-5:], token, after[:11], subreddit) == (
        "made ",
        "bunself",
        " a cardigan",
        "crafts",
    )
    corpus.table.setFocus()
    user.press("Return")
    assert (demo.page_name, demo.label.match.post.subreddit) == ("Label", "crafts")


def test_agreement_follows_labels_from_another_program(user, project):
    first, second = mine_posts(project, "aself bself")
    for name in "AB":
        actions.label(project, first, "use", annotator=name)
    user.open(project.path, "A")
    user.press("Ctrl+3")
    tile = user.studio.agreement.scores.tiles[0]
    assert tile.value.text() == "undefined"
    assert "one label" in tile.detail.text()
    for name in "AB":
        actions.label(project, second, "mention", annotator=name)
    user.wait(lambda: tile.value.text() == "1.00")
    assert "raise the overlap" in user.studio.agreement.scores.pair_note.text()
    user.wait(lambda: not user.studio.agreement.scores.plot.image.isNull())


def test_a_confusion_cell_opens_its_items_and_warns_of_those_left_to_label(user, project):
    ids = mine_posts(project, "bunself", "foxself", "owlself")
    actions.save_settings(project, actions.Settings(overlap=1))
    actions.label(project, ids[0], "use", annotator="A")
    for name in "BC":
        for one, given in zip(ids, ("use", "mention", "use"), strict=True):
            actions.label(project, one, given, annotator=name)
    user.open(project.path, "A")
    user.press("Ctrl+3")
    page = user.studio.agreement
    assert page.scores.pairs.current_row == 2  # B and C share the most
    page.scores.matrix.setFocus()
    page.scores.matrix.select_quietly(0)
    user.press("Return")
    assert "yet to label 1 of them" in user.dialog.message.text()
    user.dialog.ok.click()
    user.settle()
    assert page.disputes.table.matches.rows == [ids[0], ids[2]]
    counts = [actions.counts_for_agreement(project, m, "A") for m in actions.list_matches(project)]
    assert counts == [False, True, False]


def test_good_news_stays_behind_on_its_page_and_a_warning_comes_along(user, demo):
    for warning, key in ((False, "Ctrl+3"), (True, "Ctrl+4")):
        demo.news.say("Done.", warning=warning)
        user.press(key)
        assert demo.news.isVisible() == warning


def test_looking_at_a_dispute_takes_later_labels_out_of_kappa_and_a_verdict_is_undone(
    user, project
):
    (match,) = mine_posts(project, "bunself")
    actions.label(project, match, "use", annotator="A")
    actions.label(project, match, "mention", annotator="B")
    user.open(project.path, "A")
    user.press("Ctrl+D", "3", "Ctrl+1", "Ctrl+Z")
    assert user.studio.agreement.disputes.isVisible()
    assert actions.standing(project, "neopronoun").disputed == [match]
    actions.label(project, match, "mention", annotator="A")
    assert actions.agreement(project).raw_agreement.value == 0


def test_a_cell_asks_before_it_unblinds_items_that_are_still_to_label(user, demo):
    user.press("Ctrl+3", "Tab", "Return")
    assert "You have yet to label" in user.dialog.message.text()
    user.press("Return")
    shown = demo.agreement.disputes.review.match
    assert not actions.counts_for_agreement(user.project, shown, actions.DEMO_USER)


def test_the_scheme_editor_refuses_a_clash_and_asks_where_items_go(user, project):
    (match,) = mine_posts(project, "bunself")
    actions.label(project, match, "use", annotator="A")
    user.open(project.path, "A")
    user.press("Ctrl+L", "Right", "F2")
    user.replace("2")
    user.press("Ctrl+Return")
    assert "key 2 is taken" in user.dialog.error.text()
    user.press("Alt+R")
    user.press("Ctrl+Return")
    assert user.dialog.windowTitle() == "Where do their items go?"
    user.press("Down", "Return")
    assert user.dialog is None
    assert label_of(project, match, "A") == "not-pronoun"


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    buttons = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons))
    user.settle()


def test_dropped_files_are_opened_or_mined_and_their_faults_shown(user, project, tmp_path):
    drop(user, project.path)
    (table := tmp_path / "t.csv").write_text("a,b\n1,bunself\n2,x,y\n")
    drop(user, table)
    user.press("Return")
    assert "columns are: a, b" in user.dialog.error.text()
    user.press("Alt+T")
    user.type("b")
    user.press("Return")
    news = user.studio.news
    assert news.message.text() == (
        "Added 1 match from 1 file. Searched so far: 2 words in 2 posts. 1 warning."
    )
    news.button.click()
    assert "line 3" in user.dialog.message.text()


def test_private_files_in_a_zip_are_named_and_not_counted_again(user, project, tmp_path):
    with zipfile.ZipFile(export := tmp_path / "export.zip", "w") as archive:
        archive.writestr("comments.csv", "id,body\n1,bunself\n")
        archive.writestr("messages.csv", "id,permalink,from,to,subject,body\n1,p,a,b,s,xemself\n")
    drop(user, project.path)
    drop(user, export)
    user.press("Return")
    assert user.studio.news.message.text() == (
        "Added 1 match from 1 file. Searched so far: 1 word in 1 post. "
        "Passed over private messages and drafts: messages.csv. 1 warning."
    )


def test_mining_can_be_cancelled_and_closing_asks_first(user, project, tmp_path):
    dump = write_posts(tmp_path / "d.jsonl", *(f"{n} bunself" for n in range(100_000)))
    user.open(project.path)
    user.studio.work.mine([dump], actions.Query())
    assert not user.window.close()
    user.dialog.reject()
    user.studio.news.button.click()
    user.settle()
    assert user.studio.news.message.text().startswith("Cancelled")


def test_an_export_asks_before_it_replaces_a_file(user, demo, tmp_path):
    (target := tmp_path / "gold.csv").write_text("old")
    user.press("Ctrl+E")
    user.replace(str(target))
    user.press("Return")
    assert ("already exists" in user.dialog.error.text(), target.read_text()) == (True, "old")
    user.press("Return")
    assert target.read_text(encoding="utf-8-sig").startswith("id,task")


def test_help_opens_on_the_keys_of_the_page_on_screen(offline, user, demo):
    for number, name in enumerate(PAGE_ICONS, 1):
        user.press(f"Ctrl+{number}", "F1")
        assert user.dialog.tabs.tabText(user.dialog.tabs.currentIndex()) == name
        user.press("Return")


def test_an_unforeseen_error_goes_to_the_log(user):
    show_error(user.window, KeyError("detail"))
    assert str(log_path()) in user.dialog.message.text()
    assert "KeyError: 'detail'" in log_path().read_text()


def test_the_theme_changes_the_whole_window(user, demo):
    for mode, palette in (("dark", DARK), ("light", LIGHT)):
        theme().set_mode(mode)
        user.settle()
        assert user.window.grab().toImage().pixelColor(20, 500).name() == palette.rail


@pytest.mark.parametrize("palette", [LIGHT, DARK])
def test_text_has_enough_contrast(palette):
    def luminance(colour):
        channels = (byte / 255 for byte in bytes.fromhex(colour[1:]))
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    pairs = "faint/surface muted/rail accent/surface on_accent/accent on_highlight/highlight"
    for pair in [*pairs.split(), "warning/warning_soft"]:
        dark, light = sorted(luminance(getattr(palette, name)) for name in pair.split("/"))
        assert light / dark >= 4.5, pair


def test_disagreements_ask_before_showing_what_is_still_yours_to_label(user, project):
    (match_id,) = mine_posts(project, "Kit taught xemself.")
    actions.save_settings(project, actions.Settings(overlap=1))
    for name, label in (("A", "use"), ("B", "mention")):
        actions.label(project, match_id, label, annotator=name)
    user.open(project.path, "C")
    disputes = user.studio.agreement.disputes
    user.press("Ctrl+D")
    assert disputes.empty.title.text() == "You have yet to label 1 of these"
    assert actions.counts_for_agreement(project, actions.get_match(project, match_id), "C")
    user.press("Return")
    assert disputes.review.match.id == match_id
    assert not actions.counts_for_agreement(project, actions.get_match(project, match_id), "C")


def test_cycles_are_collected_on_the_windows_thread_alone(user, project):
    user.open(project.path, "A")
    threads = []

    def litter(_):
        for _ in range(5000):
            cycle = Cycle()
            cycle.itself = cycle
            weakref.finalize(cycle, lambda: threads.append(threading.current_thread()))

    user.studio.workspace.runner.run("litter", litter, lambda _: None)
    user.wait(lambda: len(threads) > 2500)
    assert set(threads) == {threading.main_thread()}
    user.window.close()
    assert gc.isenabled()


class Cycle:
    pass
