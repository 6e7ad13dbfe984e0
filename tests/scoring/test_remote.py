import itertools
import random
import socket
import threading
from collections import Counter

import pytest
from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad, Store

import fmebn
from fmebn import StoreError, limits
from fmebn.store.layout import LEDGER, THEORY, Selection
from fmebn.store.quads import Change
from fmebn.store.remote import RemoteStore, endpoint, paging
from fmebn.store.remote import quads as remote_quads
from tests.oracle.theories import random_theory
from tests.scoring.servers import StandIn, changing_rows, oxigraph, quads_of
from tests.scoring.support import assert_equals_single_queries, every_atom, uav
from tests.server.test_endpoint import serving
from tests.support import model

ODD = 'a "b" } \\u0041 # <c>'
SENSORS = """
entity Sensor
fragment Root()
  Fault(): bool ~ 0.5
fragment Sensing(s: Sensor)
  Alarm(s): bool given Fault()
    if Fault ~ 0.9
    else ~ 0.1
"""


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(endpoint, "PAUSES", (0, 0, 0))


@pytest.fixture(scope="module")
def local():
    kb = uav(30)
    kb.add_entities("Target", [ODD])
    kb.observe("Height(t1) = 100", scenario="Other")
    node = NamedNode("https://example.org/own")
    kb.quads.apply(Change([Quad(node, node, Literal(ODD)), Quad(BlankNode(), node, node)]))
    return kb


@pytest.fixture
def server(local):
    with StandIn(local) as running:
        yield running


@pytest.fixture(scope="module", params=[(), ("--union-default-graph",)], ids=["plain", "merged graphs"])
def url(request, local, tmp_path_factory):
    directory = tmp_path_factory.mktemp("served")
    Store(directory).bulk_extend(quads_of(local))
    with oxigraph(directory, *request.param) as address:
        yield address


def test_oxigraph_gives_the_quads_of_the_local_store(url, local, monkeypatch):
    monkeypatch.setattr(paging, "PAGE", 50)
    monkeypatch.setattr(remote_quads, "BATCH", 3)
    remote, rng, quads = RemoteStore(url), random.Random(0), sorted(quads_of(local), key=str)
    assert set(remote.graph_names()) == set(local.quads.graph_names())
    for name in (DefaultGraph(), THEORY):
        assert Counter(remote.graph(name)) == Counter(local.quads.graph(name))
    own = [quad for quad in quads if quad.graph_name not in (THEORY, LEDGER)]
    for quad in [*rng.sample(own, 8), *local.quads.graph(DefaultGraph())]:
        pairs = [
            pair for q in (quad, *rng.sample(own, 3)) for pair in itertools.product([q.subject, None], [q.object, None])
        ]
        for predicate, graphs in ((quad.predicate, Selection()), (None, Selection(["Other"]))):
            asked = pairs if predicate else [pair for pair in pairs if pair[0]]
            expected = local.quads.match(predicate, asked, graphs)
            assert list(map(Counter, remote.match(predicate, asked, graphs))) == list(map(Counter, expected))
            for some, every in zip(remote.match(predicate, asked[:4], graphs, 2), expected, strict=False):
                assert set(some) <= set(every)
                assert len(some) >= min(2, len(every))


def test_oxigraph_gives_the_answers_of_the_local_store(url, local):
    with fmebn.load(url) as kb:
        for chosen in (["Invented"], ["Other"]):
            atoms = every_atom(kb.within(chosen), "Intention")
            assert atoms == every_atom(local.within(chosen), "Intention")
            assert_equals_single_queries(local.within(chosen), atoms, kb.within(chosen).query_each(atoms))
        assumed = "RCS(t2) = tiny"
        assert dict(kb.assuming(assumed).query("Type(t2)")) == pytest.approx(
            dict(local.assuming(assumed).query("Type(t2)"))
        )


@pytest.mark.parametrize("seed", range(3))
def test_random_theories_through_a_low_cap(seed):
    kb = model(random_theory(seed))
    with StandIn(kb) as capped:
        remote = fmebn.load(capped.url)
        capped.spoil = changing_rows(lambda _, rows: rows[:3])
        atoms = every_atom(kb)[-6:]
        assert_equals_single_queries(kb, atoms, remote.query_each(atoms))


def test_our_own_server_gives_stored_triples_only(tmp_path):
    with serving(tmp_path) as address, fmebn.load(address) as kb:
        quads = set(quads_of(kb))
    with fmebn.load(tmp_path) as kb:
        assert quads == set(quads_of(kb))


