"""Who may ask, and who may write."""

from base64 import b64decode
from collections.abc import Collection
from contextlib import suppress
from hmac import compare_digest
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Guard(NamedTuple):
    """`hosts` are the names that this server goes by, and `origins` the other sites whose pages may use it."""

    hosts: Collection[str] = LOOPBACK
    origins: Collection[str] = ()
    token: str = ""

    def admit(self, request: Request) -> None:
        """Keep out web pages: one that has rebound its own name to this address, and one from another site."""
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        name, colon, port = host.rpartition(":")
        if (name if colon and port.isdecimal() else host).strip("[]") not in self.hosts:
            raise HTTPException(403, "this Host is not a name of the server; add one with --allow-host")
        is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if origin not in self.origins and (origin.lower() != f"http://{host}" if origin else is_foreign):
            raise HTTPException(403, "requests from other sites are refused; add one with --allow-origin")

    def admit_writer(self, request: Request) -> None:
        if not self.token:
            raise HTTPException(403, "this endpoint is read-only; start it with --write to allow updates")
        if not compare_digest(_credential(request.headers.get("authorization", "")), self.token.encode()):
            raise HTTPException(401, "an update needs 'Authorization: Bearer TOKEN'", {"WWW-Authenticate": "Bearer"})


def _credential(authorization: str) -> bytes:
    """Return a bearer's token, or the password of Basic, which is all that many SPARQL clients can send."""
    scheme, _, given = authorization.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(given).partition(b":")[2]
    return given.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
