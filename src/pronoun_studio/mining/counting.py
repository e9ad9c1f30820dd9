"""Chooses the posts whose words are counted, where counting them all would take too long."""

import re
from collections.abc import Iterator

from pronoun_studio.domain.records import Post
from pronoun_studio.formats.json_values import LineFilter

# Reddit numbers its posts in base 36, so a post is in the sample in whichever file it is met.
_ENDINGS = ("0q", "6q", "cq", "jq", "pq", "vq")
_ONE_IN = 36**2 // len(_ENDINGS)
SAMPLED_ID = rf'"id": ?"\w*[{"".join(ending[0] for ending in _ENDINGS)}]q"'
"""A byte pattern that a prefilter must have."""
_LAST_DIGIT = re.compile(rb'"id": ?"\w+([a-z0-9])"')
_STRIDE, _SEED = 196_613, 104_729
"""Bytes. A prime keeps out of step with any pattern in the file."""


class PostSample:
    """A `SamplingFilter`. It tells how many posts the one that was just read stands for.

    Reddit's own records are sampled by their ids. Any others are sampled at every `_STRIDE`th
    byte, which favours long records, since those hold most of the words.
    """

    def __init__(self, pick: LineFilter, *, trust_ids: bool) -> None:
        self._pick, self._trust_ids = pick, trust_ids
        self._has_reddit_ids: bool | None = None
        self._weight: int | None = 1
        """Of the current record, or None if that depends on each post's id."""

    def __call__(self, block: bytes) -> list[int]:
        """The lines that the wrapped filter picks."""
        return list(self._pick(block))

    def weight(self, post: Post) -> int:
        """0 if it is not in the sample."""
        if self._weight is None:
            return _ONE_IN if post.source_id.endswith(_ENDINGS) else 0
        return self._weight

    def with_sample(self, block: bytes, offset: int, starts: list[int]) -> Iterator[int]:
        """The starts of all lines to parse. A file's first block is counted whole."""
        if self._has_reddit_ids is None or not offset:
            self._has_reddit_ids = self._trust_ids and _is_reddits(block)
        if self._has_reddit_ids or not offset:
            self._weight = None if offset else 1
            yield from starts
        else:
            weights = dict.fromkeys(starts, 0) | _at_stride(block, offset)
            for start in sorted(weights):
                self._weight = weights[start]
                yield start
        self._weight = 1


def _is_reddits(block: bytes) -> bool:
    is_dump = block.count(b'"subreddit_id"') >= block.count(b"\n")
    return is_dump and len(set(_LAST_DIGIT.findall(block))) > 24


def _at_stride(block: bytes, offset: int) -> dict[int, int]:
    """The weight of each sampled line, by its start."""
    weights: dict[int, int] = {}
    for at in range((_SEED - offset) % _STRIDE, len(block), _STRIDE):
        start = block.rfind(b"\n", 0, at) + 1
        length = (block.find(b"\n", at) + 1 or len(block)) - start
        weight = -(-_STRIDE // length)
        if at - start < _STRIDE / weight:  # so that its chance is exactly one in `weight`
            # Where rows repeat their submission, reading the row before leaves it to its first.
            if start and weight > 1 and b'"subreddit_id"' not in block[start : start + length]:
                weights.setdefault(block.rfind(b"\n", 0, start - 1) + 1, 0)
            weights[start] = weight
    return weights
