"""A post is one thing, however often it arrives."""

import json
from itertools import permutations

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import CASES, json_lines, label_of, marked, mine_posts, tokens, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import ExportOptions, annotating, team
from pronoun_studio.domain.deletions import in_blocks
from pronoun_studio.domain.identity import identity_of
from pronoun_studio.formats.fields import layout_of
from pronoun_studio.mining.prefilter import Prefilter
from pronoun_studio.mining.scan import Deleted, DeletedPosts, Selection
from pronoun_studio.mining.search import Lexicon

SAFETY = CASES / "safety"
TEXT = "My friend Robin taught xemself to knit over the long winter."
POST = {"id": "k3x9abc", "body": TEXT}
TASK = "neopronoun"


def label_all(project):
    with project.transaction():
        for match_id in actions.match_ids(project):
            actions.label(project, match_id, "use", annotator="A")


def gold(project, **options):
    label_all(project)
    path = actions.export(project, project.path.with_suffix(".out.jsonl"), ExportOptions(**options))
    return json_lines(path.path.read_text(encoding="utf-8"))


@pytest.fixture
def other(tmp_path):
    with actions.create_project(tmp_path / "other.pronouns") as made:
        yield made


@pytest.fixture(params=["one run", "two runs", "a merge"])
def bring(request, project, other):
    """Gets two files into the project, each way that they can meet."""

    def bring(first, second):
        actions.mine(project, [first, second] if request.param == "one run" else first)
        actions.mine(other if request.param == "a merge" else project, second)
        team.merge(project, other.path)

    return bring


@pytest.mark.parametrize(
    "files",
    [
        *permutations(["edit-old.jsonl", "edit-new.jsonl"]),
        *permutations(["edit-old.jsonl", "same-posts-prefixed.csv"]),
    ],
)
def test_a_shared_occurrence_is_queued_counted_and_exported_once(project, bring, files):
    bring(*(SAFETY / name for name in files))
    assert len(actions.get_queue(project, TASK, "A").match_ids) == 40
    assert actions.count_types(project) == [("xemself", 40)]
    assert project.corpus.count_posts(TASK, with_deleted=True) == 40
    assert len({row["source_id"][-6:] for row in gold(project)}) == len(gold(project)) == 40


@pytest.mark.parametrize(
    ("old", "new", "count"),
    [
        (TEXT, f"Edit: thanks, all!\n\n{TEXT}", 1),
        (TEXT, f"Long ago, {TEXT} And then some more things happened.", 1),
        (TEXT, TEXT.replace("taught xemself to", "tought *Xemself* too"), 1),
        ("Robin tought xemself", "Robin taught xemself", 1),
        (TEXT, f"Kit hurt xemself on the stairs. {TEXT}", 2),
        (TEXT, f"{TEXT}\n\n{TEXT}", 2),
        (TEXT, "Never mind. Kit hurt xemself on the stairs.", 2),
        (TEXT, TEXT.replace("xemself", "zirself"), 2),
    ],
)
def test_what_an_edit_shares(project, old, new, count):
    (first,) = mine_posts(project, POST | {"body": old})
    result = actions.mine(project, write_posts(project.path.with_name("b"), POST | {"body": new}))
    assert (result.matches, actions.match_ids(project)[0]) == (count - 1, first)
    assert len(tokens(project)) == count


def test_a_thread_scraped_again_adds_only_its_new_comment(project):
    comments = ["I call myself bunself.", "Is bunself a word?", "My cat hates catself."]
    thread = {"id": "t3_k3x9abc", "title": "On foxself", "body": ""}
    mine_posts(project, thread | {"comments": comments})
    mine_posts(project, thread | {"comments": ["Kit saw bunself there.", *comments[::-1]]})
    found = list(actions.list_matches(project))
    assert [one.token for one in found] == ["foxself", "bunself", "bunself", "catself", "bunself"]
    assert found[-1].context(8) == ("Kit saw ", " there. ")
    assert len({row["split"] for row in gold(project, splits=(1, 1, 1))}) == 1


