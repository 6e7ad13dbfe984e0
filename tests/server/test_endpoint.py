import json
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore, SPARQLUpdateStore

import fmebn
from fmebn import limits
from tests.store.sparql.conftest import HOSTILE, PORT
from tests.support import model

RANKING = "SELECT ?s (fm:probability(:Hostile, true, ?s) AS ?p) { ?s a :Ship }"
RUNAWAY = "{ " + " ".join(f"?s{n} a ?o{n} ." for n in range(14)) + " }"
WRITER = {"Authorization": "Bearer secret"}
EXPECTED = pytest.approx({f"urn:port#{name}": value for name, value in HOSTILE.items()}, abs=1e-14)


@contextmanager
def serving(store, *options):
    with fmebn.open(store) as kb:
        kb.load_text(PORT)
    command = [sys.executable, "-m", "fmebn", "serve", store, "--port", "0", *options]
    environment = os.environ | {"FMEBN_TOKEN": "secret"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/sparql", server.stderr.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()
    fmebn.open(store).close()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("store"), "--write", "--allow-origin", "https://ours.example") as url:
        yield url


def send(url, body=None, headers=(), path="/sparql", **fields):
    """GET the fields, or POST a body."""
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=100)) as connection:
        connection.request("POST" if body else "GET", f"{path}?{urlencode(fields, True)}", body, dict(headers))
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def update(url, text, headers=WRITER):
    return send(url, text, {"Content-Type": "application/sparql-update", **headers})


def ranking(response):
    assert response.status == 200, response.text
    return {row["s"]["value"]: float(row["p"]["value"]) for row in json.loads(response.text)["results"]["bindings"]}


