"""One document being annotated: its text, its chains, and the commands that edit them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from pronoun_studio import actions
from pronoun_studio.actions import annotating
from pronoun_studio.actions.annotating import ChainEditor
from pronoun_studio.actions.chain_comparison import Pane, PanedText
from pronoun_studio.coref.annotation import GOLD, SCRATCH, Annotation, ChainStep, origin_title
from pronoun_studio.coref.markup import Entity, Markup
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.canvas import Canvas
from pronoun_studio.gui.chains.chain_list import QUOTED, ChainList, show_numbers
from pronoun_studio.gui.chains.dialogs import PickDialog
from pronoun_studio.gui.chains.tab import ChainTab
from pronoun_studio.gui.pronouns.person_dialog import PersonDialog
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.flow import FlowLayout
from pronoun_studio.gui.widgets.keypad import KeyButton
from pronoun_studio.runtime.wording import counted

_AT_FIRST = "Select words with the mouse or the arrow keys. N goes to the next unmarked pronoun."
_FIXING = "Select the new span, or: ← → its end · Ctrl+← → its start · Enter saves · Esc cancels"
_HOW_TO_LINK = (
    "To link the selection, type a chain’s number or drag it back onto a mention. "
    "Ctrl+click adds a word to the selected chain."
)
_CHAINS_IN_MENU = 8
_SOMEONE_NEW = ""
_SECOND_DIGIT_MILLISECONDS = 700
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
_Command = tuple[Callable[[], object], object]
"""What to call, and whether it applies to what is selected now."""


class EditorView(QObject):
    """Shows a `ChainEditor`'s document in the tab's body, and follows each edit."""

    edited = Signal(object)
    shown = Signal()
    """The selection or the chains on screen changed."""

    def __init__(self, tab: ChainTab) -> None:
        super().__init__(tab)
        self.tab = tab
        self.editor: ChainEditor | None = None
        self.annotation, self.people = Annotation(), dict[str, str]()
        self.unmarked: frozenset[Phrase] = frozenset()
        """Pronouns that are still to be decided."""
        self.text = PanedText(actions.Document("", ""), (), frozenset())
        self.canvas, self.chains = Canvas(), ChainList()
        self.message, self.state = ui.ShortText("muted"), ui.ShortText("muted")
        self._heading = ui.text(role="heading")
        self.keys = FlowLayout(2)
        self._lay_out(tab.body)
        self.canvas.moved.connect(self.show_selection)
        theme().changed.connect(self.show_selection)

    def _lay_out(self, body: QWidget) -> None:
        card = ui.card(self.message, self.canvas, self.state, grow=self.canvas, spacing=4)
        hint = ui.text(_HOW_TO_LINK, "muted", wrap=True)
        chains = ui.card(self._heading, self.chains, hint, grow=self.chains)
        splitter = ui.split(card, chains, sizes=(780, 300), gap=10)
        splitter.setStretchFactor(0, 1)
        body.setLayout(ui.column(splitter, ui.holding(self.keys), grow=splitter, spacing=6))
        body.setFocusProxy(self.canvas)

    @property
    def markup(self) -> Markup:
        """The chains on screen."""
        return self.annotation.marking

    @property
    def entity(self) -> Entity | None:
        """The chain that the selection is in, if any."""
        return self.markup.entity_of.get(mention) if (mention := self.canvas.mention) else None

    def quote(self, phrase: Phrase) -> str:
        """A phrase's text in quotation marks, for a message."""
        return f"“{self.text.quote(phrase)}”"

    def title(self, entity: Entity) -> str:
        """A chain's most telling mention, and its person if it has one."""
        name = self.text.name(entity.mentions)
        return f"{name} ({entity.person_name(self.people)})" if entity.person else name

    def open(self, editor: ChainEditor | None) -> None:
        """Show this editor's document. None closes the one that is open."""
        old, self.editor = self.editor, editor
        if editor:
            project, document = editor.project, editor.document
            self.text = PanedText(document, (), annotating.pronoun_words(project, document))
            self.people = {person.id: person.name for person in actions.list_people(project)}
            self._show(editor, editor.annotation)
            if not old or (old.id, old.owner) != (editor.id, editor.owner):
                self.canvas.fixing = None
                self.canvas.select(None)

    def edit(
        self, edit: Callable[..., ChainStep | None], *what: object, prefix: str = ""
    ) -> ChainStep | None:
        """Call a method of ChainEditor with `what`, and show the result. None if it failed."""
        editor = self.editor
        if not (editor and (step := self.tab.take(partial(edit, editor, *what), prefix))):
            return None
        self.canvas.fixing = None
        if editor.owner != GOLD or step.is_finished:  # or it is gold no more
            self._show(editor, step.annotation or Annotation())
            self.canvas.select(step.phrase or self.canvas.selected)
        self.edited.emit(step)
        return step

    def say(self, message: str, *, warning: bool = False) -> None:
        """Put a message above the text, where screen readers get it too."""
        self.message.setText(message)
        self.message.setToolTip(ui.tooltip(message))
        style = f"color: {theme().colours.warning}; font-weight: 600"
        self.message.setStyleSheet(style if warning else "")
        self.canvas.setAccessibleDescription(message)

    def show_selection(self) -> None:
        """Describe the selection, and highlight its chain in the list."""
        fixing = self.canvas.fixing
        self.say(_FIXING if fixing else self._describe())
        self.chains.show_selection(None if fixing else self.canvas.selected, self.entity)
        self.shown.emit()

    def _show(self, editor: ChainEditor, annotation: Annotation) -> None:
        self.annotation, markup = annotation, annotation.marking
        self.unmarked = self.text.pronouns - markup.phrases
        pane = replace(Pane.of_markup(markup), unmarked=self.unmarked)
        self.text = replace(self.text, panes=[pane])
        self.canvas.show_chains(self.text)
        self.chains.show_chains(self.text, markup, self.people)
        whose = "Gold chains" if editor.owner == GOLD else "Your chains"
        self._heading.setText(f"{whose} ({len(markup.entities):,})")
        self.state.setText(" · ".join(self._status(editor)))
        self.show_selection()

    def _status(self, editor: ChainEditor) -> Iterator[str]:
        if editor.owner == GOLD:
            yield "These are the gold chains"
        else:
            if self.annotation.finished:
                yield "✓ Finished"
            if not editor.counts_for_agreement:
                yield "Others’ chains seen: edits stay out of agreement"
            if self.annotation.origin != SCRATCH:
                yield origin_title(self.annotation.origin).capitalize()
        yield counted(len(self.markup.entity_of), "mention")
        if self.unmarked:
            yield f"{counted(len(self.unmarked), 'pronoun')} unmarked (dashed)"

    def _describe(self) -> str:
        phrase, mention, entity = self.canvas.selected, self.canvas.mention, self.entity
        if not phrase:
            return _AT_FIRST
        quoted = self.quote(phrase)
        if target := self.canvas.target:
            return f"Let go to link {quoted} to {self.quote(target)}."
        if phrase != mention:
            return f"{quoted} is not marked{f', inside {self.quote(mention)}' if mention else ''}."
        if not entity:
            return f"{quoted} is non-referential."
        place = f"{entity.mentions.index(phrase) + 1:,} of {len(entity.mentions):,}"
        return f"{quoted} is mention {place} in chain {entity.number}: {self.title(entity)}."


