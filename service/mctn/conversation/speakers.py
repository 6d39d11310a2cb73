"""One speaker's part in a call: their verdict, how it moved, and their strongest sentences."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mctn.conversation.language import Language
from mctn.conversation.rollup import roll_up, verdict
from mctn.schema import LABELS, Count, Moment, Prediction, Role, Speaker

# All that a roll-up needs of each scored sentence. `voice` numbers the speakers from 0.
SENTENCE = np.dtype([("score", "<f4"), ("words", "<u2"), ("voice", "<u4")])
Sentences = NDArray[Any]

_MOMENTS_OF_EACH_SIGN = 3
# A sentence with fewer words, such as "Great.", makes a weaker quote.
_FULL_QUOTE_WORDS = 4


def verdict_on(sentences: Sentences) -> Prediction:
    """The roll-up of some scored sentences, or nulls if there are none."""
    if not len(sentences):
        return Prediction(None, None, None)
    return verdict(roll_up(sentences["score"].astype(float), sentences["words"].astype(int)))


class _Candidate(msgspec.Struct, array_like=True):
    strength: float
    moment: Moment


class Voice(msgspec.Struct, array_like=True):
    """What is kept of one speaker as a call goes on. It does not grow with the call."""

    name: str | None
    stated_role: str | None = None
    language: Language = msgspec.field(default_factory=Language)
    words_by_label: dict[str, Count] = {}
    strongest: list[_Candidate] = []

    @property
    def scored_words(self) -> int:
        return sum(self.words_by_label.values())

    def add(self, moment: Moment, words: int) -> None:
        """Count a scored sentence, and keep it if it is among their strongest."""
        self.words_by_label[moment.label] = self.words_by_label.get(moment.label, 0) + words
        if moment.label == "neutral":
            return
        strength = abs(moment.score) * min(1, words / _FULL_QUOTE_WORDS) ** 0.25
        self.strongest.append(_Candidate(strength, moment))
        self.strongest.sort(key=lambda candidate: -candidate.strength)
        rivals = [other for other in self.strongest if other.moment.label == moment.label]
        if len(rivals) > _MOMENTS_OF_EACH_SIGN:
            self.strongest.remove(rivals[-1])

    def summary(self, role: Role | None, sentences: Sentences) -> Speaker:
        """Their part so far, given those of their sentences that count."""
        words, scored = self.language.words, self.scored_words
        judged = len(sentences) > 0
        whole = verdict_on(sentences)
        opening, closing, change = _trend(sentences)
        shares = {label: self.words_by_label.get(label, 0) / max(1, scored) for label in LABELS}
        return Speaker(
            speaker=self.name,
            role=role,
            score=whole.score,
            label=whole.label,
            probabilities=whole.probabilities,
            words=words,
            coverage=scored / max(1, words),
            shares=shares if judged else None,
            opening=opening,
            closing=closing,
            change=change,
            moments=[candidate.moment for candidate in self.strongest] if judged else [],
        )


def _trend(sentences: Sentences) -> tuple[float | None, float | None, float | None]:
    """The roll-ups of the first and last thirds, and the change from one to the other."""
    third = round(len(sentences) / 3)
    opening = verdict_on(sentences[:third]).score
    closing = verdict_on(sentences[len(sentences) - third :]).score
    if opening is None or closing is None:
        return None, None, None
    return opening, closing, closing - opening
