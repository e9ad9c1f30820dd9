"""Now part of removal.py."""

from pronoun_studio.store.removal import Markers as Markers  # MOVED
