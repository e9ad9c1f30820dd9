"""What an export is asked for, what it did, and how it reads the project."""

import math
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, count
from pathlib import Path
from typing import Literal

from pronoun_studio.actions.gold import Standing, standing
from pronoun_studio.actions.projects import find_annotator
from pronoun_studio.domain.disjoint_sets import Groups
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.ids import draw
from pronoun_studio.domain.labels import BASES
from pronoun_studio.domain.masking import mask_match, mask_text, text_keys
from pronoun_studio.domain.names import name_key
from pronoun_studio.domain.records import Match
from pronoun_studio.formats.conversion_warnings import Losses
from pronoun_studio.formats.interface import Destination, Format
from pronoun_studio.formats.registry import FORMATS, writable
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project

_ONLY_FOR_SOME = {
    "task": "one task",
    "splits": "splits",
    "annotator": "one annotator’s work",
    "annotator_labels": "each annotator’s labels",
    "blank": "blank items",
    "ids_only": "ids only",
}


@dataclass(frozen=True, slots=True)
class ExportOptions:
    """What `export` writes. A format refuses an option that it would have to ignore.

    `format` is by default the file's extension, and `task` every task. `annotator` takes that
    person's work in place of the gold, `annotator_labels` adds everyone's labels, and `blank` gives
    every match without any. `splits` are the sizes of train and test, or of train, dev and test,
    such as (80, 10, 10), and `seed` draws them. `mask_names` masks user names and addresses,
    `ids_only` leaves the text out, and `include_deleted` keeps posts that were deleted later.
    `card` and `people` write NAME.card.md and NAME.people.json too. `context` cuts each text down
    to the match's "sentence", or to that many words on each side. `pseudonyms` renames annotators,
    and `round` keeps what was labelled in the round of that name. `provenance` adds each row's
    round, whether a suggestion was on screen, and each label's share of the votes.
    """

    format: str | None = None
    task: str | None = None
    annotator_labels: bool = False
    splits: tuple[float, ...] = ()
    seed: int = 1
    mask_names: bool = True
    card: bool = True
    people: bool = False
    annotator: str | None = None
    blank: bool = False
    ids_only: bool = False
    include_deleted: bool = False
    context: int | Literal["sentence"] | None = None
    pseudonyms: bool = False
    provenance: bool = False
    round: str | None = None

    def __post_init__(self) -> None:
        sizes = self.splits
        usable = all(math.isfinite(size) and size >= 0 for size in sizes) and any(sizes)
        if sizes and not (len(sizes) in (2, 3) and usable):
            raise InputError("Give the sizes of train, dev and test, such as 80,10,10.")

    @property
    def shares(self) -> dict[str, float]:
        """Each split's share of the items, from 0 to 1, by its name."""
        names = ("train", "dev", "test") if len(self.splits) == 3 else ("train", "test")
        return {n: size / sum(self.splits) for n, size in zip(names, self.splits, strict=False)}

    def check(self, form: Format) -> None:
        """Raise `InputError` for an option that the format would only ignore."""
        for option, what in _ONLY_FOR_SOME.items():
            if getattr(self, option) and option not in form.options:
                able = ", ".join(other.name for other in writable() if option in other.options)
                raise InputError(
                    f"The {form.name} format has no option for {what}. These have: {able}."
                )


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
        sentences = [f"Exported {' and '.join(parts) or 'a report'} to {self.path.name}."]
        if self.disputed or self.unlabelled or noun == "gold item":
            undone = "unlabelled" if self.noun else "unfinished"
            sentences.append(f"Left out: {describe_rest(self.disputed, self.unlabelled, undone)}.")
        if self.deleted:
            sentences.append(f"Left out {self.deleted:,} from posts that were deleted later.")
        if self.config:
            sentences.append(f"Its labelling config is {self.config.name}.")
        if self.people:
            sentences.append(f"The people are in {self.people.name}.")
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
        } | {name: path and str(path) for name, path in paths.items()}


