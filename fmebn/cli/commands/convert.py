"""Write a model in another format or, with -q, the network that answers a query.

A model is written as .mebn text, as Fuzzy PR-OWL (.ttl .owl .rdf .jsonld .nq .nt .trig) or as plain PR-OWL 2 (.ubf,
with its .owl beside it). A network is written as .bif .xml .net .xdsl, or drawn as .svg or .png.

examples:
  fmebn convert vehicle.owl findings.plm -o vehicle.mebn
  fmebn convert harbour.mebn -o harbour.ttl
  fmebn convert asia.bif --over Patient -o asia.mebn
  fmebn convert uav.mebn -q 'Intention(aew)' -o aew.svg
"""

import argparse

from fmebn.cli.options import add_atoms, add_sources, opened
from fmebn.cli.terminal import tell


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_atoms(parser, required=False)
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="its extension names the format")
    parser.add_argument(
        "--over", metavar="TYPE", default="", help="give each entity of a type its own copy of a plain network"
    )
    parser.add_argument("--fuzzy-owl", action="store_true", help="write scales, entities and facts as Fuzzy OWL 2")


def run(options: argparse.Namespace) -> None:
    from fmebn.errors import listing
    from fmebn.files import extension
    from fmebn.ontology.names import Atom
    from fmebn.ontology.saving import write_document
    from fmebn.ontology.statements import Document
    from fmebn.reasoner.formats import is_network, read_network
    from fmebn.reasoner.formats.exports import EXPORTS, export
    from fmebn.reasoner.formats.lifting import lift

    as_network = extension(options.output) in EXPORTS
    additions = options.atoms or options.findings or options.entities or options.orders or options.scenarios
    plain = len(options.sources) == 1 and is_network(options.sources[0]) and not (additions or options.fuzzy_owl)
    if options.atoms and not as_network:
        options.usage_error(f"-q goes with an output that ends in {', '.join(EXPORTS)}")
    if options.over and (as_network or not plain):
        options.usage_error("--over turns one plain network, with no findings, into a theory")
    if plain:
        network = read_network(options.sources[0])
        if as_network:
            export(network, options.output)
        else:
            tell(*write_document(Document(lift(network, options.over)), options.output).notes)
        return
    with opened(options) as kb:
        if not as_network:
            tell(*kb.save(options.output, fuzzy_owl=options.fuzzy_owl).notes)
            return
        if not options.atoms and any(resident.arguments for resident in kb.theory.variables.values()):
            options.usage_error("a theory makes a different network for each query; give one with -q")
        findings = export(kb.ground(*options.atoms or [Atom(name, ()) for name in kb.theory.variables]), options.output)
    if findings:
        stated = listing([f"{name} = {state}" for name, state in findings.items()], most=20)
        tell(f"enter these findings, each noted on its node as fmebn_finding: {stated}")
