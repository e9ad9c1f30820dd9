"""Looking through the matches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from pronoun_studio.actions.projects import PathLike
from pronoun_studio.domain.masking import mask_match
from pronoun_studio.domain.records import Match
from pronoun_studio.store.corpus import Filter, Listing
from pronoun_studio.store.project import Project


def list_matches(project: Project, where: Filter | None = None) -> Iterator[Match]:
    return get_matches(project, list_compactly(project, where).ids)


def match_ids(project: Project, where: Filter | None = None) -> list[str]:
    """In the order that they were mined."""
    return list(list_compactly(project, where).ids)


def list_compactly(project: Project, where: Filter | None = None) -> Listing:
    """Ids and types from one search, in memory that does not grow with their number."""
    return project.corpus.listing(where or Filter())


def get_matches(project: Project, ids: Sequence[str]) -> Iterator[Match]:
    return project.corpus.matches(ids)


def get_match(project: Project, match_id: str) -> Match:
    return project.corpus.match(match_id)


def count_matches(project: Project, where: Filter | None = None) -> int:
    return project.corpus.count(where or Filter())


def has_matches(project: Project, task: str) -> bool:
    return project.corpus.has_matches(task)


def count_types(project: Project, where: Filter | None = None) -> list[tuple[str, int]]:
    """Each token type with its number of matches, the most frequent first."""
    return list_compactly(project, where).type_counts()


def list_subreddits(project: Project) -> list[str]:
    return project.corpus.subreddits()


def plot_types(
    project: Project, path: PathLike, where: Filter | None = None, *, force: bool = False
) -> None:
    """Save the rank-frequency plot of Lauscher et al.'s Figure 1 as PNG, SVG or PDF.

    Like an export, it shows no token that is part of a user's name.
    """
    from pronoun_studio.plots.corpus import rank_frequency
    from pronoun_studio.plots.output import save

    types = Counter(mask_match(match).type for match in list_matches(project, where))
    save(
        rank_frequency(sorted(types.items(), key=lambda one: (-one[1], one[0]))),
        Path(path),
        force=force,
    )