class Commands(QObject):
    """Binds the edits to an editor view, and enables those that apply to its selection."""

    def __init__(self, view: EditorView) -> None:
        super().__init__(view)
        self._view, self._canvas = view, view.canvas
        self._last_chain: int | None = None
        self._digits: tuple[str, Phrase] | None = None
        """The start of a chain's number, and the phrase that it is for."""
        self._waiting = ui.delayed(view.tab, _SECOND_DIGIT_MILLISECONDS, self.flush)
        self.buttons = {key: self._add_button(key) for key in _WORDING}
        self._bind()
        view.shown.connect(self._update)
        select_next = self._canvas.select_next
        view.chains.wants_link.connect(lambda entity: self._do(self._link, entity.number))
        view.chains.wants_mention.connect(lambda entity: self._do(select_next, entity.mentions, 1))
        self._canvas.double_clicked.connect(partial(self._run, "M"))
        self._canvas.pressed.connect(self.flush)
        self._canvas.dropped.connect(self._drop)
        self._canvas.added.connect(partial(view.edit, ChainEditor.link))
        self._canvas.stretched.connect(self._stretch)
        self._canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._canvas.customContextMenuRequested.connect(self._show_menu)

    def _commands(self) -> dict[str, _Command]:
        """The commands by key. Those that mark take the selection, the rest its mention."""
        view, markup = self._view, self._view.markup
        phrase, mention, entity = self._canvas.selected, self._canvas.mention, view.entity
        chain = entity.mentions if entity else ()

        def edit(method: Callable[..., ChainStep], on: Phrase | None, applies: object) -> _Command:
            return partial(view.edit, method, on), on and applies

        link = partial(self._ask, "Link {} to", phrase, ChainEditor.link)
        merge = partial(self._ask, "Merge the chain of {} with", mention, ChainEditor.merge)
        is_referential = phrase not in markup.non_referential
        return {
            "N": (partial(self._next, 1), view.unmarked),
            "M": edit(ChainEditor.mark, phrase, phrase not in markup.entity_of),
            "L": (link, phrase and len(markup.entities) > (phrase in chain)),
            "0": edit(ChainEditor.mark_non_referential, phrase, is_referential),
            "A": edit(ChainEditor.link_alike, mention, chain),
            "U": edit(ChainEditor.unlink, mention, len(chain) > 1),
            "G": (merge, chain and len(markup.entities) > 1),
            "S": edit(ChainEditor.split, mention, mention in chain[1:]),
            "X": (self._start_fixing, mention),
            "P": (partial(_ask_for_person, view), chain),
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
        ui.shortcut(body, "Space", partial(self._do, self._link_again))
        ui.shortcut(body, "Esc", self._let_go)
        for key in ("Return", "Enter"):
            ui.shortcut(self._canvas, key, self._confirm)

    def _update(self) -> None:
        if (entity := self._view.entity) and self._canvas.selected in entity.mentions:
            self._last_chain = entity.number
        for key, (_, applies) in self._commands().items():
            self.buttons[key].setEnabled(bool(applies) and not self._canvas.fixing)

    def _run(self, key: str) -> None:
        self.flush()
        run, applies = self._commands()[key]
        if applies:
            self._do(run)

    def _do(self, action: Callable[..., object], *what: object) -> None:
        self.flush()
        if not self._canvas.fixing:
            self._canvas.setFocus()
            action(*what)

    def _next(self, step: int) -> None:
        self._canvas.select_next(self._view.unmarked, step)

    def _start_fixing(self) -> None:
        self._canvas.fixing = self._canvas.mention
        self._canvas.select(self._canvas.fixing)

    def _stretch(self, old: Phrase, new: Phrase) -> None:
        if old == new:
            self._canvas.fixing = None
            self._canvas.select(old)
        else:
            self._view.edit(ChainEditor.fix_span, old, new)

    def _confirm(self) -> None:
        if self._digits:
            self.flush()
        elif (old := self._canvas.fixing) and (new := self._canvas.selected):
            self._stretch(old, new)
        else:
            self._run("M")

    def _let_go(self) -> None:
        """Cancel a number or a span that is half given, or else drop the selection."""
        kept = self._canvas.selected if self._digits else self._canvas.fixing
        self._digits = self._canvas.fixing = None
        self._canvas.select(kept)

    def _show_menu(self, point: QPoint) -> None:
        if not (phrase := self._canvas.selected) or self._canvas.fixing:
            return
        menu = QMenu(self._canvas)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for entity in self._view.markup.nearest(phrase)[:_CHAINS_IN_MENU]:
            caption = f"Link to {ui.literal(self._view.title(entity))}\t{entity.number}"
            menu.addAction(caption, partial(self._do, self._link, entity.number))
        menu.addSeparator()
        for key, (_, applies) in self._commands().items():
            if applies and key != "N":
                menu.addAction(f"{_WORDING[key][0]}\t{key}", partial(self._run, key))
        menu.popup(self._canvas.viewport().mapToGlobal(point))

    def _type(self, digit: str) -> None:
        """Take a digit of a chain's number. It links at once, unless another digit could follow."""
        if digit == "0" and not self._digits:
            self._run("0")
            return
        if self._canvas.fixing or not (phrase := self._canvas.selected):
            return
        typed = (self._digits[0] if self._digits else "") + digit
        self._digits = (typed, phrase)
        numbers = (str(entity.number) for entity in self._view.markup.entities)
        if any(number.startswith(typed) and number != typed for number in numbers):
            self._view.say(f"Chain {typed}… Type another digit, or go on.")
            self._waiting.start()
        else:
            self.flush()

    def flush(self) -> None:
        """Link to the chain whose number is being typed, without waiting for another digit."""
        self._waiting.stop()
        if digits := self._digits:
            self._digits = None
            self._link(int(digits[0]), digits[1])

    def _link(self, number: int, phrase: Phrase | None = None) -> None:
        """Link a phrase, by default the selection, to the chain with that number."""
        if not (entity := self._view.markup.numbered(number)):
            self._view.say(f"There is no chain {number}. M begins a new one.", warning=True)
        elif phrase := phrase or self._canvas.selected:
            self._view.edit(ChainEditor.link, phrase, self._namesake(entity))

    def _link_again(self) -> None:
        """Link the selection to the chain that was last selected or linked to."""
        if self._last_chain:
            self._link(self._last_chain)

    def _ask(self, title: str, phrase: Phrase | None, edit: Callable[..., ChainStep]) -> None:
        assert phrase
        view, verb = self._view, title.split()[0]
        options = [
            ((e.number, view.title(e), view.text.listed(e.mentions, QUOTED)), self._namesake(e))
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
        return self._view.text.namesake(self._view.markup.own_mentions(entity) or entity.mentions)


def _ask_for_person(view: EditorView) -> None:
    """Ask who the selected chain is. Nobody is proposed: a name does not say who is meant."""
    workspace, phrase, entity = view.tab.workspace, view.canvas.mention, view.entity
    assert entity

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
