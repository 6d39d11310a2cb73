"""Readable tables. Nothing from a file reaches the terminal as a control character."""

import re
import sys
from typing import Any

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

TEXT_HEADER = f"{'score':>6}  {'label':8}  text\n"


def printable(text: str) -> str:
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], " ".join(text.split()))


def show(text: str) -> None:
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "backslashreplace"))
    sys.stdout.buffer.flush()


def verdict(score: float | None, label: str | None) -> str:
    return f"{signed(score):>6}  {label or '':8}"


def signed(score: float | None) -> str:
    return "-" if score is None else f"{score:+z.2f}"


def clock(time: float | None) -> str:
    if time is None:
        return ""
    minutes, seconds = divmod(max(0, int(time)), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        if minutes > 59
        else f"{minutes}:{seconds:02}"
    )


def text_line(text: str, result: Any) -> str:
    """A text under TEXT_HEADER. `result` has a score, a label and an error."""
    note = f" [{result.error}]" if result.error else ""
    return f"{verdict(result.score, result.label)}  {printable(text + note)}\n"
