"""Finds what two projects changed differently, each unaware of the other's change."""

from pronoun_studio.store.history import Place
from pronoun_studio.store.merge import rules
from pronoun_studio.store.project import Project
from pronoun_studio.store.roster import decode_item

_DIFFERING_FIELDS = f"""
    SELECT match, field, owner FROM (
        SELECT match, field, owner FROM {{0}}.entries AS theirs NOT INDEXED
        WHERE {rules.ENTRIES.wanted} AND field != 'withdrawn' GROUP BY match, field, owner
    ) CROSS JOIN main.latest AS ours USING (match, field, owner)
    CROSS JOIN {{0}}.latest AS other USING (match, field, owner) WHERE ours.value IS NOT other.value
"""
_DIFFERING_ROSTER = """
    SELECT kind, coalesce(ours.value, theirs.value) FROM main.roster AS ours
    JOIN {0}.roster AS theirs USING (kind, id) WHERE ours.value IS NOT theirs.value
    AND NOT instr(ours.past, theirs.stamp) AND NOT instr(theirs.past, ours.stamp) ORDER BY kind, id
"""
_DIFFERING_CHAINS = """
    SELECT ours.document, ours.owner, ours.entry, theirs.entry FROM main.chain_latest AS ours
    JOIN {0}.chain_latest AS theirs USING (document, owner)
    WHERE (SELECT digest FROM main.chain_entries WHERE id = ours.entry)
        IS NOT (SELECT digest FROM {0}.chain_entries WHERE id = theirs.entry) ORDER BY 1, 2
"""


def shared_tasks(project: Project, other: Project) -> list[str]:
    """The tasks that both files have, in the project's order."""
    theirs = other.setup.tasks()
    return [task for task in project.setup.tasks() if task in theirs]


class Rivals:
    """The rival changes of two files. Make it before the project takes in the other's rows."""

    def __init__(self, project: Project, other: Project, schema: str) -> None:
        """`other` is attached to the project as `schema`."""
        self._project, rows = project, project.database.rows
        self.fields: list[Place] = [
            place
            for place in rows(_DIFFERING_FIELDS.format(schema))
            if _is_news(place, project, other) and _is_news(place, other, project)
        ]
        """Labels, notes and other fields of matches."""
        self.guidelines = [
            other.setup.scheme(task)
            for task in shared_tasks(project, other)
            if project.setup.guidelines_in_force()[task] not in other.setup.guidelines(task)
            and other.setup.guidelines_in_force()[task] not in project.setup.guidelines(task)
        ]
        """The schemes whose guidelines both revised."""
        self.roster = [decode_item(*row) for row in rows(_DIFFERING_ROSTER.format(schema))]
        """People and pronoun sets."""
        self.chains: list[tuple[str, str]] = []
        """The key of a text, and the owner of chains in it. `find_diverged_chains` fills it."""
        self._differing_chains = rows(_DIFFERING_CHAINS.format(schema))

    def find_diverged_chains(self) -> None:
        """Once the rows are in, note the chains where one file's edits lost to the other's."""
        gold_chains = self._project.gold_chains
        for document, owner, *entries in self._differing_chains:
            lineage = {edit.id for edit in gold_chains.history.lineage(document, owner)}
            if not lineage.issuperset(entries) and (text := gold_chains.find(document)):
                self.chains.append((text.key, owner))


def _is_news(place: Place, source: Project, reader: Project) -> bool:
    stamp = source.history.standing(place)[0]
    return bool(stamp) and not reader.history.has(stamp)
