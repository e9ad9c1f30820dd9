"""The line under a passage that shows the model's suggestion, or says why there is none."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from pronoun_studio.domain.suggestions import Suggestion
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.keypad import KeyButton
from pronoun_studio.gui.widgets.notices import Offer


class SuggestionBar(QFrame):
    """A bar of fixed height, so that the passage does not move when a suggestion arrives."""

    def __init__(self) -> None:
        super().__init__()
        self.suggestion: Suggestion | None = None
        self._action: Callable[[], object] = lambda: None
        self.verdict, self.detail = ui.text(role="heading"), ui.ShortText("muted")
        self.accept, self.why = KeyButton("↵", "Accept"), KeyButton("?", "Why")
        self.accept.setAccessibleName("Accept the suggestion, key Enter")
        self.offer = ui.button("", lambda: self._action(), "quiet")
        for key in (self.accept, self.why):
            key.setProperty("role", "quiet")
        self.offer.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        parts = (self.verdict, self.detail, self.offer, self.why, self.accept)
        layout = ui.row(*parts, grow=self.detail)
        layout.setContentsMargins(12, 0, 4, 0)
        self.setLayout(layout)
        self.setFixedHeight(self.accept.sizeHint().height() + 8)

    def show_suggestion(self, suggestion: Suggestion) -> None:
        """Show a suggestion, with its confidence and its first reason."""
        sure = f"{min(suggestion.confidence, 0.99):.0%} sure"
        self._show(suggestion, " · ".join((sure, *suggestion.reasons[:1])), None)
        self.verdict.setText(f"Suggested: {suggestion.label}")

    def say(self, message: str, offer: Offer | None = None) -> None:
        """Show a message in place of a suggestion, perhaps with a button."""
        self._show(None, message, offer)

    def _show(self, suggestion: Suggestion | None, detail: str, offer: Offer | None) -> None:
        if (suggestion is None) != (self.suggestion is None):
            ui.set_role(self, "notice" if suggestion else "")
        self.suggestion = suggestion
        self.detail.setText(detail)
        self.detail.setToolTip(ui.tooltip(detail))
        for part in (self.verdict, self.accept, self.why):
            part.setVisible(suggestion is not None)
        self.offer.setVisible(offer is not None)
        if offer:
            self.offer.setText(offer[0])
            self._action = offer[1]
