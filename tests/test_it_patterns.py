"""Distrib's patterns and counts, and the files that they come from."""

import gzip
import math

import pytest
from in_process import run_here

from helpers import DATA, needs_data, write_posts
from pronoun_studio import actions
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.it_labels import all_labels, find_its, it_spans
from pronoun_studio.domain.records import Span
from pronoun_studio.english.it_patterns import Fillers, Pattern, features, patterns, stem
from pronoun_studio.english.sentences import nine_tokens, split_sentences
from pronoun_studio.formats.corpora.qa_it import read_qa_it
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import unreported
from pronoun_studio.tasks.it.counts import Index, NgramFiles

ADVANCE, HOLLYWOOD = (Pattern(("make",), ("in", word)) for word in ("advance", "Hollywood"))


def test_the_patterns_are_those_of_the_slides():
    (words,) = split_sentences("He said here Thursday that it is unnecessary to continue.")
    assert list(map(str, patterns(words, 5))) == [
        "said here Thursday that _",
        "here Thursday that _ is",
        "Thursday that _ is unnecessary",
        "that _ is unnecessary to",
        "_ is unnecessary to continue",
        "here Thursday that _",
        "Thursday that _ is",
        "that _ is unnecessary",
        "_ is unnecessary to",
    ]


def test_a_pattern_stays_inside_its_sentence_and_a_flag_says_so():
    found = patterns(["It", "is", "late", "."], 0)
    assert [str(one) for one in found if one] == ["_ is late."]
    values = features([one and Fillers((60, 0, 0, 0, 0)) for one in found])
    assert values[:6] == [1, 0, 0, 0, 0, 0]
    assert values[-6:] == [0, math.log(100), *[math.log(40)] * 4]


@pytest.mark.parametrize(
    ("word", "expected"),
    [("Making", "make"), ("1990s", "#"), ("was", "be"), ("’s", "be"), ("n't", "not"), ("s", "s")],
)
def test_words_are_lower_cased_and_stemmed(word, expected):
    assert stem(word) == expected


def test_counts_from_web_1t_files(tmp_path):
    (folder := tmp_path / "data" / "4gms").mkdir(parents=True)
    lines = (
        "make it in advance\t400\nMaking IT in advance\t42\nmake them in advance\t449\n"
        "make <UNK> in advance\t50\nmake me in advance\t41\nmake plans in advance\t900\n"
        "make <S> in advance\t77\nmake it in Hollywood\t3421\nmake it in time\t9000\n"
    )
    (folder / "4gm-0000.gz").write_bytes(gzip.compress(lines.encode()))
    (folder / "4gm.idx").write_text("4gm-0000.gz\tmake it in advance\n")
    found = NgramFiles(tmp_path).fillers([ADVANCE, HOLLYWOOD], unreported)
    assert found[ADVANCE].counts == (442, 449, 41, 50, 900)
    assert found[HOLLYWOOD] == Fillers((3421, 0, 0, 0, 0), (("it", 3421),))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("make it in advance\t4\nmake it\tmany\n", "line 2"),
        ("make it in Hollywood\t3 421\n", "line 1"),
        ("make it\t4\n", "no 4-grams"),
    ],
)
def test_other_files_are_not_taken_for_counts(tmp_path, content, message):
    (path := tmp_path / "counts.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        NgramFiles(path).fillers([ADVANCE], unreported)


def test_an_index_counts_what_the_corpus_holds(tmp_path):
    posts = write_posts(
        tmp_path / "posts.jsonl",
        "Make it in advance. She makes them in advance! I make quiche in advance.",
        "We make plans in advance, and make plans in advance again. What we make. In advance.",
        "Making it in Hollywood is hard.",
    )
    again = tmp_path / "again.jsonl"
    again.write_bytes(posts.read_bytes())
    result = run_here("it-index", tmp_path / "index", posts, again)
    assert (result.stdout.endswith("from 3 posts.\n"), result.stderr) == (True, "")
    found = Index(tmp_path / "index").fillers([ADVANCE, HOLLYWOOD], unreported)
    assert found[ADVANCE].counts == (1, 1, 0, 1, 2)
    assert found[HOLLYWOOD].counts == (1, 0, 0, 0, 0)

    before = posts.read_bytes()
    assert "is no index" in run_here("it-index", posts, again, code=1).stderr
    assert posts.read_bytes() == before
    with pytest.raises(InputError, match=r"is no index\. Build one with `it-index`"):
        Index(posts)


def test_the_quick_split_is_a_treebanks():
    assert list(split_sentences("It isn’t 5:30... I can't.\n\n🦊self's here")) == [
        ["It", "is", "n’t", "5:30", "..."],
        ["I", "ca", "n't", "."],
        ["🦊self", "'s", "here"],
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("He said here Thursday that it is unnecessary to continue now.", "said … continue"),
        ("The kettle is new. 🦊 Sadly it's broken. Buy one.", "🦊 … broken."),
        ("it", "it"),
    ],
)
def test_nine_tokens_stay_in_the_sentence(text, shown):
    start = text.index(" it") + 1 if " it" in text else 0
    words = text[slice(*nine_tokens(text, Span(start, start + 2)))].split()
    assert " … ".join(dict.fromkeys([words[0], words[-1]])) == shown


def test_the_trade_and_compounds_are_no_pronouns():
    for text, places in {
        "The IT desk has it, do-it-yourself": [4],
        "I LOVE IT": [2],
        "Our UK IT desk says I LOVE IT": [],
    }.items():
        document = Document.from_sentences("", split_sentences(text))
        assert find_its(document) == places
        assert len(list(it_spans(text))) == len(places)


def test_a_row_of_qa_it(tmp_path):
    row = "Forum\tPets\t<20\t3\tis [[it]] wet ? >>>>> [[It]] 's dry . Try [[it]]\t1,4,3\n"
    (path := tmp_path / "qa.tsv").write_text(row)
    (text,) = read_qa_it(path)
    assert [len(sentence) for sentence in text.document.sentences] == [4, 4, 2]
    assert text.labels == {1: "pleonastic", 9: "clausal"}
    path.write_text(row + row.replace("1,4,3", "1,2"))
    with pytest.raises(InputError, match=r"qa\.tsv, line 2: 3 of"):
        read_qa_it(path)


@needs_data
def test_the_public_corpora_give_their_labels():
    models = actions.Models()
    labels = all_labels(actions.read_it_gold(models, DATA / "qa-it"))
    assert [labels.count(one) for one in ("pleonastic", "nominal", "clausal")] == [300, 1348, 517]
    (text,) = actions.read_it_gold(models, DATA / "gum" / "dev" / "GUM_court_loan.conllu")
    assert set(text.labels.values()) >= {"nominal", "pleonastic"}
    assert {text.document.words[place].lower() for place in text.labels} == {"it"}
    with pytest.raises(InputError, match="singletons"):
        actions.read_it_gold(models, next((DATA / "ontogum" / "dev").iterdir()))