@dataclass
class ExportJob:
    """One export's view of the project: its tasks, its annotators and its masked posts."""

    project: Project
    form: Format
    options: ExportOptions
    result: ExportResult
    out: Destination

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
        if self.options.blank:
            return name
        known = ", ".join(annotator.name for annotator in self.project.setup.annotators()) or "none"
        raise InputError(f"The project has no annotator “{name}”. It has: {known}.")

    @cached_property
    def round(self) -> str | None:
        """The round that was asked for, as the project spells it."""
        if (name := self.options.round) is None:
            return None
        setup = self.project.setup
        known = list(dict.fromkeys(filter(None, (setup.first_round(), *setup.rounds()))))
        for spelling in known:
            if name_key(spelling) == name_key(name):
                return spelling
        raise InputError(
            f"The project has no round “{name}”. It has: {', '.join(known) or 'none'}."
        )

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """Each task's gold and labels, as if nobody had labelled the posts that stay out."""
        standings = {task: standing(self.project, task) for task in self.tasks}
        if self.options.include_deleted:
            return standings
        for whole in standings.values():
            self.result.deleted += len(whole.outcomes.where(lambda o: o.deleted and o.is_labelled))
        return {task: whole.without_deleted() for task, whole in standings.items()}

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

    def shown_text(self, text: str) -> str:
        """Any other text as it is written."""
        return mask_text(text) if self.options.mask_names else text

    def public_name(self, annotator: str) -> str:
        """An annotator's name for publishing: an address or a handle becomes “Annotator 1”."""
        return self._aliases.get(annotator, annotator)

    def credits(self) -> str:
        """Every annotator's public name, with a mark on those who are simulated."""
        return ", ".join(
            self.public_name(annotator.name) + (" (simulated)" if annotator.simulated else "")
            for annotator in self.project.setup.annotators()
        )

    @cached_property
    def _aliases(self) -> dict[str, str]:
        names = [annotator.name for annotator in self.project.setup.annotators()]
        hidden = [name for name in names if self.shown_text(name) != name]
        free = (alias for n in count(1) if (alias := f"Annotator {n}") not in names)
        return dict(zip(hidden, free, strict=False))

    def split_of(self, text: str, thread_id: str | None = None) -> str:
        """A post's split. It is drawn from its thread or masked text, so later exports agree."""
        shares = {name: share for name, share in self.options.shares.items() if share}
        point = self._ties.find(self._draw_thread(thread_id) if thread_id else self._draw(text))
        bounds = zip(shares, accumulate(shares.values()), strict=True)
        return next((name for name, bound in bounds if point < bound), list(shares)[-1])

    def splits_of(self, documents: Sequence[Document]) -> Iterator[str]:
        """Each document's split. One that is a post goes with it, however it was respaced."""
        wanted = {key for document in documents for key in text_keys(document.text)}
        posts: dict[str, str] = {}
        for post in self.project.corpus.posts() if wanted else ():
            for key in text_keys(post.text) & wanted:
                posts.setdefault(key, post.text)
        for document in documents:
            texts = (posts[key] for key in sorted(text_keys(document.text)) if key in posts)
            yield self.split_of(next(texts, document.text))

    @cached_property
    def _ties(self) -> Groups[float]:
        """Joins the draws of threads, versions and copies to that of the one mined first."""
        posts = []
        for position, family, thread_id, text in self.project.versions.ties():
            self.out.stop_if_cancelled()
            draws = [self._draw_thread(thread_id)] if thread_id else []
            posts.append((position or math.inf, [*draws, self._draw(text)], family or ""))
        groups, firsts, ages = Groups[float](), dict[str, float](), dict[float, int]()
        for _, draws, family in sorted(posts):
            for point in draws:
                ages.setdefault(point, len(ages))
            tied = [*draws, firsts.setdefault(family, draws[0])] if family else draws
            groups.join(*sorted(map(groups.find, tied), key=ages.__getitem__))
        return groups

    def _draw_thread(self, thread_id: str) -> float:
        return draw(self.options.seed, "split of a thread", thread_id)

    def _draw(self, text: str) -> float:
        return draw(self.options.seed, "split", mask_text(text))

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
