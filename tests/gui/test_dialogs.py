"""What the dialogs and the models' notices show."""

import pytest
from PySide6.QtWidgets import QSpinBox

from pronoun_studio import actions
from pronoun_studio.gui.dialogs.messages import model_failure
from pronoun_studio.gui.widgets.guidelines import Guidelines
from pronoun_studio.runtime.errors import (
    EncoderMissingError,
    InputError,
    LibrariesMissingError,
    ModelError,
)


@pytest.mark.parametrize(
    ("kind", "title", "can_retry"),
    [
        (LibrariesMissingError, "The models are not installed", False),
        (EncoderMissingError, "A model is missing", True),
        (InputError, "This input cannot be used", False),
        (ModelError, "The models did not answer", True),
    ],
)
def test_a_failure_of_the_models_is_named_by_its_kind(kind, title, can_retry):
    assert model_failure(kind("Do this.")) == (title, "Do this.", can_retry)


def test_the_pronouns_page_names_cases_as_the_label_page_does(user, project):
    user.open(project.path, "Ada")
    chooser = user.studio.pronouns.rewrite.case
    names = actions.get_scheme(project, "neopronoun").names("case")
    assert [chooser.itemText(at) for at in range(chooser.count())] == names


def test_guidelines_are_previewed_as_they_are_typed(user, project):
    user.open(project.path, "Ada")
    user.press("Ctrl+L", "Alt+G")
    user.dialog.guidelines.setFocus()
    user.replace("# Say *which* <b>one</b>")
    assert user.dialog.preview.toPlainText() == "Say which <b>one</b>"


def test_changed_guidelines_are_shown_without_their_markup_and_none_is_dropped(qtbot):
    qtbot.addWidget(shown := Guidelines())
    shown.show_changes(["- ### old", "+ - A **new** rule", "+ ---", "+ | a | b |"])
    assert shown.toPlainText().splitlines() == ["− old", "+ A new rule", "+ ---", "+ | a | b |"]
    shown.show_markdown("")
    assert shown.toPlainText() == ""


def test_the_size_of_the_sample_is_asked_for_only_with_the_sample(user):
    user.press("Ctrl+I")
    numbers = user.dialog.findChildren(QSpinBox)
    assert [one.isEnabled() for one in numbers] == [False, False]
    user.dialog.finders["it"].click()
    assert [one.isEnabled() for one in numbers] == [True, True]


def test_a_team_of_eight_is_seen_at_once_in_the_settings(user, project):
    for name in ("Ada", "Briar", "Cass", "Dara", "Ember", "Finch", "Gale", "Hollis"):
        actions.add_annotator(project, name)
    user.open(project.path, "Ada")
    user.press("Ctrl+,")
    team = user.dialog.team
    assert team.viewport().rect().contains(team.visualItemRect(team.item(7)))


def test_the_example_for_rewriting_is_retold_at_once(user, project):
    user.open(project.path, "Ada")
    user.press("Ctrl+4", "Alt+R", "Alt+X")
    assert user.studio.pronouns.rewrite.retold.result.text.startswith("They've finished their")
