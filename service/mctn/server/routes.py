"""Every route that scores nothing: health, metadata, metrics, the page and the docs."""

import asyncio
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.exceptions import HTTPException

from mctn.model import Model
from mctn.server import schemas
from mctn.server.inference_route import OUTPUTS
from mctn.server.refusals import Refusal
from mctn.text.glove import GLOVE_WIDTH

if TYPE_CHECKING:
    from mctn.server.app import App

PROBES = ("/health/live", "/health/ready", "/v2/health/live", "/v2/health/ready", "/metrics")


def build_routes(app: "App") -> FastAPI:
    api = FastAPIOffline(
        title="mctn",
        summary="Sentiment of what people say, from the words alone.",
        redoc_url=None,
        static_url="/docs/static",
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},
        # Its spans and logs would carry query strings and exception messages.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys([Refusal, HTTPException, Exception], _answer_failure),
    )
    _add_service_routes(api.router, app)
    _add_protocol_routes(api.router, app)

    @cache
    def openapi() -> dict[str, Any]:
        from mctn.server.openapi import describe_api

        return describe_api(api, app.catalogue)

    api.openapi = openapi  # type: ignore[method-assign]
    return api


def _add_service_routes(router: APIRouter, app: "App") -> None:
    @router.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        from mctn.page import CONTENT_SECURITY_POLICY, render_page

        return HTMLResponse(
            render_page(), headers={"content-security-policy": CONTENT_SECURITY_POLICY}
        )

    @router.get("/models", tags=["Service"])
    async def list_models() -> schemas.ModelList:
        catalogue = app.catalogue
        models = [
            schemas.ModelSummary(
                name=model.name,
                version=model.version,
                device=model.device,
                inputs=[kind for each, kind in catalogue.uses() if each is model],
                default_for=[kind for kind, each in catalogue.defaults.items() if each is model],
                scores=model.manifest.scores,
            )
            for model in catalogue.models.values()
        ]
        return schemas.ModelList(models=models)

    @router.get("/health/live", tags=["Service"])
    async def live() -> schemas.Health:
        return schemas.Health(status="live")

    @router.get("/health/ready", tags=["Service"], responses={503: {"model": schemas.Failure}})
    async def ready() -> schemas.Health:
        _check_ready(app)
        return schemas.Health(status="ready")

    @router.get("/metrics", tags=["Service"], response_class=Response)
    async def metrics() -> Response:
        app.sample()
        text = await asyncio.to_thread(app.metrics.render)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _add_protocol_routes(router: APIRouter, app: "App") -> None:
    failure = {"model": schemas.ProtocolFailure}
    options: dict[str, Any] = {
        "tags": ["Open Inference Protocol"],
        "responses": {"4XX": failure, "5XX": failure},
    }

    @router.get("/v2", **options)
    @router.get("/v2/", include_in_schema=False)
    def server_metadata() -> schemas.ServerMetadata:
        from importlib.metadata import version

        extensions = ["binary_tensor_data", "model_configuration"]
        return schemas.ServerMetadata(
            name="mctn", version=version("mctn-service"), extensions=extensions
        )

    @router.get("/v2/health/live", **options)
    async def server_live() -> schemas.ServerLive:
        return schemas.ServerLive(live=True)

    @router.get("/v2/health/ready", **options)
    async def server_ready() -> schemas.ServerReady:
        _check_ready(app)
        return schemas.ServerReady(ready=True)

    def find(request: Request, name: str) -> Model:
        return app.catalogue.find(name, request.path_params.get("version"))

    @router.get("/v2/models/{name}", **options)
    @router.get("/v2/models/{name}/versions/{version}", include_in_schema=False)
    async def model_metadata(request: Request, name: str) -> schemas.ModelMetadata:
        return _metadata(find(request, name))

    @router.get("/v2/models/{name}/ready", **options)
    @router.get("/v2/models/{name}/versions/{version}/ready", include_in_schema=False)
    async def model_ready(request: Request, name: str) -> schemas.ModelReady:
        model = find(request, name)
        _check_ready(app)
        return schemas.ModelReady(name=model.name, ready=True)

    @router.get("/v2/models/{name}/config", include_in_schema=False)
    @router.get("/v2/models/{name}/versions/{version}/config", include_in_schema=False)
    async def triton_configuration(request: Request, name: str) -> dict[str, Any]:
        metadata = _metadata(find(request, name))
        optional = len(metadata.inputs) > 1
        return {
            "name": metadata.name,
            "platform": metadata.platform,
            "max_batch_size": 0,
            "input": [_triton_tensor(each) | {"optional": optional} for each in metadata.inputs],
            "output": [_triton_tensor(each) for each in metadata.outputs],
        }


def _check_ready(app: "App") -> None:
    if not app.ready:
        raise Refusal(503, "shutting_down", "The server is shutting down.")


def _metadata(model: Model) -> schemas.ModelMetadata:
    tensor = schemas.TensorMetadata
    inputs = [tensor(name="text", datatype="BYTES", shape=[-1])]
    if model.takes_glove:
        inputs.append(tensor(name="glove", datatype="FP32", shape=[-1, -1, GLOVE_WIDTH]))
    outputs = [
        tensor(name=name, datatype=output.datatype, shape=[-1, *output.item_shape])
        for name, output in OUTPUTS.items()
    ]
    return schemas.ModelMetadata(
        name=model.name, versions=[model.version], platform="mctn", inputs=inputs, outputs=outputs
    )


def _triton_tensor(tensor: schemas.TensorMetadata) -> dict[str, Any]:
    data_type = "TYPE_STRING" if tensor.datatype == "BYTES" else f"TYPE_{tensor.datatype}"
    return {"name": tensor.name, "data_type": data_type, "dims": tensor.shape}


async def _answer_failure(request: Request, error: Exception) -> JSONResponse:
    headers: Mapping[str, str] | None = None
    if isinstance(error, Refusal):
        refusal = error
    elif not isinstance(error, HTTPException):
        refusal = Refusal(500, "internal_error", "The server failed.")
    elif error.status_code == 405:
        refusal, headers = Refusal(405, "method_not_allowed", "Use GET."), {"allow": "GET, HEAD"}
    else:
        refusal = Refusal(404, "not_found", "No such route. /docs lists them.")
    return JSONResponse(refusal.answer(request.scope["path"]), refusal.status, headers)