def test_10001_findings_behind_a_cap_of_10000_rows_are_all_used():
    """5,000 alarms and 5,001 silences leave the odds of one silence, and the loss of any one would move them."""
    kb = model(SENSORS)
    terms, kind = kb.model.terms, NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
    with StandIn(kb) as capped:
        for number in range(10_001):
            node = terms.node(f"s{number}")
            capped.store.add(Quad(node, kind, terms.classes["Sensor"]))
            capped.store.add(Quad(node, terms.properties["Alarm"], Literal(number < 5_000)))
        capped.spoil = changing_rows(lambda _, rows: rows[:10_000])
        assert fmebn.load(capped.url).query("Fault()")["true"] == pytest.approx(0.1)


def test_an_endpoint_with_no_steady_order_is_asked_to_sort(server, local):
    server.spoil = changing_rows(
        lambda query, rows: rows[:40] if "ORDER BY" in query or "OFFSET 0" in query else rows[:-41:-1]
    )
    assert Counter(RemoteStore(server.url).graph(THEORY)) == Counter(local.quads.graph(THEORY))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (changing_rows(lambda query, rows: rows[:40] if "OFFSET 40" not in query else []), "even page by page"),
        (changing_rows(lambda _, rows: []), "gives no count"),
        (lambda _, reply: reply[: len(reply) // 2], "cut short"),
        (lambda _, reply: reply[:-2], "cut short"),
        (lambda _, reply: (200, {"X-SQL-State": "S1TAT"}, reply), "marked as partial"),
        (lambda _, reply: (503, {}, b"busy"), "4 attempts: it answered 503 Service Unavailable: busy"),
        (lambda _, reply: (401, {}, b""), "it answered 401 Unauthorized$"),
        (lambda _, reply: (302, {"Location": "/elsewhere"}, b""), "302 Found: /elsewhere"),
        (lambda _, reply: (200, {"Content-Type": "text/html"}, b"<html>"), "not a SPARQL endpoint"),
        (lambda _, reply: b'{"head": {}, "boolean": true}', "garbled"),
    ],
)
def test_a_reply_that_cannot_be_trusted_is_an_error(server, spoil, message):
    server.spoil = spoil
    with pytest.raises(StoreError, match=message) as caught:
        fmebn.load(server.url).query("Type(t1)")
    assert str(caught.value).startswith(server.url)


def test_passing_failures_are_retried(server, local):
    turns = itertools.cycle([lambda reply: (500, {}, b""), lambda reply: reply[:-9], lambda reply: reply])
    server.spoil = lambda _, reply: next(turns)(reply)
    assert dict(fmebn.load(server.url).query("Intention(t2)")) == pytest.approx(dict(local.query("Intention(t2)")))


def test_a_lost_endpoint_stops_the_job_and_blames_no_entity(server):
    kb = fmebn.load(server.url)
    atoms = every_atom(kb, "Intention")
    server.spoil = lambda query, reply: (503, {}, b"") if "RFV" in query else reply
    with pytest.raises(StoreError, match="503"):
        kb.query_each(atoms)


def test_a_silent_endpoint_times_out(server, monkeypatch):
    monkeypatch.setattr(limits, "ENDPOINT_SECONDS", 0.02)
    over = threading.Event()
    server.spoil = lambda _, reply: over.wait(10) and reply
    with pytest.raises(StoreError, match=r"no whole reply came within 0\.02 s"):
        fmebn.load(server.url)
    over.set()


def test_a_closed_port_is_an_error():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(StoreError, match="refused"):
            fmebn.load(f"http://127.0.0.1:{unheard.getsockname()[1]}/sparql")


@pytest.mark.parametrize("address", ["http://", "http://127.0.0.1:port/", "http://[/", "http://a b/"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(StoreError, match="not the address of an endpoint"):
        RemoteStore(address)


def test_a_password_is_sent_and_never_shown(server):
    server.spoil = lambda *_: (403, {}, b"")
    with pytest.raises(StoreError) as caught:
        fmebn.load(server.url.replace("//", "//ann:open%20sesame@") + "?key=sesame")
    assert "sesame" not in str(caught.value)
    assert server.requests[0]["Authorization"] == "Basic YW5uOm9wZW4gc2VzYW1l"


def test_a_change_at_the_endpoint_is_seen(monkeypatch):
    monkeypatch.setattr(remote_quads, "FRESH_SECONDS", 1e-4)
    kb = model(SENSORS + "findings\n  Sensor: s1\n")
    with StandIn(kb) as changing:
        remote = fmebn.load(changing.url)
        assert remote.query("Fault()")["true"] == pytest.approx(0.5)
        changing.store.add(Quad(kb.model.terms.node("s1"), kb.model.terms.properties["Alarm"], Literal(True)))
        assert remote.query("Fault()")["true"] == pytest.approx(0.9)


def test_a_blank_node_that_is_renamed_in_every_reply_is_not_guessed_at(server):
    with pytest.raises(StoreError, match="blank node"):
        RemoteStore(server.url).match(None, [(BlankNode("b0"), None)], Selection())
