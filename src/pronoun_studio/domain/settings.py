"""A project's settings."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from typing import Any, Self

from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.resources import read_resource

OWN, EVERYWHERE, NOWHERE = SUGGESTION_MODES = ("own", "all", "off")


def default_stop_list() -> tuple[str, ...]:
    """The words that a new project never mines."""
    return parse_word_list(read_resource("stop-list.txt"))


def parse_word_list(text: str) -> tuple[str, ...]:
    """Read lower-case words that white space or commas separate. A # starts a comment."""
    words = " ".join(line.partition("#")[0] for line in text.splitlines())
    return tuple(dict.fromkeys(words.lower().replace(",", " ").split()))


@dataclass(frozen=True, slots=True)
class Sample:
    """Which of a task's matches are queued. None is no limit."""

    size: int | None = None
    cap_per_type: int | None = None
    cap_per_post: int | None = None

    def __post_init__(self) -> None:
        if any(limit is not None and limit < 1 for limit in astuple(self)):
            raise InputError("A sample's size and its caps must be at least 1.")


@dataclass(frozen=True)
class Settings:
    """How a project's queues are drawn and shared out, and what annotators see."""

    overlap: float = 0.2
    """The share of the queue that every annotator labels."""
    seed: int = 1
    target_kappa: float = 0.8
    stop_list: tuple[str, ...] = field(default_factory=default_stop_list)
    samples: Mapping[str, Sample] = field(default_factory=dict)
    suggestions: str = OWN
    """Where annotators see them: on items that are theirs alone, on all, or on none."""
    nine_tokens: bool = False
    """Whether annotators of “it” see only what Bergsma et al.'s patterns see."""
    check_rate: float = 0.05
    """How many hidden checks a queue has for each of its other matches, while there are any."""
    record_time: bool = True
    """Whether labels keep how long their annotator was at work on them."""

    def __post_init__(self) -> None:
        if not 0 <= self.overlap <= 1:
            raise InputError("The overlap is a share from 0 to 1, such as 0.2.")
        if not 0 <= self.target_kappa <= 1:
            raise InputError("The target kappa lies between 0 and 1.")
        if not 0 <= self.check_rate <= 0.5:
            raise InputError("The rate of checks is from 0 to 0.5, such as 0.05 for one in twenty.")
        if not 0 <= self.seed < 2**31:
            raise InputError("The seed is a whole number from 0 to 2,147,483,647.")
        if self.suggestions not in SUGGESTION_MODES:
            raise InputError(f"Suggestions are one of: {', '.join(SUGGESTION_MODES)}.")

    def sample(self, task: str) -> Sample:
        """The limits of a task's queue."""
        return self.samples.get(task, Sample())

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read the settings as they are stored."""
        samples = {task: Sample(**sample) for task, sample in data["samples"].items()}
        return cls(**{**data, "stop_list": tuple(data["stop_list"]), "samples": samples})
