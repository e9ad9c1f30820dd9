"""The status bar: who is working, whether their work is on disk, and where the models run."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStatusBar

from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.installation import MODEL_LIBRARIES, absent


class StatusBar(QStatusBar):
    """The line at the foot of the window."""

    def __init__(self, choose_annotator: Callable[[], object]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._name: str | None = None
        self._lacks_models = bool(absent(MODEL_LIBRARIES))
        self.setContentsMargins(6, 0, 12, 0)
        self.annotator = ui.button("", choose_annotator, "quiet")
        self.annotator.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.annotator.setAccessibleName("Switch annotator")
        self.saved = ui.ShortText("muted")
        self.saved.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.addPermanentWidget(self.annotator)
        self.addPermanentWidget(self.saved, 1)
        self.device = ui.text(role="muted")
        self.device.setContentsMargins(16, 0, 0, 0)
        self.addPermanentWidget(self.device)

    def watch(self, workspace: Workspace | None) -> None:
        """Follow this workspace from now on, or hide if there is none."""
        self.setVisible(workspace is not None)
        if workspace is None:
            return
        self._name = None
        self._show_annotator(workspace)
        workspace.switched.connect(lambda: self._show_annotator(workspace))
        self._show_device("")
        workspace.runner.device_changed.connect(self._show_device)
        workspace.saved.connect(lambda what: self.saved.setText(f"✓ Saved · {what}"))
        workspace.save_failed.connect(lambda: self.saved.setText("⚠ The last step was not saved"))

    def _show_device(self, device: str) -> None:
        idle = "not installed" if self._lacks_models else "not running"
        self.device.setText(f"Models: {device or idle}")

    def _show_annotator(self, workspace: Workspace) -> None:
        if (name := workspace.annotator) != self._name:
            self._name = name
            self.annotator.setText(
                ui.literal(f"Annotator: {name}") if name else "Choose an annotator…"
            )
            # The last step would give the previous annotator's label away.
            self.saved.setText(
                "Read-only" if workspace.project.read_only else "✓ Everything is saved"
            )
