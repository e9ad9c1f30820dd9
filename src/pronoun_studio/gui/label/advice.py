"""The Label page's suggestions and the order of its queue."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from pronoun_studio import actions
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.settings import NOWHERE
from pronoun_studio.domain.suggestions import NEW_PRONOUNS, RANDOM, UNCERTAIN
from pronoun_studio.gui.dialogs.messages import NO_MODELS, Message
from pronoun_studio.gui.label.place import Place
from pronoun_studio.gui.label.suggester import Suggester
from pronoun_studio.gui.label.view import LabelView
from pronoun_studio.gui.preferences import Preferences
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import EncoderMissingError, LibrariesMissingError

_ORDERS = {
    RANDOM: "Random order",
    UNCERTAIN: "Least sure first",
    NEW_PRONOUNS: "New pronouns first",
}
_AHEAD, _POOL = 30, 2000
"""How many matches are read before their turn, and how many an order chooses among."""


class Advice(QObject):
    accepted = Signal(object)
    reordered = Signal()

    def __init__(self, workspace: Workspace, view: LabelView) -> None:
        super().__init__(workspace)
        self._workspace, self._view, self._bar = workspace, view, view.suggestion
        self._preferences = Preferences()
        self._match: Match | None = None
        self._is_advised = False
        self.suggester = Suggester(workspace)
        self.suggester.updated.connect(self._show)
        self.suggester.ranking_changed.connect(self._rank)
        view.order.activated.connect(self._choose_order)
        actions_by_key: dict[str, Callable[[], object]] = {
            "Return": self._accept,
            "Enter": self._accept,
            "?": self._explain,
        }
        for key, action in actions_by_key.items():
            ui.shortcut(view.passage, key, action)
        self._bar.accept.clicked.connect(self._accept)
        self._bar.why.clicked.connect(self._explain)
        self.start_over()

    @property
    def order(self) -> str:
        return str(self._view.order.currentData()) if self._is_on else RANDOM

    @property
    def is_shown(self) -> bool:
        return self._bar.suggestion is not None

    def start_over(self) -> None:
        self.suggester.start_over()
        self._match, order = None, self._view.order
        self._bar.say("")
        ui.set_options(order, [(_ORDERS[o], o) for o in actions.orders_for(self._workspace.task)])
        order.setCurrentIndex(max(order.findData(self._preferences.get(self._order_key)), 0))
        self.read_settings()

    def read_settings(self) -> None:
        settings = actions.get_settings(self._workspace.project)
        self._is_on = settings.suggestions_for(self._workspace.task) != NOWHERE
        self._bar.setVisible(self._is_on)
        self._view.order.setVisible(self._is_on)

    def take_queue(self, place: Place) -> None:
        self.suggester.rank_among(place.upcoming(_POOL) if self.order != RANDOM else ())

    def show_match(self, match: Match | None, place: Place) -> None:
        is_advised = bool(match and match.id in place.advised)
        if (match, is_advised) != (self._match, self._is_advised):
            self._bar.say("")
        self._match, self._is_advised = match, is_advised
        if self._is_on:
            ahead = [match.id] * is_advised if match else []
            self.suggester.look_ahead(ahead + place.upcoming(_AHEAD))
        self._show()

    def _show(self) -> None:
        """A suggestion that is on screen stays, so that Enter accepts what was read."""
        if self.is_shown or not self._match:
            return
        suggester = self.suggester
        if not self._is_advised:
            self._bar.say("No suggestion: others label this match too, for kappa.")
        elif suggestion := suggester.suggestion(self._match.id):
            self._bar.show_suggestion(suggestion)
        elif isinstance(suggester.problem, LibrariesMissingError):
            said = "No suggestion: the models are not installed. Labelling works without them."
            self._bar.say(said, ("How to get them", self._explain_libraries))
        elif isinstance(suggester.problem, EncoderMissingError):
            self._bar.say(str(suggester.problem), ("Download it", suggester.try_again))
        elif suggester.problem:
            self._bar.say(str(suggester.problem), ("Try again", suggester.try_again))
        elif self._workspace.project.read_only:
            self._bar.say("No suggestion: the project is read-only.")
        elif not self._workspace.preferences.suggests:
            self._bar.say("This computer makes no suggestions.", ("Make them", self._switch_on))
        elif suggester.stage and suggester.stage.is_download:
            self._bar.say(str(suggester.stage), ("Stop", self._stop_download))
        elif suggester.has_read(self._match.id):
            self._bar.say("Suggestions for these labels begin once you have given a few.")
        else:
            self._bar.say("Working out suggestions. You need not wait for them.")

    def _explain_libraries(self) -> None:
        Message(self._bar, NO_MODELS, str(self.suggester.problem)).open()

    def _switch_on(self) -> None:
        self._workspace.preferences.suggests = True
        self.suggester.try_again()

    def _stop_download(self) -> None:
        self._workspace.preferences.suggests = False
        self._workspace.runner.stop_download()
        self.suggester.try_again()

    def _accept(self) -> None:
        if self._bar.suggestion and self._view.keypad.isEnabled():
            self.accepted.emit(self._bar.suggestion.label)

    def _explain(self) -> None:
        if self._bar.suggestion and self._match:
            from pronoun_studio.gui.dialogs.why import explain_suggestion

            suggestion, learnt_from = self._bar.suggestion, self.suggester.learnt_from
            explain_suggestion(self._bar, self._workspace, self._match, suggestion, learnt_from)

    @property
    def _order_key(self) -> str:
        return Preferences.project_key(
            self._workspace.project.path, f"order/{self._workspace.task}"
        )

    def _choose_order(self) -> None:
        self._preferences.set(self._order_key, self.order)
        self._view.passage.setFocus()
        self.reordered.emit()

    def _rank(self) -> None:
        if self.order != RANDOM:
            self.reordered.emit()
