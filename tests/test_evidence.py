"""Rates, collocates, declarations and the concordance."""

import csv
import math

import pytest
from coverage_of_rates import WORLDS, coverage

from helpers import json_lines, mine_posts, run
from pronoun_studio import actions
from pronoun_studio.actions.association import collocates, declared_together
from pronoun_studio.actions.lines import Near, concordance, export_lines, get_lines
from pronoun_studio.actions.rates import frequencies
from pronoun_studio.domain.counts import CountedPost, Search
from pronoun_studio.runtime.errors import InputError

Y2019, Y2020 = 1_560_000_000, 1_590_000_000


def post(body, thread="a", when=Y2019, subreddit="example", **more):
    record = {"body": body, "link_id": f"t3_thread{thread}", "created_utc": when}
    return record | {"subreddit": subreddit} | more


def by_key(result):
    return {(rate.type, rate.group): rate for rate in result.rates}


def test_rates_are_of_the_words_read_and_groups_without_a_match_have_a_bound(project, tmp_path):
    mine_posts(
        project,
        post("one bunself two bunself", "a", subreddit="Cats"),
        post("just six words with no match", "b", subreddit="cats"),
        post("five more words next year", "c", Y2020, "dogs"),
    )
    first, second = json_lines(run("frequencies", project.path, "--by", "year", "--json").stdout)
    assert first.items() >= {"type": "bunself", "group": "2019", "matches": 2, "threads": 1}.items()
    assert (first["words"], first["per_million"], first["sampled_words"]) == (10, 200_000, False)
    assert (second["group"], second["matches"], second["per_million"]) == ("2020", 0, 0)
    assert second["interval"] == [0, pytest.approx(1e6 * 2 * -math.log(0.025) / 5)]
    result = frequencies(project, "subreddit")
    assert [(r.group.lower(), r.words) for r in result.rates] == [("cats", 10), ("dogs", 5)]
    assert result.to_frame()["per_million"].sum() == 200_000
    (month,) = frequencies(project, "month", subreddit="CATS").rates
    assert (month.group, month.words) == ("2019-06", 10)


def test_matches_of_one_thread_are_weak_evidence(project):
    burst = [post("bunself", "a")] * 79 + [post("bunself", "b")]
    mine_posts(project, *burst, *(post("foxself", f"c{n}") for n in range(80)))
    bun, fox = frequencies(project).rates
    assert (bun.threads, fox.threads, bun.per_million) == (2, 80, fox.per_million)
    assert (fox.low * 160e-6, fox.high * 160e-6) == pytest.approx((63.435, 99.567), abs=1e-3)
    assert bun.low < bun.per_million / 20 and bun.high > 4 * bun.per_million


@pytest.mark.parametrize("world", ["3.3 matches a thread, 5 threads", "All at once"])
def test_the_interval_holds_the_true_rate(world):
    ours, plain = coverage(WORLDS[world], 25)
    assert ours >= 0.95 and plain < 0.8


def test_a_type_is_set_against_the_posts_that_were_searched_for_it_once_each(project):
    shared = [post("they saw them")]
    mine_posts(project, *shared, task="it", words=("they", "thon"))
    mine_posts(project, *shared, post("them and they too"), task="it", words=("them",))
    mine_posts(project, *shared, task="it", words=("them", "xe"))
    counts = {r.type: (r.matches, r.words) for r in frequencies(project, task="it").rates}
    assert counts == {"them": (2, 7), "they": (1, 3), "thon": (0, 3), "xe": (0, 3)}
    joined = frequencies(project, types=["they", "them"], unit="all")
    assert [(r.type, r.matches) for r in joined.rates] == [("they + them", 3)]
    assert "not run on all the posts" in joined.warnings[0]


def test_samples_are_scaled_up_and_said_to_be_samples(project):
    posts = [post("they left", f"n{n}") for n in range(40)]
    mine_posts(
        project, *posts, post("they", subreddit="tiny"), task="it", words=("they",), sample=10
    )
    (rate,) = frequencies(project).rates
    assert (rate.matches, rate.occurrences, rate.sampled_matches) == (10, pytest.approx(41), True)
    with project.transaction():
        project.counts.add_search(search := Search("it", ("word:they",)))
        far_apart = (CountedPost(n << 40, 0, "Example", "2019-06", 1, 216) for n in range(25_000))
        project.counts.add_posts(search, far_apart)
    result = frequencies(project, "subreddit")
    assert (result.rates[0].words, result.rates[0].sampled_words) == (80 + 216 * 25_000, True)
    assert "seeded sample of the posts" in result.caption
    assert all(rate.per_million is None for rate in result.rates[1:])


def test_a_word_that_a_sample_missed_may_still_occur(project):
    posts = [post("thon" if n < 12 else "they", f"n{n}") for n in range(412)]
    mine_posts(project, *posts, task="it", words=("they", "thon"), sample=4)
    missed = by_key(frequencies(project))["thon", "2019"]
    assert (missed.matches, missed.sampled_matches) == (0, True)
    assert missed.high == pytest.approx(1e6 * 103 * -math.log(0.025) / 412)


