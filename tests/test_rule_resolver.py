"""The rule-based resolver and the clause study, on dependencies written out here."""

from dataclasses import replace

import pytest
from in_process import json_here, run_here

from helpers import DATA, chain_texts, marked, needs_data
from pronoun_studio import actions
from pronoun_studio.actions import bias
from pronoun_studio.domain.documents import Syntax, sentence_bounds
from pronoun_studio.studies.bias.clauses import INTER, INTRA, Findings
from pronoun_studio.systems.rules.resolver import resolve


def parsed(text, *analyses, key="text"):
    """Each word of a sentence's analysis is TAG/HEAD/RELATION, and a verb's has /LEMMA too."""
    document, syntax = marked(key, text), []
    for (start, end), analysis in zip(sentence_bounds(document.sentences), analyses, strict=True):
        for word, cell in zip(document.words[start:end], analysis.split(), strict=True):
            tag, head, relation, *lemma = cell.split("/")
            above = start + int(head) - 1 if int(head) else None
            syntax.append(Syntax(tag, lemma[0] if lemma else word.lower(), "", above, relation))
    return replace(document, syntax=tuple(syntax))


def two_clauses(text, lemma="see", joint="mark", relation="advcl"):
    """NAME VERB NAME JOINT PRONOUN VERB"""
    main = f"NNP/2/nsubj VBD/0/root/{lemma} NNP/2/obj"
    return parsed(text, f"{main} IN/6/{joint} PRP/6/nsubj VBD/2/{relation}")


def antecedents(document, **options):
    chosen = resolve(document, **options).antecedents
    return [document.text_of(mention.phrase) for mention in chosen.values()]


@pytest.mark.parametrize(
    ("lemma", "connective", "focus"),
    [
        ("admire", "because", "Ravi"),
        ("admire", "so", "Ken"),
        ("impress", "because", "Ken"),
        ("impress", "so", "Ravi"),
        ("hit", "although", "Ravi"),
        ("see", "because", "Ken"),
    ],
)
def test_only_the_split_mode_follows_the_verbs_focus(lemma, connective, focus):
    document = two_clauses(f"Ken {lemma} Ravi {connective} he won", lemma)
    assert antecedents(document) == ["Ken"]
    assert antecedents(document, split=True) == [focus]


def test_across_main_clauses_both_modes_take_the_subject():
    document = two_clauses("Ken hit Ravi and he won", "hit", "cc", "conj")
    assert antecedents(document) == antecedents(document, split=True) == ["Ken"]


def test_a_passive_keeps_its_focus_on_the_same_person():
    document = parsed(
        "Ravi was admired by Ken so he won",
        "NNP/3/nsubj:pass VBD/3/aux:pass VBN/0/root/admire IN/5/case NNP/3/obl:agent "
        "IN/8/mark PRP/8/nsubj VBD/3/advcl",
    )
    assert antecedents(document, split=True) == ["Ken"]


@pytest.mark.parametrize("subject", ["Mary", "John"])
@pytest.mark.parametrize("pronoun", ["he", "she", "they", "xe"])
def test_no_name_says_anything_of_gender(subject, pronoun):
    other = "John" if subject == "Mary" else "Mary"
    assert antecedents(two_clauses(f"{subject} saw {other} when {pronoun} won")) == [subject]


@pytest.mark.parametrize(("form", "meant"), [("him", "Ravi"), ("himself", "Ken")])
def test_binding_holds_for_an_understood_subject(form, meant):
    analysis = "NNP/2/nsubj VBD/0/root NNP/2/obj CC/5/cc VBD/2/conj PRP/5/obj"
    assert antecedents(parsed(f"Ken met Ravi and blamed {form}", analysis)) == [meant]


@pytest.mark.parametrize(
    ("pronoun", "meant"), [("she", "teacher"), ("it", "book"), ("they", "kids")]
)
def test_number_and_animacy_agree(pronoun, meant):
    document = parsed(
        f"teacher gave kids book / {pronoun} fell",
        "NN/2/nsubj VBD/0/root NNS/2/iobj NN/2/obj",
        "PRP/2/nsubj VBD/0/root",
    )
    assert antecedents(document) == [meant]


def test_heads_that_run_in_a_circle_do_not_hang():
    document = parsed("[1 Ken ] said [1 he ] won", "NNP/2/nsubj VBD/4/conj PRP/4/nsubj VBD/2/conj")
    assert len(Findings(document).resolved) == 1


