"""What a coreference system is, what it is given, and how a paradigm wraps one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from pronoun_studio.coref.predictions import Resolution
from pronoun_studio.domain.documents import Document, Phrase, Sentences, in_order
from pronoun_studio.pronouns.paradigms import PARADIGMS, Reading
from pronoun_studio.pronouns.tagged import Analysis, Knowledge
from pronoun_studio.runtime.errors import ModelError
from pronoun_studio.runtime.progress import OnProgress

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine


@dataclass(frozen=True)
class Context:
    """What a resolver may use besides its documents."""

    engine: "Engine"
    """It loads the encoder and a head only when asked, and keeps what `engine.part` makes."""
    knowledge: Knowledge
    """The project's pronoun sets, and what the user has stated about people in the text."""
    on_progress: OnProgress
    """Call it now and then in long work. It raises when the user has cancelled."""
    _tagged: dict[tuple[str, Sentences | None], Analysis] = field(default_factory=dict)

    def tag(self, documents: Sequence[Document]) -> list[Analysis]:
        """Find each document's pronouns. All systems of a request share one run of the tagger."""
        if new := [d for d in documents if (d.text, d.sentences) not in self._tagged]:
            for analysis in self.engine.tag(new, self.knowledge, self.on_progress):
                self._tagged[analysis.document.text, analysis.document.sentences] = analysis
        return [replace(self._tagged[d.text, d.sentences], document=d) for d in documents]


Resolver = Callable[[Sequence[Document], Context], Sequence[Resolution]]
"""Finds the chains of each document. The documents are in words, and have no gold chains."""


@dataclass(frozen=True, slots=True)
class System:
    """A coreference system: one row of the table `SYSTEMS`."""

    name: str
    """What `--model` and `--system` call it."""
    title: str
    """What the window and the studies' tables call it."""
    resolve: Resolver
    """It runs where the models run. Import heavy libraries inside it: the window loads the row."""
    about: str = ""
    """One short sentence, shown under its pane of the Chains page."""


def with_paradigm(paradigm: str, resolve: Resolver) -> Resolver:
    """Make a resolver that hands `resolve` each text as the named paradigm reads it.

    The chains that come back are mapped to the words as they were written.
    """
    read = PARADIGMS[paradigm].read

    def resolve_as_read(documents: Sequence[Document], context: Context) -> list[Resolution]:
        readings = [read(tagged, context.knowledge) for tagged in context.tag(documents)]
        as_read = [
            Document.from_sentences(document.key, reading.sentences)
            for document, reading in zip(documents, readings, strict=True)
        ]
        return list(map(Reading.restore, readings, run_checked(resolve, as_read, context)))

    return resolve_as_read


def run_checked(
    resolve: Resolver, documents: Sequence[Document], context: Context
) -> list[Resolution]:
    """Run a resolver, refuse answers that do not fit the documents, and put chains in order."""
    answers = list(resolve(documents, context))
    if len(answers) != len(documents) or not all(isinstance(a, Resolution) for a in answers):
        raise ModelError("A coreference system must return one Resolution for each document.")
    resolutions = []
    for document, answer in zip(documents, answers, strict=True):
        chains = in_order([Phrase(*mention) for mention in chain] for chain in answer.chains)
        if not all(0 <= first <= last < len(document.words) for c in chains for first, last in c):
            raise ModelError(
                f"The coreference system gave a mention outside the words of “{document.key[:60]}”."
            )
        links = answer.links or Resolution.of_chains(chains).links
        resolutions.append(replace(answer, chains=chains, links=links))
    return resolutions