def test_get_and_both_forms_of_post(url):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert ranking(response := send(url, query=RANKING)) == EXPECTED
    assert response.headers["Fmebn-Exact"] == "true"
    assert ranking(send(url, urlencode({"query": RANKING}), form)) == EXPECTED
    assert ranking(send(url, RANKING, {"Content-Type": "application/sparql-query; charset=UTF-8"})) == EXPECTED
    assert len(ranking(send(url, query=RANKING, scenario="Tuesday"))) == 2
    assert len(ranking(send(url, query=RANKING, **{"default-graph-uri": "urn:fmebn:scenario:Tuesday"}))) == 2


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
@pytest.mark.parametrize("format", ["xml", "json"])
def test_rdflib_as_a_client(url, method, format):
    graph = rdflib.Graph(SPARQLStore(url, method=method, returnFormat=format), rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    assert {str(s): p.value for s, p in graph.query(RANKING)} == EXPECTED
    assert len(list(graph.subjects(rdflib.RDF.type, rdflib.URIRef("urn:port#Ship")))) == 4


def test_rdflib_writes_with_the_token_as_its_password(url):
    graph = rdflib.Graph(SPARQLUpdateStore(url, url, auth=("anyone", "secret")), rdflib.URIRef("urn:notes"))
    graph.add(triple := (rdflib.URIRef("urn:port#a"), rdflib.RDFS.label, rdflib.Literal('"}')))
    assert list(graph) == [triple]


def test_sparqlwrapper_as_a_client(url):
    client = pytest.importorskip("SPARQLWrapper").SPARQLWrapper(url, returnFormat="json")
    client.setQuery(RANKING)
    rows = client.queryAndConvert()["results"]["bindings"]
    assert {row["s"]["value"]: float(row["p"]["value"]) for row in rows} == EXPECTED


@pytest.mark.parametrize(
    ("query", "accept", "expected"),
    [
        ("ASK {}", "*/*", "application/sparql-results+json"),
        ("ASK {}", "text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml"),
        ("SELECT * {}", "text/csv, */*", "text/csv"),
        ("DESCRIBE :a", "", "text/turtle"),
        ("DESCRIBE :a", "application/sparql-results+xml, application/rdf+xml", "application/rdf+xml"),
        ("ASK {}", "image/png", None),
    ],
)
def test_content_negotiation(url, query, accept, expected):
    response = send(url, None, {"Accept": accept}, query=query)
    assert (response.status, response.headers.get_content_type()) == (
        (200, expected) if expected else (406, "text/plain")
    )


def test_the_json_route(url):
    expected = dict(model(PORT).assuming("Suspect(lee) = true").query("Hostile(b)"))
    body = json.dumps({"atoms": "Hostile(b)", "findings": ["Suspect(lee) = true"]})
    for response in (send(url, body, path="/query"), send(url, path="/query", q="Hostile(b)", f="Suspect(lee)=true")):
        assert json.loads(response.text)["answers"] == {"Hostile(b)": expected}
    for body in ['{"atoms": "Hostile(zz)"}', '{"atoms": "Hostile(b)", "finding": "x"}', '{"atoms": [1]}', "[", "{}"]:
        response = send(url, body, path="/query")
        assert response.status == 400 and json.loads(response.text)["error"]


@pytest.mark.parametrize(
    ("status", "body", "headers", "fields"),
    [
        (403, None, {"Host": "other.example"}, {"query": "ASK {}"}),
        (403, None, {"Host": "localhost.other.example:80"}, {"query": "ASK {}"}),
        (403, None, {"Origin": "https://other.example"}, {"query": "ASK {}"}),
        (403, None, {"Origin": "null"}, {"query": "ASK {}"}),
        (403, None, {"Sec-Fetch-Site": "cross-site"}, {"query": "ASK {}"}),
        (200, None, {"Origin": "https://ours.example"}, {"query": "ASK {}"}),
        (400, None, {}, {}),
        (400, None, {}, {"query": ["ASK {}", "ASK {}"]}),
        (400, None, {}, {"query": b"\xff"}),
        (400, None, WRITER, {"query": "CLEAR DEFAULT"}),
        (400, None, {}, {"query": "ASK { SERVICE <urn:far> {} }"}),
        (400, None, {}, {"query": "ASK {}", "default-graph-uri": "urn:far"}),
        (400, None, {}, {"query": "ASK { FILTER(fm:probability(:Hostile, true, :nobody)) }"}),
        (405, None, WRITER, {"update": "CLEAR DEFAULT"}),
        (415, "ASK {}", {"Content-Type": "text/plain"}, {}),
        (401, "CLEAR DEFAULT", {"Content-Type": "application/sparql-update"}, {}),
        (401, "CLEAR DEFAULT", {"Content-Type": "application/sparql-update", "Authorization": "Bearer é"}, {}),
    ],
)
def test_refusals(url, status, body, headers, fields):
    assert send(url, body, headers, **fields).status == status


def test_the_endpoint_as_a_source(url):
    with fmebn.load(url) as kb:
        assert {f"urn:port#{row['s']}": row["p"] for row in kb.sparql(RANKING)} == EXPECTED
        assert kb.within("Tuesday").entities("Ship") == ["a", "c"]


def test_a_large_request_is_refused(url):
    assert update(url, " " * (limits.REQUEST_BYTES + 1)).status == 413


def test_eight_clients_see_whole_updates_while_a_writer_works(url):
    """Each update clears or accuses two people at once, so their ships are equally hostile in every answer."""
    ships = "SELECT ?s (fm:probability(:Hostile, true, ?s) AS ?p) { VALUES ?s { :x :y } }"
    setting = (
        "DELETE WHERE {{ :px :Suspect ?a . :py :Suspect ?b }}; INSERT DATA {{ :px :Suspect {0} . :py :Suspect {0} }}"
    )
    assert update(url, f"INSERT DATA {{ :px :crewOf :x . :py :crewOf :y }}; {setting.format('true')}").status == 200
    done = threading.Event()

    def read():
        seen = set()
        while not done.is_set():
            seen.add(tuple(round(p, 12) for p in ranking(send(url, query=ships)).values()))
        return seen

    with ThreadPoolExecutor(8) as pool:
        readers = [pool.submit(read) for _ in range(8)]
        try:
            for state, expected in [("false", 0.2), ("true", 0.6)] * 8:
                assert update(url, setting.format(state)).status == 200
                assert list(ranking(send(url, query=ships)).values()) == pytest.approx([expected] * 2)
        finally:
            done.set()
    assert set().union(*(reader.result() for reader in readers)) == {(0.2, 0.2), (0.6, 0.6)}
    assert update(url, "DELETE { ?s ?p ?o } WHERE { VALUES ?s { :x :y :px :py } ?s ?p ?o }").status == 200


def test_read_only_is_the_default_and_a_runaway_query_is_stopped(tmp_path):
    with serving(tmp_path, "--timeout", "1.5") as url, ThreadPoolExecutor() as pool:
        assert update(url, "CLEAR DEFAULT").status == 403
        runaway = pool.submit(send, url, query=f"SELECT (COUNT(*) AS ?n) {RUNAWAY}")
        while not runaway.done():
            assert ranking(send(url, query=RANKING)) == EXPECTED
        assert runaway.result().status == 503 and "time limit" in runaway.result().text
        assert ranking(send(url, query=RANKING)) == EXPECTED


def test_a_runaway_update_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STORE_WAIT_SECONDS", 0)
    with serving(tmp_path, "--write", "--timeout", "1") as url:
        text = (
            f"INSERT DATA {{ :lee :Suspect true }}; INSERT {{ :a :n ?n }} WHERE {{ SELECT (COUNT(*) AS ?n) {RUNAWAY} }}"
        )
        assert update(url, text).status == 503
        assert ranking(send(url, query=RANKING)) == EXPECTED
        with pytest.raises(fmebn.StoreError, match=url):
            fmebn.open(tmp_path)


def test_a_source_that_cannot_be_read_stops_the_server(cli, tmp_path):
    run = cli("serve", tmp_path / "absent.mebn", "--port", "0")
    assert run.status == 1 and "absent.mebn" in run.err