@pytest.mark.parametrize(
    ("text", "joint", "relation", "expected"),
    [
        ("[1 Ken ] saw Ravi when [1 he ] won", "mark", "advcl", (INTRA, True)),
        ("Ken saw [1 Ravi ] when [1 he ] won", "mark", "advcl", (INTRA, False)),
        ("[1 Ken ] told Ravi that [1 he ] won", "mark", "ccomp", (INTRA, True)),
        ("[1 Ken ] saw Ravi and [1 he ] won", "cc", "conj", (INTER, True)),
        ("Ken saw [1 Ravi ] and [1 he ] won", "cc", "conj", (INTER, False)),
    ],
)
def test_where_an_antecedent_stands(text, joint, relation, expected):
    assert Findings(two_clauses(text, "see", joint, relation)).subjects == [expected]


def test_a_clause_counts_if_any_of_its_mentions_is_the_subject():
    document = parsed(
        "[1 Ken ] fed [1 his ] dog / [1 He ] left",
        "NNP/2/nsubj VBD/0/root PRP$/4/nmod:poss NN/2/obj",
        "PRP/2/nsubj VBD/0/root",
    )
    assert Findings(document).subjects == [(INTER, True)]


def test_a_subordinate_clause_of_another_main_clause_is_intersentential():
    document = parsed(
        "[1 Ken ] left and Ravi said [1 he ] cried",
        "NNP/2/nsubj VBD/0/root CC/5/cc NNP/5/nsubj VBD/2/conj PRP/7/nsubj VBD/5/ccomp",
    )
    assert Findings(document).subjects == [(INTER, True)]


def test_a_critical_sentence_needs_a_compatible_rival():
    found = Findings(two_clauses("Ken admired [1 Ravi ] because [1 he ] won", "admire"))
    (one,) = found.critical
    assert one.text == "[Ken] admired [Ravi] because [he] won"
    assert (one.unified, one.split, one.has_linked_rival) == (False, True, False)
    assert (found.resolved, found.differing) == ([(False, True)], 1)
    assert chain_texts(one.document) == [["Ravi", "he"]]

    other_set = parsed(
        "[2 She ] admired [1 Ravi ] because [1 he ] won / [2 She ] left",
        "PRP/2/nsubj VBD/0/root/admire NNP/2/obj IN/6/mark PRP/6/nsubj VBD/2/advcl",
        "PRP/2/nsubj VBD/0/root",
    )
    assert Findings(other_set).critical == []
    assert Findings(other_set).steps == {"anaphoric": 2, "subordinate": 1}


def test_plain_text_is_parsed_by_spacy_with_any_set(models):
    pytest.importorskip("en_core_web_sm")
    text = "The baker admired the pilot because qe flew at night."
    sets = [actions.read_set("qe/qem/qir/qirs/qemself")]
    for split, meant in ((False, "The baker"), (True, "the pilot")):
        (document,) = bias.resolve_by_rules(models, text, split=split, sets=sets)
        assert chain_texts(document) == [[meant, "qe"]]


@needs_data
def test_the_clause_study_writes_its_tables_and_figure(tmp_path):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    for name in ("GUM_bio_byron.conllu", "GUM_interview_cyclone.conllu"):
        (corpus / name).write_bytes((DATA / "ontogum" / "dev" / name).read_bytes())
    result = json_here("clauses", corpus, "--out", tmp_path / "out", "--figure-format", "svg")
    bio, interview, whole = result["genres"]
    assert [row["genre"] for row in result["genres"]] == ["bio", "interview", "all"]
    assert whole[INTRA]["total"] == bio[INTRA]["total"] + interview[INTRA]["total"] > 0
    assert result["steps"]["any_rival"] == len(result["critical"]) > 0
    assert result["warnings"] == []
    assert "Intrasentential" in (tmp_path / "out" / "clauses.svg").read_text()
    assert (tmp_path / "out" / "clauses.csv").read_text().count("\n") == 4


def test_a_corpus_without_chains_is_refused(tmp_path):
    (tmp_path / "plain.txt").write_text("Nobody marked this.")
    assert "has no chains" in run_here("clauses", tmp_path / "plain.txt", code=1).stderr
