"""Every annotator's labels as rows like those of gold, for a database or a data frame."""

from collections.abc import Iterator

from pronoun_studio.actions.exchange.job import ExportJob
from pronoun_studio.actions.gold import independent_labels
from pronoun_studio.formats.rows import Fields, Row


def label_fields(gold: Fields) -> Fields:
    """The columns that go with those of the `gold`."""
    fields: dict[str, type] = {}
    for name, kind in gold.items():
        if name == "label":
            fields["annotator"] = str
        if kind is not dict and name not in ("basis", "split"):
            fields[name] = kind
    return fields | {"independent_label": str, "bulk": bool, "suggested": bool}


def label_rows(job: ExportJob) -> Iterator[Row]:
    """A row for each annotator's current label of each match, disputed or not.

    It lacks the attributes of other tasks.
    """
    for task, standing in job.standings.items():
        collapsed = job.project.setup.scheme(task).collapsed
        independent = independent_labels(job.project, task)
        for match in job.matches(standing.labels.listed()):
            outcome, counted = standing.outcomes[match.id], independent.get(match.id, {})
            item = job.shown(match).as_dict()
            item |= {"hostile": outcome.hostile, "deleted": match.post.deleted}
            for name, label in sorted(outcome.labels.items()):
                own = {"annotator": job.public_name(name), "independent_label": counted.get(name)}
                yield item | label.as_dict() | own | {"collapsed": collapsed.get(label.label)}
