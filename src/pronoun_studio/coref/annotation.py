"""Whose chains a document has, and how far they are. The records' field names are file format."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from pronoun_studio.coref.markup import Markup
from pronoun_studio.domain.documents import Document, Phrase

GOLD = ""
"""The owner of imported and adjudicated chains, of which a document has one set for the team."""
SCRATCH, IMPORTED, ADJUDICATED = "scratch", "import", "adjudication"
"""The origins of an annotation that did not start from a prediction."""

Status = Literal[
    "imported", "adjudicated", "unanimous", "single", "disputed", "adjudicating", "open"
]


def origin_title(origin: str) -> str:
    """How an annotation began, in words: "imported", "from scratch", "from delex"."""
    return "imported" if origin == IMPORTED else f"from {origin}"


@dataclass(frozen=True, slots=True)
class Contender:
    """One annotator's markup in an adjudication, with the decisions so far applied to it."""

    name: str
    marking: Markup


@dataclass(frozen=True, slots=True)
class Annotation:
    """The work of one owner, an annotator or `GOLD`, on one document."""

    marking: Markup = field(default_factory=Markup)
    origin: str = SCRATCH
    """`SCRATCH`, `IMPORTED`, `ADJUDICATED`, or the system whose prediction it started from."""
    finished: bool = False
    contenders: tuple[Contender, ...] = ()
    """While an adjudication is under way."""

    def over(self, document: Document) -> Document:
        """The document with these chains. Imported ones keep the order of their file."""
        marked = self.marking.over(document)
        if self.origin != IMPORTED:
            return marked
        numbered = sorted(self.marking.entities, key=lambda entity: entity.number)
        return replace(marked, chains=tuple(entity.mentions for entity in numbered))


@dataclass(frozen=True, slots=True)
class AnnotationState:
    """What can be said of an annotation without reading its chains."""

    origin: str
    finished: bool
    digest: str


@dataclass(frozen=True, slots=True)
class ChainText:
    """A document of a project, and how far everyone is with it."""

    id: str
    key: str
    """Its title. Where two documents share one, each has the start of its id added."""
    words: int
    post_id: str | None
    progress: Mapping[str, AnnotationState]
    """By owner."""

    @property
    def finished_by(self) -> list[str]:
        """The annotators who have finished it, by name."""
        return sorted(name for name, state in self.progress.items() if name and state.finished)

    @property
    def status(self) -> Status:
        """How far the document is on its way to gold."""
        if gold := self.progress.get(GOLD):
            if not gold.finished:
                return "adjudicating"
            return "imported" if gold.origin == IMPORTED else "adjudicated"
        digests = [self.progress[name].digest for name in self.finished_by]
        if len(set(digests)) > 1:
            return "disputed"
        return "unanimous" if len(digests) > 1 else "single" if digests else "open"

    @property
    def has_disputes(self) -> bool:
        """Whether there is something left to adjudicate."""
        return self.status in ("disputed", "adjudicating")

    @property
    def gold_owner(self) -> str | None:
        """Whose annotation holds the gold chains. None where there are none yet."""
        if self.status == "open" or self.has_disputes:
            return None
        return GOLD if GOLD in self.progress else self.finished_by[0]

    def needs(self, annotator: str) -> bool:
        """Whether the annotator has yet to finish it. Imported or adjudicated ones need nobody."""
        return annotator not in self.finished_by and GOLD not in self.progress

    def as_dict(self) -> dict[str, object]:
        """The document's line in `chains list --json`."""
        return {
            "doc_key": self.key,
            "id": self.id,
            "words": self.words,
            "post_id": self.post_id,
            "status": self.status,
            "gold": self.gold_owner is not None,
            "annotators": {
                name: {"finished": state.finished, "started_from": state.origin}
                for name, state in sorted(self.progress.items())
                if name
            },
        }


@dataclass(frozen=True, slots=True)
class ChainStep:
    """One edit of a document's chains, which one undo takes back."""

    description: str
    annotation: Annotation | None
    """As the step left it. None where an undo went back to before the first edit."""
    phrase: Phrase | None = None
    """The place in the text that it was about."""

    @property
    def is_finished(self) -> bool:
        """Whether it left the work finished."""
        return bool(self.annotation and self.annotation.finished)
