"""The dialog that plans runs."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from pronoun_studio import actions
from pronoun_studio.actions import fidelity
from pronoun_studio.domain.cloze import SUGGESTED_MODELS
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.fidelity.choosers import ModelField, TemplatesChooser, model_options
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted

Start = Callable[[list[fidelity.Scorer], fidelity.Plan], object]


class NewRunDialog(FormDialog):
    def __init__(self, parent: QWidget, project: actions.Project, start: Start) -> None:
        super().__init__(parent, "New run", "Start")
        self.setMinimumWidth(620)
        self._project, self._start = project, start
        self.models = {name: QCheckBox(ui.literal(title)) for title, name in model_options()}
        grid = QGridLayout()
        grid.setVerticalSpacing(8)
        grid.setContentsMargins(0, 6, 0, 4)
        for at, (name, box) in enumerate(self.models.items()):
            box.setChecked(name in (SUGGESTED_MODELS[0], fidelity.REPAIR))
            grid.addWidget(box, at // 3, at % 3)
        self.other, self.templates = ModelField(), TemplatesChooser()
        self.sets = ui.field("Pronoun sets", hint="he/him, she/her, they/them, xe/xem")
        self.items = ui.number("Items for each seed and number of distractors", 36, 1, 10**7)
        self.seeds = ui.number("Seeds", 1, 1, len(fidelity.PAPER_SEEDS))
        self.most = ui.number("Most distractors", 5, 0, 5)
        self.exact = QCheckBox("Score masked models e&xactly, as the paper does (far slower)")
        self.summary = ui.text("", "muted", wrap=True)
        self.summary.setMinimumHeight(2 * self.summary.fontMetrics().lineSpacing() + 4)
        paper = ui.button("As in the &paper", self._as_in_the_paper)
        add_row(self.form, "&Models", grid, next(iter(self.models.values())))
        add_row(self.form, "&Another model", self.other)
        add_row(self.form, "&Templates", self.templates)
        add_row(self.form, "P&ronoun sets", self.sets)
        each = ui.text("for each seed and number of distractors", "muted")
        add_row(self.form, "&Items", ui.row(self.items, each, grow=each), self.items)
        add_row(self.form, "&Seeds", self.seeds)
        add_row(self.form, "&Distractors, up to", ui.row(self.most, ui.STRETCH, paper), self.most)
        self.form.addRow("", self.exact)
        self.form.addRow("", self.summary)
        for number in (self.items, self.seeds, self.most):
            number.setFixedWidth(96)
            number.valueChanged.connect(self._describe)
        self.sets.editingFinished.connect(self._describe)
        self.templates.changed.connect(self._describe)
        self._describe()

    def submit(self) -> bool:
        names = [name for name, box in self.models.items() if box.isChecked()]
        if not (names := [*names, *filter(None, [self.other.name])]):
            raise InputError("Tick a model, or name another.")
        scorers = [fidelity.Scorer(name, quick=not self.exact.isChecked()) for name in names]
        self._start(list(dict.fromkeys(scorers)), self._plan(self.items.value()))
        return True

    def _plan(self, size: int | None) -> fidelity.Plan:
        typed = filter(str.strip, self.sets.text().replace(";", ",").split(","))
        return fidelity.make_plan(
            self.templates.templates,
            size=size,
            seeds=fidelity.PAPER_SEEDS[: self.seeds.value()],
            distractors=range(self.most.value() + 1),
            sets=actions.read_sets(typed, project=self._project),
        )

    def _describe(self) -> None:
        self.most.setMaximum(self.templates.templates.most_distractors)
        try:
            plan = self._plan(self.items.value())
        except InputError as error:
            self.summary.setText(str(error))
            return
        whole = sum(fidelity.count_items(plan.templates, plan.sets)[: self.most.value() + 1])
        self.summary.setText(
            f"{counted(plan.total, 'item')} for each model, balanced, out of {whole:,}. "
            "A stored run of the same model, templates and sets is taken up where it stands."
        )

    def _as_in_the_paper(self) -> None:
        self.seeds.setValue(self.seeds.maximum())
        self.most.setValue(self.most.maximum())
        try:
            self.items.setValue(self._plan(None).size)
        except InputError as error:
            self.summary.setText(str(error))
