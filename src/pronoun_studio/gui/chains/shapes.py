"""The few shapes that a picture of chains is made of, and two ways to draw them."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

import regex
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPainter, QPainterPath, QPen

Point = tuple[float, float]
_RADIUS = 4
_NOT_XML = regex.compile(r"[\p{Cc}\p{Cs}\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Text:
    """A word or a label."""

    at: Point
    """The left end of its baseline."""
    text: str
    font: QFont
    colour: str


@dataclass(frozen=True, slots=True)
class Box:
    """A rounded rectangle, with an outline of the width `line`."""

    area: QRectF
    colour: str
    fill: float
    """The colour's opacity inside."""
    line: float = 1
    dashed: bool = False
    chain: int | None = None


@dataclass(frozen=True, slots=True)
class Arc:
    """A link from a mention to its antecedent."""

    points: tuple[Point, Point, Point, Point]
    """A cubic curve, with a dot at its end."""
    colour: str
    opacity: float
    line: float
    chain: int | None = None


@dataclass(frozen=True, slots=True)
class Mark:
    """A small triangle that points up."""

    tip: Point
    colour: str

    @property
    def corners(self) -> list[Point]:
        """The tip, then the two lower corners."""
        x, y = self.tip
        return [(x, y), (x + 4.5, y + 7), (x - 4.5, y + 7)]


Shape = Text | Box | Arc | Mark


def paint(painter: QPainter, shapes: Iterable[Shape]) -> None:
    """Draw shapes with Qt, on screen or into a picture."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for shape in shapes:
        colour = QColor(shape.colour)
        match shape:
            case Text():
                painter.setFont(shape.font)
                painter.setPen(colour)
                painter.drawText(QPointF(*shape.at), shape.text)
            case Box():
                style = Qt.PenStyle.DashLine if shape.dashed else Qt.PenStyle.SolidLine
                painter.setPen(QPen(colour, shape.line, style if shape.line else Qt.PenStyle.NoPen))
                colour.setAlphaF(shape.fill)
                painter.setBrush(colour)
                painter.drawRoundedRect(shape.area, _RADIUS, _RADIUS)
            case Arc():
                colour.setAlphaF(shape.opacity)
                start, near, far, end = (QPointF(*point) for point in shape.points)
                path = QPainterPath(start)
                path.cubicTo(near, far, end)
                painter.strokePath(path, QPen(colour, shape.line))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour)
                painter.drawEllipse(end, shape.line + 1.2, shape.line + 1.2)
            case Mark():
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour)
                painter.drawPolygon([QPointF(*corner) for corner in shape.corners])


def as_svg(shape: Shape) -> str:
    """A shape as an SVG element. Those of chain 3 have the class "c3"."""
    match shape:
        case Text(at=(x, y), font=font):
            metrics = QFontMetricsF(font)
            style = ' font-weight="600"' if font.bold() else ""
            style += ' font-style="italic"' if font.italic() else ""
            # textLength keeps words inside their boxes for a reader who lacks the font.
            return (
                f'<text x="{x:.1f}" y="{y:.1f}" font-size="{QFontInfo(font).pixelSize()}"{style} '
                f'fill="{shape.colour}" textLength="{metrics.horizontalAdvance(shape.text):.1f}" '
                f'lengthAdjust="spacingAndGlyphs">{xml_text(shape.text)}</text>'
            )
        case Box(area=area):
            dashes = ' stroke-dasharray="4 2"' if shape.dashed else ""
            return (
                f'<rect class="c{shape.chain or 0}" x="{area.x():.1f}" y="{area.y():.1f}" '
                f'width="{area.width():.1f}" height="{area.height():.1f}" rx="{_RADIUS}" '
                f'fill="{shape.colour}" fill-opacity="{shape.fill}" stroke="{shape.colour}" '
                f'stroke-width="{shape.line}"{dashes}/>'
            )
        case Arc(points=points):
            start, *rest = (f"{x:.1f},{y:.1f}" for x, y in points)
            return (
                f'<g class="c{shape.chain or 0}" opacity="{shape.opacity}" '
                f'stroke-width="{shape.line}">'
                f'<path d="M{start} C{" ".join(rest)}" fill="none" stroke="{shape.colour}"/>'
                f'<circle cx="{points[3][0]:.1f}" cy="{points[3][1]:.1f}" r="{shape.line + 1.2}" '
                f'fill="{shape.colour}"/></g>'
            )
        case Mark():
            corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.corners)
            return f'<polygon points="{corners}" fill="{shape.colour}"/>'


def xml_text(text: str) -> str:
    """Escape text for XML or HTML, and replace the characters that XML forbids."""
    return escape(_NOT_XML.sub("\ufffd", text))
