"""The ways to say which chain is meant: its number, a drag, a list, or the last one again."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer

from pronoun_studio.actions.annotating import ChainEditor
from pronoun_studio.coref.annotation import ChainStep, Entity
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.annotate.chain_list import quoted_mentions, show_numbers
from pronoun_studio.gui.chains.annotate.editor import EditorView
from pronoun_studio.gui.chains.annotate.pick_dialog import PickDialog

_SECOND_DIGIT_MILLISECONDS = 700


class Linker(QObject):
    """Links the selection to a chain, however the user names that chain."""

    def __init__(self, view: EditorView) -> None:
        super().__init__(view)
        self._view, self._canvas = view, view.canvas
        self._last_chain: int | None = None
        self.digits: tuple[str, Phrase] | None = None
        """The start of a chain's number, and what it is for."""
        self._waiting = QTimer(self, singleShot=True, interval=_SECOND_DIGIT_MILLISECONDS)
        self._waiting.timeout.connect(self.flush)
        view.shown.connect(self._remember_chain)
        self._canvas.pressed.connect(self.flush)
        self._canvas.dropped.connect(self._drop)
        self._canvas.added.connect(partial(view.edit, ChainEditor.link))

    def type_digit(self, digit: str) -> None:
        """Take a digit of a chain's number. It links at once, unless another digit could follow."""
        if not (phrase := self._canvas.selected):
            return
        typed = (self.digits[0] if self.digits else "") + digit
        self.digits = (typed, phrase)
        numbers = (str(entity.number) for entity in self._view.markup.entities)
        if any(number.startswith(typed) and number != typed for number in numbers):
            self._view.say(f"Chain {typed}… Type another digit, or go on.")
            self._waiting.start()
        else:
            self.flush()

    def flush(self) -> None:
        """Act on a number that is being typed."""
        self._waiting.stop()
        if digits := self.digits:
            self.digits = None
            self.link(int(digits[0]), digits[1])

    def link(self, number: int, phrase: Phrase | None = None) -> None:
        """Link a phrase, by default the selection, to the chain with that number."""
        if not (entity := self._view.markup.numbered(number)):
            self._view.say(f"There is no chain {number}. M begins a new one.", warning=True)
        elif phrase := phrase or self._canvas.selected:
            self._view.edit(ChainEditor.link, phrase, self._namesake(entity))

    def link_again(self) -> None:
        """Link the selection to the chain that was last selected or linked to."""
        if self._last_chain:
            self.link(self._last_chain)

    def ask_to_link(self) -> None:
        """Open a list of chains to link the selection to."""
        self._ask("Link {} to", "Link", self._canvas.selected, ChainEditor.link)

    def ask_to_merge(self) -> None:
        """Open a list of chains to merge the selected one with."""
        self._ask("Merge the chain of {} with", "Merge", self._view.mention, ChainEditor.merge)

    def _ask(
        self, title: str, verb: str, phrase: Phrase | None, edit: Callable[..., ChainStep]
    ) -> None:
        view = self._view
        if phrase is None:
            return
        options = [
            ((e.number, view.title(e), quoted_mentions(view.text, e)), self._namesake(e))
            for e in view.markup.nearest(phrase)
        ]
        title, then = title.format(view.quote(phrase)), partial(view.edit, edit, phrase)
        dialog = PickDialog(view.tab, title, verb, ("Number", "Chain", "Mentions"), options, then)
        show_numbers(dialog.table)
        dialog.open()

    def _drop(self, phrase: Phrase, target: Phrase) -> None:
        """A chain's first mention brings the rest along, as an antecedent does."""
        entity_of = self._view.markup.entity_of
        own = entity_of[phrase].mentions if phrase in entity_of else ()
        leads = len(own) > 1 and own[0] == phrase and target in entity_of
        self._view.edit(ChainEditor.merge if leads else ChainEditor.link, phrase, target)

    def _namesake(self, entity: Entity) -> Phrase:
        """The mention to link to. Never a span that an imported file also puts in another chain."""
        entity_of = self._view.markup.entity_of
        own = tuple(phrase for phrase in entity.mentions if entity_of[phrase] is entity)
        return self._view.text.namesake(own or entity.mentions)

    def _remember_chain(self) -> None:
        if (entity := self._view.entity) and self._canvas.selected in entity.mentions:
            self._last_chain = entity.number
