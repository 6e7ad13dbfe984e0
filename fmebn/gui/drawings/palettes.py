"""The colour and the type of each role that a shape or a widget can have."""

from collections.abc import Mapping
from typing import NamedTuple

Palette = Mapping[str, str]

_COLOURS = {  # Light, then dark.
    "window": ("#fafafa", "#1c1c1c"),
    "paper": ("#ffffff", "#141517"),
    "card": ("#ffffff", "#222428"),
    "field": ("#fdfdfd", "#292929"),
    "band": ("#f3f4f6", "#26282c"),
    "rule": ("#e1e3e8", "#33363c"),
    "edge": ("#c3c8d1", "#4a4f58"),
    "arc": ("#8f98a6", "#7c8594"),
    "ink": ("#1c1f24", "#eceef1"),
    "muted": ("#646c79", "#9ba3b0"),
    "track": ("#e9ecf1", "#33373e"),
    "bar": ("#7fa3d6", "#5680b8"),
    "accent": ("#1565c8", "#62b4ff"),
    "accent-wash": ("#e5effc", "#1b3049"),
    "finding": ("#b86e00", "#f0b24d"),
    "finding-wash": ("#fdf3df", "#3b2f18"),
    "resident": ("#c9971c", "#d9b04a"),
    "resident-wash": ("#fff6d9", "#39311a"),
    "input": ("#8490a1", "#8792a3"),
    "input-wash": ("#eef1f5", "#2a2e35"),
    "context": ("#3f9463", "#5dba84"),
    "context-wash": ("#e6f5ec", "#1a3326"),
    "error": ("#c42b2b", "#ff8a80"),
    "error-wash": ("#fdecec", "#432020"),
    "series0": ("#1565c8", "#62b4ff"),
    "series1": ("#d9730d", "#ffab5c"),
    "series2": ("#1f8a5b", "#5fd0a0"),
    "series3": ("#b5389a", "#f08ad8"),
    "series4": ("#6f52d1", "#ad9bff"),
    "series5": ("#0b8794", "#4fd1de"),
}
PALETTES: dict[str, Palette] = {
    theme: {role: pair[number] for role, pair in _COLOURS.items()} for number, theme in enumerate(("light", "dark"))
}


class Face(NamedTuple):
    """A size in pixels at 96 dots an inch."""

    size: int
    bold: bool = False
    fixed: bool = False


FACES = {
    "body": Face(13),
    "strong": Face(13, bold=True),
    "small": Face(12),
    "label": Face(12, bold=True),
    "heading": Face(16, bold=True),
    "title": Face(28, bold=True),
    "code": Face(13, fixed=True),
}


def series(number: int) -> str:
    """Return the role of one of several curves."""
    return f"series{number % 6}"


def blend(colour: str, onto: str, share: float) -> str:
    """Mix a share of one colour into another.

    >>> blend("#ff0000", "#000000", 0.2)
    '#330000'
    """
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(onto[1:]), strict=True)
    return "#" + bytes(round(top * share + below * (1 - share)) for top, below in channels).hex()
