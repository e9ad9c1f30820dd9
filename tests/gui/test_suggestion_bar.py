from dataclasses import replace

from helpers import label_of, mine_posts
from pronoun_studio import actions

TASKS = ("swim", "park", "work", "sleep", "study", "cook", "shop", "read", "dance", "fish", "ski")


def open_with(user, project, **settings):
    actions.save_settings(project, replace(actions.get_settings(project), **settings))
    user.window.preferences.set("models/suggests", "yes")
    user.open(project.path, "A")
    return user.studio.label


def test_a_suggestion_is_explained_accepted_recorded_and_learnt_from(user, project, encoder_folder):
    posts = [f"Sadly it is hard to {task} here." for task in TASKS]
    mine_posts(project, *posts, "I got a pen and it leaks.", finders=("it",))
    page = open_with(user, project, overlap=0)
    bar, first = page.view.suggestion, page.match
    user.press("Return")  # the models are still starting, and nobody waits for them
    assert page.match == first
    user.press("3")
    assert not actions.get_work(project, first, "A").label.suggested

    user.wait(lambda: bar.suggestion)
    second, shown = page.match, str(bar.suggestion.label)
    user.press("?")
    user.wait(lambda: user.dialog.rows.rows)
    assert any(row[0].count("_") == 1 and "it" in row[1] for row in user.dialog.rows.rows)
    assert "odds\u00a0×" in user.dialog.balance.pro.text()
    user.press("Escape", "Return")
    assert label_of(project, second.id, "A") == shown
    assert actions.get_work(project, second, "A").label.suggested

    user.press(*"3" * 10)
    user.wait(lambda: actions.Adviser(project, "it").learnt_from == 12)
    user.press("Ctrl+3")
    scores = user.studio.agreement.scores
    # Gold that followed a suggestion would flatter the model.
    rows = scores.pairs.model()
    assert [rows.cells(at)[:2] for at in range(rows.rowCount())] == [("Model & gold", 1)]
    assert actions.model_against_gold(project, "it", suggested=True).n == 11


def test_an_order_changes_what_comes_next_but_not_what_is_on_screen(user, project, models):
    typos = (f"Treat ypurself to number {number}." for number in range(9))
    mine_posts(project, *typos, "Robin taught leafself to knit.")
    actions.update_suggestions(project, models, "neopronoun")
    actions.save_settings(project, replace(actions.get_settings(project), overlap=0))
    user.open(project.path, "A")
    page = user.studio.label
    page.open_match(actions.match_ids(project)[0])
    first = page.match
    assert first.token == "ypurself" and page.view.suggestion.verdict.text().endswith("not-pronoun")
    page.view.order.setFocus()
    user.press("End")
    assert page.match == first
    user.press("Return", "E")
    assert page.match.token == "leafself"
    last = page.match
    user.press("Return")
    assert label_of(project, last.id, "A") == "use · nounself · reflexive"


def test_an_overlap_match_shows_none(user, project, models):
    (match_id,) = mine_posts(project, "Robin taught bunself to knit.")
    actions.update_suggestions(project, models, "neopronoun")
    actions.save_settings(project, replace(actions.get_settings(project), overlap=1))
    user.open(project.path, "A")
    assert "withheld on some" in user.studio.label.view.suggestion.detail.text()
    user.press("Return", "?")
    assert user.dialog is None and label_of(project, match_id, "A") is None


def test_nothing_is_downloaded_unasked(user, project, offline):
    (match_id,) = mine_posts(project, "Robin taught bunself to knit.")
    bar = open_with(user, project, overlap=0).view.suggestion
    user.wait(bar.offer.isVisible)
    assert (bar.offer.text(), "500 MB" in bar.detail.text()) == ("Download it", True)
    bar.offer.click()
    user.wait(lambda: "Go online" in bar.detail.text())
    user.press("1")
    assert label_of(project, match_id, "A") == "use"


def test_nine_tokens_are_all_that_shows(user, project):
    mine_posts(
        project,
        "The pot is old. So we all said that it is time to go to the shop.",
        finders=("it",),
    )
    page = open_with(user, project, overlap=0, nine_tokens=True)
    user.press("Space")
    assert page.view.passage.toPlainText() == "… we all said that it is time to go …"
    assert not page.view.suggestion.isVisible()
