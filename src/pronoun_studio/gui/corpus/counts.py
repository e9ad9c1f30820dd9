"""The Corpus page's tabs of figures: frequencies, collocates, and what is declared together."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox

from pronoun_studio import actions
from pronoun_studio.gui.corpus.saving import Saver
from pronoun_studio.gui.dialogs.messages import offer_details
from pronoun_studio.gui.runner import Job
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import OfferButton
from pronoun_studio.gui.widgets.page import Page
from pronoun_studio.gui.widgets.plot import Plot
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.wording import counted

_GROUPINGS = {"By year": "year", "By month": "month", "By subreddit": "subreddit"}
_UNITS = {"Each type": "type", "Each pronoun set": "set", "All types as one": "all"}
_COUNTING = "Counting…"
_CORRECTED, _GOLD = "c", "g"
"""What stands before a label's name, in the chooser of what to count."""


class Chosen(NamedTuple):
    """What the page's filters and its list of types have picked."""

    ids: Sequence[str] = ()
    type: str | None = None
    subreddit: str | None = None
    is_narrowed: bool = False
    """Whether a search, a finder or a filter on labels has picked among the matches."""


class _Tab(Page):
    """Counts something of the chosen matches, but only while it is on screen."""

    def __init__(self, workspace: Workspace, *choosers: QComboBox) -> None:
        super().__init__(workspace)
        self._chosen, self._key = Chosen(), type(self).__name__
        for chooser in choosers:
            chooser.currentIndexChanged.connect(self.invalidate)

    def choose(self, chosen: Chosen) -> None:
        """Count for these matches from now on."""
        self._chosen = chosen
        self.invalidate()

    def start_over(self) -> None:
        """Wait for the page to choose the matches anew."""
        self._chosen = Chosen()
        self.workspace.runner.forget(self._key)
        self.show_nothing()

    def hideEvent(self, event: QHideEvent) -> None:
        """Stop counting, which would hold up the other pages' reads."""
        if self.workspace.runner.is_running(self._key):
            self.workspace.runner.forget(self._key)
            self._stale = True

    def _count(self, work: Callable[[actions.Project], Any], show: Callable[[Any], None]) -> None:
        if self._shown is not self.body:
            self.show_empty("timer-sand", _COUNTING, "")
        self.workspace.runner.run(self._key, lambda job: work(job.project), show)


class FrequenciesTab(_Tab):
    """Plots and lists the rates per million words."""

    def __init__(self, workspace: Workspace, saver: Saver) -> None:
        self.by = ui.chooser("Group by", _GROUPINGS.items())
        self.unit = ui.chooser("What to give a rate for", _UNITS.items())
        self.counted = ui.chooser("Which matches to count")
        super().__init__(workspace, self.by, self.unit, self.counted)
        self._saver = saver
        self.result: actions.Frequencies | None = None
        self.plot = Plot("Rates per million words", workspace.runner)
        headers = ("Type", "Group", ">Matches", ">Threads", ">Words", ">Per million")
        self.rows = RowsModel(*headers, ">95% interval", values=_rate_cells)
        self.table = Table("Rates per million words", self.rows, stretch=(0, 1))
        self.note, self._notes = ui.ShortText("muted"), OfferButton("quiet")
        self.tools = ui.tools(ui.button("&Save the figure…", self._ask_to_save))
        choosers = ui.row(self.by, self.unit, self.counted, self.note, self._notes, grow=self.note)
        figure = ui.card(choosers, self.plot, grow=self.plot)
        self.body.setLayout(ui.column(figure, ui.card(self.table), shares=(7, 3), spacing=10))
        self.body.setFocusProxy(self.by)
        self.setFocusProxy(self.by)

    def refresh(self) -> None:
        """Work out the rates again, in the background."""
        options = [("All matches", "")]
        for name in self.workspace.scheme.names("label"):
            options.append((f"Gold “{name}” only", _GOLD + name))
            options.append((f"“{name}”, by its labelled share", _CORRECTED + name))
        ui.set_options(self.counted, options)
        what, chosen = self.counted.currentData(), self._chosen
        work = partial(
            actions.frequencies,
            by=self.by.currentData(),
            task=self.workspace.task,
            types=chosen.type or (),
            subreddit=chosen.subreddit,
            unit=self.unit.currentData(),
            label=what[1:] or None,
            corrected=what.startswith(_CORRECTED),
        )
        self.result = None
        self.tools.setEnabled(False)
        self.note.setText(_COUNTING)
        self._count(work, self._show_rates)

    def _show_rates(self, result: actions.Frequencies) -> None:
        if not result.has_counts:
            offer = ("Mine…", self.wants_mining.emit)
            self.show_empty("chart-line", "No counts of words", " ".join(result.warnings), offer)
            return
        self.result, notes = result, list(result.warnings)
        if self._chosen.is_narrowed:
            notes.insert(
                0, "Rates take no account of the search, the finder or the filters on labels."
            )
        self.rows.set_rows(result.rates)
        self.tools.setEnabled(bool(result.plotted))
        self.plot.show_figure(result.figure, f"{result.caption} The table below has the figures.")
        self.note.setText(" ".join(notes))
        details = offer_details(self, "About these rates", notes)
        self._notes.show_offer(details and (f"{counted(len(notes), 'note')}…", details[1]))
        self.show_body()

    def _ask_to_save(self) -> None:
        if not (result := self.result):
            return

        def write(job: Job, path: Path, force: bool) -> str:
            result.save_figure(path, force=force)
            return f"Saved the figure as {path}."

        file_types = "PDF (*.pdf);;SVG (*.svg);;PNG (*.png)"
        self._saver.ask("Save the figure", f"rates-by-{result.by}.pdf", file_types, write)


