"""The concordance: matches as lines, searched and sorted by the words around them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import regex

from pronoun_studio.actions.gold import Outcome, outcomes_of
from pronoun_studio.actions.projects import PathLike
from pronoun_studio.actions.sight import UNTOUCHED, Doubt, Sight
from pronoun_studio.domain.groupings import SIDES, SORTS
from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.masking import mask_match
from pronoun_studio.domain.patterns import UserPattern
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.words import TOKEN
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import Outputs, require_replaceable
from pronoun_studio.runtime.progress import stop_if
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.store.corpus import Filter, Listing
from pronoun_studio.store.project import Project
from pronoun_studio.store.results import IdTable
from pronoun_studio.store.sightings import Remark, Sightings

_PAGE = 500
_SORTED_WORDS = 3
_ROOM_FOR_A_WORD = 40
"""In characters. So little of a long post is split into words."""
_MOST_WORDS = 1000
_LAST = "\U0010ffff"
"""The sort key of a line with no words on that side, no subreddit or no date."""
_EXPORTED_CONTEXT = 150
_TOKEN, _TOKEN_BACKWARDS = regex.compile(TOKEN), regex.compile(TOKEN, regex.REVERSE)
_COLUMNS = ("id", "before", "match", "after", "type", "subreddit", "date", "thread_id", "label")


@dataclass(frozen=True, slots=True)
class Near:
    """A phrase of whole words to look for in and around a match, in any letter case."""

    text: str
    regex: bool = False
    """Whether `text` is a regular expression."""
    within: int = 5
    """How many words away from the match it may be."""
    side: str = "both"
    """Or "left" or "right"."""

    def __post_init__(self) -> None:
        if not 0 <= self.within <= _MOST_WORDS:
            raise InputError(f"Search within 0 to {_MOST_WORDS:,} words of the match.")
        if self.side not in SIDES:
            raise InputError(f"The side to search is one of: {', '.join(SIDES)}.")


class Line(NamedTuple):
    """A match, and the label that its viewer may see. The rest is there only in a review."""

    match: Match
    label: Label | None
    outcome: Outcome | None = None
    basis: str | None = None
    """One of `STATES`, unless only one annotator's work is shown."""
    notes: Mapping[str, str] = {}
    flagged_by: Sequence[str] = ()
    doubt: Doubt | None = None

    @property
    def date(self) -> str | None:
        """The day of its post, as 2019-10-31."""
        return day.isoformat() if (day := self.match.post.day) else None

    @property
    def label_name(self) -> str | None:
        """The label without its attributes."""
        return self.label.label if self.label else None

    @property
    def state(self) -> str:
        """Its basis, or more exactly: practice, check or reopened."""
        outcome = self.outcome or UNTOUCHED
        return outcome.purpose or ("reopened" if outcome.reopened else self.basis or "")

    @property
    def label_texts(self) -> dict[str, str]:
        """Each annotator's label, with its attributes if the dispute is about those alone."""
        labels = sorted((self.outcome or UNTOUCHED).labels.items())
        is_subtle = self.state == "disputed" and len({label.label for _, label in labels}) == 1
        return {name: str(label) if is_subtle else label.label for name, label in labels}

    @property
    def given(self) -> str:
        """The same as "Ann: use, Bo: mention"."""
        return ", ".join(f"{name}: {label}" for name, label in self.label_texts.items())

    @property
    def opinion(self) -> str:
        """The model's label with its probability, if its doubts were asked for."""
        return (
            f"{self.doubt.suggestion} {min(self.doubt.confidence, 0.99):.0%}" if self.doubt else ""
        )

    def as_dict(self) -> dict[str, object]:
        """The line as `matches --json` prints it."""
        line = self.match.as_dict() | {"date": self.date, "label": self.label_name}
        if outcome := self.outcome:
            line |= {
                "labels": {name: label.as_dict() for name, label in sorted(outcome.labels.items())},
                "notes": dict(self.notes),
                "hostile": bool(self.flagged_by),
                "verdict": outcome.verdict.as_dict() if outcome.verdict else None,
                "gold": outcome.gold.label.label if outcome.gold else None,
                "basis": self.basis,
                "reopened": outcome.reopened,
                "purpose": outcome.purpose or None,
            }
        return line | self.doubt._asdict() if self.doubt else line


