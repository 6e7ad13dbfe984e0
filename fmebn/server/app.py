"""The routes: `/sparql` (https://www.w3.org/TR/sparql11-protocol/) and `/query`."""

import json
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qs

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from fmebn import limits
from fmebn.errors import unknown
from fmebn.server.guard import Guard
from fmebn.server.worker import Job, Posteriors, Query, Reply, Update

FORM = "application/x-www-form-urlencoded"
DIRECT = {"application/sparql-query": "query", "application/sparql-update": "update"}
EXACT, VIEW = "Fmebn-Exact", "Fmebn-View"
RDFLIB_DEFAULT = "urn:x-rdflib:default"
"""What an rdflib dataset sends to mean the default graph."""
USAGE = "send one SPARQL query to /sparql?query=..., or a ground variable to /query?q=..."

Fields = dict[str, list[str]]


def application(run: Callable[[Job], Reply], guard: Guard) -> Starlette:
    async def sparql(request: Request) -> Job:
        fields, kind = _fields(request.scope["query_string"]), _media_type(request)
        if request.method == "POST" and kind not in (FORM, *DIRECT):
            raise HTTPException(415, f"the body of a POST is {', '.join(DIRECT)} or {FORM}")
        if request.method == "POST":
            body = await _body(request)
            for name, values in (_fields(body) if kind == FORM else {DIRECT[kind]: [_text(body)]}).items():
                fields.setdefault(name, []).extend(values)
        queries, updates, scenarios = (fields.get(name, []) for name in ("query", "update", "scenario"))
        if len(queries) + len(updates) != 1:
            raise HTTPException(400, USAGE)
        if queries:
            defaults = [iri for iri in fields.get("default-graph-uri", []) if iri != RDFLIB_DEFAULT]
            accept, as_stored = ",".join(request.headers.getlist("accept")), request.headers.get(VIEW) == "stored"
            return Query(queries[0], accept, defaults, fields.get("named-graph-uri", []), scenarios, as_stored)
        guard.admit_writer(request)
        if request.method != "POST":
            raise HTTPException(405, "an update is sent by POST", {"Allow": "POST"})
        if fields.keys() & {"using-graph-uri", "using-named-graph-uri"}:
            raise HTTPException(400, "name the graphs of an update in its own USING clauses")
        return Update(updates[0], scenarios)

    async def query(request: Request) -> Job:
        if request.method == "POST":
            job = _posteriors(await _body(request))
        else:
            fields = _fields(request.scope["query_string"])
            job = Posteriors(*(fields.get(name, []) for name in _known(fields, ("q", "f", "scenario"))))
        if not job.atoms:
            raise HTTPException(400, "name a ground variable, as in /query?q=Hostile(aurora)")
        return job

    async def home(request: Request) -> Job:
        raise HTTPException(404, USAGE)

    def route(path: str, read: Callable[[Request], Awaitable[Job]]) -> Route:
        async def endpoint(request: Request) -> Response:
            headers = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store", "Vary": "Accept"}
            try:
                guard.admit(request)
                reply = await run_in_threadpool(run, await read(request))
            except HTTPException as refusal:
                reply = Reply(refusal.status_code, refusal.detail)
                headers |= refusal.headers or {}
            if reply.status == 200:
                headers[EXACT] = json.dumps(reply.exact)
            elif read is query:
                reply = Reply(reply.status, json.dumps({"error": reply.body}), "application/json")
            body = reply.body if reply.body.endswith("\n") else f"{reply.body}\n"
            return Response(body.encode(errors="backslashreplace"), reply.status, headers, reply.media_type)

        return Route(path, endpoint, methods=["GET", "POST"])

    sharing = Middleware(
        CORSMiddleware,
        allow_origins=list(guard.origins),
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization"],
        expose_headers=[EXACT],
    )
    routes = [route("/sparql", sparql), route("/query", query), route("/{anything:path}", home)]
    return Starlette(routes=routes, middleware=[sharing] if guard.origins else [])


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.REQUEST_BYTES:
                raise HTTPException(413, f"the request is larger than the limit of {limits.REQUEST_BYTES:,} bytes")
    except ClientDisconnect:
        raise HTTPException(400, "the request was cut short") from None
    return bytes(body)


def _text(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise HTTPException(400, "the request is not UTF-8 text") from None


def _fields(encoded: bytes) -> Fields:
    try:
        return parse_qs(_text(encoded), errors="strict")
    except UnicodeDecodeError:
        raise HTTPException(400, "the parameters are not percent-encoded UTF-8") from None


def _known(given: Fields, names: tuple[str, ...]) -> tuple[str, ...]:
    """Return `names`, if nothing else is given: a misspelt key would silently drop findings."""
    for name in given.keys() - names:
        raise HTTPException(400, unknown("key", name, names))
    return names


def _posteriors(body: bytes) -> Posteriors:
    try:
        given = {key: [value] if isinstance(value, str) else value for key, value in json.loads(_text(body)).items()}
    except (ValueError, AttributeError, RecursionError):
        raise HTTPException(400, 'the body is a JSON object, such as {"atoms": ["Hostile(aurora)"]}') from None
    if not all(isinstance(texts, list) and all(isinstance(each, str) for each in texts) for texts in given.values()):
        raise HTTPException(400, "each value is a string or a list of strings")
    return Posteriors(*(given.get(name, []) for name in _known(given, Posteriors._fields)))
