import multiprocessing
import re
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from helpers import ROOT, chain_texts, install_plugin, marked, mine_posts, write_documents
from pronoun_studio import actions
from pronoun_studio.actions import annotating
from pronoun_studio.coref.predictions import Answered
from pronoun_studio.gui.chains.compare import REQUEST
from pronoun_studio.systems import SYSTEMS

SHE = "Maria opened the <b>shop</b> early. She counts her money, and the noise annoys her."


@pytest.fixture
def page(user, project):
    mine_posts(project, "Kit said that xe had taught xemself to swim.")
    actions.add_person(project, ["Wren"], "fae/faer")
    user.open(project.path, "A")
    return user.studio.chains.compare


def answered(user):
    user.settle()
    user.wait(lambda: not user.studio.workspace.runner.is_running(REQUEST))
    return user.studio.chains.compare.panes.text


def choose(user, chooser, title):
    chooser.setFocus()
    chooser.setCurrentIndex(chooser.findText(title, Qt.MatchFlag.MatchStartsWith))
    chooser.activated.emit(chooser.currentIndex())
    return answered(user)


def test_typing_retelling_and_saving(encoder_folder, user, page, tmp_path):
    user.press("Ctrl+5")
    assert answered(user).document.text == actions.example_documents()[0].text
    assert user.window.status.device.text().startswith("Models: ")
    assert "not running" not in user.window.status.device.text()
    assert user.window.minimumSizeHint().width() <= 1280
    assert user.window.minimumSizeHint().height() <= 690

    user.replace(SHE)
    assert answered(user).document.text == SHE
    assert page.reteller.chain.currentText() == "1 · Maria"
    user.press("Alt+I")
    user.type("qe/qem/qir/qirs/qemself")
    user.press("Return")
    shown = answered(user)
    assert shown.document.text.endswith("Qe counts qir money, and the noise annoys qem.")
    assert page.details.chains.rows[0][2] == "Maria · Qe · qir · qem"
    assert "qem: linked to Maria by delex-sets" in page.details.differences.rows[-1][0]
    assert page.source.chooser.currentIndex() == -1

    right = page.panes.views[1]
    right.setFocus()
    user.press("Right", "Right")
    assert right.accessibleDescription() == "Qe: chain 1"
    assert page.details.antecedents[1].rows[0][0] == "Maria"
    user.press("Escape")
    QTest.mouseMove(right.viewport(), right.centre_of(shown.chains[1][1][0]).toPoint())
    assert [view.lit for view in page.panes.views] == [1, 1]
    user.press("Alt+A")
    assert {"They", "their", "them"} <= set(right.text_layout.words[1]) - set(
        right.text_layout.words[0]
    )

    for name in ("view.svg", "view.png", "view.html"):
        page.save_view(tmp_path / name)
    words = [text.text for text in ElementTree.parse(tmp_path / "view.svg").iterfind(".//{*}text")]
    assert {"Delex with sets", "qem", "them"} <= set(words)
    assert QImage(str(tmp_path / "view.png")).width() > 2000
    assert "Maria · Qe" in (tmp_path / "view.html").read_text()
    assert "<b>" not in (tmp_path / "view.html").read_text()

    assert "Fae counts faer money" in choose(user, page.reteller.target, "Wren").document.text
    user.press("Ctrl+Z", "Ctrl+Z")
    assert answered(user).document.text == SHE

    for child in multiprocessing.active_children():
        child.kill()
    shown = choose(user, page.panes.choosers[0], "Replace all")
    assert "stopped, and was started again" in user.studio.news.message.text()
    assert (shown.document.text, shown.panes[0].title) == (SHE, "Replace all")

    user.press("Alt+M")
    user.type("swim")
    user.press("Return")
    assert answered(user).document.text.startswith("Kit said")
    assert choose(user, page.source.chooser, "Yours: Maria").document.text == SHE


