"""Editing chains, their history, and what becomes gold."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from in_process import json_here, run_here

from helpers import chain_texts, json_lines, marked, mine_posts, write_documents
from pronoun_studio import actions
from pronoun_studio.actions import annotating, team
from pronoun_studio.actions.annotating.demo import add_demo_chains
from pronoun_studio.coref.predictions import ItReading, Resolution
from pronoun_studio.runtime.errors import InputError

TALE = marked("tale", "It rained , so Sam fed xyr cat . / It bit Sam , and Kit told xem off .")


@pytest.fixture
def ada(project):
    annotating.add_chain_texts(project, TALE)
    return editor(project, "Ada")


def editor(project, name, key="tale", **options):
    return annotating.edit_chains(project, key, annotator=name, **options)


def finished(project, name, *links):
    own = editor(project, name)
    for link in links:
        own.link(*link)
    own.finish()
    return own


def status(project):
    return annotating.chain_text(project, "tale").status


def test_every_edit_is_one_step_of_undo_and_redo(project, ada):
    actions.add_person(project, ["Sam Lee"], "xe/xem")
    sam, cat = ["Sam", "xyr", "Sam"], ["xyr cat", "It"]
    steps = [
        (lambda: ada.mark("Sam#1"), [["Sam"]]),
        (lambda: ada.link("xyr", 4), [["Sam", "xyr"]]),
        (lambda: ada.link_alike(4), [sam]),
        (lambda: ada.link("it#2", "cat"), [sam, ["cat", "It"]]),
        (lambda: ada.fix_span("cat", (6, 7)), [sam, cat]),
        (lambda: ada.link("xem", "Kit"), [sam, cat, ["Kit", "xem"]]),
        (lambda: ada.unlink("xem"), [sam, cat, ["Kit"], ["xem"]]),
        (lambda: ada.merge("xem", "xyr"), [[*sam, "xem"], cat, ["Kit"]]),
        (lambda: ada.attach("xem", "sam lee"), [[*sam, "xem"], cat, ["Kit"]]),
        (lambda: ada.split("Sam#2"), [["Sam", "xyr"], cat, ["Sam", "xem"], ["Kit"]]),
        (lambda: ada.remove("Kit"), [["Sam", "xyr"], cat, ["Sam", "xem"]]),
        (lambda: ada.mark_non_referential(9), [["Sam", "xyr"], ["xyr cat"], ["Sam", "xem"]]),
    ]
    annotations = [ada.annotation]
    for edit, chains in steps:
        edit()
        assert chain_texts(ada.marked) == chains
        annotations.append(ada.annotation)
    assert ada.marked.non_referential == ((9, 9),)
    entities = ada.annotation.marking.entities
    assert [(one.number, bool(one.person)) for one in entities] == [
        (1, True),
        (2, False),
        (4, False),
    ]

    with actions.open_project(project.path) as again:
        later = editor(again, "ADA")
        assert [later.undo() and later.annotation for _ in steps] == annotations[-2::-1]
        assert later.undo() is None
        assert [later.redo() and later.annotation for _ in steps] == annotations[1:]
        later.undo()
        later.mark("Kit")
        assert later.undo_and_redo() == ("Mark “Kit”", None)
    assert len(project.gold_chains.history.lineage(ada.id, "Ada")) == 3 * len(steps) + 2
    with closing(sqlite3.connect(project.path)) as raw:
        for sql in ("DELETE FROM chain_entries", "UPDATE chain_entries SET value = NULL"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                raw.execute(sql)


@pytest.mark.parametrize(
    ("edit", "arguments", "said"),
    [
        ("mark", ["fed xyr"], "cut across “xyr cat”"),
        ("mark", ["Sam"], "2 times"),
        ("mark", ["Sam#3"], "2 times"),
        ("mark", ["Sa"], "no whole words"),
        ("mark", [""], "no whole words"),
        ("mark", [(3, 99)], "the last word"),
        ("mark", [-1], "the last word"),
        ("mark", ["Kit"], "already in chain 2"),
        ("link", [(0, 1), (1, 2)], "cut across"),
        ("link", ["it#2", "xyr cat"], "already in that chain"),
        ("link", ["Kit", "xyr cat"], "two people"),
        ("merge", ["xyr cat", "Kit"], "two people"),
        ("unlink", ["Kit"], "linked to nothing"),
        ("split", ["xyr cat"], "begins its chain"),
        ("fix_span", ["Kit", "xem"], "must overlap"),
        ("remove", ["xem"], "not marked"),
        ("attach", ["Kit", "Nobody"], "nobody called"),
        ("attach", ["Kit", "Tom"], "is chain 1"),
        ("finish", [False], "not finished"),
    ],
)
def test_a_refused_edit_says_why_and_saves_nothing(project, ada, edit, arguments, said):
    ada.link("it#2", "xyr cat")
    ada.mark("Kit")
    for place, name in (("xyr cat", "Tom"), ("Kit", "Kit")):
        actions.add_person(project, [name], "it/its")
        ada.attach(place, name)
    before = ada.annotation, ada.undo_and_redo()
    with pytest.raises(InputError, match=said):
        getattr(ada, edit)(*arguments)
    assert (ada.annotation, ada.undo_and_redo()) == before


def test_a_word_of_digits_is_told_from_a_word_s_number(project):
    annotating.add_chain_texts(project, marked("tale", "In 1999 it rained"))
    with pytest.raises(InputError, match="write “1999#1”"):
        editor(project, "Ada").mark(1999)
    assert editor(project, "Ada").mark("1999#1").phrase == (1, 1)


def test_a_start_from_a_prediction_is_recorded_beside_agreement(project, ada):
    predicted = marked("", "[1 It ] rained , so Sam fed [1 xyr cat ] . / [1 It ]").chains
    its = [
        ItReading(at, {"nominal": p, "clausal": 0, "pleonastic": 1 - p})
        for at, p in ((0, 0.1), (9, 0.9))
    ]
    analysis = actions.Analysis(ada.document, (), {"delex": Resolution(predicted)}, its)
    with pytest.raises(InputError, match="by “surface”"):
        ada.start_from(analysis, "surface")
    with pytest.raises(InputError, match="by “rules”"):
        ada.start_from(analysis, "rules")
    ada.start_from(analysis, "delex")
    assert (chain_texts(ada.marked), ada.marked.non_referential) == ([["xyr cat", "It"]], ((0, 0),))
    ada.link("xyr", 4)
    ada.finish()
    finished(project, "Bo", ("xyr", 4))
    report = annotating.chain_agreement(project)
    assert report.origins == {"tale": {"Ada": "delex", "Bo": "scratch"}}
    assert report.starts("Ada", "Bo") == "1 from delex, 1 from scratch"
    assert report.caveat.startswith("1 annotation started from a model")
    assert annotating.chain_agreement(project, predicted=False).overall.conll_f1 is None

    ada.clear()
    assert (ada.marked.chains, ada.annotation.origin, ada.annotation.finished) == (
        (),
        "delex",
        False,
    )
    with pytest.raises(InputError, match="Gold chains cannot be cleared"):
        editor(project, "Bo", gold=True).clear()


def test_only_finished_and_undisputed_chains_are_gold(project, ada):
    ada.link("xyr", 4)
    assert (status(project), actions.gold_keys(project)) == ("open", [])
    assert editor(project, "Bo").marked.chains == ()
    ada.finish()
    assert status(project) == "single"
    bo = finished(project, "Bo", (4, "xyr"))
    assert status(project) == "unanimous"
    assert chain_texts(actions.read_chains(project.path, project=project)[0]) == [["Sam", "xyr"]]
    bo.mark_non_referential(0)
    assert (status(project), actions.gold_keys(project)) == ("disputed", [])
    with pytest.raises(InputError, match="no gold chains yet"):
        editor(project, "Bo", gold=True).mark("Kit")
    assert bo.counts_for_agreement


def test_edits_made_after_seeing_others_chains_stay_out_of_agreement(project, ada):
    finished(project, "Ada", ("xyr", 4))
    bo, cy = finished(project, "Bo", ("xyr", "Kit")), editor(project, "Cy")
    cy.link("xyr", 4)
    before = annotating.chain_agreement(project)
    for name in ("bo", "Cy"):
        annotating.review_chains(project, "tale", viewer=name)
    bo.remove("Kit")
    bo.link("xyr", 4)
    cy.finish()
    assert status(project) == "unanimous"
    assert annotating.chain_agreement(project) == before
    assert (list(before.pairs), before.overall.mention_f1) == ([("Ada", "Bo")], 0.5)


def test_a_large_team_is_reported_by_annotator(project):
    for number in range(6):
        project.gold_chains.save(marked("tale", "[1 Sam ] fed [1 xyr ] cat"), f"Sim {number}")
    assert len(annotating.chain_agreement(project).rows()) == 15
    project.gold_chains.save(marked("tale", "Sam fed [1 xyr ] [1 cat ]"), "Sim 6")
    report = annotating.chain_agreement(project)
    scores = [(names, row.mention_f1) for names, row in report.rows().items()]
    assert scores[:2] == [(("Sim 6",), 0.5), (("Sim 0",), pytest.approx(5.5 / 6))]
    assert (len(scores), report.starts_of("tale")) == (7, "7 imported")
    frame = report.to_frame()
    assert dict(frame.scope.value_counts()) == {
        "team": 1,
        "pair": 21,
        "annotator": 7,
        "document": 1,
    }
    assert list(frame.query("second == 'Sim 6'").mention_f1) == [0.5] * 6
    assert " and " not in run_here("chains", "agreement", project.path).stdout
    assert run_here("chains", "agreement", project.path, "--pairs").stdout.count(" and ") == 21


def test_three_annotators_are_adjudicated_in_turn(project, ada):
    finished(project, "Ada", ("xyr", 4), ("it#2", "xyr cat"), ("xem", 4))
    finished(project, "Bo", ("xyr", 4), ("it#2", "cat"), ("xem", "Kit"))
    finished(project, "Cy", ("xyr", 4), ("it#2", "xyr cat"), ("xem", 4), ("Sam#2", 4))

    def questions():
        review = annotating.review_chains(project, "tale", viewer="Lee")
        return [(one.subject, *one.answers) for one in review.questions]

    assert questions() == [
        ("“xyr cat”", "the span is “xyr cat”", "the span is “cat”"),
        ("“Kit”", "not marked", "linked to “xem”"),
        ("“xem”", "linked to “Sam”", "linked to “Kit”"),
    ]
    stale = annotating.review_chains(project, "tale", viewer="Lee").questions[0]
    for number, choice in ((1, "left"), (2, "left"), (1, "right")):
        annotating.settle_difference(project, "tale", number, choice, adjudicator="Lee")
        assert (status(project), actions.gold_keys(project)) == ("adjudicating", [])
    with pytest.raises(InputError, match="List them again"):
        annotating.settle_difference(project, "tale", stale, "left", adjudicator="Lee")
    with pytest.raises(InputError, match="Lee’s step"):
        editor(project, "Ada", gold=True).undo()
    assert [question[0] for question in questions()] == ["“Sam”", "“Kit”"]
    annotating.settle_all(project, "tale", "right", adjudicator="Lee")
    editor(project, "Lee", gold=True).mark_non_referential(0)
    gold = actions.gold_document(project, "tale")
    assert chain_texts(gold) == [["Sam", "xyr", "Sam", "xem"], ["xyr cat", "It"]]
    assert (status(project), gold.non_referential) == ("adjudicated", ((0, 0),))
    assert "Lee" not in [one.name for one in actions.list_annotators(project)]

    annotating.restart_adjudication(project, "tale", adjudicator="Lee")
    assert len(questions()) == 3
    editor(project, "Lee", gold=True).undo()
    assert actions.gold_document(project, "tale") == gold


def test_imported_gold_can_be_corrected_but_not_undone(project):
    given = marked("tale", "[2 Kit ] saw [1 [3 Sam ] ] and [1 xyr ] cat")
    given = replace(given, chains=given.chains[::-1], entity_types={actions.Phrase(0, 0): "person"})
    project.gold_chains.save(given)
    assert actions.gold_document(project, "tale") == given
    lee = editor(project, "Lee", gold=True)
    lee.fix_span("Kit", "Kit saw")
    assert actions.gold_document(project, "tale").entity_types == {(0, 1): "person"}
    assert (bool(lee.undo()), lee.undo(), status(project)) == (True, None, "imported")
    finished(project, "Ada", ("xyr", "Kit"))
    assert status(project) == "imported"
    annotating.restart_adjudication(project, "tale", adjudicator="Lee")
    review = annotating.review_chains(project, "tale", viewer="Lee")
    assert [one.name for one in review.contenders] == ["Imported gold", "Ada"]
    with pytest.raises(InputError, match="Annotators have worked"):
        project.gold_chains.save(marked("tale", "Other words"))


def test_documents_are_named_kept_once_and_can_come_back(project, ada):
    ada.mark("Kit")
    texts = annotating.add_chain_texts(project, [TALE, marked("tale", "[1 Other ] words")])
    assert [(text.key, text.status) for text in texts] == [("tale", "open"), ("tale (2)", "open")]
    annotating.remove_chain_text(project, "tale")
    with pytest.raises(InputError, match="no document"):
        ada.mark("xem")
    annotating.add_chain_texts(project, TALE)
    assert chain_texts(ada.marked) == [["Kit"]]
    with pytest.raises(InputError, match="no words"):
        annotating.add_chain_texts(project, " \n")


def test_a_document_made_from_a_post_is_erased_with_it(project):
    post = "Kit's sure that xe'd taught 🦊self and xemself to swim."
    match_id, *_ = mine_posts(project, post)
    (text,) = annotating.add_chain_texts(project, annotating.match_document(project, match_id))
    assert annotating.add_chain_texts(project, post) == [text]
    assert text.post_id == actions.get_match(project, match_id).post.id
    ada = editor(project, "Ada", text.key)
    ada.link("🦊self", "xe")
    assert len(annotating.pronoun_words(project, ada.document)) == 3
    team.remove_post(project, match_id)
    assert annotating.list_chain_texts(project) == []
    assert project.gold_chains.history.lineage(text.id, "Ada") == []


def test_a_renamed_annotator_keeps_chains_undo_and_blindness(project, ada):
    finished(project, "Bo")
    ada.mark("Kit")
    annotating.reveal_chains(project, "tale", viewer="Ada")
    project.gold_chains.history.rename("Ada", "Ada L")
    renamed = editor(project, "Ada L")
    assert (chain_texts(renamed.marked), renamed.counts_for_agreement) == ([["Kit"]], False)
    assert (ada.marked.chains, renamed.undo().description) == ((), "Mark “Kit”")


def test_the_demo_has_something_to_annotate_to_adjudicate_and_to_score(project):
    add_demo_chains(project, ["Sim A", "Sim B"])
    texts = annotating.list_chain_texts(project)
    assert [text.status for text in texts] == ["open", "disputed", "unanimous"]


def test_the_commands_go_from_a_file_to_a_score(tmp_path):
    path, key = tmp_path / "p.pronouns", tmp_path / "key.jsonl"
    key.touch()
    assert "key.jsonl holds no text" in run_here("chains", "add", path, key, code=1).stderr
    assert not path.exists()
    write_documents(key, marked("tale", "[1 Sam ] fed [1 xyr ] cat"))
    run_here("chains", "add", path, key)
    with actions.open_project(path) as project:
        finished(project, "Bo", ("xyr", "cat"))

    def chains(command, *arguments, **options):
        return run_here(
            "chains", command, path, "tale", *arguments, "--annotator", "Ada", **options
        )

    assert "link PLACE TO" in chains("edit", "link", "xyr", code=1).stderr
    assert chains("edit", "link", "2-2", "Sam").stdout == "Link “xyr” to “Sam”\n"
    assert "[Sam]1 fed [xyr]1 cat" in chains("show").stdout
    chains("clear")
    assert "has marked nothing" in chains("finish").stderr
    chains("undo")
    assert chains("undo").stdout == "Undone: Clear the chains\n"
    chains("finish")
    assert json_here("chains", "agreement", path)["pairs"]["Ada|Bo"]["mention_f1"] == 0.5
    assert "linked to “xyr”  not marked" in chains("differences").stdout
    assert chains("settle", "left", "--all").stdout.endswith("The document is gold.\n")
    assert (
        json_lines(run_here("chains", "list", path, "--json").stdout)[0]["status"] == "adjudicated"
    )
    assert json_here("score", path, key)["conll_f1"] == 1
