"""Readable tables. Nothing from a file reaches the terminal as a control character."""

import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from mctn.schema import Prediction, Reason, Segment

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SPACES = re.compile(r"\s+")
_RED, _GREEN, _PLAIN = "\x1b[1;31m", "\x1b[1;32m", "\x1b[0m"
_MOST_REASONS = 5
# A reason that weighs less than this share of the heaviest is not worth pointing out.
_LEAST_SHARE = 0.2

TEXT_HEADER = f"{'score':>6}  {'label':8}  text\n"


def show(text: str) -> None:
    """Print, even what the terminal's encoding lacks."""
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "backslashreplace"))
    sys.stdout.buffer.flush()


def shows_colour() -> bool:
    """Whether standard output takes colours. Of the consoles of Windows, only the new one does."""
    if os.environ.get("NO_COLOR"):
        return False
    capable = sys.platform != "win32" or "WT_SESSION" in os.environ
    return bool(os.environ.get("FORCE_COLOR")) or (capable and sys.stdout.isatty())


def printable(text: str) -> str:
    """Text on one line, with any control character spelt out."""
    return _escape(text).strip()


def _escape(text: str) -> str:
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], _SPACES.sub(" ", text))


def text_line(text: str, result: Prediction | Segment, colour: bool, before: str = "") -> str:
    """A text under TEXT_HEADER, with its targets and its main reasons below it."""
    reasons = _main_reasons(result.reasons or [])
    shown = _highlight(text, reasons) if colour else printable(text)
    note = f" [{result.error}]" if result.error else ""
    start = f"{before}{signed(result.score):>6}  {result.label or '':8}  "
    lines = [start + (shown + note).strip()]
    details = {
        "targets": [(target.text, target.score) for target in result.targets or []],
        "reasons": [(reason.text, reason.weight) for reason in reasons],
    }
    for name, pairs in details.items():
        if listed := ", ".join(f"{printable(words)} {signed(number)}" for words, number in pairs):
            lines.append(f"{'':{len(start)}}  {name}: {listed}")
    return "\n".join(lines) + "\n"


def _main_reasons(reasons: Sequence[Reason]) -> list[Reason]:
    heaviest = sorted(reasons, key=lambda reason: -abs(reason.weight))[:_MOST_REASONS]
    return [one for one in heaviest if abs(one.weight) > _LEAST_SHARE * abs(heaviest[0].weight)]


def _highlight(text: str, reasons: Sequence[Reason]) -> str:
    parts, done = [], 0
    for reason in sorted(reasons, key=lambda reason: reason.offset):
        start, end = max(done, reason.offset), max(done, reason.offset + reason.length)
        colour = _RED if reason.weight < 0 else _GREEN
        parts += [_escape(text[done:start]), colour, _escape(text[start:end]), _PLAIN]
        done = end
    return "".join([*parts, _escape(text[done:])])


def table(rows: Sequence[dict[str, Any]]) -> str:
    """Rows under their keys, with numbers to the right of their columns and words to the left."""
    if not rows:
        return ""
    columns = []
    for name in rows[0]:
        cells = [printable(name), *(_cell(row[name]) for row in rows)]
        numeric = any(isinstance(row[name], int | float) for row in rows)
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    return "".join("  ".join(line).rstrip() + "\n" for line in zip(*columns, strict=True))


def _cell(value: Any) -> str:
    return signed(value) if value is None or isinstance(value, float) else printable(str(value))


def signed(score: float | None) -> str:
    """A score with its sign, or a dash."""
    return "-" if score is None else f"{score:+z.2f}"


def clock(time: float | None) -> str:
    """Seconds as 1:05 or 1:01:05."""
    if time is None:
        return ""
    minutes, seconds = divmod(max(0, int(time)), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
