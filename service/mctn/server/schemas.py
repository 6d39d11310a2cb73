"""The answers of the routes that score nothing."""

from typing import Literal

from pydantic import BaseModel, Field

from mctn.engine.runtime import Device
from mctn.server.runner import Kind


class Cause(BaseModel):
    code: str = Field(description="A stable name for the kind of failure.")
    message: str = Field(description="The cause and the place. It never repeats the input.")


class Failure(BaseModel):
    error: Cause


class Health(BaseModel):
    status: Literal["live", "ready"]


class ModelSummary(BaseModel):
    name: str
    version: str = Field(description="Changes when the weights do.")
    device: Device
    inputs: list[Kind]
    default_for: list[Kind]
    scores: dict[str, float] = Field(description="As measured when the model was exported.")


class ModelList(BaseModel):
    models: list[ModelSummary]


class ProtocolFailure(BaseModel):
    error: str


class ServerMetadata(BaseModel):
    name: str
    version: str
    extensions: list[str]


class ServerLive(BaseModel):
    live: bool


class ServerReady(BaseModel):
    ready: bool


class ModelReady(BaseModel):
    name: str
    ready: bool


class TensorMetadata(BaseModel):
    name: str
    datatype: str
    shape: list[int]


class ModelMetadata(BaseModel):
    name: str
    versions: list[str]
    platform: str
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]
