"""What the window shows while no project is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QWidget

from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.runtime.resources import resource


class Welcome(QWidget):
    """Offers ways to start, each a caption with its action, and the recent projects."""

    def __init__(
        self,
        starts: Sequence[tuple[str, Callable[[], object]]],
        recent: Sequence[Path],
        open_recent: Callable[[Path], object],
    ) -> None:
        super().__init__()
        logo, centre = QLabel(), Qt.AlignmentFlag.AlignCenter
        logo.setPixmap(QIcon(str(resource("icon.svg"))).pixmap(84, 84))
        motto = "From a Reddit dump to gold data. Drop a dump or a project here to begin."
        heading = [logo, ui.text("Pronoun Studio", "figure"), ui.text(motto, "muted")]
        buttons = [
            ui.button(caption, action, "" if index else "primary")
            for index, (caption, action) in enumerate(starts)
        ]
        lines = ui.column(ui.STRETCH, *heading, spacing=10)
        lines.addSpacing(10)
        lines.addLayout(ui.row(ui.STRETCH, *buttons, ui.STRETCH))
        for label in heading:
            label.setAlignment(centre)
        if recent:
            lines.addSpacing(18)
            lines.addWidget(ui.text("Recent projects", "muted"), alignment=centre)
        for path in recent:
            button = ui.button(ui.literal(path.name), partial(open_recent, path), "quiet")
            button.setToolTip(ui.tooltip(str(path)))
            lines.addWidget(button, alignment=centre)
        lines.addStretch(1)
        self.setLayout(lines)
        self.setFocusProxy(buttons[0])
