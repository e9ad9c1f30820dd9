"""The detectors of non-referential “it”."""

from importlib.util import find_spec
from itertools import product

import numpy as np
import pytest
from in_process import run_here

from helpers import CASES, DATA, json_lines, mine_posts, needs_data, write_posts
from pronoun_studio import actions
from pronoun_studio.metrics.detection import Detection
from pronoun_studio.models import maxent
from pronoun_studio.models.passages import passages
from pronoun_studio.runtime.errors import InputError, ModelError

needs_parser = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs en_core_web_sm")

THINGS = ("kettle", "bike", "lamp", "phone", "sofa", "clock")
TASKS = ("swim here", "find work", "say no", "wake early", "park here", "save money")


def labels(models, text, detector="encoder"):
    return [one.label for one in actions.detect_it(models, text, detector)[0].its]


@pytest.fixture
def labelled(project):
    """Half nominal and half pleonastic, in 24 posts."""
    posts = [
        f"I bought a {thing} and it {how}." for thing, how in product(THINGS, ("broke", "works"))
    ]
    posts += [f"Here it is {how} to {task}." for task, how in product(TASKS, ("difficult", "easy"))]
    mine_posts(project, *posts, finders=("it",))
    for match in list(actions.list_matches(project)):
        name = "nominal" if "bought" in match.post.text else "pleonastic"
        actions.label(project, match.id, name, annotator="A")
    return project


def test_the_command_gives_spans_in_the_text_as_given(encoder_folder, tmp_path):
    text = "🦊 I bought a kettle and it leaks.  It’s hard to say no to the IT desk."
    path = write_posts(tmp_path / "in.jsonl", {"text": text}, {"text": "None here."}, {"text": ""})
    first, *rest = json_lines(run_here("it", path, "--json").stdout)
    assert first["text"] == text
    found = [(text[span["start"] : span["end"]], span["label"]) for span in first["spans"]]
    assert found == [("it", "nominal"), ("It", "pleonastic")]
    assert sum(first["spans"][0]["probabilities"].values()) == pytest.approx(1, abs=0.001)
    assert [document["spans"] for document in rest] == [[], []]


def test_the_default_knows_all_three_labels(models):
    text = "She quit her job and moved abroad. Why did she do it? It is clear that nobody knows."
    assert labels(models, text) == ["clausal", "pleonastic"]


def test_the_default_keeps_its_floor_on_sentences_of_our_own(models):
    lines = (CASES / "it-sentences.tsv").read_text(encoding="utf-8").splitlines()[1:]
    gold, texts = np.array([line.split("\t") for line in lines]).T
    said = np.array(
        [it.label for text in actions.detect_it(models, texts.tolist()) for it in text.its]
    )
    assert np.mean((gold == "nominal") == (said == "nominal")) >= 0.9
    assert np.mean(gold == said) >= 0.85


@needs_data
def test_the_default_holds_on_formal_prose_that_it_never_saw(models):
    paths = [
        *(DATA / "gum" / "dev").glob("GUM_speech_*"),
        *(DATA / "gum" / "dev").glob("GUM_news_*"),
    ]
    texts = [text for path in paths for text in actions.read_it_gold(models, path)]
    found = actions.detect_it(models, [text.document for text in texts])
    pairs = [
        (text.labels[one.word] == "nominal", one.label == "nominal")
        for text, verdicts in zip(texts, found, strict=True)
        for one in verdicts.its
        if one.word in text.labels
    ]
    assert len(pairs) > 15
    assert np.mean([gold == said for gold, said in pairs]) >= 0.8


def test_analysis_marks_it_and_spares_the_weather_from_a_stated_set(models):
    knowledge = actions.knowledge_of(people=[actions.read_statement("Ash=it/its")])
    text = "Ash said that it lost its coat. It is important to stay warm."
    (analysis,) = models.analyse(text, "delex", knowledge=knowledge)
    assert [one.label for one in analysis.its] == ["nominal", "pleonastic"]
    replaced = analysis.resolutions["delex"].replaced
    assert [one.word in replaced for one in analysis.its] == [True, False]


@needs_parser
@pytest.mark.parametrize(
    ("text", "ll", "minipl"),
    [
        ("It is important to eat your greens.", True, True),
        ("It's unlikely that they will come.", True, True),
        ("It is believed that the tomb was robbed.", True, True),
        ("It seems that we won.", True, True),
        ("They found it difficult to sleep.", True, True),
        ("It is time to go home.", True, True),
        ("It is rude to stare.", False, True),
        ("It was raining all day.", False, True),
        ("It is six o'clock.", False, True),
        ("You should take it easy.", False, True),
        ("It is important.", False, False),
        ("It is a good book, if you like whales.", False, False),
        ("I put it on the table to dry.", False, False),
    ],
)
def test_the_rules(text, ll, minipl, parsing_models):
    said = [labels(parsing_models, text, one) == ["non-referential"] for one in ("ll", "minipl")]
    assert said == [ll, minipl]


@pytest.fixture(scope="module")
def parsing_models():
    return actions.Models()


