"""What a merge changes, found by looking at the project before and after."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

from pronoun_studio.actions.labelling import quoted
from pronoun_studio.pronouns.people import Person
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.store.history import Place
from pronoun_studio.store.independence import Independence
from pronoun_studio.store.merge.diff import Diff
from pronoun_studio.store.merge.projects import Rivals
from pronoun_studio.store.project import Project

_COUNTED_AS: dict[str, str] = {
    "label": "labels",
    "note": "notes",
    "skipped": "skips",
    "hostile": "flags",
    "verdict": "verdicts",
    "purpose": "known_answers",
    "span": "spans",
}
_wording = attrgetter("title", "question", "choices")
_NOUNS = {
    "labels": ("label",),
    "notes": ("note",),
    "skips": ("skip",),
    "flags": ("hostile flag",),
    "verdicts": ("verdict",),
    "known_answers": ("known answer",),
    "spans": ("fixed span",),
    "chains": ("text’s chains", "texts’ chains"),
    "matches": ("new match",),
    "posts": ("new post",),
    "documents": ("new text for chains", "new texts for chains"),
    "people": ("person", "people"),
    "sets": ("pronoun set",),
    "annotators": ("new annotator",),
    "withdrawn_matches": ("undone added match",),
    "removed_posts": (
        "post erased at its author’s request",
        "posts erased at their authors’ request",
    ),
}


@dataclass(frozen=True, slots=True)
class Conflict:
    """Something that two files changed, each unaware of the other."""

    what: str
    outcome: str
    match_id: str | None = None

    def __str__(self) -> str:
        return f"{self.what}: {self.outcome}."


@dataclass(frozen=True)
class MergeReport:
    """What a merge changed, or in a dry run what it would change."""

    files: Sequence[str]
    counts: Mapping[str, int]
    """How many labels, notes, matches and so on are new or different."""
    by_annotator: Mapping[str, Mapping[str, int]]
    notices: Sequence[str]
    """Other changes, in words."""
    conflicts: Sequence[Conflict]
    warnings: Sequence[str]
    changed: bool
    parted: Mapping[str, str] = field(default_factory=dict)
    """Names that were worked under in two copies side by side, each with the second file.
    They are taken for one person, unless `namesakes` gives the second a new name."""
    dry_run: bool = False
    backup: Path | None = None
    to_purge: Sequence[Path] = ()
    """Backups that may hold a post which this merge erased."""

    @property
    def summary(self) -> str:
        """The outcome in one sentence."""
        files = self.files[0] if len(self.files) == 1 else counted(len(self.files), "file")
        if not self.changed:
            return f"Nothing to merge: the project already has everything in {files}."
        what = describe_counts(self.counts) or "no new labels"
        return f"Merging {files} will bring {what}." if self.dry_run else f"Merged {files}: {what}."

    @property
    def conflicts_title(self) -> str:
        """A heading for the list of conflicts."""
        return f"{counted(len(self.conflicts), 'thing')} changed differently in two files:"

    def doubt(self, name: str) -> str:
        """Why a name in `parted` may stand for two people."""
        return f"“{name}” has worked in {self.parted[name]} and, meanwhile, in another copy."

    def as_dict(self) -> dict[str, object]:
        """As `merge --json` prints it."""
        facts, backup = asdict(self), self.backup and str(self.backup)
        paths = {"backup": backup, "to_purge": list(map(str, self.to_purge))}
        return {**facts.pop("counts"), **facts, **paths}


def describe_counts(counts: Mapping[str, int]) -> str:
    """A report's counts in words, such as “2 labels, 1 note”."""
    return ", ".join(counted(counts[key], *noun) for key, noun in _NOUNS.items() if counts.get(key))


