"""Trained networks, each trained once and kept under a name made from its recipe and its data."""

import hashlib
import json
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Literal

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from mctn_training.errors import TrainingError
from mctn_training.files import replacing
from mctn_training.loop import Epoch, fit, training_device
from mctn_training.papers.experiment import MODALITIES, Experiment
from mctn_training.papers.folds import Batch, Example, Fold, collate, make_folds, shortest_first
from mctn_training.papers.networks.predictor import Predictor, prediction_error
from mctn_training.papers.segments import read_segments

# A shorter run is quicker to repeat than to checkpoint.
_CHECKPOINTED_STEPS = 2000
_TEST_BATCH = 128
# At their defaults these stay out of a run's name, so that runs from before them are still found.
_LATER_MODEL_SETTINGS = {"expansion", "layer_dropout"}

# The split whose outputs a run records after every epoch, if any.
Watched = Literal["valid", "test"] | None


@dataclass(frozen=True)
class Run:
    """One seed on one fold. Its file holds the weights, and the outputs on the test split."""

    experiment: Experiment
    fold: Fold
    path: Path

    def outputs(self) -> Tensor:
        return load_file(self.path)["outputs"]

    def outputs_by_epoch(self) -> Tensor:
        """On the split that the run watched."""
        return load_file(self.path)["outputs_by_epoch"]

    def network(self) -> Predictor:
        network = Predictor(self.experiment, self.fold.widths, self.fold.outputs)
        saved = load_file(self.path)
        network.load_state_dict({name: saved[name] for name in network.state_dict()})
        return network.to(training_device()).eval()


class Runs:
    def __init__(self, data: Path, out: Path, seeds: int) -> None:
        self.data, self.out, self.seeds = data, out, seeds
        self._folds: dict[str, list[Fold]] = {}

    def folds(self, experiment: Experiment) -> list[Fold]:
        key = experiment.data.model_dump_json()
        if key not in self._folds:
            segments = read_segments(experiment.data, self.data, self.out / "texts")
            self._folds[key] = make_folds(segments, experiment.data)
        return self._folds[key]

    def of(self, experiment: Experiment) -> list[list[Run]]:
        return [self.with_seed(experiment, seed) for seed in range(self.seeds)]

    def with_seed(self, experiment: Experiment, seed: int, watched: Watched = None) -> list[Run]:
        """A finished run on each fold."""
        return [self._run(experiment, fold, seed, watched) for fold in self.folds(experiment)]

    def _run(self, experiment: Experiment, fold: Fold, seed: int, watched: Watched) -> Run:
        name = _name(experiment, fold, seed) + (f"-{watched}" if watched else "")
        path = self.out / "models" / f"{name}.safetensors"
        if not path.exists():
            checkpoint = path.with_suffix(".checkpoint")
            tensors = train(experiment, fold, seed, checkpoint, watched)
            with replacing(path) as temporary:
                temporary.write_bytes(save({key: t.cpu().clone() for key, t in tensors.items()}))
            checkpoint.unlink(missing_ok=True)
        return Run(experiment, fold, path)


def _name(experiment: Experiment, fold: Fold, seed: int) -> str:
    changed = experiment.model.model_dump(exclude_defaults=True)
    settings = experiment.model_dump(
        exclude={
            "data": True,
            "model": _LATER_MODEL_SETTINGS - changed.keys(),
            "even_batches": not experiment.even_batches,
        }
    )
    identity = json.dumps([settings, experiment.data.sequence, fold.fingerprint, seed])
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


def train(
    experiment: Experiment, fold: Fold, seed: int, checkpoint: Path, watched: Watched = None
) -> dict[str, Tensor]:
    """What a run's file holds, for the epoch with the least validation error or else the last.

    Watching a split only records it: the same weights are kept either way.
    """
    letters = "".join(dict.fromkeys("".join(experiment.model.groups)))
    _require(letters, fold.train, "training")
    torch.manual_seed(seed)
    network = Predictor(experiment, fold.widths, fold.outputs).to(training_device())
    if watched == "valid" and not fold.valid:
        raise TrainingError("A search needs a validation split, and this corpus has none.")
    _require(network.fusion.inputs, fold.valid + fold.test, "validation and test")
    settings = experiment.optimisation
    batched = in_even_batches if experiment.even_batches else _in_batches
    by_epoch = []

    def epochs(number: int) -> Epoch:
        rng = random.Random(f"{seed} {number}")
        shuffled = rng.sample(fold.train, len(fold.train))
        batches = batched(shortest_first(shuffled), settings.batch_size)
        rng.shuffle(batches)
        return [partial(collate, rows, letters) for rows in batches]

    def validate() -> float:
        if watched:
            by_epoch.append(predict(network, getattr(fold, watched)))
        if not fold.valid:
            return len(by_epoch)  # Each epoch then beats the one before, so the last is kept.
        return -float(prediction_error(predict(network, fold.valid), truth(fold.valid)))

    long = len(epochs(0)) * settings.epochs > _CHECKPOINTED_STEPS
    rate = validate if fold.valid or watched else None
    # A checkpoint lacks the earlier epochs' outputs, so a watched run starts again instead.
    resumable = checkpoint if long and not watched else None
    fit(network, epochs, rate, settings, seed, resumable, quiet=not long)
    tensors = network.state_dict() | {"outputs": predict(network, fold.test)}
    return tensors | {"outputs_by_epoch": torch.stack(by_epoch)} if watched else tensors


@torch.no_grad()
def predict(network: Predictor, examples: Sequence[Example]) -> Tensor:
    return torch.cat([network.predict(b.features) for b in inputs_of(network, examples)]).cpu()


def inputs_of(network: Predictor, examples: Sequence[Example]) -> Iterator[Batch]:
    """Batches in order, holding only what the network may read at test time."""
    return (collate(rows, network.fusion.inputs) for rows in _in_batches(examples, _TEST_BATCH))


def _in_batches(examples: Sequence[Example], size: int) -> list[Sequence[Example]]:
    return [examples[start : start + size] for start in range(0, len(examples), size)]


def in_even_batches(examples: Sequence[Example], size: int) -> list[Sequence[Example]]:
    """In order, with `size` examples on average and about equally many utterances in each."""
    count = math.ceil(len(examples) / size)
    *starts, utterances = accumulate((len(example.truth) for example in examples), initial=0)
    batches: dict[int, list[Example]] = {}
    for start, example in zip(starts, examples, strict=True):
        batches.setdefault(start * count // utterances, []).append(example)
    return list(batches.values())


def truth(examples: Sequence[Example]) -> Tensor:
    return torch.cat([example.truth for example in examples])


def _require(letters: str, examples: Sequence[Example], use: str) -> None:
    for letter in letters:
        if any(letter not in example.features for example in examples):
            raise TrainingError(
                f"The model needs {MODALITIES[letter]} for {use}, which this corpus does not give. "
                "Change model.modalities or model.variant."
            )
