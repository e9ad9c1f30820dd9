"""No output names anyone's account, and offsets fit what is written."""

import base64
import json
import re
import time
import timeit
from dataclasses import replace
from functools import partial

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import CASES, json_lines, mine_posts
from pronoun_studio import actions
from pronoun_studio.actions import ExportOptions, annotating
from pronoun_studio.domain import masking
from pronoun_studio.domain.masking import MASK, mask, mask_subreddit, mask_text
from pronoun_studio.domain.records import Span
from pronoun_studio.formats.registry import writable

NAMED = [
    *("u/NAME", "/u/NAME", "U/NAME", "r/u_NAME", "reddit.com/r/u_NAME/x", "u_NAME", "u\\_NAME"),
    *("u\\/NAME", "u/**NAME**", "**u/**NAME", "u/`NAME`", "u/~~NAME~~", "u/^NAME", "u／NAME"),
    *("u&#x2F;NAME", "u&amp;#47;NAME", "u/\u2060NAME", "old.reddit.com/user/NAME/comments/a"),
    *("reddit.com%2Fuser%2FNAME", "?q=reddit.com%252Fu%252FNAME&x", "/compose/?to=%2Fu%2FNAME"),
    *("/compose?a=b&to=NAME", "[NAME](https://www.reddit.com/user/NAME)", "[NAME](/u/NAME/)"),
    *(
        "[u/NAME](/u/NAME)",
        "[you could ask NAME about it](/user/NAME)",
        '<a href="/u/NAME">NAME</a>',
    ),
    *("[NAME][1] [1]: /u/NAME", "@NAME", "(@NAME)", "**@NAME**", "https://x.com/NAME/status/1"),
    *("instagram.com/NAME/", "https://www.tiktok.com/@NAME", "NAME.tumblr.com/post/1"),
    *("https://en.pronouns.page/@NAME", "pronouny.xyz/u/NAME", "https://NAME.carrd.co/"),
    *("linkedin.com/in/NAME", "bsky.app/profile/NAME", "archiveofourown.org/users/NAME/works"),
    *("youtube.com/c/NAME", "facebook.com/profile.php?id=NAME", "example.edu/~NAME"),
    *("instagram.com/stories/NAME/1", "github.com/sponsors/NAME", "youtube.com/NAME", "u/>!NAME!<"),
    *(
        "thanks.@NAME",
        "cc-@NAME",
        "你好u/NAME",
        "wikipedia.org/wiki/User:NAME",
        "vxtwitter.com/NAME",
    ),
]


@pytest.mark.parametrize("name", ["Quokka", "some_one-42"])
@pytest.mark.parametrize("form", NAMED)
def test_a_name_is_masked_however_it_is_written(form, name):
    text = f"you/me {form} today."
    assert mask_text(text.replace("NAME", name)) == text.replace("NAME", MASK)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("u/one\\-two\\_3, hi", "u/[user], hi"),
        ("u/one%5Ftwo", "u/[user]"),
        ("u/one*two*three", "u/[user]"),
        ("[Jo Doe](https://twitter.com/other)", "[[user]](https://twitter.com/[user])"),
        ("[Jo Doe (she/her)](/user/other/comments/)", "[[user]](/user/[user]/comments/)"),
        ("[sam][1] is here. [1]: /u/other", "[[user]][1] is here. [1]: /u/[user]"),
        (
            "fanfiction.net/u/123/jo or a.com/users/4/jo",
            "fanfiction.net/u/[user] or a.com/users/[user]",
        ),
        ("Hi u/XemSelf. Xe taught xemself.", "Hi u/[user]. Xe taught xemself."),
        ("u/Moth_9 left. Bye, moth\\_9!", "u/[user] left. Bye, [user]!"),
        ("@jo@example.social and Jo#1234", "@[email] and [user]"),
        ("Mail jo.doe+x@mail.example.co.uk.", "Mail [email]."),
        ("mailto:jo%40example.org, zoë\\_1@example.org", "mailto:[email], [email]"),
        ("jo [at] example [dot] org or jo at example dot com", "[email] or [email]"),
    ],
)
def test_whole_names_and_addresses_go(text, masked):
    assert mask_text(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Latin@s and tod@s met @ 5, or @5:30, for 2@3.50 each.",
        "See r/lgbt, menu/food, you/yours, thank u/ bye, and https://example.org/a/b?c=d.",
        "I looked at it. The dot is at home, 100% of the time, *really*, at www.tumblr.com.",
        "Look at the dot com bubble u_u, mañu/mañus, r/Miami_U_Ohio, youtube.com/watch?v=a&to=de.",
        "[xe hurt xemself](https://example.org/story) is issue #1234.",
    ],
)
def test_ordinary_text_stays(text):
    assert mask_text(text) == text


