"""The identities of deleted posts, in compressed blocks: a month of Reddit has millions."""

import zlib
from collections.abc import Iterable
from itertools import groupby

from pronoun_studio.domain.identity import SHORTEST_LONE_ID, Identity

Block = tuple[str, bytes]
"""What some ids begin with, and their identities."""


def block_of(identity: Identity) -> str:
    """Reddit numbers posts in order, so all but an id's last three digits group its neighbours."""
    length = identity.index(" ")
    return identity[: length - 3 if length >= SHORTEST_LONE_ID else length]


def in_blocks(identities: Iterable[Identity]) -> list[Block]:
    """A key may come more than once."""
    return [(key, compress(group)) for key, group in groupby(sorted(set(identities)), block_of)]


def compress(identities: Iterable[Identity]) -> bytes:
    return zlib.compress("\n".join(sorted(identities)).encode(), 1)


def decompress(packed: bytes) -> list[Identity]:
    return zlib.decompress(packed).decode().split("\n")
