"""Asks for whom to write packs, and where."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from pronoun_studio.actions import team
from pronoun_studio.actions.projects import require_whole
from pronoun_studio.actions.team.packs import due_a_pack
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.dialogs.paths import FolderPath, show_folder
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.work_bar import WorkBar
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted

_COLUMNS = 3
_ABOUT = (
    "A pack is a small project with one annotator’s queue and the guidelines, and nobody else’s "
    "labels or notes. They open it on their own computer and send it back to be merged."
)


class PacksDialog(FormDialog):
    """Offers a pack for each annotator with a share, to be written under `folder`."""

    def __init__(self, parent: QWidget, workspace: Workspace, work: WorkBar, folder: Path) -> None:
        require_whole(workspace.project)
        super().__init__(parent, "Write packs", "Write packs")
        self.setMinimumWidth(600)
        self._work, project = work, workspace.project
        self.annotators = {name: QCheckBox(ui.literal(name)) for name in due_a_pack(project)}
        grid = QGridLayout()
        grid.setContentsMargins(0, 6, 0, 4)
        for place, box in enumerate(self.annotators.values()):
            box.setChecked(True)
            grid.addWidget(box, *divmod(place, _COLUMNS))
        self.newcomers = ui.field("New annotators", hint="Names, with commas between")
        self.folder = FolderPath("Folder", folder / "packs")
        self.chains = QCheckBox("Include the &texts for chains")
        self.chains.setChecked(True)

        self.form.addRow(ui.text(_ABOUT, "muted", wrap=True))
        first = next(iter(self.annotators.values()), None)
        if first:
            add_row(self.form, "&For", grid, first)
        add_row(self.form, "&New annotators", self.newcomers)
        add_row(self.form, "F&older", self.folder)
        add_row(self.form, "", self.chains)
        (first or self.newcomers).setFocus()

    def submit(self) -> bool:
        """Start writing the packs."""
        names = [name for name, box in self.annotators.items() if box.isChecked()]
        names += filter(str.strip, self.newcomers.text().split(","))
        if not names:
            raise InputError("Tick an annotator, or type a new one’s name.")
        folder, chains = self.folder.path, self.chains.isChecked()
        work = self._work
        work.start(
            "Writing packs…",
            lambda job: team.write_packs(
                job.project, folder, names, chains=chains, cancelled=job.cancelled
            ),
            lambda packs: _announce(work, packs, folder),
        )
        return True


def _announce(work: WorkBar, packs: list[team.Pack], folder: Path) -> None:
    work.start_over()  # a newcomer changes everyone's share
    shares = ", ".join(f"{pack.annotator} {pack.remaining:,}" for pack in packs)
    summary = f"Wrote {counted(len(packs), 'pack')}. Items to label: {shares}."
    work.banner.say(summary, ("Show the folder", lambda: show_folder(folder)))
