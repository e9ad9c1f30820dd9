"""What every study's results offer, and how their figures are written in tables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Protocol

from pronoun_studio.formats.study_tables import Table
from pronoun_studio.metrics.proportions import ALPHA
from pronoun_studio.plots.palette import Look

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report(Protocol):
    name: ClassVar[str]

    @property
    def warnings(self) -> Sequence[str]: ...

    @property
    def caption(self) -> str:
        """What was measured, and on how much."""

    def tables(self) -> dict[str, Table]: ...

    def sentences(self) -> Table:
        """The cases to read."""

    def figure(self, look: Look | None = None) -> "Figure": ...

    def as_dict(self) -> dict[str, object]: ...


def points(share: float | None) -> str:
    return "–" if share is None else f"{share * 100:.1f}"


def signed(gap: float | None, p_value: float | None = None) -> str:
    """With a star if it is significant."""
    if gap is None:
        return "–"
    star = "*" * (p_value is not None and p_value < ALPHA)
    return (f"{gap * 100:+.1f}" if round(gap, 3) else "0.0") + star


def p_text(p_value: float | None) -> str:
    if p_value is None:
        return "–"
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
