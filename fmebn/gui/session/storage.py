"""Where a document comes from, and how it gets back there."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fmebn.bundled import Example, examples
from fmebn.errors import Location, ModelError, StoreError
from fmebn.files import PathLike, extension, read_text, write_atomically
from fmebn.gui.session.owl import import_ontology
from fmebn.gui.session.workspace import BLANK, Text, Workspace
from fmebn.knowledge_base.sources import read_any
from fmebn.ontology.saving import say_the_same
from fmebn.ontology.sources import read_mebn
from fmebn.ontology.statements import Document
from fmebn.ontology.text.parser import defines_theory
from fmebn.store.embedded import EmbeddedStore, require_store

Stamp = tuple[int, int] | None


class Home(NamedTuple):
    """`path` is the file or store that saving writes, if there is one yet. `stamps` say how the sources were."""

    title: str = "Untitled"
    path: Path | None = None
    stamps: tuple[tuple[Path, Stamp], ...] = ()

    @property
    def sources(self) -> list[Path]:
        return [path for path, _ in self.stamps]

    def changed_outside(self) -> list[Path]:
        return [path for path, stamp in self.stamps if stamp_of(path) != stamp]


class Saved(NamedTuple):
    """With no `home`, only a copy was written, and the document is as unsaved as it was."""

    path: Path
    home: Home | None
    notes: Sequence[str] = ()


def stamp_of(path: Path) -> Stamp:
    """A store has no stamp, since nobody else can write to it while it is open."""
    try:
        status = path.stat()
    except OSError:
        return None
    return None if path.is_dir() else (status.st_mtime_ns, status.st_size)


def _at(path: Path) -> Home:
    return Home(path.name, path, ((path, stamp_of(path)),))


def blank(folder: Path | None = None) -> tuple[Home, Workspace]:
    workspace = Workspace(EmbeddedStore(), folder or Path.cwd())
    workspace.add_document(Document(BLANK))
    return Home(), workspace


def open_store(directory: Path) -> tuple[Home, Workspace]:
    require_store(directory)
    workspace = Workspace(EmbeddedStore(directory), directory.parent, persistent=True)
    if not workspace.has_theory:
        workspace.add_document(Document(BLANK))
    return _at(directory), workspace


def open_files(sources: Sequence[PathLike]) -> tuple[Home, Workspace]:
    """Read files as one document. Only a lone `.mebn` file is saved in place: no other format is ours alone.

    Such a file opens even if it has errors, so that they can be mended.
    """
    paths = [Path(each).absolute() for each in sources]
    first = paths[0]
    home = Home(first.name, None, tuple((path, stamp_of(path)) for path in paths))
    text = read_text(first) if len(paths) == 1 and extension(first) == ".mebn" else ""
    try:
        document = read_any(paths, None, ())
        workspace = Workspace(EmbeddedStore(), first.parent)
        workspace.add_document(document if document.theory else Document(BLANK))
    except ModelError:
        if not defines_theory(text):
            raise
        _, workspace = blank(first.parent)
        workspace.retype(text, True)
        return home._replace(path=first), workspace
    for path in () if document.theory else paths:
        import_ontology(workspace, path)
    if text and workspace.is_small:
        workspace.typed = Text(text.replace("\r\n", "\n").replace("\r", "\n"), True)
    return home._replace(path=first if text else None), workspace


def openable_examples() -> dict[str, Example]:
    """Return the examples that are theories. The others are data for commands."""
    return {name: each for name, each in examples().items() if each.sources}


def open_example(example: Example) -> tuple[Home, Workspace]:
    """Open a copy, which cannot be saved over the original."""
    home, workspace = open_files(example.sources)
    return Home(home.title), workspace


def save(workspace: Workspace, home: Home, path: Path | None) -> Saved:
    """Write a document to its home, or to another path, which becomes its home if that loses nothing."""
    target, typed = path or home.path, workspace.typed
    if target is None:
        raise StoreError("choose where to save this")
    target = target.absolute()
    as_text = typed is not None and typed.whole and extension(target) == ".mebn"
    if typed and typed.faults and not as_text:
        raise ModelError("the text has errors; mend them, or undo the typing", Location(target.name))
    if workspace.store and target == home.path:
        workspace.flush()
        return Saved(target, home)
    if typed and as_text and (typed.faults or _says_all(workspace, typed.content, target.parent)):
        write_atomically(target, typed.content)
        return Saved(target, _at(target))
    written = workspace.save(target)
    return Saved(target, None if workspace.store or written.losses else _at(target), written.notes)


def _says_all(workspace: Workspace, text: str, folder: Path) -> bool:
    """Whether text that is saved in a folder would bring back all of the user's own triples, through its imports."""
    try:
        imported = read_mebn(text, folder=folder).triples
    except ModelError:
        return False
    return say_the_same(imported, workspace.document().triples)
