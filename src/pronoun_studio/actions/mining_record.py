"""Notes in the project what a mining run looked for, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from pronoun_studio import __version__
from pronoun_studio.domain.counts import Search
from pronoun_studio.domain.masking import mask_subreddit
from pronoun_studio.domain.settings import default_stop_list
from pronoun_studio.formats.fields import subreddit_name
from pronoun_studio.formats.file_names import public_file_name
from pronoun_studio.formats.parts import Part
from pronoun_studio.formats.read_report import ReadReport
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.store.mining_runs import MinedFile, MiningRun, Sought, record_run
from pronoun_studio.store.project import Project
from pronoun_studio.tasks.query import Query


class RunRecord:
    """Writes one run's record, in the transactions that save its matches."""

    def __init__(self, query: Query, lexicon: Lexicon, parts: Sequence[Part]) -> None:
        self._query, self._stop_list = query, lexicon.stop_list
        self._sizes = {part.path: part.path.stat().st_size for part in parts}
        self._files: dict[Path, MinedFile] = {}

    def name_files(self) -> None:
        """Call it before a save that is to record anything. It opens every file, the first time."""
        self._files = self._files or {
            path: MinedFile(public_file_name(path, self._query.columns), size)
            for path, size in self._sizes.items()
        }

    def begun(self, project: Project, search: Search) -> None:
        """Note that a search has saved matches, in case the run never ends."""
        record_run(project.database, self._run(search, set(), finished=False))

    def finished(
        self, project: Project, search: Search, reports: Mapping[Part, ReadReport], finds: int
    ) -> None:
        """Note that a search has read all the files. A sample was drawn from so many `finds`."""
        cut_off = {part.path for part, report in reports.items() if report.cut_off}
        run = self._run(search, cut_off, finished=True)
        record_run(project.database, replace(run, finds=finds))

    def _run(self, search: Search, cut_off: set[Path], *, finished: bool) -> MiningRun:
        query, finders = self._query, self._query.tasks[search.task]
        names = (mask_subreddit(subreddit_name(name).casefold()) for name in query.subreddits)
        is_stopped = any(f.uses_stop_list for f in finders if f.name in search.finders)
        is_edited = set(self._stop_list) != set(default_stop_list())
        sought = Sought(
            search.task,
            search.finders,
            *((query.sample_size, query.seed) if search.draw else (0, 0)),
            tuple(sorted(set(filter(None, names)))),
            query.since,
            query.until,
            len(self._stop_list) if is_stopped and is_edited else None,
        )
        files = {replace(file, cut_off=path in cut_off) for path, file in self._files.items()}
        today = datetime.now(UTC).date()
        return MiningRun(sought, tuple(sorted(files)), today, __version__, finished)
