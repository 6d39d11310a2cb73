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

# Letters are those of the MCTN paper's Figure 5. At test time each needs only its source, except
# that "double" needs the first target too, and "early-fusion" needs everything.
MctnVariant = Literal[
    "cyclic",  # MCTN (a), or with two targets (e). With the "transformer" cell, Trans-MCTN.
    "simple",  # No cycle: (b), (f) or Seq2Seq2Sent, and with concatenated modalities (h).
    "both-ways",  # One model translates each true modality to the other: (c).
    "double",  # A separate model each way: (d) and (g).
    "untranslated",  # MCTN's encoders and head alone.
    "early-fusion",  # An LSTM on concatenated steps.
]
# These read a video's utterances. All but "source-only" need every modality at test time.
ContextVariant = Literal[
    "transmodality",  # TransModality, or with one target Bi-TransModality.
    "forward-only",  # The same without backward translation.
    "source-only",  # The same, classifying from the source's side only.
    "bc-lstm",  # The bc-LSTM baseline.
]
CONTEXT_VARIANTS = get_args(ContextVariant)


class DataSettings(Settings):
    """A recipe's `[data]` table."""

    # How to read the corpus, and where it is under --data. docs/data.md describes each layout.
    layout: Literal["mosi", "mosi-poria", "meld", "mmsa", "misa", "csd", "mfn", "conv-emotion"]
    path: str = "."
    files: dict[str, str] = Field(default_factory=dict)
    # Text vectors come from the file `glove`, from the frozen `encoder`, or with the corpus.
    text: Literal["glove", "encoder", "given"] = "glove"
    glove: str = "glove/glove.840B.300d*"
    encoder: TransformerSettings = MINILM
    # The network's steps: the words of an utterance, or the utterances of a video.
    sequence: Literal["words", "utterances"] = "words"
    # Keep only each utterance's first steps.
    max_steps: PositiveInt | None = None
    # Give each feature zero mean and unit variance on the training rows.
    standardise: bool = True
    task: Literal["regression", "classification"] = "regression"
    label: Literal["sentiment", "emotion"] = "sentiment"
    # Where a score becomes the positive class. Otherwise it does so from zero up.
    positive_above: float | None = None
    # Cross-validate by video, in place of the corpus's splits.
    folds: int | None = Field(default=None, ge=2)
    # Keep only each split's first videos.
    videos: PositiveInt | None = None

    @model_validator(mode="after")
    def _leaks_nothing(self) -> Self:
        if self.folds and self.layout in ("mosi", "mosi-poria", "conv-emotion"):
            raise ValueError("these vectors were trained on the labels, so new folds would leak")
        return self


class ModelSettings(Settings):
    """A recipe's `[model]` table."""

    variant: MctnVariant | ContextVariant = "cyclic"
    # The source, then the targets. Letters that touch are concatenated, as in "TV A".
    modalities: str = Field(default="T V A", pattern=r"^[TVA]{1,3}( [TVA]{1,3}){0,2}$")
    # What MCTN's encoders and decoders are made of, and whether an encoder adds its input.
    cell: Literal["lstm", "gru", "transformer"] = "lstm"
    residual: bool = False
    # False scores each utterance of a video alone.
    context: bool = True
    width: PositiveInt = 32
    # Each Transformer's. Vaswani et al. have a feed-forward expansion of 4, and dropout of 0.1.
    heads: PositiveInt = 4
    layers: PositiveInt = 1
    expansion: PositiveInt = 2
    layer_dropout: float = Field(default=0, ge=0, lt=1)
    # Everywhere outside the Transformers.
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
    # As for `mctn train`. The λs are losses.translation, cycle and second_translation.
    optimisation: Optimisation
    # Batches of equally many utterances, not videos. A loss is a batch's mean, so only then does
    # an utterance weigh the same in a short video as in a long one, as TransModality's loss says.
    even_batches: bool = False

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
