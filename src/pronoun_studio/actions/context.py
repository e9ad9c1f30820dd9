"""The context of matches: the posts that they answer, and their threads' titles."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pronoun_studio.actions.projects import Paths, as_paths
from pronoun_studio.domain.masking import mask_text
from pronoun_studio.domain.records import SUBMISSION, Match, Post
from pronoun_studio.domain.text import normalise
from pronoun_studio.domain.threads import Context, full_id
from pronoun_studio.formats.fields import Columns
from pronoun_studio.formats.ids_only import id_filter
from pronoun_studio.formats.inputs import find_inputs
from pronoun_studio.formats.posts import read_posts
from pronoun_studio.formats.streams import Stream
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress, never
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.context import Wanted
from pronoun_studio.store.project import Project

_REPORT_EVERY_SECONDS = 0.1


@dataclass
class FetchedContext:
    """How many `parents` and `titles` a second pass added, and how many posts are `missing`."""

    parents: int = 0
    titles: int = 0
    missing: int = 0
    """Parents and threads that are in none of the inputs so far, or that were removed."""
    cancelled: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        """The outcome in a sentence or two. Empty if no match lacked any context."""
        if not (self.parents or self.titles or self.missing):
            return ""
        said = f"Fetched {counted(self.parents, 'parent')} and {counted(self.titles, 'title')}."
        if self.cancelled:
            return f"Cancelled. {said}"
        return f"{said} The input lacks {self.missing:,} more." if self.missing else said

    def as_dict(self) -> dict[str, object]:
        """As `mine --json` prints it."""
        return {key: getattr(self, key) for key in ("parents", "titles", "missing", "cancelled")}


def get_context(project: Project, match: Match) -> Context:
    """What a match's post answers, and its thread's title, if known. User names are masked."""
    context = project.context.of(match.post)
    return context._replace(title=mask_text(context.title), parent=mask_text(context.parent))


def fetch_context(
    project: Project,
    paths: Paths,
    columns: Columns | None = None,
    *,
    on_progress: OnProgress | None = None,
    cancelled: Cancelled = never,
) -> FetchedContext:
    """Read `paths` for the parents and titles that the project's matches lack, and store those.

    `columns` are as in mining. `on_progress` is told the bytes read. Once `cancelled` returns true,
    what was found so far is kept.
    """
    columns, result = columns or Columns(), FetchedContext()
    files = find_inputs(as_paths(paths), columns, project=project.path).files
    with project.transaction():  # a read-only project fails now, not after an hour's reading
        lacking = project.context.lacking()
    if not lacking:
        return result
    by_name = defaultdict(list)
    for wanted in lacking:
        by_name[wanted.name].append(wanted)
    spellings = {
        spelling for name in by_name for spelling in (name, name.partition("_")[2] or name)
    }
    posts = set[tuple[Wanted, Post, str]]()  # a title takes no part in comparing posts
    before, total = 0, sum(file.stat().st_size for file in files)
    started = reported = time.monotonic()
    for file in files:
        with Stream(file, columns.encoding, tolerant=True) as stream:
            # Where comments repeat their thread's title, any line may have a wanted one.
            can_pick = not (columns.id or b'"link_title"' in stream.head)
            pick = id_filter(spellings, stream.head) if can_pick else None
            for post in read_posts(stream, columns, pick):
                if post:
                    posts.update((w, p, p.title) for w, p in _as_context(post, by_name))
                elif cancelled():
                    result.cancelled = True
                    break
                elif on_progress and (now := time.monotonic()) > reported + _REPORT_EVERY_SECONDS:
                    reported, done = now, before + stream.position
                    on_progress(Progress("Fetching context", done, total, elapsed=now - started))
        if result.cancelled:
            break
        before += file.stat().st_size
        if stream.report.cut_off:
            result.warnings.append(f"{file.name} is cut off, so some context may be missing.")
    _store(project, [(wanted, post) for wanted, post, _ in posts], lacking, result)
    return result


def _as_context(post: Post, by_name: Mapping[str, list[Wanted]]) -> Iterator[tuple[Wanted, Post]]:
    """What a post supplies: itself, and the title of its thread if it repeats that."""
    name, thread = full_id(post), post.thread_id
    for wanted in by_name.get(name, ()):
        if wanted.fits(post):
            title = normalise(post.title)
            # ConvoKit has a thread's title in one file, and its text in another.
            is_only_title = name == thread and post.text == title
            yield wanted, replace(post, title=title, text="" if is_only_title else post.text)
    if post.title and thread and thread != name:
        for wanted in by_name.get(thread, ()):
            if wanted.fits(post) and not wanted.is_parent:
                head = Post.create(thread, "", post.subreddit, kind=SUBMISSION)
                yield wanted, replace(head, title=normalise(post.title))


def _store(
    project: Project,
    posts: Sequence[tuple[Wanted, Post]],
    lacking: Sequence[Wanted],
    result: FetchedContext,
) -> None:
    with project.transaction():
        is_removed = project.markers.covers_context if project.markers.exist() else None
        gone = {w[:2] for w, post in posts if is_removed and is_removed(post, w.name, w.thread)}
        kept = [
            (wanted, replace(post, text=mask_text(post.text), title=mask_text(post.title)))
            for wanted, post in posts
            if wanted[:2] not in gone
        ]
        project.context.add(kept)
        project.tombstones.apply_to({post.id for _, post in kept})
        project.context.prune()
        parents = {wanted[:2] for wanted in lacking if wanted.is_parent}
        titles = {wanted[:2] for wanted in lacking if not wanted.is_parent}
        missing = parents | titles
        for post, name, thread, title in project.context.all():
            result.parents += bool((name, thread) in parents and post.text)
            result.titles += bool((name, thread) in titles and title)
            missing.discard((name, thread))
        result.missing = len(missing)
