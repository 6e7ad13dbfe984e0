"""Works out which triples a request could match, so that only those need be read from the store.

The answer is a list of joins. A triple that takes part in none of them cannot affect the result. Wherever the
outline is in doubt, the answer is the whole dataset, which is always right.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pyoxigraph import DefaultGraph, Literal

from fmebn.ontology.rdf.vocabulary import RDF
from fmebn.store.sparql.outline import Part, Request, split
from fmebn.store.sparql.screening import dataset_clauses

DEFAULT = DefaultGraph()
_VERBS = ("/", "|", "^", "!")
_CLAUSES = ("OPTIONAL", "MINUS", "UNION", "FILTER", "BIND", "VALUES", "GRAPH", "{")


class Pattern(NamedTuple):
    """Each place holds a term, a variable's name, or None for anything. With `limit`, so many matches are enough."""

    subject: Any = None
    predicate: Any = None
    object: Any = None
    graph: Any = DEFAULT
    limit: int | None = None


class Values(NamedTuple):
    variable: str
    terms: frozenset[Any]


Join = tuple[Pattern | Values, ...]

WHOLE_DEFAULT: Join = (Pattern(),)
WHOLE_NAMED: Join = (Pattern(graph=None),)


class _Doubt(Exception):
    pass


def joins_of(request: Request, *, own_dataset: bool = False) -> list[Join]:
    """`own_dataset` says that named graphs stand in for the default one, as they do after FROM."""
    keys = {part.key for part in request.parts}
    own_dataset = own_dataset or "WITH" in keys or bool(list(dataset_clauses(request)))
    reader = _Reader(request)
    try:
        reader.read()
    except (_Doubt, IndexError):
        text = request.text.upper()
        return [WHOLE_DEFAULT, WHOLE_NAMED] if own_dataset or request.is_update or "GRAPH" in text else [WHOLE_DEFAULT]
    joins = reader.joins
    if request.is_update and (own_dataset or len(split(request.parts, ";")) > 1):  # What one step adds joins too.
        joins = [(each,) for join in joins for each in join if isinstance(each, Pattern)]
    if own_dataset:
        joins += [tuple(p._replace(graph=None, limit=None) if isinstance(p, Pattern) else p for p in j) for j in joins]
    return list(dict.fromkeys(joins))


