"""The command line. Modules here import the rest of the package only when a command runs, so that help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

import fmebn
from fmebn.cli.terminal import showing_progress, tell
from fmebn.errors import FmebnError

FIRST = ("demo", "query", "explain", "check", "convert", "load", "sparql", "serve", "score")
"""The order of the help. Every module of `fmebn.cli.commands` is a command, with `configure` and `run`."""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fmebn", description="Reason with fuzzy Multi-Entity Bayesian Networks.", epilog="Start with: fmebn demo"
    )
    parser.add_argument("--version", action="version", version=f"fmebn {fmebn.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    names = [each.name for each in iter_modules(import_module("fmebn.cli.commands").__path__)]
    for name in sorted(names, key=(*FIRST, *names).index):
        module = import_module(f"fmebn.cli.commands.{name}")
        summary, _, examples = (module.__doc__ or "").partition("\n\n")
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=examples,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.configure(command)
        command.set_defaults(run=module.run, usage_error=command.error, parser=parser)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Return 0, or 1 for a wrong model, data or query; wrong usage exits with 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = build_parser().parse_args(arguments)
    from fmebn.reasoner.inference.compiler import expect_one_job

    expect_one_job()
    try:
        with showing_progress():
            status: int = options.run(options) or 0
        sys.stdout.flush()
    except FmebnError as error:
        tell(*error.problems)
        return 1
    except KeyboardInterrupt:
        tell("interrupted")
        return 130
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status
