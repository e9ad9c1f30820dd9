"""Disjoint sets, also known as union-find."""

from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Groups(Generic[T]):
    """Groups that can be joined. Everything starts in a group of its own."""

    def __init__(self) -> None:
        self._parents: dict[T, T] = {}

    def find(self, member: T) -> T:
        """The member that names its group."""
        while (parent := self._parents.get(member, member)) != member:
            self._parents[member] = member = self._parents.get(parent, parent)
        return member

    def join(self, first: T, *others: T) -> None:
        """Join the members' groups into one, which keeps the name of the first one's."""
        for other in others:
            self._parents[self.find(other)] = self.find(first)
