"""Reads any mix of model files into one checked document."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import NamedNode, Triple

from fmebn.errors import Location, ModelError, Problem
from fmebn.files import PathLike, extension, read_text
from fmebn.ontology.checks import check_statements, check_theory
from fmebn.ontology.prowl import prowl_version, read_prowl
from fmebn.ontology.prowl.plm import read_plm
from fmebn.ontology.prowl.ubf import read_ubf
from fmebn.ontology.rdf.decoding import Decoder
from fmebn.ontology.rdf.imports import read_with_imports
from fmebn.ontology.rdf.schema import kinds
from fmebn.ontology.rdf.shapes import misspelt_terms, model_violations
from fmebn.ontology.rdf.syntaxes import READ_ONLY, SYNTAXES, RdfFile
from fmebn.ontology.rdf.vocabulary import FM, OWL, RDF
from fmebn.ontology.statements import Document, Fact, Finding
from fmebn.ontology.text.parser import defines_theory, parse
from fmebn.ontology.theory import Import, Theory
from fmebn.progress import report

EXTENSIONS = (".mebn", ".plm", ".ubf", *SYNTAXES, *READ_ONLY)


class Triples(NamedTuple):
    """RDF that is parsed already. `name` stands for it in messages."""

    name: str
    triples: list[Triple]


def read_documents(
    paths: Iterable[PathLike | Triples],
    theory: Theory | None = None,
    entities: Iterable[str] = (),
    foreign: Callable[[Path], Theory | None] = lambda _: None,
) -> Document:
    """Read files in any order, or raise a `ModelError` with the problems of all of them.

    Files that hold no theory speak of the one among the others, or else of `theory`. `entities` are those already
    known, whose letter case a `.plm` file takes on. `foreign` is offered each file first, and may make a theory of it.
    """
    sources = [_Source(path, foreign) for path in _distinct(paths)]
    homes = [source for source in sources if source.defines_theory]
    if len(homes) > 1:
        raise ModelError(
            f"{homes[0].path} holds a theory already; load one theory at a time", Location(str(homes[1].path))
        )
    if homes and homes[0].prowl == 2:  # Only its mappings can say which assertions of the other files are findings.
        for source in [each for each in sources if each.is_plain_rdf]:
            homes[0].absorb(source)
            sources.remove(source)
    documents = [source.read(None, ()) for source in homes]
    theory = documents[0].theory if documents else theory
    problems: list[Problem] = []
    for source in sorted((each for each in sources if each not in homes), key=lambda each: each.kind == ".plm"):
        try:
            documents.append(source.read(theory, _entities(documents, entities)))
        except ModelError as error:
            problems += error.problems
    if problems:
        raise ModelError(problems)
    return merged(documents)


def read_mebn(text: str, source: str = "text", theory: Theory | None = None, folder: PathLike = ".") -> Document:
    """Parse `.mebn` text together with the ontologies that it imports, which are looked for in `folder`."""
    triples: list[Triple] = []
    missing: list[Import] = []
    warnings: list[Problem] = []

    def resolve(each: Import) -> Import:
        path = Path(folder, each.path)
        if "://" in each.path or not path.is_file():
            missing.append(each)
            return each
        found = read_with_imports(path)
        warnings.extend(found.warnings)
        triples.extend(found.triples)
        return replace(each, namespace=each.namespace or _namespace(found, each)) if each.prefix else each

    document = parse(text, source, theory, resolve)
    problems = [_missing(each, document) for each in missing]
    if any(problem.fatal for problem in problems):
        raise ModelError(problem for problem in problems if problem.fatal)
    return document._replace(triples=tuple(triples), warnings=(*problems, *warnings, *document.warnings))


def merged(documents: Iterable[Document]) -> Document:
    result = Document()
    for each in documents:
        result = Document(
            result.theory or each.theory,
            result.scenarios + each.scenarios,
            result.placements + each.placements,
            result.triples + each.triples,
            result.warnings + each.warnings,
        )
    return result


def checked(document: Document, theory: Theory | None = None) -> Document:
    """Return the document with its warnings added, or raise its errors."""
    problems = check_theory(document.theory) if document.theory else []
    if (theory := document.theory or theory) and not any(problem.fatal for problem in problems):
        problems += check_statements(theory, document.statements())
    if any(problem.fatal for problem in problems):
        raise ModelError(problem for problem in problems if problem.fatal)
    return document._replace(warnings=(*document.warnings, *problems))


class _Source:
    """A file, read as far as is possible without a theory."""

    def __init__(self, source: Path | Triples, foreign: Callable[[Path], Theory | None]) -> None:
        self.path = Path(source.name) if isinstance(source, Triples) else source
        self.kind, self.text, self.rdf = "", "", RdfFile([], {})
        self.foreign = None
        report(f"Reading {self.path.name}")
        if isinstance(source, Triples):
            self.rdf = RdfFile(source.triples, {})
        elif found := foreign(source):
            self.foreign = found
        elif extension(source) in (".mebn", ".plm"):
            self.kind, self.text = extension(source), read_text(source)
        elif extension(source) in EXTENSIONS or not source.exists():
            self.rdf = read_with_imports(source)
        else:
            expected = f"expected a plain network or a name that ends in {', '.join(EXTENSIONS)}"
            raise ModelError(f"cannot tell the format; {expected}", Location(str(source)))
        classes = {term for _, predicate, term in self.rdf.triples if predicate == RDF.type}
        self.prowl = 0 if FM.FMTheory in classes else prowl_version(classes)
        self.defines_theory = bool(self.foreign or self.prowl or FM.FMTheory in classes or defines_theory(self.text))
        self.is_plain_rdf = bool(self.rdf.triples) and not self.defines_theory and FM.Scenario not in classes

    def absorb(self, other: "_Source") -> None:
        self.rdf = RdfFile(self.rdf.triples + other.rdf.triples, {}, self.rdf.warnings + other.rdf.warnings)

    def read(self, theory: Theory | None, entities: Iterable[str]) -> Document:
        source = str(self.path)
        if self.kind == ".mebn":
            return read_mebn(self.text, source, theory, self.path.parent)
        if self.foreign:
            document = Document(self.foreign)
        elif self.prowl:
            document = read_prowl(self.rdf.triples, self.prowl, self.path)
        elif self.kind != ".plm":
            document = _decoded(self.rdf.triples, source, theory)
        elif theory:
            document = read_plm(self.text, source, theory, entities)
        else:
            raise ModelError("there is no theory here; load one with this file", Location(source))
        return checked(document._replace(warnings=self.rdf.warnings + document.warnings), theory)


def _decoded(triples: list[Triple], source: str, theory: Theory | None) -> Document:
    """The decoder stops at the first fault, and skips what it does not know. The shapes then find all of both."""
    try:
        document = Decoder(triples, source, theory.names if theory else None).document()
    except ModelError as error:
        raise ModelError(model_violations(triples, source) or error.problems) from None
    if not (document.theory or document.scenarios):
        return document
    if misspelt := list(misspelt_terms(document.triples, source)):
        raise ModelError(misspelt)
    strays = (t.subject for t in document.triples if t.predicate == RDF.type and t.object in kinds())
    message = "nothing in the theory leads to this, so it has no effect"
    return document._replace(warnings=tuple(Problem(message, Location(f"{source} {s}"), False) for s in strays))


def _distinct(sources: Iterable[PathLike | Triples]) -> Iterable[Path | Triples]:
    """A `.ubf` stands for the ontology that it names, and a file that is named twice is read once."""
    found: dict[object, Path | Triples] = {}
    for each in sources:
        if isinstance(each, Triples):
            found[id(each)] = each
        else:
            path = read_ubf(each).ontology if extension(each) == ".ubf" else Path(each)
            found.setdefault(path.resolve(), path)
    return found.values()


def _entities(documents: list[Document], more: Iterable[str]) -> Iterable[str]:
    yield from more
    for document in documents:
        for statement in document.statements():
            yield from (
                getattr(statement, "entities", None)
                or getattr(statement, "arguments", None)
                or [getattr(statement, "entity", "")]
            )


def _namespace(found: RdfFile, each: Import) -> str:
    if namespace := found.prefixes.get(each.prefix) or found.prefixes.get(""):
        return namespace
    for subject, _, term in found.triples:
        if term == OWL.Ontology and isinstance(subject, NamedNode):
            return subject.value if subject.value.endswith(("#", "/")) else f"{subject.value}#"
    raise ModelError(f"{each.path} does not say what its namespace is; add it: as {each.prefix} <...>", each.at)


def _missing(each: Import, document: Document) -> Problem:
    """A missing import is an error, unless the text itself supplies everything that is linked to it."""
    theory = document.theory
    stated = {
        s.relation if isinstance(s, Fact) else s.variable
        for s in document.statements()
        if isinstance(s, Fact | Finding)
    }
    needed = theory is None or not each.prefix
    if theory:
        stated.update(kind for name in list(stated) for kind in theory.signatures[name])
        stated.update(getattr(statement, "type", "") for statement in document.statements())
        links = (
            {v.name: v.link for v in theory.types}
            | {v.name: v.link for v in theory.relations}
            | {v.name: v.link for v in theory.variables.values()}
        )
        needed |= any(link.startswith(f"{each.prefix}:") and name not in stated for name, link in links.items())
    cause = "is not a local file, and nothing is fetched" if "://" in each.path else "was not found"
    return Problem(
        f"the import {each.path} {cause}" + ("" if needed else "; only what this file states is used"), each.at, needed
    )
