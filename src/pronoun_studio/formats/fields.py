"""Which fields of a record hold what, and how a record becomes a post."""

import re
import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate

from pronoun_studio.domain.identity import is_reddit_id, post_in_link, reads_as_deleted
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.records import COMMENT, SUBMISSION, THREAD_ROW, Post
from pronoun_studio.domain.text import normalise, storable
from pronoun_studio.formats.dates import order_in, parse_time
from pronoun_studio.formats.printed import unprinted
from pronoun_studio.formats.streams import check_encoding
from pronoun_studio.formats.thread_fields import THREAD_ID, TITLE, Around, ThreadFields

# Names as `fold` leaves them, the likeliest first.
_SELFTEXT = ("postselftext", "posttext", "postbody", "postcontent", "submissiontext", "selftext")
_BODY = ("body", "text", "content", "utterance", "description")
_ONE_COMMENT = ("comment", "commentbody", "commenttext", "reply")
_COMMENTS = ("comments", "topcomments", "allcomments", "threadcomments", "replies", *_ONE_COMMENT)
_ONLY_OF_COMMENTS = ("commentid", "parentid", "replyto")
_ID = ("id", "commentid", *THREAD_ID)
_SUBREDDIT = ("subreddit", "subredditname", "subredditnameprefixed", "community")
_LINK = ("permalink", "fulllink", "posturl", "url")
_DATE = ("createdutc", "created", "timestamp", "createdat", "datetime", "date", "datecreated")
_OTHER_DATE = re.compile(
    r"(?:(?P<thread>post|submission|thread)|(?P<comment>comm|comment))?"
    r"(?=.{4})(?:utc|date|time|stamp|creat(?:ed|ion)|posted|publish(?:ed)?|at|on){1,3}"
)
# Under a post, only these keys hold further posts. Its polls, flairs and embeds have text too.
_NESTED = re.compile(
    r".*(?:comments|replies)|children|data|items|results|(?:post|submission|thread)s?"
)
_NEVER_TEXT = re.compile(
    r".*(?:flair|html|reason|award|report|media|preview|poll|crosspost|settings).*|link.*|meta"
    r"|.*(?:author|user|speaker|name|date|time|utc|subreddit|type)"
)
_WORDS = re.compile(r"[^\W\d][,.!?]?\s+[^\W\d]|[\u3040-\u9fff]")
_SUMMARY = reprlib.Repr()
_SUMMARY.maxdict, _SUMMARY.maxlevel, _SUMMARY.maxstring = 100, 3, 200
_DELETION = (
    *("meta", "wasdeletedlater", "metawasdeletedlater", "removedbycategory"),
    *("deleted", "isdeleted", "removed", "isremoved"),
)
_MARK = re.compile(r"""["'](was_deleted_later|was_initially_deleted)["']: ?[Tt]rue""")
_UNSET = frozenset(("", "none", "null", "nan", "na", "<na>", "false", "no", "0", "0.0"))
_UNSET |= {"f", "n", "n/a", "nat", "-"}
_YES = frozenset(("true", "t", "yes", "y", "1", "1.0"))
_PERMALINK = re.compile(r"(?:^|reddit\.com)/r/([\w.]+)")
_ALONE = Around()

ReadDates = Callable[[Iterable[object]], int | None]
"""Takes a record's dates, the likeliest first."""


@dataclass(frozen=True, slots=True)
class Columns:
    """The names of the fields that hold a post's `text`, `id`, `subreddit` and `date`.

    Several fields of text are joined. `date_format` says how dates are spelled, such as %d/%m/%Y,
    and `encoding` is that of the files. Whatever is not given is recognised.
    """

    text: tuple[str, ...] = ()
    id: str | None = None
    subreddit: str | None = None
    date: str | None = None
    date_format: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.date_format:
            order_in(self.date_format)
        if self.encoding:
            check_encoding(self.encoding)

    @property
    def named(self) -> tuple[str, ...]:
        """All the names that were given."""
        return (*self.text, *filter(None, (self.id, self.subreddit, self.date)))


