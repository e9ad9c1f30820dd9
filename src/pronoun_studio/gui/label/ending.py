"""What the Label page says when it has no match to show."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from pronoun_studio import actions
from pronoun_studio.actions.labelling import is_lead
from pronoun_studio.actions.queue_position import QueuePosition
from pronoun_studio.gui.dialogs.paths import show_folder
from pronoun_studio.gui.widgets.notices import Offer
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.wording import counted

_DONE = "check-circle-outline"
_NO_QUEUE = (
    "You are not one of its annotators, so no matches are handed to you. To overrule one, open it "
    "from the Corpus page. Taking a share changes everyone’s queue."
)
_NOTHING_LEFT = (
    "Every match is settled or is someone else’s. Raise the overlap in Project settings, or open "
    "any match from the Corpus page."
)


def show_ending(page: Page, place: QueuePosition, reopen_skipped: Callable[[], object]) -> None:
    """Say why the queue has nothing more, and offer the next step."""
    workspace, project = page.workspace, page.workspace.project
    labelled = f"You labelled {counted(place.labelled + place.bulk, 'match')}. ← goes back."
    offer: Offer
    if place.skipped:
        detail = f"You have {counted(place.skipped, 'skipped match')}."
        offer = ("Go through them", reopen_skipped)
        page.show_empty("debug-step-over", "Only skipped ones are left", detail, offer)
    elif not actions.has_matches(project, workspace.task):
        page.show_no_matches()
    elif is_lead(project, workspace.annotator):
        offer = ("Take a share of the queue", partial(_join, workspace))
        page.show_empty("gavel", "You lead this project", _NO_QUEUE, offer)
    elif not actions.pack_owner(project):
        offer = ("See agreement", lambda: page.wants_page.emit("Agreement"))
        detail = labelled if place.total or place.bulk else _NOTHING_LEFT
        page.show_empty(_DONE, "Your queue is done", detail, offer)
    elif task := _unfinished_task(workspace):
        title = actions.get_scheme(project, task).title
        offer = (f"Go on to “{title}”", partial(workspace.set_task, task))
        page.show_empty(_DONE, "This task is done", labelled, offer)
    else:
        detail = f"{labelled}\nAll is saved. Send {project.path.name} back to your lead."
        offer = ("Show the file to send", partial(show_folder, project.path.parent))
        page.show_empty(_DONE, "Your pack is done", detail, offer)


def _unfinished_task(workspace: Workspace) -> str | None:
    project = workspace.project
    others = (task for task in actions.list_tasks(project) if task != workspace.task)
    return next(
        (t for t in others if actions.get_queue(project, t, workspace.annotator).to_label), None
    )


def _join(workspace: Workspace) -> None:
    def join() -> None:
        with workspace.project.transaction():
            actions.add_annotator(workspace.project, workspace.annotator)
            actions.set_annotator_active(workspace.project, workspace.annotator, True)

    workspace.do(join)
    workspace.start_over()
