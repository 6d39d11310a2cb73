"""A loaded model: the one path from input to prediction that every interface uses."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from mctn.bundle import GLOVE_GRAPH, INTEGER_GRAPH, TEXT_GRAPH, Bundle, shipped_names
from mctn.errors import BundleError, DeviceError, InputError
from mctn.glove import check_sequence, glove_pieces
from mctn.graph import Graph, Piece
from mctn.language import is_foreign
from mctn.normaliser import Normaliser
from mctn.prediction import Prediction, combine
from mctn.runtime import Device, DeviceChoice, has_gpu_extra
from mctn.tokenizer import SubwordTokenizer, Tokenizer, WordTokenizer

if TYPE_CHECKING:
    from mctn.transcripts import TranscriptResult

logger = logging.getLogger("mctn")

# One input, ready to run: its pieces, or the reason that it gets no score.
Encoded = list[Piece] | InputError


class Model:
    """Safe to share between threads. Scoring is `encode`, `run`, then `conclude`."""

    def __init__(self, bundle: Bundle, device: Device, threads: int = 1) -> None:
        self.name = bundle.manifest.name
        self.version = bundle.version
        self.manifest = bundle.manifest
        self.calibration = bundle.manifest.calibration
        self.device = device
        # Integer kernels exist only on the CPU, and pick their scale per call, so one text each.
        integer = device == "cpu" and INTEGER_GRAPH in bundle
        text_graph = bundle.path / (INTEGER_GRAPH if integer else TEXT_GRAPH)
        self._text_graph = Graph(text_graph, device, threads, batched=not integer)
        self.takes_glove = GLOVE_GRAPH in bundle
        if self.takes_glove:
            self._glove_graph = Graph(bundle.path / GLOVE_GRAPH, device, threads)
            self._unspoken = bundle.unspoken()
        self.normaliser = Normaliser(bundle.lexicon())
        subwords = bundle.subwords()
        self._tokenizer: Tokenizer = (
            SubwordTokenizer(subwords) if subwords else WordTokenizer(self.normaliser.ranks)
        )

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
    ) -> "TranscriptResult":
        """Score a transcript file or a list of turns. `columns` names a table's columns."""
        from mctn.transcripts import predict_transcript

        return predict_transcript(self, source, columns)

    def encode(self, text: str) -> Encoded:
        if not isinstance(text, str):
            return InputError("invalid_text", f"Expected a str, not {type(text).__name__}.")
        pieces = self.normaliser.pieces(text)
        if not pieces:
            return InputError("empty_input", "The text has no words to judge.")
        whole = len(pieces) == 1
        words = pieces[0] if whole else list(chain.from_iterable(pieces))
        if is_foreign(words, self.normaliser.ranks):
            return InputError("not_english", "The text does not look like English.")
        if whole:
            return [*self._tokenizer.encode(words)]
        return [ids for piece in pieces for ids in self._tokenizer.encode(piece)]

    def encode_glove(self, sequence: ArrayLike) -> Encoded:
        """Raises InputError for a malformed sequence, and returns one for an empty sequence."""
        if not self.takes_glove:
            raise InputError("glove_not_supported", f"The model {self.name} takes only text.")
        pieces: list[Piece] = [*glove_pieces(check_sequence(sequence), self._unspoken)]
        return pieces or InputError("empty_input", "The GloVe sequence is empty or all padding.")

    def run(self, pieces: Sequence[Piece]) -> list[float]:
        """A raw score for each piece. The pieces are all from text, or all from GloVe."""
        if not pieces:
            return []
        return (self._text_graph if isinstance(pieces[0], list) else self._glove_graph).run(pieces)

    def conclude(self, items: Iterable[Encoded], scores: Iterable[float]) -> list[Prediction]:
        """A prediction for each item, from the scores of all their pieces in order."""
        remaining = iter(scores)
        predictions = []
        for item in items:
            if isinstance(item, InputError):
                predictions.append(Prediction(None, None, None, item))
            elif len(item) == 1:
                predictions.append(self.calibration.predict(next(remaining)))
            else:
                score = combine([next(remaining) for _ in item], [len(piece) for piece in item])
                predictions.append(self.calibration.predict(score))
        return predictions

    def score(self, items: Sequence[Encoded]) -> list[Prediction]:
        pieces = [piece for item in items if not isinstance(item, InputError) for piece in item]
        return self.conclude(items, self.run(pieces))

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
