"""The Adjudicate tab: two annotators' chains side by side, settled difference by difference."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal

from pronoun_studio.actions import annotating
from pronoun_studio.coref.annotation import GOLD, ChainStep, ChainText
from pronoun_studio.gui.chains.adjudication_view import AdjudicationView
from pronoun_studio.gui.chains.tab import ChainTab
from pronoun_studio.gui.dialogs.messages import Message
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.wording import one_line


class AdjudicateTab(ChainTab):
    """Chooses the document, guards an annotator's blindness, and saves the view's decisions."""

    wants_gold_edit = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.review: annotating.Adjudication | None = None
        self._texts: list[ChainText] = []
        self._wanted: str | None = None
        self._unblinded: set[str] = set()
        """Documents that the annotator has agreed to see before finishing them."""
        self._is_warned = False
        self.chooser = ui.chooser("Document to adjudicate")
        self.chooser.setFixedWidth(330)
        self.restart = ui.button("&Start afresh…", self._ask_to_restart)
        self.edit_gold = ui.button("E&dit the gold", self._edit_gold)
        self.tools.setLayout(ui.row(ui.STRETCH, self.chooser, self.restart, self.edit_gold))
        self.view = AdjudicationView(self.body)
        self.view.decided.connect(partial(self._decide, annotating.settle_difference))
        self.view.rest_decided.connect(partial(self._decide, annotating.settle_all))
        self.view.wants_next.connect(self._go_to_next)
        self.chooser.activated.connect(lambda: self.go_to(self.chooser.currentData()))

    def go_to(self, key: str) -> None:
        """Open the document with that title or id."""
        self._wanted = key
        self.invalidate()
        if self.isVisible() and not self.chooser.hasFocus():
            self.take_focus()

    def start_over(self) -> None:
        """Forget the open document, and whose chains the last annotator agreed to see."""
        self.review, self._is_warned = None, False
        self._unblinded.clear()
        self.show_nothing()
        super().start_over()

    def refresh(self) -> None:
        """Show the chosen document, or first ask if that would end the annotator's blindness."""
        self._list()
        text = self._choose()
        self.review = None
        for button in (self.restart, self.edit_gold):
            button.setEnabled(False)
        if not self.workspace.annotator:
            self.show_no_annotator("Seeing others’ chains is recorded, to keep agreement honest.")
        elif text is None:
            self._show_none()
        elif self._would_unblind(text):
            self._ask_to_unblind(text)
        else:
            self._show_review(text.id)

    def undo(self) -> None:
        """Take back the last decision."""
        if self.review:
            self._step(self._editor(self.review).undo, "Undone: ")

    def redo(self) -> None:
        """Make an undone decision again."""
        if self.review:
            self._step(self._editor(self.review).redo, "Redone: ")

    def undo_and_redo(self) -> tuple[str | None, str | None]:
        """Describe the decisions that `undo` and `redo` would act on."""
        return self._editor(self.review).undo_and_redo() if self.review else (None, None)

    def zoom(self, points: float) -> None:
        """Change the panes' font size by so many points."""
        self.view.panes.zoom(points)

    def _list(self) -> None:
        texts = annotating.list_chain_texts(self.workspace.project)
        self._texts = sorted(
            (text for text in texts if text.status != "open"), key=lambda t: not t.has_disputes
        )
        titles = (
            (f"{'▲' if t.has_disputes else '✓'} {one_line(t.key)[:60]} · {t.status}", t.id)
            for t in self._texts
        )
        ui.set_options(self.chooser, titles)
        self.chooser.setEnabled(bool(self._texts))

    def _choose(self) -> ChainText | None:
        """Gold is shown only when asked for, since seeing it ends an annotator's blindness."""
        wanted = (text for text in self._texts if self._wanted in (text.id, text.key))
        text = next(wanted, None) or next((t for t in self._texts if t.has_disputes), None)
        self._wanted = text.id if text else None
        self.chooser.setPlaceholderText("Choose a gold document")
        self.chooser.setCurrentIndex(self._texts.index(text) if text else -1)
        return text

    def _would_unblind(self, text: ChainText) -> bool:
        """Someone who only adjudicates is asked once. Work in progress is asked about each time."""
        name = self.workspace.annotator
        is_agreed = text.id in self._unblinded if name in text.progress else self._is_warned
        if is_agreed or name in text.finished_by:
            return False
        editor = annotating.edit_chains(self.workspace.project, text.id, annotator=name)
        return editor.counts_for_agreement

    def _ask_to_unblind(self, text: ChainText) -> None:
        def agree() -> None:
            self._is_warned = True
            self._unblinded.add(text.id)
            self.invalidate()

        self.show_empty(
            "eye-off-outline",
            "You have not finished this document yourself",
            "Once you have seen others’ chains for a document, your own stay out of agreement "
            "for good. Annotate it first, or go on.",
            ("Show their chains", agree),
        )

    def _show_none(self) -> None:
        detail = "Documents that annotators finish with different chains come here."
        if self._texts:
            detail += " To look at a gold one, choose it from the list above."
        offer = ("Annotate", self.wants_annotate_tab.emit)
        self.show_empty("gavel", "No open disagreements", detail, offer)

    def _show_review(self, key: str, step: ChainStep | None = None) -> None:
        workspace = self.workspace
        self.review = annotating.review_chains(workspace.project, key, viewer=workspace.annotator)
        text = self.review.text
        has_next = any(other.has_disputes and other.id != text.id for other in self._texts)
        self.show_body()
        self.view.show_review(self.review, step.phrase if step else None, has_next=has_next)
        self.restart.setEnabled(GOLD in text.progress and bool(text.finished_by))
        self.edit_gold.setEnabled(self.review.gold is not None)

    def _decide(self, action: Callable[..., ChainStep], *what: object) -> None:
        if review := self.review:
            project, name = self.workspace.project, self.workspace.annotator
            self._step(partial(action, project, review.text.id, *what, adjudicator=name))

    def _step(self, action: Callable[[], ChainStep | None], prefix: str = "") -> None:
        step = self.take(action, prefix)
        self._list()
        if text := self._choose():
            self._show_review(text.id, step if prefix else None)

    def _editor(self, review: annotating.Adjudication) -> annotating.ChainEditor:
        project, name = self.workspace.project, self.workspace.annotator
        return annotating.edit_chains(project, review.text.id, annotator=name, gold=True)

    def _ask_to_restart(self) -> None:
        Message(
            self,
            "Start afresh?",
            "The decisions so far are set aside, and the annotators’ chains are compared as they "
            "are now. The document is not gold until they are settled. Undo takes this back.",
            "Start afresh",
            partial(self._decide, annotating.restart_adjudication),
        ).open()

    def _edit_gold(self) -> None:
        if self.review:
            self.wants_gold_edit.emit(self.review.text.id)

    def _go_to_next(self) -> None:
        self._wanted = None
        self.invalidate()
