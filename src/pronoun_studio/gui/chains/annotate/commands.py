"""Every edit as a key, a button and an entry of the context menu."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu

from pronoun_studio import actions
from pronoun_studio.actions.annotating import ChainEditor
from pronoun_studio.coref.annotation import ChainStep
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.annotate.editor import EditorView
from pronoun_studio.gui.chains.annotate.linking import Linker
from pronoun_studio.gui.chains.annotate.pick_dialog import PickDialog
from pronoun_studio.gui.pronouns.person_dialog import PersonDialog
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.keypad import KeyButton

_CHAINS_IN_MENU = 8
_SOMEONE_NEW = ""
_WORDING = {
    "N": ("Next", "Go to the next unmarked pronoun. Shift+N goes back"),
    "M": ("New chain", "Mark the selection as a mention, in a chain of its own"),
    "L": ("Link…", "Put the selection in a chain. Space uses the last one again"),
    "0": ("Non-referential", "It refers to nothing, as in “it rains”"),
    "A": ("Link alike", "Add every unmarked use of the same words to this chain"),
    "U": ("Unlink", "Take this mention out of its chain"),
    "G": ("Merge…", "Make one chain of this one and another"),
    "S": ("Split", "Begin a new chain with this mention and the later ones"),
    "X": ("Fix span", "Move this mention’s boundaries. Its edges can be dragged too"),
    "P": ("Person…", "Say which of the project’s people this chain is about"),
    "D": ("Remove", "Remove this mention or mark"),
}


class _Command(NamedTuple):
    run: Callable[[], object]
    applies: object
    """Whether it does, to what is selected now."""


class Commands(QObject):
    """Binds the edits to an editor view, and enables those that apply to its selection."""

    def __init__(self, view: EditorView) -> None:
        super().__init__(view)
        self._view, self._canvas, self.linker = view, view.canvas, Linker(view)
        self.buttons = {key: self._add_button(key) for key in _WORDING}
        self._bind()
        view.shown.connect(self._update)
        view.chains.wants_link.connect(partial(self._do, self.linker.link))
        view.chains.wants_mention.connect(partial(self._do, self._visit))
        self._canvas.double_clicked.connect(partial(self._run, "M"))
        self._canvas.stretched.connect(self._stretch)
        self._canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._canvas.customContextMenuRequested.connect(self._show_menu)

    def _commands(self) -> dict[str, _Command]:
        """Those that mark take the selection. The others take the mention that it lies in."""
        view, markup, linker = self._view, self._view.markup, self.linker
        phrase, mention, entity = self._canvas.selected, view.mention, view.entity
        chain = entity.mentions if entity else ()

        def edit(method: Callable[..., ChainStep], on: Phrase | None, applies: object) -> _Command:
            return _Command(partial(view.edit, method, on), on and applies)

        is_referential = phrase not in markup.non_referential
        return {
            "N": _Command(partial(self._next, 1), view.unmarked),
            "M": edit(ChainEditor.mark, phrase, phrase not in markup.entity_of),
            "L": _Command(linker.ask_to_link, phrase and len(markup.entities) > (phrase in chain)),
            "0": edit(ChainEditor.mark_non_referential, phrase, is_referential),
            "A": edit(ChainEditor.link_alike, mention, chain),
            "U": edit(ChainEditor.unlink, mention, len(chain) > 1),
            "G": _Command(linker.ask_to_merge, chain and len(markup.entities) > 1),
            "S": edit(ChainEditor.split, mention, mention in chain[1:]),
            "X": _Command(self._start_fixing, mention),
            "P": _Command(partial(_ask_for_person, view), chain),
            "D": edit(ChainEditor.remove, mention, True),
        }

    def _add_button(self, key: str) -> KeyButton:
        caption, about = _WORDING[key]
        button = KeyButton(key, caption)
        button.setProperty("role", "quiet")
        button.setToolTip(ui.tooltip(about))
        button.setAccessibleDescription(about)
        button.clicked.connect(lambda: self._run(key))
        self._view.keys.addWidget(button)
        return button

    def _bind(self) -> None:
        body = self._view.tab.body
        letters = {key: key for key in _WORDING if key.isalpha()}
        for pressed, key in (letters | {"Del": "D", "Backspace": "D"}).items():
            ui.shortcut(body, pressed, partial(self._run, key), repeat=key == "N")
        for digit in "0123456789":
            ui.shortcut(body, digit, partial(self._type, digit))
        ui.shortcut(body, "Shift+N", partial(self._do, self._next, -1), repeat=True)
        ui.shortcut(body, "Space", partial(self._do, self.linker.link_again))
        ui.shortcut(body, "Esc", self._let_go)
        for key in ("Return", "Enter"):
            ui.shortcut(self._canvas, key, self._confirm)

    def _update(self) -> None:
        for key, command in self._commands().items():
            self.buttons[key].setEnabled(bool(command.applies) and not self._canvas.fixing)

    def _run(self, key: str) -> None:
        self.linker.flush()
        if (command := self._commands()[key]).applies:
            self._do(command.run)

    def _do(self, action: Callable[..., object], *what: int) -> None:
        self.linker.flush()
        if not self._canvas.fixing:
            self._canvas.setFocus()
            action(*what)

    def _type(self, digit: str) -> None:
        if digit == "0" and not self.linker.digits:
            self._run("0")
        elif not self._canvas.fixing:
            self.linker.type_digit(digit)

    def _next(self, step: int) -> None:
        self._canvas.select_next(self._view.unmarked, step)

    def _visit(self, number: int) -> None:
        if entity := self._view.markup.numbered(number):
            self._canvas.select_next(frozenset(entity.mentions), 1)

    def _start_fixing(self) -> None:
        self._canvas.fixing = self._view.mention
        self._canvas.select(self._canvas.fixing)

    def _stretch(self, old: Phrase, new: Phrase) -> None:
        if old == new:
            self._canvas.fixing = None
            self._canvas.select(old)
        else:
            self._view.edit(ChainEditor.fix_span, old, new)

    def _confirm(self) -> None:
        if self.linker.digits:
            self.linker.flush()
        elif (old := self._canvas.fixing) and (new := self._canvas.selected):
            self._stretch(old, new)
        else:
            self._run("M")

    def _let_go(self) -> None:
        """Of a number or a span that is half given, or else of the selection."""
        kept = self._canvas.selected if self.linker.digits else self._canvas.fixing
        self.linker.digits = self._canvas.fixing = None
        self._canvas.select(kept)

    def _show_menu(self, point: QPoint) -> None:
        if not (phrase := self._canvas.selected) or self._canvas.fixing:
            return
        menu = QMenu(self._canvas)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for entity in self._view.markup.nearest(phrase)[:_CHAINS_IN_MENU]:
            caption = f"Link to {ui.literal(self._view.title(entity))}\t{entity.number}"
            menu.addAction(caption, partial(self._do, self.linker.link, entity.number))
        menu.addSeparator()
        for key, command in self._commands().items():
            if command.applies and key != "N":
                menu.addAction(f"{_WORDING[key][0]}\t{key}", partial(self._run, key))
        menu.popup(self._canvas.viewport().mapToGlobal(point))


def _ask_for_person(view: EditorView) -> None:
    """Ask who the selected chain is. Nobody is proposed: a name does not say who is meant."""
    workspace, phrase, entity = view.tab.workspace, view.mention, view.entity
    if entity is None:
        return

    def attach_new(step: actions.RosterStep) -> None:
        workspace.announce(step)
        view.edit(ChainEditor.attach, phrase, step.people[0].id)

    def attach(choice: str | None) -> None:
        if choice == _SOMEONE_NEW:
            PersonDialog(view.tab, workspace, None, attach_new).open()
        elif choice != entity.person:
            view.edit(ChainEditor.attach, phrase, choice)

    people = actions.list_people(workspace.project)
    options = [
        (("Nobody", "Detach the person" if entity.person else ""), None),
        (("Someone new…", "Add a person to the project"), _SOMEONE_NEW),
        *(((", ".join(person.names), person.summary), person.id) for person in people),
    ]
    title = f"Who is {view.quote(view.text.namesake(entity.mentions))}?"
    PickDialog(view.tab, title, "Choose", ("Name", "Pronouns"), options, attach).open()
