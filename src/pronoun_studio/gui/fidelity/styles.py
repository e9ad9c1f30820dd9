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


def tinted(colour: QColor | str, strength: float) -> QColor:
    """The colour with an opacity of `strength`, as a background for text."""
    tint = QColor(colour)
    tint.setAlphaF(strength)
    return tint


def shaded(colour: QColor | str, strength: float) -> QTextCharFormat:
    """A format for text on a `tinted` background."""
    look = QTextCharFormat()
    look.setBackground(tinted(colour, strength))
    return look


def highlighted() -> QTextCharFormat:
    """A format for text in the theme's highlight."""
    look = shaded(theme().colours.highlight, 1)
    look.setForeground(QColor(theme().colours.on_highlight))
    return look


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
        """Mark the forms and the slot in one paragraph."""
        for verdict, forms in self._forms.items():
            look = shaded(colour_of(verdict), 0.28)
            look.setFontItalic(verdict == "distracted")
            for form in forms:
                self._highlight(text, rf"(?<!{_EDGE}){regex.escape(form)}(?!{_EDGE})", look)
        self._highlight(text, "_{3,}", highlighted())

    def _highlight(self, text: str, pattern: str, look: QTextCharFormat) -> None:
        look.setFontWeight(QFont.Weight.Bold)
        for match in regex.finditer(pattern, text, regex.IGNORECASE):
            start, end = (to_qt(text, offset) for offset in match.span())
            self.setFormat(start, end - start, look)
