"""Suggestions help, and stay out of labels, gold and kappa."""

from dataclasses import replace

import pytest

from helpers import json_lines, mine_posts, run, run_json
from pronoun_studio import actions
from pronoun_studio.runtime.errors import InputError

REAL = {
    "bunself": "Robin taught bunself to knit.",
    "xemself": "Xe made xemself some tea.",
    "kitself": "After work Ash let kitself rest.",
    "zimself": "Jo uses zi/zim. Last night Jo locked zimself out.",
    "🦊self": "Sam fed 🦊self.",
}
TYPOS = {
    "ypurself": "Go on, treat ypurself.",
    "tomyself": "I kept it tomyself.",
    "himsself": "He hurt himsself.",
    "byherself": "She lives byherself.",
    "youself": "Ask youself why.",
}


def settle(project, **changes):
    actions.save_settings(project, replace(actions.get_settings(project), **changes))


def by_token(project, task="neopronoun"):
    found = actions.get_suggestions(project, task, actions.match_ids(project))
    return {actions.get_match(project, one.match_id).token: one for one in found}


@pytest.fixture
def read(project, models):
    mine_posts(project, *TYPOS.values(), *REAL.values(), finders=("reflexives",))
    actions.update_suggestions(project, models, "neopronoun")
    return project


def test_real_pronouns_rank_above_typos_before_any_label(read):
    found = by_token(read)
    assert {token: found[token].label.label for token in found} == {
        **dict.fromkeys(REAL, "use"),
        **dict.fromkeys(TYPOS, "not-pronoun"),
    }
    assert str(found["xemself"].label) == "use · neo · reflexive"
    assert "one letter from “yourself”" in found["ypurself"].reasons
    assert "its set is declared nearby" in found["zimself"].reasons
    assert found["ypurself"].clues[0] == (
        "one letter from “yourself”",
        pytest.approx(5.5, abs=0.05),
    )
    assert dict(found["ypurself"].clues)["reads as a pronoun here"] < 0
    queue = actions.get_queue(read, "neopronoun", "A", "new").match_ids
    tokens = [match.token for match in actions.get_matches(read, queue)]
    assert set(tokens[:5]) == set(REAL)
    assert tokens.index("kitself") < tokens.index("xemself")  # that set is known already


def test_a_declaration_is_a_mention(project, models):
    mine_posts(project, "I go by xe/xem now.", "Is “zir” hard to say? Ze thinks not.")
    actions.update_suggestions(project, models, "neopronoun")
    said = {token: one.label.label for token, one in by_token(project).items()}
    assert said == {"xe/xem": "mention", "zir": "mention", "Ze": "use"}


def test_suggestions_are_neither_labels_nor_gold(read):
    assert actions.list_annotators(read) == []
    assert not actions.standing(read, "neopronoun").gold
    assert actions.model_against_gold(read) is None


def test_the_least_sure_come_first(read):
    queue = actions.get_queue(read, "neopronoun", "A", "uncertain").match_ids
    margins = [one.margin for one in actions.get_suggestions(read, "neopronoun", queue)]
    assert margins == sorted(margins) and len(margins) == 10
    with pytest.raises(InputError, match="random, uncertain"):
        actions.get_queue(read, "it", "A", "new")


def test_overlap_matches_get_no_suggestion_and_keep_their_places(read):
    for name in "AB":
        actions.add_annotator(read, name)
    settle(read, overlap=0.4)
    mine, theirs = (actions.get_queue(read, "neopronoun", name) for name in "AB")
    shared = set(mine.match_ids) & set(theirs.match_ids)
    assert shared and set() < set(mine.advised) < set(mine.match_ids) - shared
    ordered = actions.get_queue(read, "neopronoun", "A", "uncertain").match_ids
    assert [i in mine.advised or i for i in ordered] == [
        i in mine.advised or i for i in mine.match_ids
    ]

    borrowed = next(iter(mine.advised))
    actions.label(read, borrowed, "use", annotator="B")
    assert borrowed not in actions.get_queue(read, "neopronoun", "A").advised
    settle(read, suggestions="all")
    assert shared <= actions.get_queue(read, "neopronoun", "A").advised
    settle(read, suggestions="off")
    assert not actions.get_queue(read, "neopronoun", "A").advised


def test_agreement_splits_by_suggestion_and_the_model_has_its_own_row(read):
    found = by_token(read)
    for token, one in found.items():
        actions.label(read, one.match_id, one.label.label, annotator="A", suggested=token in REAL)
        name = "mention" if token == "youself" else one.label.label
        actions.label(read, one.match_id, name, annotator="B")
    actions.label(read, found["bunself"].match_id, "use", kind="nounself", annotator="A")
    actions.adjudicate(read, found["youself"].match_id, "mention", adjudicator="A")

    def raw(suggested):
        figure = actions.agreement(read, suggested=suggested).raw_agreement
        return figure.n, figure.value

    assert [raw(None), raw(True), raw(False)] == [(10, 0.9), (5, 1), (5, 0.8)]
    report = run_json("agreement", read.path, "--unsuggested")
    assert (report["annotators"], list(report["pairs"])) == (["A", "B"], ["A|B"])
    assert (report["model"]["n"], report["model"]["accuracy"]) == (5, 0.8)


def test_the_model_learns_from_labels_but_never_from_a_matchs_own(project, models):
    places = ("home", "work", "school", "camp", "sea", "night", "noon", "last", "first", "lunch")
    posts = [f"At {place} I looked for my innerself." for place in places]
    *taught, fresh, odd = mine_posts(project, *posts, "Robin taught bunself to knit.")
    actions.update_suggestions(project, models, "neopronoun")

    def chance(match_id, name):
        return actions.get_suggestions(project, "neopronoun", [match_id])[0].probabilities[name]

    before = chance(fresh, "mention")
    for match_id in taught:
        actions.label(project, match_id, "mention", annotator="A")
    said = {}
    for name in ("use", "not-pronoun"):
        actions.label(project, odd, name, annotator="A")
        assert actions.update_suggestions(project, models, "neopronoun") == actions.Updated(0, 10)
        said[name] = chance(odd, "use")
    assert before < 0.5 < chance(fresh, "mention")
    assert said["use"] == said["not-pronoun"]


def test_a_changed_scheme_and_a_fixed_span_are_followed(read, models):
    scheme = actions.get_scheme(read, "neopronoun").with_edit("label", "use", new_name="real")
    actions.save_scheme(read, scheme.without("label", "mention"))
    one = by_token(read)["bunself"]
    assert (one.label.label, set(one.probabilities)) == ("real", {"real", "not-pronoun"})
    assert sum(one.probabilities.values()) == pytest.approx(1)
    actions.fix_span(read, one.match_id, 13, 16, annotator="A")
    assert "bun" not in by_token(read)
    assert actions.update_suggestions(read, models, "neopronoun").read == 1


def test_the_commands_suggest_and_keep_to_nine_tokens(project, encoder_folder):
    post = "Well, as I told you before, it is hard to say no to them."
    mine_posts(project, post, finders=("it",))
    (line,) = json_lines(run("suggest", project.path, "--json").stdout)
    assert (line["suggestion"], line["token"]) == ("pleonastic", "it")
    settle(project, overlap=0)
    queue = ("queue", project.path, "--annotator", "A", "--suggestions")
    assert run_json(*queue)["confidence"] == line["confidence"]
    run("settings", project.path, "--nine-tokens")
    narrow = run_json(*queue)
    assert "suggestion" not in narrow
    assert narrow["text"] == "told you before, it is hard to say"
    assert narrow["text"][narrow["start"] : narrow["end"]] == "it"
