"""The task of “they”: does it stand for one particular person, for several, or for anyone?"""

import re

from pronoun_studio.domain.scheme import default_scheme
from pronoun_studio.mining.byte_patterns import as_word
from pronoun_studio.mining.search import BytePattern, Finder
from pronoun_studio.tasks.task import Task

_FORMS = ("they", "them", "their", "theirs", "themself", "themselves")
_FORM = re.compile(rf"(?i)(?<![^\W_])(?:{'|'.join(_FORMS)})(?![^\W_])")


def they_spans(text: str) -> list[tuple[int, int]]:
    """Where a form of “they” stands as a word. Of “they’re” it is the first part."""
    return [form.span() for form in _FORM.finditer(text)]


TASK = Task(
    default_scheme("they"),
    finders=(
        Finder(
            "they",
            "A sample of “the&y”",
            lambda _: they_spans,
            lambda _: [BytePattern(as_word(_FORMS))],
            sampled=True,
            uses_stop_list=False,
        ),
    ),
    # The reflexives are the neopronoun task's too, which has the older claim.
    claims=lambda token: token.lower() in ("they", "them", "their", "theirs"),
)
