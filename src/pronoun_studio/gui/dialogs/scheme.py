"""Makes a task, or edits one: its labels, attributes, keys and guidelines."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QWidget,
)

from pronoun_studio import actions
from pronoun_studio.actions.schemes import Moves
from pronoun_studio.domain.scheme import Choice, Scheme
from pronoun_studio.gui.dialogs.form import FormDialog, add_row, text_box
from pronoun_studio.gui.dialogs.paths import ProjectPath
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.gui.widgets.guidelines import Guidelines
from pronoun_studio.gui.workspace import Workspace
from pronoun_studio.runtime.errors import InputError, LabelsInUseError

_ID = Qt.ItemDataRole.UserRole
_BLANK = Choice("", "", "")


class _SchemeForm(FormDialog):
    """The fields of a scheme, with a tab for its labels and one for each attribute."""

    def __init__(self, parent: QWidget, title: str, verb: str, scheme: Scheme) -> None:
        super().__init__(parent, title, verb)
        self.resize(860, 500)
        self._scheme = scheme

    def _add_fields(self) -> None:
        scheme = self._scheme
        self._title = ui.field("Title", scheme.title, "What menus and reports call the task")
        add_row(self.form, "&Title", self._title)
        self._question = ui.field("Question", scheme.question, "What annotators are asked")
        add_row(self.form, "&Question", self._question)
        self.labels = _ChoiceTable("label", scheme.choices["label"])
        self.attributes: list[tuple[QLineEdit, _ChoiceTable]] = []
        self.guidelines = text_box("Guidelines, in Markdown", scheme.guidelines)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Parts of the scheme")
        note = "F2 edits a cell. A name is enough, and renaming keeps the history."
        self.tabs.addTab(self._with_tools(self.labels, note), "&Labels")
        self.tabs.addTab(self._beside_preview(), "&Guidelines")
        for attribute in scheme.attributes:
            self._add_attribute(attribute, scheme.choices[attribute])
        self.tabs.setMinimumHeight(320)
        self.form.addRow(self.tabs)

    def _with_tools(self, table: "_ChoiceTable", note: str, *above: ui.Part) -> QWidget:
        buttons = ui.button("&Add", table.add_blank), ui.button("&Remove", table.remove)
        further = ui.button("New attri&bute", self._new_attribute)
        tools = ui.row(*buttons, ui.text(note, "muted"), ui.STRETCH, further)
        return ui.holding(ui.column(*above, ui.card(table), tools))

    def _add_attribute(self, attribute: str, values: tuple[Choice, ...]) -> QWidget:
        """Labels are stored under an attribute's name, so only a new one's can be typed."""
        name = ui.field("Name of the attribute", attribute, "Such as stance")
        table = _ChoiceTable(attribute, values)
        naming = ui.holding(ui.row(ui.label_for(name, "Na&me"), name, grow=name))
        note = "A label can take one value. With none listed, the attribute goes."
        page = self._with_tools(table, note, naming)
        naming.setHidden(bool(attribute))
        page.setFocusProxy(table if attribute else name)
        index = self.tabs.insertTab(self.tabs.count() - 1, page, _tab_title(attribute))
        name.textChanged.connect(lambda typed: self.tabs.setTabText(index, _tab_title(typed)))
        self.attributes.append((name, table))
        return page

    def _new_attribute(self) -> None:
        self.tabs.setCurrentWidget(page := self._add_attribute("", (_BLANK,) * 2))
        page.setFocus()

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

    def _edited(self) -> Scheme:
        self.ok.setFocus()  # commits a cell that is still being edited
        choices: dict[str, tuple[Choice, ...]] = dict.fromkeys(self._scheme.choices, ())
        choices["label"] = self.labels.choices()
        for field, table in self.attributes:
            name, values = field.text().strip().lower(), table.choices()
            if name and not (values or name in choices):
                raise InputError(f"List the values of “{name}”, or clear its name.")
            if values:
                if not name or name == "label" or choices.get(name):
                    raise InputError("Give each attribute a name of its own.")
                choices[name] = values
        return replace(
            self._scheme,
            title=self._title.text(),
            question=self._question.text(),
            guidelines=self.guidelines.toPlainText(),
            choices=choices,
        )


def _tab_title(attribute: str) -> str:
    return ui.literal(attribute.strip().capitalize()[:20]) or "Attribute"


class TaskDialog(_SchemeForm):
    """Asks for a new task, and for its project unless that is given. `add` is to save it."""

    def __init__(
        self, parent: QWidget, project: Path | None, add: Callable[[Path, Scheme], object]
    ) -> None:
        blank = Scheme("", "", "", "", {"label": (_BLANK,) * 3})
        super().__init__(parent, "New task", "Make it, and mine…", blank)
        self._add, self.project = add, ProjectPath(project)
        add_row(self.form, "In &project", self.project)
        self.form.setRowVisible(0, project is None)
        self.name = ui.field("Name", hint="One word for commands and exports, such as misgendering")
        add_row(self.form, "&Name", self.name)
        self._add_fields()
        self.name.setFocus()

    def submit(self) -> bool:
        """Add the task to the project."""
        self._add(self.project.path, replace(self._edited(), task=self.name.text().strip()))
        return True


class SchemeDialog(_SchemeForm):
    """Edits the scheme of the workspace's task."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        scheme, self._workspace = workspace.scheme, workspace
        super().__init__(parent, f"Labels and guidelines: {scheme.title}", "Save", scheme)
        self._add_fields()
        self.labels.setFocus()

    def submit(self) -> bool:
        """Save the scheme, after asking where the items of a removed choice go."""
        scheme = self._edited()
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
    def __init__(self, aspect: str, choices: tuple[Choice, ...]) -> None:
        super().__init__(0, 5)
        self.setAccessibleName("Labels" if aspect == "label" else "Values of the attribute")
        self.setHorizontalHeaderLabels(["Name", "Key", "Description", "Collapses to", "Attributes"])
        self.setTabKeyNavigation(False)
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
        self._append(_BLANK)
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
            choice = Choice(details.data(_ID), name, key, description, collapses_to, takes_details)
            if choice != _BLANK:
                choices.append(choice)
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
        for (aspect, old), count in in_use.counts.items():
            nothing = "Back to the queue" if aspect == "label" else f"No {aspect}"
            options = [*((name, name) for name in scheme.names(aspect)), (nothing, None)]
            self.heirs[aspect, old] = heir = ui.chooser(f"Where {old} goes", options)
            add_row(self.form, ui.literal(f"“{old}” ({count:,}) becomes"), heir)
        next(iter(self.heirs.values())).setFocus()

    def submit(self) -> bool:
        self._save({key: box.currentData() for key, box in self.heirs.items()})
        return True