def _rate_cells(rate: actions.Rate) -> Sequence[str]:
    return (*rate.cells(), rate.reason) if rate.reason else rate.cells()


class _AssociationsTab(_Tab):
    """Lists rows that end in a logDice, under a caption that says what they were counted in."""

    def __init__(self, workspace: Workspace, name: str, chooser: QComboBox, *headers: str) -> None:
        super().__init__(workspace, chooser)
        self.chooser, self.tools = chooser, ui.tools(chooser)
        self.rows = RowsModel(
            *headers, ">logDice", values=lambda row: (*row[:-1], f"{row[-1]:.2f}")
        )
        texts = [at for at, header in enumerate(headers) if not header.startswith(">")]
        self.table, self.caption = (
            Table(name, self.rows, stretch=texts),
            ui.text("", "muted", wrap=True),
        )
        self.body.setLayout(ui.column(ui.card(self.caption, self.table, grow=self.table)))
        self.body.setFocusProxy(self.table)
        self.setFocusProxy(self.table)

    def _list(
        self, work: Callable[..., actions.Associations[Any]], title: str, remedy: str
    ) -> None:
        """Show the rows that `work` gives, or if there are none, the title and the remedy."""

        def show(result: actions.Associations[Any]) -> None:
            self.rows.set_rows(result.rows)
            self.caption.setText(result.caption)
            if result.rows:
                self.show_body()
            else:
                self.show_empty("text-search", title, remedy)

        self.caption.setText(_COUNTING)
        self._count(work, show)


class CollocatesTab(_AssociationsTab):
    """Lists the words near the chosen matches."""

    def __init__(self, workspace: Workspace) -> None:
        spans = ((f"Within {counted(size, 'word')}", size) for size in (1, 2, 3, 5, 10))
        headers = ("Word", ">Together", ">Threads", ">Frequency")
        super().__init__(workspace, "Collocates", ui.chooser("How near", spans), *headers)
        self.chooser.setCurrentIndex(self.chooser.findData(5))

    def refresh(self) -> None:
        """Count the collocates again, in the background."""
        ids, within = self._chosen.ids, self.chooser.currentData()
        work = partial(actions.collocates, matches=ids, within=within)
        remedy = "No word is near these matches in two threads. Choose more matches, or more words."
        self._list(work, "No collocates", remedy)


class DeclaredTab(_AssociationsTab):
    """Lists the forms, or the sets, that the chosen declarations name together."""

    def __init__(self, workspace: Workspace) -> None:
        chooser = ui.chooser("What to pair", [("Forms", False), ("Pronoun sets", True)])
        headers = ("First", "Second", ">Together", ">Threads", ">First in all", ">Second in all")
        super().__init__(workspace, "Pairs that are declared together", chooser, *headers)

    def refresh(self) -> None:
        """Count the pairs again, in the background."""
        ids, sets = self._chosen.ids, self.chooser.currentData()
        remedy = (
            "No match here names two, as she/they does. Choose all types, or mine with the finder "
            "of declarations."
        )
        work = partial(actions.declared_together, matches=ids, sets=sets)
        self._list(work, "Nothing is declared together", remedy)
