"""Moving a mention to another chain before retelling. The moves last while the text is shown."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton

from pronoun_studio import actions
from pronoun_studio.actions.chain_comparison import ChainComparison, Move
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.panes import Panes
from pronoun_studio.gui.chains.view import ChainView
from pronoun_studio.gui.widgets import basics as ui

_HELP = "Put the selected mention in another chain. In a pane: L, a chain’s number, or M for new"


@dataclass
class _History:
    inherited: list[Move] = field(default_factory=list)
    """From before the text was retold."""
    done: list[Move] = field(default_factory=list)
    undone: list[Move] = field(default_factory=list)


class Mover(QPushButton):
    """The *Link to* button, with its keys and its history of moves."""

    moved = Signal()

    def __init__(self, panes: Panes) -> None:
        super().__init__("&Link to")
        self._panes = panes
        self._comparison: ChainComparison | None = None
        self._histories: dict[tuple[str, int], _History] = defaultdict(_History)
        """By text and number of words, since a move names words by their places."""
        self.setToolTip(ui.tooltip(_HELP))
        self.setAccessibleDescription(_HELP)
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill)
        panes.selected.connect(self._follow)
        for view in panes.views:
            ui.shortcut(view, "M", partial(self.move_to, None))
            ui.shortcut(view, "L", partial(self._pop_up, view))
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(partial(self._pop_up, view))
            for number in range(1, 10):
                ui.shortcut(view, str(number), partial(self.move_to, number))
        self._follow()

    def moves_in(self, document: actions.Document) -> list[Move]:
        """The moves that hold for this text."""
        history = self._history(document)
        return history.inherited + history.done

    def show_comparison(self, comparison: ChainComparison | None) -> None:
        """Offer the chains of this comparison, or none."""
        self._comparison = comparison
        self._follow()

    def start_over(self) -> None:
        """Forget all moves."""
        self._histories.clear()

    def carry_over(self, result: actions.Rewritten) -> None:
        """Keep the moves for the text that retelling gave."""
        if self._comparison and result.edits:
            document = self._comparison.document
            self._histories[result.text, len(document.words)] = _History(self.moves_in(document))

    def move_to(self, number: int | None) -> None:
        """Move the selected mention to the numbered chain, or with None to a new one."""
        if not (self._comparison and (phrase := self._selection) and number in self._targets()):
            return
        target = None if number is None else self._comparison.retold_chains[number][0]
        history = self._history(self._comparison.document)
        history.done.append((phrase, target))
        history.undone.clear()
        self.moved.emit()

    def travel(self, *, back: bool) -> bool:
        """Undo or redo a move. False if there is none."""
        history = self._history(self._comparison.document) if self._comparison else _History()
        source, goal = (history.done, history.undone) if back else (history.undone, history.done)
        if not source:
            return False
        goal.append(source.pop())
        self.moved.emit()
        return True

    def _history(self, document: actions.Document) -> _History:
        return self._histories[document.text, len(document.words)]

    @property
    def _selection(self) -> Phrase | None:
        comparison = self._comparison
        return (
            comparison.on_side(comparison.retold_side, self._panes.selection)
            if comparison
            else None
        )

    def _targets(self) -> dict[int | None, str]:
        if not (self._comparison and (phrase := self._selection)):
            return {}
        comparison, chains = self._comparison, self._comparison.retold_chains
        targets: dict[int | None, str] = {
            number: f"{number} · {ui.literal(comparison.quote(comparison.namesake(chain)))}"
            for number, chain in chains.items()
            if phrase not in chain
        }
        if (phrase,) not in chains.values():
            targets[None] = "&New chain"
        return targets

    def _follow(self) -> None:
        self.setEnabled(bool(self._targets()))

    def _fill(self) -> None:
        self.menu().clear()
        for number, title in self._targets().items():
            caption = f"&{title}" if number and number < 10 else title
            self.menu().addAction(caption, partial(self.move_to, number))

    def _pop_up(self, view: ChainView, _: QPoint | None = None) -> None:
        """A right click has selected the mention under it."""
        if self._targets() and view.selected and (centre := view.centre_of(view.selected)):
            self.menu().popup(view.viewport().mapToGlobal(centre.toPoint() + QPoint(0, 12)))
