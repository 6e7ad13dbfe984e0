"""Plain networks as learning takes and gives them."""

from fmebn.errors import QueryError
from fmebn.ontology.theory import Theory
from fmebn.reasoner.inference.network import Network, Node
from fmebn.reasoner.learning.blanks import dense_table
from fmebn.reasoner.learning.samples import single_instances


def network_of(theory: Theory) -> Network:
    """Return one instance of each variable, under its bare name."""
    if single_instances(theory, list(theory.variables)) is None:
        raise QueryError(f"{theory.name} relates entities, so it is no plain network; write it as .mebn or .ttl")
    nodes = (
        Node(name, theory.domains[name].states, tuple(p.variable for p in own.parents), dense_table(theory, own))
        for name, own in theory.variables.items()
    )
    return Network(nodes, theory.name)
