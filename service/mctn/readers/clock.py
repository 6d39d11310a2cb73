"""Times as transcripts write them."""

import re
from collections.abc import Sequence

from mctn.readers.turn import Turn

CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2}){0,2}(?:[.,]\d{1,9})?(?: ?[AaPp][Mm]\b)?"
HOUR = 3600
DAY = 24 * HOUR
# A transcript whose first time is later than this gives times of day.
LATEST_OFFSET = 6 * HOUR

# Older Teams files leave out leading zeros everywhere, so 0:0:2.90 is 2 s and 90 ms.
_UNPADDED_MILLISECONDS = re.compile(r"(\d:\d{1,2}:\d{1,2}\.)(\d0)")


def cue_seconds(clock: str) -> float:
    unpadded = _UNPADDED_MILLISECONDS.fullmatch(clock)
    return seconds(f"{unpadded[1]}0{unpadded[2]}" if unpadded else clock)


def seconds(clock: str) -> float:
    """The value of a match of CLOCK. A fourth field counts video frames, and is left out."""
    fields = [float(field) for field in clock.rstrip("AaPpMm ").replace(",", ".").split(":")[:3]]
    if clock[-1] in "Mm":
        fields = [fields[0] % 12 + 12 * (clock[-2] in "Pp"), *fields[1:], 0][:3]
    return sum(field * 60**power for power, field in enumerate(reversed(fields)))


def count_from_first(turns: Sequence[Turn]) -> None:
    """Turn times of day, or dates and times, into seconds since the first turn."""
    starts = [turn.start for turn in turns if turn.start is not None]
    if not starts:
        return
    dated = max(starts) > DAY
    # Rows may be out of order, and a call may run past midnight.
    first = min(starts) if dated or max(starts) - min(starts) < DAY / 2 else starts[0]

    def elapsed(time: float | None) -> float | None:
        if time is None:
            return None
        past_midnight = not dated and time < first - HOUR
        return max(0, time - first + DAY * past_midnight)

    for turn in turns:
        turn.start, turn.end = elapsed(turn.start), elapsed(turn.end)
