"""Results as pandas data frames. pandas is slow to import, so it loads with the first frame."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from pronoun_studio.runtime.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

_DTYPES: Mapping[object, object] = {int: "int64", int | None: "Int64", datetime: "Int64"}


class Records(NamedTuple):
    """A table of plain values."""

    columns: Mapping[str, object]
    """Each one's type, so that it has the same with no rows, or with only gaps.

    The types are str, float, bool, int, `int | None`, and datetime for Unix times.
    """
    rows: Iterable[Sequence[object]]

    def to_frame(self) -> "DataFrame":
        """The table as a data frame, in which a None is a missing value."""
        import pandas as pd

        frame = {}
        values = list(zip(*self.rows, strict=True)) or [()] * len(self.columns)
        for (name, kind), column in zip(self.columns.items(), values, strict=True):
            frame[name] = pd.Series(column, dtype=_DTYPES.get(kind, kind))
            if kind is datetime:
                frame[name] = frame[name].astype("datetime64[s]").dt.tz_localize("UTC")
        return pd.DataFrame(frame)


class Tabular:
    """A result that has tables of numbers."""

    __slots__ = ()

    def records(self) -> dict[str, Records]:
        """Its tables by name, the main one first."""
        raise NotImplementedError

    def to_frame(self, table: str | None = None) -> "DataFrame":
        """Its main table as a data frame, or the `table` of that name. Shares run from 0 to 1."""
        tables = self.records()
        if table is not None and table not in tables:
            raise InputError(f"There is no table “{table}”. Choose from: {', '.join(tables)}.")
        return tables[table or next(iter(tables))].to_frame()


def typed(kind: object, names: str) -> dict[str, object]:
    """Several columns of one type, from their names with spaces between."""
    return dict.fromkeys(names.split(), kind)
