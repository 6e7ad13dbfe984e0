"""Plain networks as learning takes and gives them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fmebn.errors import ModelError, QueryError
from fmebn.ontology.theory import Theory
from fmebn.reasoner.inference.network import Network, Node
from fmebn.reasoner.learning.blanks import dense_table
from fmebn.reasoner.learning.columns import read_columns
from fmebn.reasoner.learning.k2 import Arcs, k2
from fmebn.reasoner.learning.predictor import smoothed
from fmebn.reasoner.learning.samples import single_instances
from fmebn.tabular.table import MISSING


def network_of(theory: Theory) -> Network:
    """Return one instance of each variable, under its bare name."""
    if single_instances(theory, list(theory.variables)) is None:
        raise QueryError(f"{theory.name} relates entities, so it is no plain network; write it as .mebn or .ttl")
    nodes = (
        Node(name, theory.domains[name].states, tuple(p.variable for p in own.parents), dense_table(theory, own))
        for name, own in theory.variables.items()
    )
    return Network(nodes, theory.name)


def learn_structure(
    data: Any, order: Sequence[str] = (), most_parents: int = 3, required: Arcs = (), forbidden: Arcs = ()
) -> Network:
    """Learn arcs by K2, and add-one tables, from a table of states with none missing.

    Arcs run from earlier columns to later ones. `order` lists the columns to use, in another order.

    >>> cases = {"Rain": ["yes", "no"] * 4, "Wet": ["yes", "no"] * 4, "Day": ["odd"] * 4 + ["even"] * 4}
    >>> {name: node.parents for name, node in learn_structure(cases).items()}
    {'Rain': (), 'Wet': ('Rain',), 'Day': ()}
    """
    columns = read_columns(data, order)
    table = columns.texts
    names = list(dict.fromkeys(map(table.named, order or table.columns)))
    states, rows = [], []
    for name in names:
        texts, codes = table.columns[name], columns.codes[name]
        blanks = [text.casefold() in MISSING for text in texts]
        states.append(tuple(sorted({text for text, blank in zip(texts, blanks, strict=True) if not blank})))
        places = {state: place for place, state in enumerate(states[-1])}
        rows.append(np.array([places.get(text, -1) for text in texts], np.int32)[codes])
        if rows[-1].min() < 0:
            raise ModelError(f"{name} is missing, and K2 needs whole rows", table.at(int(rows[-1].argmin())))
    required, forbidden = ([(table.named(a), table.named(b)) for a, b in arcs] for arcs in (required, forbidden))
    found = k2(names, list(map(len, states)), np.array(rows), most_parents, required, forbidden)
    return Network(
        Node(name, own, tuple(names[parent] for parent in parents), smoothed(counts))
        for name, own, parents, counts in zip(names, states, found.parents, found.counts, strict=True)
    )
