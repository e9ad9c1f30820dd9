"""Brings labels that were made elsewhere into a project, each to its own match or a new one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pronoun_studio.actions.exchange.excerpts_in import restored
from pronoun_studio.actions.exchange.placing import Placer
from pronoun_studio.actions.exchange.pseudonyms import Pseudonyms
from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.projects import add_annotator, clean_name, known_name
from pronoun_studio.actions.schemes import add_task
from pronoun_studio.domain.labels import Label, Step
from pronoun_studio.domain.names import name_key
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.labels.items import BLANK, GOLD, GivenLabel, LabelItem
from pronoun_studio.formats.reading import LabelFile
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.history import SHARED, Change, Field
from pronoun_studio.store.project import Project
from pronoun_studio.store.stored_values import encode_label
from pronoun_studio.tasks import TASKS, task_of_token

REPEATED = Loss("label", "Took the later of two for {} given twice, differently.")
NO_DETAILS = Loss("label", "Left out the attributes of {} for which the scheme has none.")
LEFT_OUT = Loss("label", "Left out {} mapped to nothing.")
REMOVED = Loss("match", "Left out {} in posts that were removed at their authors’ request.")

_IMPORTER = "import"
"""The actor of verdicts that name nobody."""
_NAMES_LISTED = 8


@dataclass(frozen=True)
class ImportOptions:
    """How `import_files` takes what it reads.

    `annotator` makes it that person's work; by default the file says, and unnamed work is gold.
    `task` is that of new matches; by default the file or its labels say. `replace` overwrites what
    differs. `labels` and `annotators` map the file's names to the project's; "" drops a label.
    The files' `format` and `encoding` are recognised unless they are given.
    """

    annotator: str | None = None
    task: str | None = None
    replace: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)
    annotators: Mapping[str, str] = field(default_factory=dict)
    format: str | None = None
    encoding: str | None = None


class UnknownLabelsError(InputError):
    """A file has labels that the scheme lacks."""

    def __init__(self, counts: Counter[str], choices: Mapping[str, list[str]], where: str) -> None:
        self.counts, self.choices = counts, dict(choices)
        """By the name in the file: how often it is used, and what it could become."""
        listed = [f"“{name[:40]}” ({count:,})" for name, count in counts.most_common(_NAMES_LISTED)]
        if len(counts) > _NAMES_LISTED:
            listed.append("others")
        known = dict.fromkeys(name for names in choices.values() for name in names)
        first = next(iter(counts))
        super().__init__(
            f"{where}: the scheme has no {', '.join(listed)}. It has: {', '.join(known)}. Map "
            f"each, as in --map '{first[:40]}={choices[first][0]}', or leave it out with "
            f"--map '{first[:40]}='."
        )


@dataclass
class LabelImport:
    """How many labels an import added, replaced, or found to be there already."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    matches: int = 0
    """New to the project."""
    by_annotator: Counter[str] = field(default_factory=Counter)
    """The file's labels. Gold is under ""."""


def import_labels(
    project: Project, files: Sequence[LabelFile], options: ImportOptions, losses: Losses
) -> LabelImport:
    """Save the files' labels, with an undo step for each annotator. Call it in a transaction."""
    items = [item for file in files for item in file.items]
    named = {options.task} if options.task else {item.task for item in items}
    for task in filter(named.__contains__, TASKS.names()):
        add_task(project, task)
    importer = _Importer(project, options, losses)
    names = _annotator_names(project, items, options)
    for file in files:
        for item in file.items:
            importer.take(restored(project, item, losses), file, names)
    return importer.save()


