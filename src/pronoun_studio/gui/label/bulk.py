"""Asks which label every match of a type is to get."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.gui.dialogs.form import FormDialog, add_row
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.runtime.wording import counted, one_line


class BulkDialog(FormDialog):
    """Offers the scheme's labels for `count` matches, and calls `then` with the one chosen."""

    def __init__(
        self,
        parent: QWidget,
        scheme: Scheme,
        token: str,
        count: int,
        judge: Callable[[str], Label],
        then: Callable[[Label], object],
    ) -> None:
        """`judge` adds the attributes that are toggled on to a label."""
        title = f"Label every “{one_line(token)[:30]}”"
        super().__init__(parent, title, f"Label {counted(count, 'match')}")
        note = (
            "Bulk labels become gold and take these matches out of everyone’s queue, but stay out "
            "of kappa. Labels that you gave one by one are kept. One undo takes it all back."
        )
        labels = scheme.choices["label"]
        self._label = ui.chooser(
            "Label", ((f"{c.key.upper()}   {judge(c.name)}", c.name) for c in labels)
        )
        for index, choice in enumerate(labels):
            ui.shortcut(self, choice.key, partial(self._label.setCurrentIndex, index))
        self.form.addRow(ui.text(note, "muted", wrap=True))
        add_row(self.form, "Label", self._label)
        self._label.setFocus()
        self.accepted.connect(lambda: then(judge(self._label.currentData())))