@dataclass(frozen=True)
class Layout:
    """For each role, the record's own keys that may fill it."""

    parts: tuple[tuple[str, ...], ...]
    """The text's parts in order. Of each part's keys, the first that has text is taken."""
    comments: tuple[str, ...]
    id: tuple[str, ...]
    subreddit: tuple[str, ...]
    link: tuple[str, ...]
    date: tuple[str, ...]
    deletion: tuple[str, ...]
    of_comments: tuple[str, ...]
    """Keys that only a comment fills."""
    kind: str
    """Of a record that fills none of those."""
    other_ids: tuple[str, ...]
    """Where Reddit's id may be, if `id` has none."""
    bodies: tuple[str, ...]
    """Where a placeholder shows a deletion, even if the user has named other text."""
    nested: tuple[str, ...]
    """Where further posts may be."""
    unknown: tuple[str, ...]
    """Where text may be that is not read."""
    in_thread: ThreadFields
    thread: "Layout | None" = None
    """In a table with a row for each comment, the submission that every row repeats."""
    by_thread_id: "Layout | None" = None
    """The layout to use instead if the file turns out to give each comment its thread's id."""
    by_repeated_post: "Layout | None" = None
    """The one to use if it only turns out to repeat each submission's text."""

    @cached_property
    def text_keys(self) -> tuple[str, ...]:
        """Every key that text is taken from."""
        own = (*(key for part in self.parts for key in part), *self.comments)
        return (*self.thread.text_keys, *own) if self.thread else own

    @cached_property
    def has_only_a_title(self) -> bool:
        """Whether a title is all the text that was recognised."""
        return bool(self.text_keys) and all(fold(key) in TITLE for key in self.text_keys)

    def unread_text(self, record: Mapping[str, object], known: Collection[str]) -> list[str]:
        """The keys beyond the `known` ones under which a record has words that are not read."""
        is_entered = self.nested if self.text_keys else record
        return [
            key
            for key in self.unknown
            if key not in known and (value := record[key]) and not isinstance(value, int | float)
            if key not in is_entered or _first(record, [key])
            if (text := value if isinstance(value, str) else _SUMMARY.repr(value))
            if (_WORDS.search(text) and unprinted(text))
            or (self.has_only_a_title and text.isalpha() and len(text) > len("False"))
        ]

    def post(
        self,
        record: Mapping[str, object],
        dates: ReadDates | None = None,
        around: Around = _ALONE,
    ) -> Post:
        """A record's own post, with its text normalised."""
        texts = [_first(record, part) for part in self.parts]
        texts[1:] = dict.fromkeys(texts[1:])  # some exports copy selftext into body
        comments = [text for key in self.comments for text in _comments(record.get(key))]
        source_id = storable(_first(record, self.id).strip())
        is_comment = any(is_set(record.get(key)) for key in self.of_comments)
        kind = COMMENT if is_comment and self.kind != THREAD_ROW else self.kind
        text, times = _joined(map(normalise, texts)), map(record.get, self.date)
        text, breaks = _with_comments(text, comments) if comments else (text, None)
        reddit_id = None if is_reddit_id(source_id) else self._reddit_id(record, kind)
        thread_id, parent_id, permalink, title, flair = self.in_thread.read(
            record, reddit_id or source_id, kind, around
        )
        return Post(
            content_id(source_id, text),
            source_id,
            text,
            self.subreddit_of(record) or around.subreddit,
            dates(times) if dates else next(filter(None, map(parse_time, times)), None),
            # A comment that was deleted from a thread does not take the thread with it.
            self.shows_deletion(record) or (not any(texts) and reads_as_deleted(text)),
            "" if kind == SUBMISSION and not texts[0] else kind,
            reddit_id,
            *(thread_id, parent_id, permalink, breaks, title, flair),
        )

    def shows_deletion(self, record: Mapping[str, object]) -> bool:
        """Whether the record's text or flags say that the post was deleted or removed."""
        bodies = (value for key in self.bodies if isinstance(value := record.get(key), str))
        is_erased = any("[" in body and reads_as_deleted(normalise(body)) for body in bodies)
        return is_erased or self._is_flagged(record)

    def _reddit_id(self, record: Mapping[str, object], kind: str) -> str | None:
        for key in self.other_ids:
            value = _first(record, [key]).strip()
            if link := post_in_link(value):
                value = link.id
            # A comment's row often has its thread's link, and a "name" may be anyone's.
            prefixes = (f"{kind}_",) if kind else (f"{COMMENT}_", f"{SUBMISSION}_")
            is_own = value.startswith(prefixes) or fold(key) in ("commentid", "redditid")
            if is_own and is_reddit_id(value):
                return value
        return None

    def _is_flagged(self, record: Mapping[str, object]) -> bool:
        """Arctic Shift fetches a post twice and notes what happened in between, under _meta."""
        marks: set[str] = set()
        for key in self.deletion:
            value = record.get(key)
            if isinstance(value, dict):
                marks.update(name for name, given in value.items() if given is True)
            elif key.endswith("meta"):  # as pandas prints it into a cell
                marks.update(_MARK.findall(value) if isinstance(value, str) else ())
            elif fold(key) == "removedbycategory":
                marks.update(["removed"] if is_set(value) else ())
            elif str(value).strip().lower() in _YES:
                marks.add("was_deleted_later")
        restored = "was_initially_deleted" in marks
        return "was_deleted_later" in marks or ("removed" in marks and not restored)

    def subreddit_of(self, record: Mapping[str, object]) -> str | None:
        """The subreddit that a record names, or that its own link does."""
        for value in map(record.get, self.subreddit):
            if isinstance(value, dict) and (name := _first(value, ["display_name", "name"])):
                return storable(name)
        if name := subreddit_name(_first(record, self.subreddit)):
            return storable(name)
        for key in self.link:
            link = _first(record, [key])
            # A link post's url leads to some other subreddit.
            is_own = fold(key) != "url" or self.thread or _first(record, self.id) in link
            if is_own and (permalink := _PERMALINK.search(link)):
                return permalink[1]
        return None


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without case or punctuation, so that 'Post ID', 'post_id' and 'postId' are one."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def is_set(value: object) -> bool:
    """Whether a field or a cell says yes, or anything but no."""
    if isinstance(value, list | dict):
        return bool(value)
    return str(value).strip().lower() not in _UNSET