def _annotator_names(
    project: Project, items: Iterable[LabelItem], options: ImportOptions
) -> dict[str, str]:
    """The project's name for each annotator in the files."""
    places = {given.annotator: item.where for item in items for given in item.given}
    named, chosen = sorted(places.keys() - {GOLD}), options.annotator
    renamed = {name_key(old): new for old, new in options.annotators.items()}
    keys, listed = set(map(name_key, named)), ", ".join(named)
    if strays := renamed.keys() - keys:
        raise InputError(f"The file has no annotator “{min(strays)}”. It has: {listed or 'none'}.")
    if chosen and len(keys) > 1:
        raise InputError(
            f"The file has several annotators: {listed[:300]}. Name none, or rename them with "
            "--map-annotator OLD=NEW."
        )
    names, spellings, pseudonyms = {}, dict[str, str](), Pseudonyms(project)
    for name, where in places.items():
        if name == GOLD and (named or not chosen):
            continue
        try:
            meant = chosen or renamed.get(name_key(name), pseudonyms.owner(name))
            new = known_name(project, clean_name(meant))
        except InputError as error:
            raise InputError(f"{where}: {error} Use --map-annotator OLD=NEW.") from error
        names[name] = spellings.setdefault(name_key(new), new)
    return names


class _Entry(NamedTuple):
    task: str
    given: GivenLabel
    where: str
    file: LabelFile


