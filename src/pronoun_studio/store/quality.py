"""What the history says of how annotators work: their pace, and who labels in this very file."""

from collections import Counter, defaultdict
from statistics import median

from pronoun_studio.store.database import Database
from pronoun_studio.store.independence import IN_PAGE, IS_LIVE, ROUND_KEY

# Tenths of a second keep the counts few. An undo or a redo has no time of its own.
_TIMES = f"""
    SELECT owner, tenths, count(*) FROM (
        SELECT owner, round(10 * sum(seconds)) AS tenths FROM entries
        WHERE {IN_PAGE} AND field = 'label' AND seconds BETWEEN 0 AND 1e6
        AND (:round IS NULL OR {ROUND_KEY} = :round)
        AND {IS_LIVE}
        GROUP BY match, owner
    ) GROUP BY owner, tenths
"""


def median_seconds(
    database: Database, task: str, round_key: str | None, first_round: str
) -> dict[str, float]:
    """Each annotator's median time for a match, over all visits to it, in one round or all."""
    times = defaultdict[str, Counter[float]](Counter)
    parameters = {"task": task, "round": round_key, "first": first_round.casefold()}
    for name, tenths, matches in database.paged(_TIMES, parameters):
        times[name][tenths] += matches
    return {name: median(counts.elements()) / 10 for name, counts in times.items()}


def works_here(database: Database, name: str) -> bool:
    """Whether someone has taken a step in this file, and not only in files that were merged."""
    return bool(database.value("SELECT 1 FROM steps WHERE actor = ? LIMIT 1", [name]))