class _Reader:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.joins: list[Join] = []

    def read(self) -> None:
        request, parts = self.request, self.request.parts
        if not request.is_plain:
            raise _Doubt
        if request.is_update:
            for operation in split(parts, ";"):
                self._update(operation)
        elif request.form == "DESCRIBE":
            if not all(described := list(map(request.node, parts[1:]))):
                raise _Doubt
            self.joins += [(Pattern(each),) for each in described]
        elif request.form in ("SELECT", "ASK", "CONSTRUCT"):
            self._query(parts[2:] if request.form == "CONSTRUCT" and parts[1].key == "{" else parts, DEFAULT)
            self._cut_short(parts)
        else:
            raise _Doubt

    def _cut_short(self, parts: Sequence[Part]) -> None:
        """`SELECT * { ?s ?p ?o } LIMIT 10` needs ten triples."""
        if len(parts) > 4 and parts[-2].key == "LIMIT" and len(parts[-3].parts) <= 4:
            body, count = parts[-3], parts[-1]
            names = [self.request.spelling(each)[1:] for each in body.parts if each.kind == "variable"]
            simple = all(each.kind == "variable" or each.key in ("SELECT", "*", "WHERE") for each in parts[:-3])
            if simple and len(set(names)) == 3 and (limit := self.request.spelling(count)).isdecimal():
                self.joins = [(Pattern(limit=int(limit[:18])),)]

    def _update(self, parts: Sequence[Part]) -> None:
        keys = [part.key for part in parts]
        if keys[0] == "CREATE" or keys[:2] == ["INSERT", "DATA"]:
            return
        if keys[0] in ("CLEAR", "DROP") and keys[-2] == "GRAPH":
            self.joins.append((Pattern(graph=self._term(parts[-1])),))
            return
        if keys[0] not in ("INSERT", "DELETE", "WITH") or keys[-1] != "{":
            raise _Doubt
        required = self._group(parts[-1].parts, DEFAULT, ()) if keys[-2] == "WHERE" else ()
        if "DELETE" in keys and (following := keys[(place := keys.index("DELETE") + 1)]) != "WHERE":
            template = _Reader(self.request)
            template._group(parts[place + (following == "DATA")].parts, DEFAULT, (), joined=False)
            self.joins += [(*required, each) for join in template.joins for each in join]

    def _query(self, parts: Sequence[Part], graph: Any) -> None:
        for place, part in enumerate(parts):
            if part.key == "{" and parts[place - 2].key != "VALUES":
                self._group(part.parts, graph, ())
            elif part.key == "(":
                self._expression(part, graph, ())

    def _expression(self, part: Part, graph: Any, required: Join) -> None:
        if part.key == "{":
            self._group(part.parts, graph, required)
            return
        for each in part.parts:
            self._expression(each, graph, required)

    def _group(self, parts: Sequence[Part], graph: Any, outer: Join, *, joined: bool = True) -> Join:
        """Return what every solution of a group matches. Its patterns matter only where they agree with `outer`."""
        if parts and parts[0].key == "SELECT":
            self._query(parts, graph)
            return ()
        required: Join = ()
        place = 0
        while place < len(parts):
            key = parts[place].key
            if key not in _CLAUSES:
                end = next((n for n in range(place, len(parts)) if parts[n].key in _CLAUSES), len(parts))
                if found := tuple(p for each in split(parts[place:end], ".") for p in self._triples(each, graph)):
                    self.joins.append(outer + required + found)
                    required += found if joined else ()
                place = end
                continue
            end = next((n for n in range(place, len(parts)) if parts[n].kind == "group"), len(parts))
            if key == "VALUES":
                end = place + 2
                required += tuple(self._values(parts[place + 1], parts[end]))
            elif key == "GRAPH":
                name = self._term(parts[place + 1])
                self._group(parts[end].parts, None if isinstance(name, str) else name, required)
            else:
                self._expression(parts[end], graph, required)
            place = end + 1
        return required

    def _values(self, head: Part, table: Part) -> Iterator[Values]:
        rows = [self._terms(row.parts) for row in table.parts] if head.key else [[t] for t in self._terms(table.parts)]
        for place, variable in enumerate(self._terms(head.parts if head.key else [head])):
            if None not in (terms := frozenset(row[place] for row in rows)):
                yield Values(variable, terms)

    def _triples(self, parts: Sequence[Part], graph: Any) -> Iterator[Pattern]:
        """Read a subject and its properties."""
        yield from self._nested(parts[0], graph)
        yield from self._properties(self._term(parts[0]), parts[1:], graph)

    def _properties(self, subject: Any, parts: Sequence[Part], graph: Any) -> Iterator[Pattern]:
        for each in split(parts, ";"):
            end = 1
            while each[end - 1].key in _VERBS or each[end].key in (*_VERBS, "*", "+", "?"):
                end += 1
            for run in split(each[end:], ","):
                yield from self._nested(run[0], graph)
                (term, *more) = self._terms(run)
                if more:
                    raise _Doubt
                if end == 1 and each[0].kind != "group":
                    yield Pattern(subject, self._term(each[0]), term, graph)
                else:
                    self._path(subject, each[:end], term, graph)

    def _nested(self, part: Part, graph: Any) -> Iterator[Pattern]:
        if part.key == "[":
            yield from self._properties(self._term(part), part.parts, graph)

    def _path(self, start: Any, path: Sequence[Part], end: Any, graph: Any) -> None:
        """A path may use any triple of its properties, and one of length zero matches any node of the graph."""
        every = [each for part in path for each in (part, *part.walk())]
        steps = [self._term(each) for each in every if each.kind not in ("mark", "group")]
        self.joins += [(Pattern(None, step, None, graph),) for step in steps]
        keys = {each.key for each in every}
        solid = "|" not in keys and any(step[-1].kind not in ("mark", "group") for step in split(path, "/"))
        fixed = [each for each in (start, end) if each is not None and not isinstance(each, str)]
        may_be_empty = bool(keys & {"*", "?"}) and not solid
        if "!" in keys or (may_be_empty and not fixed):
            raise _Doubt
        for node in fixed if may_be_empty else ():  # Oxigraph asks whether the node occurs at all.
            limit = None if graph is None else 1
            self.joins += [(Pattern(node, None, None, graph, limit),), (Pattern(None, None, node, graph, limit),)]

    def _terms(self, parts: Sequence[Part]) -> list[Any]:
        """Read a row of terms. A literal of several tokens stands for anything."""
        terms: list[Any] = []
        rest = iter(parts)
        for part in rest:
            if part.kind == "language" or (part.key == "^^" and next(rest, None)):
                terms[-1] = None
            elif part.key not in ("-", "+"):
                terms.append(self._term(part))
        return terms

    def _term(self, part: Part) -> Any:
        text = self.request.spelling(part) if part.kind != "group" else ""
        if part.kind == "variable":
            return text[1:]
        if part.key == "[" or (part.kind == "name" and text.startswith("_:")):
            return text or f"[{part.start}]"
        if part.kind == "string" and "\\" not in text and text[1] != text[0]:
            return Literal(text[1:-1])
        if part.kind in ("string", "number") or part.key in ("TRUE", "FALSE", "UNDEF"):
            return None
        if (node := RDF.type if text == "a" else self.request.node(part)) is None:
            raise _Doubt
        return node
