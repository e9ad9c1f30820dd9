"""What every study's results offer, and how their numbers are shown."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Protocol

from pronoun_studio.formats.study_tables import Number, Rows
from pronoun_studio.metrics.proportions import ALPHA
from pronoun_studio.plots.palette import Look

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report(Protocol):
    """The results of a study."""

    name: ClassVar[str]

    @property
    def warnings(self) -> Sequence[str]:
        """What a reader of the figures should know, such as a system that was left out."""

    @property
    def caption(self) -> str:
        """What was measured, and on how much."""

    def tables(self) -> dict[str, Rows]:
        """The tables, by title."""

    def sentences(self) -> Rows:
        """A table of the cases to read, with the sentence in its last column."""

    def figure(self, look: Look | None = None) -> "Figure":
        """Draw the figure. `look` sets its size and colours."""

    def as_dict(self) -> dict[str, object]:
        """What `--json` prints."""


def points(share: float | None) -> Number:
    """A share, shown in percentage points."""
    return Number(share, lambda share: f"{share * 100:.1f}")


def signed(gap: float | None) -> Number:
    """A difference of shares, shown in percentage points with its sign."""
    return Number(gap, lambda gap: f"{gap * 100:+.1f}" if round(gap, 3) else "0.0")


def probability(p_value: float | None) -> Number:
    """A p-value, shown to three places."""
    return Number(p_value, lambda p: "<0.001" if p < 0.001 else f"{p:.3f}")


def starred(gap: float | None, p_value: float | None) -> str:
    """A difference as a figure shows it: with a star if it is significant."""
    return f"{signed(gap)}*" if p_value is not None and p_value < ALPHA else str(signed(gap))
