"""A plain network as a theory of one fragment."""

from itertools import product

from fmebn.ontology.distributions import Distribution, Row, Table, TableRow, Unusable
from fmebn.ontology.evidence import BOOLEAN
from fmebn.ontology.expressions import Ordinary, OrdinaryVariable
from fmebn.ontology.text.parser import default_namespace
from fmebn.ontology.theory import EntityType, Fragment, Parent, Resident, Theory
from fmebn.reasoner.formats.drafts import PartialNetwork
from fmebn.reasoner.inference.network import Network, Node


def lift(network: Network, over: str = "", name: str = "") -> Theory:
    """Return a theory in which every entity of the type `over` has its own copy of the network.

    With no type, the variables have no arguments.

    >>> rain = Network([Node("Rain", ("yes", "no"), (), [0.2, 0.8])])
    >>> lift(rain, over="Day").signatures
    {'Rain': ('Day',)}
    """
    name = name or network.name
    own = (over[0].lower() if over[0].isalpha() else "x",) if over else ()
    arguments = tuple(map(Ordinary, own))
    residents = [
        Resident(
            node.name,
            own,
            node.states,
            parents=tuple(Parent(parent, arguments) for parent in node.parents),
            distribution=_distribution(network, node),
            at=node.at,
        )
        for node in network.values()
    ]
    residents += [
        Resident(draft.name, own, draft.states or BOOLEAN, distribution=Unusable(draft.unusable), at=draft.at)
        for draft in (network.unusable.values() if isinstance(network, PartialNetwork) else ())
    ]
    fragment = Fragment(name, tuple(OrdinaryVariable(each, over) for each in own), residents=tuple(residents))
    return Theory(name, default_namespace(name), types=(EntityType(over),) if over else (), fragments=(fragment,))


def _distribution(network: Network, node: Node) -> Distribution:
    if not node.parents:
        return Row.of(node.states, node.table)
    cases = product(*(network[parent].states for parent in node.parents))
    rows = map(tuple, node.table.reshape(-1, len(node.states)).tolist())
    return Table(node.parents, node.states, tuple(map(TableRow, cases, rows)))
