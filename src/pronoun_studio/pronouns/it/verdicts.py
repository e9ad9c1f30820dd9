"""Old names."""

from pronoun_studio.tasks.it.verdicts import Verdicts, Why  # MOVED

__all__ = ["Verdicts", "Why"]
