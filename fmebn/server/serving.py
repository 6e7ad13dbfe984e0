"""Puts the application on a socket."""

import socket
from collections.abc import Callable
from contextlib import closing

import uvicorn

from fmebn.errors import Location, StoreError
from fmebn.server.app import application
from fmebn.server.guard import Guard
from fmebn.server.supervisor import Supervisor
from fmebn.server.worker import Setup

HEAD_BYTES = 1 << 20
"""The request line and the headers. A query sent by GET stands in the first."""


class _Server(uvicorn.Server):
    """Ends the worker first, so that stopping never waits for a long query."""

    def __init__(self, config: uvicorn.Config, supervisor: Supervisor) -> None:
        super().__init__(config)
        self.supervisor = supervisor

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.supervisor.close()
        await super().shutdown(sockets)


def serve(setup: Setup, host: str, port: int, guard: Guard, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the endpoint's URL once requests can be sent."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise StoreError(f"cannot listen here: {error}", Location(f"{host}:{port}")) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/sparql"
    with listener, closing(Supervisor(setup._replace(url=url))) as supervisor:
        app = application(supervisor.run, guard)
        config = uvicorn.Config(
            app,
            log_level="warning",
            lifespan="off",
            timeout_graceful_shutdown=2,
            h11_max_incomplete_event_size=HEAD_BYTES,
        )
        announce(url)
        _Server(config, supervisor).run([listener])
