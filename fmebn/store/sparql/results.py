"""The result of a query, held as plain lists: Oxigraph's iterators must never leave the thread that made them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import islice
from operator import itemgetter
from typing import Any

import pyoxigraph
from pyoxigraph import BlankNode, Literal, NamedNode, QueryBoolean, QuerySolutions, RdfFormat, Triple

from fmebn import limits
from fmebn.errors import QueryError, TooLarge, unknown
from fmebn.ontology.names import Names
from fmebn.ontology.rdf.decoding import TRUTHS
from fmebn.ontology.rdf.vocabulary import PREFIXES, XSD
from fmebn.pictures.bars import printable
from fmebn.progress import report
from fmebn.tabular.writing import csv_text

SOLUTION_FORMATS = {
    "json": "application/sparql-results+json",
    "xml": "application/sparql-results+xml",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
}
GRAPH_FORMATS = {
    "turtle": "text/turtle",
    "ntriples": "application/n-triples",
    "rdfxml": "application/rdf+xml",
    "jsonld": "application/ld+json",
}
APPROXIMATE = "Some of these values are approximate; fm:exact tells which."

_CONVERTERS: dict[NamedNode, Any] = {XSD.boolean: TRUTHS.__getitem__, XSD.integer: int}
_CONVERTERS |= dict.fromkeys((XSD.decimal, XSD.double, XSD.float), float)


@dataclass(frozen=True, repr=False)
class Result(Sequence[dict[str, Any]]):
    """Solutions, each a dictionary of plain values in which an IRI is the name that `kb.query` takes.

    `rows` has the same as RDF terms, with None where a variable is unbound. The `kind` is `select`, `graph` (whose
    rows are triples) or `ask` (which is true or false, and has no rows).
    """

    kind: str
    variables: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    names: Names
    holds: bool = False
    exact: bool = True

    @classmethod
    def drained(cls, found: Any, names: Names, order: Sequence[str] = ()) -> "Result":
        """`order` lists variables in the order that the columns should have."""
        if isinstance(found, QueryBoolean):
            return cls("ask", (), [], names, bool(found))
        given = [each.value for each in found.variables] if isinstance(found, QuerySolutions) else None
        rows: list[tuple[Any, ...]] = []
        try:
            while batch := list(map(tuple, islice(found, 4096))):
                rows += batch
                report("Reading solutions", len(rows))
                if len(rows) > limits.SPARQL_ROWS:
                    raise TooLarge(f"the result has more than the limit of {limits.SPARQL_ROWS:,} rows; add a LIMIT")
        finally:
            del found  # A traceback would carry it to whichever thread handles the error.
        if given is None:
            return cls("graph", ("subject", "predicate", "object"), list(dict.fromkeys(rows)), names)
        variables = tuple(each for each in dict.fromkeys([*order, *given]) if each in given)
        if list(variables) != given:
            rows = list(map(itemgetter(*map(given.index, variables)), rows))
        return cls("select", variables, rows, names)

    def __bool__(self) -> bool:
        return self.holds or bool(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        return dict(zip(self.variables, map(self._value, self.rows[place]), strict=True))

    def __repr__(self) -> str:
        return self.serialize("table").rstrip("\n") + ("" if self.exact else f"\n{APPROXIMATE}")

    def texts(self) -> Iterator[list[str]]:
        """Yield each row as people read it: short names, and floats to six digits."""
        brief = replace(self, names=Names(self.names.namespace, PREFIXES | self.names.prefixes))
        for row in self.rows:
            yield [_shown(brief._value(term)) for term in row]

    @property
    def formats(self) -> dict[str, str]:
        """The standard formats for this kind of result and their media types, the usual one first."""
        return GRAPH_FORMATS if self.kind == "graph" else SOLUTION_FORMATS

    def serialize(self, format: str = "table") -> str:
        """Write a `table`, or a format of `SOLUTION_FORMATS` or, for a graph, of `GRAPH_FORMATS`."""
        if format in self.formats.keys() & GRAPH_FORMATS.keys():
            return self._rdf(format)
        writers = {"table": self._table, "json": self._json, "xml": self._xml, "csv": self._csv, "tsv": self._tsv}
        if format not in writers:
            raise QueryError(unknown("format for this kind of result", format, {**writers, **self.formats}))
        if self.kind == "ask" and format not in ("json", "xml"):
            return f"{_shown(self.holds)}\n"
        return writers[format]()

    def _value(self, term: Any) -> Any:
        if isinstance(term, NamedNode):
            return self.names.name(term.value)
        if not isinstance(term, Literal):
            return term and str(term)
        try:
            return _CONVERTERS.get(term.datatype, str)(term.value)
        except (KeyError, ValueError):  # An ill-typed literal is still text.
            return term.value

    def _table(self) -> str:
        rows = [list(self.variables), *([printable(text) for text in row] for row in self.texts())]
        widths = [min(60, max(map(len, column))) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)

    def _bindings(self) -> Iterable[list[tuple[str, Any]]]:
        return ([pair for pair in zip(self.variables, row, strict=True) if pair[1] is not None] for row in self.rows)

    def _json(self) -> str:
        bindings = [{name: _described(term) for name, term in row} for row in self._bindings()]
        body: dict[str, Any] = {"head": {"vars": self.variables}, "results": {"bindings": bindings}}
        body = {"head": {}, "boolean": self.holds} if self.kind == "ask" else body
        return json.dumps(body if self.exact else body | {"exact": False}, ensure_ascii=False) + "\n"

    def _xml(self) -> str:
        head = "".join(f"<variable name='{name}'/>" for name in self.variables)
        rows = (
            "".join(f"<binding name='{name}'>{_element(_described(term))}</binding>" for name, term in row)
            for row in self._bindings()
        )
        results = "".join(f"<result>{row}</result>\n" for row in rows)
        body = f"<boolean>{_shown(self.holds)}</boolean>" if self.kind == "ask" else f"<results>\n{results}</results>"
        opening = '<?xml version="1.0"?>\n<sparql xmlns="http://www.w3.org/2005/sparql-results#">'
        return f"{opening}\n<head>{head}</head>\n{body}\n</sparql>\n"

    def _csv(self) -> str:
        cells = ([t.value if isinstance(t, NamedNode | Literal) else t and str(t) for t in row] for row in self.rows)
        return csv_text(self.variables, cells)

    def _tsv(self) -> str:
        rows = ([str(term or "") for term in row] for row in self.rows)
        return "".join("\t".join(row) + "\n" for row in ([f"?{name}" for name in self.variables], *rows))

    def _rdf(self, format: str) -> str:
        prefixes = {"": self.names.namespace, **PREFIXES, **self.names.prefixes} if format == "turtle" else None
        triples = (Triple(*row) for row in self.rows)
        try:
            written = pyoxigraph.serialize(
                triples, None, RdfFormat.from_media_type(GRAPH_FORMATS[format]), prefixes=prefixes
            )
        except OSError as error:
            raise QueryError(f"this graph cannot be written as {format}: {error}") from None
        return (written or b"").decode()


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)


def _described(term: Any) -> dict[str, str]:
    """Return a term as the JSON results format has it."""
    if isinstance(term, NamedNode | BlankNode):
        return {"type": "uri" if isinstance(term, NamedNode) else "bnode", "value": term.value}
    if not isinstance(term, Literal):
        raise QueryError("the result holds a triple term, which the SPARQL 1.1 formats cannot")
    more = {} if term.datatype == XSD.string else {"datatype": term.datatype.value}
    return {"type": "literal", "value": term.value} | ({"xml:lang": term.language} if term.language else more)


def _element(described: dict[str, str]) -> str:
    tag, text = described.pop("type"), escape(described.pop("value")).replace("\r", "&#13;")
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in described.items())
    return f"<{tag}{attributes}>{text}</{tag}>"
