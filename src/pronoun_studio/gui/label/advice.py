"""The Label page's suggestions and the order of its queue."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from pronoun_studio import actions
from pronoun_studio.actions.queue_position import QueuePosition
from pronoun_studio.actions.suggestions import ScheduledStep, SuggestionSchedule
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.settings import NOWHERE, OWN
from pronoun_studio.domain.suggestions import RANDOM
from pronoun_studio.gui.dialogs.messages import NO_MODELS, Message
from pronoun_studio.gui.label.view import LabelView
from pronoun_studio.gui.preferences import Preferences
from pronoun_studio.gui.runner import Lane
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import EncoderMissingError, LibrariesMissingError, StudioError
from pronoun_studio.runtime.progress import Progress
from pronoun_studio.tasks import suggestion_mode, task_named

_AHEAD, _POOL = 30, 2000
"""How many matches are read before their turn, and how many an order chooses among."""
_KEY = "suggestions"
_PAUSE_MILLISECONDS = 300


class Advice(QObject):
    """Runs a task's suggestion schedule in the background, and shows what comes of it."""

    accepted = Signal(object)
    reordered = Signal()

    def __init__(self, workspace: Workspace, view: LabelView) -> None:
        super().__init__(workspace)
        self._workspace, self._view, self._bar = workspace, view, view.suggestion
        self._preferences = workspace.preferences
        self._match: Match | None = None
        self._is_advised = self._is_practice = False
        self._progress: Progress | None = None
        self._problem: StudioError | None = None
        self._may_download = False
        self._pause = ui.delayed(self, _PAUSE_MILLISECONDS, self._step)
        workspace.locking.connect(self.rest)
        workspace.runner.models_changed.connect(self._try_again)
        view.order.activated.connect(self._choose_order)
        for key in ("Return", "Enter"):
            ui.shortcut(view.passage, key, self._accept)
        ui.shortcut(view.passage, "?", self._explain)
        self._bar.accept.clicked.connect(self._accept)
        self._bar.why.clicked.connect(self._explain)
        self.start_over()

    @property
    def order(self) -> str:
        """The name of the queue's order."""
        return str(self._view.order.currentData()) if self._is_on else RANDOM

    @property
    def is_shown(self) -> bool:
        """Whether a suggestion is on screen."""
        return self._bar.suggestion is not None

    def expected(self) -> str | None:
        """The label that the model expects, if chance alone decided whether that is shown."""
        if not (self._match and self._mode == OWN and self.order == RANDOM):
            return None
        shown = [self._bar.suggestion] if self._bar.suggestion else []
        known = shown if self._is_advised else self.schedule.adviser.suggest([self._match.id])
        return known[0].label.label if known else None

    def start_over(self) -> None:
        """Begin anew, for another task or annotator."""
        self.rest()
        project, task = self._workspace.project, self._workspace.task
        self.schedule = SuggestionSchedule(project, task, self._rank)
        self._order_key = Preferences.project_key(project.path, f"order/{task}")
        self._match, order = None, self._view.order
        self._bar.say("")
        ui.set_options(order, [(o.title, o.name) for o in task_named(task).orders])
        order.setCurrentIndex(max(order.findData(self._preferences.get(self._order_key)), 0))
        self.read_settings()

    def read_settings(self) -> None:
        """Show or hide suggestions, as the project's settings say."""
        settings = actions.get_settings(self._workspace.project)
        self._mode = suggestion_mode(settings, self._workspace.task)
        self._is_on = self._mode != NOWHERE
        self.make_way(self._is_practice)
        self._view.order.setVisible(self._is_on)

    def make_way(self, is_practice: bool) -> None:
        """Hide the bar while a practice item's feedback has its place."""
        self._is_practice = is_practice
        self._bar.setVisible(self._is_on and not is_practice)

    def take_queue(self, place: QueuePosition) -> None:
        """Let the chosen order rank the next matches of this queue."""
        self.schedule.pool = place.upcoming(_POOL) if self.order != RANDOM else []

    def show_match(self, match: Match | None, place: QueuePosition) -> None:
        """Show the suggestion for the match on screen, and read ahead of it."""
        is_advised = bool(match and match.id in place.advised)
        if (match, is_advised) != (self._match, self._is_advised):
            self._bar.say("")
        self._match, self._is_advised = match, is_advised
        if self._is_on:
            current = [match.id] if match else []
            self.schedule.ahead, self._is_resting = current + place.upcoming(_AHEAD), False
            if self._preferences.suggests and not self._pause.isActive():
                self._pause.start()
        self._show()

    def rest(self) -> None:
        """Leave the models alone until the next match is shown. A download goes on."""
        self._is_resting = True
        self._pause.stop()
        if not (self._progress and self._progress.is_download):
            self._workspace.runner.forget(_KEY)

    def _step(self) -> None:
        workspace = self._workspace
        is_barred = self._problem or workspace.project.read_only or not self._preferences.suggests
        if self._is_resting or is_barred or workspace.runner.is_running(_KEY):
            return
        if step := self.schedule.next_step(may_download=self._may_download):
            workspace.runner.run(
                _KEY,
                step.work,
                partial(self._finish, step),
                failed=self._fail,
                on_progress=self._show_progress,
                lane=Lane.MODELS if step.uses_models else Lane.SHORT,
            )

    def _finish(self, step: ScheduledStep, result: object) -> None:
        """Save on the window's own connection, or every page would take it for outside news."""
        try:
            step.save(result)
        except StudioError as error:
            self._problem = error
        self._show_progress(None)
        self._step()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, StudioError):
            self._workspace.failed.emit(error)
            error = StudioError("Suggestions stopped. Labelling goes on without them.")
        self._problem = error
        self._show_progress(None)

    def _try_again(self) -> None:
        """The user asked, so a download is welcome."""
        self._may_download = isinstance(self._problem, EncoderMissingError)
        self._problem = None
        self._show_progress(None)
        self._step()

    def _show_progress(self, progress: Progress | None) -> None:
        self._progress = progress
        self._show()

    def _show(self) -> None:
        """A suggestion that is on screen stays, so that Enter accepts what was read."""
        if self.is_shown or not self._match:
            return
        if not self._is_advised:
            self._bar.say("No suggestion: they are withheld on some matches, drawn at random.")
        elif suggestions := self.schedule.adviser.suggest([self._match.id]):
            self._bar.show_suggestion(suggestions[0])
        elif isinstance(self._problem, LibrariesMissingError):
            said = "No suggestion: the models are not installed. Labelling works without them."
            self._bar.say(said, ("How to get them", self._explain_libraries))
        elif isinstance(self._problem, EncoderMissingError):
            self._bar.say(str(self._problem), ("Download it", self._try_again))
        elif self._problem:
            self._bar.say(str(self._problem), ("Try again", self._try_again))
        elif self._workspace.project.read_only:
            self._bar.say("No suggestion: the project is read-only.")
        elif not self._preferences.suggests:
            self._bar.say("This computer makes no suggestions.", ("Make them", self._switch_on))
        elif self._progress and self._progress.is_download:
            self._bar.say(str(self._progress), ("Stop", self._stop_download))
        elif self.schedule.has_read(self._match.id):
            self._bar.say("No suggestion yet: the model first learns from a few different labels.")
        else:
            self._bar.say("Working out suggestions. You need not wait for them.")

    def _explain_libraries(self) -> None:
        Message(self._bar, NO_MODELS, str(self._problem)).open()

    def _switch_on(self) -> None:
        self._preferences.suggests = True
        self._try_again()

    def _stop_download(self) -> None:
        self._preferences.suggests = False
        self._workspace.runner.stop_download()
        self._try_again()

    def _accept(self) -> None:
        if self._bar.suggestion and self._view.keypad.isEnabled():
            self.accepted.emit(self._bar.suggestion.label)

    def _explain(self) -> None:
        if self._bar.suggestion and self._match:
            from pronoun_studio.gui.dialogs.why import explain_suggestion

            suggestion, learnt_from = self._bar.suggestion, self.schedule.adviser.learnt_from
            explain_suggestion(self._bar, self._workspace, self._match, suggestion, learnt_from)

    def _choose_order(self) -> None:
        self._preferences.set(self._order_key, self.order)
        self._view.passage.setFocus()
        self.reordered.emit()

    def _rank(self) -> None:
        if self.order != RANDOM:
            self.reordered.emit()