def test_neighbouring_uses_of_a_word_are_told_apart(project):
    text = "I think it is fine and I think it is good"
    (first,) = mine_posts(project, POST | {"body": text}, finders=("it",), it_sample=1)
    both = mine_posts(project, POST | {"body": f"{text} too"}, finders=("it",))
    assert sorted(actions.get_match(project, one).span.start for one in both) == [8, 31]
    assert first in both


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ({"id": "k1"}, {"id": "t1_k1"}, 1),
        ({"id": "k1", "subreddit": ""}, {"id": "t1_k1"}, 1),
        ({"id": "k1", "subreddit": ""}, {"id": "k1", "subreddit": ""}, 1),
        ({"id": "7", "permalink": "/r/example/comments/zzz111/a/k3x9abc/"}, {}, 1),
        ({"id": "", "name": "t1_k3x9abc"}, {"id": "8", "comment_id": "k3x9abc"}, 1),
        ({}, {"subreddit": "https://www.reddit.com/r/example/"}, 1),
        ({}, {"subreddit": "EXAMPLE"}, 1),
        ({}, {"subreddit": ""}, 1),
        ({"id": "123456", "created_utc": 1e9}, {"id": "123456", "created_utc": 1e9}, 1),
        ({"id": "7"}, {"id": "7"}, 2),
        ({"id": "7"}, {"id": "t1_7"}, 2),
        ({"id": "123456"}, {"id": "123456"}, 2),
        ({"id": "row_7"}, {"id": "row_7"}, 2),
        ({"id": "p7", "created_utc": 1e9}, {"id": "p7", "created_utc": 2e9}, 2),
        ({"id": ""}, {"id": ""}, 2),
        ({}, {"subreddit": "other"}, 2),
        ({"id": "t1_k3x9abc"}, {"id": "t3_k3x9abc"}, 2),
        ({"parent_id": "t3_a"}, {"title": "Hi", "selftext": ""}, 2),
    ],
)
def test_which_records_are_one_post(project, other, first, second, count):
    mine_posts(project, POST | first, POST | {"body": f"{TEXT}\n\nEdit: typo"} | second)
    assert len(tokens(project)) == count
    mine_posts(other, POST | first, POST | {"body": "[deleted]", "selftext": "[deleted]"} | second)
    assert len(gold(other)) == count - 1


def test_comments_that_carry_only_their_threads_link_stay_apart(project):
    texts = (TEXT, f"Yes! {TEXT}", "Kit hurt xemself.", "[deleted]")
    link = "https://www.reddit.com/r/example/comments/k3x9abc/a/"
    mine_posts(project, *({"id": n, "url": link, "body": one} for n, one in enumerate(texts)))
    assert len(gold(project)) == 3


@pytest.mark.parametrize("header", ["post_id,comment", "post_id,text", "thread_id,body"])
def test_comments_that_carry_only_their_threads_id_stay_apart(project, tmp_path, header):
    texts = (TEXT, f"Yes! {TEXT}", "Kit hurt xemself.", "[deleted]")
    (table := tmp_path / "a.csv").write_text("\nk3x9abc,".join([header, *texts]))
    actions.mine(project, table)
    assert len(gold(project)) == 3


@pytest.mark.parametrize(
    "header", ["post_id,title,comment", "id,title,comment", "post_id,title,body"]
)
def test_a_submission_that_each_comments_row_repeats_is_one_post(project, tmp_path, header):
    texts = (TEXT, f"Yes! {TEXT}", "Kit hurt xemself.", "[deleted]")
    (table := tmp_path / "a.csv").write_text("\nk3x9abc,On foxself,".join([header, *texts]))
    actions.mine(project, table)
    assert [row["token"] for row in gold(project)] == ["foxself", *["xemself"] * 3]
    mine_posts(project, {"id": "k3x9abc", "title": "Gone", "selftext": "[deleted]"})
    assert [row["token"] for row in gold(project)] == ["xemself"] * 3


@pytest.mark.parametrize(
    ("later", "is_deleted"),
    [
        ({"body": "[ Removed by Reddit on account of violating the [policy](/help). ]"}, True),
        ({"body": None, "deleted": True}, True),
        ({"title": "Hi", "selftext": "[removed]", "body": ""}, True),
        ({"removed": "F", "removed_by_category": "N/A"}, False),
        ({"body": f"{TEXT}\n\n[removed]\n\nThat is what they did."}, False),
        ({"body": "", "comments": ["[deleted]", "Hi", "Hello"]}, False),
    ],
)
def test_what_shows_a_deletion(project, later, is_deleted):
    mine_posts(
        project,
        POST,
        POST | later,
        columns=actions.Columns(("title", "body")) if "title" in later else actions.Columns(),
    )
    assert len(gold(project)) == (not is_deleted)


def test_rehydrate_sees_the_deletion_of_a_post_that_was_known_by_its_link(project, tmp_path):
    link = {"id": "", "permalink": "/r/example/comments/zzz111/a/k3x9abc/", "body": TEXT}
    mine_posts(project, link)
    label_all(project)
    ids = actions.export(project, tmp_path / "a.ids.jsonl").path
    dumps = (
        write_posts(tmp_path / "b.jsonl", POST | {"body": "[deleted]"}),
        tmp_path / "study.jsonl",
    )
    assert actions.rehydrate(ids, dumps, tmp_path / "out.jsonl").left_out == {"deleted": 1}


