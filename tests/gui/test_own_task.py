from helpers import label_of, mine_posts
from pronoun_studio import actions


def test_a_task_is_made_mined_and_labelled_with_an_attribute(user, tmp_path):
    user.press("Ctrl+Shift+N")
    dialog = user.dialog
    user.type("talk")
    user.press("Alt+P")
    user.replace(str(tmp_path / "study"))
    user.press("Ctrl+Return")
    assert "two labels" in dialog.error.text() and not list(tmp_path.glob("*.pronouns"))

    def fill(table, *names):
        table.setFocus()
        for name in names:
            user.press("F2")
            user.type(name)
            user.press("Return", "Down")

    fill(dialog.labels, "norm", "joke")
    user.press("Alt+B")
    user.type("Stance")
    fill(dialog.attributes[0][1], "for", "against")
    user.press("Ctrl+Return")
    assert (user.dialog.windowTitle(), user.studio.workspace.task) == ("Mine posts", "talk")
    user.press("Escape")

    with actions.open_project(tmp_path / "study.pronouns") as project:
        (match,) = mine_posts(project, "Ask for pronouns.", task="talk", words=("pronouns",))
    user.become("A")
    user.press("Ctrl+2", "W", "2")
    assert label_of(user.project, match, "A") == "joke · against"
