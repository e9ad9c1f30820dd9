"""The word lists of resources/it.toml."""

import tomllib
from functools import cache
from typing import Any

from pronoun_studio.runtime.resources import read_resource


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(read_resource("it.toml"))


@cache
def listed(name: str) -> frozenset[str]:
    """`name` is a table and a key, as in "weather.verbs". In an entry, a + stands for a space."""
    table, key = name.split(".")
    return frozenset(entry.replace("+", " ") for entry in _data()[table][key].split())


@cache
def stems() -> dict[str, str]:
    return {form: stem for stem, forms in _data()["stems"].items() for form in forms.split()}
