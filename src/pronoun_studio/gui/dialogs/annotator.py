"""Asks who is working."""

from PySide6.QtWidgets import QWidget

from pronoun_studio import actions
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError


class AnnotatorDialog(FormDialog):
    """Sets the workspace's annotator to a known or a new name."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Who is working?", "Continue")
        self._workspace = workspace
        team = actions.list_annotators(workspace.project)
        self._name = ui.chooser("Name", ((who.name, who.name) for who in team if not who.simulated))
        ui.allow_typing(self._name)
        self._name.setEditText(workspace.annotator)
        note = "Choose your name, or type a new one. A new name joins the team when it labels."
        self.form.addRow(ui.text(note, "muted", wrap=True))
        add_row(self.form, "&Name", self._name)
        self._name.setFocus()
        if editor := self._name.lineEdit():
            editor.selectAll()

    def submit(self) -> bool:
        """Switch to the name, unless a simulated annotator has it."""
        name = self._name.currentText()
        known = actions.find_annotator(self._workspace.project, name)
        if known and known.simulated:
            raise InputError(f"{known.name} is a simulated annotator. Choose another name.")
        self._workspace.set_annotator(name)
        return True
