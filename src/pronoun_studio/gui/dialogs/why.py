"""Why the models say what they do: a suggestion's reasons, or its task's table of evidence."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.suggestions import Suggestion
from pronoun_studio.gui.dialogs.form import FormDialog
from pronoun_studio.gui.dialogs.messages import Message, explain
from pronoun_studio.gui.runner import Lane
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Activity
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.wording import counted
from pronoun_studio.tasks import it, task_named
from pronoun_studio.tasks.task import Explainer, Explanation

_KEY = "why"
_ONLY_LABELS = (
    "It goes by how those labels fell on passages that read like this one, and by no rule."
)


def explain_suggestion(
    parent: QWidget, workspace: Workspace, match: Match, suggestion: Suggestion, learnt_from: int
) -> None:
    """Open the task's table of evidence, or else list the suggestion's reasons."""
    labels = counted(learnt_from, "label")
    learnt = f" It has learnt from {labels} of this project." if learnt_from else ""
    if explainer := task_named(match.task).suggester.explainer:
        text, chances = match.post.text, suggestion.probabilities
        WhyDialog(parent, workspace, text, match.span, chances, learnt, explainer).open()
        return
    reasons = "\n".join(f"•  {reason[:1].upper()}{reason[1:]}" for reason in suggestion.reasons)
    said = f"{_shares(suggestion.probabilities)}{learnt}\n\n{reasons or _ONLY_LABELS}"
    Message(parent, f"Why “{suggestion.label.label}”?", said).open()


def _shares(probabilities: Mapping[str, float]) -> str:
    ranked = sorted(probabilities, key=probabilities.__getitem__, reverse=True)
    return f"The model gives {', '.join(f'{n} {probabilities[n]:.0%}' for n in ranked)}."


class WhyDialog(FormDialog):
    """Shows an explainer's table for a span of a text, with the model's probabilities."""

    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        text: str,
        span: Span,
        probabilities: Mapping[str, float],
        remark: str = "",
        explainer: Explainer = it.EXPLAINER,
    ) -> None:
        super().__init__(parent, explainer.title, "Close", can_cancel=False)
        self.setMinimumWidth(1100)
        self.rows = RowsModel(*explainer.headers)
        self.table = Table(explainer.title, self.rows, stretch=(1,))
        self.table.setMinimumHeight(self.table.verticalHeader().defaultSectionSize() * 10 + 8)
        self.table.activated.connect(self.accept)
        self.summary, self._activity = ui.text(wrap=True), Activity(self.reject)
        self.summary.setText(_shares(probabilities) + remark)
        introduction = ui.text(explainer.introduction, "muted", wrap=True)
        for part in (introduction, ui.card(self.table), self.summary, self._activity):
            self.form.addRow(part)

        request = partial(explainer.explain, text, span)
        workspace.runner.run(
            _KEY,
            lambda job: job.models.ask(request, on_progress=job.report, cancelled=job.cancelled),
            self._show,
            failed=self._fail,
            on_progress=self._activity.show_progress,
            lane=Lane.MODELS,
        )
        self.finished.connect(lambda: workspace.runner.forget(_KEY))

    def _show(self, why: Explanation) -> None:
        self._activity.hide()
        self.rows.set_rows(why.rows())
        self.summary.setText(f"{why.summary}\n{self.summary.text()}")
        self._fit()

    def _fail(self, error: Exception) -> None:
        self._activity.hide()
        self._show_problem(explain(error))
