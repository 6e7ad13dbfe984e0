"""The individuals of a PR-OWL file, of any version, linked by the local names of its vocabulary."""

import re
from collections.abc import Iterable
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from fmebn.ontology.rdf.terms import Index, local_name
from fmebn.ontology.rdf.vocabulary import RDF, RDFS, Namespace

PROWL = "http://www.pr-owl.org/pr-owl"
"""How the namespace of every version and profile starts."""
PROWL1 = Namespace(f"{PROWL}.owl#")
PROWL2 = Namespace(f"{PROWL}2.owl#")
PROWL2_RL = Namespace(f"{PROWL}2rl.owl#")


def in_vocabulary(term: Any) -> bool:
    return isinstance(term, NamedNode) and term.value.startswith(PROWL)


def short_name(name: str) -> str:
    """Drop the prefixes that some versions of UnBBayes add."""
    return re.sub(r"^(Domain_MFrag\.|Domain_Res\.|RV_)(?=.)", "", name)


def natural(name: str) -> list[str | int]:
    """A sort key that puts `T2` before `T10`."""
    return [int(part) if number % 2 else part for number, part in enumerate(re.split(r"([0-9]{1,18})", name))]


class Individuals(Index):
    """A property of the vocabulary goes by its local name, without the `A` or `B` with which PR-OWL 2 RL splits it."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        keys: dict[NamedNode, Any] = {}

        def key(predicate: NamedNode) -> Any:
            if predicate not in keys:
                name = re.sub("(?<=[a-z])[A-D]$", "", local_name(predicate)).replace("Probabilistic", "Probability")
                keys[predicate] = name if in_vocabulary(predicate) else predicate
            return keys[predicate]

        super().__init__((s, key(p), term) for s, p, term in triples if not isinstance(term, Triple))

    def linked(self, node: Any, link: str, inverse: str = "") -> list[Any]:
        """Follow a property. Files usually state its inverse too, and sometimes only that."""
        stated = {*self.objects(node, link), *self.subjects(inverse, node)}
        return sorted(stated, key=lambda term: natural(term.value))

    def name(self, node: Any) -> str:
        return short_name(local_name(node))

    def names(self, nodes: Iterable[Any]) -> list[str]:
        return sorted({self.name(node) for node in nodes if not isinstance(node, BlankNode)}, key=natural)

    def kinds(self, node: Any) -> set[str]:
        """Return the local names of the node's classes in the vocabulary."""
        return {local_name(kind) for kind in self.objects(node, RDF.type) if in_vocabulary(kind)}

    def note(self, node: Any) -> str:
        """Return the comment, unless it is only the name that UnBBayes first gave the node."""
        comments = sorted(each.value.strip() for each in self.objects(node, RDFS.comment) if isinstance(each, Literal))
        kept = [text for text in comments if not re.fullmatch("[RCIO]X[0-9]+", text) and text != self.name(node)]
        return "\n".join(line.strip() for text in kept for line in text.splitlines())

    def script(self, distributions: Iterable[Any]) -> str:
        """Return the fullest of a node's scripts: there may be copies, and empty ones."""
        scripts = [term.value for each in distributions for term in self.linked(each, "hasDeclaration")]
        return max(scripts, key=lambda script: len(script.strip()), default="")

    def in_order(self, arguments: Iterable[Any], number: str) -> list[Any]:
        """Return those arguments that have a number, by it."""
        numbered = [(natural(n.value.strip()), each) for each in arguments for n in self.linked(each, number)[:1]]
        return [argument for _, argument in sorted(numbered, key=lambda pair: pair[0])]

    def refusal(self, node: Any) -> str:
        """Return why a resident node is not a discrete chance node, or the empty string."""
        kinds = " ".join(sorted(self.kinds(node))).lower()
        return next((f"it is a {kind} node" for kind in ("decision", "utility", "continuous") if kind in kinds), "")
