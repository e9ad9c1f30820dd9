import gzip
import json
import logging
import subprocess
import sys
from dataclasses import replace

import pytest
import udapi
from hypothesis import given
from hypothesis import strategies as st
from in_process import json_here, run_here
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from helpers import DATA, chain_texts, marked, needs_data, write_documents
from pronoun_studio import actions
from pronoun_studio.actions import Document, ExportOptions, ImportOptions, Phrase, import_files
from pronoun_studio.domain.documents import in_order
from pronoun_studio.domain.records import Span
from pronoun_studio.english.heads import head_of
from pronoun_studio.formats.chains import brackets, conll, conllu
from pronoun_studio.formats.conversion_warnings import Losses
from pronoun_studio.runtime.errors import InputError

CONLL = """#begin document (tale); part 001
tale 1 0 Sam NNP * (1|(2)
tale 1 1 's POS * -
tale 1 2 cat NN * 1)
tale 1 3 left VBD * -

tale 1 0 # SYM * -
tale 1 1 Xe PRP * (2)
#end document
"""


def row(number, word, head="0", relation="root", notes="_", tag="X"):
    return "\t".join((number, word, word.lower(), "X", tag, "_", head, relation, "_", notes))


CONLLU = "\n".join(
    (
        "# newdoc id = one",
        "# global.Entity = eid-etype-head",
        row("1", "Sam", "4", "nsubj", "Entity=(e2-person-1(e1-person-1)"),
        row("2", "and", "3", "cc"),
        row("3", "Kit", "1", "conj", "SpaceAfter=No|Entity=e2)"),
        row("4", "left"),
        "",
        row("1-2", "Xe's", "_", "_"),
        row("1", "Xe", "2", "nsubj", "Entity=(e1-person-1)", "PRP"),
        row("2", "'s"),
        row("2.1", "_", "_", "_", "Entity=(e2-person-1)"),
        "",
        "# newdoc id = two",
        row("1", "Hello"),
    )
)


SUFFIXES = (".conll", ".conllu", ".jsonlines", ".spacy")


def content(document):
    return document.key, document.sentences, in_order(document.chains)


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return actions.read_documents(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", CONLL),
        (
            "no-extension",
            CONLL.replace(" ", "\t")
            .replace("#begin\tdocument\t", "#begin document ")
            .replace("#end\t", "#end "),
        ),
        ("a.v4_gold_conll", "\ufeff" + CONLL.replace("\n", "\r\n")),
        ("a.conll.gz", gzip.compress(CONLL.encode())),
    ],
)
def test_conll(tmp_path, name, content):
    (document,) = read(tmp_path, name, content)
    assert document.key == "tale_1"
    assert document.sentences == (("Sam", "'s", "cat", "left"), ("#", "Xe"))
    assert chain_texts(document) == [["Sam's cat"], ["Sam", "Xe"]]
    assert document.syntax[5].tag == "PRP"


def test_two_columns_with_stars_and_no_pipes(tmp_path):
    content = "#begin document x\nKit\t(2(1)\n#\t-\ndog\t2)\nshe\t(1*)\n#end document x\n"
    (document,) = read(tmp_path, "a.conll", content)
    assert document.words == ("Kit", "#", "dog", "she")
    assert document.chains == (((0, 2),), ((0, 0), (3, 3)))


def test_conllu(tmp_path):
    one, two = read(tmp_path, "a.conllu", CONLLU)
    assert (one.key, one.text) == ("one", "Sam and Kit left Xe's")
    assert chain_texts(one) == [["Sam and Kit"], ["Sam", "Xe"]]
    assert one.syntax[4].subject_of == (5,)
    assert set(one.entity_types.values()) == {"person"}
    assert (two.words, two.chains) == (("Hello",), ())
    assert one.words[head_of(one, actions.Phrase(0, 2))] == "and"
    assert one.bare().chains is one.bare().syntax is None


def test_heads_without_syntax():
    document = marked(
        "d", "[1 the old man of the sea ] [2 Kit 's ] [3 Sam and Kit ] [4 a dog that barks ]"
    )
    heads = [document.words[head_of(document, chain[0])] for chain in document.chains]
    assert heads == ["man", "Kit", "and", "dog"]


