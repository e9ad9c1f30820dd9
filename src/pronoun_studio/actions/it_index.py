"""Old names."""

from pronoun_studio.actions.it import Indexed, build_it_index  # MOVED

__all__ = ["Indexed", "build_it_index"]
