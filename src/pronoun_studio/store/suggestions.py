"""What the models make of a project's matches. None of it is a label."""

import json
from collections.abc import Sequence

from pronoun_studio.domain.records import Span
from pronoun_studio.domain.suggestions import Correction, Evidence
from pronoun_studio.store.database import Tables, given

_IN_JSON = ("prior", "reasons", "is_known", "clues")
# A match whose span was fixed has to be read again.
_CURRENT = """
    FROM json_each(:ids) wanted CROSS JOIN evidence e ON e.match = wanted.value
    JOIN matches m ON m.id = e.match AND m.start = e.start AND m.end = e.end
"""


class Suggestions(Tables):
    """Stores each match's evidence and each task's correction."""

    def unread(self, match_ids: Sequence[str]) -> list[str]:
        """Those of the matches that have no evidence for their present span."""
        read = set(self._database.column(f"SELECT e.match {_CURRENT}", given(match_ids)))
        return [match_id for match_id in match_ids if match_id not in read]

    def match_ids(self) -> set[str]:
        """Every match that has evidence, also where its span has since been fixed."""
        return set(self._database.column("SELECT match FROM evidence"))

    def evidence(self, task: str, match_ids: Sequence[str]) -> list[Evidence]:
        """The evidence of those matches that have been read, in the order given."""
        reader = self._reader(task)
        sql = f"SELECT e.match, e.start, e.end, e.value, vector {_CURRENT} WHERE task = :task"
        rows = self._database.rows(f"{sql} ORDER BY wanted.key", given(match_ids, task=task))
        evidence = []
        for match_id, start, end, value, vector in rows:
            attributes = json.loads(value)
            own = {name: attributes.pop(name) for name in _IN_JSON if name in attributes}
            about = (match_id, Span(start, end), reader)
            evidence.append(Evidence(*about, vector=vector, attributes=attributes, **own))
        return evidence

    def save(self, task: str, evidence: Sequence[Evidence]) -> None:
        """Store evidence. If another head made it, it replaces all of the task's."""
        with self._database.transaction():
            if evidence and evidence[0].reader != self._reader(task):
                self.clear(task)
                sql = "INSERT INTO suggesters VALUES (?, ?, NULL)"
                self._database.run(sql, [task, evidence[0].reader])
            self._database.run_many(
                # The match may have been removed while it was being read.
                "INSERT OR REPLACE INTO evidence SELECT id, ?, ?, ?, ? FROM matches WHERE id = ?",
                ((*e.span, _json(e), e.vector, e.match_id) for e in evidence),
            )

    def clear(self, task: str) -> None:
        """Drop a task's evidence and correction."""
        with self._database.transaction():
            self._database.run("DELETE FROM suggesters WHERE task = ?", [task])
            sql = "DELETE FROM evidence WHERE match IN (SELECT id FROM matches WHERE task = ?)"
            self._database.run(sql, [task])

    def exist(self, task: str) -> bool:
        """Whether any match of the task has been read."""
        return bool(self._reader(task))

    def correction(self, task: str) -> Correction | None:
        """What the task's gold last taught, if anything."""
        value = self._database.value("SELECT learnt FROM suggesters WHERE task = ?", [task])
        return None if value is None else Correction(**json.loads(value))

    def save_correction(self, task: str, correction: Correction | None) -> None:
        """Replace the task's correction, or with None drop it."""
        value = correction and json.dumps(vars(correction))
        with self._database.transaction():
            self._database.run("UPDATE suggesters SET learnt = ? WHERE task = ?", [value, task])

    def _reader(self, task: str) -> str:
        return self._database.value("SELECT reader FROM suggesters WHERE task = ?", [task]) or ""


def _json(evidence: Evidence) -> str:
    return json.dumps(
        {name: getattr(evidence, name) for name in _IN_JSON} | {**evidence.attributes}
    )
