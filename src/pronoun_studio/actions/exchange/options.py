"""What an export is asked for."""

import math
from dataclasses import dataclass

from pronoun_studio.english.excerpts import Context
from pronoun_studio.formats.interface import Format
from pronoun_studio.formats.registry import writable
from pronoun_studio.runtime.errors import InputError

_ONLY_FOR_SOME = {
    "task": "one task",
    "splits": "splits",
    "annotator": "one annotator’s work",
    "annotator_labels": "each annotator’s labels",
    "blank": "blank items",
    "ids_only": "ids only",
    "context": "context",
    "provenance": "provenance",
    "round": "one round",
}


@dataclass(frozen=True, slots=True)
class ExportOptions:
    """What `export` writes. A format refuses an option that it would have to ignore.

    `format` is by default the file's extension, and `task` every task. `annotator` takes that
    person's work in place of the gold, `annotator_labels` adds everyone's labels, and `blank` gives
    every match without any. `splits` are the sizes of train and test, or of train, dev and test,
    such as (80, 10, 10), and `seed` draws them. `mask_names` masks user names and addresses,
    `ids_only` leaves the text out, and `include_deleted` keeps posts that were deleted later.
    `card` and `people` write NAME.card.md and NAME.people.json too. `context` cuts each text down
    to the match's "sentence", or to that many words on each side. `pseudonyms` renames annotators,
    and `round` keeps what was labelled in the round of that name. `provenance` adds each row's
    round, whether a suggestion was on screen, and each label's share of the votes.
    """

    format: str | None = None
    task: str | None = None
    annotator_labels: bool = False
    splits: tuple[float, ...] = ()
    seed: int = 1
    mask_names: bool = True
    card: bool = True
    people: bool = False
    annotator: str | None = None
    blank: bool = False
    ids_only: bool = False
    include_deleted: bool = False
    context: Context | None = None
    pseudonyms: bool = False
    provenance: bool = False
    round: str | None = None

    def __post_init__(self) -> None:
        sizes = self.splits
        usable = all(math.isfinite(size) and size >= 0 for size in sizes) and any(sizes)
        if sizes and not (len(sizes) in (2, 3) and usable):
            raise InputError("Give the sizes of train, dev and test, such as 80,10,10.")
        is_number = type(self.context) is int and self.context >= 0
        if not (is_number or self.context in (None, "sentence")):
            raise InputError("The context is “sentence”, or the number of words on each side.")

    @property
    def shares(self) -> dict[str, float]:
        """Each split's share of the items, from 0 to 1, by its name."""
        names = ("train", "dev", "test") if len(self.splits) == 3 else ("train", "test")
        return {n: size / sum(self.splits) for n, size in zip(names, self.splits, strict=False)}

    def check(self, form: Format) -> None:
        """Raise `InputError` for an option that the format would only ignore."""
        for option, what in _ONLY_FOR_SOME.items():
            is_set = self.context is not None if option == "context" else getattr(self, option)
            if is_set and option not in form.options:
                able = ", ".join(other.name for other in writable() if option in other.options)
                raise InputError(
                    f"The {form.name} format has no option for {what}. These have: {able}."
                )
        if self.context is not None and self.ids_only:
            raise InputError("An export of ids only has no text, and so no context. Choose one.")
        if self.provenance and self.blank:
            raise InputError("Blank items have no labels, and so no provenance. Choose one.")