class SavedLines(NamedTuple):
    """What `export_lines` wrote."""

    path: Path
    lines: int
    deleted: int
    """The lines that were left out because their posts were deleted later."""

    @property
    def summary(self) -> str:
        """The outcome in a sentence or two."""
        said = f"Wrote {counted(self.lines, 'line')} to {self.path}."
        left_out = f" Left out {self.deleted:,} from posts that were deleted later."
        return said + left_out if self.deleted else said


def _words(match: Match, side: str, most: int) -> "list[regex.Match[str]]":
    """The words on one side of a match, the nearest first."""
    text, (start, end), room = match.post.text, match.span, most * _ROOM_FOR_A_WORD
    if side == "left":
        return list(islice(_TOKEN_BACKWARDS.finditer(text, max(start - room, 0), start), most))
    return list(islice(_TOKEN.finditer(text, end, end + room), most))


def _by_words(side: str) -> Callable[[Match], str]:
    def key(match: Match) -> str:
        words = _words(match, side, _SORTED_WORDS)
        return " ".join([word[0] for word in words]).casefold() or _LAST

    return key


_SORT_KEYS: dict[str, Callable[[Match], str]] = {
    "left": _by_words("left"),
    "right": _by_words("right"),
    "match": lambda match: match.type,
    "subreddit": lambda match: (match.post.subreddit or _LAST).casefold(),
    "date": lambda match: _LAST if (at := match.post.created_utc) is None else f"{at + 2**62}",
}


def concordance(
    project: Project,
    where: Filter | None = None,
    *,
    near: Near | None = None,
    sort: str | None = None,
    among: Iterable[Sequence[str]] | None = None,
) -> Listing:
    """The project's matches that pass `where` and have the words `near` them. It has their `ids`.

    `sort` is "left", "right", "match", "subreddit" or "date". Otherwise, and among equals, they are
    in the order mined. `among` limits them to some pages of ids.
    """
    if sort and sort not in SORTS:
        raise InputError(f"Lines are sorted by one of: {', '.join(SORTS)}.")
    is_wanted = _searcher(near) if near and near.text.strip() else None
    where = where or Filter()
    if near and not (near.regex or where.search):  # SQLite passes over most posts far sooner
        where = replace(where, search=max(_TOKEN.findall(near.text), key=len, default=""))
    listing = project.corpus.listing(where, among)
    if not (is_wanted or sort):
        return listing
    codes = defaultdict[str, int](count().__next__)

    def lines() -> Iterator[tuple[str, str, int]]:
        for match in project.corpus.matches(listing.ids):
            stop_if(project.database.cancelled)
            if not is_wanted or is_wanted(match):
                yield _SORT_KEYS[sort](match) if sort else "", match.id, codes[match.type]

    # In memory, since the keys are words of posts, which no temporary file may hold.
    ordered = sorted(lines(), key=lambda line: line[0]) if sort else lines()
    return Listing(IdTable.of(line[1:] for line in ordered), list(codes))


def _searcher(near: Near) -> Callable[[Match], bool]:
    expression, reach, marks = near.text, near.within, [""]
    if not near.regex:
        marks = regex.split(r"\w+", phrase := " ".join(near.text.split()))
        escaped = regex.escape(phrase, literal_spaces=True).replace("’", "'").replace("'", "['’]")
        escaped = escaped.replace(" ", "[*_~]* [*_~]*")  # emphasis may stand between its words
        expression = rf"(?!\B\w){escaped}(?<!\w\B)"
        reach += max(len(_TOKEN.findall(near.text)) - 1, 0)  # only its nearest word must be within
    pattern = UserPattern(expression)

    def is_wanted(match: Match) -> bool:
        start, end = match.span
        if near.side != "right" and (words := _words(match, "left", reach)):
            start = words[-1].start()
        if near.side != "left" and (words := _words(match, "right", reach)):
            end = words[-1].end()
        # A phrase's own punctuation may stand outside the last word in reach, as in "really?".
        start, end = max(start - len(marks[0]), 0), end + len(marks[-1])
        return bool(pattern.spans(one_line(match.post.text[start:end])))

    return is_wanted


