"""What the history says of how labels came about: by whom, when, and whether by an import."""

from pronoun_studio.store.database import Database
from pronoun_studio.store.logical_clock import CLOCK_DIGITS, OLDEST
from pronoun_studio.store.setup import Setup

_IMPORT = "import:"


def note_import(database: Database) -> None:
    """Note that the newest step was an import. Its entries' stamps share their random part."""
    stamp = database.value("SELECT max(stamp) FROM entries")
    Setup(database).overwrite(_IMPORT + stamp[CLOCK_DIGITS:], True, OLDEST)
