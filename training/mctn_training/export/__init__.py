"""`mctn export`: a bundle with the source, both encoders and the head, and no decoder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import torch

from mctn.bundle import MANIFEST, read_manifest
from mctn_training.artefact import Artefact
from mctn_training.errors import TrainingError
from mctn_training.export.agreement import check_agreement
from mctn_training.export.graphs import write_graphs
from mctn_training.files import replacing
from mctn_training.networks.sources import WordSource
from mctn_training.networks.transformer import merge_adapters
from mctn_training.weights import dequantise, quantise


def export(source: str | Path, out: Path) -> None:
    """`source` is a finished run, a bundle or a shipped model. An adapter is merged."""
    with _bundle_folder(out) as folder:
        trained = Artefact.open(source).complete()
        weights = _fold_words(trained, merge_adapters(trained.weights))
        stored = quantise(weights)
        replace(trained, weights=stored).write(folder)
        write_graphs(folder, trained.recipe.network)
        check_agreement(folder, trained, replace(trained, weights=dequantise(stored)))
        trained.seal(folder)


def export_adapter(source: str | Path, out: Path) -> None:
    """A small bundle with no graph, which `export` turns into an ordinary one."""
    with _bundle_folder(out) as folder:
        trained = Artefact.open(source)
        if not trained.is_adapter:
            raise TrainingError(f"{source} is a whole model, not an adapter.")
        replace(trained, weights=quantise(trained.weights)).write(folder)
        trained.seal(folder)


@torch.no_grad()
def _fold_words(trained: Artefact, weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Run the per-word MLP over the whole vocabulary, so that text never has to."""
    if "source.glove" in weights:
        source = trained.scorer().source
        assert isinstance(source, WordSource)
        weights["source.table"] = source.project(weights.pop("source.glove"))
    return weights


@contextmanager
def _bundle_folder(out: Path) -> Iterator[Path]:
    """Replaces an older bundle's own files only, and keeps the rest, such as a model card."""
    others = list(out.iterdir()) if out.exists() else []
    if (out / MANIFEST).is_file():
        own = {MANIFEST, *read_manifest(out).checksums}
        others = [path for path in others if path.name not in own]
    elif others:
        raise TrainingError(f"{out} is not empty, and is not a bundle. Choose a new folder.")
    with replacing(out.resolve()) as folder:
        yield folder
        for path in others:
            (shutil.copytree if path.is_dir() else shutil.copy2)(path, folder / path.name)
