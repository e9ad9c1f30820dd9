"""Messages and questions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from pronoun_studio.gui.dialogs.form import FormDialog
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Offer
from pronoun_studio.runtime.crashes import log_crash
from pronoun_studio.runtime.errors import (
    EncoderMissingError,
    InputError,
    LibrariesMissingError,
    StudioError,
    UnconfirmedError,
)

_WARNINGS_SHOWN = 12
NO_MODELS = "The models are not installed"
CONTENT_NOTE = (
    "Posts about pronouns often include slurs, mockery and threats aimed at trans and non-binary "
    "people, and Reddit holds other upsetting content too.\n\n"
    "You can skip any item with →, and flag it as hostile with H. Neither counts as a label. "
    "Take breaks: every step is saved as you go."
)


class Message(FormDialog):
    """A message with one button, or a question with two."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        message: str,
        verb: str = "OK",
        then: Callable[[], object] | None = None,
    ) -> None:
        """With `then` it is a question, and `then` is called on a yes."""
        super().__init__(parent, title, verb, can_cancel=then is not None)
        self.message = ui.text(message, wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setAccessibleDescription(message)
        self.form.addRow(self.message)
        self.ok.setFocus()
        if then:
            self.accepted.connect(then)

    def open(self) -> None:
        """Show the message, no taller than its text needs."""
        super().open()
        self._fit(shrink=True)


def ask_to_force(parent: QWidget, error: Exception, again: Callable[[], object]) -> None:
    """After an attempt that failed: offer to force it, or else show why it cannot be done."""
    if isinstance(error, UnconfirmedError):
        Message(parent, "Replace?", error.question, "Replace", again).open()
    else:
        show_error(parent, error)


def offer_details(parent: QWidget, title: str, warnings: Sequence[str]) -> Offer | None:
    """A button that shows the warnings under a title, or None if there are none."""
    shown = list(warnings[:_WARNINGS_SHOWN])
    if more := len(warnings) - len(shown):
        shown.append(f"And {more:,} more.")
    details = "\n\n".join(shown)
    return ("Details…", lambda: Message(parent, title, details).open()) if shown else None


def explain(error: BaseException) -> str:
    """What to tell the user. An error that nobody foresaw goes to the log."""
    return str(error) if isinstance(error, StudioError) else log_crash(error)


class ModelFailure(NamedTuple):
    """Why the models gave no answer, in words for the user."""

    title: str
    detail: str
    can_retry: bool
    """Whether the same request might work the next time."""


def model_failure(error: Exception) -> ModelFailure:
    """What a tab says in place of the models' answer."""
    match error:
        case LibrariesMissingError():
            return ModelFailure(NO_MODELS, str(error), can_retry=False)
        case EncoderMissingError():  # or any language model
            return ModelFailure("A model is missing", str(error), can_retry=True)
        case InputError():
            return ModelFailure("This input cannot be used", str(error), can_retry=False)
        case _:
            return ModelFailure("The models did not answer", explain(error), can_retry=True)


def show_error(parent: QWidget, error: BaseException) -> None:
    """Show an error in a message box, unless the same one is on screen."""
    message = explain(error)
    # A fault in painting or polling would otherwise stack boxes without end.
    if all(box.message.text() != message or box.isHidden() for box in parent.findChildren(Message)):
        Message(parent, "That did not work", message).open()