def test_work_on_both_doubles_counts_after_a_merge_and_can_be_undone(project, other):
    (ours,) = mine_posts(project, POST)
    (theirs,) = mine_posts(other, {"id": "t1_k3x9abc", "body": f"Hi. {TEXT}"})
    actions.label(project, ours, "use", annotator="A")
    actions.label(other, theirs, "mention", annotator="B")
    actions.set_note(other, theirs, "quoted", annotator="B")
    actions.fix_span(other, theirs, 20, 34, annotator="B")
    report = team.merge(project, other.path)
    assert (report.counts["labels"], report.counts["matches"], report.counts["posts"]) == (1, 0, 0)
    assert tokens(project) == ["taught xemself"]
    assert actions.agreement(project).pairs[0].counts == {("use", "mention"): 1}
    assert actions.get_work(project, actions.get_match(project, ours), "B").note == "quoted"
    assert actions.undo(project, annotator="A").match_id == theirs
    assert label_of(project, ours, "A") is None
    assert actions.label(project, ours, "use", annotator="A").match_id == theirs
    assert not team.merge(project, other.path).changed


def test_a_pack_that_was_out_while_its_match_became_a_double(project, other, tmp_path):
    (ours,) = mine_posts(project, "other words", POST)
    pack = team.write_pack(project, "B", tmp_path / "b.pronouns")
    (theirs,) = mine_posts(other, POST | {"body": f"Hi. {TEXT}"})
    actions.fix_span(other, theirs, 20, 34, annotator="C")
    team.merge(project, other.path)
    with actions.open_project(pack.path) as away:
        actions.label(away, ours, "mention", annotator="B")
    team.merge(project, pack.path)
    assert (actions.match_ids(project), label_of(project, theirs, "B")) == ([theirs], "mention")


def test_labels_exported_from_either_version_are_imported_onto_one_match(project, other):
    mine_posts(other, POST | {"body": f"Hi. {TEXT}"})
    label_all(other)
    sheet = actions.export(other, other.path.with_suffix(".csv"), ExportOptions("long")).path
    (ours,) = mine_posts(project, POST)
    assert actions.import_files(project, sheet).labels.matches == 0
    assert (actions.match_ids(project), label_of(project, ours, "A")) == ([ours], "use")
    assert actions.import_files(project, sheet).labels.unchanged == 1


def test_two_matches_on_the_same_words_are_one_until_they_part(project, other):
    (match,) = mine_posts(project, POST)
    mine_posts(other, POST)
    actions.fix_span(project, match, 16, 30, annotator="A")
    added = actions.add_match(other, match, 16, 30, annotator="B").match_id
    actions.label(other, added, "mention", annotator="B")
    team.merge(project, other.path)
    assert (actions.match_ids(project), label_of(project, match, "B")) == ([match], "mention")
    actions.undo(project, annotator="A")
    assert [label_of(project, one, "B") for one in actions.match_ids(project)] == [None, "mention"]


@pytest.mark.parametrize(
    "files", list(permutations(["deleted-older.jsonl", "deleted-newer.jsonl"]))
)
def test_a_post_that_any_input_shows_as_deleted_stays_out(project, bring, files, tmp_path):
    bring(*(SAFETY / name for name in files))
    assert [row["source_id"] for row in gold(project)] == ["k0005z"]
    assert len(gold(project, include_deleted=True)) == 6


def test_export_and_rehydrate_follow_one_rule(project, tmp_path):
    older, newer = SAFETY / "deleted-older.jsonl", SAFETY / "deleted-newer.jsonl"
    actions.mine(project, older)
    label_all(project)
    ids, out = actions.export(project, tmp_path / "a.ids.jsonl").path, tmp_path / "filled.jsonl"
    assert actions.rehydrate(ids, [older, newer], out).left_out == {"deleted": 5}
    actions.mine(project, newer)
    assert actions.rehydrate(ids, older, out, project=project).left_out == {"deleted": 5}
    assert json_lines(out.read_text()) == gold(project)
    assert actions.rehydrate(ids, SAFETY / "same-posts-prefixed.csv", out).items == 6


def test_a_deleted_body_takes_its_title_but_a_deleted_comment_not_its_thread(project):
    actions.mine(project, SAFETY / "deleted-body.jsonl")
    mine_posts(project, {"title": "On foxself", "comments": ["[deleted]"]}, "[deleted] my owlself")
    assert [row["token"] for row in gold(project)] == ["foxself", "owlself"]


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("subreddits", [(), ("elsewhere",)])
def test_deletions_are_seen_deep_in_a_dump_and_past_filters(
    project, tmp_path, workers, subreddits, as_large
):
    mine_posts(project, *(POST | {"id": f"k3x9ab{n}"} for n in "cdef"))
    own = {"subreddit_id": "t5_a", "parent_id": "t3_a", "created_utc": 1e9, "author": "[deleted]"}
    changes = {"body": "[removed]"}, {"_meta": {"was_deleted_later": True}}, {"deleted": 1}, {}
    later = (
        own | {"id": f"k3x9ab{n}", "body": "-"} | c for n, c in zip("cdef", changes, strict=True)
    )
    dump = write_posts(tmp_path / "later.jsonl", *["filler " * 200] * 500, *later)
    actions.mine(project, dump, actions.Query(subreddits=subreddits), workers=workers)
    assert [row["source_id"] for row in gold(project)] == ["k3x9abf"]
    assert project.database.value("SELECT count(*) FROM tombstones") == (not subreddits)


