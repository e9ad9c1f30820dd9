import random
from collections import Counter

import numpy as np
import pytest

from helpers import CASES, mine_posts, run, run_json
from pronoun_studio import actions
from pronoun_studio.domain.labels import Rating
from pronoun_studio.metrics.reliability import measure
from pronoun_studio.runtime.errors import InputError

TASK = "neopronoun"


def ratings(**labels):
    return [
        Rating(str(item), name, label)
        for name, row in labels.items()
        for item, label in enumerate(row)
        if label != "."
    ]


def plain_kappa(pairs):
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    chance = sum(first[label] * second[label] for label in first) / len(pairs) ** 2
    return (sum(a == b for a, b in pairs) / len(pairs) - chance) / (1 - chance)


def test_alpha_on_krippendorffs_own_example():
    report = measure(
        ratings(A="123321412...", B="1233224125.3", C=".3332342251.", D="12332441251.")
    )
    assert report.krippendorff_alpha.value == pytest.approx(0.743, abs=5e-4)
    assert report.krippendorff_alpha.n == 11


def test_ac1_stays_high_where_skew_sinks_kappa():
    report = actions.table_agreement(CASES / "agreement" / "skewed.csv")
    chance = 2 * (39 / 40) * (1 / 40)
    assert report.raw_agreement.value == 0.95
    assert report.gwet_ac1.value == pytest.approx((0.95 - chance) / (1 - chance))
    assert measure(ratings(A="PP", B="PP"), ["P", "N"]).gwet_ac1.value == 1


def test_undefined_figures_give_their_reason():
    assert "one label" in measure(ratings(A="PP", B="PP")).pairs[0].cohen_kappa.reason
    assert "every annotator" in measure(ratings(A="PN.", B="PN.", C="..P")).fleiss_kappa.reason
    newcomer = measure(ratings(A="PN", B="PN", C="P."))
    assert "everyone labelled have only one label" in newcomer.fleiss_kappa.reason
    assert "two annotators" in measure([]).krippendorff_alpha.reason
    assert measure(ratings(A="PP", B="PP")).raw_agreement.value == 1


def test_labels_confusion_and_history():
    report = measure(ratings(A="PPNNP", B="PNNNP"), ["P", "N", "unused"])
    pair = report.pairs[0]
    assert pair.confusion(report.labels) == [[2, 1, 0], [0, 2, 0], [0, 0, 0]]
    assert pair.cells["P", "N"] == ["1"]
    assert [(one.count, one.specific) for one in report.by_label] == [(5, 0.8), (5, 0.8), (0, None)]
    pairs = list(zip("PPNNP", "PNNNP", strict=True))
    assert dict(pair.history) == pytest.approx({n: plain_kappa(pairs[:n]) for n in range(2, 6)})


