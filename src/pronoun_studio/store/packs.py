"""Filling a pack. It starts as an empty file, so nothing of others' work is ever in its bytes."""

import json
from collections.abc import Collection
from dataclasses import replace

from pronoun_studio.pronouns.people_file import public_view
from pronoun_studio.store.merge import labels
from pronoun_studio.store.project import Project
from pronoun_studio.store.roster import encode_item
from pronoun_studio.store.setup import PACK

_CHOSEN = "(SELECT value FROM json_each(:ids))"


def fill_pack(project: Project, pack: Project, annotator: str, match_ids: Collection[str]) -> None:
    whose = {"ids": json.dumps(list(match_ids)), "name": annotator}
    with pack.transaction():
        for table in ("documents", "guidelines"):
            pack.database.run(f"DELETE FROM {table}")
        for rule, where in (
            (labels.DOCUMENTS, "1"),
            (labels.ROUNDS, "1"),
            (labels.GUIDELINES, "1"),
            (labels.ANNOTATORS, "name = :name"),
            (labels.POSTS, f"id IN (SELECT post FROM matches WHERE id IN {_CHOSEN})"),
            (labels.MATCHES, f"id IN {_CHOSEN}"),
            (
                labels.ENTRIES,
                f"match IN {_CHOSEN} AND (owner = :name OR field IN ('span', 'withdrawn'))",
            ),
            (labels.REVEALED, f"match IN {_CHOSEN} AND viewer = :name"),
        ):
            rule.copy(project, pack, where, **whose)
        pack.markers.add(project.markers.all())
        pack.history.digest()
        pack.history.join_versions(None)
        # Others' work may be what keeps an added match.
        pack.database.run("UPDATE matches SET withdrawn = same_as NOT NULL")
        settled = project.database.rows("SELECT match FROM latest WHERE field = 'verdict'")
        pack.database.run_many(
            "INSERT OR IGNORE INTO revealed SELECT id, ?, NULL FROM matches WHERE id = ?",
            ((annotator, match_id) for (match_id,) in settled),
        )
        _copy_roster(project, pack)
        pack.setup.save(PACK, annotator)
        # The sample has been drawn, and nobody else is here to take a share: all is in the queue.
        pack.setup.save_settings(replace(project.setup.settings(), samples={}))


def _copy_roster(project: Project, pack: Project) -> None:
    """People come without their notes and private pronouns, and the sets without the latter."""
    entries = [entry for person in project.roster.people() for entry in person.entries]
    hidden = {one.pronouns.key for one in entries if one.pronouns and one.privacy}
    hidden -= {one.pronouns.key for one in entries if one.pronouns and not one.privacy}
    private = {encode_item(one) for one in project.roster.sets() if one.key in hidden}
    public = {
        ("person", person.id): encode_item(shown)
        for person in project.roster.people()
        if (shown := public_view(person)) != person
    }
    rows = project.database.rows("SELECT kind, id, value, stamp, whole, past FROM roster")
    pack.database.run_many(
        "INSERT INTO roster VALUES (?, ?, ?, ?, ?, ?)",
        (
            (
                kind,
                key,
                public.get((kind, key), value),
                stamp,
                whole and (kind, key) not in public,
                past,
            )
            for kind, key, value, stamp, whole, past in rows
            if value not in private
        ),
    )
