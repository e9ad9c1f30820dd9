"""How an export reads the project, and what it did."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Self

from pronoun_studio.actions.exchange.options import ExportOptions
from pronoun_studio.actions.exchange.pseudonyms import Pseudonyms
from pronoun_studio.actions.exchange.splits import Splits
from pronoun_studio.actions.gold import Outcome, Standing, standing
from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import find_annotator
from pronoun_studio.actions.reliability import find_round, rounds_to_choose, threads_of
from pronoun_studio.coref.annotation import ChainText
from pronoun_studio.domain.labels import BASES
from pronoun_studio.domain.masking import mask_match, mask_text, text_keys
from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.rounds import UNNAMED
from pronoun_studio.domain.threads import without_slug
from pronoun_studio.english.excerpts import surroundings
from pronoun_studio.formats.conversion_warnings import Losses
from pronoun_studio.formats.interface import Destination, Format
from pronoun_studio.formats.registry import FORMATS
from pronoun_studio.formats.rows import Row
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import Outputs
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project
from pronoun_studio.store.provenance import Given, contributors, given_by_round
from pronoun_studio.store.results import IdMap, IdTable


@dataclass
class ExportResult:
    """The files that an export wrote, and counts of what went in and what was left out."""

    path: Path
    card: Path | None = None
    disputed: int = 0
    unlabelled: int = 0
    by_basis: Counter[str] = field(default_factory=Counter)
    by_split: Counter[str] = field(default_factory=Counter)
    people: Path | None = None
    format: str = "jsonl"
    items: int = 0
    noun: str = "gold item"
    """What `items` counts. Empty for a report."""
    documents: int = 0
    """With chains."""
    deleted: int = 0
    """Items and documents left out because their posts were deleted later."""
    config: Path | None = None
    losses: Losses = field(default_factory=Losses)
    files: list[Path] = field(default_factory=list)
    """Where chains were split, the file of each split. Nothing is then at `path` itself."""
    pseudonyms: dict[str, str] = field(default_factory=dict)
    """The key: each person's pseudonym, by their name. No exported file has it."""

    @property
    def warnings(self) -> list[str]:
        """What the format could not hold."""
        return self.losses.messages

    @property
    def summary(self) -> str:
        """A few sentences that say what was written and what was left out."""
        noun = self.noun if self.items or not self.documents else ""
        parts = [counted(self.items, noun)] if noun else []
        if self.documents or FORMATS[self.format].holds == "chains":
            parts.append(f"the chains of {counted(self.documents, 'document')}")
        files = ", ".join(path.name for path in self.files or [self.path])
        sentences = [f"Exported {' and '.join(parts) or 'a report'} to {files}."]
        if self.disputed or self.unlabelled or noun == "gold item":
            undone = "unlabelled" if self.noun else "unfinished"
            sentences.append(f"Left out: {describe_rest(self.disputed, self.unlabelled, undone)}.")
        if self.deleted:
            sentences.append(f"Left out {self.deleted:,} from posts that were deleted later.")
        if self.config:
            sentences.append(f"Its labelling config is {self.config.name}.")
        if self.people:
            sentences.append(f"The people are in {self.people.name}.")
        if self.pseudonyms:
            key = "; ".join(f"{name} = {own}" for name, own in self.pseudonyms.items())
            sentences.append(f"The key, which is in no exported file: {key}.")
        return " ".join(sentences)

    def as_dict(self) -> dict[str, object]:
        """The JSON that `export --json` prints."""
        paths = {"path": self.path, "card": self.card, "people": self.people, "config": self.config}
        return {
            "format": self.format,
            "items": self.items,
            "documents": self.documents,
            "basis": {basis: self.by_basis[basis] for basis in BASES},
            "splits": dict(self.by_split),
            "disputed": self.disputed,
            "unlabelled": self.unlabelled,
            "deleted": self.deleted,
            "warnings": self.warnings,
            "files": list(map(str, self.files or [self.path])),
            "pseudonyms": self.pseudonyms,
        } | {name: path and str(path) for name, path in paths.items()}


