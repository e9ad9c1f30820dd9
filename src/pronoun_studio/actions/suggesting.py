"""Old names."""

from pronoun_studio.actions.suggestions import Updated, update_suggestions  # MOVED

__all__ = ["Updated", "update_suggestions"]
