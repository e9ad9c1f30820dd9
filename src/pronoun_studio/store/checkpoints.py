"""What mining has finished, so that a later run need not read it again."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from pronoun_studio.domain.records import Match
from pronoun_studio.formats.streams import ReadReport
from pronoun_studio.store.database import Database
from pronoun_studio.store.serialization import pack, unpack

_AMONG = "key IN (SELECT value FROM json_each(?))"


class Checkpoints:
    def __init__(self, database: Database) -> None:
        self._database = database

    def places(self, keys: Sequence[str]) -> dict[str, int]:
        """Of those parts that a run has reserved."""
        sql = f"SELECT key, place FROM mined_parts WHERE {_AMONG}"
        return dict(self._database.rows(sql, [json.dumps(keys)]))

    def last_place(self) -> int:
        return int(self._database.value("SELECT max(place) FROM mined_parts") or 0)

    def reserve(self, places: Mapping[str, int], draw: str) -> None:
        self._database.run_many(
            "INSERT OR IGNORE INTO mined_parts VALUES (?, ?, ?, NULL)",
            ((key, draw, place) for key, place in places.items()),
        )

    def finished(self, keys: Sequence[str]) -> dict[str, ReadReport]:
        sql = f"SELECT key, report FROM mined_parts WHERE {_AMONG} AND report NOT NULL"
        return {key: _report(one) for key, one in self._database.rows(sql, [json.dumps(keys)])}

    def finish(self, key: str, draw: str, place: int, report: ReadReport) -> None:
        """In the transaction that saves the last of the part's matches."""
        self._database.run(
            "INSERT OR REPLACE INTO mined_parts VALUES (?, ?, ?, ?)",
            [key, draw, place, json.dumps(asdict(report))],
        )

    def candidates(self, draw: str) -> list[tuple[str, int, Match | None]]:
        """Each one's id, place and match. Of a removed post's, only the first two are kept."""
        rows = self._database.rows("SELECT id, place, match FROM candidates WHERE draw = ?", [draw])
        return [
            (one, place, unpack(Match, packed) if packed else None) for one, place, packed in rows
        ]

    def save_candidates(
        self, draw: str, places: Mapping[str, int], admissible: Sequence[Match]
    ) -> None:
        stored = set(self._database.rows("SELECT id, place FROM candidates WHERE draw = ?", [draw]))
        self._database.run_many(
            "DELETE FROM candidates WHERE draw = ? AND id = ?",
            ((draw, match_id) for match_id, _ in stored - places.items()),
        )
        matches = {match.id: match for match in admissible}
        self._database.run_many(
            "INSERT INTO candidates VALUES (?, ?, ?, ?)",
            (
                (draw, one, place, pack(matches[one]) if one in matches else b"")
                for one, place in places.items() - stored
            ),
        )

    def forget_draws(self, draw: str | None = None) -> None:
        """That sample, or every unfinished one."""
        for table in ("mined_parts", "candidates"):
            self._database.run(
                f"DELETE FROM {table} WHERE draw != '' AND draw = coalesce(?, draw)", [draw]
            )


def _report(stored: str) -> ReadReport:
    fields = json.loads(stored)
    return ReadReport(**fields | {"problems": list(map(tuple, fields["problems"]))})