@dataclass
class ExportJob:
    """One export's view of the project: its tasks, its annotators and its masked posts."""

    project: Project
    form: Format
    options: ExportOptions
    result: ExportResult
    out: Destination
    chain_texts: list[ChainText] = field(default_factory=list)
    """Those whose chains have been written."""
    _histories: dict[str, IdMap[tuple[Given, ...]]] = field(default_factory=dict)

    @classmethod
    def for_reading(cls, project: Project, options: ExportOptions) -> Self:
        """The view that an export of gold would have, with nowhere to write."""
        nowhere = Destination(Path(), Outputs(force=False))
        return cls(project, FORMATS["jsonl"], options, ExportResult(Path()), nowhere)

    @property
    def tasks(self) -> Sequence[str]:
        """The task that was asked for, or else all of the project's. Chains belong to none."""
        if self.form.holds == "chains":
            return []
        return [str(self.options.task)] if self.options.task else self.project.setup.tasks()

    @cached_property
    def annotator(self) -> str | None:
        """Whose work was asked for, as the project spells it. For blank items it may be anyone."""
        if not (name := self.options.annotator):
            return None
        if annotator := find_annotator(self.project, name):
            return annotator.name
        if self.options.blank and not self.options.pseudonyms:
            return name
        known = ", ".join(annotator.name for annotator in self.project.setup.annotators()) or "none"
        raise InputError(f"The project has no annotator “{name}”. It has: {known}.")

    @cached_property
    def round(self) -> str | None:
        """The round that was asked for, as the project spells it. The first may have no name."""
        return find_round(self.project, self.options.round) if self.options.round else None

    def round_name(self, folded: str) -> str:
        """A round's name as it is written. It is empty in a project without rounds."""
        return self._round_names.get(folded, "")

    @cached_property
    def _round_names(self) -> dict[str, str]:
        names = rounds_to_choose(self.project)
        return {name.casefold(): self.shown_text(name) or UNNAMED for name in names}

    def history(self, task: str) -> IdMap[tuple[Given, ...]]:
        """The labels and verdicts that each match was given, round by round."""
        if task not in self._histories:
            database, first = self.project.database, self.project.setup.first_round()
            self._histories[task] = given_by_round(database, task, first)
        return self._histories[task]

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """Each task's gold and labels, as if nobody had labelled the posts that stay out."""
        standings = {task: self._standing(task) for task in self.tasks}
        if self.options.include_deleted:
            return standings
        for whole in standings.values():
            self.result.deleted += len(whole.outcomes.where(lambda o: o.deleted and o.is_labelled))
        return {task: whole.without_deleted() for task, whole in standings.items()}

    def _standing(self, task: str) -> Standing:
        """Of a round: its items with the labels given in it, and the gold that they have today."""
        whole = standing(self.project, task)
        if self.round is None:
            return whole
        read, wanted = label_reader(self.project.setup.scheme(task)), self.round.casefold()

        def in_round(outcome: Outcome, history: Sequence[Given]) -> Outcome:
            own = (given for given in history if given.owner and given.round == wanted)
            labels = {given.owner: label for given in own if (label := read(given.value))}
            last = {given.owner: given.round for given in history}
            answers = frozenset(name for name in outcome.answers if last.get(name) == wanted)
            return replace(outcome, labels=labels, answers=answers)

        def is_of_round(history: Sequence[Given]) -> bool:
            # A dispute is often settled in the next round, which does not make it that round's.
            labels = [given for given in history if given.owner] or history
            return any(given.round == wanted for given in labels)

        codes, outcomes = dict[tuple[int, int], int](), dict[int, Outcome]()

        def coded() -> Iterator[tuple[str, int]]:
            for match_id, history in self.history(task).where(is_of_round).items():
                self.out.stop_if_cancelled()
                outcome = whole.outcomes.get(match_id)
                # A check that nobody has met yet is no part of the round in which it was set.
                if outcome and (outcome.labels or not outcome.purpose):
                    # Many matches share each of the two.
                    code = codes.setdefault((id(outcome), id(history)), len(codes))
                    if code not in outcomes:
                        outcomes[code] = in_round(outcome, history)
                    yield match_id, code

        return Standing(IdMap(IdTable.of(coded()), outcomes), unlabelled=0)

    def matches(self, ids: Sequence[str]) -> Iterator[Match]:
        """The matches with those ids. Those of deleted posts are held back, and counted."""
        for match in self.project.corpus.matches(ids):
            self.out.stop_if_cancelled()
            if match.post.deleted and not self.options.include_deleted:
                self.result.deleted += 1
            else:
                yield match

    def by_post(self, ids: Sequence[str], among: Container[str] | None = None) -> Iterator[Match]:
        """As `matches`, but with each post's matches together.

        `among` holds the same ids, if those are not all of the task's.
        """
        early: set[str] = set()
        for match in self.matches(ids):
            if match.id in early:
                early.remove(match.id)
                continue
            others = self.project.corpus.in_post(match.post.id, match.task)
            others = [m for m in others if m.id != match.id and (among is None or m.id in among)]
            early.update(other.id for other in others)
            yield from (match, *others)

    def shown(self, match: Match) -> Match:
        """A match as it is written: masked, unless the options say otherwise."""
        return mask_match(match) if self.options.mask_names else match

    def excerpt(self, match: Match) -> tuple[Match, int | None]:
        """The shown match in its context alone, and where that starts if anything was cut.

        The whole post is masked first, since a part of it may not show a name to be one.
        """
        match = self.shown(match)
        if self.options.context is None:
            return match, None
        whole, span = match.post.text, match.span
        start, end = surroundings(whole, span, self.options.context)
        link = without_slug(match.post.permalink)  # which spells a title
        post = replace(match.post, text=whole[start:end], permalink=link, breaks=None)
        cut = replace(match, post=post, span=Span(span.start - start, span.end - start))
        return cut, None if post.text == whole else start

    def row(self, match: Match) -> Row:
        """The columns of a match and its post, as they are written."""
        shown, start = self.excerpt(match)
        return shown.as_dict() | {"excerpt_start": start, "deleted": match.post.deleted}

    def thread(self, match: Match) -> str:
        """What the intervals of agreement resample a match with."""
        return threads_of(self.project, [match.id])[match.id]

    def shown_text(self, text: str) -> str:
        """Any text but a post's, as it is written."""
        text = mask_text(text) if self.options.mask_names else text
        return self.pseudonyms.in_text(text) if self.pseudonyms else text

    @cached_property
    def pseudonyms(self) -> Pseudonyms | None:
        """The team's, if they were asked for."""
        return Pseudonyms(self.project) if self.options.pseudonyms else None

    def public_name(self, annotator: str) -> str:
        """A name for publishing: its pseudonym, or “Annotator 1” for an address or a handle."""
        if self.pseudonyms:
            return self.pseudonyms.key.get(annotator, annotator)
        return self._aliases.get(annotator, annotator)

    def written_name(self, annotator: str) -> str:
        """The name beside a label. Files for other tools keep addresses, to be imported again."""
        is_kept = self.form.holds == "labels" and not self.pseudonyms
        return annotator if is_kept else self.public_name(annotator)

    @cached_property
    def _aliases(self) -> dict[str, str]:
        names = [annotator.name for annotator in self.project.setup.annotators()]
        worked = sorted(contributors(self.project.database))  # whom idle names must not renumber
        names = list(dict.fromkeys((*worked, *names)))
        hidden = [name for name in names if self.shown_text(name) != name]
        free = (alias for n in count(1) if (alias := f"Annotator {n}") not in names)
        return dict(zip(hidden, free, strict=False))

    @cached_property
    def splits(self) -> Splits:
        """Tells the split of each post."""
        options = self.options
        return Splits(self.project, options.shares, options.seed, self.out.stop_if_cancelled)

    def count_left_out(self) -> None:
        """Note in the result how many items are in dispute, and how many unlabelled."""
        self.result.disputed = sum(len(task.disputed) for task in self.standings.values())
        self.result.unlabelled = sum(task.unlabelled for task in self.standings.values())


def describe_rest(disputed: int, unlabelled: int, undone: str = "unlabelled") -> str:
    """The counts of what is not gold, in words."""
    return f"{counted(disputed, 'open dispute')} and {unlabelled:,} {undone}"


def withheld_texts(project: Project, include_deleted: bool) -> set[str]:
    """The ids of the texts for chains that stay out, as a deleted post or a copy of one."""
    store, corpus = project.gold_chains, project.corpus
    if include_deleted or not (texts := store.texts()):
        return set()
    posts = {post.id: text_keys(post.text) for post in corpus.posts(deleted_only=True)}
    gone = set().union(*posts.values())
    return {
        text.id
        for text in texts
        if text.post_id in posts or (gone and gone & text_keys(store.document(text).text))
    }
