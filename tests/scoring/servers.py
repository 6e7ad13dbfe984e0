"""Servers on loopback: Oxigraph's, and a stand-in that misbehaves to order."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

import pyoxigraph


def quads_of(kb):
    return [quad for name in (pyoxigraph.DefaultGraph(), *kb.quads.graph_names()) for quad in kb.quads.graph(name)]


@contextmanager
def oxigraph(directory, *options):
    """Serve a store's directory, and yield the address for queries."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = Path(sys.executable).with_name("oxigraph")
    command = [program, "serve-read-only", "--location", directory, "--bind", f"127.0.0.1:{port}", *options]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}/query"
        finally:
            server.kill()


class StandIn(ThreadingHTTPServer):
    """Answers from the content of a knowledge base. `spoil` may turn a query and its reply into another reply."""

    def __init__(self, kb):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.store, self.requests = pyoxigraph.Store(), []
        self.store.extend(quads_of(kb))
        self.url = f"http://127.0.0.1:{self.server_port}/sparql"
        self.spoil = lambda query, reply: reply

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that has given up is no news."""


def changing_rows(change):
    """Return a `spoil` that replaces the list of rows."""

    def spoil(query, reply):
        content = json.loads(reply)
        content["results"]["bindings"] = change(query, content["results"]["bindings"])
        return json.dumps(content).encode()

    return spoil


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        (query,) = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["query"]
        self.server.requests.append(self.headers)
        reply = self.server.spoil(
            query, self.server.store.query(query).serialize(format=pyoxigraph.QueryResultsFormat.JSON)
        )
        status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
        self.send_response(status)
        for name, value in {"Content-Type": "application/sparql-results+json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
