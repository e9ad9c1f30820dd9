"""What a mining run found, and what it has to say of its input."""

from dataclasses import dataclass, field
from pathlib import Path

from pronoun_studio.formats.streams import ReadReport
from pronoun_studio.runtime.wording import counted, describe_bytes

_LINES_NAMED = 10


@dataclass
class MiningResult:
    """What `mine` did."""

    matches: int = 0
    """How many matches this run added."""
    repeats: int = 0
    """Finds that the project already had."""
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
    private: list[str] = field(default_factory=list)
    """The names of files of private messages or drafts, which were not read."""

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
    def summary(self) -> str:
        """The outcome in a sentence or two."""
        added = f"Added {counted(self.matches, 'match')}"
        if self.cancelled:
            return f"Cancelled. {added}; mine again to go on from there."
        known = f", and found {self.repeats:,} that the project has" if self.repeats else ""
        removed = f" Left out {self.removed:,} in removed posts." if self.removed else ""
        said = f"{added} from {counted(len(self.files), 'file')}{known}.{removed}"
        if self.private:
            said += f" Passed over private messages and drafts: {', '.join(self.private)[:300]}."
        if self.bytes_skipped:
            said += f" Skipped {describe_bytes(self.bytes_skipped)}, mined before."
        return said

    @property
    def warnings(self) -> list[str]:
        """A sentence for each fault in the input."""
        warnings = []
        for path, report in self.files.items():
            if report.cut_off:
                warnings.append(
                    f"{path.name} is cut off: {report.cut_off}. What came before was mined. "
                    "Get the whole file and mine it again."
                )
            elif not report.has_posts:
                warnings.append(f"{path.name} holds no posts.")
            if report.bad_lines:
                lines = [f"line {n}, {why}" for n, why in report.problems[:_LINES_NAMED]]
                lines += ["and more"] if report.bad_lines > _LINES_NAMED else []
                count = counted(report.bad_lines, "broken line")
                warnings.append(f"{path.name}: skipped {count} ({'; '.join(lines)}).")
            if report.unread_columns:
                warnings.append(
                    f"Of {path.name}, only the title was mined. If one of its other columns holds "
                    f"text, name it as a text column: {', '.join(report.unread_columns)[:300]}."
                )
            if report.not_utf8:
                warnings.append(f"{path.name} is not all UTF-8; the rest was read as Windows-1252.")
        if self.unplaced:
            warnings.append(
                f"The filters left out {counted(self.unplaced, 'matching post')} with no "
                "subreddit or no readable date. Dates must be Unix times or year-month-day."
            )
        return warnings + [f"Passed over: {reason}" for reason in self.passed_over]

    def as_dict(self) -> dict[str, object]:
        """What `mine --json` prints."""
        return {
            "matches": self.matches,
            "repeats": self.repeats,
            "removed": self.removed,
            "bad_lines": self.bad_lines,
            "problems": [
                {"file": str(path), "line": number, "reason": reason}
                for path, report in self.files.items()
                for number, reason in report.problems
            ],
            "cut_off": list(map(str, self.cut_off)),
            "private": self.private,
            "unplaced": self.unplaced,
            "cancelled": self.cancelled,
            "files": len(self.files),
            "bytes": self.bytes_read,
            "bytes_skipped": self.bytes_skipped,
            "seconds": round(self.seconds, 3),
            "warnings": self.warnings,
        }
