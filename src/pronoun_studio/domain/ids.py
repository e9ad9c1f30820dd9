"""Ids and seeded draws. Both come from content, so every machine computes the same ones."""

from hashlib import blake2b


def content_id(*parts: object) -> str:
    """Sixteen hexadecimal digits that depend on the parts alone."""
    return blake2b("\0".join(map(str, parts)).encode(), digest_size=8).hexdigest()


def draw(*parts: object) -> float:
    """A number in [0, 1) that looks random but depends on the parts alone."""
    return (int(content_id(*parts), 16) >> 11) / 2**53
