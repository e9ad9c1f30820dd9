import csv
import json

import pytest

from helpers import write_posts
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.actions.context import fetch_context, get_context
from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.threads import Context
from pronoun_studio.formats.fields import Columns
from pronoun_studio.formats.posts import read_posts
from pronoun_studio.formats.streams import Stream

LINK = "/r/knit/comments/th1aa/a_striped_hat/"
HEAD = {"id": "th1aa", "title": "A striped hat", "selftext": "Opening words", "permalink": LINK}
PARENT = {"id": "co1aa", "link_id": "t3_th1aa", "parent_id": "t3_th1aa", "body": "Who knitted it?"}
REPLY = PARENT | {"id": "co2aa", "parent_id": "t1_co1aa", "body": "Kim did, by foxself."}
REPLY |= {"permalink": f"{LINK}co2aa/"}
OTHER = PARENT | {"id": "co3aa", "body": "Unrelated remark"}
WHOLE = Context("A striped hat", "Who knitted it?")


def dump(path, *records):
    own = {"subreddit": "knit", "subreddit_id": "t5_1", "author": "wool_gatherer"}
    return write_posts(path, *(own | {"author_flair_text": "purl power"} | r for r in records))


def posts_in(path):
    with Stream(path, None) as stream:
        return [post for post in read_posts(stream, Columns()) if post]


def contexts(project):
    return [get_context(project, match) for match in actions.list_matches(project)]


def mine(project, path):
    actions.mine(project, path)
    fetch_context(project, path)


def holds(path, *texts):
    return [text for text in texts if text.encode() in path.read_bytes()]


@pytest.fixture
def thread(project, tmp_path):
    mine(project, path := dump(tmp_path / "dump.jsonl", HEAD, PARENT, REPLY, OTHER))
    return path


def _bare(record):
    return {key: value.removeprefix("t1_").removeprefix("t3_") for key, value in record.items()}


def _utterance(record, parent):
    text = record.get("body") or record["selftext"]
    return {"id": record["id"], "conversation_id": "th1aa", "reply-to": parent, "text": text}


def _words(record, *keys):
    return {key: record[key] for key in ("title", "selftext", "body", *keys) if key in record}


SHAPES = {
    "bare ids": [_bare(record) for record in (HEAD, PARENT, REPLY)],
    "prefixed ids": [HEAD | {"id": "t3_th1aa"}, PARENT | {"id": "t1_co1aa"}, REPLY],
    "repeated title": [record | {"link_title": HEAD["title"]} for record in (PARENT, REPLY)],
    "ConvoKit": [
        {"th1aa": {"meta": {"title": HEAD["title"]}}},
        *map(_utterance, (HEAD, PARENT, REPLY), (None, "th1aa", "co1aa")),
    ],
    "nested": [HEAD | {"comments": [_words(PARENT, "id") | {"replies": [_words(REPLY, "id")]}]}],
    "no ids": [_words(HEAD) | {"comments": [_words(PARENT) | {"replies": [_words(REPLY)]}]}],
    "rows": [
        {"post_id": "th1aa", "title": HEAD["title"], "comment_id": r["id"], "body": r["body"]}
        | {"parent_id": r["parent_id"]}
        for r in (PARENT, REPLY)
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_input_gives_the_thread_and_its_context(project, tmp_path, shape):
    path = tmp_path / "posts.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in SHAPES[shape]))
    mine(project, path)
    (match,) = actions.list_matches(project)
    assert {post.thread_id for post in posts_in(path)} == {match.post.thread_id}
    if shape != "no ids":
        assert [match.as_dict()[key] for key in ("thread_id", "parent_id")] == [
            "t3_th1aa",
            "t1_co1aa",
        ]
    assert contexts(project) == [WHOLE]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (f"https://www.reddit.com{LINK}co2aa/?user=wool", f"https://www.reddit.com{LINK}co2aa/"),
        ("/user/someone/comments/th1aa/hat/co2aa/", None),
        ("/r/u_someone/comments/th1aa/hat/co2aa/", None),
        ("/r/knit/comments/th1aa/i_am_wool_gatherer/co2aa/", None),
        ("/r/knit/comments/th1aa/thanks_usomeone/co2aa/", "/r/knit/comments/th1aa/_/co2aa/"),
        (LINK, None),
    ],
)
def test_a_link_is_kept_if_it_is_the_posts_own_and_names_nobody(tmp_path, given, kept):
    (post,) = posts_in(dump(tmp_path / "dump.jsonl", REPLY | {"permalink": given}))
    assert (post.permalink, post.thread_id) == (kept, "t3_th1aa")


def test_only_what_matches_need_is_stored(project, thread):
    assert contexts(project) == [WHOLE]
    assert not holds(project.path, "wool_gatherer", "purl power", "Unrelated", "Opening words")
    assert project.context.lacking() == []


def test_a_second_pass_finds_parents_far_into_a_dump(project, tmp_path):
    actions.mine(
        project,
        dump(
            tmp_path / "replies.jsonl", REPLY, REPLY | {"id": "co4aa"} | {"parent_id": "t1_lost1"}
        ),
    )
    filler = (OTHER | {"id": f"x{number}", "body": "Knit one. " * 2000} for number in range(250))
    found = fetch_context(project, dump(tmp_path / "all.jsonl", *filler, HEAD, PARENT))
    assert (found.parents, found.titles, found.missing) == (1, 1, 1)
    assert contexts(project) == [WHOLE, Context(WHOLE.title)]


