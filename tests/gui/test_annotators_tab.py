"""The Agreement page's Annotators tab. Its annotators are invented."""

from helpers import mine_posts
from pronoun_studio import actions


def test_the_tab_leads_to_the_careless_annotators_mistakes(user, project):
    ids = mine_posts(project, *(f"Post {n} has one and foxself." for n in range(33)))
    with project.transaction():
        actions.set_known_answer(project, ids[30], "mention", purpose="check", adjudicator="Kim")
        for place, match_id in enumerate(ids):
            actions.label(project, match_id, "use", annotator="Cy")
            for name in ("Ann", "Bo") if place < 31 else ():
                actions.label(project, match_id, "use" if place % 2 else "mention", annotator=name)
    user.open(project.path, "Kim")
    user.press("Ctrl+3", "Alt+A")
    tab = user.studio.agreement.annotators
    assert tab.summary.text().startswith("Cy stands out with a competence of 0.00")
    assert tab.table.hasFocus()
    user.press("Alt+M")
    assert list(user.studio.agreement.disputes.table.matches.rows) == [ids[30]]
    user.press("Alt+A", "Alt+G")
    assert user.studio.page_name == "Corpus"
    assert list(user.studio.corpus.table.matches.rows) == ids[31:]

    user.become("Cy")
    user.press("Ctrl+3")
    assert tab.rows.cells(0)[4] == "withheld"
    user.press("Down", "Up", "Alt+M")
    assert user.studio.agreement.tab is tab
