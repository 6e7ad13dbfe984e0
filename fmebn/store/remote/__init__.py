"""A store at the far end of a network: any SPARQL 1.1 endpoint, which is only ever read."""

from fmebn.store.remote.quads import RemoteStore

__all__ = ["RemoteStore", "is_endpoint"]


def is_endpoint(source: object) -> bool:
    """Whether a source names an endpoint and not a file.

    >>> is_endpoint("HTTP://localhost:7878/query"), is_endpoint("http.ttl")
    (True, False)
    """
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))
