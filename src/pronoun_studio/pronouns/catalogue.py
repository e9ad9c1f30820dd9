"""The sets that ship with the product, and which of their forms are also ordinary words."""

import tomllib
from functools import cache
from typing import Any

from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.resources import read_resource


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(read_resource("pronoun-sets.toml"))


@cache
def shipped_sets() -> tuple[PronounSet, ...]:
    """Where two sets begin alike, the more widely used one comes first."""
    return tuple(map(_read, _data()["sets"]))


@cache
def variants() -> frozenset[PronounSet]:
    """Less used sets that share their subject form with a better known one."""
    return frozenset(_read(entry) for entry in _data()["sets"] if entry.get("variant"))


def _read(entry: dict[str, Any]) -> PronounSet:
    return PronounSet.of(entry["forms"], entry["kind"], plural=entry.get("plural", False))


def everyday_words() -> frozenset[str]:
    return frozenset(_data()["everyday_words"])


def uncommon_words() -> frozenset[str]:
    return frozenset(_data()["uncommon_words"])
