"""Adjudication: disagreements, or a confusion cell's items, with everyone's labels and notes."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter

from pronoun_studio import actions
from pronoun_studio.actions.reliability import count_to_label
from pronoun_studio.domain.labels import Label
from pronoun_studio.gui.runner import Job
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.guidelines import Guidelines
from pronoun_studio.gui.widgets.keypad import Keypad
from pronoun_studio.gui.widgets.matches import MatchTable
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.widgets.passage import Passage, describe_source
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.metrics.consensus import common_ground
from pronoun_studio.runtime.wording import counted, one_line

_OPEN, _SETTLED, _CELL = "open", "settled", "cell"
_HINT = "Choose the gold label. Labels that you give this item from now on stay out of kappa."


class _Lists(NamedTuple):
    disputed: Sequence[str]
    adjudicated: Sequence[str]
    gold: int
    to_label: int
    """How many of the disputed ones the viewer has yet to label."""


class DisputesPage(Page):
    """Lists the items to settle, and saves a verdict with the usual keys."""

    wants_export = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.review: actions.Review | None = None
        self._cell: tuple[str, Sequence[str]] | None = None
        self._revealed: Sequence[str] | None = None
        self._wanted: str | None = None
        self._may_unblind = False
        """The annotator has agreed to see items that are still theirs to label."""
        self.shown = ui.chooser("Which items to show")
        self.shown.setMaximumWidth(420)
        self.tools = ui.tools(self.shown)
        self.table = MatchTable("Items to settle", workspace.project)
        for index in (0, 3):
            self.table.hideColumn(index)
        self.table.setColumnWidth(1, 110)
        self._source, self.state = ui.ShortText("muted"), ui.text(role="muted")
        self.passage = Passage(14)
        self.labels = RowsModel("Annotator", "Label", "Note")
        self._votes = Table("Everyone’s labels and notes", self.labels, stretch=(2,))
        self._votes.setWordWrap(True)
        self.keypad = Keypad(self.body)
        self._guidelines = Guidelines()

        heading = ui.row(self._source, self.state, grow=self._source)
        reading = ui.card(heading, self.passage, grow=self.passage)
        hint = ui.text(_HINT, "muted")
        work = ui.column(reading, ui.card(self._votes), hint, self.keypad, grow=reading)
        side = ui.column(ui.card(self.table), ui.card(self._guidelines), shares=(3, 2))
        splitter = QSplitter(childrenCollapsible=False, handleWidth=12)
        splitter.addWidget(ui.holding(side))
        splitter.addWidget(ui.holding(work))
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([300, 780])
        self.body.setLayout(ui.column(splitter))
        self.body.setFocusProxy(self.table)

        self.shown.currentIndexChanged.connect(self.invalidate)
        self.table.row_changed.connect(self._show_current)
        self.keypad.chosen.connect(self._settle)
        ui.shortcut(self.body, "Space", self.passage.toggle_whole)
        workspace.changed.connect(self.invalidate)
        self._offer_lists()

    def show_cell(self, title: str, ids: Sequence[str]) -> None:
        """List the items of a confusion cell."""
        self._cell, self._wanted = (title, ids), ids[0]
        self._offer_lists()
        self.shown.setCurrentIndex(self.shown.findData(_CELL))
        self.invalidate()

    def go_to(self, match_id: str) -> None:
        """Select a match, once the list has been read again."""
        self._wanted = match_id
        self.invalidate()

    def start_over(self) -> None:
        """Forget the cell, and the annotator's consent to see their own items."""
        self._cell = self._revealed = self.review = None
        self._may_unblind = False
        self._offer_lists()
        self.show_nothing()
        super().start_over()

    def refresh(self) -> None:
        """Read the lists again, in the background."""
        task, name = self.workspace.task, self.workspace.annotator
        if not name:
            why = "Seeing other people’s labels is recorded, to keep kappa honest."
            self.show_no_annotator(why)
            return

        def read(job: Job) -> _Lists:
            standing = actions.standing(job.project, task)
            own = count_to_label(job.project, task, name, standing.disputed)
            return _Lists(standing.disputed, standing.adjudicated, len(standing.gold), own)

        self.workspace.runner.run("disputes", read, self._show_lists)

    def _offer_lists(self, lists: _Lists | None = None) -> None:
        options = [
            (f"Open ({len(lists.disputed):,})" if lists else "Open", _OPEN),
            (f"Settled ({len(lists.adjudicated):,})" if lists else "Settled", _SETTLED),
        ]
        if self._cell:
            options.append((f"{self._cell[0]} ({len(self._cell[1]):,})", _CELL))
        ui.set_options(self.shown, options)

    def _show_lists(self, lists: _Lists) -> None:
        self._offer_lists(lists)
        if not self.isVisible():  # showing an item counts as having seen its labels
            self.invalidate()
            return
        ids = lists.adjudicated if self.shown.currentData() == _SETTLED else lists.disputed
        if self._cell and self.shown.currentData() == _CELL:
            ids = self._cell[1]
            if ids is not self._revealed:  # the cell itself tells how these were labelled
                actions.reveal(self.workspace.project, ids, viewer=self.workspace.annotator)
                self._revealed = ids
        elif ids is lists.disputed and lists.to_label and not self._may_unblind:
            self._ask_to_unblind(lists.to_label)
            return
        wanted, row = self._wanted or self.table.current_id, max(self.table.current_row, 0)
        self._wanted = None
        self.table.matches.set_rows(ids)
        self.table.select_quietly(ids.index(wanted) if wanted in ids else min(row, len(ids) - 1))
        self._guidelines.show_markdown(self.workspace.scheme.guidelines)
        if self.keypad.set_scheme(self.workspace.scheme):
            self.review = None
        self._show_current()
        if ids:
            self.show_body()
        else:
            self._show_none(lists)

    def _ask_to_unblind(self, count: int) -> None:
        def agree() -> None:
            self._may_unblind = True
            self.invalidate()

        self.review = None
        self.show_empty(
            "eye-off-outline",
            f"You have yet to label {count:,} of these",
            "Once you have seen how others labelled an item, your own label of it stays out of "
            "kappa for good. Finish your queue first, or go on.",
            ("Show the disagreements", agree),
        )

    def _show_none(self, lists: _Lists) -> None:
        if self.shown.currentData() == _SETTLED:
            detail = "Items that you settle are listed here."
            offer = ("Show the open ones", lambda: self.shown.setCurrentIndex(0))
            self.show_empty("gavel", "Nothing is settled yet", detail, offer)
        elif lists.gold:
            detail = f"{counted(lists.gold, 'gold item')} can be exported."
            offer = ("Export…", self.wants_export.emit)
            self.show_empty("check-all", "No open disagreements", detail, offer)
        else:
            detail = "Items that annotators label differently come here."
            offer = ("Start labelling", lambda: self.wants_page.emit("Label"))
            self.show_empty("gavel", "No disagreements", detail, offer)

    def _show_current(self) -> None:
        previous, match_id, viewer = self.review, self.table.current_id, self.workspace.annotator
        if match_id is None:
            self.review = None
            return
        self.review = review = actions.review(self.workspace.project, match_id, viewer=viewer)
        if review == previous:
            return
        self.passage.show_match(review.match)
        self._source.setText(describe_source(review.match))
        self.state.setText(f"Settled: {review.verdict}" if review.verdict else "")
        self.labels.set_rows([_vote(name, work) for name, work in review.work.items()])
        self._votes.resizeRowsToContents()
        rows = min(self._votes.verticalHeader().length(), 130)
        self._votes.setFixedHeight(rows + self._votes.horizontalHeader().sizeHint().height() + 2)
        given = [work.label for work in review.work.values() if work.label]
        self.keypad.show_label(review.verdict or common_ground(given))

    def _settle(self, label: Label) -> None:
        if not self.review:
            return
        workspace, row = self.workspace, self.table.current_row
        save = partial(actions.adjudicate, workspace.project, self.review.match.id, label.label)
        if workspace.do(lambda: save(adjudicator=workspace.annotator, attributes=label.attributes)):
            # Move on now: the refreshed list comes later than a quick next key press.
            self.table.select_quietly(min(row + 1, len(self.table.matches.rows) - 1))
            self._show_current()


def _vote(name: str, work: actions.Work) -> tuple[str, ...]:
    given = str(work.label or "no label") + (" (bulk)" if work.label and work.label.bulk else "")
    note = ("Flagged hostile. " if work.hostile else "") + one_line(work.note)
    return name, given, note, note
