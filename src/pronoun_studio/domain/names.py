"""Spellings that a reader cannot tell apart are one name."""

import unicodedata

import regex

_OTHER_WIDTH = regex.compile("[\uff01-\uffee]+")
_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}\p{Cf}\u2800]"
_ANY_INVISIBLE = regex.compile(_INVISIBLE)
# Joiners and variation selectors shape emoji and some scripts, so they stay after those.
_IDLE_INVISIBLE = regex.compile(
    rf"(?<![^\p{{Latin}}\s\p{{P}}\d]){_INVISIBLE}+|(?![\u200c\u200d\ufe0f]){_INVISIBLE}"
)


def tidy_name(name: str) -> str:
    """At ordinary width, with single spaces, and without characters that show nothing."""
    name = _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), name)
    return " ".join(unicodedata.normalize("NFC", _IDLE_INVISIBLE.sub("", name)).split())


def as_seen(name: str) -> str:
    """Equal for names that differ only by invisible characters or width."""
    return name if name.isascii() and name.isalnum() else tidy_name(_ANY_INVISIBLE.sub("", name))


def name_key(name: str) -> str:
    """Letter case is ignored too, so that a slip of the shift key does not make a second person."""
    return as_seen(name).casefold()
