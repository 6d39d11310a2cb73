"""What a network is made from: a pretrained source, a finished run, or a bundle."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor

from mctn.bundle import (
    LEXICON,
    SUBWORDS,
    UNSPOKEN,
    WEIGHTS,
    Bundle,
    Manifest,
    checksum,
    write_manifest,
)
from mctn.calibration import Calibration
from mctn.text.normaliser import Normaliser
from mctn.text.tokenizer import SubwordTokenizer, Tokenizer, WordTokenizer
from mctn_training.errors import TrainingError
from mctn_training.networks.mctn import Scorer
from mctn_training.pretrained import pretrained_tokenizer, pretrained_weights
from mctn_training.recipe import Recipe
from mctn_training.rows import Features
from mctn_training.vectors import read_glove
from mctn_training.weights import dequantise

RUN_MODEL = "model"
RUN_RECIPE = "recipe.json"


@dataclass(frozen=True)
class Artefact:
    """For an adapter, `weights` leaves out the pretrained transformer, which is fetched."""

    recipe: Recipe
    weights: dict[str, Tensor]
    lexicon: list[str]
    subwords: str | None = None
    unspoken: Features | None = None
    calibration: Calibration = field(default=Calibration(0.6, 0.4))
    scores: dict[str, float] = field(default_factory=dict)

    @classmethod
    def starting(cls, recipe: Recipe, data: Path) -> "Artefact":
        """What a recipe starts from. With `start`, the network's shape is that model's."""
        if recipe.start:
            start = cls.open(recipe.start)
            return replace(
                start, recipe=recipe.model_copy(update={"network": start.recipe.network})
            )
        glove = read_glove(data / recipe.glove)
        if recipe.network.transformer:
            return cls(recipe, {}, glove.words)
        table = torch.from_numpy(np.pad(glove.vectors, ((1, 0), (0, 0))))  # Row 0 is unknown.
        return cls(recipe, {"source.glove": table}, glove.words, unspoken=glove.unspoken)

    @classmethod
    def open(cls, name_or_dir: str | Path) -> "Artefact":
        """A finished run, a bundle or a shipped model."""
        path = Path(name_or_dir)
        if (path / RUN_MODEL).is_dir():
            name_or_dir = path / RUN_MODEL
        elif (path / RUN_RECIPE).is_file():
            raise TrainingError(
                f"The run {path} has not finished. Run `mctn train` again to resume."
            )
        bundle = Bundle.open(name_or_dir)
        return cls(
            recipe=Recipe.model_validate(bundle.manifest.recipe),
            weights=dequantise(load_file(bundle.path / WEIGHTS)),
            lexicon=bundle.lexicon(),
            subwords=bundle.subwords(),
            unspoken=bundle.unspoken() if UNSPOKEN in bundle else None,
            calibration=bundle.manifest.calibration,
            scores=bundle.manifest.scores,
        )

    @property
    def is_adapter(self) -> bool:
        return bool(self.recipe.network.transformer) and self.subwords is None

    def complete(self) -> "Artefact":
        """With the pretrained weights and tokenizer fetched, if they are not here."""
        settings = self.recipe.network.transformer
        if not (settings and self.is_adapter):
            return self
        subwords = pretrained_tokenizer(settings)
        return replace(self, weights=pretrained_weights(settings) | self.weights, subwords=subwords)

    def scorer(self) -> Scorer:
        return Scorer(self.recipe.network, self.weights).eval()

    def text_readers(self) -> tuple[Normaliser, Tokenizer]:
        normaliser = Normaliser(self.lexicon)
        if self.subwords:
            return normaliser, SubwordTokenizer(self.subwords)
        return normaliser, WordTokenizer(normaliser.ranks)

    def write(self, folder: Path) -> None:
        """Everything in a bundle but its graphs and manifest."""
        folder.mkdir()
        (folder / WEIGHTS).write_bytes(save(self.weights))
        (folder / LEXICON).write_bytes("\n".join([*self.lexicon, ""]).encode())
        if self.subwords:
            (folder / SUBWORDS).write_bytes(self.subwords.encode())
        if self.unspoken is not None:
            np.save(folder / UNSPOKEN, self.unspoken)

    def seal(self, folder: Path) -> None:
        """Write the manifest, with a checksum for every file in the folder."""
        manifest = Manifest(
            name=self.recipe.name,
            calibration=self.calibration,
            checksums={path.name: checksum(path) for path in sorted(folder.iterdir())},
            recipe=self.recipe.model_dump(mode="json"),
            scores=self.scores,
        )
        write_manifest(folder, manifest)
