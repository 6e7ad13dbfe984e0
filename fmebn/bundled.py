"""The examples that ship with the package. Each folder has an `example.toml` that says how to show it."""

import shutil
import tomllib
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from fmebn.errors import Location, QueryError, StoreError, unknown
from fmebn.files import PathLike

MANIFEST = "example.toml"


class Example(NamedTuple):
    """`queries` are asked of `sources`. An example that is more than queries lists the `commands` to run instead,
    in which a word that names one of its files stands for that file."""

    name: str
    folder: Path
    title: str
    sources: list[Path]
    queries: list[str]
    commands: list[list[str]]

    def copy_to(self, directory: PathLike) -> list[Path]:
        """Write the example's files into a directory, unless that would overwrite a different file."""
        files = sorted(path for path in self.folder.iterdir() if path.is_file() and path.name != MANIFEST)
        targets = [Path(directory, path.name) for path in files]
        try:
            for path, target in zip(files, targets, strict=True):
                if target.exists() and target.read_bytes() != path.read_bytes():
                    raise StoreError(
                        "exists already, with other content; choose another directory", Location(str(target))
                    )
            Path(directory).mkdir(parents=True, exist_ok=True)
            return [Path(shutil.copyfile(path, target)) for path, target in zip(files, targets, strict=True)]
        except OSError as error:
            raise StoreError(f"cannot be written: {error.strerror}", Location(str(directory))) from None


def examples() -> dict[str, Example]:
    root = Path(import_module("fmebn.examples").__path__[0])
    found = {}
    for manifest in sorted(root.glob(f"*/{MANIFEST}")):
        folder, keys = manifest.parent, tomllib.loads(manifest.read_text(encoding="utf-8"))
        sources = [folder / name for name in keys["sources"]]
        found[folder.name] = Example(
            folder.name, folder, keys["title"], sources, keys["queries"], keys.get("commands", [])
        )
    return found


def example(name: str) -> Example:
    known = examples()
    if name not in known:
        raise QueryError(unknown("example", name, known))
    return known[name]
