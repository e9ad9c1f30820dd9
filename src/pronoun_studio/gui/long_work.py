"""Mining, exporting and merging: one at a time, with progress and a way to cancel."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QTimer

from pronoun_studio import actions
from pronoun_studio.actions import team
from pronoun_studio.core.errors import StudioError
from pronoun_studio.core.progress import Progress
from pronoun_studio.core.records import IT, NEOPRONOUN
from pronoun_studio.core.wording import counted
from pronoun_studio.gui.dialogs.messages import Message, offer_details
from pronoun_studio.gui.widgets.notices import Strip
from pronoun_studio.gui.workspace import LONG_WORK, Workspace

T = TypeVar("T")
_FIRST_BACKUP_MILLISECONDS = 20_000
_BACKUP_MILLISECONDS = 600_000


class LongWork:
    def __init__(self, workspace: Workspace, strip: Strip) -> None:
        self._workspace, self.strip = workspace, strip
        self._cancel = threading.Event()
        workspace.saved.connect(strip.hide_if_read)
        self.backup_timer = QTimer(workspace, interval=_FIRST_BACKUP_MILLISECONDS)
        self.backup_timer.timeout.connect(self._roll_backups)
        self.backup_timer.start()

    @property
    def running(self) -> bool:
        return self._workspace.jobs.is_running(LONG_WORK)

    def mine(self, inputs: list[Path], query: actions.Query, scheduler: str | None = None) -> None:
        def report(progress: Progress) -> None:
            self._workspace.jobs.post(lambda: self._show_progress(progress))

        def done(result: actions.MiningResult) -> None:
            self._show_mined(result)
            if result.matches and (query.finders == (IT,) or IT not in query.finders):
                self._workspace.set_task(IT if IT in query.finders else NEOPRONOUN)

        self.start(
            "Mining…",
            lambda project: actions.mine(
                project,
                inputs,
                query,
                workers=actions.default_workers(),
                scheduler=scheduler,
                on_progress=report,
                cancelled=self.cancelled,
            ),
            done,
        )

    def export(self, path: Path, options: actions.ExportOptions, force: bool = False) -> None:
        self.start(
            f"Exporting to {path.name}…",
            lambda project: actions.export(
                project, path, options, force=force, cancelled=self.cancelled
            ),
            lambda result: self.say(
                result.summary, getattr(result, "warnings", ()), "While exporting"
            ),
        )

    def copy(self, path: Path) -> None:
        self.start(
            f"Copying to {path.name}…",
            lambda project: actions.copy_project(project, path),
            lambda _: self.strip.say(f"Saved a copy as {path.name}."),
        )

    def back_up(self) -> None:
        self.start(
            "Backing up…",
            team.back_up,
            lambda made: self.strip.say(f"Backed up to {made.path.parent.name}/{made.path.name}."),
            can_cancel=False,
        )

    def purge_backups(self) -> None:
        self.start(
            "Purging the backups…",
            team.purge_backups,
            lambda purge: self.strip.say(purge.summary),
            can_cancel=False,
        )

    def offer_purge(self, backups: Sequence[Path]) -> None:
        if backups:
            question = (
                f"{counted(len(backups), 'backup')} may still hold the removed text. Purging "
                "erases it there and keeps the rest. Exports and packs are not reached."
            )
            title, window = "Purge the backups too?", self.strip.window()
            Message(window, title, question, "Purge the backups", self.purge_backups).open()

    def start_over(self) -> None:
        """After work that may have changed anything: matches, schemes or settings."""
        self._workspace.switched.emit()

    def say(
        self, summary: str, warnings: Sequence[str], title: str, *, warning: bool = True
    ) -> None:
        """Any warnings go behind a button, in a box with the title."""
        offer = offer_details(self.strip, title, warnings)
        self.strip.say(summary, offer, warning=warning and bool(warnings))

    def require_idle(self) -> None:
        if self.running:
            raise StudioError(
                "Mining, an export or a merge is still running. Wait for it, or cancel it."
            )

    def cancelled(self) -> bool:
        return self._cancel.is_set() or self._workspace.jobs.closing.is_set()

    def start(
        self,
        title: str,
        work: Callable[[actions.Project], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object] | None = None,
        *,
        can_cancel: bool = True,
    ) -> None:
        """`failed` takes the place of the usual message."""
        self.require_idle()
        self._cancel.clear()
        self.strip.say(title, ("&Cancel", self._cancel.set) if can_cancel else None, lasting=True)
        self.strip.show_progress(None)

        def finished(result: T) -> None:
            done(result)
            self._workspace.announce_outside_change()

        def stopped(error: Exception) -> None:
            self._workspace.announce_outside_change()
            if self._cancel.is_set() and isinstance(error, StudioError):
                self.strip.say(str(error))
            else:
                self.strip.hide()
                (failed or self._workspace.failed.emit)(error)

        self._workspace.jobs.run(LONG_WORK, work, finished, failed=stopped, long=True)
        self._workspace.changed.emit()

    def _roll_backups(self) -> None:
        def failed(error: Exception) -> None:
            if not self.running:
                self.strip.say(f"No backup was made. {error}", warning=True)

        def back_up(project: actions.Project) -> None:
            # A large file takes a while, and neither closing nor the user's work should wait.
            project.database.cancelled = lambda: self.running or jobs.closing.is_set()
            team.back_up_if_changed(project)

        jobs = self._workspace.jobs
        self.backup_timer.setInterval(_BACKUP_MILLISECONDS)
        if not self.running:
            jobs.run("backup", back_up, lambda _: None, failed=failed, long=True)

    def _show_progress(self, progress: Progress) -> None:
        self.strip.message.setText(f"Mining: {progress}")
        self.strip.show_progress(progress.done / max(progress.total, 1))

    def _show_mined(self, result: actions.MiningResult) -> None:
        counts = (
            (len(result.cut_off), "file", "cut off"),
            (result.bad_lines, "broken line", "skipped"),
            (result.unplaced, "post", "left out for lack of a date or subreddit"),
            (len(result.passed_over) - len(result.private), "file", "passed over"),
        )
        notes = [f"{counted(count, noun)} {fate}." for count, noun, fate in counts if count]
        self.say(
            " ".join([result.summary, *notes]),
            result.warnings,
            "While mining",
            warning=len(result.warnings) > len(result.passed_over),
        )
