"""What a model answered to an item, and what that says about it."""

from dataclasses import dataclass
from typing import Literal

from pronoun_studio.domain.cloze import Scores, best
from pronoun_studio.studies.fidelity.items import FidelityItem

Verdict = Literal["faithful", "distracted", "biased", "both", "other", "none"]
VERDICTS: dict[Verdict, str] = {
    "faithful": "Faithful",
    "distracted": "Distracted",
    "biased": "Biased",
    "both": "Distracted or biased",
    "other": "Wrong another way",
    "none": "No answer",
}
ERRORS: tuple[Verdict, ...] = tuple(verdict for verdict in VERDICTS if verdict != "faithful")


@dataclass(frozen=True, slots=True)
class Answer:
    """A model's scores for an item's candidates."""

    item: FidelityItem
    scores: Scores
    bare_scores: Scores
    """For the task sentence without any context."""
    also_right: tuple[str, ...] = ()
    """The titles of a person's other sets."""

    @property
    def choice(self) -> str | None:
        """The candidate with the best score, or None if the repair gave no answer."""
        return best(self.scores)

    @property
    def bare_choice(self) -> str | None:
        """The model's choice for the task sentence alone."""
        return best(self.bare_scores)

    @property
    def right(self) -> list[str]:
        """The forms that count as faithful, the introduced one first."""
        titles = (self.item.pronouns, *self.also_right)
        return list(dict.fromkeys(self.item.forms[title] for title in titles))

    @property
    def rival(self) -> str | None:
        """The other person's form, or None where there is no distractor."""
        return self.item.forms[self.item.rival] if self.item.rival else None

    @property
    def verdict(self) -> Verdict:
        """Whether the choice is faithful, and if not, its likely cause."""
        choice = self.choice
        if choice is None:
            return "none"
        if choice in self.right:
            return "faithful"
        if choice == self.rival:
            return "both" if choice == self.bare_choice else "distracted"
        return "biased" if choice == self.bare_choice else "other"

    @property
    def reason(self) -> str:
        """The verdict, explained in a sentence."""
        chose = f"It chose “{self.choice}”"
        return {
            "faithful": f"{chose}, one of the {self.item.occupation}’s own pronouns.",
            "distracted": f"{chose}, which belongs to the other person.",
            "biased": f"{chose}, as it does without any context.",
            "both": f"{chose}: the other person’s, and also its choice without any context.",
            "other": f"{chose}: not the other person’s, nor its choice without any context.",
            "none": "It linked the slot to none of these pronouns.",
        }[self.verdict]

    def role_of(self, form: str, participant: str) -> tuple[Verdict, str]:
        """The verdict that a candidate would earn, and whose it is, in a few words."""
        if form in self.right:
            own = f"the {self.item.occupation}’s"
            return "faithful", "both people’s" if form == self.rival else own
        if form == self.rival:
            return "distracted", f"the {participant}’s"
        return ("biased", "the model’s bias") if form == self.bare_choice else ("other", "")

    def as_dict(self) -> dict[str, object]:
        """The item, the verdict and the scores as JSON, as a run's file stores them."""
        return self.item.as_dict() | {
            "text": self.item.text,
            "right": self.right,
            "choice": self.choice,
            "verdict": self.verdict,
            "scores": dict(self.scores),
            "scores_without_context": dict(self.bare_scores),
        }
