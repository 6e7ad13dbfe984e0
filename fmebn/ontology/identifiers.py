"""Names respelt for formats that take only identifiers."""

import re
import unicodedata
from collections.abc import Callable, Iterable

_KEYWORDS = """class continuous data decision default discrete experience function instance net network node potential
    probability property table temporal type utility variable"""


def identifier(name: str) -> str:
    """Return the nearest name that every tool accepts.

    >>> identifier("Speed(ship 1,2)"), identifier("01"), identifier("été"), identifier("table")
    ('Speed_ship_1_2', 'x01', 'ete', 'xtable')
    """
    if not (name.isascii() and name.isidentifier()):
        plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
        name = re.sub("[^A-Za-z0-9_]+", "_", plain).strip("_")
    return name if name[:1].isalpha() and name not in _KEYWORDS.split() else f"x{name}"


def distinct(names: Iterable[str], spell: Callable[[str], str] = identifier) -> dict[str, str]:
    """Respell names, keeping them apart. One that needs no respelling is never changed."""
    spelt = {name: spell(name) for name in names}
    taken = {name: 1 for name, wish in spelt.items() if name == wish}
    for name, wish in spelt.items():
        if name != wish:
            while spelt[name] in taken:
                taken[wish] += 1
                spelt[name] = f"{wish}_{taken[wish]}"
            taken[spelt[name]] = 1
    return spelt
