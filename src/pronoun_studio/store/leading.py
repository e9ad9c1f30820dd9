"""What the history says of leads and of those they train: answers, verdicts and guidelines."""

from pronoun_studio.store.database import Tables
from pronoun_studio.store.history import LATEST_IN_PAGE
from pronoun_studio.store.independence import IS_BULK
from pronoun_studio.store.setup import PACKED

_HAS_LED = """
    SELECT EXISTS (SELECT 1 FROM steps WHERE actor = :name)
    OR EXISTS (SELECT 1 FROM revealed WHERE viewer = :name)
    OR EXISTS (SELECT 1 FROM documents WHERE name = :packed) AND (:match IS NULL OR EXISTS (
        SELECT 1 FROM entries WHERE (match, field) = (:match, 'label') AND step IS NULL
    ))
"""
# In SQLite, the columns beside min() come from the row that has it.
_FIRST_ANSWERS = f"""
    SELECT owner, value, min(stamp) FROM entries WHERE (match, field, cause) = (?, 'label', 'do')
    AND value NOT NULL AND {IS_BULK} IS NOT TRUE AND stamp NOT IN (SELECT label FROM weighed)
    GROUP BY owner
"""


class Leading(Tables):
    """Reads the history for a lead's correction, a score or a briefing."""

    def has_work(self, name: str) -> bool:
        """Whether someone has labelled a match, or was asked to."""
        sql = "SELECT 1 FROM latest WHERE owner = ? AND field IN ('label', 'asked') LIMIT 1"
        return bool(self._database.value(sql, [name]))

    def has_led(self, name: str, match_id: str | None) -> bool:
        """Whether someone who never labelled has given verdicts or seen others' labels.

        It is also enough that packs were written, and that any match's labels came back in them.
        """
        known = {"name": name, "match": match_id, "packed": PACKED}
        return bool(self._database.value(_HAS_LED, known))

    def first_answers(self, match_id: str) -> dict[str, str]:
        """Each annotator's first stored label of a match since it was given a known answer."""
        return {name: value for name, value, _ in self._database.rows(_FIRST_ANSWERS, [match_id])}

    def last_guidelines(self, task: str, name: str) -> str | None:
        """The version of a task's guidelines under which someone last labelled."""
        sql = f"SELECT max(entry) FROM {LATEST_IN_PAGE} AND field = 'label' AND owner = :name"
        pages = self._database.paged(f"{sql} AND value NOT NULL", {"task": task, "name": name})
        last = max((stamp for (stamp,) in pages if stamp), default=None)
        version: str | None = self._database.value(
            "SELECT guidelines FROM entries WHERE stamp = ?", [last]
        )
        return version
