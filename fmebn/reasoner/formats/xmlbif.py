"""XMLBIF 0.3, the XML form of the Bayesian Interchange Format."""

from collections.abc import Iterable, Iterator

from fmebn.errors import ModelError, unknown
from fmebn.files import PathLike, read_bytes
from fmebn.ontology.identifiers import identifier
from fmebn.reasoner.formats.drafts import Draft, assemble, numbers
from fmebn.reasoner.formats.writing import NAMES, Written
from fmebn.reasoner.inference.network import Network
from fmebn.xml_trees import Element, parse_xml, xml_text


def read_xmlbif(path: PathLike) -> Network:
    root = parse_xml(read_bytes(path), str(path))
    networks = list(root.every("network"))
    if len(networks) != 1:
        raise ModelError("expected <BIF> with one <NETWORK>", root.at)
    variables = [(_text(each, "name"), each) for each in networks[0].every("variable")]
    declared = dict(variables)
    definitions: dict[str, Element] = {}
    for each in networks[0].every("definition", "probability"):
        if (name := _text(each, "for")) not in declared:
            raise ModelError(unknown("variable", name, declared), each.at)
        if definitions.setdefault(name, each) is not each:
            raise ModelError(f"{name} has two tables", each.at)
    drafts = [_draft(name, variable, definitions.get(name)) for name, variable in variables]
    return assemble(drafts, _text(networks[0], "name") or "network", str(path))


def _text(element: Element, tag: str) -> str:
    return " ".join(element.texts(tag))


def _draft(name: str, variable: Element, definition: Element | None) -> Draft:
    kind = variable.get("type").lower()
    properties = {key.strip(): text for key, _, text in (each.partition("=") for each in variable.texts("property"))}
    return Draft(
        name,
        tuple(variable.texts("outcome", "value")),
        tuple(definition.texts("given")) if definition else (),
        numbers(_text(definition, "table"), f"the table of {name}", definition.at) if definition else None,
        (definition or variable).at,
        properties.get(NAMES, ""),
        f"it is a {kind} node" if kind in ("decision", "utility") else "",
    )


def spelling(name: str) -> str:
    """Readers trim and squeeze white space; any other name can stand as it is."""
    return name if name.isprintable() and name == " ".join(name.split()) else identifier(name)


def xmlbif_lines(name: str, nodes: Iterable[Written]) -> Iterator[str]:
    def tagged(tag: str, *texts: str) -> Iterator[str]:
        return (f"    <{tag}>{xml_text(text)}</{tag}>" for text in texts)

    yield '<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3">\n<NETWORK>'
    yield f"  <NAME>{xml_text(name)}</NAME>"
    for node in (nodes := list(nodes)):
        yield '  <VARIABLE TYPE="nature">'
        yield from tagged("NAME", node.name)
        yield from tagged("OUTCOME", *node.states)
        yield from tagged("PROPERTY", *(f"{key} = {text}" for key, text in node.properties.items()))
        yield "  </VARIABLE>"
    for node in nodes:
        yield "  <DEFINITION>"
        yield from tagged("FOR", node.name)
        yield from tagged("GIVEN", *node.parents)
        yield from tagged("TABLE", "\n      ".join(node.rows()))
        yield "  </DEFINITION>"
    yield "</NETWORK>\n</BIF>"
