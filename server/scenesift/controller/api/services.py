"""The long-lived objects that routes work with."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from scenesift.model.features.features import Features
from scenesift.model.library.library import Library
from scenesift.model.retrieval.search.searcher import Searcher
from scenesift.model.retrieval.teaching.teacher import Teacher
from scenesift.view.tiles import BaseMaps


@dataclass(frozen=True)
class Services:
    library: Library
    features: Features
    searcher: Searcher
    teacher: Teacher
    base_maps: BaseMaps


def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


# FastAPI would hand a plain function to a thread, which costs more than this does.
async def _provide(request: Request) -> Services:
    return services_of(request)


Server = Annotated[Services, Depends(_provide)]
