"""Chooses a study's data: the product's own, or files at a path, which is remembered."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from pronoun_studio.gui.preferences import Preferences
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.runtime.wording import one_line

_OWN, _FOLDER, _FILE = "", "?folder", "?file"


class DataSource(QWidget):
    """The *Data* list of a study's tab."""

    changed = Signal()

    def __init__(self, study: str, own_title: str, file_types: str) -> None:
        super().__init__()
        self.path: Path | None = None
        self._key, self._own_title, self._file_types = f"studies/{study}", own_title, file_types
        self._preferences = Preferences()
        self.chooser = ui.chooser("Data")
        self.chooser.setMaximumWidth(190)
        label = ui.text("&Data", "muted")
        label.setBuddy(self.chooser)
        self.setLayout(ui.row(label, self.chooser))
        self.setFocusProxy(self.chooser)
        self.chooser.activated.connect(self._choose)
        self._fill()

    def open(self, path: Path | None) -> None:
        """Use the data at a path, or with None the built-in data."""
        self.path = path and path.absolute()
        self._fill()
        self.changed.emit()

    def remember(self) -> None:
        """Keep the path for the next session, now that its data could be read."""
        if self.path:
            self._preferences.set(self._key, str(self.path))

    def _fill(self) -> None:
        known = dict.fromkeys(
            filter(None, (str(self.path or ""), self._preferences.get(self._key)))
        )
        options = [
            (self._own_title, _OWN),
            *((one_line(Path(path).name), path) for path in known),
            ("Open a folder…", _FOLDER),
            ("Open a file…", _FILE),
        ]
        ui.set_options(self.chooser, options)
        self.chooser.setCurrentIndex(self.chooser.findData(str(self.path or _OWN)))

    def _choose(self, place: int) -> None:
        chosen = self.chooser.itemData(place)
        if chosen in (_FOLDER, _FILE):
            self._fill()
            if chosen == _FOLDER:
                chosen = QFileDialog.getExistingDirectory(self, "Open the study’s data")
            else:
                chosen = QFileDialog.getOpenFileName(
                    self, "Open the study’s data", "", self._file_types
                )[0]
            if not chosen:
                return
        self.open(Path(chosen) if chosen else None)
