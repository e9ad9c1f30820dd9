"""Shares posts out among train, dev and test, so that no text is in two of them."""

from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate

from pronoun_studio.domain.disjoint_sets import Groups
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.ids import draw
from pronoun_studio.domain.masking import mask_text, text_keys
from pronoun_studio.store.project import Project


class Splitter:
    """Draws each text's split from its masked form, so copies share it and later exports agree.

    A post's later versions, and copies of those, follow the version that was mined first.
    """

    def __init__(self, project: Project, shares: Mapping[str, float], seed: int) -> None:
        self._project, self._seed = project, seed
        self._shares = {name: share for name, share in shares.items() if share}

    def of_text(self, text: str) -> str:
        """The name of the split that a post with this text goes to."""
        point = self._groups.find(self._draw(text))
        bounds = zip(self._shares, accumulate(self._shares.values()), strict=True)
        return next((name for name, bound in bounds if point < bound), list(self._shares)[-1])

    def of_documents(self, documents: list[Document]) -> list[str]:
        """Each document's split. One that is a post goes with it, however it was respaced."""
        wanted = {key for document in documents for key in text_keys(document.text)}
        posts: dict[str, str] = {}
        for post in self._project.corpus.posts() if wanted else ():
            for key in text_keys(post.text) & wanted:
                posts.setdefault(key, post.text)
        splits = []
        for document in documents:
            texts = (posts[key] for key in sorted(text_keys(document.text)) if key in posts)
            splits.append(self.of_text(next(texts, document.text)))
        return splits

    @cached_property
    def _groups(self) -> Groups[float]:
        versions = [(family, self._draw(text)) for family, text in self._project.versions.texts()]
        groups, firsts, ages = Groups[float](), dict[str, float](), dict[float, int]()
        for family, point in versions:
            ages.setdefault(point, len(ages))
            pair = map(groups.find, (firsts.setdefault(family, point), point))
            groups.join(*sorted(pair, key=ages.__getitem__))
        return groups

    def _draw(self, text: str) -> float:
        return draw(self._seed, "split", mask_text(text))
