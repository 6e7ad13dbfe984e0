"""What the commands that learn and score whole models share: options and reports."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fmebn.cli.terminal import tell
from fmebn.pictures.bars import printable
from fmebn.reasoner.learning.settings import EXPANSIONS, KERNEL_NAMES

if TYPE_CHECKING:
    from fmebn.ontology.theory import Theory
    from fmebn.reasoner.learning.evaluation import Scores
    from fmebn.reasoner.learning.levels import LevelRecipe

LEVEL_OPTIONS = ("expansion", "virtual", "kernel", "bandwidth", "bins", "most_parents", "required", "forbidden")


def add_arcs(group: "argparse._ActionsContainer") -> None:
    group.add_argument("--parents", dest="most_parents", metavar="N", type=int, help="of a node, at most (default: 3)")
    for flag, dest in (("require", "required"), ("forbid", "forbidden")):
        group.add_argument(f"--{flag}", dest=dest, metavar="A:B", type=_arc, action="append", help=f"{flag} A -> B")


def add_levels(parser: argparse.ArgumentParser, title: str) -> None:
    group = parser.add_argument_group(title)
    group.add_argument(
        "--expand", dest="expansion", choices=EXPANSIONS, help="how to make virtual rows (default: joint)"
    )
    group.add_argument("--virtual", metavar="N", type=int, help="how many to make (default: 500)")
    group.add_argument("--kernel", choices=KERNEL_NAMES, help="of the diffusion (default: normal)")
    group.add_argument("--bandwidth", metavar="SHARE", type=float, help="of each column's range (default: Huang's)")
    group.add_argument("--bins", metavar="N", type=int, help="equal levels of each column (default: 5)")
    add_arcs(group)


def given(options: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def level_recipes(options: argparse.Namespace) -> dict[str, "LevelRecipe"]:
    """Return the recipe asked for, and after it the same one unexpanded, by their labels."""
    from dataclasses import replace

    from fmebn.reasoner.learning.levels import LevelRecipe

    recipe = LevelRecipe(**given(options, [*LEVEL_OPTIONS, "seed"]))
    expanded = {} if recipe.expansion == "none" else {f"expanded ({recipe.expansion})": recipe}
    return expanded | {"unexpanded": replace(recipe, expansion="none")}


def print_grid(rows: Sequence[Sequence[object]]) -> None:
    """Print rows as columns, the first flush left and the others flush right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    for label, *rest in cells:
        print("  ".join([label.ljust(first), *map(str.rjust, rest, others)]))


def print_scores(scores: Mapping[str, "Scores"]) -> None:
    rows = [(label, f"{each.accuracy:.1%}", f"{each.log_loss:.3f}") for label, each in scores.items()]
    print_grid([("model", "accuracy", "log loss"), *rows])


def save_theory(theory: "Theory", path: str) -> None:
    from fmebn.ontology.saving import write_document
    from fmebn.ontology.statements import Document

    tell(*write_document(Document(theory), path).notes)


def _arc(text: str) -> tuple[str, str]:
    parent, colon, child = text.partition(":")
    if not colon:
        raise argparse.ArgumentTypeError(f"expected PARENT:CHILD, found {text!r}")
    return parent.strip(), child.strip()
