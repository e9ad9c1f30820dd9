"""Working as a team without a server: packs, merging, rounds, backups and removing posts."""

from pronoun_studio.actions.team.backups import (
    Restored,
    back_up,
    back_up_if_changed,
    count_work,
    list_backups,
    restore_backup,
)
from pronoun_studio.actions.team.changes import Conflict, MergeReport
from pronoun_studio.actions.team.merging import SchemeClashError, merge
from pronoun_studio.actions.team.packs import Pack, write_pack, write_packs
from pronoun_studio.actions.team.removal import (
    Purge,
    Removal,
    backups_to_purge,
    purge_backups,
    remove_post,
)
from pronoun_studio.actions.team.rounds import (
    Guidelines,
    Round,
    compare_rounds,
    current_round,
    has_labels,
    name_first_round,
    plot_rounds,
    start_round,
)
from pronoun_studio.store.backups import Backup
from pronoun_studio.store.merge.name_conflicts import NameClashError

__all__ = [
    "Backup",
    "Conflict",
    "Guidelines",
    "MergeReport",
    "NameClashError",
    "Pack",
    "Purge",
    "Removal",
    "Restored",
    "Round",
    "SchemeClashError",
    "back_up",
    "back_up_if_changed",
    "backups_to_purge",
    "compare_rounds",
    "count_work",
    "current_round",
    "has_labels",
    "list_backups",
    "merge",
    "name_first_round",
    "plot_rounds",
    "purge_backups",
    "remove_post",
    "restore_backup",
    "start_round",
    "write_pack",
    "write_packs",
]
