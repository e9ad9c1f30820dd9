"""Practice, time, a pack's news and its end, and a lead's correction, on the Label page."""

from dataclasses import replace

import pytest

from helpers import label_of, mine_posts
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.gui.label.clock import ActiveClock

TASK = "neopronoun"


@pytest.fixture
def ids(project):
    actions.save_settings(project, actions.Settings(overlap=1))
    ids = mine_posts(project, *(f"Post {n} has the word foxself." for n in range(4)))
    for name in ("Ann", "Bo"):
        actions.label(project, ids[0], "use", annotator=name)
    return ids


def test_a_pack_briefs_trains_times_and_asks_to_be_sent_back(user, project, ids, tmp_path):
    actions.adjudicate(project, ids[0], "mention", adjudicator="Kim")
    known = {"purpose": "practice", "reason": "It is <b>quoted</b>.", "adjudicator": "Kim"}
    actions.set_known_answer(project, ids[1], "mention", **known)
    scheme = actions.get_scheme(project, TASK)
    actions.save_scheme(project, replace(scheme, guidelines=f"{scheme.guidelines}\nRead on."))
    team.start_round(project, "main")
    user.open(team.write_pack(project, "Ann", tmp_path / "ann.pronouns").path)
    page, view = user.studio.label, user.studio.label.view
    assert "“main”" in view.news.message.text() and "on 1 item" in view.news.message.text()
    view.news.button.click()
    assert user.dialog.changes.toPlainText() == "+ Read on."
    assert [list(map(str, row)) for row in user.dialog.rows.rows] == [["foxself", "use", "mention"]]
    user.press("Return")

    assert (page.match.id, view.feedback.mark.text()) == (ids[1], "Practice")
    assert "quoted" not in view.feedback.reason.text()
    user.press("1")
    assert (page.match.id, view.feedback.reason.text()) == (ids[1], known["reason"])
    assert view.feedback.mark.text() == "✗ Not quite. The answer is “mention”."
    assert view.feedback.score.text() == "Practice: 0 of 1 right"
    user.press("Right")
    assert not view.feedback.isVisible() and view.timing.isVisible()
    user.press("1", "1")
    assert (page.empty.title.text(), page.empty.button.text()) == (
        "Your pack is done",
        "Show the file to send",
    )
    assert user.project.database.value("SELECT count(seconds) FROM entries") == 3


def test_a_correction_from_the_corpus_page_is_a_verdict(user, project, ids):
    user.open(project.path, "Kim")
    user.press("Ctrl+1")
    user.studio.corpus.wants_match.emit(ids[0])
    user.settle()
    page = user.studio.label
    assert "verdict" in page.view.state.text()
    user.press("H", "2")
    assert str(actions.standing(project, TASK).gold[ids[0]].label) == "mention"
    assert [one.name for one in actions.list_annotators(project) if one.active] == ["Ann", "Bo"]
    user.press("Ctrl+2")
    assert page.empty.title.text() == "You lead this project"
    user.press("Return", "1")
    assert [label_of(project, match_id, "Kim") for match_id in ids].count("use") == 1


def test_the_clock_leaves_out_pauses_and_long_absences(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("pronoun_studio.gui.label.clock.time.monotonic", lambda: now[0])
    clock = ActiveClock()
    for seconds, is_running in ((3, False), (500, True), (2, False), (0, True), (3600, False)):
        now[0] += seconds
        clock.set_running(is_running)
    assert clock.seconds == 3 + 2 + 120
