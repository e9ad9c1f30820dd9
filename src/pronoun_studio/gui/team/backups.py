"""Lists a project's backups, and goes back to one."""

from pathlib import Path

from pronoun_studio.actions import team
from pronoun_studio.gui.dialogs.form import FormDialog
from pronoun_studio.gui.dialogs.messages import ask_to_force
from pronoun_studio.gui.project_window import ProjectWindow
from pronoun_studio.gui.runner import Job
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.work_bar import WorkBar
from pronoun_studio.gui.workspace import lock_project
from pronoun_studio.runtime.errors import StudioError
from pronoun_studio.runtime.wording import describe_bytes

_JOB = "backup contents"
_COUNTS = ("matches", "labels", "verdicts", "chains")
_ABOUT = (
    "The project goes back to the backup that you choose. Its present state is backed up first, "
    "so this can be reversed. Removed posts stay removed."
)
_NONE = (
    "There is no backup yet. One is made before each merge, and every ten minutes while you work. "
    "Team > Back up now makes one at once."
)


class RestoreDialog(FormDialog):
    """Offers the backups of the project at `path`, with `chosen` selected."""

    def __init__(self, window: ProjectWindow, path: Path, chosen: Path | None = None) -> None:
        self._backups = team.list_backups(path)
        some = bool(self._backups)
        super().__init__(window, "Restore a backup", "Restore" if some else "OK", can_cancel=some)
        self._window, self._path = window, path
        self.form.addRow(ui.text(_ABOUT if some else _NONE, "muted", wrap=True))
        if not some:
            return
        self.setMinimumWidth(720)
        counts = (f">{key.title()}" for key in _COUNTS)
        self.rows = RowsModel(">No.", "Made", "Why", *counts, ">Size")
        self.table = Table("Backups, the newest first", self.rows, stretch=(2,))
        self.table.activated.connect(self.accept)
        self.form.addRow(ui.card(self.table))
        self._show_counts([{}] * len(self._backups))
        self.table.fit_rows(8)
        paths = [backup.path for backup in self._backups]
        self.table.select_quietly(paths.index(chosen) if chosen in paths else 0)
        self.table.setFocus()
        if window.studio:
            jobs, backups = window.studio.workspace.runner, self._backups
            jobs.run(_JOB, lambda job: list(map(_count, backups)), self._show_counts)
            self.finished.connect(lambda: jobs.forget(_JOB))

    def submit(self) -> bool:
        """Restore the selected backup."""
        if not self._backups:
            return True
        backup = self._backups[self.table.current_row]
        if studio := self._window.studio:
            studio.label.save_note()
            _restore(studio.work, backup, force=False)
            return True
        lock = lock_project(self._path)
        try:
            self.confirmed(lambda force: team.restore_backup(self._path, backup, force=force))
        finally:
            lock.unlock()
        self._window.open_project(self._path)
        return True

    def _show_counts(self, counts: list[dict[str, int]]) -> None:
        rows = [
            (b.number, b.when, b.why, *(n.get(key, "–") for key in _COUNTS), describe_bytes(b.size))
            for b, n in zip(self._backups, counts, strict=True)
        ]
        self.rows.set_rows(rows)


def _count(backup: team.Backup) -> dict[str, int]:
    try:
        return team.count_work(backup.path)
    except StudioError:  # restoring it will say why
        return {}


def _restore(work: WorkBar, backup: team.Backup, *, force: bool) -> None:
    def restore(job: Job) -> team.Restored:
        return team.restore_backup(job.project, backup, force=force)

    def done(_: team.Restored) -> None:
        work.start_over()
        when = backup.when
        work.banner.say(f"Restored the backup of {when}. What it replaced is the newest backup.")

    def failed(error: Exception) -> None:
        ask_to_force(work.banner.window(), error, lambda: _restore(work, backup, force=True))

    work.start("Restoring…", restore, done, failed, can_cancel=False)
