"""A bundle: a folder of graphs, one copy of their weights, a tokenizer and a manifest."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

import mctn_models
from mctn.calibration import Calibration
from mctn.errors import BundleError
from mctn.schema import LABELS

FORMAT_VERSION = 2
SHIPPED = Path(mctn_models.__file__).parent

MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
LEXICON = "words.txt"
SUBWORDS = "tokenizer.json"
UNSPOKEN = "unspoken.npy"
TEXT_GRAPH = "text.onnx"
INTEGER_GRAPH = "text-int8.onnx"
GLOVE_GRAPH = "glove.onnx"
_FILES = {WEIGHTS, LEXICON, SUBWORDS, UNSPOKEN, TEXT_GRAPH, INTEGER_GRAPH, GLOVE_GRAPH}

# See text/profiles.py. Bundles of format 1 name no profile, and have the first.
ProfileName = Literal["words-1", "words-2", "written-1"]


# Not pydantic, whose import would add a third to the start of `mctn predict`.
class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    name: str
    labels: tuple[str, ...] = LABELS
    profile: ProfileName = "words-1"
    multilingual: bool = False
    calibration: Calibration
    checksums: dict[str, str]
    recipe: dict[str, Any]
    scores: dict[str, float]


@dataclass(frozen=True)
class Bundle:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, name_or_dir: str | os.PathLike[str]) -> "Bundle":
        """Find a shipped model by name, or a bundle by path, and check every file in it."""
        path = _locate(name_or_dir)
        manifest = read_manifest(path)
        for name in _FILES - manifest.checksums.keys():
            if name in (WEIGHTS, LEXICON) or (path / name).exists():
                raise _damaged(path, f"{MANIFEST} has no checksum for {name}")
        for name, expected in manifest.checksums.items():
            if not (path / name).is_file():
                raise _damaged(path, f"{name} is missing")
            if checksum(path / name) != expected:
                raise _damaged(path, f"{name} does not match its checksum")
        return cls(path, manifest)

    def __contains__(self, file: str) -> bool:
        return file in self.manifest.checksums

    @property
    def version(self) -> str:
        """Changes with the weights, or anything else in the bundle that changes an answer."""
        content = [self.manifest.profile, self.manifest.calibration, self.manifest.checksums]
        return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:12]

    def lexicon(self) -> list[str]:
        return (self.path / LEXICON).read_text(encoding="utf-8").split()

    def subwords(self) -> str | None:
        return (self.path / SUBWORDS).read_text(encoding="utf-8") if SUBWORDS in self else None

    def unspoken(self) -> "np.typing.NDArray[np.float32]":
        return np.asarray(np.load(self.path / UNSPOKEN), np.float32)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def shipped_names() -> list[str]:
    """The shipped models that can be served as they are."""
    return sorted(graph.parent.name for graph in SHIPPED.glob(f"*/{TEXT_GRAPH}"))


def _locate(name_or_dir: str | os.PathLike[str]) -> Path:
    """A bare name means the shipped model; `./name` or a Path means a folder."""
    path = Path(name_or_dir)
    if name_or_dir == path.name and (SHIPPED / path.name / MANIFEST).is_file():
        return SHIPPED / path.name
    if (path / MANIFEST).is_file():
        return path
    names = ", ".join(shipped_names())
    raise BundleError(
        "unknown_model",
        f"{path} is not a shipped model ({names}) or a folder with a {MANIFEST}, "
        "which `mctn export` makes from a training run.",
    )


def read_manifest(path: Path) -> Manifest:
    try:
        content = json.loads((path / MANIFEST).read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise BundleError(
                "newer_bundle",
                f"The bundle {path} has format {content['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}. Upgrade mctn.",
            )
        return msgspec.convert(content, Manifest)
    except (OSError, ValueError, LookupError, TypeError, msgspec.ValidationError):
        raise _damaged(path, f"{MANIFEST} cannot be read") from None


def write_manifest(path: Path, manifest: Manifest) -> None:
    (path / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def _damaged(path: Path, cause: str) -> BundleError:
    return BundleError("damaged_bundle", f"The bundle {path} is damaged: {cause}.")
