"""Annotators' labels as an export writes them: whose they are, when given, and what counts."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from pronoun_studio.actions.exchange.job import ExportJob
from pronoun_studio.actions.gold import Outcome
from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.domain.labels import Label
from pronoun_studio.formats.labels.items import GivenLabel
from pronoun_studio.formats.rows import PROVENANCE, Fields, Row
from pronoun_studio.store.independence import counted_labels
from pronoun_studio.store.provenance import Given
from pronoun_studio.store.results import IdTable


class TaskLabels:
    """The labels of one of an export's tasks."""

    def __init__(self, job: ExportJob, task: str) -> None:
        self._job, self._task, self._scheme = job, task, job.project.setup.scheme(task)
        self._round = None if job.round is None else job.round.casefold()

    def of(self, match_id: str, outcome: Outcome) -> list[GivenLabel]:
        """Each annotator's, under the name that is written and in the order of those.

        A label that was taken back too late still counts, and is here as an empty one.
        """
        job, (table, facts) = self._job, self._counted
        counted = {facts[code][0]: facts[code][1:] for code in table.codes_of(match_id)}
        rounds, labels = {given.owner: given.round for given in self._history(match_id)}, []
        for name in {*outcome.labels, *counted}:
            label, own = outcome.labels.get(name, Label("")), rounds.get(name, "")
            first, first_round = counted.get(name, ("", own))
            if job.annotator in (None, name):
                independent = None if first == label.label else first
                given = GivenLabel(
                    job.written_name(name),
                    label,
                    independent,
                    round=job.round_name(own),
                    independent_round="" if first_round == own else job.round_name(first_round),
                    is_answer=name in outcome.answers,
                )
                labels.append(given)
        return sorted(labels, key=lambda given: given.annotator)

    def annotators(self) -> set[str]:
        """Everyone who has a label here."""
        current = self._job.standings[self._task].labels.tally(lambda labels: labels.keys())
        return {*current, *(name for name, _, _ in self._counted[1])}

    def taken_back(self) -> list[str]:
        """The matches that have labels that count, though all have since been taken back."""
        labelled = self._job.standings[self._task].outcomes.where(lambda each: each.is_labelled)
        ids = list(dict.fromkeys(each for each in self._counted[0].ids if each not in labelled))
        matches, with_deleted = (
            self._job.project.corpus.matches(ids),
            self._job.options.include_deleted,
        )
        return [match.id for match in matches if with_deleted or not match.post.deleted]

    def provenance(self, match_id: str, outcome: Outcome) -> Row:
        """An item's round and votes. Bulk labels and answers to practice and checks are none."""
        votes = {n: v for n, v in outcome.labels.items() if not v.bulk and n not in outcome.answers}
        counts = Counter(vote.label for vote in votes.values())
        history = self._history(match_id)
        first = min(history, key=lambda g: (g.owner not in votes, not g.owner), default=None)
        names = self._scheme.names("label") if votes else ()
        return {
            "round": (first and self._job.round_name(first.round)) or None,
            "suggested": any(vote.suggested for vote in votes.values()),
            "votes": len(votes),
            "vote_shares": {name: round(counts[name] / len(votes), 6) for name in names},
        }

    def _history(self, match_id: str) -> list[Given]:
        history = self._job.history(self._task).get(match_id, ())
        return [given for given in history if self._round in (None, given.round)]

    @cached_property
    def _counted(self) -> tuple[IdTable, list[tuple[str, str, str]]]:
        """The labels that agreement is measured on. A code is an annotator, a label and a round."""
        read = label_reader(self._scheme)
        codes: dict[tuple[str, str, str], int] = {}

        def groups() -> Iterator[tuple[int, str]]:
            for group in counted_labels(self._job.project.database, self._task):
                if self._round in group.counts_in and (label := read(group.value)):
                    fact = group.owner, label.label, group.round
                    yield codes.setdefault(fact, len(codes)), group.stamps

        return IdTable(groups()), list(codes)


def label_fields(gold: Fields) -> Fields:
    """The columns that go with those of the `gold`."""
    fields: dict[str, type] = {}
    for name, kind in gold.items():
        if name == "label":
            fields["annotator"] = str
        if kind is not dict and name not in ("basis", "split", *PROVENANCE):
            fields[name] = kind
    flags = dict.fromkeys(("bulk", "suggested", "answer"), bool)
    return fields | {"independent_label": str, **flags, "round": str, "independent_round": str}


def label_rows(job: ExportJob) -> Iterator[Row]:
    """A row for each annotator's current label of each match, disputed or not.

    It lacks the attributes of other tasks.
    """
    for task, standing in job.standings.items():
        collapsed, labels = job.project.setup.scheme(task).collapsed, TaskLabels(job, task)
        for match in job.matches(standing.labels.listed()):
            outcome = standing.outcomes[match.id]
            item = job.row(match) | {"hostile": outcome.hostile, "thread": job.thread(match)}
            for given in labels.of(match.id, outcome):
                own = {"independent_label": given.counted or None}
                own |= {"collapsed": collapsed.get(given.label.label)}
                yield item | given.as_dict() | own
