"""Pictures as files."""

from fmebn.files import PathLike, extension, write_atomically

PICTURES = (".svg", ".png")
ZOOM = 2


def write_picture(svg: str, path: PathLike) -> None:
    """Write an SVG document as it is or, if the name ends in `.png`, as pixels."""
    write_atomically(path, to_png(svg) if extension(path) == ".png" else svg)


def to_png(svg: str) -> bytes:
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=ZOOM, sans_serif_family="DejaVu Sans"))
