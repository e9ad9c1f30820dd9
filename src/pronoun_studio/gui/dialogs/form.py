"""The frame that every dialog shares."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLayout, QPlainTextEdit, QWidget

from pronoun_studio.domain.text import storable
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.runtime.errors import InputError, StudioError, UnconfirmedError

T = TypeVar("T")


class FormDialog(QDialog):
    """A dialog whose button calls `submit`. An error shows in it, and what was typed stays."""

    def __init__(self, parent: QWidget, title: str, verb: str, *, can_cancel: bool = True) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self.form = new_form()
        self.error = ui.text(role="error", wrap=True)
        self.error.hide()
        self.ok = ui.button(verb, self.accept, "primary")
        self.ok.setDefault(True)
        self._cancel = ui.button("Cancel", self.reject)
        self._cancel.setAutoDefault(True)  # so that Enter on it cancels
        buttons = ui.row(ui.STRETCH, self._cancel, self.ok)
        parts = (ui.text(title, "title"), self.form, self.error, buttons)
        self.setLayout(ui.padded(ui.column(*parts, grow=self.form, spacing=14), 22, 18))
        self._warned_of = ""
        self._cancel.setVisible(can_cancel)
        ui.shortcut(self, "Ctrl+Return", self.accept)

    def submit(self) -> bool:
        """Do what was asked. Return False, or raise, to stay open."""
        return True

    def confirmed(self, attempt: Callable[[bool], T]) -> T:
        """Make an attempt without force. If it needs force, say why; a second press gives it."""
        try:
            return attempt(False)
        except UnconfirmedError as error:
            if error.cause == self._warned_of:
                return attempt(True)
            self._warned_of, verb = error.cause, self.ok.text().replace("&", "")
            raise InputError(f"{error.cause} {verb} again to {error.deed}.") from error

    def open(self) -> None:
        """Show the dialog, at a height that fits its content."""
        # The buttons were made first, but belong last in the tab order.
        last = self.previousInFocusChain()
        while last and last is not self and (last.focusProxy() or not _takes_tab(last)):
            last = last.previousInFocusChain()
        if last and last not in (self, self.ok):
            self.setTabOrder(last, self._cancel)
            self.setTabOrder(self._cancel, self.ok)
        has_size = self.testAttribute(Qt.WidgetAttribute.WA_Resized)
        super().open()
        self._fit(shrink=not has_size)

    def accept(self) -> None:
        """Call `submit`, and close if that succeeds."""
        try:
            if self.submit():
                super().accept()
        except StudioError as error:
            self._show_problem(str(error))

    def _show_problem(self, message: str) -> None:
        """An empty one takes the last away."""
        self.error.setText(message)
        self.error.setVisible(bool(message))
        self._fit()

    def _fit(self, *, shrink: bool = False) -> None:
        """Qt leaves wrapped text out of a window's least height."""
        if layout := self.layout():
            layout.activate()
            wraps = layout.hasHeightForWidth()
            needed = layout.totalHeightForWidth(self.width()) if wraps else self.sizeHint().height()
            self.resize(self.width(), needed if shrink else max(self.height(), needed))


def _takes_tab(widget: QWidget) -> bool:
    return bool(widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value)


def new_form() -> QFormLayout:
    """An empty form layout with the dialogs' spacing."""
    form = QFormLayout(verticalSpacing=9, horizontalSpacing=14)
    form.setContentsMargins(0, 0, 0, 0)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


def add_row(
    form: QFormLayout, caption: str, content: QWidget | QLayout, buddy: QWidget | None = None
) -> None:
    """Add a captioned row to a form. The caption's & key focuses `buddy`, or else the content."""
    label = ui.text(caption)
    label.setFixedHeight(label.fontMetrics().height() + 14)
    if target := buddy or (content if isinstance(content, QWidget) else None):
        label.setBuddy(target.focusProxy() or target)
    form.addRow(label, content)


def text_box(name: str, value: str = "", hint: str = "") -> QPlainTextEdit:
    """A box for several lines of plain text, with an accessible `name` and a `hint` while empty."""
    box = QPlainTextEdit(value, tabChangesFocus=True, placeholderText=hint)
    box.setAccessibleName(name)
    return box


def typed_text(box: QPlainTextEdit) -> str:
    """The text in a box, with its no-break spaces, which Qt's toPlainText would lose."""
    return storable(box.document().toRawText().replace("\u2029", "\n"))
