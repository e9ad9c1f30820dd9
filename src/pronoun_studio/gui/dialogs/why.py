"""Why the models say what they do: the clues for and against, and a task's table of evidence."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from pronoun_studio.actions.schemes import get_scheme
from pronoun_studio.actions.suggestions import ids_read_as
from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.suggestions import Clue, Suggestion
from pronoun_studio.gui.dialogs.form import FormDialog
from pronoun_studio.gui.dialogs.messages import Message, explain
from pronoun_studio.gui.runner import Lane
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.notices import Activity
from pronoun_studio.gui.widgets.tables import RowsModel, Table
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.tasks import it, task_named
from pronoun_studio.tasks.task import Explainer, Explanation

_FAINT = math.log(1.1)
"""A clue that moves the odds by less is on neither side."""
_WORDS_SHOWN = 4
_ONLY_LABELS = (
    "It goes by how those labels fell on passages that read like this one, and by no rule."
)


def explain_suggestion(
    parent: QWidget, workspace: Workspace, match: Match, suggestion: Suggestion, learnt_from: int
) -> None:
    """Show the clues for and against a suggestion, over its task's table of evidence if any."""
    labels, name = counted(learnt_from, "label"), suggestion.label.label
    learnt = f" It has learnt from {labels} of this project." if learnt_from else ""
    task, chances = task_named(match.task), suggestion.probabilities
    if explainer := task.suggester.explainer:
        ids = ids_read_as(name, task.scheme.label_ids, get_scheme(workspace.project, match.task))
        about = (match.post.text, match.span, name, chances, learnt)
        WhyDialog(parent, workspace, *about, explainer, ids, suggestion.clues).open()
        return
    weighed = dict(suggestion.clues)
    plain = [f"•  {_capital(reason)}" for reason in suggestion.reasons if reason not in weighed]
    rest = "\n".join(plain or ([] if weighed else [_ONLY_LABELS]))
    dialog = Message(parent, f"Why “{name}”?", f"{_shares(chances)}{learnt}\n\n{rest}".strip())
    if weighed:
        dialog.setMinimumWidth(820)
        dialog.form.addRow(balance := Balance(name))
        balance.show_clues(suggestion.clues)
        if faint := [reason for reason, weight in weighed.items() if abs(weight) < _FAINT]:
            said = f"Of little weight beside the others: {'; '.join(faint)}."
            dialog.form.addRow(ui.text(said, "muted", wrap=True))
    dialog.open()


def _shares(probabilities: Mapping[str, float]) -> str:
    ranked = sorted(probabilities, key=probabilities.__getitem__, reverse=True)
    return f"The model gives {', '.join(f'{n} {probabilities[n]:.0%}' for n in ranked)}."


def _capital(reason: str) -> str:
    return reason[:1].upper() + reason[1:]


class Balance(QWidget):
    """The clues for a label beside those against it, each with what it does to the odds."""

    def __init__(self, label: str) -> None:
        super().__init__()
        self.pro, self.contra = ui.text(wrap=True), ui.text(wrap=True)
        cards = (
            ui.card(ui.text(f"{side} “{label}”", "heading"), clues, ui.STRETCH)
            for side, clues in (("For", self.pro), ("Against", self.contra))
        )
        self.setLayout(ui.row(*cards, shares=(1, 1)))

    def show_clues(self, clues: Sequence[Clue], most: int | None = None) -> None:
        """List the strongest first, and at `most` so many on a side."""
        for side, sign, mark in ((self.pro, 1, "×"), (self.contra, -1, "÷")):
            lines = [
                f"{_capital(one_line(reason)[:80])}: odds\u00a0{mark}\u00a0{_factor(weight)}"
                for reason, weight in sorted(clues, key=lambda clue: -abs(clue.weight))
                if weight * sign >= _FAINT
            ]
            side.setText("\n".join(lines[:most]) or "Nothing of weight")


def _factor(weight: float) -> str:
    """To two significant digits."""
    return f"{float(f'{math.exp(abs(weight)):.2g}'):,g}"


class WhyDialog(FormDialog):
    """Shows an explainer's clues and table for a span of a text, with the model's probabilities."""

    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        text: str,
        span: Span,
        name: str,
        probabilities: Mapping[str, float],
        remark: str = "",
        explainer: Explainer = it.EXPLAINER,
        label_ids: Sequence[str] | None = None,
        clues: Sequence[Clue] = (),
    ) -> None:
        """The label `name` has `label_ids` in the shipped model. `clues` are known already."""
        super().__init__(parent, f"Why “{name}”?", "Close", can_cancel=False)
        self.setMinimumWidth(1100)
        self._runner, self._clues = workspace.runner, clues
        self.balance, self.rows = Balance(name), RowsModel(*explainer.headers)
        self.table = Table(explainer.title, self.rows, stretch=(1,))
        self.table.setMinimumHeight(self.table.verticalHeader().defaultSectionSize() * 6 + 8)
        self.table.activated.connect(self.accept)
        self.summary, self._activity = ui.text("", "muted", wrap=True), Activity(self.reject)
        heading = ui.text(explainer.title, "heading")
        introduction = ui.text(explainer.introduction, "muted", wrap=True)
        evidence = ui.card(heading, introduction, self.table, self.summary, grow=self.table)
        shares = ui.text(_shares(probabilities) + remark, wrap=True)
        for part in (shares, self.balance, evidence, self._activity):
            self.form.addRow(part)

        if explainer.clues:
            ids = [name] if label_ids is None else label_ids
            self._ask("why: clues", partial(explainer.clues, text, span, ids), self._show_clues)
        elif clues:
            self._show_clues([])
        else:
            self.balance.hide()
        self._ask("why: table", partial(explainer.explain, text, span), self._show_table)

    def _ask(self, key: str, request: Callable[..., object], show: Callable[[Any], None]) -> None:
        runner = self._runner
        runner.run(
            key,
            lambda job: job.models.ask(request, on_progress=job.report, cancelled=job.cancelled),
            show,
            failed=self._fail,
            on_progress=self._activity.show_progress,
            lane=Lane.MODELS,
        )
        self.finished.connect(lambda: runner.forget(key))

    def _show_clues(self, clues: Sequence[Clue]) -> None:
        self.balance.show_clues([*self._clues, *clues], _WORDS_SHOWN)
        self._fit()

    def _show_table(self, why: Explanation) -> None:
        self._activity.hide()
        self.rows.set_rows(why.rows())
        self.summary.setText(why.summary)
        self._fit()

    def _fail(self, error: Exception) -> None:
        self._activity.hide()
        self._show_problem(explain(error))
