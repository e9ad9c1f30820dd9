"""The Live tab's choices, and the scene that they make."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pronoun_studio.actions import fidelity
from pronoun_studio.gui.fidelity.choosers import PronounChooser, TemplatesChooser
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.workspace import Workspace

_OPENING_CASE = "accusative"
"""The default model gets this story right, and wrong from the first distractor on."""


class Casting(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._variant = workspace, 0
        self._edited: dict[object, fidelity.Scene] = {}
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
            label.setContentsMargins(8 * bool(layout.count()), 0, 0, 0)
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
        for chooser in (self.who, self.rival):
            chooser.offer(self._workspace.project)

    def scene(self) -> fidelity.Scene:
        """Raises where the choices make none."""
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

    def keep(self, scene: fidelity.Scene, edits: dict[int, str]) -> None:
        self._edited[_key(scene)] = replace(scene, edits=edits)

    def shuffle(self, steps: int = 1) -> None:
        self._variant += steps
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


def _key(scene: fidelity.Scene) -> object:
    return scene.story.task, scene.story.contexts
