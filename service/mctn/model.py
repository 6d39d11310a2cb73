"""A loaded model: the one path from input to prediction that every interface uses."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np

from mctn.bundle import TEXT_GRAPH, Bundle, shipped_names
from mctn.engine.runtime import DeviceChoice, has_gpu_extra
from mctn.errors import BundleError, DeviceError, InputError
from mctn.pipeline import Options, score_call
from mctn.predictor import Encoded, Predictor
from mctn.schema import Prediction, TranscriptResult

logger = logging.getLogger("mctn")


class Model(Predictor):
    """The library's door. One model is safe to share between threads."""

    @overload
    def predict(self, texts: str) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, texts: Iterable[str]) -> list[Prediction]: ...
    def predict(self, texts: str | Iterable[str]) -> Prediction | list[Prediction]:
        """Score one text, raising InputError if it has nothing to judge, or a list of them."""
        if isinstance(texts, str):
            return self._score_alone(self.encode(texts))
        return self.score([self.encode(text) for text in texts])

    def predict_glove(self, glove: Any) -> Prediction | list[Prediction]:
        """Score one sequence of GloVe vectors (words x 300), or a list or 3-d array of them."""
        if _holds_sequences(glove):
            return self.score([self.encode_glove(sequence) for sequence in glove])
        return self._score_alone(self.encode_glove(glove))

    def predict_transcript(
        self,
        source: str | os.PathLike[str] | Sequence[Mapping[str, Any]],
        columns: Mapping[str, str] | None = None,
    ) -> TranscriptResult:
        """Score a transcript file or a list of turns. `columns` names a table's columns."""
        from mctn.readers import read_call

        call = read_call(Path(source) if isinstance(source, str) else source, columns=columns)
        return score_call(call, self, Options())

    def _score_alone(self, item: Encoded) -> Prediction:
        if isinstance(item, InputError):
            raise item
        return self.score([item])[0]


def default_model() -> str:
    return "base" if "base" in shipped_names() else "fast"


def load(
    name_or_dir: str | os.PathLike[str] | None = None,
    device: DeviceChoice = "auto",
    threads: int = 1,
) -> Model:
    """Load a shipped model by name, or a bundle from its folder."""
    if device not in ("auto", "cpu", "cuda"):
        raise DeviceError("unknown_device", "The device must be auto, cpu or cuda.")
    bundle = Bundle.open(default_model() if name_or_dir is None else name_or_dir)
    if TEXT_GRAPH not in bundle:
        name = bundle.manifest.name
        raise BundleError(
            "adapter_only",
            f"{name} ships as an adapter. Run `mctn export {name} --out DIR`, then load DIR.",
        )
    if device != "auto":
        return Model(bundle, device, threads)
    try:
        return Model(bundle, "cuda", threads)
    except DeviceError as error:
        if error.code != "no_cuda":
            raise
        level = logging.WARNING if has_gpu_extra() else logging.INFO
        logger.log(level, "Running %s on the CPU. %s", bundle.manifest.name, error)
        return Model(bundle, "cpu", threads)


def _holds_sequences(glove: Any) -> bool:
    if isinstance(glove, np.ndarray):
        return glove.ndim == 3
    if not isinstance(glove, list | tuple):
        return False
    # Empty sequences say nothing about the depth, so look at the first that has content.
    rows = (item for item in glove if isinstance(item, list | tuple | np.ndarray))
    first = next((item for item in rows if len(item)), None)
    return bool(glove) and (first is None or isinstance(first[0], list | tuple | np.ndarray))
