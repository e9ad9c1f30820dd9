"""Old names."""  # MOVED

from pronoun_studio.domain.records import Match
from pronoun_studio.domain.settings import Settings
from pronoun_studio.tasks import as_shown


def in_nine_tokens(match: Match) -> Match:  # MOVED: tasks.as_shown
    return as_shown(Settings(nine_tokens=True), match)
