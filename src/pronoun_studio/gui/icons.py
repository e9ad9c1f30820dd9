"""Material Design icons, from QtAwesome's font.

Importing QtAwesome loads all of Qt's classes and twelve fonts, which would be a fifth of a launch.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

_SIDES = (20, 40, 64, 128, 256)
"""The rail's size, its double, and larger ones to scale down from."""


@cache
def draw_icon(name: str, colour: str) -> QIcon:
    """The Material Design icon of that name, in a colour."""
    if not (loaded := _font()):  # another release may keep its files elsewhere
        import qtawesome

        return QIcon(qtawesome.icon(f"mdi6.{name}", color=colour))
    font, glyph, icon = QFont(loaded[0]), chr(int(loaded[1][name], 16)), QIcon()
    for side in _SIDES:
        picture = QPixmap(side, side)
        picture.fill(Qt.GlobalColor.transparent)
        font.setPixelSize(round(side * 0.875))
        with QPainter(picture) as painter:
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(picture.rect(), Qt.AlignmentFlag.AlignCenter, glyph)
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
            icon.addPixmap(picture, mode)
    return icon


@cache
def _font() -> tuple[str, dict[str, str]] | None:
    """Its family, and each icon's code point."""
    package = find_spec("qtawesome")
    folder = Path((package and package.origin) or "").parent / "fonts"
    fonts, maps = (sorted(folder.glob(f"materialdesignicons6-*.{end}")) for end in ("ttf", "json"))
    if not (fonts and maps):
        return None
    number = QFontDatabase.addApplicationFontFromData(fonts[-1].read_bytes())
    families = QFontDatabase.applicationFontFamilies(number)
    return (families[0], json.loads(maps[-1].read_bytes())) if families else None
