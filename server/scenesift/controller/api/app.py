"""Assembling the API."""

import logging
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi_offline import FastAPIOffline
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from scenesift.controller.api import (
    batches,
    closer_look,
    concepts,
    detectors,
    devices,
    exports,
    feedback,
    incidents,
    labels,
    layers,
    maps,
    monitoring,
    photos,
    pictures,
    questions,
    saved_searches,
    search,
    signing_in,
    status,
    users,
)
from scenesift.controller.api.services import Services
from scenesift.controller.encoder import load_features
from scenesift.controller.metrics import Metrics
from scenesift.errors import SceneSiftError, TooManyAttemptsError
from scenesift.model.library.library import open_library
from scenesift.model.retrieval.search.searcher import Searcher
from scenesift.model.retrieval.teaching.teacher import Teacher
from scenesift.settings import Settings
from scenesift.view import problems
from scenesift.view.replies.base import API_ROOT
from scenesift.view.tiles import BaseMaps

_GUARDED = (
    status,
    search,
    closer_look,
    photos,
    pictures,
    concepts,
    labels,
    questions,
    feedback,
    detectors,
    incidents,
    batches,
    saved_searches,
    exports,
    maps,
    layers,
    devices,
    signing_in,
    users,
)
_PROBLEM_TYPE = "application/problem+json"

logger = logging.getLogger(__name__)


async def _answer_failure(_: Request, error: Exception) -> JSONResponse:
    # FastAPI calls a full disk, met while it spools an upload, an error in the body.
    if isinstance(error, HTTPException) and isinstance(error.__cause__, OSError):
        error = error.__cause__
    headers: dict[str, str] = {}
    if isinstance(error, HTTPException):
        problem = problems.problem(error.status_code, error.detail)
        headers |= error.headers or {}
    elif isinstance(error, RequestValidationError):
        problem = problems.invalid_fields(error.errors())
    else:
        problem = problems.explain(error) or problems.problem(
            500, "The server's log has the cause."
        )
    # The server logs a 500 itself, with its traceback.
    if problem.status > 500:
        logger.warning("%s", problem.detail)
    if problem.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, TooManyAttemptsError):
        headers["Retry-After"] = str(error.wait_seconds)
    return JSONResponse(problem.model_dump(), problem.status, headers, _PROBLEM_TYPE)


def create_app(settings: Settings) -> FastAPI:
    """Load the index and the encoder, and return an app that is ready for searches."""
    library = open_library(settings)
    base_maps = BaseMaps(settings, library.places)
    features = load_features(settings)
    with ThreadPoolExecutor(1) as thread:
        # Otherwise the first phrase, or new concept, would wait for the text tower to load.
        warming = thread.submit(features.encoder.encode_texts, ["photo"])
        searcher = Searcher(library, features)
        warming.result()
    failure = {
        "description": "A problem",
        "content": {_PROBLEM_TYPE: {"schema": problems.Problem.model_json_schema()}},
    }
    app = FastAPIOffline(
        title="SceneSift",
        version=version("scenesift"),
        redoc_url=None,
        responses={"default": failure},
        # Swagger UI would otherwise send the API's address to its maker's validator.
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    teacher = Teacher(library.database, searcher)
    app.state.services = Services(library, features, searcher, teacher, base_maps)
    app.get("/", include_in_schema=False)(lambda: RedirectResponse("docs"))
    app.state.metrics, app.state.metrics_token = Metrics(library.database), settings.metrics_token
    app.add_middleware(monitoring.Observed, app.state.metrics)
    for routes in (status, signing_in, monitoring):
        app.include_router(routes.public_router, prefix=API_ROOT)
    for routes in _GUARDED:
        app.include_router(routes.router, prefix=API_ROOT)
    expected = (
        SceneSiftError,
        HTTPException,
        RequestValidationError,
        OperationalError,
        OSError,
        UnicodeEncodeError,
    )
    for kind in (*expected, Exception):
        app.add_exception_handler(kind, _answer_failure)
    return app
