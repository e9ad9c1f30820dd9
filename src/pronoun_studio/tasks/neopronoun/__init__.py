"""The neopronoun task: is a form used as a pronoun, talked about as one, or neither?"""

from pronoun_studio.domain.scheme import default_scheme
from pronoun_studio.mining.search import Finder
from pronoun_studio.tasks.neopronoun import known, reflexives, suggester
from pronoun_studio.tasks.task import UNCERTAIN_ORDER, QueueOrder, Suggester, Task

TASK = Task(
    default_scheme("neopronoun"),
    finders=(
        Finder(
            "reflexives",
            "&Reflexives: any stem with self or selves",
            lambda _: reflexives.reflexive_spans,
            lambda _: [reflexives.BYTE_PATTERN],
            default=True,
        ),
        Finder(
            "known",
            "&Known neopronouns, and declarations such as xe/xem",
            lambda lexicon: known.KnownSets(lexicon).spans,
            lambda lexicon: known.KnownSets(lexicon).byte_patterns(),
            default=True,
        ),
    ),
    suggester=Suggester(
        suggester.read,
        (UNCERTAIN_ORDER, QueueOrder("new", "New pronouns first", suggester.new_first)),
        adjust=suggester.adjust,
    ),
)
