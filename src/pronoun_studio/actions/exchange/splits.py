"""Shares posts and documents out among train, dev and test."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import accumulate

from pronoun_studio.domain.disjoint_sets import Groups
from pronoun_studio.domain.ids import draw
from pronoun_studio.domain.masking import mask_text
from pronoun_studio.store.project import Project


class Splits:
    """Each split is drawn from the `seed` and the content, so that later exports agree."""

    def __init__(
        self, project: Project, shares: Mapping[str, float], seed: int, check: Callable[[], None]
    ) -> None:
        """`check` is called often, and raises if the work is no longer wanted."""
        self._project, self._seed, self._check = project, seed, check
        self._shares = {name: share for name, share in shares.items() if share}

    def of(self, text: str, thread_id: str | None = None) -> str:
        """A post's split. It goes by its thread, or else by its masked text."""
        point = self._ties.find(self._draw_thread(thread_id) if thread_id else self._draw(text))
        bounds = zip(self._shares, accumulate(self._shares.values()), strict=True)
        return next((name for name, bound in bounds if point < bound), list(self._shares)[-1])

    @cached_property
    def _ties(self) -> Groups[float]:
        """Joins the draws of threads, versions and copies to that of the one mined first."""
        posts = []
        for position, family, thread_id, text in self._project.versions.ties():
            self._check()
            draws = [self._draw_thread(thread_id)] if thread_id else []
            posts.append((position or math.inf, [*draws, self._draw(text)], family or ""))
        groups, firsts, ages = Groups[float](), dict[str, float](), dict[float, int]()
        for _, draws, family in sorted(posts):
            for point in draws:
                ages.setdefault(point, len(ages))
            tied = [*draws, firsts.setdefault(family, draws[0])] if family else draws
            groups.join(*sorted(map(groups.find, tied), key=ages.__getitem__))
        return groups

    def _draw_thread(self, thread_id: str) -> float:
        return draw(self._seed, "split of a thread", thread_id)

    def _draw(self, text: str) -> float:
        return draw(self._seed, "split", mask_text(text))
