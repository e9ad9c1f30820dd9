"""Dialogs about the runs on screen: their differences, and saving their tables and figure."""

from functools import partial

from PySide6.QtWidgets import QWidget

from pronoun_studio.actions import fidelity
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.dialogs.paths import FolderPath, documents_folder
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Strip
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.plots.palette import FIGURE_FORMATS

_ABOUT_TEST = (
    "The first run’s accuracy less the second’s, on the items that both have. "
    "p is from a two-sided sign test over stories, adjusted by Holm’s method."
)
_NOTHING_SHARED = "These runs share no items. They need the same templates, sets and a seed."


class DifferencesDialog(FormDialog):
    def __init__(self, parent: QWidget, report: fidelity.Report) -> None:
        super().__init__(parent, "Differences between runs", "Close", can_cancel=False)
        self.setMinimumWidth(700)
        _, *rows = report.tables().get("Differences", [[]])
        self.rows = RowsModel("First run", "Second run", ">Shared items", ">Points", ">p")
        self.rows.set_rows(rows)
        self.form.addRow(ui.text(_ABOUT_TEST if rows else _NOTHING_SHARED, "muted", wrap=True))
        if rows:
            table = Table("Differences", self.rows, stretch=(0, 1))
            table.fit_rows(10)
            self.form.addRow(ui.card(table))


class SaveDialog(FormDialog):
    def __init__(self, parent: QWidget, report: fidelity.Report, news: Strip) -> None:
        super().__init__(parent, "Save the tables and the figure", "Save")
        self.setMinimumWidth(560)
        self._report, self._news = report, news
        self.folder = FolderPath("Folder", documents_folder() / "fidelity")
        self.kind = ui.chooser("Figure", ((kind.upper(), kind) for kind in FIGURE_FORMATS))
        add_row(self.form, "&Folder", self.folder)
        add_row(self.form, "F&igure", self.kind)
        about = (
            "The tables are CSV and LaTeX. They replace an earlier report that nobody has edited."
        )
        self.form.addRow("", ui.text(about, "muted", wrap=True))
        self.folder.setFocus()

    def submit(self) -> bool:
        write = partial(fidelity.write_report, self._report, self.folder.path)
        figure, *_ = self.confirmed(lambda force: write(self.kind.currentData(), force=force))
        self._news.say(f"Saved {figure} and the tables beside it.")
        return True
