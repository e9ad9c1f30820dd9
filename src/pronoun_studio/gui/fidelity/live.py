"""The Live tab: one story, a slider for its distractors, and what a model makes of it."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QScrollArea, QTextEdit, QWidget

from pronoun_studio.actions import fidelity
from pronoun_studio.domain.cloze import Method
from pronoun_studio.domain.text import storable
from pronoun_studio.gui.dialogs.messages import model_failure
from pronoun_studio.gui.fidelity.choosers import (
    ModelChooser,
    PronounChooser,
    TemplatesChooser,
    remember_model,
)
from pronoun_studio.gui.fidelity.outcome import DistractorSlider, Outcome
from pronoun_studio.gui.fidelity.styles import PronounHighlighter, colour_of, set_font_size
from pronoun_studio.gui.runner import Job, Lane
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Activity, Banner
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Progress
from pronoun_studio.runtime.wording import one_line
from pronoun_studio.studies.fidelity.items import Answer
from pronoun_studio.studies.fidelity.live import Scene

_REQUEST = "a live answer"
_TYPING_MILLISECONDS = 250
_ABOUT_EXACT = (
    "Score the whole text, as the paper does. A masked model then needs a pass for every piece, "
    "which takes seconds to minutes on a processor. Other kinds of model are always exact."
)
_OPENING_CASE = "accusative"
"""The default model gets this story right, and wrong from the first distractor on."""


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
        self.controls, self.story = _Controls(workspace), _Story()
        self.slider, self.outcome = DistractorSlider(), Outcome(self._ask)
        self._activity = Activity(self._stop)
        self._restore = ui.button("Restore", partial(self._keep, {}), "quiet")
        self._hint = ui.ShortText("muted")
        self._caption = ui.label_for(self.slider, "D&istractors", "")
        self._lay_out()

        self._typing = ui.delayed(self, _TYPING_MILLISECONDS, self._ask)
        for signal in (self.controls.changed, self.model.changed, self.exact.toggled):
            signal.connect(self._read_choices)
        self.story.edited.connect(self._edit)
        self.slider.valueChanged.connect(self._slide)
        workspace.changed.connect(self._refresh)
        workspace.runner.models_changed.connect(self._start_over)

    def _lay_out(self) -> None:
        self.exact.setToolTip(ui.tooltip(_ABOUT_EXACT))
        self._hint.setText("Click a sentence to rewrite it.")
        model = (ui.label_for(self.model, "&Model"), self.model, self.exact)
        self.tools = ui.holding(ui.row(self._activity, *model, grow=self._activity))
        other = ui.button("Other se&ntences", self.controls.shuffle, "quiet")
        self._chains = ui.button("Show chains", self._show_chains, "quiet")
        footer = ui.row(self._hint, self._restore, other, self._chains, grow=self._hint, spacing=0)
        story = ui.card(self.story, footer, grow=self.story, spacing=0)
        middle = ui.row(story, ui.card(self.outcome, grow=self.outcome), shares=(11, 9), spacing=10)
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
        """The type grows with the window, so a full screen reads from the back of a room."""
        self._size_type()

    def showEvent(self, event: QShowEvent) -> None:
        """Catch up with the project's people, and ask for what has no answer yet."""
        self._refresh()
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        """Other pages should not wait for answers that nobody is looking at."""
        self._forget()

    def _size_type(self) -> None:
        points = max(round(min(self.width() / 74, self.height() / 38)), 12) + self._zoom
        for part in (self.story, self.outcome, self.slider):
            part.set_font_size(points)
        set_font_size(self._caption, points * 0.85, bold=True)

    def _refresh(self) -> None:
        if self.isVisible():
            for chooser in (self.controls.who, self.controls.rival):
                chooser.offer(self._workspace.project)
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
            self._scene = replace(self._scene, edits=edits)
            self.controls.edited[_key(self._scene)] = self._scene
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
            self.wants_chains.emit(self._scene.item(self.slider.value()).document)


