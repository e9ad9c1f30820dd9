"""A task's guidelines, rendered from Markdown."""

from collections.abc import Iterable

from PySide6.QtCore import QUrl
from PySide6.QtGui import (
    QColor,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtWidgets import QTextEdit

from pronoun_studio.gui.theme import theme

_FEATURE = QTextDocument.MarkdownFeature
_DIALECT = _FEATURE.MarkdownDialectGitHub | _FEATURE.MarkdownNoHTML


class Guidelines(QTextEdit):
    """A read-only view of Markdown. It shows no HTML and loads no pictures."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setProperty("role", "bare")
        self.setAccessibleName("Guidelines")
        self.setPlaceholderText("No guidelines yet")
        self._markdown: str | None = ""

    def show_markdown(self, markdown: str) -> None:
        """Render the text. If it is the one on screen, the scroll position is kept."""
        if markdown == self._markdown:
            return
        self._markdown = markdown
        document = self.document()
        document.setIndentWidth(16)
        document.setMarkdown(markdown, _DIALECT)
        block = document.begin()
        while block.isValid():
            spacing, cursor = block.blockFormat(), QTextCursor(block)
            spacing.setTopMargin(14 if spacing.headingLevel() else 3)
            spacing.setBottomMargin(3)
            cursor.setBlockFormat(spacing)
            if spacing.headingLevel():  # the panel is too narrow for large headings
                modest = QTextCharFormat()
                modest.setProperty(QTextFormat.Property.FontSizeAdjustment, 0)
                cursor.movePosition(cursor.MoveOperation.EndOfBlock, cursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(modest)
            block = block.next()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def show_changes(self, lines: Iterable[str]) -> None:
        """Show a diff: lines of Markdown that begin with "+ " if added, or "- " if removed."""
        self._markdown = None
        self.clear()
        cursor, spacing = QTextCursor(self.document()), QTextBlockFormat()
        spacing.setBottomMargin(6)
        for line in lines:
            if not cursor.atStart():
                cursor.insertBlock()
            cursor.setBlockFormat(spacing)
            went = line[0] == "-"
            cursor.insertText("− " if went else "+ ", QTextCharFormat())
            colour = QColor(theme().colours.series[went])
            colour.setAlphaF(0.2)
            for words, look in _pieces(line[2:]):
                look.setBackground(colour)
                look.setFontStrikeOut(went)
                cursor.insertText(words, look)

    def loadResource(self, kind: int, name: QUrl | str) -> bytes:
        """A project may come from someone else, so its guidelines may not read this disk."""
        return b""


def _pieces(line: str) -> list[tuple[str, QTextCharFormat]]:
    """A line's words with their emphasis, or the line as typed if it has no words, like `---`."""
    document = QTextDocument()
    document.setMarkdown(line.strip(), _DIALECT)
    pieces, part = [], document.begin().begin()
    while not part.atEnd():
        look, own = QTextCharFormat(), part.fragment().charFormat()
        look.setFontWeight(own.fontWeight())
        look.setFontItalic(own.fontItalic())
        pieces.append((part.fragment().text(), look))
        part += 1
    return pieces or [(line, QTextCharFormat())]
