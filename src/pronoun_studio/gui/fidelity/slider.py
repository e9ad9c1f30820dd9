"""The slider for the number of distractors. Each stop that was visited keeps its verdict."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSlider

from pronoun_studio.gui.fidelity.styles import ICONS, colour_of
from pronoun_studio.gui.theme import theme
from pronoun_studio.studies.fidelity.items import VERDICTS, Verdict

_REMOTE = {Qt.Key.Key_PageDown.value: 1, Qt.Key.Key_PageUp.value: -1}


class DistractorSlider(QSlider):
    """A slider with a numbered stop for each number of distractors."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(5)
        self.setAccessibleName("Number of distractors")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.verdicts: Mapping[int, Verdict] = {}
        self.set_font_size(15)

    def set_font_size(self, points: float) -> None:
        """Scale the slider to a type of so many points."""
        self._points = points
        self.setFixedHeight(round(points * 4.4))
        self.update()

    def show_verdicts(self, verdicts: Mapping[int, Verdict]) -> None:
        """Write the verdicts, by number of distractors, under their stops."""
        self.verdicts = verdicts
        said = (f"{count}: {VERDICTS[verdict]}" for count, verdict in sorted(verdicts.items()))
        self.setAccessibleDescription(", ".join(said))
        self.update()

    @property
    def _step(self) -> float:
        return self.width() / (self.maximum() + 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A presenter's remote sends Page Down for "next"."""
        if step := _REMOTE.get(event.key()):
            self.setValue(self.value() + step)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setValue(int(event.position().x() / self._step))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, points = theme().colours, self._points
        stops = [QPointF((n + 0.5) * self._step, points * 1.45) for n in range(self.maximum() + 1)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, end in ((colours.border, stops[-1]), (colours.accent, stops[self.value()])):
                painter.setPen(QPen(QColor(colour), points / 3))
                painter.drawLine(stops[0], end)
            for number, centre in enumerate(stops):
                self._paint_stop(painter, number, centre)
                if verdict := self.verdicts.get(number):
                    self._paint_verdict(painter, verdict, centre.x(), number == self.value())

    def _paint_stop(self, painter: QPainter, number: int, centre: QPointF) -> None:
        colours, is_current = theme().colours, number == self.value()
        radius = self._points * (1.15 if is_current else 0.9)
        if is_current and self.hasFocus():
            painter.setPen(QPen(QColor(colours.accent), 1.5))
            painter.setBrush(QColor(colours.surface))
            painter.drawEllipse(centre, radius + 3.5, radius + 3.5)
        painter.setPen(
            QPen(QColor(colours.accent if number <= self.value() else colours.border), 2)
        )
        painter.setBrush(QColor(colours.accent if is_current else colours.surface))
        painter.drawEllipse(centre, radius, radius)
        self._use_font(painter, 0.95 if is_current else 0.75, bold=True)
        painter.setPen(QColor(colours.on_accent if is_current else colours.text))
        area = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(number))

    def _paint_verdict(self, painter: QPainter, verdict: Verdict, x: float, bold: bool) -> None:
        side, words = self._points * 1.25, VERDICTS[verdict]
        room = self._step - side - 4
        self._use_font(painter, 0.7, bold=True)
        advance = painter.fontMetrics().horizontalAdvance
        widest = max(advance(VERDICTS[shown]) for shown in self.verdicts.values())
        self._use_font(painter, 0.7 * min(1, 0.94 * room / widest), bold=bold)
        left = x - (painter.fontMetrics().horizontalAdvance(words) + side + 4) / 2
        sign = QRectF(left, self.height() - side - 1, side, side)
        theme().icon(ICONS[verdict], colour_of(verdict).name()).paint(painter, sign.toRect())
        painter.setPen(QColor(theme().colours.text))
        area = QRectF(sign.right() + 4, sign.top(), room + 4, side)
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, words)

    def _use_font(self, painter: QPainter, scale: float, *, bold: bool) -> None:
        font = self.font()
        font.setPointSizeF(self._points * scale)
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        painter.setFont(font)
