"""The concordance: matches as lines, searched and sorted by the words around them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import regex

from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import PathLike, known_name
from pronoun_studio.domain.groupings import SIDES, SORTS
from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.masking import mask_match
from pronoun_studio.domain.patterns import UserPattern
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.words import TOKEN
from pronoun_studio.metrics.consensus import decide
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import Outputs
from pronoun_studio.runtime.progress import stop_if
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.store.corpus import Filter, Listing
from pronoun_studio.store.evidence import Evidence
from pronoun_studio.store.history import SHARED
from pronoun_studio.store.project import Project
from pronoun_studio.store.results import IdTable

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
    """A match, and the label that its viewer may see."""

    match: Match
    label: Label | None

    @property
    def date(self) -> str | None:
        """The day of its post, as 2019-10-31."""
        return day.isoformat() if (day := self.match.post.day) else None

    @property
    def label_name(self) -> str | None:
        """The label without its attributes."""
        return self.label.label if self.label else None

    def as_dict(self) -> dict[str, object]:
        """The line as `matches --json` prints it."""
        return self.match.as_dict() | {"date": self.date, "label": self.label_name}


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
) -> Listing:
    """The project's matches that pass `where` and have the words `near` them. It has their `ids`.

    `sort` is "left", "right", "match", "subreddit" or "date". Otherwise, and among equals, they are
    in the order mined.
    """
    if sort and sort not in SORTS:
        raise InputError(f"Lines are sorted by one of: {', '.join(SORTS)}.")
    is_wanted = _searcher(near) if near and near.text.strip() else None
    where = where or Filter()
    if near and not (near.regex or where.search):  # SQLite passes over most posts far sooner
        where = replace(where, search=max(_TOKEN.findall(near.text), key=len, default=""))
    listing = project.corpus.listing(where)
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


def get_lines(project: Project, ids: Sequence[str], *, viewer: str = "") -> Iterator[Line]:
    """The project's matches with these `ids`, each with the label that `viewer` may see.

    That is its verdict, or else the viewer's own label. Other people's count only where the viewer
    has been shown them before, so reading lines costs nobody's independence.
    """
    name, evidence = viewer and known_name(project, viewer), Evidence(project.database)
    readers = {task: label_reader(project.setup.scheme(task)) for task in project.setup.tasks()}
    for start in range(0, len(ids), _PAGE):
        in_sight = evidence.labels_in_sight(page := ids[start : start + _PAGE], name)
        for match in project.corpus.matches(page):
            stored = in_sight.get(match.id, {}).items()
            labels = {who: label for who, value in stored if (label := readers[match.task](value))}
            verdict = labels.pop(SHARED, None)
            gold = decide(labels.values(), verdict)
            yield Line(match, gold.label if gold else labels.get(name))


def export_lines(
    project: Project,
    ids: Sequence[str],
    path: PathLike,
    *,
    viewer: str = "",
    include_deleted: bool = False,
    force: bool = False,
) -> SavedLines:
    """Write the lines that `get_lines` gives for `ids` and `viewer` to `path` as CSV, masked.

    Posts that were deleted later stay out, unless `include_deleted`. `force` allows `path` to
    replace a file that this program did not write.
    """
    from pronoun_studio.formats.rows import write_csv

    if (path := Path(path)).suffix.lower() != ".csv":
        raise InputError("Lines are saved as CSV. Give a name that ends in .csv.")
    written = deleted = 0

    def rows() -> Iterator[dict[str, object]]:
        nonlocal written, deleted
        for line in get_lines(project, ids, viewer=viewer):
            stop_if(project.database.cancelled)
            if line.match.post.deleted and not include_deleted:
                deleted += 1
                continue
            written += 1
            match, label = mask_match(line.match), line.label_name
            (before, after), post = match.context(_EXPORTED_CONTEXT), match.post
            cells = (match.id, before, one_line(match.token), after, match.type, post.subreddit)
            yield dict(zip(_COLUMNS, (*cells, line.date, post.thread_id, label), strict=True))

    with Outputs(force=force) as files:
        write_csv(files.draft(path), _COLUMNS, rows())
    return SavedLines(path, written, deleted)