class Overview:
    """What a user could see in a project, apart from its matches and the work on them."""

    def __init__(self, project: Project) -> None:
        setup, history = project.setup, project.history
        self.shown = history.labels_that_lost_independence()
        self.late = Independence(project.database).late_changes()
        texts = project.gold_chains.texts()
        self.documents = {text.id for text in texts}
        self.chains = {(t.id, owner): done for t in texts for owner, done in t.progress.items()}
        self.people = {person.id: person for person in project.roster.people()}
        self.sets = {pronouns.key: pronouns for pronouns in project.roster.sets()}
        self.annotators = {annotator.name: annotator for annotator in setup.annotators()}
        self.schemes = {task: setup.scheme(task) for task in setup.tasks()}
        self.settings, self.round, self.owner = setup.settings(), setup.round(), setup.pack_owner()
        self.doubles = project.versions.count_doubles()
        self.deleted = project.corpus.count_deleted_posts()

    def compare(
        self, new: Self, diff: Diff, files: list[str], conflicts: list[Conflict]
    ) -> MergeReport:
        """Report how a later overview differs. `diff` counts the matches and the work on them."""
        wrote_rows = diff.wrote_rows()
        corpus_counts, fields = diff.finish()
        work: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for owner, kind, count in fields:
            if kind in _COUNTED_AS:
                work[owner][_COUNTED_AS[kind]] += count
        for document, owner in _differing(self.chains, new.chains):
            if document in new.documents:
                work[owner]["chains"] += 1
        counts = dict.fromkeys(_NOUNS, 0) | sum(work.values(), Counter[str]()) | corpus_counts
        counts |= {
            "documents": len(new.documents - self.documents),
            "people": len(_differing(self.people, new.people)),
            "sets": len(_differing(self.sets, new.sets)),
            "annotators": len(new.annotators.keys() - self.annotators.keys()),
        }
        by_annotator = {name: dict(work[name]) for name in sorted(work) if name}
        notices = list(self._notices(new))
        changed = wrote_rows or any(counts.values()) or bool(notices)
        warnings = list(self._warnings(new))
        return MergeReport(files, counts, by_annotator, notices, conflicts, warnings, changed)

    def _notices(self, new: Self) -> Iterator[str]:
        for task, scheme in new.schemes.items():
            old = self.schemes.get(task, scheme)
            if task not in self.schemes:
                yield f"The project gains the task “{scheme.title}”."
            if old.guidelines != scheme.guidelines:
                yield f"Newer guidelines for “{scheme.title}” take effect."
            if _wording(old) != _wording(scheme):
                yield f"Newer keys or descriptions for “{scheme.title}” take effect."
        if self.settings != new.settings:
            changed = _differing(asdict(self.settings), asdict(new.settings))
            yield f"Newer settings take effect: {', '.join(sorted(changed)).replace('_', ' ')}."
        if self.round != new.round:
            yield f"The current round becomes “{new.round}”."
        for name, old_annotator in self.annotators.items():
            if name not in new.annotators:
                yield f"{name} takes the name that an earlier merge gave them."
            elif old_annotator.active != new.annotators[name].active:
                yield f"{name} {'no longer has' if old_annotator.active else 'has'} a share."
        if gone := [person.name for key, person in self.people.items() if key not in new.people]:
            yield f"Taken from the people: {', '.join(gone)}."
        if dropped := len(self.documents - new.documents):
            yield f"Taken from the texts for chains: {dropped:,}."
        if (doubles := new.doubles - self.doubles) > 0:
            yield f"Found twice, and joined with their labels: {counted(doubles, 'match')}."
        if (deleted := new.deleted - self.deleted) > 0:
            yield f"Deleted, and so kept out of exports: {counted(deleted, 'more post')}."
        for name, count in sorted((new.late - self.late).items()):
            yield (
                f"{name} changed {counted(count, 'label')} of an ended round or a settled item. "
                "That can change gold, but not agreement."
            )
        if self.owner and not new.owner:
            yield f"{self.owner}’s pack becomes a whole project."

    def _warnings(self, new: Self) -> Iterator[str]:
        for name, count in sorted((new.shown - self.shown).items()):
            yield (
                f"Left out of agreement: {counted(count, 'label')} by {name}, who was shown "
                "other people’s labels of those matches in another file."
            )
        old, now = (Counter(person.name for person in s.people.values()) for s in (self, new))
        if twice := sorted(name for name in now if now[name] > max(old[name], 1)):
            yield f"Added in several files, and now listed more than once: {', '.join(twice)}."


class Conflicts:
    """The conflicts of a merge, gathered file by file and put in words once it is done."""

    def __init__(self, project: Project, others: Sequence[Project]) -> None:
        self._project, self._files = project, others
        self._fields: set[Place] = set()
        self._others: dict[Conflict, None] = {}

    def add(self, rivals: Rivals) -> None:
        """Note the rival changes that taking in one file has met."""
        self._fields.update(rivals.fields)
        for scheme in rivals.guidelines:
            what = f"The guidelines for “{scheme.title}”"
            self._others[Conflict(what, "one revision counts, so check them")] = None
        for item in rivals.roster:
            what = item.name if isinstance(item, Person) else f"The set {item.short}"
            self._others[Conflict(what, "one change counts, so check the Pronouns page")] = None
        for key, owner in rivals.chains:
            what = f"{_whose(owner)} chains of “{one_line(key)[:40]}”"
            self._others[Conflict(what, "the longer line of edits counts")] = None

    def listed(self) -> list[Conflict]:
        """Every conflict. No label is named, since the reader may have yet to give their own."""
        return [
            Conflict(
                f"{_whose(owner)} {_NOUNS[_COUNTED_AS[kind]][0]} of {quoted(match)}",
                f"the one in {self._source((match_id, kind, owner)).name} counts",
                match_id,
            )
            for match_id, kind, owner in sorted(self._fields)
            for match in self._project.corpus.matches([match_id])
        ] + list(self._others)

    def _source(self, place: Place) -> Project:
        stamp = self._project.history.standing(place)
        return next((file for file in self._files if file.history.has(stamp)), self._project)


def _whose(owner: str) -> str:
    return f"{owner}’s" if owner else "The"


def _differing(old: Mapping[Any, Any], new: Mapping[Any, Any]) -> list[Any]:
    return [key for key in old.keys() | new.keys() if old.get(key) != new.get(key)]
