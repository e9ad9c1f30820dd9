"""Colours for the window and the plots. The series follow Okabe and Ito's colour-blind set."""

from dataclasses import dataclass

FIGURE_FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True, slots=True)
class Palette:
    """The colours of one theme, by what each is used for."""

    window: str
    surface: str
    rail: str
    border: str
    text: str
    muted: str
    faint: str
    """Distant context. It still meets WCAG's 4.5:1 on the surface."""
    accent: str
    on_accent: str
    accent_soft: str
    highlight: str
    on_highlight: str
    warning: str
    warning_soft: str
    series: tuple[str, ...]


LIGHT = Palette(
    window="#f4f5f8",
    surface="#ffffff",
    rail="#e9ebf1",
    border="#d8dbe4",
    text="#1b1e27",
    muted="#565d6e",
    faint="#6f7585",
    accent="#4f46c8",
    on_accent="#ffffff",
    accent_soft="#e6e4fb",
    highlight="#ffe08a",
    on_highlight="#1b1e27",
    warning="#8f4300",
    warning_soft="#fdeedd",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
)
DARK = Palette(
    window="#17181f",
    surface="#20222b",
    rail="#121319",
    border="#363947",
    text="#e9eaf0",
    muted="#a7adbd",
    faint="#888e9f",
    accent="#a5a0ff",
    on_accent="#16142e",
    accent_soft="#35335e",
    highlight="#f2c94c",
    on_highlight="#17181f",
    warning="#ffb871",
    warning_soft="#3d2d1a",
    series=("#56b4e9", "#e69f00", "#2fc49b", "#e39ac4", "#f0e442", "#ff8547"),
)


@dataclass(frozen=True, slots=True)
class Look:
    """How a figure is to be drawn."""

    palette: Palette = LIGHT
    width: int = 640
    height: int = 400
    """In pixels at 96 to the inch."""
