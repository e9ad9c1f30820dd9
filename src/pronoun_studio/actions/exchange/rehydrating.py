"""Filling the posts' text back into an ids-only export, from the dumps that it was mined from."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pronoun_studio.actions.exchange.chains_out import with_unique_keys
from pronoun_studio.actions.exchange.exporting import outdate_companions
from pronoun_studio.actions.projects import PathLike, Paths, as_paths
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.identity import (
    Identity,
    bare_id,
    id_in,
    identify,
    identity_of,
    is_same_post,
)
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.masking import mask, mask_document, mask_subreddit
from pronoun_studio.domain.records import Post, Span
from pronoun_studio.domain.text import normalise
from pronoun_studio.formats.chains.offsets import reference_in, with_text
from pronoun_studio.formats.conversion_warnings import Losses
from pronoun_studio.formats.fields import Columns
from pronoun_studio.formats.ids_only import fields_of, id_filter, read_rows
from pronoun_studio.formats.input_file import InputFile
from pronoun_studio.formats.inputs import find_inputs
from pronoun_studio.formats.interface import Destination, Fit, Format
from pronoun_studio.formats.posts import read_posts
from pronoun_studio.formats.reading import read_chains, sniff
from pronoun_studio.formats.registry import named_by, readable, writable
from pronoun_studio.formats.rows import GoldData, Row
from pronoun_studio.formats.streams import Stream
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import Outputs
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress, never, stop_if
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project, is_database

_FATES = {
    "missing": "not in the dump",
    "edited": "with another text in the dump",
    "deleted": "deleted by now",
    "removed": "removed at the author’s request",
}
_IDS_NAMED = 10
_REPORT_EVERY_SECONDS = 0.1


@dataclass
class Rehydrated:
    """What `rehydrate` filled in, and what it left out and why."""

    path: Path
    items: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    """Items, by what became of their posts: missing, edited, deleted or removed."""
    posts: dict[str, list[str]] = field(default_factory=dict)
    """The source ids of those posts."""
    cut_off: list[Path] = field(default_factory=list)
    bad_lines: int = 0
    noun: str = "item"
    """What `items` counts. Chains come in documents."""
    losses: Losses = field(default_factory=Losses)

    @property
    def summary(self) -> str:
        """A sentence that says how many items were filled in."""
        total = self.items + self.left_out.total()
        return (
            f"Filled in {self.items:,} of {counted(total, self.noun)}, and wrote {self.path.name}."
        )

    @property
    def warnings(self) -> list[str]:
        """A sentence for each kind of post that was left out, and for each fault in the dumps."""
        warnings = [
            f"Left out {counted(self.left_out[fate], self.noun)} of {counted(len(ids), 'post')} "
            f"{_FATES[fate]}: {', '.join(ids[:_IDS_NAMED])}{', …' if ids[_IDS_NAMED:] else ''}."
            for fate, ids in self.posts.items()
        ]
        warnings += [f"{path.name} is cut off. What came before was read." for path in self.cut_off]
        if self.bad_lines:
            warnings.append(f"Skipped {counted(self.bad_lines, 'broken line')}.")
        return warnings + self.losses.messages

    def as_dict(self) -> dict[str, object]:
        """The JSON that `rehydrate --json` prints."""
        return {
            "items": self.items,
            **{fate: self.left_out[fate] for fate in _FATES},
            "posts": {fate: self.posts.get(fate, []) for fate in _FATES},
            "cut_off": list(map(str, self.cut_off)),
            "bad_lines": self.bad_lines,
            "path": str(self.path),
            "warnings": self.warnings,
        }


def rehydrate(
    ids: PathLike,
    dumps: Paths,
    out: PathLike,
    *,
    columns: Columns | None = None,
    mask_names: bool = True,
    include_deleted: bool = False,
    project: Project | None = None,
    force: bool = False,
    on_progress: OnProgress | None = None,
    cancelled: Cancelled = never,
) -> Rehydrated:
    """Fill in the ids-only export `ids` from `dumps`, and write it to `out` as gold data or chains.

    Only the very text that was labelled is taken. `columns` are as in mining, and `mask_names` and
    `force` as in `export`. Deleted posts stay out unless `include_deleted` is set; so do those that
    `project` knows as deleted, and in any case those that it has removed. `on_progress` is told how
    far the reading is. Once `cancelled()` is true, nothing is written.
    """
    ids, out, columns = Path(ids), Path(out), columns or Columns()
    chains = sniff(InputFile(ids), readable("chains"), Fit.LIKELY) if ids.is_file() else None
    rows = _rows_of_chains(ids, chains) if chains else read_rows(ids)
    result, form = Rehydrated(out, noun="document" if chains else "item"), _format(out, chains)
    assert form.write
    files = find_inputs(as_paths(dumps), columns).files
    inputs = [ids, *files, *([project.path] if project else [])]
    if out.is_file() and (any(map(out.samefile, inputs)) or is_database(out)):
        raise InputError(f"{out.name} is one of the inputs, or a project. Write to another file.")

    with Outputs(force=force) as outputs:
        outputs.draft(out)  # a bad place is refused before the dumps are read
        outdate_companions(outputs, out)
        dump_posts = _DumpPosts(rows)
        started = reported = time.monotonic()
        total = sum(file.stat().st_size for file in files)
        for done in dump_posts.read(files, columns, result):
            stop_if(cancelled, "Cancelled, and nothing was written.")
            if on_progress and time.monotonic() - reported > _REPORT_EVERY_SECONDS:
                reported = time.monotonic()
                elapsed, count = reported - started, len(dump_posts.posts)
                on_progress(Progress("Reading", done, total, elapsed=elapsed, matches=count))
        filled = []
        for row in rows:
            post, fate = dump_posts.posts.get(row["post_id"]), dump_posts.fate(row)
            if post and project and project.tombstones.cover(post):
                fate = "deleted"
            if post and fate and include_deleted:
                row["deleted"], fate = True, ""
            if post and project and project.markers.covers(post):
                fate = "removed"
            if fate or not post:
                result.left_out[fate] += 1
                result.posts.setdefault(fate, []).append(row.get("source_id") or row["post_id"])
                continue
            if row["end"] > len(post.text):
                raise InputError(
                    f"{ids.name}: {row['id']} ends past its post. Was the file edited?"
                )
            filled.append((row, post.text))
        destination = Destination(out, outputs, result.losses)
        if chains:
            documents = (_document(row, text, mask_names) for row, text in filled)
            form.write(with_unique_keys(documents), destination)
        else:
            present = {"text", "token", *(name for row in rows for name in row)}
            present |= {"deleted"} if include_deleted else set()
            fields = {name: kind for name, kind in fields_of(rows).items() if name in present}
            items = (dict.fromkeys(fields) | _item(row, text, mask_names) for row, text in filled)
            form.write(GoldData(fields, items), destination)
    result.items = len(filled)
    result.posts = {fate: list(dict.fromkeys(names)) for fate, names in result.posts.items()}
    return result


def _format(out: Path, chains: Format | None) -> Format:
    """The format that the extension names, among those for chains if the input is in one."""
    if chains:
        for form in writable("chains"):
            if out.name.lower().endswith(form.suffixes):
                return form
        endings = ", ".join(form.suffix for form in writable("chains"))
        raise InputError(f"These are chains. Give {out.name} one of the endings {endings}.")
    named = named_by(out)
    if not (named and named.holds == "gold" and not named.implies):
        raise InputError(f"Give {out.name} one of the endings .jsonl, .csv and .parquet.")
    return named


def _rows_of_chains(path: Path, form: Format) -> list[Row]:
    """A row for each document, like that of an item which spans all of its words."""
    rows = []
    for where, document in read_chains(form, [InputFile(path)], Losses(), ids_only=True):
        reference = reference_in(document)
        assert reference
        if any(start >= end for start, end in reference.spans):
            raise InputError(f"{where}: a word ends before it starts. Was the file edited?")
        end = max(span.end for span in reference.spans)
        rows.append(reference._asdict() | {"id": document.key, "end": end, "document": document})
    return rows


def _document(row: Row, text: str, mask_names: bool) -> Document:
    document = with_text(row["document"], row["spans"], f"Post {row['post_id'][:8]}", text)
    return mask_document(document) if mask_names else document


def _item(row: Row, text: str, mask_names: bool) -> Row:
    span = Span(row["start"], row["end"])
    if mask_names:
        text, span = mask(text).text, mask(text).span(span)
        row["subreddit"] = mask_subreddit(row.get("subreddit"))
    return {"deleted": False, **row, "text": text, "token": text[slice(*span)], **span._asdict()}


class _DumpPosts:
    """A post's id is a hash of its source id and text, so an equal id proves the text."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.posts: dict[str, Post] = {}
        self._wanted = {row["post_id"] for row in rows}
        self._ends: defaultdict[str, set[int]] = defaultdict(set)
        """By source id, where the rows' spans end."""
        for row in rows:
            self._ends[row.get("source_id") or ""].add(row["end"])
        self._spellings: defaultdict[str, set[str]] = defaultdict(set)
        """By bare id, the source ids that the rows give."""
        for source in (sources := {row.get("source_id") or "" for row in rows}):
            self._spellings[bare_id(source)].add(source)
        self._seen: defaultdict[str, dict[Identity, bool]] = defaultdict(dict)
        """By bare id, the dumps' posts, and whether any version of each is a deleted one."""
        self._has_ids = all(identify(source, "", None, None) for source in sources)
        """If not, a row's Reddit id shows only with its post, so every deletion is noted."""

    def read(self, files: Sequence[Path], columns: Columns, result: Rehydrated) -> Iterator[int]:
        """Search the dumps, and note their faults in `result`. Yields the bytes read so far."""
        sources = {f"{kind}{bare}" for bare in self._spellings for kind in ("", "t1_", "t3_")}
        can_pick, before = sources and self._has_ids and not columns.id, 0
        for file in files:
            with Stream(file, columns.encoding, tolerant=True) as stream:
                pick = id_filter(sources, stream.head) if can_pick else None
                for post in read_posts(stream, columns, pick):
                    if post:
                        self._offer(post)
                    yield before + stream.position
            before += file.stat().st_size
            if stream.report.cut_off:
                result.cut_off.append(file)
            result.bad_lines += stream.report.bad_lines

    def _offer(self, post: Post) -> None:
        bare = bare_id(post.source_id)
        ids = {post.id, *(content_id(name, post.text) for name in self._spellings.get(bare, ()))}
        for post_id in ids & self._wanted:
            if post.deleted or post_id not in self.posts:
                self.posts[post_id] = post
        for flair in self._flairs(post) if post.flair else ():
            if flair.id in self._wanted and (post.deleted or flair.id not in self.posts):
                self.posts[flair.id] = flair
        is_of_use = bare in self._spellings or (post.deleted and not self._has_ids)
        if is_of_use and (identity := identity_of(post)):
            seen = self._seen[id_in(identity)]
            seen[identity] = post.deleted or seen.get(identity, False)

    def _flairs(self, post: Post) -> Iterator[Post]:
        """What may have been mined of a post's flair: all of it, or only a match."""
        flair, ends = normalise(post.flair), self._ends.get(post.source_id) or self._ends.get("")
        parts = {flair[at : at + end] for end in ends or () for at in range(len(flair) - end + 1)}
        return map(post.flair_post, {flair, *parts} if ends else ())

    def fate(self, row: Row) -> str:
        """Empty for a row that can be filled in."""
        post, source = self.posts.get(row["post_id"]), row.get("source_id") or ""
        stated = identify(source, "", row.get("subreddit"), row.get("created_utc"))
        own = (post and identity_of(post)) or stated
        seen = self._seen.get(id_in(own), {}).items() if own else ()
        versions = [is_gone for identity, is_gone in seen if own and is_same_post(own, identity)]
        if not post:
            return "deleted" if any(versions) else "edited" if versions else "missing"
        return "deleted" if post.deleted or any(versions) or row.get("deleted") else ""
