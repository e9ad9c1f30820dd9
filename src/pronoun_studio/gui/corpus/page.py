"""The Corpus page: token types, their rank-frequency plot, and matches in context."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Signal, SignalInstance

from pronoun_studio import actions
from pronoun_studio.actions.corpus import finder_names, list_compactly
from pronoun_studio.gui.runner import Job
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.matches import MatchTable
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.widgets.passage import Passage
from pronoun_studio.gui.widgets.plot import Plot
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.plots.palette import Look
from pronoun_studio.runtime.wording import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _View(NamedTuple):
    task_has_matches: bool
    types: list[tuple[str, int]]
    subreddits: list[str]
    finders: list[str]
    type: str | None
    ids: Sequence[str]


class CorpusPage(Page):
    """Searches and lists the matches. Its signals carry the id of the selected one."""

    wants_match = Signal(str)
    wants_set = Signal(str)
    wants_chains = Signal(str)
    wants_removal = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._type: str | None = None
        self.search = ui.field("Search the posts", hint="Search the posts")
        self.search.setClearButtonEnabled(True)
        self.subreddit = ui.chooser("Subreddit")
        self.finder = ui.chooser("Finder")
        self._type_rows = RowsModel("Token type", ">Matches")
        self.types = Table("Token types", self._type_rows)
        self.plot = Plot("Rank-frequency plot", workspace.runner)
        self.table = MatchTable("Matches in context", workspace.project)
        self.count = ui.ShortText("heading")
        self._preview = Passage(11)
        self._preview.setFixedHeight(100)
        self._open = ui.button("Label this match", partial(self._send, self.wants_match))
        self._make_set = ui.button("Make a &pronoun set", partial(self._send, self.wants_set))
        self._chains = ui.button("Show &chains", partial(self._send, self.wants_chains))
        self._remove = ui.button("&Remove post…", partial(self._send, self.wants_removal), "quiet")
        self._remove.setToolTip(ui.tooltip("Erase this post because its author asked (Delete)"))
        ui.shortcut(self.table, "Delete", self._remove.click)
        self._lay_out()

        self._typing = ui.delayed(self, 200, self.invalidate)
        self.search.textChanged.connect(lambda: self._typing.start())
        self.subreddit.currentIndexChanged.connect(self.invalidate)
        self.finder.currentIndexChanged.connect(self.invalidate)
        self.types.row_changed.connect(self._choose_type)
        self.table.row_changed.connect(self._show_preview)
        self.table.activated.connect(self._open.click)
        workspace.changed.connect(self.invalidate)

    def _lay_out(self) -> None:
        plot = ui.card(ui.text("Rank and frequency", "heading"), self.plot)
        left = ui.column(ui.card(self.types), plot, shares=(1, 1), spacing=10)
        heading = ui.row(self.count, self._remove, grow=self.count)
        lines = ui.card(heading, self.table, grow=self.table)
        buttons = ui.column(self._open, self._make_set, self._chains, spacing=4)
        preview = ui.card(ui.row(self._preview, buttons, grow=self._preview))
        right = ui.column(lines, preview, grow=lines, spacing=10)
        splitter = ui.split(ui.holding(left), ui.holding(right), sizes=(340, 760), gap=10)
        filters = ui.row(self.search, self.subreddit, self.finder, grow=self.search)
        self.body.setLayout(ui.column(filters, splitter, grow=splitter, spacing=10))
        self.body.setFocusProxy(self.table)

    def refresh(self) -> None:
        """Run the search again, in the background."""
        wanted = actions.Filter(
            task=self.workspace.task,
            subreddit=self.subreddit.currentData(),
            finder=self.finder.currentData(),
            search=self.search.text().strip(),
        )
        task, chosen = self.workspace.task, self._type

        def read(job: Job) -> _View:
            listing = list_compactly(job.project, wanted)
            types, of_type = listing.type_counts(), chosen if chosen in listing.types else None
            return _View(
                actions.has_matches(job.project, task),
                types,
                actions.list_subreddits(job.project),
                finder_names(),
                of_type,
                listing.of_types([of_type]) if of_type else listing.ids,
            )

        self.workspace.runner.run("corpus", read, self._show_view)

    def _show_view(self, view: _View) -> None:
        if not view.task_has_matches:
            self.show_no_matches()
            return
        self._type = view.type
        subreddits = [(name, name) for name in view.subreddits]
        ui.set_options(self.subreddit, [("All subreddits", None), *subreddits])
        ui.set_options(self.finder, [("All finders", None), *((f, f) for f in view.finders)])
        rows = [(f"All {counted(len(view.types), 'type')}", sum(n for _, n in view.types))]
        rows += view.types
        if rows != self._type_rows.rows:
            self._type_rows.set_rows(rows)
            self._plot(view.types)
        names = [None, *(name for name, _ in view.types)]
        self.types.select_quietly(names.index(self._type))

        current = self.table.current_id
        self.table.matches.set_rows(view.ids)
        self.table.select_quietly(view.ids.index(current) if current and current in view.ids else 0)
        self._show_preview()
        of_type = f" of “{self._type}”" if self._type else ""
        self.count.setText(
            counted(len(view.ids), "match") + of_type
            if view.ids
            else "Nothing matches. Clear the search or widen the filters."
        )
        self.show_body()

    def _plot(self, types: list[tuple[str, int]]) -> None:
        def draw(look: Look) -> "Figure":
            from pronoun_studio.plots.annotation import rank_frequency

            return rank_frequency(types, look)

        once = sum(count == 1 for _, count in types)
        self.plot.show_figure(draw, f"{once:,} of {len(types):,} types occur once.")

    def _choose_type(self, row: int) -> None:
        if row >= 0:
            self._type = self._type_rows.rows[row][0] if row else None
            self.invalidate()

    def _show_preview(self) -> None:
        ids = [self.table.current_id] if self.table.current_id else []
        self._preview.show_match(next(actions.get_matches(self.workspace.project, ids), None))
        for button in (self._open, self._make_set, self._chains, self._remove):
            button.setEnabled(bool(ids))

    def _send(self, signal: SignalInstance) -> None:
        if self.table.current_id:
            signal.emit(self.table.current_id)