def state_of(outcome: Outcome) -> str:
    """The basis of a match's gold label, or why it has none: one of `STATES`."""
    return outcome.gold.basis if outcome.gold else "disputed" if outcome.labels else "unlabelled"


def get_lines(
    project: Project, ids: Sequence[str], *, viewer: str = "", sight: Sight | None = None
) -> Iterator[Line]:
    """The project's matches with these `ids`, each with the label that `viewer` may see.

    That is its verdict, or else the viewer's own label. Other people's count only where the viewer
    has been shown them before, so reading lines costs nobody's independence. With the `sight` that
    `review_matches` gave for these ids, the lines have the labels and notes that it opened.
    """
    sightings, browsing = Sightings(project.database), Sight.of(project, viewer)
    for start in range(0, len(ids), _PAGE):
        matches = list(project.corpus.matches(page := ids[start : start + _PAGE]))
        outcomes: dict[str, Outcome] = {}
        for task in {match.task for match in matches}:
            outcomes |= outcomes_of(project, task, [m.id for m in matches if m.task == task])
        seen = set() if sight else sightings.seen(page, browsing.viewer)
        remarks = defaultdict[str, list[Remark]](list)
        for remark in sightings.remarks(page) if sight else ():
            remarks[remark.match_id].append(remark)
        for match in matches:
            outcome = outcomes.get(match.id, UNTOUCHED)
            if sight:
                yield _reviewed_line(match, outcome, remarks[match.id], sight)
                continue
            shown = browsing.masked(outcome)
            gold = shown.gold if shown.verdict or match.id in seen else None
            yield Line(match, gold.label if gold else shown.labels.get(browsing.viewer))


def _reviewed_line(match: Match, outcome: Outcome, remarks: list[Remark], sight: Sight) -> Line:
    shown = sight.masked(outcome)
    remarks = [remark for remark in remarks if sight.shows(outcome, remark.owner)]
    gold = shown.gold.label if shown.gold else None
    return Line(
        match,
        shown.labels.get(sight.annotator) if sight.annotator else gold,
        replace(shown, gold=None) if sight.is_narrow else shown,
        None if sight.is_narrow else state_of(shown),
        {remark.owner: remark.value for remark in remarks if remark.field == "note"},
        [remark.owner for remark in remarks if remark.field == "hostile"],
        sight.doubts.get(match.id),
    )


def check_target(path: Path, *, force: bool) -> None:
    """Raise if `export_lines` would refuse to write there."""
    if path.suffix.lower() != ".csv":
        raise InputError("Lines are saved as CSV. Give a name that ends in .csv.")
    require_replaceable([path], force=force)


def export_lines(
    project: Project,
    ids: Sequence[str],
    path: PathLike,
    *,
    viewer: str = "",
    sight: Sight | None = None,
    include_deleted: bool = False,
    force: bool = False,
) -> SavedLines:
    """Write the lines that `get_lines` gives for `ids`, `viewer` and `sight` to `path` as CSV.

    Names are masked. Posts that were deleted later stay out, unless `include_deleted`. `force`
    allows `path` to replace a file that this program did not write.
    """
    from pronoun_studio.formats.rows import write_csv

    check_target(path := Path(path), force=force)
    written = deleted = 0
    extras = ["basis", "labels"] if sight else []
    if sight and sight.doubts:
        extras.append("model")

    def rows() -> Iterator[dict[str, object]]:
        nonlocal written, deleted
        for line in get_lines(project, ids, viewer=viewer, sight=sight):
            stop_if(project.database.cancelled)
            if line.match.post.deleted and not include_deleted:
                deleted += 1
                continue
            written += 1
            match, label = mask_match(line.match), line.label_name
            (before, after), post = match.context(_EXPORTED_CONTEXT), match.post
            cells = (match.id, before, one_line(match.token), after, match.type, post.subreddit)
            row = dict(zip(_COLUMNS, (*cells, line.date, post.thread_id, label), strict=True))
            yield row | dict(zip(extras, (line.basis, line.given, line.opinion), strict=False))

    with Outputs(force=force) as files:
        write_csv(files.draft(path), [*_COLUMNS, *extras], rows())
    return SavedLines(path, written, deleted)
