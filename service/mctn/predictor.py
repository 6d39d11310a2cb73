"""A bundle on a device: from utterances to predictions."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import cast

from numpy.typing import ArrayLike

from mctn.bundle import GLOVE_GRAPH, INTEGER_GRAPH, TEXT_GRAPH, Bundle
from mctn.conversation.rollup import roll_up, verdict
from mctn.conversation.sentences import sentence_spans
from mctn.engine.graph import DETAILS, Graph, Output, Piece
from mctn.engine.runtime import Device
from mctn.engine.scorer import Encoded, pieces_of
from mctn.errors import InputError, not_english
from mctn.schema import MAX_SCORE, Prediction, Utterance
from mctn.text.counting import count_words
from mctn.text.details import Encoding, find_reasons, find_targets, is_mixed, words_of
from mctn.text.glove import check_sequence, glove_pieces
from mctn.text.language import is_foreign
from mctn.text.profiles import MAX_TOKENS, PIECE_WORDS, open_profile

# A short text, or a sentence of a long one: where it starts, its text and its normalised words.
_Part = tuple[int, str, list[str]]


class Part(Utterance):
    """A sentence of a longer utterance, which has the details. Only its score is wanted."""


class Predictor:
    """Safe to share between threads. Scoring is `encode`, `run`, then `conclude`."""

    def __init__(self, bundle: Bundle, device: Device, threads: int = 1) -> None:
        self.manifest = manifest = bundle.manifest
        self.name = manifest.name
        self.version = bundle.version
        self.calibration = manifest.calibration
        self.multilingual = manifest.multilingual
        self.device = device
        # Integer kernels exist only on the CPU, and pick their scale per call, so one text each.
        integer = device == "cpu" and INTEGER_GRAPH in bundle
        text_graph = bundle.path / (INTEGER_GRAPH if integer else TEXT_GRAPH)
        self._text_graph = Graph(text_graph, device, threads, batched=not integer)
        self.details = self._text_graph.details
        self.takes_glove = GLOVE_GRAPH in bundle
        if self.takes_glove:
            self._glove_graph = Graph(bundle.path / GLOVE_GRAPH, device, threads)
            self._unspoken = bundle.unspoken()
        self.profile = open_profile(manifest.profile, bundle.lexicon(), bundle.subwords())
        self.normaliser = self.profile.normaliser

    def check_include(self, include: Collection[str]) -> None:
        """Raises InputError unless the model gives every detail that is asked for."""
        for detail in include:
            if detail not in DETAILS:
                raise InputError("invalid_request", "include takes targets and reasons.")
            if detail not in self.details:
                message = f"The model {self.name} does not give {detail}. The shipped base does."
                raise InputError(f"{detail}_not_supported", message)

    def is_english(self, text: str) -> bool:
        """False only for text that is plainly in another language."""
        return not is_foreign(self.normaliser.words(text), self.normaliser.ranks)

    def encode(self, item: str | Utterance | None, include: Collection[str] = ()) -> Encoded:
        """A text's pieces: one, or for a long text one for each sentence."""
        if include:
            self.check_include(include)
            include = () if isinstance(item, Part) else include
        text, question = item if isinstance(item, Utterance) else (item, None)
        if text is None:
            return InputError("invalid_text", "The text is null, so there is nothing to judge.")
        if not isinstance(text, str):
            return InputError("invalid_text", f"Expected a str, not {type(text).__name__}.")
        if count_words(text) <= PIECE_WORDS:
            words = self.normaliser.words(text)
            parts = [(0, text, words)]
        else:
            sentences = [(start, text[start:end]) for start, end in sentence_spans(text)]
            parts = [(start, said, self.normaliser.words(said)) for start, said in sentences]
            words = [word for _, _, some in parts for word in some]
        if words and not self.multilingual and is_foreign(words, self.normaliser.ranks):
            return not_english()
        lead = self.profile.lead(text, question)
        pieces: list[Piece] = []
        for part in parts:
            pieces += self._pieces(text, part, lead, include)
        return pieces or InputError("empty_input", "The text has no words to judge.")

    def encode_glove(self, sequence: ArrayLike) -> Encoded:
        """Raises InputError for a malformed sequence, and returns one for an empty sequence."""
        if not self.takes_glove:
            raise InputError("glove_not_supported", f"The model {self.name} takes only text.")
        pieces: list[Piece] = [*glove_pieces(check_sequence(sequence), self._unspoken)]
        return pieces or InputError("empty_input", "The GloVe sequence is empty or all padding.")

    def run(self, pieces: Sequence[Piece]) -> list[Output]:
        """The graph's output for each piece. The pieces are all from text, or all from GloVe."""
        if not pieces:
            return []
        return (self._text_graph if isinstance(pieces[0], list) else self._glove_graph).run(pieces)

    def conclude(self, items: Iterable[Encoded], outputs: Iterable[Output]) -> list[Prediction]:
        """A prediction for each item, from the outputs of all their pieces in order."""
        remaining = iter(outputs)
        return [
            Prediction(None, None, None, item)
            if isinstance(item, InputError)
            else self._prediction(item, remaining)
            for item in items
        ]

    def score(self, items: Sequence[Encoded]) -> list[Prediction]:
        """`run`, then `conclude`."""
        return self.conclude(items, self.run(pieces_of(items)))

    def _pieces(
        self, text: str, part: _Part, lead: list[int], include: Collection[str]
    ) -> Sequence[Piece]:
        """One part of a text, in as many pieces as a graph needs to take all of its tokens."""
        start, said, words = part
        ids = self.profile.ids(said, words) if words else []
        closing = self.profile.closing
        room = MAX_TOKENS - len(lead) - len(closing)
        spans = self.profile.spans(said) if include else ()
        pieces = []
        for at in range(0, len(ids), room):
            piece = [*lead, *ids[at : at + room], *closing]
            if include:
                placed = [(start + left, start + right) for left, right in spans[at : at + room]]
                piece = Encoding(piece, text, len(lead), placed, include)
            pieces.append(piece)
        return pieces

    def _prediction(self, pieces: list[Piece], remaining: Iterator[Output]) -> Prediction:
        if len(pieces) == 1:
            score, neutrality, _ = output = next(remaining)
            outputs = [output]
            prediction = self.calibration.predict(score, neutrality)
        else:
            outputs = list(islice(remaining, len(pieces)))
            scores = [max(-MAX_SCORE, min(MAX_SCORE, output[0])) for output in outputs]
            framing = len(self.profile.opening) + len(self.profile.closing)
            prediction = verdict(roll_up(scores, [len(piece) - framing for piece in pieces]))
        if isinstance(pieces[0], Encoding):
            _add_details(prediction, cast("list[Encoding]", pieces), outputs)
        return prediction


def _add_details(
    prediction: Prediction, pieces: Sequence[Encoding], outputs: Sequence[Output]
) -> None:
    text, include = pieces[0].text, pieces[0].include
    found = [(words_of(piece), out[2] or {}) for piece, out in zip(pieces, outputs, strict=True)]
    if "targets" in include:
        prediction.targets = [
            target for words, of in found for target in find_targets(text, words, of["targets"])
        ]
        prediction.mixed = is_mixed(prediction.targets)
    if "reasons" in include:
        reasons = (one for words, of in found for one in find_reasons(text, words, of["reasons"]))
        prediction.reasons = sorted(reasons, key=lambda reason: -abs(reason.weight))
