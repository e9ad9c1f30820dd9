import json
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from helpers import label_of, mine_posts
from pronoun_studio import actions


@pytest.fixture
def page(user, project):
    user.open(project.path, "Ada")
    user.press("Ctrl+4")
    return user.studio.pronouns


def summaries(project):
    return {person.name: person.summary for person in actions.list_people(project)}


def own_sets(project):
    return [str(one.pronouns) for one in actions.list_sets(project) if one.origin == "project"]


def test_a_person_is_added_with_a_live_preview_then_removed_and_brought_back(user, project, page):
    assert page.people.empty.isVisible()
    user.press("Return")
    user.type("<b>Kim</b>")
    preview = user.dialog.preview
    assert preview.answer.text() == "Pronouns: not stated"
    user.press("Alt+P")
    user.type("🦊/🦊self, they")
    assert "This is 🦊s notebook" in preview.sentences.result.text
    user.press("Tab", "Down", "Down")  # the first row's role
    assert preview.answer.text() == "Pronouns: they/them"
    user.press("Return")
    assert summaries(project) == {"<b>Kim</b>": "🦊/🦊self (auxiliary), they/them"}
    assert page.people.name.text() == "<b>Kim</b>"

    user.press("Delete")
    assert page.people.empty.isVisible()
    user.press("Ctrl+Z")
    assert page.people.current.name == "<b>Kim</b>"
    user.press("Ctrl+Shift+Z")
    assert summaries(project) == {}


def test_what_is_ambiguous_must_be_confirmed(user, project, page):
    user.press("Return")
    user.type("Kim")
    user.press("Alt+P")
    user.type("ze")
    user.press("Return")
    assert "Choose an answer" in user.dialog.error.text()
    assert summaries(project) == {}
    user.press("Down", "Down", "Tab", "Tab")
    user.type("on stage")
    user.press("Tab")
    user.type("2020-13-01")
    user.press("Return")
    assert "not a date" in user.dialog.error.text()
    user.replace("2020-12-01")
    user.press("Alt+P", "End")
    user.type(", he")  # the choices made in the first row outlast further typing
    user.press("Return")
    assert summaries(project) == {"Kim": "ze/hir (on stage; since 2020-12-01), he/him"}


def test_an_import_is_confirmed_later_and_editing_loses_nothing(user, project, page, tmp_path):
    kept = {"type": "any", "privacy": 3, "context": "at home", "until": "2030-01-01"}
    people = [{"name": "Kim, Jr.", "pronouns": [kept, {"type": "custom", "display": "fox/foxs"}]}]
    (tmp_path / "p.json").write_text(json.dumps(people))
    page.people.import_file(tmp_path / "p.json")
    assert "1 thing to check" in user.studio.news.message.text()
    (before,) = actions.list_people(project)
    user.press("Return")
    user.dialog.rows[1].edit.click()
    user.press("Down", "Return")
    (after,) = actions.list_people(project)
    assert (after.id, after.names, after.entries[0]) == (before.id, before.names, before.entries[0])
    assert [one.short for one in after.sets] == ["fox/foxself"]


def test_one_persons_forms_are_edited_in_place(user, project, page):
    actions.add_person(project, "Kim", "xe/xem at work")
    user.studio.workspace.announce_outside_change()
    user.press("Return")
    user.dialog.rows[0].edit.click()
    user.press("Alt+R")
    user.replace("xeself")
    user.press("Return", "Ctrl+Return")
    (entry,) = actions.get_person(project, "Kim").entries
    assert str(entry) == "xe/xem/xyr/xyrs/xeself (at work)"


def test_a_set_is_derived_from_a_stem_edited_and_undone(user, project, page):
    user.press("Alt+S", "Alt+A")
    user.type("🐙")
    assert user.dialog.kind.currentText() == "emojiself"
    user.press("Alt+A")
    user.replace("🐙's")
    user.press("Return")
    assert own_sets(project) == ["🐙/🐙/🐙's/🐙s/🐙self"]
    assert "No matches yet" in page.sets.count.text()
    user.press("Alt+D", "Alt+V", "Down", "Return")
    assert page.sets.preview.result.text.startswith("🐙 are here")
    user.press("Ctrl+Z")
    assert page.sets.preview.result.text.startswith("🐙 is here")
    user.press("Alt+M")
    assert own_sets(project) == []


def test_a_match_becomes_a_set_from_the_label_and_corpus_pages(user, project):
    ids = mine_posts(project, "by zomself", "owl/owlself")
    user.open(project.path, "Ada")
    user.studio.label.open_match(ids[0])
    user.press("P")
    assert own_sets(project) == []  # unlabelled, so the forms are shown first
    user.replace("zo")
    user.press("Return")
    assert own_sets(project) == ["zo/zom/zoms/zoms/zomself"]

    user.press("Ctrl+1", "Down", "Alt+P", "Alt+O")
    sets = user.studio.pronouns.sets
    assert (sets.name.text(), sets.matches.current_id) == ("owl/owlself", ids[1])
    sets.matches.setFocus()
    user.press("Return", "2", "Ctrl+4", "Ctrl+Z")
    assert label_of(project, ids[1], "Ada") == "mention"
    assert own_sets(project) == ["zo/zom/zoms/zoms/zomself"]


def test_a_text_is_retold_by_ticks_and_cases(user, project, page):
    actions.add_person(project, "Kim", "they")
    actions.add_person(project, "Lee")
    user.studio.workspace.announce_outside_change()
    user.press("Alt+W")
    user.type("🦊\xa0<i>She</i> and he saw her duck. She sings.")
    tab = page.rewrite
    assert tab.retold.result.text == "🦊\xa0<i>They</i> and he saw their duck. They sing."
    tab.table.setFocus()
    user.press("Space", "Down", "Down", "Alt+A", "Up")
    tab.text.setFocus()
    user.type(" She hums.")
    user.press("Alt+Y")
    copied = QApplication.clipboard().text()
    assert copied == "🦊\xa0<i>She</i> and he saw them duck. They sing. They hum."
    user.press("Alt+N", "Down")
    assert "She</i> and they saw her" in tab.retold.result.text
    user.press("Alt+L", "Down")
    assert (tab.retold.result, tab.retold.remark[:29]) == (None, "Lee’s pronouns are not stated")


def test_long_words_do_not_widen_the_window(user, project, page):
    stated = f"{'w' * 50}/{'w' * 50}self at {'work ' * 40}since 2020-01-01, mirror, any"
    actions.add_person(project, "W" * 50, stated, note="note " * 80)
    user.studio.workspace.announce_outside_change()
    for key in ("Alt+W", "Alt+S", "Alt+P", "Return"):
        user.press(key)
        assert (user.dialog or user.window).width() <= 1280


@pytest.mark.parametrize(("keys", "is_written"), [((), False), (("Alt+P",), True)])
def test_private_pronouns_are_exported_only_when_asked(user, project, keys, is_written):
    (entry,) = actions.parse_pronouns("xe/xem").entries
    actions.add_person(project, "Briar", [replace(entry, privacy=1)])
    user.open(project.path, "Ada")
    user.press("Ctrl+4", "Alt+X", *keys)
    user.press("Return")
    written = project.path.with_suffix(".people.json").read_text()
    assert ("Briar" in written, "xem" in written) == (True, is_written)