@lru_cache(maxsize=512)
def layout_of(keys: tuple[str, ...], columns: Columns) -> Layout:
    """Which of a record's keys fill which role. The user's `columns` come before any guess."""
    by_name: dict[str, list[str]] = {}
    for key in keys:
        by_name.setdefault(fold(key), []).append(key)

    def present(names: Iterable[str], named: str | None = None) -> tuple[str, ...]:
        return tuple(key for n in ([fold(named)] if named else names) for key in by_name.get(n, ()))

    if columns.text:
        parts = [present((), name) for name in columns.text if fold(name) not in _COMMENTS]
        comments = present(fold(name) for name in columns.text if fold(name) in _COMMENTS)
    else:
        parts, comments = [present(TITLE), present(_SELFTEXT), present(_BODY)], present(_COMMENTS)
    is_submission = present(TITLE) and (present(_SELFTEXT) or not present(_BODY))
    layout = Layout(
        parts=tuple(parts),
        comments=comments,
        id=present(_ID, columns.id),
        subreddit=present(_SUBREDDIT, columns.subreddit),
        link=present(_LINK),
        date=present((*_DATE, *filter(_OTHER_DATE.fullmatch, by_name)), columns.date),
        deletion=present(_DELETION),
        of_comments=() if columns.id else present(_ONLY_OF_COMMENTS),
        kind=SUBMISSION if is_submission and not (columns.id or columns.text) else "",
        other_ids=present(("commentid", "redditid", "name", *_LINK)),
        bodies=tuple({*present((*_SELFTEXT, *_BODY)), *(key for part in parts for key in part)}),
        nested=present(filter(_NESTED.fullmatch, by_name)),
        unknown=(),
        in_thread=ThreadFields.among(present),
    )
    # Reddit's own fields are known to hold no further text.
    if not (columns.text or ("subredditid" in by_name and not layout.has_only_a_title)):
        read = {*layout.text_keys, *layout.id, *layout.subreddit, *layout.date, *layout.deletion}
        unknown = (key for key in keys if key not in read and not _NEVER_TEXT.fullmatch(fold(key)))
        layout = replace(layout, unknown=tuple(unknown))
    if columns.id or (columns.text and "commentid" in by_name):
        return layout
    one_comment = tuple(key for key in comments if fold(key) in _ONE_COMMENT)
    own_id, thread_id = present(("commentid", "id"))[:1], present(THREAD_ID)
    any_id, has_title = present((*THREAD_ID, "id")), bool(present(TITLE))

    def apart(own: tuple[str, ...], threads: tuple[str, ...]) -> Layout | None:
        return None if columns.text else _with_thread(layout, own, threads, one_comment)

    if "commentid" in by_name:
        rows = (has_title and _with_thread(layout, own_id, any_id)) or layout
        repeating = apart(own_id, any_id)
        is_other = repeating and repeating.parts != rows.parts
        return replace(rows, by_repeated_post=repeating if is_other else None)
    if not (one_comment or present(_BODY) or present(_SELFTEXT)[1:]):
        return layout
    rows = replace(layout, kind=THREAD_ROW, other_ids=())
    if one_comment and not has_title and not own_id:
        return replace(rows, by_repeated_post=apart((), thread_id))
    if own_id and not (has_title and one_comment):  # only a link could be the thread's
        rows = replace(layout, other_ids=(), by_repeated_post=apart((), any_id))
    elif has_title:
        rows = apart((), any_id) or rows
    return replace(layout, by_thread_id=rows, by_repeated_post=apart(own_id, thread_id))


