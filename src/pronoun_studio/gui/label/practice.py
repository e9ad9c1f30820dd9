"""What stands under a practice item: first that it is one, and then how it went."""

from __future__ import annotations

from PySide6.QtWidgets import QFrame

from pronoun_studio import actions
from pronoun_studio.actions.checks import Score
from pronoun_studio.domain.labels import Label
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.keypad import KeyButton


class Feedback(QFrame):
    """Marks an answer in words as well as by colour, and gives the reason and the score."""

    def __init__(self) -> None:
        super().__init__()
        self.mark, self.score = ui.text(role="heading"), ui.text(role="muted")
        self.reason, self.next = ui.text(wrap=True), KeyButton("→", "Go on")
        self.next.setProperty("role", "quiet")
        heading = ui.row(self.mark, ui.STRETCH, self.score, self.next)
        self.setLayout(ui.padded(ui.column(heading, self.reason, spacing=2), 12, 6))
        self.hide()

    def show_answer(self, known: actions.KnownAnswer, given: Label | None, score: Score) -> None:
        """Show the answer if a label is `given`, and until then only that this is practice."""
        is_right = given is None or known.accepts(given)
        ui.set_role(self, "notice" if is_right else "warning")
        sign = "✓" if is_right else "✗"
        self.mark.setText(f"{sign} {known.feedback(given)}" if given else "Practice")
        self.reason.setText(known.reason if given else "Label it, and you will see the answer.")
        self.score.setText(f"Practice: {score} right" if score.given else "")
        self.next.setVisible(given is not None)
        self.show()
