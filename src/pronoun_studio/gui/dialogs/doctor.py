"""What the window and the models need on this computer, and how to get what is missing."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QGridLayout, QScrollArea, QWidget

from pronoun_studio.actions.doctor import describe_installation, examine
from pronoun_studio.gui.dialogs.form import FormDialog
from pronoun_studio.gui.preferences import Preferences
from pronoun_studio.gui.runner import Job, Lane, Runner
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.runtime.crashes import log_crash
from pronoun_studio.runtime.diagnosis import TITLES, Finding
from pronoun_studio.runtime.model_options import ModelOptions

_SIGN_SIZE = 17
_SIGNS = {True: "check-circle-outline", False: "alert-outline", None: "minus-circle-outline"}


class DoctorDialog(FormDialog):
    """Runs the checks of `doctor`, and lists each finding as it comes."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "This installation", "Close", can_cancel=False)
        self.setMinimumSize(760, 500)
        self.findings: list[Finding] = []
        grid = QGridLayout()
        grid.setSpacing(11)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(2, 1)
        grid.setRowStretch(len(TITLES), 1)
        self._rows = {key: (ui.text(), ui.text("Checking…", "muted", wrap=True)) for key in TITLES}
        for row, (key, (sign, detail)) in enumerate(self._rows.items()):
            sign.setFixedSize(_SIGN_SIZE, _SIGN_SIZE)
            detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            for column, part in enumerate((sign, ui.text(TITLES[key], "heading"))):
                grid.addWidget(part, row, column, Qt.AlignmentFlag.AlignTop)
            detail.setAlignment(Qt.AlignmentFlag.AlignTop)
            grid.addWidget(detail, row, 2)
        area = QScrollArea(widgetResizable=True)
        area.setAccessibleName("Checks")
        area.setWidget(ui.holding(grid))
        self.copy = ui.button("Copy the report", self._copy)
        about = ui.text(describe_installation(), "muted")
        self.form.addRow(ui.row(about, self.copy, grow=about))
        self.form.addRow(area)
        self.ok.setFocus()

        theme().changed.connect(self._paint_signs)
        self._runner = Runner(self)
        self._runner.run(
            "doctor",
            partial(self._examine, Preferences().model_options),
            lambda _: None,
            failed=lambda error: self._show_problem(log_crash(error)),
            lane=Lane.LONG,
        )

    def done(self, result: int) -> None:
        """Stop the checks as the dialog closes."""
        self._runner.close()
        super().done(result)

    def _examine(self, options: ModelOptions, job: Job) -> None:
        for finding in examine(options, job.cancelled):
            self._runner.post(partial(self._show, finding))

    def _show(self, finding: Finding) -> None:
        self.findings.append(finding)
        self._paint_signs()
        sign, detail = self._rows[finding.key]
        sign.setAccessibleName(finding.verdict)
        detail.setText("\n".join(filter(None, (finding.detail, finding.remedy))))
        ui.set_role(detail, "muted" if finding.ok is None else "")

    def _paint_signs(self) -> None:
        colours = theme().colours
        inks = {True: colours.accent, False: colours.warning, None: colours.muted}
        for finding in self.findings:
            icon = theme().icon(_SIGNS[finding.ok], inks[finding.ok])
            self._rows[finding.key][0].setPixmap(icon.pixmap(_SIGN_SIZE, _SIGN_SIZE))

    def _copy(self) -> None:
        lines = [describe_installation(), *map(str, self.findings)]
        QApplication.clipboard().setText("\n".join(lines))
