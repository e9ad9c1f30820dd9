"""A retold text with its changes lit, and the choices that decide how a person is referred to."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

from pronoun_studio.actions import Occasion, Person, PronounSet, Rewritten
from pronoun_studio.gui.theme import theme
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.pronouns.people import read_day


def left_behind_look(plain: QTextCharFormat) -> QTextCharFormat:
    look, tint = QTextCharFormat(plain), QColor(theme().colours.warning)
    look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
    look.setUnderlineColor(tint)
    tint.setAlphaF(0.18)
    look.setBackground(tint)
    return look


class Retold(QTextEdit):
    def __init__(self, name: str, points: float) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.setProperty("role", "bare")
        self.setAccessibleName(name)
        self._points = points
        self.result: Rewritten | None = None
        self.remark = ""
        theme().changed.connect(self._draw)

    def show_result(self, result: Rewritten | None, remark: str = "") -> None:
        """The remark stands in where there is no result."""
        self.result, self.remark = result, "" if result else remark
        self._draw()

    def _draw(self) -> None:
        colours, scrolled = theme().colours, self.verticalScrollBar().value()
        self.clear()
        plain, lit, spacing = QTextCharFormat(), QTextCharFormat(), QTextBlockFormat()
        plain.setForeground(QColor(colours.text if self.result else colours.muted))
        lit.setForeground(QColor(colours.accent))
        lit.setFontWeight(QFont.Weight.Bold)
        for look in (plain, lit) if self.result else ():
            look.setFontPointSize(self._points)
        left = left_behind_look(plain)
        spacing.setLineHeight(118, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        cursor, done = QTextCursor(self.document()), 0
        cursor.beginEditBlock()
        cursor.setBlockFormat(spacing)
        text = self.result.text if self.result else self.remark
        edits = (*self.result.edits, *self.result.left_behind) if self.result else ()
        for edit in sorted(edits, key=lambda edit: edit.new):
            cursor.insertText(text[done : edit.new.start], plain)
            cursor.insertText(edit.after, left if edit.after == edit.before else lit)
            done = edit.new.end
        cursor.insertText(text[done:], plain)
        cursor.endEditBlock()
        self.verticalScrollBar().setValue(scrolled)


class OccasionBar(QWidget):
    """Offers only the choices that make a difference for the person."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.way, self.context = ui.chooser("Which pronouns"), ui.chooser("Context")
        self.day = ui.field("Day", hint="Today")
        self.day.setToolTip(ui.tooltip("The day that the text is about, as YYYY-MM-DD"))
        self.day.setMaximumWidth(120)
        for control in (self.way, self.context, self.day):
            control.setMinimumWidth(90)  # a long context must not widen the window
        self._ways = {"": Occasion()}
        self._person_id = ""
        self.setLayout(ui.row(self.way, self.context, self.day, ui.STRETCH))
        self.way.currentIndexChanged.connect(self.changed)
        self.context.currentIndexChanged.connect(self.changed)
        self.day.textChanged.connect(self.changed)

    def offer_for(self, person: Person, known: Sequence[PronounSet]) -> None:
        self._ways = _ways(person, known)
        blocked = self.blockSignals(True)
        if person.id != self._person_id:
            self._person_id = person.id
            for control in (self.way, self.context, self.day):
                control.clear()
        ui.set_options(self.way, ((title, title) for title in self._ways))
        ui.set_options(self.context, [("In general", ""), *((c, c) for c in person.contexts)])
        self.context.setVisible(bool(person.contexts))
        self.day.setVisible(any(entry.since or entry.until for entry in person.entries))
        self.blockSignals(blocked)

    @property
    def occasion(self) -> Occasion:
        """Raises while the day is not a date."""
        return replace(
            self._ways.get(self.way.currentData(), Occasion()),
            context=self.context.currentData() or "",
            day=None if self.day.isHidden() else read_day(self.day.text()),
        )


def _ways(person: Person, known: Sequence[PronounSet]) -> dict[str, Occasion]:
    usable = [entry for entry in person.entries if entry.role != "refused"]
    types, stated = {e.type for e in usable}, [e.pronouns for e in usable if e.pronouns]
    refused = {e.pronouns.key[:2] for e in person.entries if e.pronouns and e.role == "refused"}
    others = [one for one in known if one.key[:2] not in refused]
    ways = {"As stated": Occasion()}
    if any(entry.role == "auxiliary" for entry in usable):
        ways["The auxiliary set"] = Occasion(auxiliary=True)
    ways["The name alone"] = Occasion(name_only=True)
    for one in (stated if len(usable) > 1 else []) + (others if "any" in types else []):
        ways.setdefault(f"Only {one.short}", Occasion(wanted=one))
    for one in others if "mirror" in types else ():
        ways.setdefault(f"The speaker uses {one.short}", Occasion(speaker=one))
    return ways
