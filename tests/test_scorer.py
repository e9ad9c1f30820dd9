import csv
import json
from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_process import json_here, run_here

from helpers import DATA, marked, needs_data, write_documents
from pronoun_studio import actions
from pronoun_studio.domain.documents import in_order
from pronoun_studio.metrics.coreference import METRICS, LinkRate, link_rate, score_chains
from pronoun_studio.metrics.differences import Comparison
from pronoun_studio.runtime.errors import InputError

partitions = st.dictionaries(st.integers(0, 12), st.integers(0, 4)).map(
    lambda entity_of: [
        [m for m in entity_of if entity_of[m] == chain] for chain in set(entity_of.values())
    ]
)


CASES = Path(__file__).parent / "cases" / "scorer"


def recorded(name):
    """Another scorer's counts, by document and metric. The folder's README says whose."""
    _, *rows = (line.split("\t") for line in (CASES / name).read_text().splitlines())
    return {(document, metric): tuple(map(float, counts)) for document, metric, *counts in rows}


@pytest.fixture(scope="module")
def cases():
    return [actions.read_chains(CASES / f"{side}.conll") for side in ("key", "response")]


@pytest.mark.parametrize(
    ("name", "singletons", "rows"), [("official.tsv", True, 75), ("lea.tsv", False, 24)]
)
def test_our_cases_get_the_counts_that_other_scorers_print(cases, name, singletons, rows):
    scores = {"all": actions.score(*cases, singletons=singletons).scores}
    for key, response in zip(*cases, strict=True):
        result = actions.score([key], [response], singletons=singletons)
        scores[key.key.removesuffix("_0")] = result.scores
    assert len(recorded(name)) == rows
    for (document, metric), counts in recorded(name).items():
        assert astuple(scores[document][metric]) == pytest.approx(counts), (document, metric)


def test_a_document_with_thousands_of_chains_is_aligned_as_its_parts_are(cases):
    key, response = (
        [
            [(copy, document.key, phrase) for phrase in chain]
            for copy in range(20)
            for document in side
            for chain in document.chains or ()
        ]
        for side in cases
    )
    wanted = [20 * count for count in recorded("official.tsv")["all", "ceafe"]]
    assert astuple(score_chains(key, response)["ceafe"]) == pytest.approx(wanted)


@needs_data
def test_every_case_of_the_official_scorer():
    folder = DATA / "scorer-cases"
    with (folder / "expected.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 108
    for row in rows:
        key, response = (actions.read_chains(folder / row[side]) for side in ("key", "response"))
        tally = actions.score(key, response).scores[row["metric"]]
        wanted = (float(row["recall"]), float(row["precision"]))
        assert (tally.recall, tally.precision) == pytest.approx(wanted, abs=1e-6), row


def test_a_worked_example():
    scores = score_chains(["abc", "defg"], ["ab", "cd", "fghi"])
    recall_and_precision = {
        "muc": (2 / 5, 2 / 5),
        "bcub": ((4 / 3 + 1 / 3 + 1 / 4 + 4 / 4) / 7, (4 / 2 + 1 / 2 + 1 / 2 + 4 / 4) / 8),
        "ceafe": ((4 / 5 + 4 / 8) / 2, (4 / 5 + 4 / 8) / 3),
        "lea": ((3 * 1 / 3 + 4 * 1 / 6) / 7, (2 * 1 + 4 * 1 / 6) / 8),
    }
    for name, wanted in recall_and_precision.items():
        assert (scores[name].recall, scores[name].precision) == pytest.approx(wanted)
    assert scores.conll_f1 == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)


def test_lea_credits_a_singleton_only_if_it_stays_alone():
    assert score_chains(["a", "b", "c"], ["a", "bc"])["lea"].recall == pytest.approx(1 / 3)


@given(partitions, partitions)
def test_swapping_sides_swaps_precision_and_recall(key, response):
    forward, backward = score_chains(key, response), score_chains(response, key)
    for name in METRICS:
        assert forward[name].recall == pytest.approx(backward[name].precision)
        assert 0 <= forward[name].f1 <= 1 + 1e-9


def test_the_command_pairs_documents_across_formats_and_word_splits(tmp_path):
    key = tmp_path / "key.conll"
    key.write_text(
        "#begin document (a); part 000\nMary-Jo\t(1)\nhurt\t-\nxemself\t(1)\n#end document\n"
        "#begin document (b); part 000\nKit\t(1)\nsaw\t-\nit\t(1)\n#end document\n"
    )
    answers = marked("other", "Hi"), marked("a_0", "[1 Mary - Jo ] hurt [1 xemself ]")
    response = write_documents(tmp_path / "response.jsonl", *answers)
    result = run_here("score", key, response)
    assert "response lacks 1 document" in result.stderr
    assert "key lacks 1 document" in result.stderr
    scores = json_here("score", key, response)
    assert scores["lea"] == pytest.approx({"precision": 1, "recall": 0.5, "f1": 2 / 3})
    assert scores["conll_f1"] == pytest.approx(2 / 3)


def test_different_texts_are_not_scored():
    with pytest.raises(InputError, match="another text"):
        actions.score([marked("a", "[1 Sam ] left")], [marked("a", "[1 Kit ] came home")])