def test_a_sentence_that_links_to_a_profile_and_a_name_that_is_a_word_stay():
    text = "[xe hurt xemself](/u/moth), and moth hurt mothself"
    assert mask_text(text) == "[xe hurt xemself](/u/[user]), and moth hurt mothself"


@pytest.mark.parametrize("cell", ["u_jo", "U/jo", "/u/jo", "user/jo", "reddit.com/user/jo"])
def test_a_profile_in_the_subreddit_cell_is_masked(cell):
    assert (mask_subreddit(cell), mask_subreddit("user_research")) == ("u_[user]", "user_research")


@pytest.mark.parametrize(
    "make",
    [
        lambda n: "u/name_1 thanked name_1 " * n,
        lambda n: " ".join(f"u/name_{at}" for at in range(n)),
        lambda n: "jo@" + "a.u/@" * n,
        lambda n: f"[a]: u/{'b' * 5 * n} {'[c][a] ' * n}",
    ],
    ids=["one name", "many names", "no spaces", "links to a long name"],
)
def test_masking_takes_time_in_proportion_to_the_text(make):
    short, long = (
        min(timeit.repeat(partial(mask, make(n)), mask.cache_clear, time.process_time, 3, 1))
        for n in (500, 8000)
    )
    assert long < 64 * max(short, 0.016)  # 16 times as long if linear, and 256 if quadratic


