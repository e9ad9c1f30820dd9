"""What there is to say about how a file was read."""

from dataclasses import dataclass, field
from typing import Self

from pronoun_studio.runtime.wording import counted

_PROBLEMS_KEPT, _PROBLEMS_NAMED = 100, 10


@dataclass
class ReadReport:
    """What went wrong, and what was guessed, while one file was read."""

    bad_lines: int = 0
    problems: list[tuple[int, str]] = field(default_factory=list)
    """The number and the fault of the first hundred bad lines."""
    cut_off: str | None = None
    """Why the file ended early."""
    encoding: str = ""
    """Empty for UTF-8."""
    has_posts: bool = False
    unread: list[str] = field(default_factory=list)
    """The columns or keys that seem to hold text, and were not mined."""
    notes: dict[str, str] = field(default_factory=dict)
    """Further warnings: the first of each kind."""
    private: list[str] = field(default_factory=list)
    """The names of its members, sheets or tables that were never public."""
    unplaced: int = 0
    """Posts with matches that a filter left out for lack of a date or a subreddit."""
    lines: int = 0
    finds: dict[str, float] = field(default_factory=dict)
    """How many distinct finds each sampled finder had in a part."""

    def bad_line(self, number: int, reason: str) -> None:
        """Count a line that could not be read, and keep the reason for the first hundred."""
        self.bad_lines += 1
        if len(self.problems) < _PROBLEMS_KEPT:
            self.problems.append((number, reason))

    def extend(self, later: "ReadReport", member: str = "") -> Self:
        """Add the report on the next part of the file, or on a `member` if the file is a zip."""
        place = member and f" in {member}"
        self.problems += [(number + self.lines, why + place) for number, why in later.problems]
        del self.problems[_PROBLEMS_KEPT:]
        self.bad_lines += later.bad_lines
        self.cut_off = self.cut_off or (later.cut_off and later.cut_off + place)
        self.encoding = self.encoding or later.encoding
        self.has_posts |= later.has_posts
        self.unread += [key for key in later.unread if key not in self.unread]
        for kind, note in later.notes.items():
            self.notes.setdefault(kind + place, note)
        self.private += later.private
        self.unplaced += later.unplaced
        self.lines += 0 if member else later.lines
        return self

    def warnings(self, name: str) -> list[str]:
        """A sentence for each fault, about the file of that name."""
        warnings = []
        if self.cut_off:
            warnings.append(
                f"{name} is cut off: {self.cut_off}. What came before was mined. "
                "Get the whole file and mine it again."
            )
        elif not self.has_posts:
            warnings.append(f"{name} holds no posts.")
        if self.bad_lines:
            lines = [f"line {number}, {why}" for number, why in self.problems[:_PROBLEMS_NAMED]]
            lines += ["and more"] if self.bad_lines > _PROBLEMS_NAMED else []
            count = counted(self.bad_lines, "broken line")
            warnings.append(f"{name}: skipped {count} ({'; '.join(lines)}).")
        if self.unread:
            warnings.append(
                f"{name} has words in columns that were not mined. If they are part of the posts, "
                f"give --text-column for each text column: {', '.join(self.unread)[:300]}."
            )
        return warnings + list(self.notes.values())
