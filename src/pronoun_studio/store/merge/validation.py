"""A close look at a file that is about to enter a project, so that its damage does not spread."""

import json
import zlib
from typing import get_args

from pronoun_studio.domain.deletions import decompress
from pronoun_studio.domain.records import TASKS
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.history import Field, decode_label
from pronoun_studio.store.logical_clock import PATTERN
from pronoun_studio.store.project import Project

_ONE_OF = "(SELECT value FROM json_each(:{}))".format
_FAULTS = (
    "SELECT 1 FROM pragma_integrity_check WHERE integrity_check != 'ok'",
    "SELECT 1 FROM pragma_foreign_key_check",
    "SELECT 1 FROM posts WHERE (typeof(text), typeof(source_id)) != ('text', 'text') "
    "OR kind NOT IN ('', 't1', 't3', 'row') OR typeof(subreddit) NOT IN ('text', 'null') "
    "OR typeof(reddit_id) NOT IN ('text', 'null')",
    f"""
    SELECT 1 FROM matches JOIN posts ON posts.id = post
    WHERE task NOT IN {_ONE_OF("tasks")} OR start < 0 OR end > length(text)
    """,
    f"SELECT 1 FROM entries WHERE field NOT IN {_ONE_OF('fields')} OR stamp NOT GLOB :stamp",
    "SELECT 1 FROM entries WHERE owner != '' AND owner NOT IN (SELECT name FROM annotators)",
    "SELECT 1 FROM documents WHERE NOT json_valid(value)",
    *(
        f"SELECT 1 FROM {table} WHERE stamp NOT IN ('', '0') AND stamp NOT GLOB :stamp"
        for table in ("documents", "rounds", "guidelines", "annotators", "roster")
    ),
)
_SPANS = """
    SELECT value, previous, length(text) FROM entries JOIN matches ON matches.id = match
    JOIN posts ON posts.id = post WHERE field = 'span'
"""


def require_sound(project: Project) -> None:
    """Opening a file checks only its pages. This also reads what they hold."""
    known = {"tasks": json.dumps(TASKS), "fields": json.dumps(get_args(Field)), "stamp": PATTERN}
    try:
        if any(project.database.value(f"{sql} LIMIT 1", known) for sql in _FAULTS):
            raise project.database.damaged()
        _decode_all(project)
    except (InputError, ValueError, TypeError, LookupError, AttributeError, zlib.error) as error:
        raise project.database.damaged() from error


def _decode_all(project: Project) -> None:
    database = project.database
    project.setup.settings()
    for task in TASKS:
        project.setup.scheme(task)
    project.roster.people()
    project.roster.sets()
    sql = (
        "SELECT DISTINCT value FROM entries WHERE field IN ('label', 'verdict') AND value NOT NULL"
    )
    for (value,) in database.rows(sql):
        decode_label(value)
    for *spans, length in database.rows(_SPANS):
        if not all(0 <= start < end <= length for start, end in map(json.loads, spans)):
            raise database.damaged()
    for (packed,) in database.stream("SELECT identities FROM tombstones"):
        if any(identity.count(" ") != 3 for identity in decompress(packed)):
            raise database.damaged()
    for table in ("chain_documents", "chain_entries"):
        for (packed,) in database.stream(f"SELECT value FROM {table} WHERE value NOT NULL"):
            zlib.decompress(packed)  # it carries a checksum
