"""A bundle on a device: from utterances to predictions."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from numpy.typing import ArrayLike

from mctn.bundle import GLOVE_GRAPH, INTEGER_GRAPH, TEXT_GRAPH, Bundle
from mctn.calibration import combine
from mctn.engine.graph import Graph, Piece
from mctn.engine.runtime import Device
from mctn.errors import InputError
from mctn.schema import Prediction, Utterance
from mctn.text.glove import check_sequence, glove_pieces
from mctn.text.language import is_foreign
from mctn.text.normaliser import Normaliser
from mctn.text.tokenizer import SubwordTokenizer, Tokenizer, WordTokenizer

DETAILS = ("targets", "reasons")

# One input, ready to run: its pieces, or the reason that it gets no score.
Encoded = list[Piece] | InputError


class Predictor:
    """Safe to share between threads. Scoring is `encode`, `run`, then `conclude`."""

    def __init__(self, bundle: Bundle, device: Device, threads: int = 1) -> None:
        self.name = bundle.manifest.name
        self.version = bundle.version
        self.manifest = bundle.manifest
        self.calibration = bundle.manifest.calibration
        self.device = device
        self.multilingual = False
        self.details: tuple[str, ...] = ()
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

    def check_include(self, include: Collection[str]) -> None:
        """Raises InputError unless the model gives every detail that is asked for."""
        for detail in include:
            if detail not in DETAILS:
                raise InputError("invalid_request", "include takes targets and reasons.")
            if detail not in self.details:
                message = f"The model {self.name} does not give {detail}."
                raise InputError(f"{detail}_not_supported", message)

    def is_english(self, text: str) -> bool:
        """False only for text that is plainly in another language."""
        return not is_foreign(self.normaliser.words(text), self.normaliser.ranks)

    def encode(self, item: str | Utterance, include: Collection[str] = ()) -> Encoded:
        self.check_include(include)
        text = item.text if isinstance(item, Utterance) else item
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