COLLECTOR = DeletedPosts(Selection())
PREFILTER = Prefilter(actions.Query(("reflexives",)).searcher(Lexicon()), COLLECTOR.take_lines)
TEXTS = st.sampled_from(["[deleted]", "[ Removed by Reddit ]", "a\r\n\r\n[removed]", "a", "", None])
FLAGS = st.sampled_from(
    [True, False, None, 1, "yes", "", "moderator", "{'was_deleted_later': True}"]
)


@given(
    st.fixed_dictionaries(
        {"id": st.sampled_from(["k3x9abc", "t1_k1", "123456"]), "subreddit": st.just("example")},
        optional=dict.fromkeys(("title", "selftext", "body", "author"), TEXTS)
        | dict.fromkeys(("removed_by_category", "_meta", "is_deleted"), FLAGS)
        | {"parent_id": st.sampled_from(["t3_a", None])},
    ),
    st.sampled_from([(",", ":"), (", ", ": ")]),
)
def test_the_byte_scan_and_its_short_cut_see_what_reading_does(record, separators):
    record |= {"subreddit_id": "t5_a", "created_utc": "1600000000"}
    post = layout_of(tuple(record), actions.Columns()).post(record)
    if PREFILTER(json.dumps(record, separators=separators).encode() + b"\n") and post.deleted:
        COLLECTOR.take(post)
    assert COLLECTOR.hand_over() == Deleted(in_blocks([identity_of(post)] * post.deleted))


def test_a_deleted_posts_chains_stay_out_and_a_restore_keeps_it_deleted(project, tmp_path):
    mine_posts(project, POST)
    project.gold_chains.save(marked("copy", f"[1 {TEXT[:-1]} ] ."))
    backup = team.back_up(project)
    mine_posts(project, POST | {"body": "[deleted]"}, POST | {"id": "k3x9abd", "body": "[deleted]"})
    team.restore_backup(project, backup)
    mine_posts(project, {"id": "k3x9abd", "body": "An older foxself."})
    assert (gold(project), actions.export(project, tmp_path / "a.conll").documents) == ([], 0)


def test_texts_that_are_equal_once_masked_share_a_split(project):
    actions.mine(project, SAFETY / "bot-replies.jsonl")
    for masks in (True, False):
        assert len({row["split"] for row in gold(project, splits=(1, 1), mask_names=masks)}) == 1


def test_later_versions_and_their_copies_follow_the_first_ones_split(project):
    posts = [{"id": f"k3x9a{n}z", "body": f"Post {n}. {TEXT}"} for n in range(30)]
    mine_posts(project, *posts)
    before = {row["text"][:8]: row["split"] for row in gold(project, splits=(1, 1, 1))}
    edits = [post | {"body": f"{post['body']}\n\nEdit: or zirself"} for post in posts]
    mine_posts(project, *edits, *(edit | {"id": ""} for edit in edits))
    after = gold(project, splits=(1, 1, 1))
    assert (len(after), len(set(before.values()))) == (120, 3)
    assert {(row["text"][:8], row["split"]) for row in after} == set(before.items())


def test_a_post_has_one_split_in_every_config_of_a_data_set(project, tmp_path):
    ids = mine_posts(project, *(f"Post {n} : u/name{n} saw xemself , too ." for n in range(24)))
    label_all(project)
    for n, match in enumerate(actions.get_matches(project, ids)):
        if n % 2:
            project.gold_chains.save(marked(f"respaced {n}", f"[1 {match.post.text} ]"))
        else:
            (text,) = annotating.add_chain_texts(project, match.post.text)
            annotating.edit_chains(project, text.id, annotator="A").finish()
    actions.export(project, tmp_path / "set", ExportOptions("hf", splits=(1, 1, 1)))
    found = {
        part: {
            (text.split()[1].rstrip(":"), path.stem)
            for path in (tmp_path / "set" / "data" / part).iterdir()
            for text in pq.read_table(path)["text"].to_pylist()
        }
        for part in (TASK, "chains")
    }
    assert (found["chains"], len(found[TASK])) == (found[TASK], 24)
