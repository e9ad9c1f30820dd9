"""The Annotate tab: which document is open, where its chains start from, and finishing it."""

from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QMenu, QPushButton

from pronoun_studio import actions
from pronoun_studio.actions import annotating
from pronoun_studio.actions.annotating import ChainEditor
from pronoun_studio.coref.annotation import ChainStep, ChainText
from pronoun_studio.gui.chains.annotate.add_documents import DocumentAdder
from pronoun_studio.gui.chains.annotate.commands import Commands
from pronoun_studio.gui.chains.annotate.editor import EditorView
from pronoun_studio.gui.chains.tab import ChainTab
from pronoun_studio.gui.dialogs.messages import Message
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Activity, Banner
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.model_options import DELEX_SETS
from pronoun_studio.runtime.progress import Progress
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.systems import SYSTEMS

_PREDICTING = "a prediction to start from"


class AnnotateTab(ChainTab):
    """The toolbar and the documents around an `EditorView`."""

    def __init__(self, workspace: Workspace, news: Banner) -> None:
        super().__init__(workspace)
        self._news = news
        self._texts: list[ChainText] = []
        self._wanted: str | None = None
        self._is_gold = False
        self._just_finished: str | None = None
        """The document that Finish moved on from, which the next undo goes back to."""
        self.view = EditorView(self)
        self.commands = Commands(self.view)
        self.chooser = ui.chooser("Document to annotate")
        self.activity = Activity(self._stop)
        self.adder = DocumentAdder(self, self.activity.show_progress)
        self.add, self.start = _menu_button("&Documents"), _menu_button("&Start from")
        self.finish = ui.button("", self._ask_to_finish, "primary")
        self._lay_out()
        self.chooser.activated.connect(lambda: self.go_to(self.chooser.currentData()))
        self.adder.started.connect(self.invalidate)
        self.adder.added.connect(self._show_added)
        self.adder.failed.connect(self._fail)
        self.view.edited.connect(self._follow_edit)
        ui.shortcut(self.body, "Ctrl+Return", self.finish.click)
        for key, step in (("Ctrl+PgUp", -1), ("Ctrl+PgDown", 1)):
            ui.shortcut(self.body, key, partial(self._turn, step))

    def _lay_out(self) -> None:
        self.chooser.setFixedWidth(250)
        self.chooser.view().setMinimumWidth(380)
        self.finish.setToolTip("Ctrl+Enter")
        parts = (self.activity, self.chooser, self.add, self.start, self.finish)
        self.tools.setLayout(ui.row(*parts, grow=self.activity))
        menu = self.add.menu()
        menu.addAction("Add a &typed or pasted text…", self.adder.ask_for_text)
        menu.addAction("Add from &files…", self.adder.ask_for_files)
        menu.addAction("Add a mined &match’s post…", self.adder.ask_for_match)
        menu.addSeparator()
        self._remove = menu.addAction("&Remove this document…", self._ask_to_remove)
        menu = self.start.menu()
        for system in sorted(SYSTEMS, key=lambda system: system.name != DELEX_SETS):
            menu.addAction(ui.literal(system.title), partial(self._ask_to_predict, system.name))
        menu.setDefaultAction(menu.actions()[0])
        menu.addSeparator()
        self._clear = menu.addAction("&Nothing: clear my chains", self._clear_chains)

    def go_to(self, key: str, *, gold: bool = False) -> None:
        """Open the document with that title or id: the annotator's own chains, or the `gold`."""
        self._leave()
        self._wanted, self._is_gold = key, gold
        self.invalidate()
        if self.isVisible():
            self.take_focus()

    def start_over(self) -> None:
        """Close the document, so that the next annotator never sees the last one's chains."""
        self._leave()
        self._is_gold = False
        self.view.open(None)
        self.show_nothing()
        super().start_over()

    def hideEvent(self, event: QHideEvent) -> None:
        self.commands.flush()

    def refresh(self) -> None:
        """List the documents, and open the chosen one or the first that is still to do."""
        text, name = self._list(), self.workspace.annotator
        self._is_gold &= bool(text and text.gold_owner is not None)
        project, editor = self.workspace.project, None
        if text and name:
            editor = annotating.edit_chains(project, text.id, annotator=name, gold=self._is_gold)
        self.view.open(editor)
        self._show_tools()
        if editor:
            self.show_body()
        elif not name:
            self.show_no_annotator("Each annotator’s chains are saved under their name.")
        elif self.adder.waiting:
            self.show_empty("link-variant", "Splitting the text into words…", "")
        else:
            detail = "Drop files here, or add a text or the post of a mined match under Documents."
            offer = ("Add a text…", self.adder.ask_for_text)
            self.show_empty("link-variant", "No documents to annotate yet", detail, offer)

    def undo(self) -> None:
        """Take back the last edit. Right after Finish, that goes back to the finished document."""
        self.commands.flush()
        if self._just_finished:
            self.go_to(self._just_finished)
        self.view.edit(ChainEditor.undo, prefix="Undone: ")

    def redo(self) -> None:
        """Make an undone edit again."""
        self.commands.flush()
        self.view.edit(ChainEditor.redo, prefix="Redone: ")

    def undo_and_redo(self) -> tuple[str | None, str | None]:
        """Describe the edits that `undo` and `redo` would act on."""
        last, undone = self.view.editor.undo_and_redo() if self.view.editor else (None, None)
        return "Finish the last document" if self._just_finished else last, undone

    def zoom(self, points: float) -> None:
        """Change the text's font size by so many points."""
        self.view.canvas.zoom(points)

    def refuse(self, error: InputError) -> None:
        """Say why above the text, since a dialog would interrupt the typing."""
        self.view.say(str(error), warning=True)

    def _show_added(self, texts: list[ChainText]) -> None:
        self.announce(f"Add {counted(len(texts), 'document')}")
        self.go_to(texts[0].id)

    def _ask_to_remove(self) -> None:
        def remove(key: str) -> ChainStep:
            text = annotating.remove_chain_text(self.workspace.project, key)
            return ChainStep(f"Remove “{one_line(text.key)}”", None)

        def confirm(key: str) -> None:
            self._leave()
            self.take(partial(remove, key))
            self.invalidate()

        if editor := self.view.editor:
            question = (
                f"“{one_line(editor.document.key)[:80]}” leaves everyone’s list, the gold and "
                "agreement. Adding the same text again brings its chains back."
            )
            then = partial(confirm, editor.id)
            Message(self, "Remove this document?", question, "Remove", then).open()

    def _clear_chains(self) -> None:
        self.take_focus()
        self.view.edit(ChainEditor.clear)

    def _ask_to_predict(self, system: str) -> None:
        if not self.view.markup.phrases:
            self.predict(system)
            return
        question = "The prediction takes the place of your chains. Undo brings them back."
        Message(self, "Start again?", question, "Replace", partial(self.predict, system)).open()

    def predict(self, system: str) -> None:
        """Run a system in the background, then replace the chains by its prediction."""

        def start(analysis: actions.Analysis) -> None:
            self.activity.show_progress(None)
            self.view.edit(ChainEditor.start_from, analysis, system)

        if editor := self.view.editor:
            self.take_focus()
            self.activity.show_progress(Progress("Reading"))
            self.workspace.analyse(
                _PREDICTING,
                editor.document,
                [system],
                actions.knowledge_of(self.workspace.project),
                start,
                self._fail,
                self.activity.show_progress,
            )

    def _fail(self, error: Exception) -> None:
        self.activity.show_progress(None)
        self.invalidate()
        self.workspace.failed.emit(error)

    def _stop(self) -> None:
        self.workspace.runner.stop_download()
        self.adder.stop()
        self._leave()
        self.invalidate()

    def _leave(self) -> None:
        """A prediction on its way was for the chains as they were."""
        self.commands.flush()
        self._just_finished = None
        if self.workspace.runner.is_running(_PREDICTING):
            self.workspace.runner.forget(_PREDICTING)
            self.activity.show_progress(None)

    def _list(self) -> ChainText | None:
        """Fill the chooser, showing nobody else's progress. Returns the document to open."""
        self._texts = annotating.list_chain_texts(self.workspace.project)
        ui.set_options(self.chooser, ((self._title(text), text.id) for text in self._texts))
        wanted = (text for text in self._texts if self._wanted in (text.id, text.key))
        text = next(wanted, None) or next(iter(self._to_do() or self._texts), None)
        self._wanted = text.id if text else None
        self.chooser.setCurrentIndex(self.chooser.findData(self._wanted))
        return text

    def _title(self, text: ChainText) -> str:
        own = text.progress.get(name) if (name := self.workspace.annotator) else None
        return f"{'○' if own is None else '✓' if own.finished else '●'} {one_line(text.key)[:80]}"

    def _to_do(self) -> list[ChainText]:
        """The documents that need this annotator, from the open one on."""
        at = max(self.chooser.findData(self._wanted), 0)
        in_turn = (*self._texts[at:], *self._texts[:at])
        return [text for text in in_turn if text.needs(self.workspace.annotator)]

    def _show_tools(self) -> None:
        is_open, is_finished = self.view.editor is not None, self.view.annotation.finished
        for part in (self.chooser, self.finish, self._remove):
            part.setEnabled(is_open)
        self.start.setEnabled(is_open and not self._is_gold)
        self._clear.setEnabled(bool(self.view.markup.phrases))
        own = "&Reopen" if is_open and is_finished else "F&inish"
        self.finish.setText("&Leave the gold" if self._is_gold else own)

    def _follow_edit(self, step: ChainStep) -> None:
        self._leave()
        self._news.hide_if_read()
        if self._is_gold and not (step.annotation and step.annotation.finished):
            self.invalidate()  # an undo went back into the adjudication
        elif editor := self.view.editor:
            at = self.chooser.currentIndex()
            self._texts[at] = annotating.chain_text(editor.project, editor.id)
            self.chooser.setItemText(at, self._title(self._texts[at]))
            self._show_tools()

    def _turn(self, step: int) -> None:
        self.go_to(self._texts[(self.chooser.currentIndex() + step) % len(self._texts)].id)

    def _ask_to_finish(self) -> None:
        """One Ctrl+Enter too many would otherwise make gold of a text that nobody has read."""
        self.commands.flush()
        if self.view.annotation.finished or self.view.markup.phrases:
            self._finish()
            return
        question = "It will count as having no chains, in agreement and in the gold."
        Message(self, "Finish with nothing marked?", question, "Finish", self._finish).open()

    def _finish(self) -> None:
        if not (editor := self.view.editor):
            return
        finishing = not self.view.annotation.finished
        if self._is_gold:
            self.go_to(editor.id)
        elif self.view.edit(ChainEditor.finish, finishing) and finishing:
            if following := self._to_do():
                self.go_to(following[0].id)
                self._just_finished = editor.id
            else:
                self._news.say("You have finished every document.")
        self.take_focus()


def _menu_button(caption: str) -> QPushButton:
    button = QPushButton(f"{caption}  ▾", autoDefault=False)
    button.setStyleSheet("QPushButton::menu-indicator { width: 0 }")
    button.setAccessibleName(caption.replace("&", ""))
    button.setMenu(QMenu(button))
    button.menu().aboutToHide.connect(button.update)  # or it stays painted as pressed
    return button
