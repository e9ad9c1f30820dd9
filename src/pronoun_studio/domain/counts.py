"""How posts and words are counted."""

from typing import NamedTuple, Self

from pronoun_studio.domain.identity import bare_id, may_be_a_row_number
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.masking import mask_subreddit
from pronoun_studio.domain.records import SUBMISSION, THREAD_ROW, Post

WORD_FINDER = "word:"
"""With a word behind it, the name under which that word's finds are counted."""


class CountedPost(NamedTuple):
    """A post that was read, as a row of `counted_posts` has it."""

    key: int
    version: int
    subreddit: str
    month: str
    words: int
    weight: int

    @classmethod
    def of(cls, post: Post, weight: int) -> Self:
        """Its key is the same for every version of a post that Reddit's id names."""
        name = bare_id(post.own_id)
        is_named = post.kind != THREAD_ROW and not may_be_a_row_number(name)
        # Comments and submissions are numbered apart.
        opens_thread = post.kind == SUBMISSION or post.thread_id == f"{SUBMISSION}_{name}"
        key = int(content_id(name, opens_thread if is_named else post.text), 16) >> 1
        month = day.isoformat()[:7] if (day := post.day) else ""
        return cls(
            key,
            int(post.id[:4], 16),
            mask_subreddit(post.subreddit) or "",  # a profile is filed under its owner's name
            month,
            count_words(post.text),
            weight,
        )


class Search(NamedTuple):
    """One way of looking for a task's matches."""

    task: str
    finders: tuple[str, ...]
    draw: str = ""
    """Names the run's sample, if it keeps only a sample of its finds."""

    @property
    def id(self) -> int:
        """A short hash, since every counted post repeats it."""
        return int(content_id(self.task, *self.finders, self.draw)[:7], 16)


class Total(NamedTuple):
    """How much has been searched for one task's matches."""

    posts: int
    words: int
    sampled: bool
    """Whether these are estimates from a sample of the posts."""


def count_words(text: str) -> int:
    """How many stretches of other characters its white space sets apart."""
    return len(text.split())
