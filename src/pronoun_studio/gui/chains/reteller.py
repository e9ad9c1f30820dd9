"""The control that retells a chain in any set or in a person's, and what is stated of the text."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QWidget

from pronoun_studio import actions
from pronoun_studio.actions.chain_comparison import ChainComparison, Retellable
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.domain.text import storable
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError

_STATED_HELP = (
    "Who in this text uses which set: Sam=xe/xem, Maria=she/they; it/its; or the name of one of "
    "the project’s people. Delex with sets and post-hoc use this, and the tagger takes the hint."
)


class Reteller(QWidget):
    """The row with the chain to retell, the pronouns to retell it in, and the Stated field."""

    retold = Signal(object)
    restated = Signal()
    refused = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._comparison: ChainComparison | None = None
        self._offers: list[Retellable] = []
        self._chosen: Phrase | None = None
        self._people: list[actions.Person] = []
        self.chain = ui.chooser("Chain to retell")
        self.target = _Picker()
        self.target.setAccessibleName("Pronouns to retell it in")
        ui.allow_typing(self.target)
        self.stated = ui.field("Stated sets", hint="Sam=xe/xem, Maria=she/they")
        self.stated.setToolTip(ui.tooltip(_STATED_HELP))
        self.stated.setAccessibleDescription(_STATED_HELP)
        captions = [ui.text(caption) for caption in ("&Retell", "&in", "State&d")]
        for caption, buddy in zip(captions, (self.chain, self.target, self.stated), strict=True):
            caption.setBuddy(buddy)
        for chooser, width in ((self.chain, 190), (self.target, 210)):
            chooser.setFixedWidth(width)
            chooser.view().setMinimumWidth(300)
        layout = ui.row(
            captions[0],
            self.chain,
            captions[1],
            self.target,
            captions[2],
            self.stated,
            grow=self.stated,
        )
        layout.insertSpacing(4, 14)
        self.setLayout(layout)
        self._typed = self.target.lineEdit() or self.stated
        self._typed.setPlaceholderText("Choose or type a set")
        self._typed.returnPressed.connect(self._retell_as_typed)
        self.target.activated.connect(self._retell_as_listed)
        self.stated.editingFinished.connect(self.restated)

    def knowledge(self) -> actions.Knowledge:
        """What the Stated field and the project say. Raises `InputError` if it cannot be read."""
        project = self._workspace.project
        people = actions.read_statements(self.stated.text(), project=project)
        return actions.knowledge_of(project, people=people)

    def refresh(self) -> None:
        """List the project's sets and people again."""
        project = self._workspace.project
        people, sets = actions.list_people(project), actions.known_sets(project)
        titles = [*map(str, sets), *(f"{person.name} · {person.summary}" for person in people)]
        self._people = [
            *(actions.Person((), (actions.Entry("set", known),)) for known in sets),
            *people,
        ]
        ui.set_options(self.target, ((title, None) for title in titles))
        self.target.setCurrentIndex(-1)

    def show_comparison(self, comparison: ChainComparison | None) -> None:
        """Offer a comparison's chains. With None, the choice is kept for the next."""
        self._comparison = comparison
        self._offers = comparison.retellable() if comparison else []
        ui.set_options(self.chain, ((offer.title, None) for offer in self._offers))
        self.chain.setEnabled(bool(self._offers))
        self.follow(self._chosen)

    def follow(self, phrase: Phrase | None) -> None:
        """Choose the chain of the selected mention."""
        if self._comparison:
            phrase = self._comparison.on_side(self._comparison.retold_side, phrase)
        for place, offer in enumerate(self._offers):
            if phrase in offer.referent.chain:
                self.chain.setCurrentIndex(place)
                return

    def start_over(self, stated: str = "") -> None:
        """Clear the controls for a new text, of which only `stated` is known."""
        self._chosen = None
        self.stated.setText(stated)
        self._clear_target()

    def _clear_target(self) -> None:
        self.target.setCurrentIndex(-1)
        self.target.clearEditText()

    def _retell_as_listed(self, place: int) -> None:
        self._clear_target()
        self._try(lambda: self._people[place])

    def _retell_as_typed(self) -> None:
        if typed := storable(self._typed.text()).strip():
            self._try(lambda: actions.read_statement(typed, project=self._workspace.project))

    def _try(self, who: Callable[[], actions.Person]) -> None:
        try:
            self._retell(who())
        except InputError as error:
            self.refused.emit(error)

    def _retell(self, person: actions.Person) -> None:
        if not (self._comparison and self._offers):
            raise InputError("There is no chain with a third-person pronoun to retell yet.")
        offer = self._offers[self.chain.currentIndex()]
        result, unstated = self._comparison.retell(offer, person, self._workspace.project)
        for short in unstated:
            if short not in self.stated.text():
                self.stated.setText("; ".join(filter(None, (self.stated.text(), short))))
        self._chosen = offer.pronouns[0]
        self._clear_target()
        self.retold.emit(result)


class _Picker(QComboBox):
    """A pick rewrites the user's text, so the wheel and the arrow keys must not make one."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.showPopup()
        else:
            super().keyPressEvent(event)
