"""Reads the triples of a PR-OWL 1 file into an outline."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from pyoxigraph import NamedNode, Triple

from fmebn import limits
from fmebn.errors import Location, ModelError
from fmebn.ontology.prowl.outline import Call, Outline, OutlineFragment, OutlineResident
from fmebn.ontology.rdf.vocabulary import RDF, RDFS, Namespace

PROWL1 = Namespace("http://www.pr-owl.org/pr-owl.owl#")


def short_name(name: str) -> str:
    """Drop the namespace, and the prefixes that some versions of UnBBayes add."""
    return re.sub(r"^(Domain_MFrag\.|Domain_Res\.|RV_)(?=.)", "", unquote(name.rpartition("#")[2]))


def natural(name: str) -> list[str | int]:
    """A sort key that puts `T2` before `T10`."""
    return [int(part) if number % 2 else part for number, part in enumerate(re.split(r"([0-9]{1,18})", name))]


def read_outline(triples: Iterable[Triple], source: str) -> Outline:
    return _Reader(triples, source).outline()


class _Reader:
    def __init__(self, triples: Iterable[Triple], source: str) -> None:
        self.source = source
        self.forward: dict[tuple[Any, NamedNode], list[Any]] = defaultdict(list)
        self.backward: dict[tuple[Any, NamedNode], list[Any]] = defaultdict(list)
        for subject, predicate, term in dict.fromkeys(triples):
            self.forward[subject, predicate].append(term)
            self.backward[term, predicate].append(subject)

    def linked(self, node: Any, link: str, inverse: str = "") -> list[Any]:
        """Follow a property. Files usually state its inverse too, and sometimes only that."""
        stated = self.forward[node, PROWL1[link]] + (self.backward[node, PROWL1[inverse]] if inverse else [])
        return sorted(set(stated), key=lambda term: natural(term.value))

    def names(self, nodes: Iterable[Any]) -> list[str]:
        return sorted((short_name(node.value) for node in nodes if isinstance(node, NamedNode)), key=natural)

    def note(self, node: Any) -> str:
        return "\n".join(
            line.strip() for term in self.forward[node, RDFS.comment] for line in term.value.strip().splitlines()
        )

    def outline(self) -> Outline:
        theory = self.backward[PROWL1.MTheory, RDF.type][0]
        supertypes: dict[str, str] = {}
        entities = {}
        classes = [PROWL1.ObjectEntity]
        for above in classes:
            for below in sorted(self.backward[above, RDFS.subClassOf], key=str):
                if isinstance(below, NamedNode) and below not in classes:
                    classes.append(below)
                    name = short_name(below.value)
                    supertypes[name] = "" if above == classes[0] else short_name(above.value)
                    entities[name] = self.names(self.backward[below, RDF.type])
        fragments = self.linked(theory, "hasMFrag", "isMFragOf") or self.backward[PROWL1.Domain_MFrag, RDF.type]
        name = short_name(theory.value)
        return Outline(name, self.source, supertypes, entities, tuple(map(self.fragment, fragments)), self.note(theory))

    def fragment(self, node: Any) -> OutlineFragment:
        variables = {
            self.term(variable): "".join(self.names(self.linked(variable, "isSubsBy", "subsOVar"))[:1]).removesuffix(
                "_label"
            )
            for variable in self.linked(node, "hasOVariable", "isOVariableIn")
        }
        contexts = self.linked(node, "hasContextNode", "isContextNodeIn")
        roots = [each for each in contexts if not self.linked(each, "isInnerTermOf", "hasInnerTerm")]
        return OutlineFragment(
            short_name(node.value),
            variables,
            tuple(call for each in roots if (call := self.call(each)).function),
            tuple(map(self.resident, self.linked(node, "hasResidentNode", "isResidentNodeIn"))),
            self.note(node),
        )

    def resident(self, node: Any) -> OutlineResident:
        name = short_name(node.value)
        states = self.names(self.linked(node, "hasPossibleValues", "isPossibleValueOf"))
        of_entities = len(states) == 1 and states[0].endswith("_label")
        scripts = [
            term.value
            for each in self.linked(node, "hasProbDist", "isProbDistOf")
            for term in self.linked(each, "hasDeclaration")
        ]
        return OutlineResident(
            name,
            tuple(str(argument) for argument in self.call(node).arguments),
            () if of_entities else tuple(states),
            states[0].removesuffix("_label") if of_entities else "",
            tuple(self.call(parent) for parent in self.linked(node, "hasParent", "isParentOf") if parent != node),
            max(scripts, key=lambda script: len(script.strip()), default=""),
            self.note(node),
            Location(f"{self.source} ({name})"),
        )

    def call(self, node: Any, depth: int = 0) -> Call:
        """Read a resident, an input or a context node as a function and its arguments."""
        if depth > limits.NESTING:
            raise ModelError(f"the context node {short_name(node.value)} contains itself", Location(self.source))
        origins = self.linked(node, "isContextInstanceOf", "hasContextInstance") + self.linked(
            node, "isInputInstanceOf", "hasInputInstance"
        )
        is_resident = bool(self.linked(node, "isResidentNodeIn", "hasResidentNode"))
        numbered = [
            (natural(number.value), term)
            for argument in self.linked(node, "hasArgument", "isArgumentOf")
            for number in self.linked(argument, "hasArgNumber")[:1]
            for term in self.linked(argument, "hasArgTerm", "isArgTermIn")[:1]
        ]
        arguments = tuple(
            self.call(term, depth + 1) if PROWL1.Context in self.forward[term, RDF.type] else self.term(term)
            for _, term in sorted(numbered, key=lambda pair: pair[0])
        )
        return Call(short_name(node.value) if is_resident else "".join(self.names(origins)[:1]), arguments)

    def term(self, node: Any) -> str:
        name = short_name(node.value)
        return name.rpartition(".")[2] if PROWL1.OVariable in self.forward[node, RDF.type] else name
