"""One document being annotated: its text, its chains, and the keys that edit them."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from pronoun_studio import actions
from pronoun_studio.actions import annotating
from pronoun_studio.actions.chain_comparison import Pane, PanedText
from pronoun_studio.coref.annotation import GOLD, SCRATCH, Annotation, ChainStep, origin_title
from pronoun_studio.coref.markup import Entity, Markup
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.annotate.canvas import Canvas
from pronoun_studio.gui.chains.annotate.chain_list import ChainList
from pronoun_studio.gui.chains.tab import ChainTab
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.flow import FlowLayout
from pronoun_studio.runtime.wording import counted

_AT_FIRST = "Select words with the mouse or the arrow keys. N goes to the next unmarked pronoun."
_FIXING = "Select the new span, or: ← → its end · Ctrl+← → its start · Enter saves · Esc cancels"
_HOW_TO_LINK = (
    "To link the selection, type a chain’s number or drag it back onto a mention. "
    "Ctrl+click adds a word to the selected chain."
)


class EditorView(QObject):
    """Shows a `ChainEditor`'s document in the tab's body, and follows each edit."""

    edited = Signal(object)
    shown = Signal()
    """The selection or the chains on screen changed."""

    def __init__(self, tab: ChainTab) -> None:
        super().__init__(tab)
        self.tab = tab
        self.editor: annotating.ChainEditor | None = None
        self.annotation, self.people = Annotation(), dict[str, str]()
        self.unmarked: frozenset[Phrase] = frozenset()
        """Pronouns that are still to be decided."""
        self._pronouns: frozenset[Phrase] = frozenset()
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
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(card)
        splitter.addWidget(ui.card(self._heading, self.chains, hint, grow=self.chains))
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([780, 300])
        body.setLayout(ui.column(splitter, ui.holding(self.keys), grow=splitter, spacing=6))
        body.setFocusProxy(self.canvas)

    @property
    def markup(self) -> Markup:
        """The chains on screen."""
        return self.annotation.marking

    @property
    def mention(self) -> Phrase | None:
        """What the selection is, or lies in: a mention, or a non-referential mark."""
        return next(iter(self.canvas.around), None)

    @property
    def entity(self) -> Entity | None:
        """The chain of `mention`, if it is in one."""
        return self.markup.entity_of.get(mention) if (mention := self.mention) else None

    @property
    def text(self) -> PanedText:
        """The open document as the canvas shows it."""
        assert self.canvas.text
        return self.canvas.text

    def quote(self, phrase: Phrase) -> str:
        """A phrase's text in quotation marks, for a message."""
        return f"“{self.text.quote(phrase)}”"

    def title(self, entity: Entity) -> str:
        """A chain's most telling mention, and its person if it has one."""
        name = self.text.quote(self.text.namesake(entity.mentions))
        return f"{name} ({entity.person_name(self.people)})" if entity.person else name

    def open(self, editor: annotating.ChainEditor | None) -> None:
        """Show this editor's document. None closes the one that is open."""
        old, self.editor = self.editor, editor
        if editor:
            project = editor.project
            self._pronouns = annotating.pronoun_words(project, editor.document)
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
        if editor.owner != GOLD or (
            step.annotation and step.annotation.finished
        ):  # or it is gold no more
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
        entity = self.entity
        self.say(_FIXING if self.canvas.fixing else self._describe())
        linkable = None if self.canvas.fixing else self.canvas.selected
        self.chains.show_selection(linkable, entity.number if entity else None)
        self.shown.emit()

    def _show(self, editor: annotating.ChainEditor, annotation: Annotation) -> None:
        self.annotation, markup = annotation, annotation.marking
        self.unmarked = self._pronouns - markup.phrases
        numbers = {phrase: entity.number for phrase, entity in markup.entity_of.items()}
        pane = Pane.of_markup("", markup, numbers, unmarked=self.unmarked)
        text = PanedText(editor.document, (pane,), self._pronouns)
        self.canvas.show_text(text)
        self.chains.show_chains(text, markup.entities, self.people)
        whose = "Gold chains" if editor.owner == GOLD else "Your chains"
        self._heading.setText(f"{whose} ({len(markup.entities):,})")
        self.state.setText(" · ".join(self._status(editor)))
        self.show_selection()

    def _status(self, editor: annotating.ChainEditor) -> Iterator[str]:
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
        phrase, mention, entity = self.canvas.selected, self.mention, self.entity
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
