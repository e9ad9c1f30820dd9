"""What a viewer may be shown of the work on a match, and the record that they were."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from pronoun_studio.actions.gold import Outcome
from pronoun_studio.actions.projects import find_annotator, known_name
from pronoun_studio.domain.labels import PRACTICE
from pronoun_studio.metrics.consensus import decide
from pronoun_studio.store.database import in_pages
from pronoun_studio.store.project import Project
from pronoun_studio.store.quality import works_here
from pronoun_studio.store.sightings import Sightings

UNTOUCHED = Outcome({}, None, hostile=False, deleted=False)
_IDS_AT_ONCE = 20_000


class Doubt(NamedTuple):
    """What the model makes of a match that one annotator has labelled."""

    probability: float
    """Of that annotator's label."""
    suggestion: str
    confidence: float


@dataclass(frozen=True)
class Sight:
    """Whose work a list shows."""

    viewer: str = ""
    is_tested: bool = True
    """Whether hidden checks, and practice items not yet answered, must pass for other matches."""
    annotator: str = ""
    """Whose label a line has, in place of the gold one."""
    is_narrow: bool = False
    """Whether that annotator's work is all that shows."""
    doubts: Mapping[str, Doubt] = field(default_factory=dict)

    @classmethod
    def of(cls, project: Project, viewer: str) -> Self:
        """For a viewer, who is tested if they have a share of the queue or are not named."""
        annotator = find_annotator(project, viewer)
        name = viewer and known_name(project, viewer)
        return cls(name, annotator.active if annotator else not name)

    @classmethod
    def of_reviewer(cls, project: Project, viewer: str) -> Self:
        """As `of`, but nothing is hidden from the maker of every test.

        Nor is it from no viewer, unless annotators work in this very file, and so may be looking.
        """
        sight, database = cls.of(project, viewer), project.database
        if not viewer:
            team = (member.name for member in project.setup.annotators() if member.active)
            return cls(is_tested=any(works_here(database, name) for name in team))
        is_maker = sight.is_tested and Sightings(database).makers_of_tests() == {sight.viewer}
        return cls(sight.viewer, is_tested=False) if is_maker else sight

    def is_alone(self, project: Project) -> bool:
        """Whether the viewer, who in a pack is by default its owner, is the only annotator."""
        names = [annotator.name for annotator in project.setup.annotators()]
        return names == [self.viewer or project.setup.pack_owner()]

    def shows(self, outcome: Outcome, owner: str | None = None) -> bool:
        """Whether one owner's work on a match may be shown, or with None everyone's."""
        if self.is_narrow:
            return owner == self.annotator
        is_answered = outcome.purpose == PRACTICE and self.viewer in outcome.answers
        return not (self.is_tested and outcome.purpose) or is_answered or owner == self.viewer

    def masked(self, outcome: Outcome) -> Outcome:
        """The outcome as if the work that may not be shown had never been done."""
        if self.shows(outcome):
            return outcome
        own = {name: label for name, label in outcome.labels.items() if self.shows(outcome, name)}
        return Outcome(own, decide(own.values(), None), hostile=False, deleted=outcome.deleted)

    def record(self, project: Project, match_ids: Iterable[str]) -> None:
        """Record that the work on these matches is being shown. Others can save meanwhile."""
        if project.read_only or self.is_narrow or (self.is_alone(project) and not self.doubts):
            return
        sightings = Sightings(project.database)
        for page in pages(match_ids):
            if not self.viewer:
                project.history.seal(page)
            elif unseen := sightings.unseen(page, self.viewer, is_tested=self.is_tested):
                project.history.reveal(self.viewer, unseen)


def pages(match_ids: Iterable[str]) -> Iterator[list[str]]:
    """Any number of ids, as many at a time as one statement should take."""
    return in_pages(match_ids, _IDS_AT_ONCE)
