"""An adjudication on screen: two panes, a key under each, and the list of differences."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from pronoun_studio.actions.annotating import Adjudication, Question
from pronoun_studio.coref.annotation import origin_title
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.gui.chains.lists import TextOverLists, WrappingTable
from pronoun_studio.gui.chains.panes import Panes
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.keypad import KeyButton
from pronoun_studio.gui.widgets.tables import RowsModel
from pronoun_studio.runtime.wording import counted

_WHY_GOLD = {
    "adjudicated": "Every difference is settled",
    "imported": "These chains were imported",
    "unanimous": "The annotators agree",
    "single": "One annotator has finished it",
}


class AdjudicationView(QObject):
    """Fills `body`. It saves nothing, and reports the user's decisions by signals."""

    decided = Signal(object, str)
    rest_decided = Signal(str)
    wants_next = Signal()

    def __init__(self, body: QWidget) -> None:
        super().__init__(body)
        self._review: Adjudication | None = None
        self.panes = Panes()
        self.answers = [KeyButton(key, "", "") for key in "12"]
        self.rows = RowsModel("Mention", "", "")
        self.table = WrappingTable("Differences", self.rows, stretch=(0, 1, 2))
        self.heading, self.outcome = ui.ShortText("heading"), ui.ShortText("heading")
        self.next = ui.button("&Next disagreement", self.wants_next.emit, "primary")
        self._titles = [ui.text(role="heading") for _ in self.answers]
        self._keys = QStackedWidget()
        self._lay_out(body)
        for answer, choice in zip(self.answers, ("left", "right"), strict=True):
            answer.clicked.connect(partial(self._decide, choice))
        for key, choice in zip("123", ("left", "right", "neither"), strict=True):
            ui.shortcut(body, key, partial(self._decide, choice))
        self.table.row_changed.connect(self._show_question)
        self.panes.selected.connect(self._follow)
        self.panes.choosers[0].activated.connect(self._show_gold)

    def _lay_out(self, body: QWidget) -> None:
        neither = KeyButton("3", "Not a mention")
        neither.setProperty("role", "quiet")
        neither.clicked.connect(partial(self._decide, "neither"))
        rest = (
            ui.button(f"All as on the &{side}", partial(self.rest_decided.emit, side), "quiet")
            for side in ("left", "right")
        )
        heading = ui.row(self.heading, neither, *rest, grow=self.heading, spacing=2)
        self._list = ui.card(heading, self.table, grow=self.table, spacing=0)
        answers = ui.row(spacing=10)
        for answer, title, head in zip(self.answers, self._titles, self.panes.heads, strict=True):
            answers.addWidget(answer, 1)
            head.insertWidget(0, title)
        self._keys.addWidget(ui.holding(answers))
        self._keys.addWidget(ui.card(ui.row(self.outcome, self.next, grow=self.outcome)))
        self.panes.choosers[1].hide()
        top = ui.holding(ui.column(self.panes, self._keys, grow=self.panes))
        body.setLayout(ui.column(TextOverLists(top, self._list, 180)))
        self._body = body

    @property
    def question(self) -> Question | None:
        """The selected difference, if any is open."""
        questions = self._review.questions if self._review else ()
        return questions[self.table.current_row] if questions else None

    def show_review(self, review: Adjudication, phrase: Phrase | None, *, has_next: bool) -> None:
        """Show the open differences, or else the gold. `has_next` offers another document.

        The list stays at the same place in the text, unless `phrase` says where to go.
        """
        old, self._review = self._review, review
        is_same = old is not None and old.text.id == review.text.id
        at = old.questions[self.table.current_row].dispute.phrase if old and old.questions else None
        start = (phrase or at if is_same else None) or Phrase(0, 0)
        is_open = bool(review.questions)
        self._keys.setCurrentIndex(not is_open)
        self._list.setVisible(is_open)
        self.next.setVisible(has_next)
        self._titles[0].setVisible(is_open)
        self.panes.choosers[0].setVisible(not is_open)
        self.rows.set_rows([(q.subject, *q.answers) for q in review.questions])
        if not is_same:
            self.panes.views[0].verticalScrollBar().setValue(0)
        if is_open:
            self._show_contenders(review)
            later = (n for n, q in enumerate(review.questions) if q.dispute.phrase[0] >= start[0])
            self.table.select_quietly(next(later, 0))
            self._show_question()
        else:
            ui.set_options(self.panes.choosers[0], ((name, name) for name in review.annotations))
            self.panes.choosers[0].setEnabled(bool(review.annotations))
            self.outcome.setText(f"✓ {_WHY_GOLD[review.text.status]}, so the document is gold.")
            self._show_gold()
        focus = self.table if is_open else self.next if has_next else self.panes.views[1]
        had_focus = self._body.isAncestorOf(self._body.window().focusWidget() or self._body)
        self._body.setFocusProxy(focus)
        if had_focus or is_same:
            focus.setFocus()

    def _show_contenders(self, review: Adjudication) -> None:
        left, right, *waiting = review.contenders
        self.panes.show_text(review.side_by_side())
        for title, note, side in zip(self._titles, self.panes.notes, (left, right), strict=True):
            title.setText(side.name[:40])
            note.setText(_origin(review, side.name))
        self.rows.set_headers("Mention", f"1 · {left.name}", f"2 · {right.name}")
        then = f", then {', '.join(side.name for side in waiting)}" if waiting else ""
        self.heading.setText(f"▲ {counted(len(review.questions), 'difference')} to settle{then}")

    def _show_gold(self) -> None:
        """Show the gold beside the chosen annotator's chains."""
        if not ((review := self._review) and review.gold):
            return
        name = self.panes.choosers[0].currentData() or ""
        text = review.side_by_side(name)
        self.panes.show_text(text)
        self._titles[1].setText(text.panes[1].title)
        own = f"{_origin(review, name)} · {counted(len(text.twins), 'difference')} from the gold"
        self.panes.notes[0].setText(own if name else "No annotator has finished this.")
        self.panes.notes[1].setText(counted(len(text.panes[1].resolution.chains), "chain"))
        self.panes.select(None)

    def _show_question(self) -> None:
        if self._review and (question := self.question):
            subject = "As " if question.dispute.kind == "span" else f"{question.subject}, as "
            for side, answer in enumerate(self.answers):
                name = self._review.contenders[side].name
                caption = question.answers[side]
                answer.set_caption(caption[:1].upper() + caption[1:], f"{subject}{name} has it")
            if not _is_about(question, self.panes.selection):
                self.panes.select(question.dispute.phrase)

    def _follow(self, phrase: Phrase | None) -> None:
        """A click on a disputed mention turns to its question."""
        if self._review and self.table.current_row >= 0 and (now := self.question):
            rows = [row for row, q in enumerate(self._review.questions) if _is_about(q, phrase)]
            if rows and not _is_about(now, phrase):
                self.table.select_quietly(rows[0])
                self._show_question()

    def _decide(self, choice: str) -> None:
        if question := self.question:
            self.decided.emit(question, choice)


def _is_about(question: Question, phrase: Phrase | None) -> bool:
    return any(phrase == mentions[0] for mentions in question.dispute.mentions)


def _origin(review: Adjudication, name: str) -> str:
    annotation = review.annotations.get(name)
    return origin_title(annotation.origin).capitalize() if annotation else ""