def test_singletons_can_be_left_out():
    key, response = marked("a", "[1 a ] [1 b ] [2 c ]"), marked("a", "[1 a ] [1 b ] c")
    assert actions.score([key], [response]).scores.conll_f1 < 1
    assert actions.score([key], [response], singletons=False).scores.conll_f1 == 1


def test_link_rate_needs_a_noun_phrase():
    key = marked("d", "[1 Sam ] [1 xe ] [1 xem ] [1 xyr ] [2 he ] [2 him ]")
    response = marked("d", "[1 Sam ] [1 xe ] [2 xem ] [2 xyr ] [3 he ] [3 him ]")
    assert link_rate(key.chains, response.chains, range(1, 6), range(1, 6)) == LinkRate(1, 3)
    assert LinkRate().rate is None


def compared(left, right):
    one, other = marked("d", left), marked("d", right)
    pronouns = {(at, at) for at, word in enumerate(one.words) if word[0] == "x"}
    sides = actions.Side("surface", one.chains), actions.Side("delex", other.chains)
    result = Comparison(one, *sides, pronouns)
    return [difference.words for difference in result.differences], result.numbers


def test_differences_in_words():
    words, _ = compared("[1 Sam ] [1 xe ] xem", "[1 Sam ] [1 xe ] [1 xem ]")
    assert words == ["xem: linked to Sam by delex, unlinked by surface"]
    words, _ = compared("Sam [1 xe ] [1 xem ]", "[1 Sam ] [1 xe ] [1 xem ]")
    assert words[1] == "xe: linked to Sam by delex, linked only to xem by surface"
    words, _ = compared("[1 Sam ] next door [1 xe ]", "[1 Sam next door ] [1 xe ]")
    assert words == ["Sam: that span by surface, “Sam next door” by delex"]
    name = "the tall neighbour from the second floor"
    words, _ = compared(f"[1 {name} ] flat [1 xe ]", f"[1 {name} flat ] [1 xe ]")
    assert words == [f"{name}: that span by surface, “{name} flat” by delex"]
    words, _ = compared(
        "[1 Sam ] [2 Kit ] [1 Sam ] [2 Kit ] [1 xe ]", "[1 Sam ] [2 Kit ] [1 Sam ] [2 Kit ] [2 xe ]"
    )
    assert words == ["xe: linked to Sam by surface, linked to Kit by delex"]


@given(partitions, partitions)
def test_panes_agree_only_if_their_chains_are_the_same(left, right):
    document = marked("d", " ".join("abcdefghijklm"))
    chains = [
        in_order([[actions.Phrase(m, m) for m in chain] for chain in side if chain[1:]])
        for side in (left, right)
    ]
    for other in (chains[1], chains[0], in_order([sum(chains[0], ())])):
        result = Comparison(document, actions.Side("a", chains[0]), actions.Side("b", other))
        assert (not result.differences) == (chains[0] == other)


def test_a_line_with_gold_and_predictions_is_read_for_its_role(tmp_path):
    line = marked("d", "[1 a ] [1 b ] c d").as_dict() | {"predicted_clusters": [[[2, 2], [3, 3]]]}
    (tmp_path / "both.jsonl").write_text(json.dumps(line))
    assert json_here("score", tmp_path / "both.jsonl", tmp_path / "both.jsonl")["conll_f1"] == 0
    assert actions.read_chains(tmp_path / "both.jsonl")[0].chains == (((0, 0), (1, 1)),)


def test_chains_carry_over_to_other_pronouns_but_not_to_other_words():
    gold = marked("d", "[1 Sam ] says [1 she ] walks home")
    assert actions.chains_for(marked("d", "Sam says they walk home"), [gold]) == gold.chains
    assert actions.chains_for(marked("d", "Rain says nobody walks home"), [gold]) is None
    assert actions.score([gold], [marked("d", "[1 _ ] _ [1 _ ] _ _")]).warnings


def test_a_person_keeps_one_number_in_both_panes():
    _, (left, right) = compared(
        "[1 Sam ] [2 xe ] [2 xem ] [2 xyr ] [1 Sam ]", "[1 Sam ] [1 xe ] [1 xem ] [1 xyr ] [1 Sam ]"
    )
    assert (left[0, 0], left[1, 1], right[0, 0], right[1, 1]) == (1, 2, 1, 1)


def test_unnamed_documents_pair_up_by_their_words_and_another_text_is_refused():
    texts = ("[1 Sam ] said [1 xe ] left", "Then [1 Al ] hurt [1 zirself ] badly")
    key = [marked(f"key {n}", text) for n, text in enumerate(texts)]
    response = [marked(f"answer {n}", text) for n, text in enumerate(reversed(texts))]
    assert actions.score(key, response).scores["muc"].as_dict()["f1"] == 1
    with pytest.raises(InputError, match="another text"):
        actions.score(key[:1], [marked("other", "[1 Bananas ] are [1 very ] yellow")])


def test_a_corpus_with_several_training_files_is_not_read_whole(tmp_path):
    for name in ("train-1", "train-2", "test"):
        (tmp_path / f"{name}.conll").touch()
    with pytest.raises(InputError, match="several parts"):
        actions.find_splits(tmp_path)
