"""The text that is being checked, with its pronouns lit."""

from collections.abc import Iterable, Sequence

from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from pronoun_studio.actions.fidelity import Findings, Mismatch
from pronoun_studio.domain.records import Span
from pronoun_studio.gui.dialogs.form import typed_text
from pronoun_studio.gui.fidelity.styles import colour_of, tinted
from pronoun_studio.gui.offsets import from_qt, to_qt
from pronoun_studio.gui.theme import theme


class Draft(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, placeholderText="Paste or type a text.")
        self.setProperty("role", "bare")
        self.setAccessibleName("Text to check")
        self.setAcceptDrops(False)  # a dropped file is for the window to open
        self._skipped: list[QTextCursor] = []
        """Cursors, since they keep their place while the text is edited."""
        self._assigned: list[tuple[QTextCursor, str]] = []

    @property
    def text(self) -> str:
        return typed_text(self)

    def replace_all(self, text: str) -> None:
        """As one step of the editor's undo, so that what was typed is not lost."""
        cursor, self._skipped, self._assigned = QTextCursor(self.document()), [], []
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def fix(self, text: str, mismatches: Iterable[Mismatch]) -> None:
        changes = dict(change for one in mismatches for change in one.changes)
        step = QTextCursor(self.document())
        step.beginEditBlock()
        for span, new in sorted(changes.items(), reverse=True):
            self._cursor(text, span).insertText(new)
        step.endEditBlock()

    def skip(self, text: str, mismatch: Mismatch) -> None:
        self._skipped.append(self._cursor(text, mismatch.span))

    def assign(self, text: str, span: Span, name: str) -> None:
        """The user's word on whose a pronoun is. It holds for whatever replaces that pronoun."""
        cursor = self._cursor(text, Span(span.start, span.start))
        cursor.setKeepPositionOnInsert(True)
        self._assigned.append((cursor, name))

    def assigned(self, text: str) -> dict[int, str]:
        return {from_qt(text, cursor.position()): name for cursor, name in self._assigned}

    def skipped(self, findings: Findings) -> set[Mismatch]:
        starts = {cursor.selectionStart() for cursor in self._skipped if cursor.hasSelection()}
        return {
            one
            for one in (*findings.mismatches, *findings.questions)
            if starts and to_qt(findings.text, one.span.start) in starts
        }

    def light(self, findings: Findings, current: Sequence[Span]) -> None:
        """Mismatches are underlined too, so that colour is never the only sign."""
        colours, skipped = theme().colours, self.skipped(findings)
        right, wrong, asked, chosen, unplaced = (QTextCharFormat() for _ in range(5))
        asked.setBackground(tinted(QColor(colours.muted), 0.18))
        asked.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        right.setBackground(tinted(colour_of("faithful"), 0.16))
        wrong.setBackground(tinted(colour_of("distracted"), 0.28))
        chosen.setBackground(QColor(colours.highlight))
        chosen.setForeground(QColor(colours.on_highlight))
        wrong.setUnderlineStyle(QTextCharFormat.UnderlineStyle.SingleUnderline)
        unplaced.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
        marks = [
            *((span, right) for span in findings.matching),
            *((span, unplaced) for span in findings.unplaced),
            *((one.span, wrong) for one in findings.mismatches if one not in skipped),
            *((one.span, asked) for one in findings.questions if one not in skipped),
            *((span, chosen) for span in current),
        ]
        selections = []
        for span, look in marks:
            selections.append(selection := QTextEdit.ExtraSelection())
            selection.cursor, selection.format = self._cursor(findings.text, span), look
        self.setExtraSelections(selections)
        if current and not self.hasFocus():  # scrolls to it
            self.setTextCursor(self._cursor(findings.text, Span(current[0].end, current[0].end)))

    def _cursor(self, text: str, span: Span) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(to_qt(text, span.start))
        cursor.setPosition(to_qt(text, span.end), QTextCursor.MoveMode.KeepAnchor)
        return cursor