def test_gold_is_counted_or_corrected_by_each_types_own_share(project):
    ids = mine_posts(
        project, *(post(w, f"n{n}") for n, w in enumerate(["aself"] * 8 + ["bself"] * 2))
    )
    assert frequencies(project, corrected=True).rates[0].per_million is None
    for match_id, label in zip(ids, ["use", "mention", "mention", "mention"], strict=False):
        actions.label(project, match_id, label, annotator="A")
    actions.label_type(project, ids[-1], "use", annotator="A")
    gold = frequencies(project, label="use", unit="all")
    assert (gold.rates[0].matches, gold.rates[0].unlabelled) == (3, 4)
    assert "too low" in gold.warnings[0] and "bulk" in gold.warnings[1]
    (corrected,) = frequencies(project, corrected=True, unit="all").rates
    assert (corrected.matches, corrected.occurrences) == (10, 8 / 4 + 2)


def test_sets_join_their_forms_and_uncounted_matches_stay_out(project):
    mine_posts(project, post("xe hurt xemself and ze left"))
    before = by_key(frequencies(project, unit="set"))["xe/xem", "2019"]
    assert (before.matches, before.words) == (2, 6)
    project.database.run("DELETE FROM counted_matches WHERE finder = 'known'")
    after = by_key(frequencies(project, unit="set"))["xe/xem", "2019"]
    assert (after.matches, after.uncounted, after.occurrences) == (2, 1, 1)
    for table in ("searches", "counted_posts", "counted_matches"):
        project.database.run(f"DELETE FROM {table}")
    older = run("frequencies", project.path, "--json")
    assert "lacks the counts" in older.stderr and "Mine the same files again" in older.stderr
    assert {(line["matches"], line["per_million"]) for line in json_lines(older.stdout)} == {
        (1, None)
    }


def test_a_figure_names_no_user(project, tmp_path):
    mine_posts(project, post("ask @bobself, or bunself", subreddit="u_carol"))
    frequencies(project, "subreddit").save_figure(path := tmp_path / "rates.svg")
    drawn = path.read_text()
    (rate,) = frequencies(project, "subreddit", types="bunself").rates
    assert (rate.group, rate.matches, rate.words) == ("u_[user]", 1, 4)
    assert "bunself" in drawn and "bobself" not in drawn and "carol" not in drawn


def test_collocates_are_scored_by_log_dice(project):
    mine_posts(
        project,
        post("made bunself tea, u/carol", "a"),
        post("Tea bunself tea\nu/carol made", "b"),
        post("foxself is far from any tea", "c"),
    )
    result = collocates(project, actions.Filter(type="bunself"), within=3)
    assert "u" not in collocates(project, min_threads=1).to_frame()["word"].tolist()
    assert result.rows == [("tea", 2, 2, 4, 14 + math.log2(2 * 2 / (2 + 4)))]
    assert "3 posts" in result.caption and result.to_frame()["log_dice"].dtype == float


def test_forms_and_sets_that_are_declared_together(project):
    mine_posts(project, post("I use xe/xem", "a"), post("xe/xem here", "a"), post("xe/they", "b"))
    first, second = declared_together(project).rows
    assert first == ("xe", "xem", 2, 1, 3, 2, 14 + math.log2(4 / 5))
    assert second[:3] == ("they", "xe", 1)
    (pair,) = json_lines(run("declared", project.path, "--sets", "--json").stdout)
    assert (pair["first"], pair["second"], pair["second_total"]) == ("they/them", "xe/xem", 3)


def test_lines_are_searched_and_sorted_by_the_words_near_them(project):
    a, b, c = mine_posts(
        project,
        post("a zebra “aself” made  *the* tea, and then one two three bself ate", when=Y2020),
        post("Zoo Apple cself yawned"),
    )

    def ids(*near, sort=None, **options):
        return concordance(project, near=Near(*near, **options) if near else None, sort=sort).ids

    assert ids("MADE the", within=1) == [a]
    assert ids("tea,", within=3) == ids("“aself”", within=0) == [a]
    assert ids("he") == ids("zebra", side="right") == []
    assert ids(r"^\w+ (ate|yawn)", regex=True, side="right") == [b, c]
    assert [ids(sort=key) for key in ("left", "right", "date")] == [[c, b, a], [b, a, c], [c, a, b]]
    with pytest.raises(InputError, match="not a regular expression"):
        ids("(", regex=True)


def test_a_runaway_pattern_is_stopped(project):
    mine_posts(project, f"bunself {'a' * 80}!")
    with pytest.raises(InputError, match="too long"):
        concordance(project, near=Near("(a|aa)+b?(?<!a)", regex=True))


def test_lines_show_no_label_that_would_cost_independence(project):
    ids = mine_posts(project, "aself bself cself dself")
    for match_id in ids:
        actions.label(project, match_id, "use", annotator="A")
    actions.label(project, ids[0], "mention", annotator="B")
    actions.reveal(project, ids[1:2], viewer="B")
    actions.adjudicate(project, ids[2], "mention", adjudicator="A")

    def labels(viewer):
        return [line.label_name for line in get_lines(project, ids, viewer=viewer)]

    assert labels("b") == ["mention", "use", "mention", None]
    assert labels("") == labels("C") == [None, None, "mention", None]


def test_saved_lines_are_masked_and_safe_and_leave_out_deleted_posts(project, tmp_path):
    gone = {"id": "abc123", "body": "foxself"}
    ids = mine_posts(project, post("=1+1 bunself by u/carol"), gone, gone | {"body": "[deleted]"})
    saved = export_lines(project, ids, path := tmp_path / "lines.csv")
    (row,) = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    assert (row["before"], row["after"], row["date"]) == ("'=1+1 ", " by u/[user]", "2019-06-08")
    assert (saved.lines, saved.deleted) == (1, 1)
    path.write_text("my notes")
    assert "--force" in run("matches", project.path, "--out", path, code=1).stderr
