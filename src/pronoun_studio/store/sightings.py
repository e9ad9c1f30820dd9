"""The reads that decide what a list of matches may show."""

from collections.abc import Sequence
from typing import NamedTuple

from pronoun_studio.store.database import GIVEN, Tables, given


class Remark(NamedTuple):
    """Someone's note on a match, or their flag that it is hostile."""

    match_id: str
    field: str
    owner: str
    value: str


class Sightings(Tables):
    """Reads who has been shown what, and the remarks that go with labels."""

    def seen(self, ids: Sequence[str], viewer: str) -> set[str]:
        """Those of the matches on which `viewer` has been shown other people's work."""
        sql = f"SELECT match FROM revealed WHERE match IN {GIVEN} AND viewer = :viewer"
        return set(self._database.column(sql, given(ids, viewer=viewer)))

    def unseen(self, ids: Sequence[str], viewer: str, *, is_tested: bool) -> list[str]:
        """The others that have work to see. Someone who `is_tested` sees no known answer."""
        sql = f"""
            SELECT DISTINCT match FROM latest AS l WHERE match IN {GIVEN} AND value NOT NULL
            AND +field IN ('label', 'verdict', 'note', 'hostile')
            AND NOT EXISTS (SELECT 1 FROM revealed WHERE match = l.match AND viewer = :viewer)
            AND NOT (:tested AND EXISTS (
                SELECT 1 FROM latest WHERE (match, field) = (l.match, 'purpose')
                AND json_extract(value, '$[0]') != ''
            ))
        """
        return self._database.column(sql, given(ids, viewer=viewer, tested=is_tested))

    def makers_of_tests(self) -> set[str]:
        """Everyone who has made a practice item or a check that is in use, or set its answer."""
        sql = """
            SELECT actor FROM latest AS p CROSS JOIN latest AS l CROSS JOIN entries
            WHERE p.match >= :low AND p.match < :high AND p.field = 'purpose'
            AND json_extract(p.value, '$[0]') != ''
            AND l.match = p.match AND l.field IN ('purpose', 'verdict') AND stamp = l.entry
        """
        return {actor for (actor,) in self._database.paged(sql, {})}

    def remarks(self, ids: Sequence[str]) -> list[Remark]:
        """The notes and flags on these matches."""
        sql = f"""
            SELECT match, field, owner, value FROM latest
            WHERE match IN {GIVEN} AND +field IN ('note', 'hostile') AND value NOT NULL
        """
        return list(map(Remark._make, self._database.rows(sql, given(ids))))