def crowd(annotators=50, items=40):
    """Simulated annotators, of whom the last is careless."""
    chance = random.Random(0)
    return [
        Rating(str(item), f"Sim {number:02}", label)
        for number in range(annotators)
        for item, truth in enumerate("PNM" * (items // 3))
        for label in [chance.choice("PNM") if number == 49 or chance.random() < 0.1 else truth]
    ]


def test_a_large_team_gets_a_short_report_that_names_who_agrees_least(tmp_path):
    rows = "".join(f"{','.join(rating)}\n" for rating in crowd())
    (table := tmp_path / "t.csv").write_text(f"item,annotator,label\n{rows}")
    text = run("agreement", table).stdout
    assert "Of 1,225 pairs, the 10 with the lowest κ" in text
    assert text.count("Cohen’s κ") == text.count(" & Sim 49") == 10
    assert text.split("Colleagues")[1].split()[:2] == ["Sim", "49"]
    table.write_text("item,annotator,label\n" + rows[: rows.index("0,Sim 06")])
    assert run("agreement", table, "--all-pairs").stdout.count("Cohen’s κ") == 15


def test_the_interval_is_that_of_resampling_items_one_by_one():
    chance = random.Random(1)
    first = chance.choices("PNM", k=150)
    second = [label if chance.random() < 0.7 else chance.choice("PNM") for label in first]
    pairs = list(zip(first, second, strict=True))
    slow = [plain_kappa(chance.choices(pairs, k=150)) for _ in range(2000)]
    interval = measure(ratings(A=first, B=second)).pairs[0].cohen_kappa.interval
    assert interval == pytest.approx(np.percentile(slow, [2.5, 97.5]), abs=0.02)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a,b\n1,2\n", "shares no label.*--columns"),
        ("id,b\n1,2\n", "columns are: id, b"),
        ("item,annotator,label\n1,A,P\n1,A,N\n", "line 3.*both"),
        ("item,annotator,label\n1,A,P\n1,B,p\n", "line 3.*Spell"),
        ("item,annotator,label\n,A,P\n", "line 2"),
        ("item,annotator,label\n1,A,P,x\n", "line 2"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, table, message):
    (tmp_path / "t.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        actions.table_agreement(tmp_path / "t.csv")


@pytest.fixture
def disputed(project):
    (match,) = mine_posts(project, "bunself")
    actions.label(project, match, "use", annotator="A")
    actions.label(project, match, "mention", annotator="B")
    return match


def cells(project, *arguments):
    return {pair.name: list(pair.cells) for pair in actions.agreement(project, *arguments).pairs}


def test_a_blind_change_of_mind_counts(project, disputed):
    actions.label(project, disputed, "use", annotator="B")
    assert cells(project) == {"A|B": [("use", "use")]}


def test_labels_after_seeing_anothers_move_gold_but_not_kappa(project, disputed):
    actions.add_annotator(project, "C")
    for name in "BC":
        assert actions.review(project, disputed, viewer=name.lower()).work.keys() == {"A", "B"}
        actions.label(project, disputed, "use", annotator=name)
    assert cells(project) == {"A|B": [("use", "mention")]}
    assert actions.standing(project, TASK).gold[disputed].basis == "unanimous"
    for _ in range(2):
        actions.undo(project, annotator="B")
    assert cells(project) == {"A|B": [("use", "mention")]}


def test_labels_after_adjudication_stay_out_of_kappa(project, disputed):
    actions.adjudicate(project, disputed, "use", adjudicator="Lead")
    actions.label(project, disputed, "use", annotator="B")
    assert cells(project) == {"A|B": [("use", "mention")]}
    assert [annotator.name for annotator in actions.list_annotators(project)] == ["A", "B"]


def test_undo_does_not_overwrite_a_colleagues_later_verdict(project, disputed):
    actions.adjudicate(project, disputed, "use", adjudicator="A")
    actions.adjudicate(project, disputed, "mention", adjudicator="B")
    with pytest.raises(InputError, match="someone else"):
        actions.undo(project, annotator="A")
    assert actions.standing(project, TASK).gold[disputed].label.label == "mention"


def test_bulk_labels_stay_out_of_kappa(project):
    first, second = mine_posts(project, "a bunself", "b bunself")
    actions.label(project, first, "use", annotator="A")
    actions.label_type(project, first, "use", annotator="A")
    for match in (first, second):
        actions.label(project, match, "use", annotator="B")
    assert actions.agreement(project).pairs[0].n == 1


def test_kind_and_case_have_their_own_agreement_and_their_own_disputes(project):
    first, second = mine_posts(project, "a bunself", "b bunself")
    actions.label(project, first, "use", annotator="A", kind="neo", case="reflexive")
    actions.label(project, first, "use", annotator="B", kind="nounself")
    actions.label(project, second, "use", annotator="A", case="reflexive")
    actions.label(project, second, "use", annotator="B", kind="nounself", case="reflexive")
    assert cells(project, TASK, "kind") == {"A|B": [("neo", "nounself")]}
    assert cells(project, TASK, "case") == {"A|B": [("reflexive", "reflexive")]}
    found = actions.standing(project, TASK)
    assert found.disputed == [first]
    assert str(found.gold[second].label) == "use · nounself · reflexive"


def test_the_it_labels_collapse_to_referential_or_not(project):
    (match,) = mine_posts(project, "it", finders=("it",))
    actions.label(project, match, "clausal", annotator="A")
    actions.label(project, match, "pleonastic", annotator="B")
    assert cells(project, "it", "collapsed") == {"A|B": [("non-referential", "non-referential")]}


@pytest.mark.parametrize("shape", ["long", "wide"])
def test_na_is_refused_until_it_is_called_a_gap_or_a_label(tmp_path, shape):
    path = CASES / "safety" / "long-with-NA.csv"
    if shape == "wide":
        rows = "1,use,use\n2,mention,mention\n3,use,NA\n4,mention,NA\n5,use,use\n"
        (path := tmp_path / "wide.csv").write_text(f"item,Ana,Ben\n{rows}")
    assert "“NA” may be a gap or a label" in run("agreement", path, code=1).stderr
    for option, expected in (("--missing", (3, 1)), ("--not-missing", (5, 0.41))):
        pair = run_json("agreement", path, option, "NA")["pairs"]["Ana|Ben"]
        assert (pair["n"], round(pair["cohen_kappa"], 2)) == expected
    with pytest.raises(InputError, match="both a gap and a label"):
        actions.table_agreement(path, missing=["NA"], not_missing=["na"])


def test_ac1_takes_prevalence_from_all_items():
    """The values are irrCAC's. The first table is Krippendorff's, which Gwet also works through."""
    report = measure(
        ratings(A="123321412...", B="1233224125.3", C=".3332342251.", D="12332441251.")
    )
    assert (report.gwet_ac1.value, report.gwet_ac1.n) == (pytest.approx(0.77544, abs=5e-6), 11)
    report = measure(ratings(A="PPNPPPPP..", B="PNNP....PN", C="P........."))
    assert report.pairs[0].gwet_ac1.value == pytest.approx(0.6, abs=5e-6)


@pytest.mark.parametrize(
    "twin", ["Ａｎａ", "An\u200ba", "\u202aAna\u202c", "Ana\ufe0f", "Ana\u3164"]
)
def test_names_that_look_alike_are_one_annotator(project, tmp_path, twin):
    first, second = mine_posts(project, "a bunself", "a foxself")
    actions.label(project, first, "use", annotator=twin)
    actions.label(project, second, "use", annotator="Ana")
    rows = f"{first},Ana,use\n{second},{twin},use\n{first},Bo,use\n{second},Bo,use\u200b\n"
    (table := tmp_path / "t.csv").write_text(f"item,annotator,label\n{rows}", encoding="utf-8")
    report = actions.table_agreement(table)
    assert (report.annotators, report.labels, report.pairs[0].n) == (["Ana", "Bo"], ["use"], 2)
    assert actions.import_files(project, table).labels.unchanged == 2
    assert [one.name for one in actions.list_annotators(project)] == ["Ana", "Bo"]


def test_names_that_look_different_stay_apart_and_whole(project):
    names = ["Ana2", "Ana²", "👩\u200d🔬"]
    assert [actions.add_annotator(project, name).name for name in names] == names


def test_two_columns_of_one_annotator_are_refused(tmp_path):
    (table := tmp_path / "t.csv").write_text("item,Ana,Ana,Bo\n1,P,N,P\n")
    with pytest.raises(InputError, match="two columns for Ana"):
        actions.table_agreement(table)
