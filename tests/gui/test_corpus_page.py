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
    lines = [page.table.matches.cells(row)[2:] for row in range(2)]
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
