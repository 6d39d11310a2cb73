"""The routes that tell about the server: its page, its models, its health and its metrics."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field

from mctn.engine.runtime import Device
from mctn.server.scoring.catalogue import Catalogue, Kind


class ModelSummary(BaseModel):
    """One model that the server holds."""

    name: str
    version: str = Field(description="Changes when the weights do.")
    device: Device
    inputs: list[Kind]
    default_for: list[Kind]
    details: list[str] = Field(description="What `include` may ask of it.")
    multilingual: bool
    scores: dict[str, float] = Field(description="As measured when the model was exported.")


router = APIRouter(tags=["Service"])


@router.get("/", include_in_schema=False)
def page() -> HTMLResponse:
    """The web page."""
    from mctn.page import CONTENT_SECURITY_POLICY, render_page

    return HTMLResponse(render_page(), headers={"content-security-policy": CONTENT_SECURITY_POLICY})


@router.get("/models")
async def list_models(request: Request) -> dict[Literal["models"], list[ModelSummary]]:
    """Every model that the server holds."""
    catalogue: Catalogue = request.app.state.service.catalogue
    models = [
        ModelSummary(
            name=model.name,
            version=model.version,
            device=model.device,
            inputs=[kind for each, kind in catalogue.uses() if each is model],
            default_for=[kind for kind, each in catalogue.defaults.items() if each is model],
            details=list(model.details),
            multilingual=model.multilingual,
            scores=model.manifest.scores,
        )
        for model in catalogue.models.values()
    ]
    return {"models": models}


@router.get("/health/live")
async def live(request: Request) -> dict[str, str]:
    """Fails when only a restart can help."""
    request.app.state.service.health.check_live()
    return {"status": "live"}


@router.get("/health/ready")
@router.get("/health", include_in_schema=False)  # Where Hugging Face's servers have it.
async def ready(request: Request) -> dict[str, str]:
    """Fails when requests should go elsewhere."""
    request.app.state.service.health.check_ready()
    return {"status": "ready"}


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    """Every worker's metrics together, for Prometheus."""
    request.app.state.sample()
    text = await asyncio.to_thread(request.app.state.service.metrics.render)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