PIECES = ["u/qq,", "/u/q ", "u/q\\_qqqqqqq.", " @qq ", " q@q.qq ", " u%2F**qq** ", " ", "🦊", "."]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join), st.data())
def test_masking_moves_any_span_along_and_back(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    masked = mask(text)
    span = masked.span(Span(start, end))
    token, back = masked.text[slice(*span)], masked.original_span(span)
    assert 0 <= span.start < span.end <= len(masked.text)
    assert (token, back) == (text[start:end], (start, end)) or "[" in token
    assert back.start <= start < end <= back.end
    assert "q" not in masked.text
    assert mask_text(masked.text) == masked.text


@given(st.lists(st.sampled_from([*"uU/_ x.@#=?", "1234", "to", "[at]", " at ", " dot ", "com"])))
def test_the_quick_look_for_names_misses_none(parts):
    text = "".join(parts) + "name"
    forms = masking._ACCOUNTS | {masking._EMAIL: masking._EMAIL_HINTS}
    assert (mask_text(text) != text) == any(form.search(text) for form in forms)


def content(path):
    if path.suffix == ".parquet":
        return str(pq.read_table(path).to_pylist())
    if path.suffix == ".xlsx":
        return str(list(openpyxl.load_workbook(path).active.values))
    if path.suffix == ".spacy":
        return str([(one.key, one.text, one.words) for one in actions.read_documents(path)])
    if path.suffix == ".sqlite":
        return path.read_bytes().decode(errors="replace")
    text = path.read_text(encoding="utf-8")
    return text + str([base64.b64decode(one) for one in re.findall(r"base64,([\w+/=]+)", text)])


@pytest.fixture
def study(project):
    actions.mine(project, CASES / "safety" / "masking.jsonl")
    link = {
        "id": "https://reddit.com/user/SECRET12/comments/a",
        "body": "Ask @SECRETself, xemself.",
    }
    scheme = actions.get_scheme(project, "neopronoun")
    actions.save_scheme(project, replace(scheme, guidelines="As u/SECRET10 says, SECRET11@a.org."))
    for match_id in mine_posts(project, link):
        for name in ("SECRET13@lab.example.org", "Bo"):
            actions.label(project, match_id, "use", annotator=name)
    actions.add_person(project, "@SECRET14", "xe/xem")
    for post in {match.post for match in actions.list_matches(project)}:
        (text,) = annotating.add_chain_texts(project, f"So: {post.text}")
        editor = annotating.edit_chains(project, text.id, annotator="Bo")
        editor.link("xemself", "So")
        editor.finish()
    return project


def test_no_output_holds_a_name(study, tmp_path):
    (out := tmp_path / "out").mkdir()
    for form in writable():
        options = ExportOptions(
            form.name,
            annotator="Bo" if form.holds == "labels" else None,
            annotator_labels=form.holds == "gold",
            people=True,
        )
        actions.export(study, out / f"{form.name}{form.suffix}", options)
    actions.rehydrate(out / "ids.ids.jsonl", CASES / "safety" / "masking.jsonl", out / "filled.csv")
    actions.plot_types(study, out / "types.svg")
    files = [path for path in out.rglob("*") if path.is_file()]
    assert len(files) > 2 * len(writable())
    assert [path.name for path in files if "secret" in content(path).lower()] == []

    rows = json_lines((out / "jsonl.jsonl").read_text(encoding="utf-8"))
    assert len(rows) == actions.count_matches(study)
    assert all(row["text"][row["start"] : row["end"]] == row["token"] for row in rows)
    assert {row["token"].lower() for row in rows} == {"xe", "xemself", MASK}
    assert rows[0]["labels"] == {"Annotator 1": "use", "Bo": "use"}
    documents = json_lines((out / "e2e.jsonlines").read_text(encoding="utf-8"))
    assert len({one["doc_key"] for one in documents}) == len(documents) == 9
    for one in documents:
        words = [word for sentence in one["sentences"] for word in sentence]
        assert [words[first] for first, _ in one["clusters"][0]] == ["So", "xemself"]


def test_a_span_in_a_masked_text_comes_home(project, tmp_path):
    text = "[Jo](/u/Jo) and jo@example.org say that xemself and zo are fine."
    mine_posts(project, text)
    start = mask_text(text).index("zo")
    row = {"text": mask_text(text), "label": [[start, start + 2, "use"]]}
    (tmp_path / "Bo.jsonl").write_text(json.dumps(row))
    actions.import_files(project, tmp_path / "Bo.jsonl")
    assert [(m.token, m.post.text) for m in actions.list_matches(project)][1] == ("zo", text)


def test_an_accounts_private_files_are_passed_over(project, tmp_path):
    folder = CASES / "safety" / "account-export"
    for name, given_paths in (("a", folder), ("b", sorted(folder.iterdir()))):
        result = actions.mine(tmp_path / name, given_paths)
        assert (result.matches, [path.name for path in result.files]) == (2, ["comments.csv"])
        assert "private messages and drafts: drafts.csv, messages.csv" in result.summary
    (renamed := tmp_path / "data.csv").write_bytes((folder / "messages.csv").read_bytes())
    with pytest.raises(actions.StudioError, match="private messages"):
        actions.mine(project, renamed, actions.Query(columns=actions.Columns(("body",))))
    real = "id,title,body,kind,created,spoiler,nsfw,subreddit\nd,Hi,bunself,self,,False,False,a\n"
    renamed.write_text(real)
    with pytest.raises(actions.StudioError, match="drafts"):
        actions.mine(project, renamed)
    inbox = {"kind": "t4", "data": {"dest": "a", "subject": "b", "was_comment": False, "body": "c"}}
    (tmp_path / "inbox.json").write_text(json.dumps({"data": {"children": [inbox]}}))
    with pytest.raises(actions.StudioError, match="private messages"):
        actions.mine(project, tmp_path / "inbox.json")
