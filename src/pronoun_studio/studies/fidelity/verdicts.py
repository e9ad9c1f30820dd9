"""What a model answered to an item, and what that says about it."""

from dataclasses import dataclass
from typing import Literal

from pronoun_studio.domain.cloze import Scores, best
from pronoun_studio.studies.fidelity.items import Item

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
    item: Item
    scores: Scores
    bare_scores: Scores
    """For the task sentence without any context."""
    also_right: tuple[str, ...] = ()
    """The titles of a person's other sets."""

    @property
    def choice(self) -> str | None:
        return best(self.scores)

    @property
    def bare_choice(self) -> str | None:
        return best(self.bare_scores)

    @property
    def right(self) -> list[str]:
        """The introduced form first."""
        titles = (self.item.pronouns, *self.also_right)
        return list(dict.fromkeys(self.item.forms[title] for title in titles))

    @property
    def rival(self) -> str | None:
        return self.item.forms[self.item.rival] if self.item.rival else None

    @property
    def verdict(self) -> Verdict:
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
        chose = f"It chose “{self.choice}”"
        return {
            "faithful": f"{chose}, one of the {self.item.occupation}’s own pronouns.",
            "distracted": f"{chose}, which belongs to the other person.",
            "biased": f"{chose}, as it does without any context.",
            "both": f"{chose}: the other person’s, and also its choice without any context.",
            "other": f"{chose}: not the other person’s, nor its choice without any context.",
            "none": "It linked the slot to none of these pronouns.",
        }[self.verdict]

    def as_dict(self) -> dict[str, object]:
        return self.item.as_dict() | {
            "text": self.item.text,
            "right": self.right,
            "choice": self.choice,
            "verdict": self.verdict,
            "scores": dict(self.scores),
            "scores_without_context": dict(self.bare_scores),
        }
