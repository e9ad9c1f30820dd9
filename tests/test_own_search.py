"""Mining for a user's own words or pattern, and counting what was read."""

import csv
import gzip
import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.domain.counts import Total
from pronoun_studio.domain.records import Post
from pronoun_studio.domain.text import normalise
from pronoun_studio.mining.own_finders import required_literals
from pronoun_studio.mining.prefilter import Prefilter
from pronoun_studio.mining.search import Lexicon

TEXTS = ("They’re sure that THEY saw them.", "Anthem: www.they.example", "Y’all, you\nguys, café ❤️")


@pytest.fixture
def study(project):
    actions.add_task(project, "own", ["yes", "no"])
    return project


def save(path, records):
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def comments(numbers, **more):
    """Records as Reddit has them, of 3 to 60 words. Each tenth has a “they”."""
    return [
        {
            "id": np.base_repr(10**11 + n, 36).lower(),
            "body": "they " * (n % 10 == 0) + "some " * random.Random(n).randint(3, 60),
            "subreddit": "ab"[n % 2],
            "subreddit_id": "t5_x",
            "created_utc": 1_600_000_000 + n,
        }
        | more
        for n in numbers
    ]


def words_of(records):
    return sum(len(record["body"].split()) for record in records)


def finds(project):
    return sum(rate.occurrences for rate in actions.frequencies(project, task="own").rates)


def they(**more):
    return actions.Query(task="own", words=("they",), **more)


@pytest.mark.parametrize(
    ("asked", "tokens"),
    [
        ({"words": ("they", "Them ")}, ["They", "THEY", "them"]),
        ({"words": ("they", "they're")}, ["They’re", "THEY"]),
        ({"words": ("y'all", "you guys", "caf", "❤")}, ["Y’all", "you\nguys", "❤️"]),
        ({"pattern": r"\bthe[ym]\b"}, ["They", "THEY", "them"]),
        ({"pattern": r"(?-i:\p{Lu}{4})|z*"}, ["THEY"]),
    ],
)
def test_own_words_and_patterns_are_found(study, tmp_path, asked, tokens):
    path = save(tmp_path / "posts.jsonl", [{"body": text} for text in TEXTS])
    actions.mine(study, path, actions.Query(task="own", **asked))
    assert [(m.task, m.token) for m in actions.list_matches(study)] == [("own", t) for t in tokens]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"task": "own"}, "give words, or a pattern"),
        ({"words": ("a",)}, "Name the task"),
        ({"task": "owm", "words": ("a",)}, "has no task “owm”"),
        ({"task": "own", "words": ("a", " ")}, "is blank"),
        ({"task": "own", "pattern": "(a"}, "not a regular expression"),
        ({"task": "own", "pattern": "((a{999}){999}){999}"}, "repeats too much"),
        ({"task": "own", "pattern": "(a|aa)+$"}, "takes too long"),
    ],
)
def test_a_search_that_cannot_work_says_why(study, tmp_path, asked, message):
    path = save(tmp_path / "posts.jsonl", [{"body": "a" * 80 + "!"}])
    with pytest.raises(actions.StudioError, match=message):
        actions.mine(study, path, actions.Query(**asked))


def test_the_literals_that_a_pattern_requires():
    assert required_literals(r"\b(they|them)(self)?\b") == {"they", "them"}
    assert required_literals(r"\w+selves|(?:ab)+c") == {"selves", "ab"}
    for pattern in (r"a|\d", r"(?:abc)*", r"[^a]", r"(?:they){e<=1}", r"[[:alpha:]]", r"(?!ab)"):
        assert required_literals(pattern) == set()


SEARCHERS = [
    actions.Query(task="own", **asked).searcher(Lexicon())
    for asked in (
        {"words": ("em", "y'all", "é b", "🦊", "a&b")},
        {"pattern": r"^e[mn]$|(?:y.)?all\b|[éb]{2}|(a|b)\s(em)+"},
        {"finders": ("they",)},
    )
]
PREFILTERS = [Prefilter(searcher, lambda _: []) for searcher in SEARCHERS]
PIECES = [
    "em",
    "th",
    "EM",
    "y",
    "’",
    "&#39;",
    "all",
    "é",
    "É",
    "b",
    "a",
    "&amp;",
    "🦊",
    " ",
    "\n",
    "_",
    '"',
]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.booleans())
def test_the_prefilter_misses_no_own_find(text, ensure_ascii):
    line = json.dumps({"body": text}, ensure_ascii=ensure_ascii).encode() + b"\n"
    for searcher, prefilter in zip(SEARCHERS, PREFILTERS, strict=True):
        assert prefilter(line) or not searcher.find(Post.create("", normalise(text)))


def test_a_post_counts_once_however_often_it_is_read(study, tmp_path):
    records = comments(range(60))
    edited = records[0] | {"body": "they edited", "id": "t1_" + records[0]["id"]}
    first = save(tmp_path / "a.jsonl", [*records[:40], edited, *comments([99], body="[deleted]")])
    actions.mine(study, first, they(subreddits=("a",)))
    actions.mine(study, first, they(), again=True)
    result = actions.mine(study, [first, save(tmp_path / "b.jsonl.gz", records[20:])], they())
    assert result.counts == {"own": Total(60, words_of(records), sampled=False)}


