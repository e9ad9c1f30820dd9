"""The tab for the study of main and subordinate clauses."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt

from pronoun_studio.actions.bias import Study, clause_study
from pronoun_studio.gui.fidelity.bias.source import DataSource
from pronoun_studio.gui.fidelity.bias.tab import StudyTab
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Banner
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.wording import counted
from pronoun_studio.studies.bias.clauses import ClauseResults, Critical

_FILES = "Gold chains (*.conllu *conll *.jsonl *.pronouns);;All files (*)"
_VERDICTS = {True: "right", False: "wrong"}


class ClausesTab(StudyTab):
    """The clause study, with the sentences in which a verb's focus could matter."""

    def __init__(self, workspace: Workspace, news: Banner) -> None:
        source = DataSource("clauses", "Built-in passages", _FILES)
        super().__init__(workspace, news, "clause", source)
        self._critical: list[Critical] = []
        self.model = RowsModel("Sentence", "Unified", "Split")
        self.table = Table("Sentences where focus could matter. Enter opens one", self.model)
        self.summary = ui.text("", "muted", wrap=True)
        self.reading, self.about = ui.text(wrap=True), ui.text("", "muted", wrap=True)
        self.open = ui.button("Open on the Chains pa&ge", self._open)
        parts = (self.summary, self.table, self.reading, self.about, ui.row(ui.STRETCH, self.open))
        self.details.add(ui.holding(ui.column(*parts, grow=self.table)), "Sentences")
        self.table.row_changed.connect(self._read)
        self.table.activated.connect(self._open)
        self.lay_out(Qt.Orientation.Horizontal, [480, 590])

    def prepare(self) -> Callable[[], Study[Any]]:
        """Read which corpus is chosen."""
        return partial(clause_study, self.source.path)

    def show_sentences(self, results: ClauseResults) -> None:
        """List the second experiment's sentences."""
        self._critical, steps = results.critical, results.steps
        self.summary.setText(
            f"A verb’s focus could matter for {steps['any_rival']:,} of "
            f"{counted(steps['anaphoric'], 'pronoun')}, or {steps['linked_rival']:,} counting only "
            "rivals in a chain. The split resolver’s small lexicon of verbs is an approximation."
        )
        rows = [(c.text, _VERDICTS[c.unified], _VERDICTS[c.split], c.text) for c in self._critical]
        self.model.set_rows(rows)
        if rows and self.table.current_row < 0:
            self.table.select_quietly(0)
        self._read(self.table.current_row)

    def _read(self, row: int) -> None:
        case = self._critical[row] if 0 <= row < len(self._critical) else None
        self.open.setEnabled(case is not None)
        self.reading.setText(case.text[:600] if case else "")
        self.about.setText(
            f"“{case.pronoun}” is “{case.antecedent[:60]}”. {case.document.key[:80]}."
            if case
            else ""
        )

    def _open(self) -> None:
        if self.table.current_row >= 0:
            self.wants_chains.emit(self._critical[self.table.current_row].document)