def test_without_the_parser_the_rules_say_how_to_get_it(encoder_folder, labelled, monkeypatch):
    monkeypatch.setenv("PRONOUN_STUDIO_PARSER", str(labelled.path.parent))
    models = actions.Models()
    with pytest.raises(ModelError, match="spacy download en_core_web_sm"):
        labels(models, "It rains.", "ll")
    table = actions.compare_it_detectors(models, actions.read_it_gold(models, labelled)[::6])
    accuracy = table.to_frame().set_index("detector").accuracy
    assert list(accuracy[accuracy.isna()].index) == ["LL", "MiniPL", "Combo, masked model"]
    assert accuracy["Encoder (default)"] == 1


def test_the_masked_model_gives_the_slides_contrast(models):
    def share_of_them(place):
        text = f"You can make it in {place}."
        why = actions.explain_it(models, text, (13, 15))
        (fillers,) = (f for pattern, f in why.patterns if str(pattern) == f"make _ in {place}")
        return fillers.counts[1] / fillers.counts[0]

    assert share_of_them("advance") > 3 * share_of_them("Hollywood")
    assert labels(models, "Now it is necessary to continue.", "distrib") == ["non-referential"]


def test_distrib_learns_from_an_index_and_refuses_other_weights(labelled, tmp_path):
    corpus = [
        f"I bought a {thing} and they broke. We sold a {thing} and they work." for thing in THINGS
    ]
    corpus += [f"It is difficult to {task}. It is easy to {task}." for task in TASKS]
    actions.build_it_index(
        index := tmp_path / "index", str(write_posts(tmp_path / "c.jsonl", *corpus))
    )
    models = actions.Models(actions.ModelOptions(counts=index))
    with pytest.raises(ModelError, match="it-train"):
        labels(models, "It is easy to swim here.", "distrib")
    actions.train_it(models, actions.read_it_gold(models, labelled), tmp_path / "out", "distrib")
    trained = actions.Models(actions.ModelOptions(counts=index, heads=tmp_path / "out"))
    text = "Now it is easy to save money. She found a lamp and it broke."
    assert labels(trained, text, "distrib") == ["non-referential", "referential"]


def test_a_head_trained_on_a_projects_gold_is_used(models, labelled, tmp_path):
    texts = actions.read_it_gold(models, labelled)
    swap = {"nominal": "clausal", "pleonastic": "nominal"}
    odd = [
        actions.LabelledIts(t.document, {at: swap[x] for at, x in t.labels.items()}) for t in texts
    ]
    with pytest.raises(InputError, match="at least 20 texts"):
        actions.train_it(models, odd[:5], tmp_path / "out")
    actions.train_it(models, odd, tmp_path / "out")
    with actions.Models(actions.ModelOptions(heads=tmp_path / "out")) as own:
        assert labels(own, "I bought a desk and it broke.") == ["clausal"]


def test_a_replay_learns_in_both_orders(models, labelled, tmp_path):
    curves = actions.replay_labels(models, actions.read_it_gold(models, labelled), seeds=1)
    assert (list(curves.labels), curves.runs) == ([0, 10], 5)
    assert all(curves.mean(order)[1] > curves.mean(order)[0] for order in ("random", "uncertain"))
    means = curves.to_frame().query("order == 'random'").groupby("labels").accuracy.mean()
    assert list(means) == pytest.approx(curves.mean("random"))
    actions.plot_replay(curves, tmp_path / "curves.svg")
    assert "Least sure first" in (tmp_path / "curves.svg").read_text()


def test_the_scores_of_a_worked_example():
    scores = Detection.of([True] * 4 + [False] * 6, np.array([0.95] * 3 + [0.05] * 5 + [0.95] * 2))
    assert scores.measures == pytest.approx(
        {"precision": 3 / 5, "recall": 3 / 4, "f1": 2 / 3, "accuracy": 0.7}
    )
    assert scores.calibration_error == pytest.approx((0.35 + 0.15) / 2)
    assert Detection.of([False], np.zeros(1)).measures["precision"] is None


def test_maximum_entropy_equals_scikit_learns():
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng(1)
    vectors, answers = random.normal(size=(200, 5)), random.integers(3, size=200)
    with_bias = np.hstack([vectors, np.ones((200, 1))])
    theirs = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8).fit(with_bias, answers)
    assert maxent.fit(vectors, answers, 3, 2.0) == pytest.approx(theirs.coef_.T, abs=0.002)


def test_folds_keep_a_text_whole():
    groups = np.array([f"row {number // 3}" for number in range(60)])
    held = list(maxent.folds(groups.tolist()))
    assert (sum(held) == 1).all()
    assert not any(set(groups[out]) & set(groups[~out]) for out in held)


def test_passages_cut_across_sentences_and_join_where_they_touch():
    sentences = tuple(tuple(map(str, range(start, start + 10))) for start in range(0, 40, 10))
    first, second = passages(sentences, [8, 12, 38], before=3, after=2)
    assert first.sentences == (("5", "6", "7", "8", "9"), ("10", "11", "12", "13", "14"))
    assert (first.places, second.places, len(second.sentences[0])) == ((3, 7), (3,), 5)
