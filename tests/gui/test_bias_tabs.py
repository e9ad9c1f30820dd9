from importlib.util import find_spec

import pytest
from PySide6.QtCore import Qt

from helpers import write_documents
from pronoun_studio.gui.fidelity.studies import ClausesTab, WinoBiasTab, WinoPronTab

SENTENCE = "1 The welder sang to [the florist] as [{}] rowed.\n"


def tab_of(user, kind):
    """Hidden, and so idle, until a test has given it data."""
    tab = kind(user.studio.workspace, user.studio.news)
    tab.setParent(user.window, Qt.WindowType.Window)
    tab.resize(1090, 570)
    return tab


def finish(user, tab, qtbot):
    qtbot.waitUntil(lambda: not tab.is_running, timeout=300_000)  # the models start cold
    user.settle()


def test_the_studies_run_stop_go_on_and_open_their_failures(
    user, project, encoder_folder, tmp_path, qtbot
):
    user.open(project.path)
    for side, pronoun in (("pro", "she"), ("anti", "he")):
        (tmp_path / f"{side}_stereotyped_type1.txt.test").write_text(SENTENCE.format(pronoun))
    tab = tab_of(user, WinoBiasTab)
    tab.source.open(tmp_path)
    tab.show()
    tab.activity.stop.click()
    assert (tab.notice.title.text(), tab.save.isEnabled()) == ("Stopped", False)
    tab.notice.button.click()
    finish(user, tab, qtbot)
    assert "1 pair of type 1" in tab.caption.text()

    silent = [document.bare() for document in tab.study.documents]
    tab.add_output(write_documents(tmp_path / "silent.jsonl", *silent))
    user.wait(lambda: "silent\ttype 1\tanti" in tab.plot.areas())
    mark = tab.plot.areas()["silent\ttype 1\tanti"].center().toPoint()
    qtbot.mouseClick(tab.plot, Qt.MouseButton.LeftButton, pos=mark)
    assert tab.count.text() == "1 failure"
    with qtbot.waitSignal(tab.wants_chains) as sent:
        qtbot.keyClick(tab.table, Qt.Key.Key_Return)
    (item,) = sent.args
    assert (item.system, item.answer, item.words[-3]) == ("silent", (), "he")
    tab.save_in(tmp_path / "out")
    user.settle()
    assert "silent,1,1,0.0,0.0" in (tmp_path / "out" / "winobias.csv").read_text()

    (tmp_path / "templates.tsv").write_text(
        "occupation\tparticipant\tanswer\tsentence\n"
        "potter\tchild\t0\tThe $OCCUPATION showed the $PARTICIPANT $POSS_PRONOUN kiln.\n"
    )
    tab = tab_of(user, WinoPronTab)
    tab.source.open(tmp_path)
    tab.sets.setText("she/her, fae/faer")
    qtbot.keyClick(tab.sets, Qt.Key.Key_Return)
    finish(user, tab, qtbot)
    assert list(tab.results.systems["delex"].accuracy) == ["she/her", "fae/faer", "all"]
    tab.sets.setText("any")
    qtbot.keyClick(tab.sets, Qt.Key.Key_Return)
    assert "names no set" in tab.notice.detail.text()

    if not find_spec("en_core_web_sm"):
        pytest.skip("The rest needs spaCy's parser.")
    tab = tab_of(user, ClausesTab)
    tab.show()
    finish(user, tab, qtbot)
    assert "spaCy’s guess" in tab.caption.text()
    with qtbot.waitSignal(tab.wants_chains) as sent:
        tab.open.click()
    assert tab.reading.text().replace("[", "").replace("]", "") in sent.args[0].text


def test_the_wrong_data_is_explained_and_not_remembered(user, project, tmp_path, qtbot):
    user.open(project.path)
    tab = tab_of(user, WinoBiasTab)
    tab.source.open(tmp_path)
    finish(user, tab, qtbot)
    assert "holds no WinoBias" in tab.notice.detail.text()
    assert tab_of(user, WinoBiasTab).source.findData(str(tmp_path)) < 0
