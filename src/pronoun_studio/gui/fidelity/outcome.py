"""A model's answer: the verdict, and a moving bar for each candidate."""

from collections.abc import Callable

from PySide6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from pronoun_studio.domain.cloze import METHODS, Method, shares
from pronoun_studio.gui.fidelity.styles import ICONS, colour_of, set_font_size, tinted
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.studies.fidelity.items import VERDICTS, Answer, Verdict

_MOVE_MILLISECONDS = 380
_RARE = "This mode marks rare forms down: tick Exact for a fair test."


class _Bar(QWidget):
    """A pointer beneath it marks the share without any context."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(14)
        self.share, self._bare = 0.0, -1.0
        self._role: Verdict = "other"
        self.thickness = 30.0
        self._motion = QVariantAnimation(self, duration=_MOVE_MILLISECONDS)
        self._motion.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._motion.valueChanged.connect(self._move)

    def show_share(self, share: float, bare: float | None, role: Verdict) -> None:
        self._bare, self._role = -1.0 if bare is None else bare, role
        start = self.share
        self._motion.stop()
        self._motion.setKeyValues([(0.0, start), (1.0, float(share))])
        self._motion.start()

    def _move(self, share: float) -> None:
        self.share = share
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, height = theme().colours, min(self.thickness, self.height() * 0.72)
        track = QRectF(0, (self.height() - height) / 2, self.width(), height)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.35)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tinted(QColor(colours.border), 0.5))
            painter.drawRoundedRect(track, 6, 6)
            painter.setBrush(colour_of(self._role))
            painter.setClipRect(QRectF(0, 0, track.width() * self.share, self.height()))
            painter.drawRoundedRect(track, 6, 6)
            painter.setClipping(False)
            if self._bare >= 0:
                side = height / 6
                across = min(max(track.width() * self._bare, side), track.width() - side)
                tip = QPointF(across, track.bottom() - side / 2)
                painter.setBrush(QColor(colours.muted))
                painter.drawPolygon([tip, *(tip + QPointF(x, side * 1.5) for x in (-side, side))])


class _Row:
    def __init__(self) -> None:
        self.form, self.whose = ui.ShortText(), ui.ShortText("muted")
        self.bar, self.share = _Bar(), ui.text()
        self.share.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.label = ui.holding(ui.column(ui.STRETCH, self.form, self.whose, ui.STRETCH, spacing=0))
        self.parts = (self.label, self.bar, self.share)


class Outcome(QWidget):
    """The panel for a model's answer. `retry` is called by its Try again button."""

    def __init__(self, retry: Callable[[], object]) -> None:
        super().__init__()
        self.answer: Answer | None = None
        self._points, self._icon_name = 15.0, ""
        self._icon, self.verdict = QLabel(), ui.ShortText()
        self.reason, self.method = ui.text(wrap=True), ui.text("", "muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.retry = ui.button("Try again", retry)
        self.rows: list[_Row] = []
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(10)
        self._grid.setVerticalSpacing(0)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnStretch(1, 1)
        self._bars = ui.holding(self._grid)
        self._bars.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        heading = ui.row(self._icon, self.verdict, self.retry, grow=self.verdict, spacing=10)
        parts = (heading, self.reason, self._bars, self.method)
        self.setLayout(ui.column(*parts, grow=self._bars, spacing=2))
        self.say("timer-sand", "")
        theme().changed.connect(self._restyle)

    def show_answer(self, answer: Answer, method: Method, participant: str) -> None:
        """Show the verdict and each candidate's share. `participant` is the other person."""
        self.answer, self._icon_name = answer, ICONS[answer.verdict]
        self.verdict.setText(VERDICTS[answer.verdict])
        self.reason.setText(answer.reason)
        self.retry.hide()
        share_of, bare = shares(answer.scores), shares(answer.bare_scores)
        notes = [f"{METHODS[method].capitalize()}.", *(["▲ Without context."] if bare else [])]
        if method == "slot" and answer.item.has_rare_pronouns:
            notes.append(_RARE)
        self.method.setText(" ".join(notes))
        forms = answer.item.question.candidates
        while len(self.rows) < len(forms):
            self.rows.append(_Row())
            for column, part in enumerate(self.rows[-1].parts):
                self._grid.addWidget(part, len(self.rows) - 1, column)
        for at, row in enumerate(self.rows):
            for part in row.parts:
                part.setVisible(at < len(forms))
        for row, form in zip(self.rows, forms, strict=False):
            role, whose = answer.role_of(form, participant)
            share = share_of.get(form, 0.0)
            row.form.setText(form)
            row.whose.setText(whose)
            row.whose.setVisible(bool(whose) and len(forms) <= 6)
            row.share.setText("<1%" if 0 < share < 0.005 else f"{share:.0%}")
            row.bar.show_share(share, bare.get(form), role)
            without = f", {bare[form]:.0%} without context" if form in bare else ""
            row.bar.setAccessibleName(f"{form}, {whose or 'nobody’s'}: {share:.0%}{without}")
        self.setAccessibleDescription(f"{self.verdict.text()}. {answer.reason}")
        self.setEnabled(True)
        self._restyle()

    def say(self, icon: str, title: str, detail: str = "", *, can_retry: bool = False) -> None:
        """Show a message in place of an answer, under the theme's icon of that name."""
        self.answer, self._icon_name = None, icon
        self.verdict.setText(title)
        self.reason.setText(detail)
        self.method.clear()
        self.retry.setVisible(can_retry)
        for part in (part for row in self.rows for part in row.parts):
            part.hide()
        self.setAccessibleDescription(f"{title}. {detail}")
        self.setEnabled(True)
        self._restyle()

    def set_font_size(self, points: float) -> None:
        """Scale the panel to a type of so many points."""
        self._points = points
        self._restyle()

    def _restyle(self) -> None:
        points = self._points
        colour = colour_of(self.answer.verdict if self.answer else "none")
        side = round(points * 2.7)
        self._icon.setPixmap(theme().icon(self._icon_name, colour.name()).pixmap(side, side))
        set_font_size(self.verdict, points * (1.65 if self.answer else 1.15), bold=True)
        set_font_size(self.reason, points * 0.82)
        set_font_size(self.method, points * 0.66)
        self.reason.setMinimumHeight(round(points * 2.9))
        for row in self.rows:
            is_chosen = bool(self.answer and row.form.text() == self.answer.choice)
            set_font_size(row.form, points * 1.1, bold=is_chosen)
            set_font_size(row.share, points, bold=is_chosen)
            set_font_size(row.whose, points * 0.66)
            row.label.setFixedWidth(round(points * 8.6))
            row.share.setFixedWidth(round(points * 4))
            row.bar.thickness = points * 2.2
