"""Which fields of a record hold what, and how a record becomes a post."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache

from pronoun_studio.domain.identity import is_reddit_id, post_in_link, reads_as_deleted
from pronoun_studio.domain.records import COMMENT, SUBMISSION, THREAD_ROW, Post
from pronoun_studio.domain.text import normalise, storable
from pronoun_studio.runtime.errors import InputError

# Names as `fold` leaves them, the likeliest first.
_TITLE = ("title", "posttitle", "submissiontitle", "threadtitle")
_SELFTEXT = ("postselftext", "posttext", "postbody", "postcontent", "submissiontext", "selftext")
_BODY = ("body", "text", "content", "utterance", "description")
_ONE_COMMENT = ("comment", "commentbody", "commenttext", "reply")
_COMMENTS = ("comments", "topcomments", "allcomments", "threadcomments", "replies", *_ONE_COMMENT)
_ONLY_OF_COMMENTS = ("commentid", "parentid", "replyto")
_THREAD_ID = ("postid", "submissionid", "threadid")
_ID = ("id", "commentid", *_THREAD_ID)
_SUBREDDIT = ("subreddit", "subredditname", "subredditnameprefixed", "community")
_LINK = ("permalink", "fulllink", "posturl", "url")
_DATE = ("createdutc", "created", "timestamp", "createdat", "datetime", "date", "datecreated")
_DELETION = (
    *("meta", "wasdeletedlater", "metawasdeletedlater", "removedbycategory"),
    *("deleted", "isdeleted", "removed", "isremoved"),
)
_MARK = re.compile(r"""["'](was_deleted_later|was_initially_deleted)["']: ?[Tt]rue""")
_UNSET = frozenset(("", "none", "null", "nan", "na", "<na>", "false", "no", "0", "0.0"))
_UNSET |= {"f", "n", "n/a", "nat", "-"}
_YES = frozenset(("true", "t", "yes", "y", "1", "1.0"))
_PERMALINK = re.compile(r"(?:^|reddit\.com)/r/([\w.]+)")

# The parts of a Reddit account's data that were never public, by their folded field names.
# The last of the messages' is the API's inbox.
_PRIVATE = {
    "private messages": (
        {"permalink", "from", "to", "subject"},
        {"threadid", "from", "to", "subject"},
        {"messageid", "channelurl", "message"},
        {"announcementid", "subject"},
        {"dest", "subject", "wascomment"},
    ),
    "scheduled posts": ({"scheduledpostid"},),
    "an account’s own feeds": ({"displayname", "privacy", "subreddits"},),
}
_OF_DRAFTS = {"title", "body", "kind", "spoiler", "nsfw"}
_OF_PUBLISHED = {"permalink", "url", "author", "score"}


@dataclass(frozen=True, slots=True)
class Columns:
    """The names of the fields that hold a post's `text`, `id`, `subreddit` and `date`.

    Several fields of text are joined. Whatever is not named is recognised.
    """

    text: tuple[str, ...] = ()
    id: str | None = None
    subreddit: str | None = None
    date: str | None = None

    @property
    def named(self) -> tuple[str, ...]:
        """All the names that were given."""
        return (*self.text, *filter(None, (self.id, self.subreddit, self.date)))


@dataclass(frozen=True, slots=True)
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
    thread: "Layout | None" = None
    """In a table with a row for each comment, the submission that every row repeats."""
    by_row: "Layout | None" = None
    """The layout to use instead if the file turns out to give each comment its thread's id."""

    @property
    def text_keys(self) -> tuple[str, ...]:
        """Every key that text is taken from."""
        own = (*(key for part in self.parts for key in part), *self.comments)
        return (*self.thread.text_keys, *own) if self.thread else own

    @property
    def has_only_a_title(self) -> bool:
        """Whether no text was recognised but a title."""
        return all(fold(key) in _TITLE for key in self.text_keys)

    def posts(self, record: Mapping[str, object]) -> list[Post]:
        """A record's post, after its thread's submission if the record repeats that."""
        return [layout.post(record) for layout in (self.thread, self) if layout]

    def post(self, record: Mapping[str, object]) -> Post:
        """A record's own post, with its text normalised."""
        texts = [_first(record, part) for part in self.parts]
        texts[1:] = dict.fromkeys(texts[1:])  # some exports copy selftext into body
        comments = [text for key in self.comments for text in _comments(record.get(key))]
        source_id = storable(_first(record, self.id).strip())
        is_comment = any(is_set(record.get(key)) for key in self.of_comments)
        kind = COMMENT if is_comment and self.kind != THREAD_ROW else self.kind
        text = _joined(map(normalise, texts + comments))
        return Post.create(
            source_id,
            text,
            self._subreddit(record),
            next(filter(None, (parse_time(record.get(key)) for key in self.date)), None),
            # A comment that was deleted from a thread does not take the thread with it.
            self.shows_deletion(record) or (not any(texts) and reads_as_deleted(text)),
            "" if kind == SUBMISSION and not texts[0] else kind,
            None if is_reddit_id(source_id) else self._reddit_id(record, kind),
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
            is_own = value.startswith(prefixes) or fold(key) == "commentid"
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

    def _subreddit(self, record: Mapping[str, object]) -> str | None:
        if name := subreddit_name(_first(record, self.subreddit)):
            return storable(name)
        link, own_id = _first(record, self.link), _first(record, self.id)
        # A link post's url leads to some other subreddit.
        is_own = any(fold(key) != "url" and record.get(key) for key in self.link) or own_id in link
        permalink = _PERMALINK.search(link) if is_own else None
        return permalink[1] if permalink else None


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
        parts, comments = [present(_TITLE), present(_SELFTEXT), present(_BODY)], present(_COMMENTS)
    is_submission = present(_TITLE) and (present(_SELFTEXT) or not present(_BODY))
    layout = Layout(
        parts=tuple(parts),
        comments=comments,
        id=present(_ID, columns.id),
        subreddit=present(_SUBREDDIT, columns.subreddit),
        link=present(_LINK),
        date=present(_DATE, columns.date),
        deletion=present(_DELETION),
        of_comments=() if columns.id else present(_ONLY_OF_COMMENTS),
        kind=SUBMISSION if is_submission and not (columns.id or columns.text) else "",
        other_ids=present(("commentid", "name", *_LINK)),
        bodies=tuple({*present((*_SELFTEXT, *_BODY)), *(key for part in parts for key in part)}),
    )
    if columns.id:
        return layout
    if present(["commentid"]):
        return layout if columns.text else _with_thread(layout, present(["commentid"]), present)
    one_comment = tuple(key for key in comments if fold(key) in _ONE_COMMENT)
    has_title, has_id = bool(present(_TITLE)), "id" in by_name
    if not (one_comment or present(_BODY)):
        return layout
    if has_id and not (has_title and one_comment):  # only a link could be the thread's
        return replace(layout, by_row=replace(layout, other_ids=()))
    rows = replace(layout, kind=THREAD_ROW, other_ids=())
    if has_title and not columns.text:
        rows = _with_thread(layout, (), present, one_comment)
    return rows if one_comment and not has_title else replace(layout, by_row=rows)


def _with_thread(
    layout: Layout,
    comment_id: tuple[str, ...],
    present: Callable[[Iterable[str]], tuple[str, ...]],
    one_comment: tuple[str, ...] = (),
) -> Layout:
    """For rows that each hold a comment and repeat its submission."""
    # Where post_self_text is the submission's, self_text is the comment's.
    title, selftext, body = layout.parts
    post_text, body = (
        ((*selftext, *body), ()) if one_comment else (selftext[:1], (*selftext[1:], *body))
    )
    if not (title and (body or layout.comments)):
        return layout
    thread = replace(
        layout,
        parts=(title, post_text),
        comments=(),
        id=present((*_THREAD_ID, "id")),
        of_comments=(),
        kind=SUBMISSION,
        other_ids=layout.link,
        bodies=post_text,
    )
    kind = COMMENT if comment_id else THREAD_ROW
    return replace(
        layout, parts=(body,), id=comment_id or layout.id, kind=kind, bodies=body, thread=thread
    )


def check_columns(name: str, present: Iterable[str], columns: Columns) -> None:
    """Refuse a file that is private, that has no text, or that lacks a column that was named."""
    keys = tuple(dict.fromkeys(key for key in present if key.strip()))
    _refuse_private(name, set(map(fold, keys)))
    listed = ", ".join(key[:40] for key in keys[:60]) or "none"
    for wanted in columns.named:
        if fold(wanted) not in map(fold, keys):
            raise InputError(f"{name} has no column “{wanted}”. Its columns are: {listed}.")
    if not layout_of(keys, columns).text_keys:
        raise InputError(
            f"{name} has no column that is known to hold text. Its columns are: {listed}. "
            "Name the text column: --text-column NAME, or “Text columns” in the window."
        )


def subreddit_name(text: str) -> str:
    """A subreddit's bare name, from r/name or a link."""
    return re.sub(r"^(?:(?:https?://)?(?:\w+\.)?reddit\.com)?/?[rR]/", "", text.strip()).rstrip("/")


def parse_time(value: object) -> int | None:
    """Seconds since 1970 from a number or an ISO date. 01/02/2024 is ambiguous, so it is None."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        seconds = float(value.replace(",", ".") if isinstance(value, str) else value)
    except OverflowError:
        return None
    except ValueError:
        try:
            moment = datetime.fromisoformat(
                str(value).replace("/", "-").strip().removesuffix(" UTC")
            )
        except ValueError:
            return None
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    else:
        seconds /= 1000 if seconds > 1e11 else 1  # milliseconds, as pandas writes them
    # A smaller number is a year, a spreadsheet's day count or a placeholder: -1, 0001-01-01.
    return int(seconds) if 1e8 <= seconds < 1e11 else None


def _joined(texts: Iterable[str]) -> str:
    return "\n\n".join(text for text in texts if text and not text.isspace())


def _first(record: Mapping[str, object], keys: Iterable[str]) -> str:
    for key in keys:
        value = record.get(key)
        if isinstance(value, str):
            if value and not value.isspace():
                return value
        elif isinstance(value, int | float) and not isinstance(value, bool) and value == value:
            return str(value)
        elif isinstance(value, list) and (texts := [v for v in value if isinstance(v, str)]):
            return "\n\n".join(texts)
    return ""


def _comments(value: object) -> list[str]:
    """A thread's comments: one text, a list, or a list as pandas prints it into a cell."""
    if isinstance(value, str):
        if re.fullmatch(r"[\d.,\s]*", value):  # "comments" is often a count
            return []
        printed = _printed_list(value.strip())
        if printed is None:
            return [value]
        # Of a printed record only the text is taken: the rest holds its author.
        value = [_printed_text(item) if isinstance(item, dict) else item for item in printed]
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _printed_text(record: dict[object, object]) -> str:
    texts = {k: v for k, v in record.items() if isinstance(k, str) and isinstance(v, str | list)}
    return _first(texts, layout_of(tuple(texts), Columns()).text_keys)


def _printed_list(text: str) -> list[object] | None:
    if text.startswith(("['", '["', "[{", "[]")) and text.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            try:
                with warnings.catch_warnings(action="ignore"):
                    items = parse(text)
            except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                continue
            if isinstance(items, list):
                return items
    return None


class PrivateInputError(InputError):
    """A file holds what was never public."""


def _refuse_private(file_name: str, fields: set[str]) -> None:
    kinds = [what for what, signs in _PRIVATE.items() if any(sign <= fields for sign in signs)]
    if fields >= _OF_DRAFTS and fields.isdisjoint(_OF_PUBLISHED):
        kinds.append("unpublished drafts")
    if kinds:
        raise PrivateInputError(f"{file_name} holds {kinds[0]}, which are never mined.")
