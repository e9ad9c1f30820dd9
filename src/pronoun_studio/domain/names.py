"""Spellings that a reader cannot tell apart are one name."""

import unicodedata

_OTHER_WIDTH = "[\uff01-\uffee]+"
_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}\p{Cf}\u2800]"
# Joiners and variation selectors shape emoji and some scripts, so they stay after those.
_IDLE_INVISIBLE = (
    rf"(?<![^\p{{Latin}}\s\p{{P}}\d]){_INVISIBLE}+|(?![\u200c\u200d\ufe0f]){_INVISIBLE}"
)


def tidy_name(name: str, invisible: str = _IDLE_INVISIBLE) -> str:
    """A name at ordinary width, with single spaces, and without characters that show nothing."""
    if not name.isascii():
        import regex  # kept off the launch path

        name = regex.sub(_OTHER_WIDTH, lambda run: unicodedata.normalize("NFKC", run[0]), name)
        name = unicodedata.normalize("NFC", regex.sub(invisible, "", name))
    return " ".join(name.split())


def as_seen(name: str) -> str:
    """A form that is equal for names that differ only by invisible characters or width."""
    return tidy_name(name, _INVISIBLE)


def name_key(name: str) -> str:
    """As `as_seen`, in folded case, so that a slip of the shift key makes no second person."""
    return as_seen(name).casefold()
