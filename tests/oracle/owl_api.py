"""Loads and saves ontologies with the OWL API, which is what Protégé does."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

JARS = Path("/usr/share/java")
NEEDED = """owlapi-api owlapi-apibinding owlapi-impl owlapi-parsers owlapi-rio owlapi-oboformat owlapi-tools
    caffeine hppc* guava commons-rdf-api commons-io slf4j-api slf4j-nop atinject-jsr330-api jsr305 xz
    httpclient httpcore rdf4j-* jsonld-java*"""

PROGRAM = """
import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.*;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;

class Resave {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            var ontology = OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(new File(path));
            new OWL2DLProfile().checkOntology(ontology).getViolations().forEach(System.out::println);
            ontology.saveOntology(new RDFXMLDocumentFormat(), IRI.create(new File(path + ".rdf")));
            ontology.saveOntology(new OWLXMLDocumentFormat(), IRI.create(new File(path + ".owx")));
            ontology.saveOntology(new TurtleDocumentFormat(), IRI.create(new File(path + ".ttl")));
        }
    }
}
"""


def resave(folder, *paths):
    """Save each file again beside itself, as NAME.rdf, NAME.owx and NAME.ttl. Return how they fall outside OWL 2 DL."""
    if not (shutil.which("javac") and (JARS / "owlapi-api.jar").exists()):
        pytest.skip("this needs a JDK and Debian's libowlapi-java")
    (folder / "Resave.java").write_text(PROGRAM)
    jars = os.pathsep.join(str(jar) for name in NEEDED.split() for jar in JARS.glob(f"{name}.jar"))
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", jars, folder / "Resave.java", *paths]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()
