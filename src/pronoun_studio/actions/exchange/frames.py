"""A project's matches, labels and gold as pandas data frames."""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from pronoun_studio.actions.corpus import list_compactly
from pronoun_studio.actions.exchange.exporting import gold_data
from pronoun_studio.actions.exchange.job import ExportJob
from pronoun_studio.actions.exchange.options import ExportOptions
from pronoun_studio.domain.records import token_type
from pronoun_studio.formats.rows import Fields, Row
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.frames import Records, typed
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.project import Project

if TYPE_CHECKING:
    from pandas import DataFrame

_OF_A_MATCH = (
    typed(str, "id task token type text")
    | typed(int, "start end")
    | typed(str, "post_id subreddit source_id")
    | {"created_utc": int | None, "created": datetime}
    | typed(str, "thread_id parent_id permalink finder")
    | {"deleted": bool}
)


def frame(
    project: Project,
    table: Literal["matches", "labels", "gold"],
    task: str | None = None,
    *,
    mask_names: bool | None = None,
    include_deleted: bool | None = None,
) -> "DataFrame":
    """The project's matches, labels or gold as a pandas data frame, for one `task` or for all.

    The `table` "matches" has what `list_matches` gives: no labels, and every post as it is stored.
    "labels" and "gold" have what an export has: names are masked, and deleted posts stay out.
    `mask_names` and `include_deleted` overrule either. Like `standing`, it shows everyone's labels
    and records nothing.
    """
    if table not in ("matches", "labels", "gold"):
        raise InputError(f"There is no table “{table}”. Choose from: matches, labels, gold.")
    as_stored = table == "matches"
    options = ExportOptions(
        task=task and project.setup.scheme(task).task,
        mask_names=not as_stored if mask_names is None else mask_names,
        include_deleted=as_stored if include_deleted is None else include_deleted,
    )
    job = ExportJob.for_reading(project, options)
    if as_stored:
        matches = job.matches(list_compactly(project, Filter(task=task)).ids)
        return _frame({}, map(job.row, matches), {})
    gold = gold_data(job)
    fields, rows = (
        (gold.fields, gold.rows) if table == "gold" else (gold.label_fields, gold.label_rows)
    )
    # An export has no columns for a task without labels. A frame's must not hang on its rows.
    attributes = (name for task in job.tasks for name in project.setup.scheme(task).attributes)
    return _frame(fields, rows, dict.fromkeys(attributes, str))


def _frame(fields: Fields, rows: Iterable[Row], attributes: Fields) -> "DataFrame":
    """Every table begins with the columns of the match and its post, and ends with attributes."""
    own = {name: kind for name, kind in fields.items() if name not in {*_OF_A_MATCH, *attributes}}
    columns = {**_OF_A_MATCH, **own, **attributes}
    whole = (r | {"type": token_type(r["token"]), "created": r["created_utc"]} for r in rows)
    return Records(columns, (tuple(map(row.get, columns)) for row in whole)).to_frame()
