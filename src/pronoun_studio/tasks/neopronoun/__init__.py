"""The neopronoun task: is a form used as a pronoun, talked about as one, or neither?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from pronoun_studio.domain.records import Match
from pronoun_studio.domain.scheme import default_scheme
from pronoun_studio.domain.suggestions import Evidence, Suggestion
from pronoun_studio.mining.search import BytePattern, Finder, Lexicon, Search
from pronoun_studio.runtime.progress import OnProgress
from pronoun_studio.tasks.task import UNCERTAIN_ORDER, QueueOrder, Suggester, Task

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine
    from pronoun_studio.pronouns.tagged import Knowledge
    from pronoun_studio.tasks.neopronoun.declarations import Declarations
    from pronoun_studio.tasks.neopronoun.finders import KnownSets


# The finders compile patterns and the suggester loads torch, which a launch should not wait for.
def _reflexives(_: Lexicon) -> Search:
    from pronoun_studio.tasks.neopronoun.reflexives import reflexive_spans

    return reflexive_spans


def _known(lexicon: Lexicon) -> "KnownSets":
    from pronoun_studio.tasks.neopronoun.finders import KnownSets

    return KnownSets(lexicon)


def _declarations(lexicon: Lexicon) -> "Declarations":
    from pronoun_studio.tasks.neopronoun.declarations import Declarations
    from pronoun_studio.tasks.neopronoun.vocabulary import Vocabulary

    return Declarations(Vocabulary(lexicon), with_standard=True)


def _read(
    matches: Sequence[Match], knowledge: "Knowledge", engine: "Engine", on_progress: OnProgress
) -> list[Evidence]:
    from pronoun_studio.tasks.neopronoun.suggester import read

    return list(read(matches, knowledge, engine, on_progress))


def _adjust(suggestion: Suggestion, chances: Mapping[str, float]) -> Suggestion:
    """Add the chance of being a pronoun, and drop the case of a form that is only talked about."""
    is_use = max(chances, key=chances.__getitem__) == "use"
    label = suggestion.label if is_use else suggestion.label.without("case")
    return replace(suggestion, label=label, pronoun=1 - chances.get("not-pronoun", 1))


def _new_first(suggestions: Sequence[Suggestion], types: Mapping[str, str]) -> list[Suggestion]:
    """Sort likely pronouns of no known set first, then known ones, then the rest.

    Among the likely, each type's best match comes before any type's second.
    """
    seen: Counter[str] = Counter()
    keys = {}
    for suggestion in sorted(suggestions, key=lambda s: -s.pronoun):
        seen[token_type := types[suggestion.match_id]] += 1
        group = (suggestion.is_known, seen[token_type])
        if suggestion.pronoun <= 0.5:
            group = (True, len(suggestions) + 1)
        keys[suggestion.match_id] = (group, -suggestion.pronoun)
    return sorted(suggestions, key=lambda s: keys[s.match_id])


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
            encloses=True,
        ),
        Finder(
            "known",
            "&Known neopronouns, and declarations such as xe/xem",
            lambda lexicon: _known(lexicon).spans,
            # The pattern of reflexives also finds the signs of unknown sets.
            lambda lexicon: [_REFLEXIVE, *_known(lexicon).byte_patterns()],
            default=True,
            encloses=True,
            by_comment=True,
        ),
        Finder(
            "declarations",
            "All de&clarations, such as she/they, also in flair",
            lambda lexicon: _declarations(lexicon).spans,
            lambda lexicon: [_REFLEXIVE, *_declarations(lexicon).byte_patterns()],
            encloses=True,
            in_flair=lambda lexicon: partial(_declarations(lexicon).spans, is_flair=True),
        ),
    ),
    suggester=Suggester(
        _read,
        (UNCERTAIN_ORDER, QueueOrder("new", "New pronouns first", _new_first)),
        adjust=_adjust,
    ),
)
