"""The Agreement tab: how far annotators' chains agree, overall, by pair and by document."""

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QCheckBox

from pronoun_studio.actions.annotating import ChainAgreement, chain_agreement
from pronoun_studio.actions.annotating.measuring import NO_OVERLAP, origin_title
from pronoun_studio.gui.chains.tab import ChainTab
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.metrics.chain_agreement import MEASURES, Figures
from pronoun_studio.runtime.wording import one_line

_MEANINGS = (
    "The same spans, in any chain",
    "The mean of MUC, B³ and CEAF",
    "The same links, by chain size",
    "Krippendorff’s, corrected for chance",
)
_FIGURES = [f">{title}" for title in MEASURES.values()]


class AgreementTab(ChainTab):
    wants_document = Signal(str)
    wants_annotating = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.report: ChainAgreement | None = None
        self.singletons = QCheckBox("Count chains of one &mention")
        self.predicted = QCheckBox("Count work begun from a &prediction")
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
        self.table.activated.connect(self._open)

    def _lay_out(self) -> None:
        self.tools.setLayout(ui.row(ui.STRETCH, self.singletons, self.predicted, spacing=18))
        tiles = ui.row(spacing=10)
        for title, figure, meaning in zip(MEASURES.values(), self.figures, _MEANINGS, strict=True):
            about = ui.text(meaning, "muted", wrap=True)
            tiles.addWidget(
                ui.card(ui.text(title, "muted"), figure, about, ui.STRETCH, spacing=0), 1
            )
        heading = ui.row(
            ui.text("Documents", "heading"),
            ui.text("Least agreement first. Enter opens one for adjudication.", "muted"),
            ui.STRETCH,
        )
        pairs = ui.card(ui.text("Pairs", "heading"), self._pair_table, spacing=2)
        documents = ui.card(heading, self.table, grow=self.table, spacing=2)
        self.body.setLayout(
            ui.column(tiles, self.caveat, pairs, documents, grow=documents, spacing=10)
        )
        self.body.setFocusProxy(self.table)

    def refresh(self) -> None:
        singletons, predicted = self.singletons.isChecked(), self.predicted.isChecked()
        self.workspace.runner.run(
            "agreement on chains",
            lambda job: chain_agreement(job.project, singletons=singletons, predicted=predicted),
            self._show_report,
        )

    def _show_report(self, report: ChainAgreement) -> None:
        self.report = report
        if not report.documents:
            detail = NO_OVERLAP + " Work begun from a prediction is left out." * (
                not self.predicted.isChecked()
            )
            offer = ("Annotate", self.wants_annotating.emit)
            self.show_empty("scale-balance", "No agreement to measure yet", detail, offer)
            return
        for label, title, text in zip(
            self.figures, MEASURES.values(), report.overall.texts, strict=True
        ):
            label.setText(text)
            label.setAccessibleName(f"{title} {text}")
        self.caveat.setText(report.caveat or "")
        self.caveat.setVisible(bool(report.caveat))
        self.pairs.set_rows(
            [
                (
                    " and ".join(names),
                    report.starts(*names),
                    one.documents,
                    one.mentions,
                    *one.texts,
                )
                for names, one in report.pairs.items()
            ]
        )
        self._pair_table.fit_rows(4)
        self._keys = sorted(report.documents, key=lambda key: _rank(report.documents[key]))
        self.documents.set_rows([_document_row(report, key) for key in self._keys])
        self.table.select_quietly(max(self.table.current_row, 0))
        self.show_body()

    def _open(self, index: QModelIndex) -> None:
        self.wants_document.emit(self._keys[index.row()])


def _rank(figures: Figures) -> float:
    """Two annotators who both found nothing to mark agree."""
    return next((one for one in (figures.conll_f1, figures.mention_f1) if one is not None), 1)


def _document_row(report: ChainAgreement, key: str) -> tuple[object, ...]:
    started = ", ".join(f"{name} {origin_title(one)}" for name, one in report.origins[key].items())
    figures = report.documents[key]
    return one_line(key), started, figures.mentions, *figures.texts, started
