"""Show how a table would be read, and list its bad rows. Nothing is loaded.

examples:
  fmebn preview harbour.mebn --table tracks.csv
  fmebn preview port.store --table tracks.csv --mapping tracks.toml
  fmebn preview harbour.mebn --table tracks.csv --save tracks.toml
"""

import argparse

from fmebn.cli.options import add_sources, opened
from fmebn.cli.terminal import tell


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument("--table", required=True, metavar="FILE", help="a CSV or TSV file, or a workbook")
    parser.add_argument("--mapping", metavar="FILE", help="what the columns mean (default: what their headers say)")
    parser.add_argument("--save", metavar="FILE", help="write the mapping to a new .toml file, to edit and to reuse")


def run(options: argparse.Namespace) -> int:
    from pathlib import Path

    from fmebn.errors import ModelError
    from fmebn.pictures.bars import printable
    from fmebn.store.tables.importing import drafted
    from fmebn.store.tables.mapping import as_mapping, is_mapping

    if options.save and (Path(options.save).exists() or not is_mapping(options.save)):
        options.usage_error("--save takes the name of a .toml file that does not exist yet")
    with opened(options) as kb:
        try:
            found = kb.preview_table(options.table, options.mapping)
        except ModelError:
            if options.save:
                drafted(kb.theory, options.table, as_mapping(options.mapping)).save(options.save)
                tell(f"wrote {options.save} as a draft; fill in what its columns mean")
            raise
    print("\n".join(map(printable, repr(found).split("\n"))))
    tell(*found.warnings, *found.problems)
    if options.save:
        found.mapping.save(options.save)
    return int(bool(found.problems))