class _Importer:
    def __init__(self, project: Project, options: ImportOptions, losses: Losses) -> None:
        self._project, self._options, self._losses = project, options, losses
        self._placer = Placer(project, losses)
        self._schemes = {task: project.setup.scheme(task) for task in project.setup.tasks()}
        self._mapped = {_key(old): new.strip() for old, new in options.labels.items()}
        self._entries: dict[tuple[str, str], _Entry] = {}
        """By match and annotator."""
        self._unknown: Counter[str] = Counter()
        self._choices: dict[str, list[str]] = {}
        self._first_unknown = ""

    def take(self, item: LabelItem, file: LabelFile, names: Mapping[str, str]) -> None:
        """Note an item's labels. A repeat is a correction in a tool's log, a slip in a table."""
        if not (item.given or item.span):
            return
        match = self._placer.known(item) or self._placer.place(item, self._task(item))
        task, where = match.task, item.where
        for written in item.given:
            if not (label := self._label(written.label, task, where)):
                continue
            name, first = names.get(written.annotator, GOLD), written.independent
            first = first and self._name(first, "label", task, where)
            old = self._entries.get((match.id, name))
            if old and old.given.label != label:
                if old.file is not file and not self._options.replace:
                    raise InputError(
                        f"{where}: {name or 'the gold'} has “{label}” here, but "
                        f"“{old.given.label}” at {old.where}. If they are two people’s, import "
                        "each with --annotator NAME. To let the later file count, add --replace."
                    )
                if old.file is file and file.format.is_table:
                    raise InputError(
                        f"{where}: {name or 'the gold'} labels “{match.token[:40]}” both "
                        f"“{old.given.label}” and “{label}”. Keep one."
                    )
                self._losses.add(REPEATED, where)
            given = GivenLabel(name, label, first, written.is_derived)
            self._entries[match.id, name] = _Entry(task, given, where, file)

    def save(self) -> LabelImport:
        if self._unknown:
            raise UnknownLabelsError(self._unknown, self._choices, self._first_unknown)
        project, new = self._project, self._placer.new
        admitted = project.corpus.admissible(list(new.values()))
        removed = new.keys() - {match.id for match in admitted}
        self._losses.add(REMOVED, count=len(removed))
        result = LabelImport(matches=project.add_matches(admitted))
        before = {task: standing(project, task) for task in self._schemes}
        work: defaultdict[str, dict[str, _Entry]] = defaultdict(dict)
        for (match_id, name), entry in self._without_doubles().items():
            if match_id in removed:
                continue
            task_before = before[entry.task]
            gold = task_before.gold.get(match_id)
            old = task_before.labels.get(match_id, {}).get(name) if name else gold and gold.label
            result.by_annotator[name] += 1
            if old and _says_no_more(entry.given.label, old):
                result.unchanged += 1
                continue
            if old and not _says_no_more(old, entry.given.label):
                self._require_replace(entry, f"“{old}”")
            if entry.given.is_derived and not (name or old) and match_id in task_before.labels:
                self._require_replace(entry, "in dispute")
            work[name][match_id] = entry
            result.added += not old
            result.replaced += bool(old)
        # Labels that come after a verdict are not independent, so the gold goes last.
        for name in sorted(work, key=lambda name: (name == GOLD, name)):
            self._record(name, work[name])
        return result

    def _without_doubles(self) -> dict[tuple[str, str], _Entry]:
        """An older export may have an occurrence twice, from two versions of its post."""
        heads = self._project.versions.standing_for({match_id for match_id, _ in self._entries})
        entries: dict[tuple[str, str], _Entry] = {}
        for (match_id, name), entry in self._entries.items():
            place = heads.get(match_id, match_id), name
            is_other = entries.get(place, entry).given.label != entry.given.label
            self._losses.add(REPEATED, entry.where, is_other)
            entries[place] = entry
        return entries

    def _require_replace(self, entry: _Entry, old: str) -> None:
        if not self._options.replace:
            whose = f"{entry.given.annotator}’s label" if entry.given.annotator else "the gold"
            raise InputError(
                f"{entry.where}: {whose} is “{entry.given.label}” here, but {old} in the "
                "project. To take the file’s labels, import with --replace."
            )

    def _record(self, name: str, entries: Mapping[str, _Entry]) -> None:
        history = self._project.history
        actor = add_annotator(self._project, name).name if name else _IMPORTER
        kind: Field = "label" if name else "verdict"

        def record(labels: Mapping[str, Label]) -> None:
            changes = []
            for match_id, label in labels.items():
                value = encode_label(self._schemes[entries[match_id].task].to_ids(label))
                changes.append(Change(match_id, kind, actor if name else SHARED, value))
            if changes:
                what = f"Import {counted(len(changes), 'label')}"
                history.record(actor, Step(what, changes[0].match_id, len(changes), kind), changes)

        # A label that followed a discussion comes in as it arose, and so stays out of agreement.
        revised = {
            match_id: each.given.independent
            for match_id, each in entries.items()
            if each.given.independent not in (None, each.given.label.label)
            and not each.given.label.bulk
        }
        record({match_id: Label(first) for match_id, first in revised.items() if first})
        history.reveal(actor, revised)
        record({match_id: entry.given.label for match_id, entry in entries.items()})

    def _task(self, item: LabelItem) -> str:
        if task := self._options.task or (item.task if item.task in self._schemes else None):
            return self._project.setup.scheme(str(task)).task
        if item.task and item.post.id:  # our own export, whose labels may merely sound alike
            raise InputError(
                f"{item.where}: the project has no task “{item.task[:40]}”. Make it with "
                "`task add` or `scheme --load`, or name another with --task."
            )
        names = {_key(self._mapped.get(_key(g.label.label), g.label.label)) for g in item.given}
        knowing = [t for t, s in self._schemes.items() if names & set(map(_key, s.names("label")))]
        if len(knowing) == 1:
            return knowing[0]
        return task_of_token(item.token if item.span else "", list(self._schemes))

    def _label(self, label: Label, task: str, where: str) -> Label | None:
        """In the scheme's own spelling. None for one that is left out or unknown."""
        if not (name := self._name(label.label, "label", task, where)):
            return None
        scheme, values = self._schemes[task], {}
        for attribute, value in label.attributes.items():
            if attribute not in scheme.attributes or not scheme.find("label", name).takes_details:
                self._losses.add(NO_DETAILS, where)
            elif known := self._name(value, attribute, task, where):
                values[attribute] = known
        return replace(label, label=name, attributes=values)

    def _name(self, given: str, aspect: str, task: str, where: str) -> str | None:
        names = self._schemes[task].names(aspect)
        wanted = self._mapped.get(_key(given), given)
        if wanted in names:
            return wanted
        if alike := next((name for name in names if wanted and _key(name) == _key(wanted)), None):
            return alike
        if not wanted:
            self._losses.add(LEFT_OUT, count=bool(given))
        elif wanted != BLANK:
            self._unknown[given] += 1
            self._choices[given] = names
            self._first_unknown = self._first_unknown or where
        return None


def _key(name: str) -> str:
    """NOT_PRONOUN is not-pronoun, but -1 is not 1, nor is use? the same as use."""
    return re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])", "", name_key(name))


def _says_no_more(label: Label, other: Label) -> bool:
    """A format that has no attributes does not contradict the project's."""
    return label.aspects.items() <= other.aspects.items()
