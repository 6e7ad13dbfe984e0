import random
import socket

import pytest

from fmebn import FmebnError, QueryError, TooLarge


@pytest.fixture
def listener():
    """The address of a socket of our own, which nothing may connect to."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"http://127.0.0.1:{server.getsockname()[1]}/"
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "text",
    [
        "ASK { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { sErViCe<URL>{ ?s ?p ?o } }",
        "ASK { SERVICESILENT<URL> { ?s ?p ?o } }",
        "PREFIX : <URL> ASK { SERVICE:x { ?s ?p ?o } }",
        "ASK { FILTER(1<2)SERVICE<URL>{ ?s ?p ?o } }",
        "ASK { FILTER EXISTS { # '\n SERVICE <URL> { ?s ?p ?o } } }",
        "SELECT * FROM <URL> { ?s ?p ?o }",
        "SELECT * FROM NAMED <URL> { GRAPH ?g { ?s ?p ?o } }",
        "LOAD <URL>",
        "PREFIX : <URL> INSERT DATA {}; LOAD:x",
        "INSERT { ?s ?p ?o } WHERE { SERVICE <URL> { ?s ?p ?o } }",
        "INSERT { ?s ?p ?o } USING <URL> WHERE { ?s ?p ?o }",
    ],
)
def test_nothing_is_fetched(port, listener, text):
    with pytest.raises(QueryError):
        (port.sparql if "ASK" in text or "SELECT" in text else port.update)(text.replace("URL", listener))


def test_the_words_are_free_everywhere_else(port):
    port.update('PREFIX service: <urn:service:> INSERT DATA { :a service:load "SERVICE <x> {}" } # LOAD')
    assert list(port.sparql("SELECT ?service { :a <urn:service:load> ?service }")) == [{"service": "SERVICE <x> {}"}]


@pytest.mark.parametrize("inside", ["(" * 9999 + "1" + ")" * 9999, "1" + "+1" * 9999, "1<" + "(" * 9999 + "2>1"])
def test_depth_is_limited(port, inside):
    with pytest.raises(TooLarge, match="limit"):
        port.sparql(f"ASK {{ FILTER({inside}) }}")


def test_data_is_not_depth(port):
    numbers = list(map(str, range(3000)))
    port.update(f"INSERT DATA {{ :a :n {', '.join(numbers)} }}")
    rows = "".join(f"({each})" for each in numbers)
    assert len(port.sparql(f"SELECT * {{ VALUES (?n) {{ {rows} }} :a :n ?n FILTER(?n IN (1, 2)) }}")) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT * {\n ?s a rfds:Class }", "query:2:7: unknown prefix 'rfds'; did you mean 'rdfs'"),
        ("SELECT * {\n ?s ?p ?o", "query:1:10: this { is never closed"),
        ("SELECT * {\n ?s ?p }", "query:2:.*syntax error"),
        ("SELECT * { BIND(<urn:f>(1) AS ?x) }", "urn:f"),
        ("", "syntax error"),
        ("SELECT", "syntax error"),
    ],
)
def test_mistakes_are_located(port, text, message):
    with pytest.raises(QueryError, match=message):
        port.sparql(text)


def test_mangled_requests_give_a_result_or_an_error(port):
    rng = random.Random(1)
    seeds = [
        "SELECT ?s ( fm:degree ( :Ship , ?s ) AS ?d ) { ?s a / ^ :x * [ :p 'q' @en ] ; :r - 1 . "
        "VALUES ( ?s ) { ( :a ) } GRAPH ?g { ?s ?p ?o } FILTER ( ?s < 1 && fm:exact ( :Hostile , ?s ) ) } LIMIT 2",
        "PREFIX x: <urn:x> DELETE { ?s :Suspect ?o } INSERT { ?s :Suspect [ a fm:Likelihood ; :true 2 ] } "
        "WHERE { ?s :Suspect ?o } ; DROP SILENT GRAPH x:y",
    ]
    for _ in range(600):
        words = (seed := rng.choice(seeds)).split()
        for _ in range(rng.randint(1, 2)):
            place = rng.randrange(len(words))
            words[place : place + rng.randint(0, 2)] = rng.sample(words, rng.randint(0, 1))
        try:
            (port.sparql if seed is seeds[0] else port.scratch().update)(" ".join(words))
        except FmebnError as error:
            assert all(problem.at for problem in error.problems), words
