"""How a person is referred to, with all five forms in sentences."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from pronoun_studio import actions
from pronoun_studio.gui.pronouns.retold import OccasionBar, Retold
from pronoun_studio.gui.widgets import basics as ui
from pronoun_studio.runtime.errors import InputError

_REMARKS = {
    "any": "No one set follows. Choose one to see it in sentences.",
    "name": "Give a name to see it in sentences.",
    "unknown": "No set applies, and none is guessed. The name alone can always be used.",
}


class Preview(QWidget):
    def __init__(self, points: float, *, beside: bool = False) -> None:
        """`beside` puts the sentences to the right of the choices, where height is scarce."""
        super().__init__()
        self._person = actions.Person(())
        self.occasion = OccasionBar()
        self.answer = ui.ShortText("heading")
        self.sentences = Retold("Preview", points)
        if beside:
            choices = ui.column(self.answer, self.occasion, ui.STRETCH)
            self.sentences.setFixedWidth(400)
            self.setLayout(ui.row(choices, self.sentences, grow=choices))
        else:
            self.setLayout(
                ui.column(self.answer, self.occasion, self.sentences, grow=self.sentences)
            )
        self.occasion.changed.connect(self._update)

    def show_person(self, person: actions.Person, known: Sequence[actions.PronounSet]) -> None:
        self._person = person
        self.occasion.offer_for(person, known)
        self._update()

    def _update(self) -> None:
        try:
            occasion = self.occasion.occasion
            usage = actions.usage(self._person, occasion)
            shown = actions.preview(self._person, occasion=occasion)
        except InputError as error:
            self.answer.clear()
            self.sentences.show_result(None, str(error))
            return
        self.answer.setText(f"Pronouns: {usage}")
        self.sentences.show_result(shown, _REMARKS.get(usage.way, ""))


def preview_set(one: actions.PronounSet) -> actions.Rewritten | None:
    return actions.preview(actions.Person((), (actions.Entry("set", one),)))