def _with_thread(
    layout: Layout,
    comment_id: tuple[str, ...],
    thread_id: tuple[str, ...],
    one_comment: tuple[str, ...] = (),
) -> Layout | None:
    """For rows that each hold a comment and repeat its submission, if they have text for both."""
    # Where post_self_text is the submission's, self_text is the comment's.
    title, selftext, body = layout.parts
    post_text, body = (
        ((*selftext, *body), ()) if one_comment else (selftext[:1], (*selftext[1:], *body))
    )
    has_comment = body or one_comment or (layout.comments and "commentid" in map(fold, comment_id))
    if not ((title or post_text) and has_comment):
        return None

    def dates(whose: str) -> tuple[str, ...]:
        own = (k for k in layout.date if (date := _OTHER_DATE.fullmatch(fold(k))) and date[whose])
        return (*own, *layout.date)

    thread = replace(
        layout,
        parts=(title, post_text),
        comments=(),
        id=thread_id,
        date=dates("thread"),
        of_comments=(),
        kind=SUBMISSION,
        other_ids=layout.link,
        bodies=post_text,
        in_thread=layout.in_thread._replace(flair=()),  # it is the commenter's
    )
    own = replace(layout, parts=(body,), date=dates("comment"), bodies=body, thread=thread)
    return replace(own, id=comment_id or layout.id, kind=COMMENT if comment_id else THREAD_ROW)


def subreddit_name(text: str) -> str:
    """A subreddit's bare name, from r/name or a link."""
    return re.sub(r"^(?:(?:https?://)?(?:\w+\.)?reddit\.com)?/?[rR]/", "", text.strip()).rstrip("/")


def _joined(texts: Iterable[str]) -> str:
    return "\n\n".join(text for text in texts if text and not text.isspace())


def _with_comments(text: str, comments: Iterable[str]) -> tuple[str, str | None]:
    """A text with the comments that share its row, and its `breaks`."""
    parts = [part for part in (text, *map(normalise, comments)) if part and not part.isspace()]
    starts = accumulate(len(part) + len("\n\n") for part in parts[:-1])
    return _joined(parts), " ".join(map(str, starts)) or None


def _first(record: Mapping[str, object], keys: Iterable[str]) -> str:
    for key in keys:
        value = record.get(key)
        if isinstance(value, str) and not isinstance(meant := unprinted(value), list | dict):
            value = meant
        if isinstance(value, bytes):
            value = value.decode(errors="replace")
        if isinstance(value, str):
            if value and not value.isspace():
                return value
        elif isinstance(value, int | float) and not isinstance(value, bool) and value == value:
            return str(value)
        elif isinstance(value, list) and (texts := [v for v in value if isinstance(v, str)]):
            return "\n\n".join(texts)
    return ""


def _comments(value: object) -> Iterable[str]:
    """A thread's comments: one text, a list, or a list as pandas prints it into a cell."""
    if isinstance(value, str):
        if re.fullmatch(r"[\d.,\s]*", value):  # "comments" is often a count
            return []
        if isinstance(value := unprinted(value), list | dict):
            return _printed_texts(value)
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str)]
    if isinstance(value, bytes):
        return [value.decode(errors="replace")]
    return [value] if isinstance(value, str) else []


def _printed_texts(printed: object) -> Iterator[str]:
    """Of a printed record only the text is taken, and its replies': the rest holds its author."""
    stack = [printed]
    while stack:
        if isinstance(value := stack.pop(), str):
            yield value
        elif isinstance(value, list):
            stack += reversed(value)
        elif isinstance(value, dict):
            layout = layout_of(tuple(key for key in value if isinstance(key, str)), Columns())
            stack += [value[key] for key in layout.nested if isinstance(value[key], list | dict)]
            keys = (key for key in layout.text_keys if isinstance(value[key], str))
            yield _first(value, keys)
