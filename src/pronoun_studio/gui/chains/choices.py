"""What each pane shows: a paradigm, the text's gold chains, or another system's output."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox, QFileDialog

from pronoun_studio import actions
from pronoun_studio.actions.annotating.editing import non_referential_its
from pronoun_studio.coref.system_output import Answered
from pronoun_studio.gui.chains.board import GOLD_TITLE, Showing
from pronoun_studio.gui.chains.source import CHAIN_FILES
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.pronouns.paradigms import DELEX_SETS, PARADIGMS
from pronoun_studio.runtime.wording import counted, one_line

GOLD, _ASK = "gold", "ask"
_AT_FIRST = ("surface", DELEX_SETS)


class Choices(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, choosers: Sequence[QComboBox]) -> None:
        super().__init__(choosers[0])
        self._workspace, self._choosers = workspace, choosers
        self._systems: dict[str, tuple[str, list[actions.Document]]] = {}
        """Each one's title and documents, mostly by path."""
        self._chosen, self._last_good = list(_AT_FIRST), list(_AT_FIRST)
        for side, chooser in enumerate(choosers):
            chooser.activated.connect(partial(self._choose, side))
        self._fill()

    @property
    def paradigms(self) -> list[str]:
        return [name for name in self._chosen if name in PARADIGMS]

    def showing(
        self, side: int, analysis: actions.Analysis, original: actions.Document
    ) -> tuple[Showing, str]:
        """With a line about it. `original` holds the gold chains, if there are any."""
        chosen = self._chosen[side]
        if paradigm := PARADIGMS.get(chosen):
            marks = non_referential_its(analysis)
            showing = Showing(chosen, paradigm.title, analysis.resolutions[chosen], marks)
            return showing, paradigm.about
        is_gold = chosen == GOLD
        name, documents = (GOLD, [original]) if is_gold else self._systems[chosen]
        chains = actions.chains_for(analysis.document, documents)
        alike = (one for one in documents if one.words == analysis.document.words)
        marks = next((one.non_referential for one in alike), ())
        lacking = "This text has no gold chains." if is_gold else "That file lacks this text."
        note = lacking if chains is None else counted(len(chains), "chain")
        return Showing.of_chains(name, GOLD_TITLE if is_gold else name, chains, marks), note

    @property
    def shows_gold(self) -> bool:
        return GOLD in self._chosen

    def show_answer(self, document: Answered) -> None:
        """The gold on the left, and on the right the system that answered."""
        chosen = document.system
        if chosen not in PARADIGMS:
            chosen = f"answer of {document.system}"
            answer = replace(document, chains=document.answer)
            self._systems[chosen] = (one_line(document.system), [answer])
        self._chosen = [GOLD, chosen]
        self._fill()

    def keep(self) -> None:
        """The models answered for these choices."""
        self._last_good = list(self._chosen)

    def go_back(self) -> bool:
        """To the last choices that worked. False if those are the ones that failed."""
        differs, self._chosen = self._chosen != self._last_good, list(self._last_good)
        self._fill()
        return differs

    def show_system(self, side: int, path: Path) -> None:
        def show(documents: list[actions.Document]) -> None:
            self._systems[str(path.absolute())] = (one_line(path.name), documents)
            self._chosen[side] = str(path.absolute())
            self._fill()
            self.changed.emit()

        self._workspace.runner.run(
            "another system",
            lambda job: actions.read_chains(path, project=job.project, predicted=True),
            show,
        )

    def _choose(self, side: int, place: int) -> None:
        chosen = self._choosers[side].itemData(place)
        if chosen != _ASK:
            self._chosen[side] = chosen
            self.changed.emit()
            return
        self._fill()
        title = "Open another system’s chains"
        if path := QFileDialog.getOpenFileName(self._choosers[side], title, "", CHAIN_FILES)[0]:
            self.show_system(side, Path(path))

    def _fill(self) -> None:
        options = [
            *((paradigm.title, name) for name, paradigm in PARADIGMS.items()),
            ("Gold chains", GOLD),
            *((title, key) for key, (title, _) in self._systems.items()),
            ("Another system…", _ASK),
        ]
        for chooser, chosen in zip(self._choosers, self._chosen, strict=True):
            ui.set_options(chooser, options)
            chooser.setCurrentIndex(chooser.findData(chosen))
