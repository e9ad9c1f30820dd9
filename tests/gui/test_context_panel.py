import csv

from PySide6.QtGui import QTextCursor

from helpers import write_posts
from pronoun_studio import actions
from pronoun_studio.actions.context import fetch_context

THREAD = {"link_id": "t3_th1aa", "parent_id": "t3_th1aa"}


def label_page(user, project):
    actions.add_annotator(project, "Ann")
    user.open(project.path, "Ann")
    return user.studio.label


def test_one_key_shows_the_context_unless_only_nine_tokens_may_show(user, project, tmp_path):
    reply = THREAD | {"id": "co2aa", "parent_id": "t1_co1aa", "body": "Fox did, by foxself."}
    actions.mine(project, write_posts(tmp_path / "reply.jsonl", reply))
    page = label_page(user, project)
    panel = page.view.context
    assert not panel.isVisible()
    user.press("/")
    assert "mine --context" in panel.remark.text()

    parent = THREAD | {"id": "co1aa", "body": "Who made *this*, <b>u/someone</b>?"}
    dump = write_posts(tmp_path / "rest.jsonl", parent, {"id": "th1aa", "title": "A hat"})
    fetch_context(project, dump)
    user.press("/", "/")
    assert panel.title.text() == "Thread: A hat"
    assert panel.parent_text.toPlainText() == "Who made this, <b>u/[user]</b>?"

    page.view.show_match(page.match, page.match.span)
    assert not (panel.title.isVisible() or panel.parent_text.isVisible())


def test_markdown_and_other_comments_leave_offsets_exact(user, project, tmp_path):
    comments = ["> 🦊 **Bold** [link](https://a.org/x_y) a\\_b", "*Then* <i>foxself</i> and qem"]
    with (path := tmp_path / "threads.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "title", "comments"], ["th1aa", "Hats", comments]])
    actions.mine(project, path)
    page = label_page(user, project)
    passage = page.view.passage
    rule = "──── Next comment ────"
    assert passage.toPlainText().splitlines() == [
        *("Hats", rule, "│ 🦊 Bold link a_b", rule, "Then <i>foxself</i> and qem")
    ]
    passage.moveCursor(QTextCursor.MoveOperation.Start)
    assert passage.find("Bold")
    user.press("M", "Return")
    assert page.match.token == "Bold"
