"""Open the workbench: build, query and debug a theory in one window.

examples:
  fmebn gui
  fmebn gui harbour.mebn
  fmebn gui VehicleIdentification.owl VehicleIdentification.plm
"""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="a model, a file of findings or a store")


def run(options: argparse.Namespace) -> None:
    from fmebn.gui import launch

    launch(options.sources)
