"""Recognises, by their fields, the parts of a Reddit account's data that were never public."""

from collections.abc import Set

from pronoun_studio.runtime.errors import InputError

# Names as `fields.fold` leaves them. The last of the messages' is the API's inbox.
_SIGNS = {
    "private messages": (
        {"permalink", "from", "to", "subject"},
        {"threadid", "from", "to", "subject"},
        {"messageid", "channelurl", "message"},
        {"announcementid", "subject"},
        {"dest", "subject", "wascomment"},
    ),
    "scheduled posts": ({"scheduledpostid"},),
    "an account’s own feeds": ({"displayname", "privacy", "subreddits"},),
}
_OF_DRAFTS = {"title", "body", "kind", "spoiler", "nsfw"}
_OF_PUBLISHED = {"permalink", "url", "author", "score"}


class PrivateInputError(InputError):
    """A file holds what was never public."""


def refuse_private(file_name: str, fields: Set[str]) -> None:
    """Raise `PrivateInputError` if a file's folded field names are those of private data."""
    kinds = [what for what, signs in _SIGNS.items() if any(sign <= fields for sign in signs)]
    if fields >= _OF_DRAFTS and fields.isdisjoint(_OF_PUBLISHED):
        kinds.append("unpublished drafts")
    if kinds:
        raise PrivateInputError(f"{file_name} holds {kinds[0]}, which are never mined.")
