"""A report as sections of prose, tables and pictures, and its two renderings."""

from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from fmebn.pictures.bars import printable

TEXT_ROWS, PAGE_ROWS = 15, 500

STYLE = """
body { font: 15px/1.5 Helvetica, Arial, sans-serif; color: #1f2933; max-width: 62em; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { font-size: 1.1em; margin: 2em 0 0.3em } p { margin: 0.3em 0 }
table { border-collapse: collapse; margin: 0.5em 0; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: 0.25em 1.2em 0.25em 0; border-bottom: 1px solid #dfe3e8 }
th { color: #52606d; font-weight: normal } figure { margin: 0.5em 0; overflow: auto }
"""


class Section(NamedTuple):
    """The first of `rows` is the header. `picture` returns SVG, and is only called for a page."""

    title: str
    prose: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    picture: Callable[[], str] | None = None


def as_text(sections: Sequence[Section], most_rows: int = TEXT_ROWS) -> str:
    blocks = []
    for title, prose, rows, _ in sections:
        table, rest = _shortened(rows, most_rows)
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        if body := [*map(printable, prose), *lines, *rest]:
            blocks.append("\n  ".join([printable(title), *body]))
    return "\n\n".join(blocks)


def as_html(title: str, sections: Sequence[Section]) -> str:
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width">{_tag("title", title)}'
    body = "\n".join([_tag("h1", title), *(line for section in sections for line in _html(section))])
    return (
        f'<!DOCTYPE html>\n<html lang="en"><head>{head}<style>{STYLE}</style></head>\n<body>\n{body}\n</body></html>\n'
    )


def _html(section: Section) -> Iterator[str]:
    yield _tag("h2", section.title)
    yield from (_tag("p", line) for line in section.prose)
    if section.picture:
        yield f"<figure>{section.picture()}</figure>"
    table, rest = _shortened(section.rows, PAGE_ROWS)
    if table:
        rows = ("".join(_tag("td" if number else "th", cell) for cell in row) for number, row in enumerate(table))
        yield "<table>\n" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table>"
    yield from (_tag("p", line) for line in rest)


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(printable(text))}</{name}>"


def _shortened(rows: Sequence[Sequence[str]], most: int) -> tuple[list[list[str]], list[str]]:
    """Keep the first rows and the columns that are not blank there, with a line about the rest."""
    shown = rows[: most + 1]
    columns = [list(map(printable, column)) for column in zip(*shown, strict=True) if any(column[1:])]
    rest = [f"... and {len(rows) - len(shown):,} more"] if len(rows) > len(shown) else []
    return list(map(list, zip(*columns, strict=True))), rest
