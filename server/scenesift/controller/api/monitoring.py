"""Logging and counting every request, and the route that Prometheus reads."""

import logging
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPMethod

from fastapi import Depends, Request, Response
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scenesift.controller.api.guard import authenticate, bearer, open_router
from scenesift.controller.metrics import Metrics
from scenesift.model.library.people.accounts import Role, require_role
from scenesift.model.retrieval.stages import timing_stages

public_router = open_router("status")
logger = logging.getLogger("scenesift.requests")

_METHODS = frozenset(HTTPMethod)


@dataclass(frozen=True)
class Observed:
    """ASGI middleware. It sees a route's pattern, and never the words or names in its address."""

    app: ASGIApp
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        # An unexpected error is answered further out.
        status, started = 500, time.perf_counter()

        async def watch(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        with timing_stages() as stages:
            try:
                return await self.app(scope, receive, watch)
            finally:
                self._report(scope, status, time.perf_counter() - started, stages)

    def _report(
        self, scope: Scope, status: int, seconds: float, stages: Mapping[str, float]
    ) -> None:
        # Strangers choose methods and paths, and each new label would cost memory for good.
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path", "other")
        self.metrics.count(method, route, status, seconds, stages)
        token = scope.get("state", {}).get("token")
        fields = {
            "method": method,
            "route": route,
            "status": status,
            "ms": round(seconds * 1000, 1),
            "user": token and token.user.name,
            "address": (scope.get("client") or [None])[0],
            "stages_ms": {stage: round(spent * 1000, 1) for stage, spent in stages.items()},
        }
        line = "%(method)s %(route)s %(status)s %(ms)s ms %(user)s"
        logger.info(line, fields | {"user": fields["user"] or "-"}, extra={"fields": fields})


async def _may_read_metrics(request: Request) -> None:
    credentials, wanted = await bearer(request), request.app.state.metrics_token
    given = credentials.credentials if credentials else ""
    if not (wanted and secrets.compare_digest(given.encode(), wanted.encode())):
        require_role(await authenticate(request), Role.ADMIN)


@public_router.get(
    "/metrics", response_class=Response, dependencies=[Depends(bearer), Depends(_may_read_metrics)]
)
def get_metrics(request: Request) -> Response:
    """This process's Prometheus metrics, for an admin or SCENESIFT_METRICS_TOKEN."""
    text = generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
