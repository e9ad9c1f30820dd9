"""The WinoBias and WinoPron tabs, with the list of sentences that systems get wrong."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from pronoun_studio import actions
from pronoun_studio.actions.bias import Challenge, Study, winobias_study, winopron_study
from pronoun_studio.formats.corpora.winobias import SPLITS
from pronoun_studio.gui.fidelity.bias.source import DataSource
from pronoun_studio.gui.fidelity.bias.tab import StudyTab
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Banner
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.wording import counted
from pronoun_studio.studies.bias.challenge import Judgement, system_title
from pronoun_studio.studies.bias.winopron import DEFAULT_SETS

_WINOBIAS_FILES = "WinoBias (*.zip *stereotype*);;All files (*)"
_TEMPLATE_FILES = "Templates (*.zip *.tsv *.csv);;All files (*)"
_VERSIONS = (("Two people", ""), ("One person", "single"), ("Winogender", "winogender"))
_OUTPUTS = "Chains (*conll *.conllu *.jsonl *.jsonlines *.json);;All files (*)"


class _FailuresModel(RowsModel):
    def cells(self, row: int) -> Sequence[object]:
        failure: Judgement = self.rows[row]
        text = failure.item.marked()
        return text, failure.condition, system_title(failure.system), failure.said[:40], text


class Failures(QWidget):
    """The list of sentences that systems got wrong, with its two filters."""

    opened = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._all: Sequence[Judgement] = ()
        self.system, self.condition = ui.chooser("System"), ui.chooser("Condition")
        self.count = ui.ShortText("muted")
        self.model = _FailuresModel(
            "Sentence, with the right answer", "Condition", "System", "Linked to"
        )
        self.table = Table("Failures. Enter opens one on the Chains page", self.model)
        self.open = ui.button("Open on the Chains pa&ge", self._open)
        self.tools = ui.holding(ui.row(self.count, self.system, self.condition, self.open))
        self.setLayout(ui.column(self.table))
        for chooser in (self.system, self.condition):
            chooser.currentIndexChanged.connect(self._filter)
        self.table.activated.connect(self._open)

    def show_all(self, systems: Sequence[str], failures: Sequence[Judgement]) -> None:
        """List these failures, and offer their systems and conditions as filters."""
        self._all = failures
        ui.set_options(
            self.system, [("Every system", ""), *((system_title(s), s) for s in systems)]
        )
        whole = sorted({failure.item.condition for failure in failures})
        parts = [(part,) for side in zip(*whole, strict=True) for part in sorted(set(side))]
        options = [(", ".join(words), "\t".join(words)) for words in (*parts, *whole)]
        ui.set_options(self.condition, [("Every condition", ""), *options])
        self._filter()

    def select(self, selection: str) -> None:
        """Show the failures behind a part of the figure."""
        system, _, condition = selection.partition("\t")
        if self.condition.findData(condition) < 0:  # no system fails there
            self.condition.addItem(condition.replace("\t", ", "), condition)
        for chooser, wanted in ((self.system, system), (self.condition, condition)):
            chooser.setCurrentIndex(chooser.findData(wanted))

    def _filter(self) -> None:
        system = self.system.currentData()
        wanted = set(filter(None, (self.condition.currentData() or "").split("\t")))
        shown = [
            failure
            for failure in self._all
            if system in ("", failure.system) and wanted <= set(failure.item.condition)
        ]
        row, scrolled = self.table.current_row, self.table.verticalScrollBar().value()
        current = self.model.rows[row] if row >= 0 else None
        self.model.set_rows(shown)
        if current in shown:  # a run that goes on must not move the reader's place
            self.table.select_quietly(shown.index(current))
            self.table.verticalScrollBar().setValue(scrolled)
        elif shown:
            self.table.select_quietly(0)
        self.count.setText(counted(len(shown), "failure"))
        self.open.setEnabled(bool(shown))

    def _open(self) -> None:
        if self.table.current_row >= 0:
            self.opened.emit(self.model.rows[self.table.current_row].document)


class ChallengeTab(StudyTab):
    """The tab of a study in which systems answer sentences."""

    def __init__(self, workspace: Workspace, news: Banner, title: str, source: DataSource) -> None:
        super().__init__(workspace, news, title, source)
        self.failures = Failures()
        self.add = ui.button("&Add a system…", self._ask_for_output)
        self.add.setToolTip(ui.tooltip("Score another system’s chains for the same sentences."))
        self.details.add(self.failures, "Failures", self.failures.tools)
        self.failures.opened.connect(self.wants_chains)
        self.plot.picked.connect(self._show_picked)

    def finish(self, *options: QWidget) -> None:
        """Lay the tab out, with the study's own `options`."""
        self.lay_out(Qt.Orientation.Vertical, [335, 200], *options, self.add)

    def add_output(self, path: Path) -> None:
        """Score another system's chains from a file too."""
        if isinstance(study := self.study, Challenge):
            self.change(lambda: study.add_output(path))

    def show_sentences(self, results: Any) -> None:
        """List the failures."""
        self.failures.show_all(list(results.systems), results.failures)

    def _ask_for_output(self) -> None:
        title = "Open another system’s chains"
        if chosen := QFileDialog.getOpenFileName(self, title, "", _OUTPUTS)[0]:
            self.add_output(Path(chosen))

    def _show_picked(self, selection: str) -> None:
        self.details.tabs.setCurrentIndex(0)
        self.failures.select(selection)
        self.failures.table.setFocus()


class WinoBiasTab(ChallengeTab):
    """WinoBias, with a choice of its test or development part."""

    def __init__(self, workspace: Workspace, news: Banner) -> None:
        source = DataSource("winobias", "Built-in sentences", _WINOBIAS_FILES)
        super().__init__(workspace, news, "WinoBias", source)
        self.split = ui.chooser("Part", ((f"{name.capitalize()} part", name) for name in SPLITS))
        self.split.currentIndexChanged.connect(self.start)
        self.finish(self.split)

    def prepare(self) -> Callable[[], Study[Any]]:
        """Read which data and part are chosen."""
        self.split.setVisible(self.source.path is not None)
        return partial(winobias_study, self.source.path, split=self.split.currentData())


class WinoPronTab(ChallengeTab):
    """WinoPron, with a choice of templates and pronoun sets."""

    def __init__(self, workspace: Workspace, news: Banner) -> None:
        source = DataSource("winopron", "Built-in sentences", _TEMPLATE_FILES)
        super().__init__(workspace, news, "WinoPron", source)
        self.version = ui.chooser("Version of the templates")
        hint = "Sets, apart by commas"
        self.sets = ui.field(f"{hint}. Enter runs them", ", ".join(DEFAULT_SETS), hint)
        self.sets.setToolTip(ui.tooltip("Any pronoun sets, apart by commas. Enter runs them."))
        self.sets.setFixedWidth(270)
        self.version.currentIndexChanged.connect(self.start)
        self.sets.returnPressed.connect(self.start)
        self.finish(self.version, self.sets)

    def prepare(self) -> Callable[[], Study[Any]]:
        """Read which data, templates and sets are chosen."""
        ui.set_options(self.version, _VERSIONS if self.source.path else _VERSIONS[:2])
        typed = filter(None, map(str.strip, self.sets.text().split(",")))
        version = self.version.currentData()
        return partial(
            winopron_study,
            self.source.path,
            sets=actions.read_sets(typed, project=self.workspace.project),
            single=version == "single",
            winogender=version == "winogender",
        )
