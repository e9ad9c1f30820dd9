"""What counts as a word or an emoji, as patterns for the `regex` library."""

_PICTURE = r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]"
# Variation selectors and the tags that spell regional flags.
_TRIM = r"[\ufe0e\ufe0f\U000e0020-\U000e007f]*"

EMOJI = rf"{_PICTURE}{_TRIM}(?:\u200d{_PICTURE}{_TRIM})*"
WORD = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*"
TOKEN = rf"(?:{EMOJI})+(?:{WORD})?|{WORD}"
"""A word, or emoji with any ending: 🦊, 🦊s, 🦊self."""
