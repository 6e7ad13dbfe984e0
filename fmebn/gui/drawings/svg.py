"""Writes a drawing as SVG."""

from collections.abc import Sequence
from html import escape

from fmebn.gui.drawings.palettes import FACES, PALETTES
from fmebn.gui.drawings.shapes import Shape, extent

ANCHORS = {"w": "start", "center": "middle", "e": "end"}
MARGIN = 16


def to_svg(shapes: Sequence[Shape], family: str) -> str:
    """Return a whole document, in the light palette. `family` is the font that the drawing was measured in."""
    box = extent(shapes).grown(MARGIN)
    width, height = (round(side) for side in box.size)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{escape(family)}, Helvetica, Arial, sans-serif" stroke-linejoin="round">\n'
        f'<rect width="100%" height="100%" fill="white"/>\n<g transform="translate({-box.left:.1f} {-box.top:.1f})">\n'
        + "\n".join(map(_element, shapes))
        + "\n</g></svg>\n"
    )


def _element(shape: Shape) -> str:
    fill, stroke = (PALETTES["light"].get(role, "none") for role in (shape.fill, shape.outline))
    if shape.kind == "text":
        (x, y), face = shape.points[0], FACES[shape.face]
        return (
            f'<text x="{x:.1f}" y="{y + 0.36 * face.size:.1f}" fill="{fill}" font-size="{face.size}" '
            f'font-weight="{"bold" if face.bold else "normal"}" text-anchor="{ANCHORS[shape.anchor]}">'
            f"{escape(shape.text)}</text>"
        )
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
    tag = "polygon" if shape.kind == "polygon" else "polyline"
    return f'<{tag} points="{points}" fill="{fill}" stroke="{stroke}" stroke-width="{shape.width}"/>'
