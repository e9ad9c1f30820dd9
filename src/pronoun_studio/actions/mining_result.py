"""What a mining run reports."""

from dataclasses import dataclass, field
from pathlib import Path

from pronoun_studio.actions.context import FetchedContext
from pronoun_studio.domain.counts import Total
from pronoun_studio.formats.read_report import ReadReport
from pronoun_studio.formats.streams import describe_encoding
from pronoun_studio.runtime.wording import counted, describe_bytes


@dataclass
class MiningResult:
    """What `mine` did."""

    matches: int = 0
    """How many matches this run added."""
    repeats: int = 0
    """Finds that were not new: the project had them, or they are `duplicates`."""
    removed: int = 0
    """Finds in posts that were removed at their authors' request, which stay out."""
    cancelled: bool = False
    bytes_read: int = 0
    bytes_skipped: int = 0
    """Those that an earlier run had mined in the same way."""
    seconds: float = 0
    files: dict[Path, ReadReport] = field(default_factory=dict)
    """The files that were read to their end, by this run or an earlier one."""
    passed_over: list[str] = field(default_factory=list)
    private_files: list[str] = field(default_factory=list)
    """The names of those that were `passed_over` for holding private messages or drafts."""
    counts: dict[str, Total] = field(default_factory=dict)
    """For each task, all that has been searched in this way, by this run or an earlier one."""
    context: FetchedContext = field(default_factory=FetchedContext)
    """What a second pass added."""
    duplicates: int = 0
    """Those of the `repeats` that this run had itself found, in another copy of their post."""

    @property
    def private(self) -> list[str]:
        """The `private_files`, and such members, sheets or tables of the files that were read."""
        return self.private_files + [n for report in self.files.values() for n in report.private]

    @property
    def bad_lines(self) -> int:
        """How many broken lines or rows were skipped."""
        return sum(report.bad_lines for report in self.files.values())

    @property
    def unplaced(self) -> int:
        """How many matching posts lacked the subreddit or date that a filter asked about."""
        return sum(report.unplaced for report in self.files.values())

    @property
    def cut_off(self) -> list[Path]:
        """The files that end early."""
        return [path for path, report in self.files.items() if report.cut_off]

    @property
    def encodings(self) -> dict[Path, str]:
        """The encoding of each file that is not in UTF-8."""
        return {path: report.encoding for path, report in self.files.items() if report.encoding}

    @property
    def summary(self) -> str:
        """The outcome in a sentence or two."""
        added = f"Added {counted(self.matches, 'match')}"
        if self.cancelled:
            return f"Cancelled. {added}; mine again to go on from there."
        said = f"{added} from {counted(len(self.files), 'file')}."
        if known := self.repeats - self.duplicates:
            said += (
                f" {counted(known, 'other find was', 'other finds were')} in the project already."
            )
        if self.duplicates:
            twice = counted(self.duplicates, "duplicate")
            said += f" Left out {twice}, since some posts are in the input more than once."
        if self.removed:
            said += f" Left out {self.removed:,} in removed posts."
        for total in dict.fromkeys(self.counts.values()):
            size = f"{counted(total.words, 'word')} in {counted(total.posts, 'post')}"
            said += f" Searched so far: {f'about {size}, by a sample' if total.sampled else size}."
        if self.context.parents or self.context.titles:
            said += f" {self.context.summary}"
        for encoding in dict.fromkeys(self.encodings.values()):
            names = [path.name for path, own in self.encodings.items() if own == encoding]
            said += f" Read {', '.join(names)[:300]} as {describe_encoding(encoding)}."
        if self.private:
            said += f" Passed over private messages and drafts: {', '.join(self.private)[:300]}."
        if self.bytes_skipped:
            said += f" Skipped {describe_bytes(self.bytes_skipped)}, mined before."
        return said

    @property
    def warnings(self) -> list[str]:
        """A sentence for each fault in the input."""
        warnings = [w for path, report in self.files.items() for w in report.warnings(path.name)]
        if self.unplaced:
            warnings.append(
                f"The filters left out {counted(self.unplaced, 'matching post')} with no "
                "subreddit or no readable date."
            )
        return warnings + [f"Passed over: {reason}" for reason in self.passed_over]

    def as_dict(self) -> dict[str, object]:
        """What `mine --json` prints."""
        return {
            "matches": self.matches,
            "repeats": self.repeats,
            "duplicates": self.duplicates,
            "removed": self.removed,
            "counts": {task: total._asdict() for task, total in self.counts.items()},
            "context": self.context.as_dict(),
            "bad_lines": self.bad_lines,
            "problems": [
                {"file": str(path), "line": number, "reason": reason}
                for path, report in self.files.items()
                for number, reason in report.problems
            ],
            "cut_off": list(map(str, self.cut_off)),
            "encodings": {str(path): name for path, name in self.encodings.items()},
            "private": self.private,
            "unplaced": self.unplaced,
            "cancelled": self.cancelled,
            "files": len(self.files),
            "bytes": self.bytes_read,
            "bytes_skipped": self.bytes_skipped,
            "seconds": round(self.seconds, 3),
            "warnings": self.warnings,
        }
