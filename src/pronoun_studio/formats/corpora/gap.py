"""Reads GAP (Webster et al. 2018): passages with a pronoun and two names, of different people."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pronoun_studio.domain.records import Span
from pronoun_studio.formats.corpora.stories import Story
from pronoun_studio.formats.streams import Stream
from pronoun_studio.formats.tables import CsvTable
from pronoun_studio.runtime.errors import InputError

_MENTIONS = ("Pronoun", "A", "B")
_COLUMNS = {"Text", *_MENTIONS, *(f"{name}-offset" for name in _MENTIONS), "A-coref", "B-coref"}


@dataclass(frozen=True, slots=True)
class GapItem:
    """One passage of GAP, with its pronoun and its two names."""

    key: str
    text: str
    pronoun: Span
    names: Mapping[Span, bool]
    """Whether the pronoun refers to each. It may be to neither."""

    def as_story(self) -> Story:
        """The passage with its people marked: the pronoun's person, and any other who is named."""
        own = tuple(sorted([self.pronoun, *(name for name, right in self.names.items() if right)]))
        others = ((name,) for name, right in self.names.items() if not right)
        return Story(self.key, self.text, (own, *others))


def read_gap(path: Path) -> list[GapItem]:
    """Read one of GAP's TSV files."""
    with Stream(path) as stream:
        table = CsvTable(stream, _COLUMNS.issubset, keep_spaces=True)
        if not table.recognised:
            raise InputError(
                f"{path.name} is not a table of GAP. Give gap-development.tsv from "
                "github.com/google-research-datasets/gap-coreference."
            )
        items = [_item(row, f"{path.name}, line {number}") for number, row in table.rows()]
        stream.require_whole()
    if not items:
        raise InputError(f"{path.name} has a header and no passages.")
    return items


def _item(row: Mapping[str, str], where: str) -> GapItem:
    text = row.get("Text", "")

    def span(column: str) -> Span:
        words, offset = row.get(column, "").strip(), row.get(f"{column}-offset", "").strip()
        if not (words and offset.isdecimal() and text.startswith(words, int(offset))):
            raise InputError(f"{where}: “{words[:40]}” does not stand at its {column}-offset.")
        return Span(int(offset), int(offset) + len(words))

    def is_right(column: str) -> bool:
        answer = row.get(f"{column}-coref", "").strip().upper()
        if answer not in ("TRUE", "FALSE"):
            raise InputError(f"{where}: {column}-coref must be TRUE or FALSE.")
        return answer == "TRUE"

    return GapItem(where, text, span("Pronoun"), {span(name): is_right(name) for name in "AB"})
