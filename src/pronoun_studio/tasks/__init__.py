"""The table of labelling tasks. A project lists its own, and may have one that is not installed."""

from collections.abc import Sequence
from dataclasses import replace

from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.scheme import Choice, Scheme
from pronoun_studio.domain.settings import NOWHERE, Settings
from pronoun_studio.mining.search import BytePattern, Finder
from pronoun_studio.runtime.errors import StudioError
from pronoun_studio.runtime.registry import Registry
from pronoun_studio.tasks import it, neopronoun, they
from pronoun_studio.tasks.task import Explainer, QueueOrder, Suggester, Task

__all__ = [
    "TASKS",
    "BytePattern",
    "Choice",
    "Explainer",
    "Finder",
    "QueueOrder",
    "Scheme",
    "Suggester",
    "Task",
]

_SHIPPED = (neopronoun.TASK, it.TASK, they.TASK)
TASKS = Registry("task", _SHIPPED)


def default_schemes() -> list[Scheme]:
    """The schemes that a new project starts with. Any other comes when it is first mined."""
    return [task.scheme for task in _SHIPPED]


def task_named(name: str) -> Task:
    """The task's row. One that is not installed gets a row with no finders."""
    return TASKS.get(name) or Task(Scheme(name, name, "", "", {"label": ()}))


def all_finders() -> dict[str, Finder]:
    """Every installed task's finders, by name."""
    finders: dict[str, Finder] = {}
    for task in TASKS:
        for finder in task.finders:
            if finder.name in finders:
                raise StudioError(
                    f"The {task.name} task's finder “{finder.name}” has another's name. "
                    "Rename it, or uninstall its package."
                )
            finders[finder.name] = finder
    return finders


def task_of_token(token: str, tasks: Sequence[str]) -> str:
    """Which of a project's tasks claims an imported span with this text, or else the first."""
    claiming = (name for name in tasks if (claims := task_named(name).claims) and claims(token))
    return next(claiming, tasks[0])


def suggestion_mode(settings: Settings, task: str) -> str:
    """Where a task's suggestions show. A model reads the whole post, so a narrow view has none."""
    return NOWHERE if settings.nine_tokens and task_named(task).narrow else settings.suggestions


def shown_span(settings: Settings, match: Match) -> Span | None:
    """The part of its post that annotators may see around a match. None for the whole post."""
    narrow = task_named(match.task).narrow if settings.nine_tokens else None
    return narrow(match.post.text, match.span) if narrow else None


def as_shown(settings: Settings, match: Match) -> Match:
    """A copy of the match for display, with its post cut down to the `shown_span`."""
    left, right = shown_span(settings, match) or (0, None)
    post = replace(match.post, text=match.post.text[left:right])
    return replace(match, post=post, span=Span(match.span.start - left, match.span.end - left))