@pytest.mark.parametrize("name", ["co1aa", "t1_co1aa", f"https://reddit.com{LINK}co1aa/"])
def test_a_removed_parent_goes_from_every_copy_for_good(project, thread, tmp_path, name):
    project.copy_to(copy := tmp_path / "copy.pronouns")
    backup = team.back_up(project)
    assert team.remove_post(project, name).summary.startswith("Erased 1 post that is the context")
    team.purge_backups(project)
    assert not holds(backup.path, WHOLE.parent)
    team.merge(project, copy)
    mine(project, dump(thread, PARENT | {"body": "Who knitted it? (edited)"}))
    assert contexts(project) == [Context(WHOLE.title)]
    assert not holds(project.path, WHOLE.parent)


def test_a_removed_title_goes_from_links_too(project, thread):
    team.remove_post(project, "t3_th1aa")
    mine(project, dump(thread, HEAD, REPLY | {"id": "co4aa", "link_title": HEAD["title"]}))
    assert contexts(project) == [Context(parent=WHOLE.parent)] * 2
    assert not holds(project.path, "striped")


def test_context_goes_with_the_last_match_that_needs_it(project, thread):
    team.remove_post(project, "co2aa")
    assert not holds(project.path, WHOLE.parent, "striped")


def test_a_deleted_parent_is_not_kept_nor_restored(project, thread, tmp_path):
    backup = team.back_up(project)
    actions.mine(project, dump(tmp_path / "later.jsonl", PARENT | {"body": "[deleted]"}))
    fetch_context(project, thread)
    assert not holds(project.path, WHOLE.parent)
    team.restore_backup(project, backup)
    assert contexts(project) == [Context(WHOLE.title, parent_deleted=True)]


def test_a_deleted_title_goes_from_links_too(project, thread, tmp_path):
    actions.mine(project, dump(tmp_path / "later.jsonl", HEAD | {"selftext": "[deleted]"}))
    assert not holds(project.path, "striped")


def test_context_travels_in_packs_and_merges(project, thread, tmp_path):
    pack = team.write_pack(project, "Ann", tmp_path / "ann.pronouns")
    actions.mine(path := tmp_path / "other.pronouns", dump(tmp_path / "reply.jsonl", REPLY))
    with actions.Project.open(path) as other:
        team.merge(other, pack.path)
        assert contexts(other) == [WHOLE]
        team.remove_post(other, "co1aa")
    team.merge(project, path)
    assert contexts(project) == [Context(WHOLE.title)]
    assert not holds(project.path, WHOLE.parent)


def test_a_flair_goes_with_its_post_and_with_no_other(project, tmp_path):
    posts = posts_in(dump(tmp_path / "dump.jsonl", PARENT, REPLY, OTHER))
    flairs = [post.flair_post("xe/xem") for post in posts]
    project.add_matches([Match.create(f, "neopronoun", Span(0, 6), "known") for f in flairs])
    team.remove_post(project, "co1aa")
    actions.mine(project, dump(tmp_path / "later.jsonl", OTHER | {"body": "[deleted]"}))
    assert [(m.post.source_id, m.post.deleted) for m in actions.list_matches(project)] == [
        ("co2aa", False),
        ("co3aa", True),
    ]


def test_a_thread_and_its_copies_stay_in_one_split(project, tmp_path):
    def comment(number):
        text = "A copy by foxself" if number in (0, 1) else f"Number {number} by foxself"
        return REPLY | {"id": f"co{number}zz", "link_id": f"t3_th{number % 12}zz", "body": text}

    def splits():
        for match_id in actions.match_ids(project):
            actions.label(project, match_id, "use", annotator="Ann")
        out = tmp_path / "gold.csv"
        actions.export(project, out, actions.ExportOptions(splits=(50, 50)), force=True)
        assert not holds(out, "striped", "th1zz", "co1aa")
        return [row["split"] for row in csv.DictReader(out.read_text("utf-8-sig").splitlines())]

    actions.add_annotator(project, "Ann")
    actions.mine(project, dump(tmp_path / "first.jsonl", *map(comment, range(12))))
    first = splits()
    actions.mine(project, dump(tmp_path / "second.jsonl", *map(comment, range(12, 36))))
    assert splits() == first * 3
    assert (first[0], set(first)) == (first[1], {"train", "test"})


def test_comments_that_share_a_cell_keep_their_starts(project, tmp_path):
    (path := tmp_path / "threads.csv").write_text(
        "id,title,comments\nth1aa,Hats &amp; caps,\"['One\\n\\ntwo', '', 'By foxself']\"\n"
    )
    actions.mine(project, path)
    (post,) = project.corpus.posts()
    assert [post.text[start:][:3] for start in post.comment_starts] == ["One", "By "]


def test_a_match_in_a_flair_is_rehydrated(project, tmp_path):
    path = dump(tmp_path / "dump.jsonl", PARENT | {"author_flair_text": "Knitter | xe/xem | 30"})
    match = Match.create(posts_in(path)[0].flair_post("xe/xem"), "neopronoun", Span(0, 6), "known")
    project.add_matches([match])
    actions.add_annotator(project, "Ann")
    actions.label(project, match.id, "mention", annotator="Ann")
    actions.export(project, ids := tmp_path / "ids.jsonl", actions.ExportOptions(ids_only=True))
    actions.rehydrate(ids, path, out := tmp_path / "gold.jsonl")
    assert json.loads(out.read_text())["text"] == "xe/xem"
