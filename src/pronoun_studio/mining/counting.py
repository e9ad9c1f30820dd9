"""Chooses the posts whose words are counted, where counting them all would take too long."""

import re
from collections import Counter
from collections.abc import Iterator

from pronoun_studio.domain.records import Post
from pronoun_studio.formats.json_values import LineFilter, lines_at
from pronoun_studio.formats.thread_fields import OTHER_ID_KEY
from pronoun_studio.mining.byte_patterns import BytePatterns

# By the base that ids are numbered in: Reddit's, a hash's and a counter's.
_ENDINGS = {36: ("0q", "9q", "iq", "rq"), 16: ("7c",), 10: ("037", "537")}
SAMPLED_ENDINGS = [rf'{ending}["\s,}}]' for endings in _ENDINGS.values() for ending in endings]
"""Byte patterns for a prefilter. With their key in front, they would slow it on every line."""
_ID = rb'"id": ?"?[\w-]*([a-z0-9])'
_LAST_DIGIT, _ID_BEFORE = re.compile(_ID + rb'["\s,}]'), re.compile(_ID + rb"\Z")
_STRIDE, _SEED = 196_613, 104_729
"""Bytes. A prime keeps out of step with any pattern in the file."""
_FEW_IN_A_FILE, _FEW_IN_A_PART, _FEW_IN_A_BLOCK = 15_000, 5000, 4


class PostSample:
    """A `SamplingFilter`. It tells how many posts the one that was just read stands for.

    Posts are sampled by how their ids end, so a post is in the sample in whichever file it is met.
    Without such ids, every `_STRIDE`th byte is sampled, which favours the records with most words.
    Where only some `subreddits` are mined, their posts are all counted as long as they are few.
    """

    def __init__(
        self, pick: LineFilter, subreddits: BytePatterns | None, *, trust_ids: bool
    ) -> None:
        self._pick, self._subreddits, self._trust_ids = pick, subreddits, trust_ids
        self._allowance = _FEW_IN_A_PART
        self._base = 0
        self._weight: int | None = 1
        """Of the current record, or None if that depends on each post's id."""

    def __call__(self, block: bytes) -> list[int]:
        """The lines that the wrapped filter picks."""
        return list(self._pick(block))

    def weight(self, post: Post) -> int:
        """0 if it is not in the sample."""
        if self._weight is not None:
            return self._weight
        endings = _ENDINGS[self._base]
        one_in: int = self._base ** len(endings[0]) // len(endings)
        return one_in if post.source_id.endswith(endings) else 0

    def with_sample(self, block: bytes, offset: int, starts: list[int]) -> Iterator[int]:
        """The starts of all lines to parse. A file's first block is counted whole."""
        # Files get joined, and Reddit itself once counted in tens, so any block may differ.
        self._base = self._base if offset else 0
        if self._trust_ids and offset and _likely_base(block) != self._base:
            self._base = _base_of_ids(block)
        if (wanted := self._few_wanted(block, offset)) is not None:
            self._weight = 1
            yield from sorted({*starts, *wanted})
        elif self._base:
            self._weight = None
            yield from starts
        else:
            weights = dict.fromkeys(starts, 0) | _at_stride(block, offset)
            for start in sorted(weights):
                self._weight = weights[start]
                yield start
        self._weight = 1

    def _few_wanted(self, block: bytes, offset: int) -> set[int] | None:
        """The starts of the further lines to parse, if the block can be counted whole."""
        if not offset:
            self._allowance += _FEW_IN_A_FILE
            return set()
        if not self._subreddits:
            return None
        self._allowance += _FEW_IN_A_BLOCK
        wanted = lines_at(block, self._subreddits.hits(block)[0])
        if len(wanted) > self._allowance:
            return None
        self._allowance -= len(wanted)
        return wanted


def ends_an_id(block: bytes, at: int) -> bool:
    """Whether a hit of the `SAMPLED_ENDINGS` is on a record's id."""
    return bool(_ID_BEFORE.search(block, max(at - 200, 0), at))


def _likely_base(block: bytes) -> int:
    """By a glance at a dozen ids."""
    places = range(0, len(block), len(block) // 12 + 1)
    finds = (_LAST_DIGIT.search(block, at, at + 10_000) for at in places)
    digits = {int(find[1], 36) for find in finds if find}
    return min(base for base in _ENDINGS if base > max(digits)) if len(digits) > 3 else 0


def _base_of_ids(block: bytes) -> int:
    """0 unless every line has an id of its own, and their last digits are evenly spread."""
    digits = Counter([] if OTHER_ID_KEY.search(block, 0, 30_000) else _LAST_DIGIT.findall(block))
    is_even = max(digits.values(), default=0) * len(digits) < digits.total() * 3
    if not is_even or digits.total() < max(block.count(b"\n"), 50):
        return 0
    return 36 if len(digits) > 24 else len(digits) if len(digits) in _ENDINGS else 0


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
