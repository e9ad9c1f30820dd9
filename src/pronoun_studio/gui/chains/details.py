"""The lists under the panes, which say in words what the pictures show."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from pronoun_studio.actions.chain_comparison import NON_REFERENTIAL, ChainComparison, describe_it
from pronoun_studio.coref.predictions import ItReading
from pronoun_studio.domain.documents import Chain, Phrase
from pronoun_studio.gui.chains.lists import WrappingTable, tighten
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.runtime.wording import percent

_QUOTED = 25


class Details(QWidget):
    """The lists of differences and chains, and the selected mention's antecedents."""

    picked = Signal(object)
    wants_why = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._comparison: ChainComparison | None = None
        self.differences, self.chains = RowsModel(""), RowsModel(">#", "Left", "Right")
        self.antecedents = [RowsModel("", ">") for _ in range(2)]
        self.difference_table = WrappingTable("Differences", self.differences)
        self.chain_table = Table("Chains", self.chains, stretch=(1, 2))
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.setProperty("role", "tight")
        self.tabs.addTab(self.difference_table, "")
        self.tabs.addTab(self.chain_table, "")
        self.heading, self.reading = ui.ShortText("heading"), ui.ShortText("muted")
        self._it: ItReading | None = None
        self.why = ui.button("Why?", self.ask_why)
        self.why.setStyleSheet("padding: 0 10px")
        self.why.setToolTip("What the detector went by (?)")
        self._titles = [ui.ShortText("muted") for _ in range(2)]
        self._scores = [
            Table(f"Antecedents in the {side} pane", model)
            for side, model in zip(("left", "right"), self.antecedents, strict=True)
        ]
        self._lay_out()
        self.difference_table.row_changed.connect(self._pick_difference)
        self.chain_table.row_changed.connect(self._pick_chain)
        self.show_comparison(None)

    def _lay_out(self) -> None:
        for table in (self.difference_table, *self._scores):
            table.horizontalHeader().hide()
        for table in (self.chain_table, *self._scores):
            tighten(table)
        columns = ui.row(spacing=14)
        for title, table in zip(self._titles, self._scores, strict=True):
            title.setContentsMargins(8, 0, 0, 0)
            columns.addLayout(ui.column(title, table, grow=table, spacing=2), 1)
        heading = ui.row(self.heading, self.reading, self.why, grow=self.reading, spacing=14)
        layout = ui.row(spacing=10)
        layout.addWidget(ui.card(self.tabs), 1)
        layout.addWidget(ui.card(heading, columns, grow=columns, spacing=4), 1)
        self.setLayout(layout)

    def show_comparison(self, comparison: ChainComparison | None) -> None:
        """Fill the lists, or with None empty them."""
        self._comparison = comparison
        words = [(d.words, d.words) for d in comparison.differences] if comparison else []
        self.differences.set_rows(words or ([(comparison.verdict,)] if comparison else []))
        chains = comparison.chains.items() if comparison else ()
        rows = [
            (number, self._listed(left), self._listed(right)) for number, (left, right) in chains
        ]
        self.chains.set_rows([(*row, f"{row[1]} | {row[2]}") for row in rows])
        self.tabs.setTabText(0, f"▲ Differences ({len(words):,})" if words else "Differences")
        self.tabs.setTabText(1, f"Chains ({len(rows):,})" if rows else "Chains")
        self.show_selection(None)

    def show_selection(self, phrase: Phrase | None) -> None:
        """Show a phrase's antecedents. With None, those of the first pronoun that differs."""
        comparison = self._comparison
        differing = [d.phrases[0] for d in comparison.differences] if comparison else []
        self.difference_table.select_quietly(differing.index(phrase) if phrase in differing else -1)
        if comparison and phrase is None:
            personal = [p.phrase for p in comparison.analysis.pronouns if p.origin != "other"]
            telling = set(personal).intersection(differing) or personal or comparison.pronouns
            phrase = min(telling, default=None)
        self.heading.setText(
            f"Antecedents of “{comparison.quote(phrase)}”"
            if comparison and phrase
            else "Antecedents"
        )
        self._it = comparison.it_at(phrase) if comparison else None
        self.reading.setText(describe_it(self._it) if self._it else "")
        self.why.setVisible(self._it is not None)
        for side, model in enumerate(self.antecedents):
            scored = comparison.antecedents(side, phrase) if comparison and phrase else []
            rows = [(text, percent(chance)) for text, chance in scored]
            is_model = comparison and phrase and comparison.panes[side].resolution.antecedents
            note = "No likely antecedent" if is_model else "No scores"
            if comparison and phrase in comparison.panes[side].non_referential:
                rows, note = [(f"{NON_REFERENTIAL} Non-referential", ""), *rows], ""
            model.set_rows((rows or [(note, "")]) if phrase else [])
            self._titles[side].setText(
                comparison.panes[side].title if comparison and phrase else ""
            )

    def ask_why(self) -> None:
        """Ask for the explanation of the "it" that is shown, if there is one."""
        if self._it:
            self.wants_why.emit(self._it)

    def _listed(self, chain: Chain) -> str:
        assert self._comparison
        quoted = " · ".join(map(self._comparison.quote, chain[:_QUOTED]))
        return f"{quoted} …" if len(chain) > _QUOTED else quoted or "–"

    def _pick_difference(self, row: int) -> None:
        if self._comparison and 0 <= row < len(self._comparison.differences):
            self.picked.emit(self._comparison.differences[row].phrases[0])

    def _pick_chain(self, row: int) -> None:
        if self._comparison and row >= 0:
            left, right = list(self._comparison.chains.values())[row]
            self.picked.emit((left or right)[0])
