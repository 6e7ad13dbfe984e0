"""Cross-validate a classifier on any table, or score a theory on held-out cases.

The models are fuzzy (terms and structure chosen on the training rows), fpbp and bp (three fuzzy or crisp terms, as in
the Fuzzy PR-OWL paper), and k2, which predicts the level of a number from few rows.

examples:
  fmebn evaluate iris.csv --target species --compare fpbp bp
  fmebn evaluate iris.csv --target species --plot calibration.png -o iris.mebn
  fmebn evaluate storms.csv --target loss --model k2 --expand steps
  fmebn evaluate held-out.csv --target Hostile --theory harbour.mebn
"""

import argparse
from collections.abc import Mapping
from typing import TYPE_CHECKING

from fmebn.cli.learners import LEVEL_OPTIONS, add_levels, given, level_recipes, print_grid, print_scores, save_theory
from fmebn.cli.terminal import tell
from fmebn.reasoner.learning.settings import KNOTS, STRUCTURES

if TYPE_CHECKING:
    from fmebn.reasoner.learning.classifying import Recipe
    from fmebn.reasoner.learning.evaluation import Scores
    from fmebn.reasoner.learning.levels import LevelRecipe

CLASSIFIERS = ("fuzzy", "fpbp", "bp")


def configure(parser: argparse.ArgumentParser) -> None:
    several = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument("table", metavar="CSV", help="a row for each case; numbers are readings, and text is states")
    parser.add_argument("--target", metavar="COLUMN", required=True, help="the column to predict")
    parser.add_argument("--ignore", metavar="COLUMN", help="leave these out", **several)  # type: ignore[arg-type]
    parser.add_argument("--folds", metavar="N", type=int, default=10, help="(default: 10)")
    parser.add_argument("--seed", metavar="N", type=int, help="shuffle the rows (default: deal them in order)")
    parser.add_argument("--model", choices=(*CLASSIFIERS, "k2"), default="fuzzy", help="(default: fuzzy)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--plot", metavar="FILE", help="draw the calibration, as .png, .svg or .pdf")
    parser.add_argument("-o", "--output", metavar="FILE", help="save the model, fitted on all rows, as a theory")
    parser.add_argument("--theory", metavar="SOURCE", help="score this as it is, and fit nothing", **several)  # type: ignore[arg-type]
    group = parser.add_argument_group("for classifiers")
    group.add_argument("--compare", choices=CLASSIFIERS, help="score these too", **several)  # type: ignore[arg-type]
    group.add_argument("--terms", metavar="N", type=int, help="of each scale")
    group.add_argument("--knots", choices=KNOTS, help="where the terms peak")
    group.add_argument("--structure", choices=STRUCTURES, help="whether a feature may depend on another")
    add_levels(parser, "for k2")


def run(options: argparse.Namespace) -> None:
    import json

    scores = _of_theory(options) if options.theory else _cross_validated(options)
    model, folds = next(iter(scores)), None if options.theory else options.folds
    if options.plot:
        from fmebn.pictures.calibration import write_calibration

        write_calibration({label: each.calibration for label, each in scores.items()}, options.plot)
    if options.json:
        others = {label: each.as_dict() for label, each in scores.items() if label != model}
        print(json.dumps({**scores[model].as_dict(), "model": model, "folds": folds, "compared": others}))
    else:
        print(f"{len(scores[model].truth):,} rows{f', {folds} folds' if folds else ''}\n")
        print_scores(scores)
        _print_details(scores[model])


def _of_theory(options: argparse.Namespace) -> "dict[str, Scores]":
    import fmebn

    fitting = given(options, ("terms", "knots", "structure", "seed", *LEVEL_OPTIONS))
    if fitting or options.compare or options.ignore or options.output or options.model != "fuzzy":
        options.usage_error("--theory goes only with --target, --json and --plot")
    with fmebn.load(*options.theory) as kb:
        tell(*kb.warnings)
        return {"theory": kb.evaluate(options.table, options.target)}


def _cross_validated(options: argparse.Namespace) -> "dict[str, Scores]":
    from fmebn.errors import listing
    from fmebn.reasoner.learning.evaluation import cross_validate, labelled
    from fmebn.reasoner.learning.predictor import dataset_of
    from fmebn.tabular.reading import read_table
    from fmebn.tabular.table import respellings

    recipes, table = _recipes(options), read_table(options.table, [options.target])
    data = labelled(dataset_of(table, options.target, options.ignore, numeric=options.model == "k2"))
    if left_out := [name for name in table.columns if name not in data.names]:
        tell(f"left out: {listing(left_out)}")
    if unlabelled := len(table) - len(data.values):
        tell(f"left out for want of a {data.names[-1]}: {unlabelled:,} of the {len(table):,} rows")
    for column, states in data.categories.items():
        tell(*respellings(data.names[column], states))
    scores = {label: cross_validate(each.fit, data, options.folds, options.seed) for label, each in recipes.items()}
    if options.output:
        save_theory(next(iter(recipes.values())).fit(data).theory(), options.output)
    return scores


def _recipes(options: argparse.Namespace) -> "Mapping[str, Recipe | LevelRecipe]":
    from dataclasses import replace

    from fmebn.reasoner.learning.classifying import PRESETS

    changes = given(options, ("terms", "knots", "structure"))
    if (changes or options.compare) if options.model == "k2" else given(options, LEVEL_OPTIONS):
        options.usage_error(f"some of these options do not go with --model {options.model}")
    if options.model == "k2":
        return level_recipes(options)
    label = options.model + ", as set" * bool(changes)
    return {label: replace(PRESETS[options.model], **changes)} | {name: PRESETS[name] for name in options.compare}


def _print_details(scores: "Scores") -> None:
    print()
    rows = ([name, *counts] for name, counts in zip(scores.classes, scores.confusion.tolist(), strict=True))
    print_grid([["true \\ predicted", *scores.classes], *rows])
    print()
    bins = [(f"{each.confidence:.1%}", f"{each.accuracy:.1%}", each.rows) for each in scores.calibration]
    print_grid([("confidence", "right", "rows"), *bins])
