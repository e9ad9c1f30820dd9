"""The neopronoun task: is a form used as a pronoun, talked about as one, or neither?"""

from typing import TYPE_CHECKING

from pronoun_studio.domain.scheme import default_scheme
from pronoun_studio.mining.search import BytePattern, Finder, Lexicon, Search
from pronoun_studio.tasks.neopronoun import suggester
from pronoun_studio.tasks.task import UNCERTAIN_ORDER, QueueOrder, Suggester, Task

if TYPE_CHECKING:
    from pronoun_studio.tasks.neopronoun.known import KnownSets


# The finders' modules compile patterns, which the window's launch should not wait for.
def _reflexives(_: Lexicon) -> Search:
    from pronoun_studio.tasks.neopronoun.reflexives import reflexive_spans

    return reflexive_spans


def _known(lexicon: Lexicon) -> "KnownSets":
    from pronoun_studio.tasks.neopronoun.known import KnownSets

    return KnownSets(lexicon)


# A stem ends in a letter, a digit, a byte of some other character, or an entity's semicolon.
_REFLEXIVE = BytePattern(r"[a-z0-9;\x80-\xff]sel(?:f|ves)[^a-z0-9]", ends_word=True)

TASK = Task(
    default_scheme("neopronoun"),
    finders=(
        Finder(
            "reflexives",
            "&Reflexives: any stem with self or selves",
            _reflexives,
            lambda _: [_REFLEXIVE],
            default=True,
        ),
        Finder(
            "known",
            "&Known neopronouns, and declarations such as xe/xem",
            lambda lexicon: _known(lexicon).spans,
            # The pattern of reflexives also finds declarations of unknown sets.
            lambda lexicon: [_REFLEXIVE, *_known(lexicon).byte_patterns()],
            default=True,
        ),
    ),
    suggester=Suggester(
        suggester.read,
        (UNCERTAIN_ORDER, QueueOrder("new", "New pronouns first", suggester.new_first)),
        adjust=suggester.adjust,
    ),
)
