"""Makes a pronoun set from a match: at once where the match settles it, and else by asking."""

from collections.abc import Callable
from functools import partial

from pronoun_studio import actions
from pronoun_studio.gui.pronouns.set_dialog import SetDialog
from pronoun_studio.gui.widgets.notices import Strip
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import StudioError


class SetMaker:
    def __init__(
        self, workspace: Workspace, strip: Strip, show_set: Callable[[actions.PronounSet], object]
    ) -> None:
        self._workspace, self._strip, self._show_set = workspace, strip, show_set

    def make(self, match_id: str) -> None:
        project, annotator = self._workspace.project, self._workspace.annotator or None
        try:
            proposal = actions.propose_sets(project, match_id, annotator=annotator)
            if not proposal.question:
                self._announce(actions.set_from_match(project, match_id, annotator=annotator))
                return
        except StudioError as error:
            self._workspace.failed.emit(error)
            return
        SetDialog(
            self._strip.window(),
            "Make a set",
            next(iter(proposal.sets), None),
            lambda one: self._announce(actions.add_set(project, one)),
            f"{proposal.question} Check the forms before you save.",
        ).open()

    def _announce(self, step: actions.RosterStep) -> None:
        self._workspace.announce(step)
        names = " and ".join(one.short for one in step.sets)
        self._strip.say(
            f"Added {names}. To take that back, undo on the Pronouns page."
            if step.changed
            else f"{step.description}.",
            ("Sh&ow the set", partial(self._show_set, step.sets[-1])),
        )
