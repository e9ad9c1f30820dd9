"""The Batch tab: stored runs side by side, and the failures behind each point."""

from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QFileDialog

from pronoun_studio.actions import fidelity
from pronoun_studio.gui.dialogs.messages import explain
from pronoun_studio.gui.fidelity.failures import Failures
from pronoun_studio.gui.fidelity.figures_table import Figures, FiguresTable, figures_of
from pronoun_studio.gui.fidelity.new_run import NewRunDialog
from pronoun_studio.gui.fidelity.reporting import DifferencesDialog, SaveDialog
from pronoun_studio.gui.fidelity.running import Order, Running
from pronoun_studio.gui.preferences import Preferences
from pronoun_studio.gui.runner import Job
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Activity, Strip
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.widgets.plot import Plot
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.crashes import APP_NAME
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Progress
from pronoun_studio.runtime.wording import counted

_FOLDER = "fidelity/runs"
_VIEWS: dict[fidelity.View, str] = {
    "distractors": "By &distractors",
    "pronouns": "By p&ronoun set",
    "case": "By c&ase",
    "errors": "Kinds of err&or",
}
_REDRAW_MILLISECONDS = 1500


class BatchTab(Page):
    wants_chains = Signal(object)

    def __init__(self, workspace: Workspace, news: Strip) -> None:
        super().__init__(workspace)
        self._news = news
        own = platformdirs.user_data_path(APP_NAME, appauthor=False) / "runs"
        self.folder = Path(Preferences().get(_FOLDER) or own)
        self.runs: dict[Path, fidelity.Run] = {}
        self.report = fidelity.Report([])
        self._hidden: set[Path] = set()
        self._view: fidelity.View = "distractors"
        self._cell: fidelity.Cell | None = None
        self.running = Running(workspace, self)
        self.plot, self.table = Plot("Pronoun fidelity", workspace.runner), FiguresTable()
        self.failures, self._activity = Failures(), Activity(self.running.stop)
        self.only, self.shared = ui.chooser("Which items"), QCheckBox("Shared &items only")
        self._note = ui.ShortText("muted")
        self._resume = ui.button("Resu&me", self._resume_all)
        self._new = ui.button("&New run…", self._plan, "primary")
        self._lay_out()

        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MILLISECONDS)
        for signal in (self._redraw.timeout, self.only.currentIndexChanged, self.shared.toggled):
            signal.connect(self._compare)
        self.running.staged.connect(self._show_stage)
        self.running.advanced.connect(self._take)
        self.running.failed.connect(lambda error: news.say(explain(error), warning=True))
        self.table.toggled.connect(self._toggle)
        self.table.picked.connect(self._open)
        self.plot.picked.connect(lambda key: self._open(fidelity.Cell.from_key(key)))
        self.failures.closed.connect(partial(self._open, None))
        self.failures.wants_chains.connect(self.wants_chains)

    def _lay_out(self) -> None:
        self._folder = ui.button("Folder…", self._ask_for_folder)
        self.tools = ui.holding(
            ui.row(self._activity, self._resume, self._folder, self._new, grow=self._activity)
        )
        views, top = QButtonGroup(self), ui.row(spacing=4)
        for view, caption in _VIEWS.items():
            button = ui.button(caption, partial(self._choose_view, view), "quiet")
            button.setCheckable(True)
            button.setChecked(view == self._view)
            views.addButton(button)
            top.addWidget(button)
        self._differences = ui.button(
            "Differences…", lambda: DifferencesDialog(self, self.report).open()
        )
        save = ui.button("&Save…", lambda: SaveDialog(self, self.report, self._news).open())
        middle = ui.row(ui.card(self.plot, grow=self.plot), self.failures, spacing=10)
        middle.setStretch(0, 3)
        middle.setStretch(1, 2)
        self.failures.hide()
        self._resume.hide()
        tools = ui.row(top, ui.STRETCH, self.shared, self.only, self._differences, save)
        figures = ui.card(self.table, self._note, spacing=2)
        self.body.setLayout(ui.column(tools, middle, figures, grow=middle))
        self.body.setFocusProxy(self.table)

    def showEvent(self, event: QShowEvent) -> None:
        """A command may have added to the folder meanwhile."""
        self.refresh()

    def refresh(self) -> None:
        folder = self.folder

        def read(job: Job) -> tuple[list[fidelity.Run], list[str]]:
            runs, problems = [], []
            for path in fidelity.find_runs(folder) if folder.is_dir() else ():
                try:
                    runs.append(fidelity.read_run(path))
                except InputError as error:
                    problems.append(str(error))
            return runs, problems

        self._folder.setToolTip(ui.tooltip(f"The runs are kept in {folder}"))
        self.workspace.runner.run("stored runs", read, self._take_all)

    def open_file(self, path: Path) -> None:
        """A folder of runs, or a run in one."""
        self.folder = path if path.is_dir() else path.parent
        Preferences().set(_FOLDER, str(self.folder.absolute()))
        self.refresh()

    def _take_all(self, read: tuple[list[fidelity.Run], list[str]]) -> None:
        self.runs = {run.path: run for run in read[0]}
        if read[1]:
            self._news.say(" ".join(read[1][:2]), warning=True)
        self._compare()

    def _take(self, run: fidelity.Run) -> None:
        if run.path.parent != self.folder:
            return
        is_new, self.runs[run.path] = run.path not in self.runs, run
        if is_new or run.is_finished:
            self._compare()
        elif self.isVisible() and not self._redraw.isActive():
            self._redraw.start()

    def _compare(self) -> None:
        runs, view, shared = list(self.runs.values()), self._view, self.shared.isChecked()
        counts = sorted({count for run in runs for count in run.plan.distractors})
        options = ((counted(count, "distractor"), count) for count in counts)
        ui.set_options(self.only, [("Any distractors", None), *options])
        self.only.setVisible(view in ("pronouns", "case"))
        only = [self.only.currentData()] * (
            self.only.currentIndex() > 0 and not self.only.isHidden()
        )
        shown = [run for run in runs if run.path not in self._hidden]

        def compare(job: Job) -> tuple[fidelity.Report, Figures]:
            report = fidelity.Report(shown, distractors=only, shared=shared)
            return report, figures_of(report, view, runs)

        self.workspace.runner.run("runs side by side", compare, self._show_report)

    def _show_report(self, result: tuple[fidelity.Report, Figures]) -> None:
        self.report, figures = result
        self._offer_resuming()
        if not figures.rows:
            self.show_empty(
                "chart-line",
                "Starting…" if self.running.is_busy else "No runs yet",
                "A run scores a model on a balanced sample of stories with 0 to 5 distractors. "
                "It is saved as it goes, so you can stop and resume it.",
                None if self.running.is_busy else ("New run…", self._plan),
            )
            return
        self.table.show_figures(figures)
        self.shared.setVisible(self.shared.isChecked() or not self.report.is_like_for_like)
        self._differences.setEnabled(len(self.report.runs) > 1)
        notes = self.report.notes[self._view == "errors" :]
        self._note.setText(" ".join([*notes, "Click a point or a figure to see its failures."]))
        self._show_cell()
        self.show_body()

    def _open(self, cell: fidelity.Cell | None) -> None:
        self._cell = cell
        (self.failures.table if cell else self.table).setFocus()
        self._show_cell()
        if cell:
            self.failures.table.setFocus()

    def _show_cell(self) -> None:
        report, view = self.report, self._view
        cell = self._cell if self._cell and self._cell.run in report.runs else None
        self.failures.setVisible(cell is not None)
        if cell:
            self.failures.show_cell(report, cell)
        about = f"{_VIEWS[view].replace('&', '')}. The table below has the same figures."
        self.plot.show_figure(lambda look: fidelity.plot(report, view, look, cell), about)

    def _choose_view(self, view: fidelity.View) -> None:
        self._view, self._cell = view, None
        self._compare()

    def _toggle(self, path: Path) -> None:
        self._hidden ^= {path}
        self._compare()

    def _plan(self) -> None:
        def start(scorers: list[fidelity.Scorer], plan: fidelity.Plan) -> None:
            self.running.add(Order(self.folder, scorer, plan) for scorer in scorers)
            self._compare()

        NewRunDialog(self, self.workspace.project, start).open()

    def _unfinished(self) -> list[fidelity.Run]:
        return [r for r in self.runs.values() if not r.is_finished and r.path not in self._hidden]

    def _offer_resuming(self) -> None:
        self._resume.setVisible(bool(self._unfinished()) and not self.running.is_busy)

    def _resume_all(self) -> None:
        self.running.add(Order(self.folder, run.scorer, run.plan) for run in self._unfinished())

    def _show_stage(self, stage: Progress | None) -> None:
        self._activity.show_stage(stage)
        self._offer_resuming()
        if stage is None:
            self._compare()

    def _ask_for_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "A folder of runs", str(self.folder)):
            self.open_file(Path(chosen))
