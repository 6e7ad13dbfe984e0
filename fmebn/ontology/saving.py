"""Writes a document to a file, in the format that its extension names."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from pyoxigraph import Quad, RdfFormat, Store, Triple

from fmebn.errors import Location, ModelError
from fmebn.files import PathLike, extension, write_atomically
from fmebn.ontology.prowl.individuals import PROWL2
from fmebn.ontology.prowl.ubf import ontology_beside
from fmebn.ontology.rdf.encoding import document_triples
from fmebn.ontology.rdf.imports import read_with_imports
from fmebn.ontology.rdf.syntaxes import SYNTAXES, write_triples
from fmebn.ontology.statements import Document
from fmebn.ontology.text.printer import format_document
from fmebn.ontology.theory import Import, Theory

COMPANION = ".ontology.ttl"


class Saved(list[Path]):
    """The files written, the one asked for first, and what their format could not hold."""

    def __init__(self, paths: Iterable[Path], losses: Iterable[str] = ()) -> None:
        super().__init__(paths)
        self.losses = list(losses)

    @property
    def notes(self) -> list[str]:
        return [*(f"also wrote {path}" for path in self[1:]), *(f"lost: {loss}" for loss in self.losses)]


def write_document(document: Document, path: PathLike, *, fuzzy_owl: bool = False) -> Saved:
    """Write `.mebn` text, Fuzzy PR-OWL or, for `.ubf`, plain PR-OWL 2, and return the files written.

    Text cannot hold the user's own triples. Unless its imports supply exactly those from where it is written, they
    go to a companion file, `NAME.ontology.ttl`, which it then imports.
    """
    target, kind, theory = Path(path), extension(path), document.theory
    if theory is None:
        raise ModelError("there is no theory to write", Location(str(path)))
    prefixes = {"": theory.namespace, **theory.names.prefixes}
    if fuzzy_owl:
        return _write_fuzzy_owl(document, theory, target, prefixes)
    if kind in SYNTAXES:
        write_atomically(target, write_triples(document_triples(document, theory.names), SYNTAXES[kind], prefixes))
        return Saved([target])
    if kind == ".ubf":
        return _write_prowl2(document, theory, target, prefixes)
    if kind != ".mebn":
        raise ModelError(
            f"cannot tell the format; end the name in .mebn, .ubf, {', '.join(SYNTAXES)}", Location(str(path))
        )
    written = [target]
    if not _imports_suffice(theory, document, target.parent):
        imports = [replace(each, path="") for each in theory.imports if each.prefix]
        if document.triples:
            written.append(target.with_name(target.stem + COMPANION))
            write_atomically(written[1], write_triples(document.triples, RdfFormat.TURTLE, prefixes))
            imports.insert(0, Import(written[1].name))
        document = document._replace(theory=replace(theory, imports=tuple(imports)))
    write_atomically(target, format_document(document))
    return Saved(written)


def _write_fuzzy_owl(document: Document, theory: Theory, target: Path, prefixes: Mapping[str, str]) -> Saved:
    from fmebn.ontology.rdf.fuzzy_owl_export import FuzzyOwlExport

    if extension(target) not in SYNTAXES:
        raise ModelError(f"Fuzzy OWL 2 goes in a file that ends in {', '.join(SYNTAXES)}", Location(str(target)))
    export = FuzzyOwlExport(document, theory)
    write_atomically(target, write_triples(export.triples, SYNTAXES[extension(target)], prefixes))
    return Saved([target], export.losses)


def _write_prowl2(document: Document, theory: Theory, target: Path, prefixes: Mapping[str, str]) -> Saved:
    from fmebn.ontology.prowl.export import Export

    ontology = ontology_beside(target)
    if ontology.exists() and not target.exists():
        raise ModelError(f"this would replace {ontology.name}, which it does not belong to", Location(str(target)))
    export = Export(document, theory)
    write_atomically(ontology, write_triples(export.triples, RdfFormat.RDF_XML, {**prefixes, "prowl2": PROWL2.iri}))
    write_atomically(target, export.ubf(ontology.name))
    return Saved([target, ontology], export.losses)


def _imports_suffice(theory: Theory, document: Document, folder: Path) -> bool:
    paths = [folder / each.path for each in theory.imports if each.path]
    if not all(path.is_file() for path in paths):
        return False
    return say_the_same((triple for path in paths for triple in read_with_imports(path).triples), document.triples)


def say_the_same(first: Iterable[Triple], second: Iterable[Triple]) -> bool:
    """Compare triples as a store keeps them: by a number's value and not its spelling, so that 15.0 is 15."""
    return _as_stored(first) == _as_stored(second)


def _as_stored(triples: Iterable[Triple]) -> set[Quad]:
    store = Store()
    store.extend(Quad(each.subject, each.predicate, each.object) for each in triples)
    return set(store)
