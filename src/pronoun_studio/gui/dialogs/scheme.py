"""Edits a task's labels, keys and guidelines."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QTabWidget, QWidget

from pronoun_studio import actions
from pronoun_studio.actions.schemes import Moves
from pronoun_studio.domain.labels import ASPECTS, Aspect
from pronoun_studio.domain.scheme import Choice, Scheme
from pronoun_studio.gui.dialogs.form import FormDialog, add_row, text_box
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.guidelines import Guidelines
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import LabelsInUseError

_ID = Qt.ItemDataRole.UserRole


class SchemeDialog(FormDialog):
    """Edits the scheme of the workspace's task."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        self._scheme = scheme = workspace.scheme
        super().__init__(parent, f"Labels and guidelines: {scheme.title}", "Save")
        self.resize(860, 500)
        self._workspace = workspace
        self._question = ui.field("Question", scheme.question)
        add_row(self.form, "&Question", self._question)
        self.tables = {aspect: _ChoiceTable(aspect, scheme.choices[aspect]) for aspect in ASPECTS}
        self.guidelines = text_box("Guidelines, in Markdown", scheme.guidelines)
        tabs = QTabWidget()
        tabs.setAccessibleName("Parts of the scheme")
        for aspect, table in self.tables.items():
            note = ui.text("F2 edits a cell. A renamed one keeps its history.", "muted")
            buttons = ui.button("&Add", table.add_blank), ui.button("&Remove", table.remove)
            tools = ui.row(*buttons, note, ui.STRETCH)
            tabs.addTab(ui.holding(ui.column(ui.card(table), tools)), f"&{aspect.title()}s")
        tabs.addTab(self._beside_preview(), "&Guidelines")
        tabs.setMinimumHeight(320)
        self.form.addRow(tabs)
        self.tables["label"].setFocus()

    def _beside_preview(self) -> QWidget:
        self.preview = Guidelines()
        self.preview.show_markdown(self._scheme.guidelines)
        self.guidelines.textChanged.connect(self._show_preview)
        editor = ui.column(ui.text("In Markdown", "muted"), self.guidelines, spacing=4)
        caption = ui.text("As annotators see it", "muted")
        shown = ui.column(caption, ui.card(self.preview), spacing=4)
        return ui.holding(ui.row(editor, shown, shares=(1, 1), spacing=10))

    def _show_preview(self) -> None:
        bar = self.preview.verticalScrollBar()
        place = bar.value()
        self.preview.show_markdown(self.guidelines.toPlainText())
        bar.setValue(place)

    def submit(self) -> bool:
        """Save the scheme, after asking where the items of a removed choice go."""
        self.ok.setFocus()  # commits a cell that is still being edited
        scheme = replace(
            self._scheme,
            question=self._question.text(),
            guidelines=self.guidelines.toPlainText(),
            choices={aspect: table.choices() for aspect, table in self.tables.items()},
        )
        try:
            self._save(scheme, {})
        except LabelsInUseError as error:
            question = _MovesDialog(self, scheme, error, lambda moves: self._save(scheme, moves))
            question.accepted.connect(lambda: self.done(self.DialogCode.Accepted))
            question.open()
            return False
        return True

    def _save(self, scheme: Scheme, moves: Moves) -> None:
        actions.save_scheme(self._workspace.project, scheme, moves)
        self._workspace.saved.emit("Labels and guidelines")
        self._workspace.switched.emit()


class _ChoiceTable(QTableWidget):
    def __init__(self, aspect: Aspect, choices: tuple[Choice, ...]) -> None:
        super().__init__(0, 5)
        self.setAccessibleName(f"{aspect.title()}s")
        self.setHorizontalHeaderLabels(
            ["Name", "Key", "Description", "Collapses to", "Kind and case"]
        )
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        for index, width in ((0, 190), (1, 50), (3, 130), (4, 120)):
            self.setColumnWidth(index, width)
            self.setColumnHidden(index, index > 2 and aspect != "label")
        for choice in choices:
            self._append(choice)
        self.setCurrentCell(0, 0)

    def add_blank(self) -> None:
        self._append(Choice("", "", ""))
        self.setFocus()
        self.setCurrentCell(self.rowCount() - 1, 0)
        self.edit(self.currentIndex())

    def remove(self) -> None:
        self.removeRow(self.currentRow())

    def choices(self) -> tuple[Choice, ...]:
        choices = []
        for row in range(self.rowCount()):
            *texts, details = filter(None, (self.item(row, i) for i in range(self.columnCount())))
            name, key, description, collapses_to = (item.text().strip() for item in texts)
            takes_details = details.checkState() == Qt.CheckState.Checked
            choices.append(
                Choice(details.data(_ID), name, key, description, collapses_to, takes_details)
            )
        return tuple(choices)

    def _append(self, choice: Choice) -> None:
        row = self.rowCount()
        self.insertRow(row)
        cells = (choice.name, choice.key, choice.description, choice.collapses_to)
        for index, value in enumerate(cells):
            self.setItem(row, index, QTableWidgetItem(value))
        details = QTableWidgetItem("apply")
        details.setFlags(details.flags() & ~Qt.ItemFlag.ItemIsEditable)
        details.setCheckState(ui.tick(choice.takes_details))
        details.setData(_ID, choice.id)
        self.setItem(row, 4, details)


class _MovesDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        scheme: Scheme,
        in_use: LabelsInUseError,
        save: Callable[[Moves], object],
    ) -> None:
        super().__init__(parent, "Where do their items go?", "Move and save")
        self._save = save
        note = "This applies to everyone’s labels, changes kappa, and cannot be undone."
        self.form.addRow(ui.text(note, "muted", wrap=True))
        self.heirs = {}
        for aspect in ASPECTS:
            for key, count in in_use.counts.items():
                if key[0] == aspect:
                    nothing = "Back to the queue" if aspect == "label" else f"No {aspect}"
                    options = [*((name, name) for name in scheme.names(aspect)), (nothing, None)]
                    self.heirs[key] = ui.chooser(f"Where {key[1]} goes", options)
                    caption = ui.literal(f"“{key[1]}” ({count:,}) becomes")
                    add_row(self.form, caption, self.heirs[key])
        next(iter(self.heirs.values())).setFocus()

    def submit(self) -> bool:
        self._save({key: box.currentData() for key, box in self.heirs.items()})
        return True
