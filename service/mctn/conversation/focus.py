"""What to know first about a call: whose feeling counts, how it ended, and the words behind it."""

from typing import NamedTuple

from mctn.conversation.rollup import verdict
from mctn.schema import Moment, Prediction, Speaker, TranscriptResult


class Focus(NamedTuple):
    """The speaker to rank a call by. If no role could be told, it is the lowest speaker."""

    speaker: Speaker
    is_customer: bool
    # The verdict on their last third, or on all they said if that was a single sentence.
    ending: Prediction | None
    quote: Moment | None


def focus(call: TranscriptResult) -> Focus:
    """The customer of a call, or the least happy one if it has several, and how they fared."""
    customers = [speaker for speaker in call.speakers if speaker.role == "customer"]
    # Where no customer is known, one who may be comes before one who is known to be an agent.
    others = [one for one in call.speakers if one.role is None and one.score is not None]
    speaker = min(
        customers or others or call.speakers, key=lambda one: (one.score is None, one.score)
    )
    last_score = speaker.score if speaker.closing is None else speaker.closing
    ending = None if last_score is None else verdict(last_score)
    return Focus(speaker, bool(customers), ending, _quote(speaker))


def _quote(speaker: Speaker) -> Moment | None:
    """Their strongest sentence that agrees with their verdict, or else their strongest."""
    agreeing = [moment for moment in speaker.moments if moment.label == speaker.label]
    return next(iter(agreeing or speaker.moments), None)
