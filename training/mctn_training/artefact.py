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
from mctn.text.normaliser import PAUSE, QUESTION
from mctn.text.profiles import ANSWER_MARK, Profile, open_profile
from mctn_training.errors import TrainingError
from mctn_training.networks.mctn import Scorer
from mctn_training.pretrained import TOKENS, pretrained_tokenizer, pretrained_weights, with_emoji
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
    calibration: Calibration
    subwords: str | None = None
    unspoken: Features | None = None
    scores: dict[str, float] = field(default_factory=dict)

    @classmethod
    def starting(cls, recipe: Recipe, data: Path) -> "Artefact":
        """What a recipe starts from. With `start`, the network's shape is that model's."""
        if recipe.start:
            return cls.open(recipe.start).going_on_with(recipe)
        marks = (PAUSE, QUESTION, ANSWER_MARK) if recipe.network.profile == "words-2" else ()
        glove = read_glove(data / recipe.glove, marks)
        scale = Calibration(0.0, 0.4, 1.0) if recipe.network.class_head else Calibration(0.6, 0.4)
        if recipe.network.transformer:
            return cls(recipe, {}, glove.words, scale)
        table = torch.from_numpy(np.pad(glove.vectors, ((1, 0), (0, 0))))  # Row 0 is unknown.
        return cls(recipe, {"source.glove": table}, glove.words, scale, unspoken=glove.unspoken)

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

    def going_on_with(self, recipe: Recipe) -> "Artefact":
        """This model, to be trained further by a recipe that takes on its network."""
        return replace(self, recipe=recipe.model_copy(update={"network": self.recipe.network}))

    @property
    def is_adapter(self) -> bool:
        return bool(self.recipe.network.transformer) and self.subwords is None

    def complete(self) -> "Artefact":
        """With the pretrained weights and tokenizer fetched, if they are not here."""
        settings = self.recipe.network.transformer
        if not (settings and self.is_adapter):
            return self
        subwords, weights = pretrained_tokenizer(settings), pretrained_weights(settings)
        if self.recipe.network.profile == "written-1":
            subwords, weights[TOKENS] = with_emoji(subwords, weights[TOKENS])
        return replace(self, weights=weights | self.weights, subwords=subwords)

    def scorer(self) -> Scorer:
        return Scorer(self.recipe.network, self.weights).eval()

    def profile(self) -> Profile:
        return open_profile(self.recipe.network.profile, self.lexicon, self.subwords)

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
            profile=self.recipe.network.profile,
            multilingual=self.recipe.network.multilingual,
            calibration=self.calibration,
            checksums={path.name: checksum(path) for path in sorted(folder.iterdir())},
            recipe=self.recipe.model_dump(mode="json"),
            scores=self.scores,
        )
        write_manifest(folder, manifest)
