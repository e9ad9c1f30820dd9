"""Why the models say what they do: for “it”, its patterns and their fillers."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from pronoun_studio import actions
from pronoun_studio.domain.records import IT, Match, Span
from pronoun_studio.domain.suggestions import Suggestion
from pronoun_studio.gui.dialogs.form import FormDialog
from pronoun_studio.gui.dialogs.messages import Message, explain
from pronoun_studio.gui.runner import Job, Lane
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Activity
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.wording import counted

_KEY = "why"
_IDEA = (
    "Where “it” refers, other words fit its place too: “make it in advance”, “make them in "
    "advance”. Where it does not, hardly anything else does: “make it in Hollywood”."
)


def explain_suggestion(
    parent: QWidget, workspace: Workspace, match: Match, suggestion: Suggestion, learnt_from: int
) -> None:
    labels = counted(learnt_from, "label")
    learnt = f" It has learnt from {labels} of this project." if learnt_from else ""
    if match.task == IT:
        text = match.post.text
        WhyDialog(parent, workspace, text, match.span, suggestion.probabilities, learnt).open()
        return
    reasons = "\n".join(f"•  {reason[0].upper()}{reason[1:]}" for reason in suggestion.reasons)
    said = f"{_shares(suggestion.probabilities)}{learnt}\n\n{reasons}"
    Message(parent, f"Why “{suggestion.label.label}”?", said).open()


def _shares(probabilities: Mapping[str, float]) -> str:
    ranked = sorted(probabilities, key=probabilities.__getitem__, reverse=True)
    return f"The model gives {', '.join(f'{n} {probabilities[n]:.0%}' for n in ranked)}."


class WhyDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        text: str,
        span: Span,
        probabilities: Mapping[str, float],
        remark: str = "",
    ) -> None:
        super().__init__(parent, "What else fits in its place?", "Close", can_cancel=False)
        self.setMinimumWidth(1100)
        self.rows = RowsModel(*actions.Why.HEADERS)
        self.table = Table("Patterns and their fillers", self.rows, stretch=(1,))
        self.table.setMinimumHeight(self.table.verticalHeader().defaultSectionSize() * 10 + 8)
        self.table.activated.connect(self.accept)
        self.summary, self._activity = ui.text(wrap=True), Activity(self.reject)
        self.summary.setText(_shares(probabilities) + remark)
        for part in (ui.text(_IDEA, "muted", wrap=True), ui.card(self.table), self.summary):
            self.form.addRow(part)
        self.form.addRow(self._activity)

        def work(job: Job) -> actions.Why:
            return actions.explain_it(
                job.models, text, span, on_progress=job.report, cancelled=job.cancelled
            )

        workspace.runner.run(
            _KEY,
            work,
            self._show,
            failed=self._fail,
            on_progress=self._activity.show_stage,
            lane=Lane.MODELS,
        )
        self.finished.connect(lambda: workspace.runner.forget(_KEY))

    def _show(self, why: actions.Why) -> None:
        self._activity.hide()
        self.rows.set_rows(why.rows())
        self.summary.setText(f"{why.summary}\n{self.summary.text()}")
        self._fit()

    def _fail(self, error: Exception) -> None:
        self._activity.hide()
        self._show_problem(explain(error))