def test_json_lines_keep_text_and_tokens_as_given(tmp_path):
    content = (
        '{"id": 7, "text": " a &amp;\\r\\nb "}\n\n'
        '{"sentences": [["New York", "won"]], "clusters": [[[0, 0]]], "text": "New York  won"}\n'
    )
    plain, split = read(tmp_path, "a.jsonl", content)
    assert (plain.key, plain.text, plain.sentences) == ("7", " a &amp;\r\nb ", None)
    assert (split.key, split.text, split.spans[1]) == ("a_3", "New York  won", (10, 13))


PIECES = {
    "sentences": [["[CLS]", "Sam", "##my", "left", "[SEP]"], ["[CLS]", "X", "##e", "[SEP]"]],
    "subtoken_map": [0, 0, 0, 1, 1, 1, 2, 2, 2],
    "sentence_map": [0, 0, 0, 0, 1, 1, 1, 1, 2],
    "clusters": [[[1, 2], [6, 7]]],
}


@pytest.mark.parametrize(
    ("record", "sentences"),
    [
        (PIECES, "Sammy left/Xe"),
        (PIECES | {"tokens": ["Sämmy", "left", "Xe"]}, "Sämmy left/Xe"),
        ({"tokens": ["Sam", "left", "xe"], "clusters": [[[0, 0], [2, 2]]]}, "Sam left xe"),
    ],
)
def test_the_json_of_other_resolvers_is_read_in_words(tmp_path, record, sentences):
    for name, content in (("a.jsonl", json.dumps(record)), ("a", json.dumps([record], indent=1))):
        (document,) = read(tmp_path, name, content)
        assert "/".join(map(" ".join, document.sentences)) == sentences
        assert document.chains == (((0, 0), (2, 2)),)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", json.dumps(PIECES | {"subtoken_map": [0]}), "line 1: .* each word piece"),
        ("a.jsonl", json.dumps(PIECES | {"clusters": [[[4, 5]]]}), "line 1: .* holds no word"),
        ("a.conll", CONLL.replace("1)\n", "-\n"), "line 2: a mention of chain 1 begins and never"),
        ("a.conll", CONLL.replace("(1|", ""), "line 4: a mention of chain 1 ends that never"),
        ("a.conll", CONLL.replace("#end document\n", ""), "line 1: .* cut off"),
        ("a.conll", CONLL.replace("* (2)", "* two"), "line 8: “two” is not in the notation"),
        ("a.conll.gz", gzip.compress(CONLL.encode() * 50)[:-30], "is cut off"),
        ("a.conllu", row("1", "Hi") + "\n2\tthere\n", "line 2: a CoNLL-U row"),
        ("a.conllu", row("1", "Hi", "9"), "line 1: the sentence has no word 9"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2: not JSON"),
        ("a.jsonl", '{"body": "a"}', "needs “text”"),
        ("a.jsonl", '{"sentences": ["a b"]}', "lists of words"),
        ("a.jsonl", '{"sentences": [["a"]], "clusters": [[[0, 1]]]}', "past the last word"),
        ("a.jsonl", '{"sentences": [["a"]], "clusters": [0, 1]}', "lists of mentions"),
        ("a.spacy", b"\x78\x9c and no more", "not a whole spaCy DocBin"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0", "is not text"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)


@needs_data
@pytest.mark.parametrize(
    ("folder", "documents", "words"),
    [
        ("ontogum/dev", 30, 28_119),
        ("gum/dev", 30, 28_119),
        ("litbank", 100, 210_532),
        ("gicoref", 46, 29_638),
        ("winobias/conll", 1584, 22_647),
    ],
)
def test_real_corpora(folder, documents, words):
    found = actions.read_chains(DATA / folder)
    assert (len(found), sum(len(document.words) for document in found)) == (documents, words)


def test_gold_chains_live_in_a_project(tmp_path):
    project, source = tmp_path / "p.pronouns", tmp_path / "a.conllu"
    source.write_text(CONLLU)
    counts = {"added": 2, "replaced": 0, "unchanged": 0}
    assert json_here("import", project, source).items() >= counts.items()
    assert json_here("import", project, source)["unchanged"] == 2
    for kept, original in zip(*map(actions.read_chains, (project, source)), strict=True):
        assert content(kept) == content(original)
        assert kept.syntax == original.syntax

    other = write_documents(tmp_path / "b.jsonl", marked("new", "Hi"), marked("two", "[1 Bye ]"))
    assert "--replace" in run_here("import", project, other, code=1).stderr
    assert len(actions.read_chains(project)) == 2
    assert json_here("import", project, other, "--replace")["replaced"] == 1


def test_a_failed_import_makes_no_project(tmp_path):
    (tmp_path / "a.txt").write_text("No chains here.")
    assert (
        "no chains"
        in run_here("import", tmp_path / "p.pronouns", tmp_path / "a.txt", code=1).stderr
    )
    assert not (tmp_path / "p.pronouns").exists()


@needs_data
@pytest.mark.parametrize(
    "sample",
    [
        "ontogum/dev/GUM_bio_byron.conllu",
        "ontogum/three-column-example.conll",
        "gum/dev/GUM_vlog_radiology.conllu",
        "litbank/1023_bleak_house_brat.conll",
        "gicoref/gicoref-sample.conll",
        "winobias/conll/test_type1_anti_stereotype.v4_auto_conll",
    ],
)
def test_real_files_come_back_out_of_every_format(project, tmp_path, sample):
    """benchmarks/formats.py does the same for the whole corpora."""
    documents = actions.read_chains(DATA / sample)[:5]
    actions.import_chains(project, documents)
    for suffix in SUFFIXES:
        path = actions.export(project, tmp_path / f"out{suffix}").path
        back = actions.read_chains(path)
        assert sorted(map(content, back)) == sorted(map(content, documents))
        assert import_files(project, path).chains.unchanged == len(documents)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_awkward_documents_come_back_and_score_perfectly(project, tmp_path, suffix):
    documents = [
        marked("# a (b)/c; part 2", "[1 # [2 🦊self ] ] _ ( / [1 [1 xe ] too ] [3 - ]"),
        marked("none_0", "No chains"),
        marked("tale_12", "[1 [2 they ] ] met [2 them ]"),
    ]
    actions.import_chains(project, documents)
    result = actions.export(project, tmp_path / f"out{suffix}")
    assert list(map(content, actions.read_chains(result.path))) == list(map(content, documents))
    assert ("1 span in two chains" in str(result.warnings)) == (suffix != ".spacy")
    scored = actions.score(documents[:2], actions.read_chains(result.path, predicted=True)[:2])
    assert scored.scores.conll_f1 == 1


mentions = st.tuples(st.integers(0, 5), st.integers(0, 5)).map(lambda ends: Phrase(*sorted(ends)))


@given(st.lists(st.lists(mentions, min_size=1, max_size=4), max_size=12))
def test_brackets_hold_any_mention_or_say_that_they_do_not(chains):
    document = Document.from_sentences("d", ["abc", "def"], in_order(chains))
    for module in (conll, conllu):
        losses = Losses()
        lines = list(module.write([document], losses))
        ((_, back),) = module.parse(enumerate(lines, 1), "d", Losses())
        lost = sum(map(len, document.chains)) - sum(map(len, back.chains))
        assert lost == losses.counts[brackets.CROSSING]
        assert in_order(back.chains) == in_order(brackets.writable_chains(document, Losses()))


def test_udapi_reads_corefud_with_and_without_syntax(project, tmp_path, caplog):
    with_syntax = read(tmp_path, "a.conllu", CONLLU)
    without = marked("a/b", "[1 [2 Sam ] 's dog ] left / [2 Xe ] said [3 hi / there ]")
    actions.import_chains(project, [*with_syntax, without])
    result = actions.export(project, tmp_path / "out.conllu")
    with caplog.at_level(logging.WARNING):
        document = udapi.Document(str(result.path), strict=True)
        entities = document.coref_entities
    assert not caplog.records
    assert [[" ".join(w.form for w in m.words) for m in e.mentions] for e in entities] == [
        ["Sam 's dog"],
        ["Sam", "Xe"],
        ["hi there"],
        ["Sam and Kit"],
        ["Sam", "Xe"],
    ]
    assert (entities[0].mentions[0].head.form, entities[3].etype) == ("dog", "person")
    assert entities[4].mentions[0].head.parent.form == "left"
    assert [warning[:35] for warning in result.warnings] == [
        "Guessed the head of 2 mentions from",
        "Joined the sentences around 1 menti",
        "The file is not valid UD: it has 2 ",
    ]
    assert actions.read_chains(result.path)[0].syntax is None


def test_what_a_project_cannot_hold_is_reported(project, tmp_path):
    lines = (
        "# global.Entity = eid-etype-head-other",
        row("1", "Sam", notes="Entity=(e1[1/2]-person-1)(e2-person-1)|SplitAnte=e2<e1,e3<e1"),
        row("1.1", "_", "_", "_", "Entity=(e2-person-1)"),
        row("2", "and"),
        row("3", "Kit", notes="Entity=(e1[2/2]-person-1)"),
    )
    (tmp_path / "a.conllu").write_text("\n".join(lines))
    said = "\n".join(import_files(project, tmp_path / "a.conllu").warnings)
    for fact in (
        "first part of 1 discontinuous mention. See: a.conllu, line 5",
        "1 mention with no words",
        "2 split antecedents",
        "1 span in two chains",
    ):
        assert fact in said


def test_the_header_says_which_field_names_the_chain(tmp_path):
    lines = (
        "# global.Entity = entity-GRP-identity",
        row("1", "Sam", notes="Entity=(person-1-Sam)"),
        row("2", "Kit", notes="Entity=(person-2"),
        row("3", "Lee", notes="Entity=person-2)"),
    )
    (document,) = read(tmp_path, "a.conllu", "\n".join(lines))
    assert chain_texts(document) == [["Sam"], ["Kit Lee"]]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_spacing_names_and_other_marks_are_kept_or_reported(project, tmp_path, suffix):
    spans = (Span(1, 9), Span(11, 13), Span(15, 25))
    words = (("New York",), ("It", "u/somebody"))
    document = Document("d", " New York\n\nIt  u/somebody\n", words, spans, ((Phrase(2, 2),),))
    actions.import_chains(project, [replace(document, non_referential=(Phrase(1, 1),))])
    result = actions.export(project, tmp_path / f"out{suffix}")
    (back,) = actions.read_chains(result.path)
    is_whole = suffix in (".jsonlines", ".spacy")
    assert chain_texts(back) == [["u/[user]"]]
    assert (back.text == " New York\n\nIt  u/[user]\n") == bool(back.non_referential) == is_whole
    assert ("non-referential" in str(result.warnings)) != is_whole
    assert (
        ("Respelt" in str(result.warnings)) == (back.words[0] == "New_York") == (suffix == ".conll")
    )


def test_docbin_is_what_spacys_coreference_component_uses(project, tmp_path):
    doc = Doc(Vocab(), ["Sam", "\n", "xe", "left"], [False, False, True, False])
    doc.spans["coref_clusters_1"], doc.spans["sc"] = [doc[:1], doc[2:3]], [doc[3:]]
    DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    assert "1 span group" in import_files(project, tmp_path / "a.spacy").warnings[0]
    actions.import_chains(project, read(tmp_path, "a.conllu", CONLLU))
    path = actions.export(project, tmp_path / "b.spacy").path
    first, parsed, _ = DocBin().from_disk(path).get_docs(Vocab())
    assert [(span.text, span.start) for span in first.spans["coref_clusters_1"]] == [
        ("Sam", 0),
        ("xe", 2),
    ]
    assert (parsed[0].dep_, parsed[0].head.text, parsed[4].tag_) == ("nsubj", "left", "PRP")


def test_a_windows_process_leaves_spacy_to_a_child(project, tmp_path):
    actions.import_chains(project, [marked("d", "[1 Xe ] left")])
    path = actions.export(project, tmp_path / "a.spacy").path
    script = (
        "import sys, PySide6; from pronoun_studio import actions;"
        "print(actions.read_chains(sys.argv[1])[0].words, 'spacy' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert output.strip() == "('Xe', 'left') False"


def test_a_named_annotators_chains_stand_apart_from_the_gold(project, tmp_path):
    actions.import_chains(project, [marked("d", "[1 Sam ] 's cat saw [1 xem ]")])
    theirs = write_documents(tmp_path / "a.jsonl", marked("d", "[1 Sam's cat ] saw [1 xem ]"))
    assert import_files(project, theirs, ImportOptions(annotator="Kit")).chains.added == 1
    assert import_files(project, theirs, ImportOptions(annotator="kit")).chains.unchanged == 1
    for name, first in ((None, "Sam"), ("kit", "Sam's cat")):
        path = actions.export(project, tmp_path / "a.conll", ExportOptions(annotator=name)).path
        assert chain_texts(actions.read_chains(path)[0]) == [[first, "xem"]]
