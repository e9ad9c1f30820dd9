import json
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from helpers import label_of, mine_posts, tokens
from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.actions.sets import sets_of_matches
from pronoun_studio.domain import text as text_rules
from pronoun_studio.domain.records import Match, Post, Span
from pronoun_studio.domain.text import normalise, storable
from pronoun_studio.formats.fields import Columns, layout_of
from pronoun_studio.formats.json_values import picked
from pronoun_studio.formats.streams import CHUNK
from pronoun_studio.mining import passages
from pronoun_studio.mining.prefilter import Prefilter
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.pronouns.membership import read_declaration
from pronoun_studio.pronouns.sets import PronounSet, shipped_index, shipped_sets
from pronoun_studio.tasks.query import Query


def find(text, *finders):
    return [match.token for match in Query(finders).searcher(Lexicon()).find(Post.create("", text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("caféself, 猫self and Ωselves", ["caféself", "猫self", "Ωselves"]),
        ("cafe\u0301self", ["cafe\u0301self"]),
        ("🏳️‍⚧️self 🇳🇿self 7️⃣self 🔥🦊self", ["🏳️‍⚧️self", "🇳🇿self", "7️⃣self", "🔥🦊self"]),
        ("proud of😂myself and ❤️myself", []),
        ("_moonself_ and bunself's", ["moonself", "bunself"]),
        ("0.5self, 7/7self, 0/0s/0self, 1/3/1/3self", ["0.5self", "7self", "0self", "1/3self"]),
        ("selfish, bunselfie, self-care, non-self, my selves", []),
        ("[bunself](https://a.example/catself) www.dogself.example", ["bunself"]),
        ("u/bunself r/starself /u/a\\_catself catself@example.org", []),
        ("example.com/a/catself and catself.com", []),
        ("(https://a.example/x_(y)/catself) bunself", ["bunself"]),
        ("a literal\\nmyself and\\nbunself and\\nself", ["bunself"]),
        ("I said so.xemself did too", ["xemself"]),
    ],
)
def test_reflexives(text, expected):
    assert find(text, "reflexives") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Xe lost xyr keys, so I gave xem mine.", ["Xe", "xyr", "xem"]),
        ("Get 'em, 5 per day, Smith & Co, e.g. vi, a star, cos I've had it", []),
        ("Ey said that I could thank em.", ["Ey", "em"]),
        ("Per fed perself at the co-op.", ["Per", "perself"]),
        ("Xe paid 5 per hour.", ["Xe"]),
        ("The fae stole it. Je ne sais quoi.", []),
        ("CALL ME XE OR XEM", ["XE", "XEM"]),
        ("My pronouns are nyx/nyxs. Pronouns: who/whom, they/them", ["nyx/nyxs"]),
        ("An Intel XE card from AE", []),
        ("I use xe/xem or ey / em/ eir.", ["xe/xem", "ey / em/ eir"]),
        ("she/xe, she/they, and/or, him/herself, 0/0", ["she/xe"]),
        ("cinne/cinns/cinnself and 🐸/🐸self", ["cinne/cinns/cinnself", "🐸/🐸self"]),
        ("a third is 1/3, not 3self", []),
        ("https://a.example/xe/xem and a marathon, a tele-thon", []),
        ("xe/xim, she/fae, ey/they, ve/vim", ["xe/xim", "she/fae", "ey/they", "ve/vim"]),
        ("23/agender/xe/xem/UK and John/ey/em", ["xe/xem", "ey/em"]),
        ("I've/they've, she/co-author, it/star, fae/fairies, subject/object pronouns", []),
        ("pronouns: she/moth; zo/zom pronouns; pronouns: he/etc", ["she/moth", "zo/zom"]),
        ("Pronouns: she/her/kit/kits. Kit is here.", ["she/her/kit/kits", "Kit"]),
        ("My pronouns are he/him and pup/pups/zo/zom", ["pup/pups/zo/zom"]),
        ("Pronouns: she/her/girl. The Jaguar XE/XF is fast.", []),
        ("moth/moth's/mothself", ["moth/moth's/mothself"]),
        ("Moth took moths lamp by mothself. A moth came.", ["Moth", "moths"]),
        ("she/moth, said mothself", ["she/moth"]),
        ("Be true to your trueself. Say hi, he told hiself. It is 2 for 2self.", []),
        ("Xey told xim that zey left.", ["Xey", "xim", "zey"]),
        ("Xie bought a xim. Gen Xers ate ze butter at Xe Services.", []),
        ("Xe lost xis keys, so XE said.", ["Xe", "xis", "XE"]),
        ("I use ey/em, so ask em, e said. Go get 'em.", ["ey/em", "em"]),
    ],
)
def test_known(text, expected):
    assert find(text, "known") == expected


