"""What the SPARQL pane knows of the language."""

import re

from pyoxigraph import Literal

from fmebn.ontology.theory import Theory

KEYWORDS = frozenset(
    {"select", "ask", "construct", "describe", "insert", "delete", "data", "where", "prefix", "base", "from", "named"}
    | {"distinct", "optional", "union", "minus", "graph", "filter", "bind", "values", "as", "a", "not", "exists", "in"}
    | {"group", "order", "by", "having", "asc", "desc", "limit", "offset"}
)


def sample_query(theory: Theory) -> str:
    """Return a query that ranks entities by the first variable that takes one, or else lists some triples."""
    for name in theory.variables:
        kinds, states = [theory.type_named[each] for each in theory.signatures[name]], theory.domains[name].states
        if len(kinds) == 1 and states and not kinds[0].ordered:
            kind = kinds[0].link or kinds[0].name
            term = kind if ":" in kind else f":{kind}"
            term = term if re.fullmatch(r"\w*:\w+", term) else f"<{theory.names.iri(kind)}>"
            call = f"fm:probability({Literal(name)}, {Literal(states[0])}, ?e)"
            return f"SELECT ?e ?p WHERE {{\n  ?e a {term} .\n  BIND({call}\n       AS ?p)\n}}\nORDER BY DESC(?p)"
    return "SELECT * WHERE { ?s ?p ?o }\nLIMIT 100"
