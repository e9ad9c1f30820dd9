"""Notes which posts an input shows as deleted, whether or not they have a match."""

from dataclasses import dataclass, field

import msgspec

from pronoun_studio.domain.deletions import Block, in_blocks
from pronoun_studio.domain.identity import Identity, identity_of, plain_identity, stands_alone
from pronoun_studio.domain.records import COMMENT, SUBMISSION, Post
from pronoun_studio.formats.fields import parse_time
from pronoun_studio.mining.selection import Selection

_PLACEHOLDERS = ("[deleted]", "[removed]")


@dataclass
class Deleted:
    """The identities of deleted posts, packed for saving."""

    wanted: list[Block] = field(default_factory=list)
    filtered_out: list[Block] = field(default_factory=list)
    """They only mark posts that the project has. To keep them would be to keep all of Reddit's."""

    def extend(self, later: "Deleted") -> None:
        """Add those of a later batch."""
        self.wanted += later.wanted
        self.filtered_out += later.filtered_out


class _DumpRecord(msgspec.Struct, gc=False):
    """A record as Reddit itself writes it. Its other hundred fields are skipped, not built."""

    id: str
    subreddit: str
    subreddit_id: str
    created_utc: int | float | str
    parent_id: str | int | None = None
    body: str | None = None
    title: str | None = None
    selftext: str | None = None
    replies: str | None = None


_decode = msgspec.json.Decoder(_DumpRecord).decode


class DeletedPosts:
    """Collects the deleted posts that a scan meets."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._wanted: list[Identity] = []
        self._filtered_out: list[Identity] = []

    def take(self, post: Post) -> None:
        """Note a post that was parsed and is deleted."""
        if identity := identity_of(post):
            is_out = self._selection.wants(post.subreddit, post.created_utc) is False
            (self._filtered_out if is_out else self._wanted).append(identity)

    def take_lines(self, block: bytes, lines: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Note the plainly deleted records among these lines, and return the lines left to parse.

        This is a short cut for dumps, up to a third of which is deleted: it makes no post.
        """
        if self._selection.columns.named:
            return lines
        view, left, has_filters = memoryview(block), [], self._selection.has_filters
        for start, end in lines:
            try:
                record = _decode(view[start:end])
            except (ValueError, RecursionError):
                left.append((start, end))
                continue
            if record.parent_id:
                kind, text = COMMENT, None if record.title or record.selftext else record.body
            else:
                kind, text = SUBMISSION, record.selftext if record.title else None
            if text not in _PLACEHOLDERS or not stands_alone(record.id):
                left.append((start, end))
            elif has_filters and self._is_filtered_out(record):
                self._filtered_out.append(plain_identity(record.id, kind, record.subreddit))
            else:
                self._wanted.append(plain_identity(record.id, kind, record.subreddit))
        return left

    def hand_over(self) -> Deleted:
        """Return the posts noted since the last call."""
        deleted = Deleted(in_blocks(self._wanted), in_blocks(self._filtered_out))
        self._wanted, self._filtered_out = [], []
        return deleted

    def _is_filtered_out(self, record: _DumpRecord) -> bool:
        return self._selection.wants(record.subreddit, parse_time(record.created_utc)) is False
