"""The table of labelling tasks."""

from pronoun_studio.domain.records import TASKS
from pronoun_studio.domain.scheme import Scheme, default_scheme


def default_schemes() -> list[Scheme]:
    """The label scheme of each task that a new project starts with."""
    return [default_scheme(task) for task in TASKS]
