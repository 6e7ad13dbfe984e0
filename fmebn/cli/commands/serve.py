"""Serve a store as a SPARQL endpoint, read-only and to this machine alone unless told otherwise.

examples:
  fmebn serve port.db
  curl http://127.0.0.1:7878/sparql --data-urlencode 'query=SELECT * { ?s a :Ship }'
  FMEBN_TOKEN=... fmebn serve port.db --write --port 8000
"""

import argparse
import os

from fmebn.cli.terminal import tell


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="STORE", help="a store; or any sources, to be read only")
    parser.add_argument("--port", type=int, default=7878, metavar="N", help="0 takes a free one (default: 7878)")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="where to listen (default: 127.0.0.1)")
    parser.add_argument(
        "--write", action="store_true", help="allow updates that carry the token in $FMEBN_TOKEN, or one printed here"
    )
    parser.add_argument("--timeout", type=float, default=30, metavar="SECONDS", help="for each request (default: 30)")
    for name, metavar, text in (
        ("host", "NAME", "another name that clients may call this server by"),
        ("origin", "URL", "a site whose pages may use this server"),
    ):
        parser.add_argument(f"--allow-{name}", action="append", default=[], metavar=metavar, help=text)


def run(options: argparse.Namespace) -> None:
    import secrets

    from fmebn.server.guard import LOOPBACK, Guard
    from fmebn.server.serving import serve
    from fmebn.server.worker import Setup
    from fmebn.store.embedded import is_store

    if not 0 < options.timeout <= 86_400:
        options.usage_error("--timeout is more than 0, and at most 86400")
    if options.write and not (len(options.sources) == 1 and is_store(options.sources[0])):
        options.usage_error("--write takes one store; make it with 'fmebn load'")
    given = os.environ.get("FMEBN_TOKEN", "").strip()
    token = (given or secrets.token_urlsafe()) if options.write else ""
    hosts = {name.lower() for name in (*LOOPBACK, options.host, *options.allow_host)}

    def announce(url: str) -> None:
        tell(f"Serving {url}, {'with updates' if token else 'read-only'}. Ctrl-C stops it.")
        if token and not given:
            tell(f"Updates need the header 'Authorization: Bearer {token}'")

    guard = Guard(hosts, [origin.rstrip("/") for origin in options.allow_origin], token)
    serve(Setup(options.sources, options.write, options.timeout), options.host, options.port, guard, announce)