def test_a_sign_holds_only_nearby():
    filler = " And so on." * 30
    assert find(f"I use ey/em.{filler} Ask em.{filler} Get em.", "known") == ["ey/em", "em"]
    assert find("I use ey/em.\n\nNice\n\nGet em", "known") == ["ey/em"]
    story = f"By mothself.{filler} Moth left.{filler} I saw moth.{filler * 2} Moth is a word."
    assert find(story, "known") == ["Moth", "moth"]


def test_a_sign_does_not_hold_in_the_next_comment_of_a_cell(project):
    mine_posts(project, {"title": "Hi", "comments": ["Get em", "I use ey/em. Ask em", "Get em"]})
    assert [(m.token, m.span.start) for m in actions.list_matches(project)] == [
        ("ey/em", 18),
        ("em", 29),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("she/they, it/its, He/Him/His, xe/xem", ["she/they", "it/its", "He/Him/His", "xe/xem"]),
        ("If he/she asks for any/all help, tell him/her that it/they can", []),
        ("Al (he/she), any/all pronouns, I use it/they now", ["he/she", "any/all", "it/they"]),
        ("Xe did it xemself, see example.com/she/her", []),
    ],
)
def test_declarations(text, expected):
    assert find(text, "declarations") == expected


def test_only_the_declaration_of_a_flair_is_kept(project):
    flairs = ["Quillon, 24/UK/she/they", "she/they", "any/all &amp; tired", "cat/cats"]
    posts = [{"body": "Hello", "author_flair_text": flair} for flair in flairs]
    assert not mine_posts(project, *posts, {"body": "Hello", "author_flair_text": "xe/xem"})
    mine_posts(project, *posts, finders=("declarations",))
    kept = [(match.post.source_id, match.post.text) for match in actions.list_matches(project)]
    assert kept == [("p0", "she/they"), ("p1", "she/they"), ("p2", "any/all")]
    assert b"Quillon" not in project.path.read_bytes()


def test_a_declaration_is_one_match():
    text = "xe/xem/xemself and they/them/themself"
    assert find(text, "reflexives") == ["xemself", "themself"]
    assert find(text, "reflexives", "known") == ["xe/xem/xemself", "themself"]
    assert find(text, "reflexives", "known", "declarations") == text.split(" and ")


@pytest.mark.parametrize("way", ["mining", "merging"])
def test_a_declaration_takes_over_the_labels_of_its_parts(project, tmp_path, way):
    text = "I use xe/xim and bun/bunself."
    mine_posts(project, text, finders=("reflexives",))
    (post,) = project.corpus.posts()
    project.add_matches([Match.create(post, "neopronoun", Span(6, 8), "known")])
    for match_id, label in zip(old := actions.match_ids(project), ("use", "mention"), strict=True):
        actions.label(project, match_id, label, annotator="A")
    if way == "mining":
        mine_posts(project, text)
    else:
        with actions.create_project(tmp_path / "other.pronouns") as other:
            mine_posts(other, text)
        team.merge(project, other.path)
    labels = {m.token: label_of(project, m.id, "A") for m in actions.list_matches(project)}
    assert labels == {"xe/xim": "mention", "bun/bunself": "use"}
    assert actions.get_match(project, old[0]).token == "bun/bunself"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She/Fae", ["she/her", "fae/faer"]),
        ("xe/xim", ["xe/xim"]),
        ("he/they/ze/hir/any", ["he/him", "they/them", "ze/hir"]),
        ("she/sun/suns", ["she/her", "sun/sunself"]),
        ("1/3self", []),
    ],
)
def test_the_sets_of_a_declaration(text, expected):
    assert [one.short for one in read_declaration(text, shipped_index()).sets] == expected


def test_a_form_belongs_to_one_set(project):
    posts = ("e/em: ask em", "Ey said so. Ask em", "Ze lost hir keys", "Moth, by mothself", "xim")
    ids = mine_posts(project, *posts, "tomyself", "It is", finders=("reflexives", "known", "it"))
    sets = sets_of_matches(project)
    assert [s.short for match_id in ids for s in sets.get(match_id, ())] == [
        *("e/em", "e/em", "ey/em", "ey/em", "ze/hir", "ze/hir"),
        *("moth/mothself", "moth/mothself", "xe/xem"),
    ]
    assert tokens(project)[-2:] == ["tomyself", "It"]
    assert actions.match_ids_of_set(project, actions.read_set("ey/em")) == list(ids[2:4])
    assert not actions.match_ids_of_set(project, actions.read_set("ze/zir"))


def test_it_is_the_pronoun_alone():
    text = "It's its own do-it-yourself IT kit, see a.example.com/it, isn't it?"
    assert find(text, "it") == ["It", "it"]
    assert find("I LOVE IT", "it") == ["IT"]


