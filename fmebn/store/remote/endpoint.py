"""One SELECT query over HTTP, with a time limit and retries. Nothing is sent anywhere but to the address given."""

import time
from base64 import b64encode
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from pyoxigraph import QueryResultsFormat, QuerySolutions, parse_query_results

from fmebn import limits
from fmebn.errors import Location, StoreError, TooLarge
from fmebn.progress import report

if TYPE_CHECKING:
    from http.client import HTTPResponse

Row = tuple[Any, ...]

PAUSES = (0.0, 0.3, 1.5)
"""The seconds before each retry. The first is at once, as a server may have closed an idle connection."""
PASSING = frozenset({408, 429, 500, 502, 503, 504})
"""The statuses after which the same request may well succeed."""
FORMATS = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
}


class _Passing(Exception):
    """A failure that is worth a retry."""


class Endpoint:
    """A user and password in the address are sent by basic authentication, and never shown."""

    def __init__(self, url: str) -> None:
        from http.client import HTTPConnection, HTTPSConnection, InvalidURL

        try:
            parts = urlsplit(url)
            self.at = Location(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")
            if not parts.hostname:
                raise ValueError
            connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
            self._connection = connect(parts.hostname, parts.port or connect.default_port)
        except (ValueError, InvalidURL):
            raise StoreError("this is not the address of an endpoint, such as http://localhost:7878/query") from None
        self._path = quote(f"{parts.path or '/'}?{parts.query}".removesuffix("?"), safe="%/?&=+:;,@")
        self._headers = {
            "Accept": "application/sparql-results+json, application/sparql-results+xml;q=0.5",
            "Content-Type": "application/x-www-form-urlencoded",
            "User-Agent": "fmebn",
            "Fmebn-View": "stored",  # Asks `fmebn serve` for no merged or entailed triples. Others ignore it.
        }
        if parts.username:
            secret = unquote(f"{parts.username}:{parts.password or ''}")
            self._headers["Authorization"] = f"Basic {b64encode(secret.encode()).decode()}"
        self.waited = 0.0
        """The seconds spent on requests so far."""

    def close(self) -> None:
        self._connection.close()

    def select(self, query: str, variables: str) -> list[Row]:
        """Return the values, or None, of variables with one-letter names in each solution."""
        from http.client import HTTPException

        start = time.monotonic()
        try:
            for pause in (0.0, *PAUSES):
                time.sleep(pause)
                try:
                    return self._attempt(query, variables)
                except TimeoutError:
                    cause = f"no whole reply came within {limits.ENDPOINT_SECONDS:g} s"
                except HTTPException as error:
                    cause = f"the reply was cut short or garbled ({type(error).__name__})"
                except (OSError, UnicodeError, _Passing) as error:
                    cause = getattr(error, "strerror", None) or str(error)
                self.close()
                report(f"Retrying {self.at}")
            raise StoreError(f"the endpoint cannot be read, after {len(PAUSES) + 1} attempts: {cause}", self.at)
        except BaseException:
            self.close()  # It may be in the middle of a reply.
            raise
        finally:
            self.waited += time.monotonic() - start

    def _attempt(self, query: str, variables: str) -> list[Row]:
        self._connection.timeout = limits.ENDPOINT_SECONDS
        deadline = time.monotonic() + limits.ENDPOINT_SECONDS
        self._connection.request("POST", self._path, urlencode({"query": query}).encode(), self._headers)
        with self._connection.getresponse() as response:
            content = self._content(response, deadline)
        if response.status != 200:
            detail = response.getheader("Location") or " ".join(content[:200].decode(errors="replace").split())
            cause = f"it answered {response.status} {response.reason}: {detail}".removesuffix(": ")
            raise _Passing(cause) if response.status in PASSING else StoreError(cause, self.at)
        if (kind := response.headers.get_content_type()) not in FORMATS:
            raise StoreError(f"this is not a SPARQL endpoint, as it answers in {kind}; try /query or /sparql", self.at)
        if response.getheader("X-SQL-State") == "S1TAT":  # Virtuoso ran out of time, and sent what it had.
            raise _Passing("the reply is marked as partial")
        try:
            solutions = parse_query_results(content, FORMATS[kind])
            if not isinstance(solutions, QuerySolutions):
                raise SyntaxError("no solutions")
            return [tuple(map(solution.__getitem__, variables)) for solution in solutions]
        except SyntaxError as error:
            raise _Passing(f"the reply was cut short or garbled ({error.msg})") from None

    def _content(self, response: "HTTPResponse", deadline: float) -> bytes:
        content = bytearray()
        while chunk := response.read1(1 << 20):
            content += chunk
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(content) > limits.FILE_BYTES:
                raise TooLarge(f"a reply is larger than the limit of {limits.FILE_BYTES:,} bytes", self.at)
        return bytes(content)
