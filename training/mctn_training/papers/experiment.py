"""A paper recipe: the data, the variant and how to train it. Defaults are the MCTN authors'."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self, get_args

from pydantic import Field, PositiveInt, model_validator

from mctn_training.recipe import Optimisation, Settings, TransformerSettings, read_settings

RECIPES = Path(__file__).parent / "recipes"
MODALITIES = {"T": "text", "V": "video", "A": "audio"}
MINILM = TransformerSettings(
    repository="sentence-transformers/all-MiniLM-L6-v2",
    heads=12,
    layers=6,
    sha256={
        "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    },
)

MctnVariant = Literal["cyclic", "simple", "both-ways", "double", "untranslated", "early-fusion"]
ContextVariant = Literal["transmodality", "forward-only", "source-only", "bc-lstm"]
CONTEXT_VARIANTS = get_args(ContextVariant)


class DataSettings(Settings):
    """docs/papers.md describes each setting, and docs/data.md each layout."""

    layout: Literal["mosi", "mosi-poria", "meld", "mmsa", "misa", "csd", "mfn", "conv-emotion"]
    path: str = "."
    files: dict[str, str] = Field(default_factory=dict)
    text: Literal["glove", "encoder", "given"] = "glove"
    glove: str = "glove/glove.840B.300d*"
    encoder: TransformerSettings = MINILM
    sequence: Literal["words", "utterances"] = "words"
    max_steps: PositiveInt | None = None
    task: Literal["regression", "classification"] = "regression"
    label: Literal["sentiment", "emotion"] = "sentiment"
    positive_above: float | None = None
    folds: int | None = Field(default=None, ge=2)
    videos: PositiveInt | None = None

    @model_validator(mode="after")
    def _leaks_nothing(self) -> Self:
        if self.folds and self.layout in ("mosi", "mosi-poria", "conv-emotion"):
            raise ValueError("these vectors were trained on the labels, so new folds would leak")
        return self


class ModelSettings(Settings):
    variant: MctnVariant | ContextVariant = "cyclic"
    # The source, then the targets. Letters that touch are concatenated.
    modalities: str = Field(default="T V A", pattern=r"^[TVA]{1,3}( [TVA]{1,3}){0,2}$")
    cell: Literal["lstm", "gru", "transformer"] = "lstm"
    residual: bool = False
    context: bool = True
    width: PositiveInt = 32
    heads: PositiveInt = 4
    layers: PositiveInt = 1
    dropout: float = Field(default=0, ge=0, lt=1)

    @property
    def groups(self) -> list[str]:
        return self.modalities.split()

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        alone = self.variant in ("untranslated", "early-fusion", "bc-lstm")
        if len(set(self.groups)) < len(self.groups) or (len(self.groups) < 2 and not alone):
            raise ValueError(f"{self.variant} needs a source and targets that all differ")
        if self.width % self.heads:
            raise ValueError("the width must be a multiple of the number of heads")
        return self


class Experiment(Settings):
    data: DataSettings
    model: ModelSettings = ModelSettings()
    optimisation: Optimisation

    @model_validator(mode="after")
    def _suits_the_sequence(self) -> Self:
        if self.data.sequence == "utterances":
            if self.model.variant == "early-fusion":
                raise ValueError("early-fusion reads words; over utterances use bc-lstm")
        elif self.model.variant in CONTEXT_VARIANTS or not self.model.context:
            raise ValueError("this model needs data.sequence = 'utterances'")
        return self


def read_experiment(name_or_path: str | Path, changes: Iterable[str] = ()) -> Experiment:
    return read_settings(Experiment, RECIPES, name_or_path, changes)
