"""The Corpus page's concordance and its tabs of figures."""

from PySide6.QtWidgets import QFileDialog

from helpers import mine_posts
from pronoun_studio import actions


def test_lines_are_sorted_counted_and_saved_by_keyboard(user, project, tmp_path, monkeypatch):
    posts = ("she made bunself tea", "he made foxself coffee", "I use xe/they")
    ids = mine_posts(project, *({"body": body, "created_utc": 1_560_000_000} for body in posts))
    actions.label(project, ids[0], "use", annotator="Ada")
    actions.label(project, ids[1], "use", annotator="Bo")
    user.open(project.path, "Ada")
    page = user.studio.corpus
    user.press("Ctrl+F", "Alt+G")
    page.search.setFocus()
    user.type("(tea|cof")
    assert "not a regular expression" in page.count.text() and not user.dialog
    user.type(")")
    page.table.horizontalHeader().sectionClicked.emit(2)
    user.settle()
    lines = [page.table.matches.cells(row)[2:6] for row in range(2)]
    assert lines == [
        (" coffee", "example", "2019-06-08", ""),
        (" tea", "example", "2019-06-08", "use"),
    ]

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *a, **_: (f"{tmp_path}/out", a[3]))
    user.press("Alt+S")
    assert [line[:16] for line in (tmp_path / "out.csv").read_text().splitlines()[1:]] == ids[1::-1]
    user.press("Alt+L")
    assert [row.word for row in page.collocates.rows.rows] == ["made"]
    page.search.clear()
    user.press("Alt+D")
    assert page.declared.rows.cells(0)[:3] == ("they", "xe", 1)
    user.press("Alt+U")
    assert page.frequencies.rows.cells(0)[:6] == ("bunself", "2019", "1", "1", "11", "90,909")
    user.press("Alt+S")
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")


def test_a_careless_annotators_label_is_found_overruled_and_sent_on(user, project):
    ids = mine_posts(project, "bunself", "foxself", "owlself")
    for match_id, name in zip(ids, ("Bo", "Bo", "Ada"), strict=True):
        actions.label(project, match_id, "use", annotator=name)
    actions.set_note(project, ids[1], "<b>unsure</b>", annotator="Bo")
    user.open(project.path, "Kim")
    page, disputes = user.studio.corpus, user.studio.agreement.disputes
    page.show_labelled("Bo", "single")
    user.press("Ctrl+1", "Down")
    assert page.table.matches.rows == ids[:2]
    assert page.work.text() == "Single · Bo: use · Bo: “<b>unsure</b>”"
    user.press("Return", "2")
    assert actions.standing(project, "neopronoun").gold[ids[1]].label.label == "mention"
    assert disputes.table.matches.cells(1)[disputes.table.matches.TALLY] == "use → mention"
    user.press("Ctrl+D", "Ctrl+1", "Ctrl+Z")
    assert disputes.isVisible() and disputes.review.match.id == ids[1]
    assert not disputes.review.outcome.verdict

    _, refer, make_known, _ = disputes.follow_up.menu().actions()
    user.press("Shift+Up")
    refer.trigger()
    assert user.dialog.scope.currentText() == "The 2 selected"
    user.press("Tab")
    user.type("Cy")
    user.press("Return")
    assert set(actions.get_queue(project, "neopronoun", "Cy").to_label) == set(ids[:2])
    make_known.trigger()
    user.press("Tab", "Down", "Ctrl+Return")
    assert disputes.state.text().startswith("A hidden check. Its answer is “use”.")

    user.become("Ada")
    assert disputes.shown.count() == 2
    user.press("Ctrl+1")
    assert not page.filters.work and page.table.matches.cells(0)[5] == ""
