"""Builds the index that Distrib counts fillers in."""

from dataclasses import dataclass
from pathlib import Path

from pronoun_studio.actions.mining import MiningResult
from pronoun_studio.actions.projects import PathLike, Paths, as_paths
from pronoun_studio.english.it_patterns import split_sentences
from pronoun_studio.formats.fields import Columns
from pronoun_studio.formats.posts import find_inputs, read_posts
from pronoun_studio.formats.streams import Stream
from pronoun_studio.runtime.errors import InputError, UnconfirmedError
from pronoun_studio.runtime.progress import OnProgress, Progress, unreported

_POSTS_A_REPORT = 1000


@dataclass(frozen=True, slots=True)
class Indexed:
    posts: int
    words: int
    bad_lines: int
    is_cut_off: bool
    warnings: list[str]


def build_it_index(
    out: PathLike,
    paths: Paths,
    columns: Columns | None = None,
    *,
    force: bool = False,
    on_progress: OnProgress = unreported,
) -> Indexed:
    """From anything that `mine` reads. A post that comes twice counts once."""
    from pronoun_studio.tasks.it.counts import IndexBuilder, is_index

    columns = columns or Columns()
    # `it-index DUMP OTHER`, with the output forgotten, must not cost the first dump.
    if Path(out).is_file() and Path(out).stat().st_size and not (force or is_index(Path(out))):
        cause = f"{out} exists and is no index. The first path is the one to write."
        raise UnconfirmedError(cause, "replace it")
    inputs = find_inputs(as_paths(paths), columns)
    files, passed_over = inputs.files, inputs.passed_over
    builder, seen, reports = IndexBuilder(), set(), {}
    done, total = 0, sum(file.stat().st_size for file in files)
    for file in files:
        with Stream(file) as stream:
            for post in filter(None, read_posts(stream, columns)):
                stream.report.has_posts = True
                if (number := int(post.id, 16)) not in seen:
                    seen.add(number)
                    builder.add(split_sentences(post.text))
                if not len(seen) % _POSTS_A_REPORT:
                    on_progress(Progress("Indexing", done + stream.position, total))
            reports[file], done = stream.report, done + stream.position
    if not builder.words:
        raise InputError("The input holds no text to index.")
    on_progress(Progress("Sorting"))
    builder.save(Path(out))
    read = MiningResult(files=reports, passed_over=passed_over)
    return Indexed(len(seen), builder.words, read.bad_lines, bool(read.cut_off), read.warnings)