def test_gold_beside_another_system(encoder_folder, user, page, tmp_path):
    filler = "/ Nothing happened . " * 60
    gold = marked("tale", f"[1 Sam ] fed [2 [1 xyr ] cat ] . / [2 It ] ran . {filler}")
    other = marked("x", f"Sam fed [2 xyr cat ] . / [2 It ] ran . {filler}")
    actions.import_chains(user.project, [gold])
    user.press("Ctrl+5")
    choose(user, page.panes.choosers[0], "Gold chains")
    assert page.panes.notes[0].text() == "This text has no gold chains."
    assert page.details.differences.rows == [("One pane has nothing to compare.",)]
    choose(user, page.source.chooser, "Gold: tale")
    page.choices.show_system(1, write_documents(tmp_path / "other.jsonl", other))
    assert [difference.words for difference in answered(user).differences] == [
        "Sam: linked to xyr by gold, unlinked by other.jsonl",
        "xyr: linked to Sam by gold, unlinked by other.jsonl",
    ]
    left, right = page.panes.views
    inner, outer = actions.Phrase(2, 2), actions.Phrase(2, 3)
    assert left.phrase_at(left.centre_of(inner)) == inner
    (inside,), (around,) = (left.text_layout.parts(0, phrase) for phrase in (inner, outer))
    assert around.area.height() == pytest.approx(inside.area.height() + 6)  # one level deeper
    left.verticalScrollBar().setValue(90)
    assert right.verticalScrollBar().value() == 90
    page.details.difference_table.setFocus()
    user.press("Down")
    assert page.panes.selection in (inner, (0, 0))
    assert right.verticalScrollBar().value() < 90

    assert not annotating.edit_chains(user.project, "tale", annotator="A").counts_for_agreement

    page.source.show_document(Answered.of(gold, "Rules", other.chains))
    assert [pane.title for pane in answered(user).panes] == ["Gold", "Rules"]

    user.press("Alt+D")
    user.type("Sam=???")
    user.press("Return")
    assert page.notice.title.text() == "What is stated cannot be read"


def test_retelling_keeps_gold_and_can_take_one_set_at_a_time(encoder_folder, user, page):
    text = "[1 Jo-Ann ] says [1 she ] 's sure that [1 he ] lost [2 [3 his ] hat ] for [3 him ] ."
    actions.import_chains(user.project, [marked("tale", text)])
    user.press("Ctrl+5")
    choose(user, page.source.chooser, "Gold: tale")
    before = choose(user, page.panes.choosers[0], "Gold chains")
    assert [page.reteller.chain.itemText(at) for at in range(3)] == [
        "1 · Jo-Ann (she, he)",
        "1 · Jo-Ann (only she)",
        "1 · Jo-Ann (only he)",
    ]
    page.reteller.chain.setCurrentIndex(1)
    after = choose(user, page.reteller.target, "they/them")
    assert after.document.text == "Jo-Ann says they're sure that he lost his hat for him."
    assert after.panes[0].resolution.chains == before.panes[0].resolution.chains

    page.reteller.chain.setCurrentIndex(2)
    assert "that it lost his hat" in choose(user, page.reteller.target, "it/it").document.text
    assert (page.reteller.stated.text(), page.reteller.chain.currentIndex()) == ("it/its", 0)
    assert "2 pronouns of the same set. “lost [his] hat”" in user.studio.news.message.text()
    assert [one.cursor.selectedText() for one in page.source.editor.extraSelections()] == [
        "his",
        "him",
    ]


def test_mentions_are_moved_by_keys_and_mouse_before_retelling(
    encoder_folder, user, page, tmp_path
):
    text = "[1 Ann ] met [2 Bea ] . / [1 She ] fed [1 her ] cat , and was glad she came ."
    document = marked("tale", text)
    she, her, last = (actions.Phrase(at, at) for at in (4, 6, 12))
    user.press("Ctrl+5")
    page.source.show_document(document)
    page.choices.show_system(1, write_documents(tmp_path / "other.jsonl", document))
    right = page.panes.views[1]

    def chains():
        return [list(map(document.text_of, c)) for c in page.comparison.retold_chains.values()]

    answered(user)
    assert not page.mover.isEnabled()
    page.panes.select(her)
    right.setFocus()
    user.press("2")
    assert chains() == [["Ann", "She"], ["Bea", "her"]]
    assert page.reteller.chain.currentText() == "2 · Bea"
    assert page.comparison.panes[1].title == "other.jsonl (corrected)"
    user.press("M")
    assert chains() == [["Ann", "She"], ["Bea"], ["her"]]
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z")
    assert chains() == [["Ann", "She"], ["Bea", "her"]]

    spot = right.centre_of(last).toPoint()
    QTest.mouseClick(right.viewport(), Qt.MouseButton.RightButton, pos=spot)
    right.customContextMenuRequested.emit(spot)
    menu = page.mover.menu()
    assert [one.text() for one in menu.actions()] == ["&1 · Ann", "&2 · Bea", "&New chain"]
    QTest.mouseClick(
        menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[1]).center()
    )
    assert page.comparison.retold_chains[2][1:] == (her, last)

    user.window.activateWindow()  # offscreen, a closed menu does not give the focus back
    page.reteller.target.setFocus()
    user.type("xe/they")
    user.press("Return")
    assert answered(user).document.text == "Ann met Bea. She fed xyr cat, and was glad xe came."
    assert page.comparison.retold_chains[1][1:] == (she,)
    assert page.comparison.retold_chains[2][1:] == (her, last)
    user.press("Ctrl+Z")
    assert answered(user).document.text == document.text


def test_the_stated_field_keeps_people_apart(user, page):
    page.reteller.stated.setText("Sam=xe/xem, Maria=she/any, Wren")
    statements = page.reteller.knowledge().statements
    assert [(one.names, one.sets[0].short) for one in statements] == [
        (("Sam",), "xe/xem"),
        (("Maria",), "she/her"),
        (("Wren",), "fae/faer"),
    ]


