"""Looking through the matches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from pronoun_studio.actions.projects import PathLike
from pronoun_studio.domain.records import ADDED, Match
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.corpus import Listing as Listing
from pronoun_studio.store.project import Project


def list_matches(project: Project, where: Filter | None = None) -> Iterator[Match]:
    """The project's matches that pass the filter `where`, or all, in the order mined."""
    return get_matches(project, list_compactly(project, where).ids)


def match_ids(project: Project, where: Filter | None = None) -> list[str]:
    """The ids of the project's matches that pass the filter `where`, or all, in the order mined."""
    return list(list_compactly(project, where).ids)


def list_compactly(project: Project, where: Filter | None = None) -> Listing:
    """The ids and token types of the matches that pass `where`, which are kept on disk."""
    return project.corpus.listing(where or Filter())


def get_matches(project: Project, ids: Sequence[str]) -> Iterator[Match]:
    """The project's matches with these `ids`, in that order. Unknown ids are left out."""
    return project.corpus.matches(ids)


def get_match(project: Project, match_id: str) -> Match:
    """The project's match with this id. An unknown `match_id` is an error."""
    return project.corpus.match(match_id)


def count_matches(project: Project, where: Filter | None = None) -> int:
    """How many of the project's matches pass the filter `where`."""
    return project.corpus.count(where or Filter())


def has_matches(project: Project, task: str) -> bool:
    """Whether the project has any match of this `task`."""
    return project.corpus.has_matches(task)


def count_types(project: Project, where: Filter | None = None) -> list[tuple[str, int]]:
    """Each token type among the matches that pass `where`, with its count, most frequent first."""
    return list_compactly(project, where).type_counts()


def list_subreddits(project: Project) -> list[str]:
    """The subreddits that the project's posts come from, in alphabetical order."""
    return project.corpus.subreddits()


def finder_names() -> list[str]:
    """The values that a filter's `finder` can take."""
    from pronoun_studio.tasks import all_finders  # they would slow the launch

    return [*all_finders(), ADDED]


def plot_types(
    project: Project, path: PathLike, where: Filter | None = None, *, force: bool = False
) -> None:
    """Save the rank-frequency plot of Lauscher et al.'s Figure 1 as PNG, SVG or PDF.

    It counts the matches that pass `where`. Like an export, it shows no token that is part of a
    user's name. `force` allows `path` to replace a file that this program did not write.
    """
    from pronoun_studio.domain.masking import mask_match
    from pronoun_studio.plots.annotation import rank_frequency
    from pronoun_studio.plots.drawing import save

    types = Counter(mask_match(match).type for match in list_matches(project, where))
    ranked = sorted(types.items(), key=lambda pair: (-pair[1], pair[0]))
    save(rank_frequency(ranked), Path(path), force=force)
