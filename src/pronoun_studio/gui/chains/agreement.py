"""The Agreement tab: how far annotators' chains agree, overall, by pair and by document."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from pronoun_studio.actions.annotating import ChainAgreement, chain_agreement
from pronoun_studio.actions.annotating.agreement import (
    BY_ANNOTATOR,
    NO_OVERLAP,
    least_first,
    row_title,
)
from pronoun_studio.gui.chains.tab import ChainTab
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.metrics.chain_agreement import MEASURES
from pronoun_studio.runtime.wording import one_line

_MEANINGS = (
    "The same spans, in any chain",
    "The mean of MUC, B³ and CEAF",
    "The same links, by chain size",
    "Krippendorff’s, corrected for chance",
)
_FIGURES = [f">{title}" for title in MEASURES.values()]


class AgreementTab(ChainTab):
    """Shows a `ChainAgreement`, which is measured in the background."""

    wants_document = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.report: ChainAgreement | None = None
        self.singletons = QCheckBox("Count chains of one &mention")
        self.predicted = QCheckBox("Count work begun from a &prediction")
        self.all_pairs = QCheckBox("&List every pair")
        self._pairs_heading, self._pairs_note = ui.text(role="heading"), ui.text(role="muted")
        self.figures = [ui.text(role="figure") for _ in MEASURES]
        self.caveat = ui.text(role="error", wrap=True)
        self.pairs = RowsModel("Annotators", "Started", ">Documents", ">Mentions", *_FIGURES)
        self.documents = RowsModel("Document", "Started", ">Mentions", *_FIGURES)
        self._pair_table = Table("Agreement of each pair", self.pairs, stretch=(0, 1))
        self.table = Table("Agreement on each document", self.documents, stretch=(0, 1))
        self._keys: list[str] = []
        self._lay_out()
        for box in (self.singletons, self.predicted):
            box.setChecked(True)
            box.toggled.connect(self.invalidate)
        self.all_pairs.toggled.connect(self._show_pairs)
        self.table.activated.connect(lambda at: self.wants_document.emit(self._keys[at.row()]))

    def _lay_out(self) -> None:
        self.tools = ui.holding(ui.row(ui.STRETCH, self.singletons, self.predicted, spacing=18))
        tiles = ui.row(spacing=10)
        for title, figure, meaning in zip(MEASURES.values(), self.figures, _MEANINGS, strict=True):
            lines = ui.text(title, "muted"), figure, ui.text(meaning, "muted", wrap=True)
            tiles.addWidget(ui.card(*lines, ui.STRETCH, spacing=0), 1)
        hint = ui.text("Least agreement first. Enter opens one for adjudication.", "muted")
        heading = ui.row(ui.text("Documents", "heading"), hint, ui.STRETCH)
        pairs_heading = ui.row(self._pairs_heading, self._pairs_note, ui.STRETCH, self.all_pairs)
        pairs = ui.card(pairs_heading, self._pair_table, spacing=2)
        documents = ui.card(heading, self.table, grow=self.table, spacing=2)
        parts = tiles, self.caveat, pairs, documents
        self.body.setLayout(ui.column(*parts, grow=documents, spacing=10))
        self.body.setFocusProxy(self.table)

    def refresh(self) -> None:
        """Measure again, with the options that are ticked."""
        singletons, predicted = self.singletons.isChecked(), self.predicted.isChecked()
        self.workspace.runner.run(
            "agreement on chains",
            lambda job: chain_agreement(job.project, singletons=singletons, predicted=predicted),
            self._show_report,
        )

    def _show_report(self, report: ChainAgreement) -> None:
        self.report = report
        if not report.documents:
            detail = NO_OVERLAP
            if not self.predicted.isChecked():
                detail += " Work begun from a prediction is left out."
            offer = ("Annotate", self.wants_annotate_tab.emit)
            self.show_empty("scale-balance", "No agreement to measure yet", detail, offer)
            return
        overall = zip(self.figures, MEASURES.values(), report.overall.texts, strict=True)
        for label, title, text in overall:
            label.setText(text)
            label.setAccessibleName(f"{title} {text}")
        self.caveat.setText(report.caveat or "")
        self.caveat.setVisible(bool(report.caveat))
        self._show_pairs()
        documents = least_first(report.documents)
        self._keys = list(documents)
        rows = [
            (one_line(key), started := report.starts_of(key), row.mentions, *row.texts, started)
            for key, row in documents.items()
        ]
        self.documents.set_rows(rows)
        self.table.select_quietly(max(self.table.current_row, 0))
        self.show_body()

    def _show_pairs(self) -> None:
        if not (report := self.report):
            return
        all_pairs = self.all_pairs.isChecked() or not report.has_many_pairs
        self.all_pairs.setVisible(report.has_many_pairs)
        self._pairs_heading.setText("Pairs" if all_pairs else "Annotators")
        self._pairs_note.setText("" if all_pairs else BY_ANNOTATOR)
        rows = [
            (row_title(names), report.starts(*names), row.documents, row.mentions, *row.texts)
            for names, row in report.rows(all_pairs=all_pairs).items()
        ]
        self.pairs.set_rows(rows)
        self._pair_table.fit_rows(4)