def test_a_comment_and_a_submission_of_one_id_are_two_posts(study, tmp_path):
    records = [{"id": "c2x7a", "body": "They came."}, {"id": "c2x7a", "title": "So they did"}]
    result = actions.mine(study, save(tmp_path / "a.jsonl", records), they())
    assert result.counts["own"] == Total(2, 5, sampled=False)


def test_a_small_subreddit_of_a_large_input_is_counted_exactly(
    study, tmp_path, as_large, monkeypatch
):
    monkeypatch.setattr("pronoun_studio.formats.parts.PART_BYTES", 1 << 20)
    records = comments(range(3000), padding="." * 1300)
    for record in records[::50]:
        record["subreddit"] = "Tiny_one"
    result = actions.mine(
        study, save(tmp_path / "a.jsonl", records), they(subreddits=("tiny_one",))
    )
    assert result.counts["own"] == Total(60, words_of(records[::50]), sampled=False)


def test_without_hyperscan_the_same_is_found_and_counted(study, tmp_path, as_large, monkeypatch):
    path = save(tmp_path / "a.jsonl", comments(range(3000), padding="." * 500))
    first = actions.mine(study, path, they())
    monkeypatch.setattr("pronoun_studio.mining.scan.can_scan", lambda: False)
    second = actions.mine(study, path, they(), again=True)
    assert (first.matches, second.matches, second.repeats) == (300, 0, 300)
    assert second.counts == first.counts


def test_a_large_table_is_searched_whole_and_counted_by_a_sample(study, tmp_path, as_large):
    records = comments(range(12_000), padding="." * 500)
    with (path := tmp_path / "a.csv").open("w", newline="") as file:
        (writer := csv.DictWriter(file, records[0])).writeheader()
        writer.writerows(records)
    result = actions.mine(study, path, they())
    assert result.matches == 1200
    assert result.counts["own"].words == pytest.approx(words_of(records), rel=0.2)


def test_the_counts_name_no_author(study, tmp_path):
    records = comments([1], subreddit="u_quiet_heron", author="quiet_heron")
    assert actions.mine(study, save(tmp_path / "a.jsonl", records), they()).counts["own"].posts == 1
    assert b"heron" not in study.path.read_bytes()


@pytest.mark.parametrize("ids", ["{id}", "{n}", "{n:x}", "{n}_copy", "{mixed}"])
def test_a_large_input_is_counted_by_a_sample(study, tmp_path, as_large, ids):
    records = comments(range(12_000), padding="." * 1300)
    for n, record in enumerate(records):
        record["id"] = ids.format(n=n, mixed=n if n < 4000 else record["id"], **record)
    query = actions.Query(("reflexives",))
    result = actions.mine(study, save(tmp_path / "a.jsonl", records), query)
    total = result.counts["neopronoun"]
    assert total.sampled
    assert "by a sample" in result.summary
    assert total.posts == pytest.approx(len(records), rel=0.1)
    assert total.words == pytest.approx(words_of(records), rel=0.15)
    # Numbered ids also tell the same posts in a file that is written differently.
    again = records if "copy" in ids else [dict(reversed(r.items())) for r in records]
    assert actions.mine(study, save(tmp_path / "b.jsonl", again), query).counts == result.counts


def test_a_sample_stands_for_all_finds_whatever_was_drawn_before(study, tmp_path):
    records = comments(range(1000))
    paths = [save(tmp_path / name, records) for name in ("a.jsonl", "copy.jsonl")]
    for seed, size in ((1, 10), (2, 10), (2, 25)):
        actions.mine(study, paths, they(sample=size, seed=seed))
        assert finds(study) == pytest.approx(100)
    assert 25 < actions.count_matches(study) <= 35
    actions.mine(study, paths, they())
    assert finds(study) == actions.count_matches(study) == 100


def test_samples_of_edited_posts_and_of_merged_projects_count_each_find_once(study, tmp_path):
    records = comments(range(1000))
    edited = [record | {"body": record["body"].replace("some", "much", 1)} for record in records]
    paths = [save(tmp_path / "a.jsonl", records), save(tmp_path / "b.jsonl", edited)]
    actions.mine(study, paths, they(sample=10))
    assert finds(study) == pytest.approx(100)
    with actions.create_project(tmp_path / "other.pronouns") as other:
        actions.add_task(other, "own", ["yes", "no"])
        actions.mine(other, paths[0], they(sample=10, seed=2))
    team.merge(study, other.path)
    assert finds(study) == pytest.approx(100)


def test_an_older_project_gets_its_counts_by_mining_again(study, tmp_path):
    actions.mine(study, path := save(tmp_path / "a.jsonl", comments(range(30))), they())
    for table in ("searches", "counted_posts", "counted_matches", "mined_parts"):
        study.database.run(f"DELETE FROM {table}")
    assert not actions.frequencies(study).has_counts
    assert actions.mine(study, path, they()).matches == 0
    assert finds(study) == 3
