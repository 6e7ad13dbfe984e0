"""Follows `owl:imports` to local files, as Protégé does: through its catalog, or by name. Nothing is fetched."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from pyoxigraph import Triple

from fmebn.errors import Location, Problem
from fmebn.files import extension, read_bytes
from fmebn.ontology.rdf.syntaxes import READ_ONLY, SYNTAXES, RdfFile, read_triples
from fmebn.ontology.rdf.vocabulary import FM, OWL, RDF
from fmebn.xml_trees import parse_xml

CATALOG = "catalog-v001.xml"
BUILT_IN = ("http://www.pr-owl.org/pr-owl", FM.iri.removesuffix("#"))
"""The vocabularies that need no file."""


def read_with_imports(path: Path) -> RdfFile:
    """Parse a file and all that it imports, without their own headers. An import that is not found is a warning."""
    whole = read_triples(path)
    triples, warnings = list(whole.triples), list(whole.warnings)
    queue, seen = [(path, whole.triples)], {path.resolve()}
    for importer, own in queue:
        for iri in _imports(own):
            found = next((each for each in _candidates(iri, importer.parent) if each.is_file()), None)
            if found is None:
                message = f"the import <{iri}> is not in this folder or its {CATALOG}, and nothing is fetched"
                warnings.append(Problem(message, Location(str(importer)), fatal=False))
            elif found.resolve() not in seen:
                seen.add(found.resolve())
                part = read_triples(found)
                headers = {t.subject for t in part.triples if t.object == OWL.Ontology and t.predicate == RDF.type}
                triples += [triple for triple in part.triples if triple.subject not in headers]
                warnings += part.warnings
                queue.append((found, part.triples))
    return RdfFile(triples, whole.prefixes, tuple(warnings))


def _imports(triples: list[Triple]) -> list[str]:
    imports = OWL.imports
    iris = [getattr(triple.object, "value", "") for triple in triples if triple.predicate == imports]
    return [iri for iri in iris if not iri.startswith(BUILT_IN)]


def _candidates(iri: str, folder: Path) -> Iterator[Path]:
    if (catalog := folder / CATALOG).is_file():
        entries = [parse_xml(read_bytes(catalog), str(catalog))]
        for entry in entries:
            entries += entry.children
            if entry.get("name") == iri and ":" not in entry.get("uri"):
                yield folder / unquote(entry.get("uri"))
    name = unquote(iri.rstrip("#/")).replace("\\", "/").rpartition("/")[2].casefold()
    for each in sorted(folder.iterdir()):
        if extension(each) in (*SYNTAXES, *READ_ONLY) and name in (each.name.casefold(), each.stem.casefold()):
            yield each