def test_non_referential_it_is_marked_and_taken_along(encoder_folder, user, page, tmp_path):
    user.press("Ctrl+5")
    user.replace("It is raining. Maria bought a coat and she wears it daily.")
    assert [pane.badge(actions.Phrase(0, 0)) for pane in answered(user).panes] == ["Ø", "Ø"]
    height = page.panes.height()
    page.save_view(tmp_path / "view.html")
    assert "It (pleonastic" in (tmp_path / "view.html").read_text()
    page.panes.views[0].setFocus()
    user.press("Right")
    assert page.details.reading.text().startswith("pleonastic")
    assert user.studio.news.isVisible()
    lists_gave_way = page.details.height() == page.details.minimumSizeHint().height()
    assert page.panes.height() >= height or lists_gave_way

    user.press("Alt+X")
    tab = user.studio.chains.annotate
    user.wait(lambda: tab.view.editor)
    tab.start.menu().defaultAction().trigger()
    user.wait(lambda: tab.view.annotation.origin == "delex-sets")
    assert tab.view.editor.marked.non_referential == ((0, 0),)
    assert ["Maria", "she"] in chain_texts(tab.view.editor.marked)
    assert tab.view.state.text().startswith("From delex-sets")


def test_a_pane_whose_head_is_damaged_goes_back(encoder_folder, user, page, tmp_path):
    (tmp_path / "prp.safetensors").write_text("damaged")
    user.studio.workspace.runner.configure_models(actions.ModelOptions(heads=tmp_path))
    user.press("Ctrl+5")
    answered(user)
    assert choose(user, page.panes.choosers[0], "Replace all").panes[0].title == "Surface form"
    assert "prp.safetensors is damaged" in user.dialog.message.text()


def test_offline_the_page_says_what_is_missing(encoder_folder, offline, user, page):
    user.press("Ctrl+5")
    assert answered(user) is None
    assert page.notice.title.text() == "A model is missing"
    user.press("Ctrl+2", "1")
    assert user.window.status.saved.text().startswith("✓ Saved")

    user.press("Ctrl+5")
    answered(user)
    page.notice.button.click()
    user.type("no such folder")
    user.press("Return")
    assert "holds no config.json" in user.dialog.error.text()
    user.replace(str(encoder_folder))
    user.press("Return")
    assert answered(user).chains


def test_the_rewrite_tab_can_ask_the_tagger(encoder_folder, user, page):
    tab = user.studio.pronouns.rewrite
    user.press("Ctrl+4", "Alt+R")
    tab.text.setPlainText("She walks her dog.")
    tab.target.setCurrentIndex(tab.target.findText("they/them", Qt.MatchFlag.MatchStartsWith))
    user.settle()
    assert tab.mentions.rows[0].verbs is None
    user.press("Alt+G")
    user.wait(lambda: tab.mentions.rows[0].verbs)
    assert tab.retold.result.text == "They walk their dog."


def test_a_saved_view_masks_user_names(encoder_folder, user, page, tmp_path):
    user.press("Ctrl+5")
    user.replace("Maria wrote to u/Moth_9 at moth@example.org, and she waited.")
    answered(user)
    for name in ("view.svg", "view.html"):
        page.save_view(tmp_path / name)
        saved = (tmp_path / name).read_text(encoding="utf-8")
        assert "[user]" in saved
        assert not any(secret in saved for secret in ("Moth_9", "example.org"))


def test_the_rules_and_a_plug_in_show_in_either_pane(
    encoder_folder, user, project, tmp_path, monkeypatch
):
    pytest.importorskip("en_core_web_sm")
    manual = (ROOT / "docs" / "systems.md").read_text(encoding="utf-8")
    install_plugin(tmp_path, monkeypatch, "systems", re.findall(r"(?s)```py\n(.*?)```", manual)[0])
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(vars(SYSTEMS), "_rows", SYSTEMS._rows)  # put back after the test
    del SYSTEMS._rows  # as if the program had just started
    user.open(project.path, "A")
    page = user.studio.chains.compare
    user.press("Ctrl+5")
    user.replace("The baker admired the pilot because she flew at night.")
    choose(user, page.panes.choosers[0], "Rules")
    choose(user, page.panes.choosers[1], "Rules, split")
    assert page.details.chains.rows[0][1:3] == ("The baker · she", "the pilot · she")
    shown = choose(user, page.panes.choosers[1], "First noun")
    assert (shown.panes[1].title, shown.differences) == ("First noun", ())

    item = marked("item", "[1 The cook ] said that [1 fern ] left .")
    page.source.show_document(Answered.of(item, "rules", item.chains, "fern/fernself"))
    assert answered(user).panes[1].resolution.chains == item.chains
