"""An annotator's place in their queue."""

from pronoun_studio.actions.queue_position import QueuePosition as Place  # MOVED

__all__ = ["Place"]
