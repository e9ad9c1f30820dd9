"""The task of non-referential “it”: does it stand for a noun phrase, a clause or nothing?"""

from pronoun_studio.domain.it_labels import it_spans
from pronoun_studio.domain.scheme import default_scheme
from pronoun_studio.english.it_patterns import nine_tokens
from pronoun_studio.mining.search import Finder
from pronoun_studio.tasks.it import suggester
from pronoun_studio.tasks.it.verdicts import Why
from pronoun_studio.tasks.task import Explainer, Suggester, Task

EXPLAINER = Explainer(
    "What else fits in its place?",
    "Where “it” refers, other words fit its place too: “make it in advance”, “make them in "
    "advance”. Where it does not, hardly anything else does: “make it in Hollywood”.",
    Why.HEADERS,
    suggester.explain,
)

TASK = Task(
    default_scheme("it"),
    # "it" is on most lines, so a prefilter would skip nothing.
    finders=(
        Finder("it", "A sample of “&it”", lambda _: it_spans, sampled=True, uses_stop_list=False),
    ),
    suggester=Suggester(suggester.read, explainer=EXPLAINER),
    claims=lambda token: token.lower() == "it",
    narrow=nine_tokens,
)
