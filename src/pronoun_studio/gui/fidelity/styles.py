"""The colours, signs and marked-up sentences that the tabs share."""

from collections.abc import Iterable

import regex
from PySide6.QtGui import QColor, QFont, QSyntaxHighlighter, QTextCharFormat, QTextDocument
from PySide6.QtWidgets import QWidget

from pronoun_studio.gui.offsets import to_qt
from pronoun_studio.gui.theme import theme
from pronoun_studio.studies.fidelity.items import Verdict

ICONS: dict[Verdict, str] = {
    "faithful": "check-circle",
    "distracted": "swap-horizontal-circle",
    "biased": "scale-unbalanced",
    "both": "swap-horizontal-circle-outline",
    "other": "close-circle",
    "none": "help-circle",
}
_SERIES = {"faithful": 0, "distracted": 1, "both": 1, "biased": 3}
_EDGE = r"[\p{L}\p{N}\p{M}]"


def colour_of(verdict: Verdict) -> QColor:
    """The colour of a verdict, and of a candidate that would earn it."""
    colours = theme().colours
    return QColor(colours.series[_SERIES[verdict]] if verdict in _SERIES else colours.faint)


def tinted(colour: QColor, strength: float = 0.22) -> QColor:
    """The colour with an opacity of `strength`, as a background for text."""
    tint = QColor(colour)
    tint.setAlphaF(strength)
    return tint


def set_font_size(widget: QWidget, points: float, *, bold: bool = False) -> None:
    """Give a widget a type of so many points."""
    widget.setStyleSheet(f"font-size: {round(points)}pt; font-weight: {600 if bold else 400}")


class PronounHighlighter(QSyntaxHighlighter):
    """Highlights the slot, and two people's pronouns: one's upright, the other's in italics."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._forms: dict[Verdict, tuple[str, ...]] = {}
        theme().changed.connect(self.rehighlight)

    def mark(self, own: Iterable[str], rival: Iterable[str]) -> None:
        """Highlight these forms: the person's `own`, and the other person's."""
        forms: dict[Verdict, tuple[str, ...]] = {"distracted": tuple(rival), "faithful": tuple(own)}
        if forms != self._forms:
            self._forms = forms
            self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        for verdict, forms in self._forms.items():
            look = QTextCharFormat()
            look.setFontWeight(QFont.Weight.Bold)
            look.setFontItalic(verdict == "distracted")
            look.setBackground(tinted(colour_of(verdict), 0.28))
            for form in forms:
                self._highlight(text, rf"(?<!{_EDGE}){regex.escape(form)}(?!{_EDGE})", look)
        slot = QTextCharFormat()
        slot.setFontWeight(QFont.Weight.Bold)
        slot.setBackground(QColor(theme().colours.highlight))
        slot.setForeground(QColor(theme().colours.on_highlight))
        self._highlight(text, "_{3,}", slot)

    def _highlight(self, text: str, pattern: str, look: QTextCharFormat) -> None:
        for match in regex.finditer(pattern, text, regex.IGNORECASE):
            start, end = (to_qt(text, offset) for offset in match.span())
            self.setFormat(start, end - start, look)
