"""The Live tab: one story, a slider for its distractors, and what a model makes of it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from pronoun_studio import actions
from pronoun_studio.actions import fidelity
from pronoun_studio.domain.cloze import Method
from pronoun_studio.gui.dialogs.messages import model_failure
from pronoun_studio.gui.fidelity.choosers import ModelChooser, remember_model
from pronoun_studio.gui.fidelity.outcome import Outcome
from pronoun_studio.gui.fidelity.slider import DistractorSlider
from pronoun_studio.gui.fidelity.story import StoryControls, StoryView
from pronoun_studio.gui.fidelity.styles import set_font_size
from pronoun_studio.gui.runner import Job, Lane
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Activity, Banner
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Progress
from pronoun_studio.studies.fidelity.items import Answer
from pronoun_studio.studies.fidelity.live import Scene

_REQUEST = "a live answer"
_TYPING_MILLISECONDS = 250
_ABOUT_EXACT = (
    "Score the whole text, as the paper does. A masked model then needs a pass for every piece, "
    "which takes seconds to minutes on a processor. Other kinds of model are always exact."
)


class LiveTab(QWidget):
    """Asks a model about one story whenever the story or the slider changes."""

    wants_chains = Signal(object)

    def __init__(self, workspace: Workspace, news: Banner) -> None:
        super().__init__()
        self._workspace = workspace
        self._scene: Scene | None = None
        self._scorer = fidelity.Scorer()
        self._method: Method | None = None
        self._answers: dict[int, Answer] = {}
        self._visited: set[int] = set()
        self._asking: int | None = None
        self._zoom = 0.0
        self.model, self.exact = ModelChooser(), QCheckBox("E&xact")
        self.controls, self.story = StoryControls(workspace), StoryView()
        self.slider, self.outcome = DistractorSlider(), Outcome(self._ask)
        self._activity = Activity(self._stop)
        self._restore = ui.button("Restore", partial(self._keep, {}), "quiet")
        self._hint = ui.ShortText("muted")
        self._caption = ui.text("D&istractors")
        self._lay_out()

        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._typing.timeout.connect(self._ask)
        for signal in (self.controls.changed, self.model.changed, self.exact.toggled):
            signal.connect(self._read_choices)
        self.story.edited.connect(self._edit)
        self.slider.valueChanged.connect(self._slide)
        workspace.changed.connect(self._refresh)
        workspace.runner.models_changed.connect(self._start_over)

    def _lay_out(self) -> None:
        self.exact.setToolTip(ui.tooltip(_ABOUT_EXACT))
        self._hint.setText("Click a sentence to rewrite it.")
        model = ui.text("&Model", "muted")
        model.setBuddy(self.model)
        self._caption.setBuddy(self.slider)
        self.tools = ui.holding(
            ui.row(self._activity, model, self.model, self.exact, grow=self._activity)
        )
        other = ui.button("Other se&ntences", self.controls.shuffle, "quiet")
        self._chains = ui.button("Show chains", self._show_chains, "quiet")
        footer = ui.row(self._hint, self._restore, other, self._chains, grow=self._hint, spacing=0)
        story = ui.card(self.story, footer, grow=self.story, spacing=0)
        middle = ui.row(story, ui.card(self.outcome, grow=self.outcome), spacing=10)
        middle.setStretch(0, 11)
        middle.setStretch(1, 9)
        bottom = ui.card(ui.row(self._caption, self.slider, grow=self.slider))
        self.setLayout(ui.column(self.controls, middle, bottom, grow=middle, spacing=10))

    def take_focus(self) -> None:
        """Give the keyboard to the slider."""
        self.slider.setFocus()

    def zoom(self, points: float) -> None:
        """Change the size of the type by so many points."""
        self._zoom = min(max(self._zoom + points, -4), 6)
        self._size_type()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_type()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        """Other pages should not wait for answers that nobody is looking at."""
        self._forget()

    def _size_type(self) -> None:
        """It grows with the window, so a full screen reads from the back of a room."""
        points = max(round(min(self.width() / 74, self.height() / 38)), 12) + self._zoom
        for part in (self.story, self.outcome, self.slider):
            part.set_font_size(points)
        set_font_size(self._caption, points * 0.85, bold=True)

    def _refresh(self) -> None:
        if self.isVisible():
            self.controls.refresh()
            self._read_choices()

    def _read_choices(self) -> None:
        try:
            scene = self.controls.scene()
        except InputError as error:
            self._scene = None
            self._clear()
            self.outcome.say("account-question-outline", "Whose pronouns?", str(error))
        else:
            scorer = fidelity.Scorer(self.model.name, quick=not self.exact.isChecked())
            if scorer != self._scorer:
                self._method = None
            if (scene, scorer) != (self._scene, self._scorer):
                self._scene, self._scorer = scene, scorer
                self._start_over()
        for part in (self.story, self.slider, self._chains):
            part.setEnabled(self._scene is not None)

    def _edit(self, place: int, text: str) -> None:
        if self._scene:
            self._typing.start()
            self._keep({**self._scene.edits, place: text})

    def _keep(self, edits: dict[int, str]) -> None:
        if self._scene:
            self.controls.keep(self._scene, edits)
            self._scene = replace(self._scene, edits=edits)
            self._start_over()

    def _start_over(self) -> None:
        self._clear()
        if self._scene:
            self._restore.setVisible(bool(self._scene.edits))
            self.slider.setMaximum(self._scene.most_distractors)
            self._slide()
            self.story.follow(self.controls.templates)

    def _clear(self) -> None:
        self._forget()
        self._answers, self._visited = {}, set()
        self.slider.show_verdicts({})

    def _slide(self) -> None:
        if not self._scene:
            return
        self.story.show_scene(self._scene, self.slider.value())
        self._visited.add(self.slider.value())
        self._show()
        if not self._typing.isActive():
            self._ask()

    def _ask(self) -> None:
        """For the answer on screen, and then for its neighbours, so that sliding is instant."""
        scene, scorer, shown = self._scene, self._scorer, self.slider.value()
        if not scene or not self.isVisible():
            return
        counts = [shown] if self._method == "masked" else range(scene.most_distractors + 1)
        missing = [count for count in counts if count not in self._answers]
        count = min(missing, key=lambda n: (abs(n - shown), -n), default=None)
        is_asked = self._workspace.runner.is_running(_REQUEST)
        if count is None or (is_asked and (self._asking == count or count != shown)):
            return

        def work(job: Job) -> tuple[Method, list[Answer]]:
            return fidelity.play(
                job.models, scene, [count], scorer, on_progress=job.report, cancelled=job.cancelled
            )

        self._asking = count
        run, show = self._workspace.runner.run, self._show_progress
        run(_REQUEST, work, self._take, failed=self._fail, on_progress=show, lane=Lane.MODELS)

    def _take(self, result: tuple[Method, list[Answer]]) -> None:
        if self._method is None:
            remember_model(self._scorer.model)
        self._method, (answer,) = result
        self._answers[answer.item.distractors] = answer
        self.exact.setEnabled(self._method in ("masked", "slot"))
        self._activity.show_progress(None)
        self._show()
        self._ask()

    def _show(self) -> None:
        seen = self._visited & self._answers.keys()
        self.slider.show_verdicts({count: self._answers[count].verdict for count in seen})
        answer = self._answers.get(self.slider.value())
        if not (answer and self._scene and self._method):
            self.outcome.setEnabled(self.outcome.answer is None)  # the last answer fades meanwhile
        elif answer is not self.outcome.answer or not self.outcome.isEnabled():
            self.outcome.show_answer(answer, self._method, self._scene.story.task.participant)

    def _show_progress(self, progress: Progress) -> None:
        """An answer of a fraction of a second shows no progress, which would only flicker."""
        if self._asking == self.slider.value() and self._method in (None, "masked"):
            self._activity.show_progress(progress)
            if not self.outcome.answer:
                self.outcome.say("timer-sand", str(progress))

    def _fail(self, error: Exception) -> None:
        self._activity.show_progress(None)
        if self._asking == self.slider.value():  # another stop says so once it is reached
            title, detail, can_retry = model_failure(error)
            self.outcome.say("alert-circle-outline", title, detail, can_retry=can_retry)
        elif self.slider.value() not in self._answers:
            self._ask()

    def _stop(self) -> None:
        self._workspace.runner.stop_download()
        self._forget()
        self.outcome.say("pause-circle-outline", "Stopped", can_retry=True)

    def _forget(self) -> None:
        self._workspace.runner.forget(_REQUEST)
        self._activity.show_progress(None)

    def _show_chains(self) -> None:
        if self._scene:
            item = self._scene.item(self.slider.value())
            self.wants_chains.emit(actions.Document(f"The {item.occupation}", item.told))
