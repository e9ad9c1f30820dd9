"""The Live tab's story: the choices that make it, and its sentences in large type."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QScrollArea, QTextEdit, QWidget

from pronoun_studio.actions import fidelity
from pronoun_studio.domain.text import storable
from pronoun_studio.gui.fidelity.choosers import PronounChooser, TemplatesChooser
from pronoun_studio.gui.fidelity.styles import PronounHighlighter, colour_of, set_font_size
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.wording import one_line
from pronoun_studio.studies.fidelity.live import Scene

_OPENING_CASE = "accusative"
"""The default model gets this story right, and wrong from the first distractor on."""


class StoryControls(QWidget):
    """The row of choices that make a story: occupation, case, pronouns and templates."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._variant = workspace, 0
        self._edited: dict[object, Scene] = {}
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
            label = ui.text(caption, "muted")
            label.setBuddy(chooser)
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

    def refresh(self) -> None:
        """List the project's sets and people again."""
        for chooser in (self.who, self.rival):
            chooser.offer(self._workspace.project)

    def scene(self) -> Scene:
        """The story that the choices make, with its edits. Raises `InputError` if there is none."""
        project = self._workspace.project
        scene = fidelity.make_scene(
            self.occupation.currentData(),
            self.case.currentData(),
            self.who.person(project),
            self.rival.pronouns(project),
            templates=self.templates.templates,
            variant=self._variant,
        )
        return scene.with_edits_of(self._edited.get(_key(scene), scene))

    def keep(self, scene: Scene, edits: dict[int, str]) -> None:
        """Remember the sentences that were rewritten in a scene."""
        self._edited[_key(scene)] = replace(scene, edits=edits)

    def shuffle(
        self,
    ) -> None:
        """Draw other sentences for the same choices."""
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


class StoryView(QScrollArea):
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
        column = ui.column(spacing=3)
        for at, (caption, group) in enumerate(zip(self._captions, self._groups, strict=True)):
            caption.setContentsMargins(0, 8 if at else 0, 0, 0)
            column.addWidget(caption)
            column.addLayout(group)
        column.addStretch(1)
        page = ui.holding(column)
        page.setProperty("role", "bare")
        self.setWidget(page)
        self.viewport().setAutoFillBackground(False)
        theme().changed.connect(self._restyle)

    def show_scene(self, scene: Scene, distractors: int) -> None:
        """Show a scene with its first so many distractors."""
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
        """Scale the story to a type of so many points."""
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
