"""A recipe: everything about a training run but where its data and output are."""

import tomllib
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from mctn.bundle import ProfileName
from mctn_training.errors import TrainingError

RECIPES = Path(__file__).parent / "recipes"
TRANSLATION_LOSSES = {"translation": 0.1, "cycle": 0.1, "second_translation": 0.1}
_LOSSES = (
    *TRANSLATION_LOSSES,
    *("second_cycle", "score", "label", "teacher", "prediction", "tags", "twins", "exit", "doubt"),
)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class TransformerSettings(Settings):
    repository: str
    revision: str | None = None
    sha256: dict[str, str]
    heads: PositiveInt
    layers: PositiveInt
    opening: str | None = None
    adapter_layers: int = 0
    adapter_rank: PositiveInt = 16
    train_tokens: bool = False
    # After how many layers a sentence may leave. With 0, it may leave before the first.
    exit_layers: tuple[NonNegativeInt, ...] = ()
    dropout: float = 0.0

    @model_validator(mode="after")
    def _exits_in_order(self) -> Self:
        if any(lower >= upper for lower, upper in pairwise([*self.exit_layers, self.layers])):
            raise ValueError("exit_layers must rise, and stay below layers")
        return self


class NetworkSettings(Settings):
    """With no `transformer`, the source is GloVe through a per-word MLP.

    The defaults are those of format 1, whose recipes name none of the later settings.
    """

    profile: ProfileName = "words-1"
    multilingual: bool = False
    class_head: bool = False
    targets: bool = False
    # The layers that a spotter reads, to help with targets. With none, there is no spotter.
    spotter_layers: tuple[NonNegativeInt, ...] = ()
    transformer: TransformerSettings | None = None
    word_width: PositiveInt = 256
    width: PositiveInt = 64
    head_width: PositiveInt = 32
    dropout: float = 0.1

    @model_validator(mode="after")
    def _fits_the_source(self) -> Self:
        if self.profile == ("words-2" if self.transformer else "written-1"):
            raise ValueError("words-2 is a profile for GloVe, and written-1 for a transformer")
        if self.targets and self.profile != "written-1":
            raise ValueError("targets need a transformer, with the profile written-1")
        if self.transformer and self.transformer.exit_layers and not self.class_head:
            raise ValueError("exit_layers need the class_head")
        layers = self.transformer.layers if self.transformer and self.targets else -1
        if any(layer > layers for layer in self.spotter_layers):
            raise ValueError("spotter_layers need targets, and a transformer with those layers")
        return self


class CorpusSettings(Settings):
    name: str
    pool: PositiveInt | None = None
    rows: PositiveInt | None = None
    skip: int = 0
    max_words: PositiveInt | None = None
    weight: float = 1.0
    scale: float = 1.0
    teacher: str | None = None
    validation: bool = True
    calibration: bool = True


class Optimisation(Settings):
    epochs: PositiveInt = 3
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 1e-3
    transformer_learning_rate: PositiveFloat = 5e-5
    weight_decay: float = 0.01
    warmup: float = Field(default=0.06, ge=0, lt=1)
    decay: bool = True
    patience: PositiveInt = 3
    checkpoint_seconds: float = 60
    # Any other loss has weight 1, unless it is given one.
    losses: dict[str, float] = TRANSLATION_LOSSES

    @field_validator("losses")
    @classmethod
    def _over_the_defaults(cls, losses: dict[str, float]) -> dict[str, float]:
        if not losses.keys() <= set(_LOSSES):
            raise ValueError(f"the losses are {', '.join(_LOSSES)}")
        return TRANSLATION_LOSSES | losses


class Recipe(Settings):
    name: str = Field(pattern=r"^[A-Za-z0-9][\w.-]*$")
    seed: int = 0
    start: str | None = None
    glove: str = "glove/glove.840B.300d*"
    targets: tuple[str, str] = ("video", "audio")
    augment: bool = True
    twins: float = Field(default=0, ge=0, le=1)
    anchor: float = Field(default=0, ge=0)
    reason_rows: NonNegativeInt = 0
    validation_rows: PositiveInt = 1000
    network: NetworkSettings = NetworkSettings()
    optimisation: Optimisation = Optimisation()
    corpus: list[CorpusSettings] = Field(min_length=1)
    # A stage to train first, and to start from.
    first: "Recipe | None" = None


Kind = TypeVar("Kind", bound=Settings)


def read_recipe(name_or_path: str | Path, changes: Iterable[str] = ()) -> Recipe:
    return read_settings(Recipe, RECIPES, name_or_path, changes)


def read_settings(
    kind: type[Kind], folder: Path, name_or_path: str | Path, changes: Iterable[str] = ()
) -> Kind:
    """Read a packaged recipe by name, or a TOML file. Each change is a line of TOML."""
    path = Path(name_or_path)
    if not path.is_file():
        path = folder / f"{name_or_path}.toml"
    if not path.is_file():
        names = ", ".join(sorted(recipe.stem for recipe in folder.glob("*.toml")))
        raise TrainingError(f"{name_or_path} is not a file or a packaged recipe ({names}).")
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        for change in changes:
            _merge(content, _parse_change(change))
        return kind.model_validate(content)
    except tomllib.TOMLDecodeError as error:
        raise TrainingError(f"The recipe {path} is not valid TOML: {error}") from None
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise TrainingError(f"The recipe {path} is not valid. {'; '.join(faults)}") from None


def _parse_change(change: str) -> dict[str, Any]:
    try:
        return tomllib.loads(change)
    except tomllib.TOMLDecodeError:  # The shell has taken the quotes off a string.
        key, _, value = change.partition("=")
        return tomllib.loads(f"{key} = '{value}'")


def _merge(content: dict[str, Any], change: dict[str, Any]) -> None:
    for key, value in change.items():
        if isinstance(value, dict) and isinstance(content.get(key), dict):
            _merge(content[key], value)
        else:
            content[key] = value
