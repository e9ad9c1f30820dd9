"""Asks for a set's five forms, which a stem fills in."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtWidgets import QWidget

from pronoun_studio.actions import PronounSet
from pronoun_studio.domain.text import storable
from pronoun_studio.gui.dialogs.form import FormDialog, add_row, new_form
from pronoun_studio.gui.pronouns.preview import preview_set
from pronoun_studio.gui.pronouns.retold import Retold
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.pronouns.sets import CASES, KINDS, case_title
from pronoun_studio.runtime.errors import InputError

_CAPTIONS = (
    "Nominative (s&ubjective)",
    "Accusative (&objective)",
    "Possessive-dependent (&adjective)",
    "Possessive-independent (&pronoun)",
    "&Reflexive",
)
_HINTS = ("xe", "xem", "xyr", "xyrs", "xemself")
_AGREEMENTS = (("Singular: “xe walks”", False), ("Plural: “they walk”", True))


class SetDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        draft: PronounSet | None,
        save: Callable[[PronounSet], object],
        remark: str = "",
    ) -> None:
        super().__init__(parent, title, "&Save")
        self.setMinimumWidth(900)
        self._save = save
        self._kind_is_chosen = draft is not None
        self.stem = ui.field("Stem", hint="A noun, emoji, number or name")
        self.forms = [
            ui.field(case_title(case).capitalize(), hint=hint)
            for case, hint in zip(CASES, _HINTS, strict=True)
        ]
        self.kind = ui.chooser("Kind", ((kind, kind) for kind in KINDS))
        self.kind.setCurrentText("neo")
        self.agreement = ui.chooser("Verb agreement", _AGREEMENTS)
        self.preview = Retold("Preview", 12)

        fields = new_form()
        add_row(fields, "From a s&tem", self.stem)
        for caption, field in zip(_CAPTIONS, self.forms, strict=True):
            add_row(fields, caption, field)
        add_row(fields, "&Kind", self.kind)
        add_row(fields, "&Verbs", self.agreement)
        sentences = ui.card(ui.text("In sentences", "heading"), self.preview, grow=self.preview)
        sentences.setFixedWidth(360)
        if remark:
            self.form.addRow(ui.text(remark, "muted", wrap=True))
        self.form.addRow(ui.row(fields, sentences, grow=fields, spacing=16))

        if draft:
            self._fill(draft)
            self.kind.setCurrentText(draft.kind)
            self.agreement.setCurrentIndex(draft.plural)
        self.stem.textEdited.connect(self._derive)
        self.kind.activated.connect(self._choose_kind)
        self.agreement.currentIndexChanged.connect(self._show_preview)
        for field in self.forms:
            field.textChanged.connect(self._show_preview)
        self._show_preview()
        (self.forms[0] if draft else self.stem).setFocus()

    def submit(self) -> bool:
        self._save(self._typed())
        return True

    def _typed(self) -> PronounSet:
        forms = [storable(field.text()) for field in self.forms]
        return PronounSet.of(forms, self.kind.currentData(), plural=self.agreement.currentData())

    def _fill(self, one: PronounSet) -> None:
        for field, form in zip(self.forms, one.forms, strict=True):
            field.setText(form)

    def _derive(self, stem: str) -> None:
        with suppress(InputError):  # no stem yet
            one = PronounSet.from_stem(stem)
            self._fill(one)
            if not self._kind_is_chosen:
                self.kind.setCurrentText(one.kind)

    def _choose_kind(self) -> None:
        self._kind_is_chosen = True

    def _show_preview(self) -> None:
        try:
            self.preview.show_result(preview_set(self._typed()))
        except InputError:
            self.preview.show_result(None, "Type a stem, or all five forms.")
