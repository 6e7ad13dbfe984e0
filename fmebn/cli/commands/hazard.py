"""Assess monthly marine hazard from a station's readings and a short record of losses.

READINGS has the columns date, wind, wave (m), flow, rise (mm a month) and temperature. LOSSES has month and loss. The
months with a loss train and score the model; each of the others gets a level.

examples:
  fmebn hazard readings.csv losses.csv
  fmebn hazard readings.csv losses.csv --expand steps --require Wave:Hazard -o hazard.mebn
"""

import argparse

from fmebn.cli.learners import add_levels, level_recipes, print_grid, print_scores, save_theory


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("readings", metavar="READINGS", help="a table, with any number of rows for each month")
    parser.add_argument("losses", metavar="LOSSES", help="a table, with a row for each month whose loss is known")
    parser.add_argument("--folds", metavar="N", type=int, default=10, help="(default: 10)")
    parser.add_argument("--seed", metavar="N", type=int, help="of the virtual rows; it also shuffles the folds")
    parser.add_argument("-o", "--output", metavar="FILE", help="save the model as a theory")
    add_levels(parser, "the model")


def run(options: argparse.Namespace) -> None:
    import numpy as np

    from fmebn.reasoner.learning.evaluation import cross_validate
    from fmebn.reasoner.learning.hazard import DATE, INDICATORS, LOSS, MONTH, monthly_indicators
    from fmebn.tabular.reading import read_table

    readings = read_table(options.readings, [DATE, *(header for header, _ in INDICATORS.values())])
    months, data = monthly_indicators(readings, read_table(options.losses, [MONTH, LOSS]))
    recipes, unknown = level_recipes(options), np.flatnonzero(np.isnan(data.values[:, -1]))
    scores = {label: cross_validate(each.fit, data, options.folds, options.seed) for label, each in recipes.items()}
    model = next(iter(recipes.values())).fit(data)
    if options.output:
        save_theory(model.theory("MarineHazard"), options.output)
    print(f"{len(months) - len(unknown):,} months with a loss, {options.folds} folds\n")
    print_scores(scores)
    print(f"\nHazard given {', '.join(data.names[parent] for parent in model.parents[-1]) or 'nothing'}\n")
    rows = [(MONTH, *INDICATORS, "hazard", "probability")]
    for row, belief in zip(unknown, model.probabilities(data.values[unknown]), strict=True):
        indicators = ("" if np.isnan(value) else f"{value:.2f}" for value in data.values[row, :-1])
        rows.append((months[row], *indicators, model.variables[-1].states[belief.argmax()], f"{belief.max():.2f}"))
    if len(unknown):
        print_grid(rows)
