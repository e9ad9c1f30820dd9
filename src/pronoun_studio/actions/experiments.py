"""The papers' experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from pronoun_studio.actions.models import Models
from pronoun_studio.actions.sets import read_set
from pronoun_studio.domain.documents import Document
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import OnProgress, Progress, unreported
from pronoun_studio.studies import delexicalization


def delexicalization_experiment(
    models: Models,
    splits: Mapping[str, Sequence[Document]],
    *,
    on: str = "test",
    sets: Sequence[PronounSet] | None = None,
    seed: int = 1,
    on_progress: OnProgress = unreported,
) -> delexicalization.Results:
    """Lauscher et al.'s Tables 4 and 5, and link rates with he and she retold in other sets.

    Pronouns are counted in every split, and the models are scored on the one named by `on`.
    `splits` holds documents with gold chains by name, and `models` runs the systems. `sets` are
    those to retell in (they/them and xe/xem by default), and `seed` fixes the invented ones.
    `on_progress` is called as the work goes on.
    """
    if not any(document.words and document.chains for document in splits.get(on, ())):
        raise InputError(f"The corpus has no “{on}” part with words and gold chains.")

    def begin(step: Progress) -> delexicalization.Analyse:
        def report(inner: Progress) -> None:
            on_progress(step if step.total else replace(inner, what=f"{step.what}. {inner.what}"))

        on_progress(step)
        return partial(models.analyse, on_progress=report)

    chosen = list(map(read_set, ("they/them", "xe/xem"))) if sets is None else sets
    return delexicalization.run(splits, splits[on], chosen, seed, begin)