def test_a_span_that_two_finders_find_is_one_match():
    assert find("Xe saw xemself", "reflexives", "known") == ["Xe", "xemself"]


LINK_PIECES = [*"a./@#( ", "](", "WWW.", "http://", "r/", "a.com", "a.İo", "a.uk", "a@a", "redd.it"]


@given(st.lists(st.sampled_from(LINK_PIECES), max_size=5).map("".join))
def test_the_quick_look_for_links_hides_none(text):
    assert text_rules.link_spans(text) == [one.span() for one in text_rules._LINK.finditer(text)]


OWN_SETS = (
    PronounSet("žé", "žém", "žér", "žérs", "žémself"),
    PronounSet("🌙", "🌙", "🌙s", "🌙s", "🌙self", "emojiself"),
)
FINDER = Query().searcher(Lexicon(sets=(*shipped_sets(), *OWN_SETS)))
PREFILTER = Prefilter(FINDER, lambda lines: range(len(lines)))
DECLARED = Query(("declarations",)).searcher(FINDER.lexicon)
SEARCHES = [(FINDER, PREFILTER), (DECLARED, Prefilter(DECLARED, lambda lines: []))]
WORDS = sorted({form for one in (*shipped_sets(), *OWN_SETS) for form in one.forms})
PIECES = st.one_of(
    st.sampled_from(["she/", "/they", "it/", "any/", "all", "moth", "zo/zom", "xim", " pronouns"]),
    st.sampled_from(
        [*WORDS, "my", "self", "SELVES", "Xe", "ŽÉ", " is", " said", "pronouns: ", "x", "e", "lf"]
    ),
    st.sampled_from([*" /\n\t'’\".-_;\\é0", " / ", "❤️", "\u200b", "\ufeff", "\ufe0f", "\ud83d"]),
    st.sampled_from(
        ["&amp;", "&gt;", "&#120;", "&#x65;", "&#32;", "&#39;", "&sol;", "&eacute;", "&amp;#x200B;"]
    ),
)
SPELLINGS = (
    json.dumps,
    lambda value: json.dumps(value, ensure_ascii=False),
    lambda value: (
        json.dumps(value).replace("/", "\\/").replace("&", "\\u0026").replace("'", "\\u0027")
    ),
    lambda value: json.dumps(value).replace("x", "\\u0078").replace("s", "\\u0073"),
)


@given(st.lists(PIECES, max_size=7).map("".join), st.sampled_from(SPELLINGS))
@example("said🦊/she", json.dumps)
def test_the_byte_scan_picks_every_line_that_has_a_match(text, spell):
    line = spell({"body": text}).encode(errors="backslashreplace")
    post = replace(Post.create("", normalise(text)), flair=text)
    for searcher, prefilter in SEARCHES:
        hits = prefilter(b'{"a":1}\n' + line + b'\n{"a":1}\n')
        assert all(8 <= at <= 8 + len(line) for at in hits)
        assert hits or not searcher.find(post)


WHOLE, AROUND = (Query(("known", "declarations")).searcher(FINDER.lexicon) for _ in range(2))
FILLER = st.sampled_from([" so" * 15 + " ", "-" * 45, " a /" * 12, "https://a.example/"])


@given(st.lists(PIECES | FILLER, max_size=25).map("".join))
def test_looking_only_around_candidates_finds_what_reading_all_does(text):
    post = Post.create("", normalise(text))
    with patch.object(passages, "_SHORT", 10**9):
        expected = WHOLE.find(post)
    with patch.multiple(passages, _SHORT=0, _WORTH_COMPILING=0):
        assert AROUND.find(post) == expected


@given(st.lists(st.sampled_from(LINK_PIECES), max_size=9).map("".join))
def test_looking_for_links_around_spans_finds_what_reading_all_does(text):
    spans = [Span(at, end) for at in range(len(text)) for end in (at + 1, at + 4)]
    links = text_rules.link_spans(text)
    expected = [span for span in spans if not text_rules.in_link(span, links)]
    assert list(text_rules.outside_links(text, spans)) == expected


@given(
    st.lists(PIECES | st.just("\xa0"), max_size=7).map("".join), st.sampled_from([str, list, bytes])
)
def test_the_byte_scan_picks_every_row_that_has_a_match(text, kind):
    text = storable(text)
    row = {"comments": {str: text, list: repr([text]), bytes: repr(text.encode())}[kind]}
    has_match = FINDER.find(layout_of(("comments",), Columns()).post(row))
    filler = {"comments": "a" * CHUNK}
    assert row in picked([filler, row, filler], PREFILTER) or not has_match


def test_the_byte_scan_passes_over_ordinary_lines():
    record = {"is_self": True, "selftext": "I've had the prize myself, per se.", "domain": "self.a"}
    assert PREFILTER(json.dumps(record).encode() + b"\n") == []