class _Controls(QWidget):
    """The row of choices that make a story: occupation, case, pronouns and templates."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._variant = workspace, 0
        self.edited: dict[object, Scene] = {}
        """So that rewritten sentences are still there on coming back to their story."""
        self.templates = TemplatesChooser()
        self.occupation, self.case = ui.chooser("Occupation"), ui.chooser("Case")
        self.who = PronounChooser("Pronouns or a person", "she/her", people=True)
        self.rival = PronounChooser("The distractor’s set", "he/him", people=False)
        self.occupation.setMaximumWidth(150)
        self.occupation.setMaxVisibleItems(18)
        self.who.setToolTip(ui.tooltip("Choose a set or a person, or type pronouns: she/they"))
        captioned = {
            "&Occupation": self.occupation,
            "C&ase": self.case,
            "P&ronouns": self.who,
            "&Distractor": self.rival,
            "Template&s": self.templates,
        }
        layout = ui.row(spacing=6)
        for caption, chooser in captioned.items():
            label = ui.label_for(chooser, caption)
            label.setContentsMargins(8 if layout.count() else 0, 0, 0, 0)
            layout.addWidget(label)
            layout.addWidget(chooser, int(chooser is self.who))
        self.setLayout(layout)
        self._offer_occupations()
        self.case.setCurrentIndex(self.case.findData(_OPENING_CASE))
        self.templates.changed.connect(self._offer_occupations)
        self.occupation.currentIndexChanged.connect(self._offer_cases)
        for signal in (self.case.currentIndexChanged, self.who.changed, self.rival.changed):
            signal.connect(self.changed)

    def scene(self) -> Scene:
        """Raises `InputError` if the choices make no story."""
        project = self._workspace.project
        scene = fidelity.make_scene(
            self.occupation.currentData(),
            self.case.currentData(),
            self.who.person(project),
            self.rival.pronouns(project),
            templates=self.templates.templates,
            variant=self._variant,
        )
        return scene.with_edits_of(self.edited.get(_key(scene), scene))

    def shuffle(self) -> None:
        self._variant += 1
        self.changed.emit()

    def _offer_occupations(self) -> None:
        names = dict.fromkeys(task.occupation for task in self.templates.templates.tasks)
        ui.set_options(self.occupation, ((name, name) for name in names))
        self._offer_cases()

    def _offer_cases(self) -> None:
        templates, occupation = self.templates.templates, self.occupation.currentData()
        cases = {task.case for task in templates.tasks if task.occupation == occupation}
        ui.set_options(self.case, ((case, case) for case in templates.cases if case in cases))
        self.changed.emit()


def _key(scene: Scene) -> object:
    return scene.story.task, scene.story.contexts


class _Sentence(QTextEdit):
    """As tall as its text."""

    edited = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(tabChangesFocus=True, acceptRichText=False)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(2)
        self.highlighter, self._text = PronounHighlighter(self.document()), ""
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.textChanged.connect(self._announce)

    def show_text(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setPlainText(text)

    def restyle(self, points: float, edge: str) -> None:
        self.setStyleSheet(
            f"QTextEdit {{ font-size: {round(points)}pt; background: transparent; border: none;"
            f" border-left: 4px solid {edge}; padding-left: 8px; }}"
            f"QTextEdit:hover, QTextEdit:focus {{ background: {theme().colours.window}; }}"
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _fit(self) -> None:
        self.setFixedHeight(math.ceil(self.document().size().height()))

    def _announce(self) -> None:
        text = one_line(storable(self.document().toRawText())).strip()
        if text != self._text:  # marking it up counts as a change too
            self._text = text
            self.edited.emit(text)


class _Story(QScrollArea):
    """A story's sentences, each of which can be rewritten in place."""

    edited = Signal(int, str)
    """A sentence's place in the scene, and its new text."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._points = 15.0
        self.sentences: list[_Sentence] = []
        self._captions = [ui.ShortText("muted") for _ in range(3)]
        self._groups = [ui.column(spacing=0) for _ in self._captions]
        for caption in self._captions[1:]:
            caption.setContentsMargins(0, 8, 0, 0)
        pairs = zip(self._captions, self._groups, strict=True)
        sections = (ui.column(caption, group, spacing=3) for caption, group in pairs)
        page = ui.holding(ui.column(*sections, ui.STRETCH, spacing=3))
        page.setProperty("role", "bare")
        self.setWidget(page)
        self.viewport().setAutoFillBackground(False)
        theme().changed.connect(self._restyle)

    def show_scene(self, scene: Scene, distractors: int) -> None:
        if len(self.sentences) != len(scene.sentences):
            self._build(scene.most_distractors)
        own = [form for pronouns in scene.accepted for form in pronouns.forms]
        for at, (editor, text) in enumerate(zip(self.sentences, scene.sentences, strict=True)):
            editor.show_text(text)
            editor.highlighter.mark(own, scene.story.rival.forms)
            editor.setVisible(not distractors < at <= scene.most_distractors)
        task, noun = scene.story.task, "Distractors" if distractors > 1 else "Distractor"
        self._captions[0].setText(f"Introduction: the {task.occupation}")
        self._captions[1].setText(f"{noun}: the {task.participant}")
        self._captions[1].setVisible(distractors > 0)
        self._captions[2].setText(f"Task: the {task.occupation} again")

    def set_font_size(self, points: float) -> None:
        self._points = points
        self._restyle()

    def follow(self, widget: QWidget) -> None:
        """Come after that widget in the tab order."""
        for editor in self.sentences:
            self.setTabOrder(widget, widget := editor)

    def _build(self, distractors: int) -> None:
        names = ["Introduction", *(f"Distractor {n + 1}" for n in range(distractors)), "Task"]
        self.sentences = list(map(_Sentence, names))
        parts = (self.sentences[:1], self.sentences[1:-1], self.sentences[-1:])
        for group, editors in zip(self._groups, parts, strict=True):
            ui.clear(group)
            for editor in editors:
                group.addWidget(editor)
        for at, editor in enumerate(self.sentences):
            editor.edited.connect(partial(self.edited.emit, at))
        self._restyle()

    def _restyle(self) -> None:
        for at, editor in enumerate(self.sentences):
            is_distractor = 0 < at < len(self.sentences) - 1
            edge = colour_of("distracted" if is_distractor else "faithful")
            editor.restyle(self._points, edge.name())
        for caption in self._captions:
            set_font_size(caption, self._points * 0.7)
