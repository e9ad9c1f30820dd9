"""How posts and words are counted."""

from typing import NamedTuple


class CountedPost(NamedTuple):
    """A post that was read, as a row of `counted_posts` has it."""

    key: int
    subreddit: str
    month: str
    words: int
    weight: int


def count_words(text: str) -> int:
    """How many stretches of other characters its white space sets apart."""
    return len(text.split())
