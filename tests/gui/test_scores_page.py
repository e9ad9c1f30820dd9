from helpers import mine_posts
from pronoun_studio import actions
from pronoun_studio.actions import team


def test_the_scores_of_one_round(user, project):
    ids = mine_posts(project, *(f"{n}: bunself and foxself" for n in range(6)))
    for name, own, second in (("", ids[:4], "mention"), ("main", ids[4:], "use")):
        if name:
            team.start_round(project, name)
        for match in own:
            actions.label(project, match, "use", annotator="A")
            actions.label(project, match, second, annotator="B")
    user.open(project.path, "A")
    user.press("Ctrl+3")
    scores = user.studio.agreement.scores
    raw = scores.tiles[3]
    assert scores.pooled.isVisible() and scores.report.rounds == ("", "main")
    assert (raw.value.text(), "12 items in 6 threads" in raw.detail.text()) == ("67%", True)
    assert "not measured" in scores.effect.text()
    scores.round.setFocus()
    user.press("Down")
    assert scores.round.currentText() == "(unnamed)" and not scores.pooled.isVisible()
    assert raw.value.text() == "0%"
    assert raw.detail.text() == "4 items in 2 threads: too few for an interval"
