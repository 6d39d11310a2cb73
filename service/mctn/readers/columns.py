"""Which column of a table holds the text, the speaker, the times and the call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mctn.errors import InputError
from mctn.readers.tables import TEXT_COLUMNS, column_key, find_column

ROLES = ("text", "speaker", "start", "end", "call")
WHOLE_CALL_COLUMNS = ("transcript", "transcription", "conversation", "dialogue", "dialog", "call")
REVIEW_WORDS = ("review", "comment", "feedback", "tweet")
# The keys under which JSON keeps a call's turns.
TURN_LISTS = (
    "transcript",
    "turns",
    "segments",
    "utterances",
    "messages",
    "sentences",
    "conversation",
)

_UNITS = ("", "_time", "_seconds", "_sec", "_s", "_ms", "_time_ms", "_offset", "_offset_millis")
_CALLS = ("call", "conversation", "interview", "meeting", "dialogue", "transcript", "recording")
_SPEAKER_TAILS = (
    "",
    "_name",
    "_display_name",
    "_label",
    "_role",
    "_type",
    "_purpose",
    "_tag",
    "_id",
)
_ID_TAILS = ("_id", "_sid", "_uuid", "_guid", "_key", "_ref", "_reference", "_number", "_no")
USUAL_NAMES = {
    "speaker": (
        *("speaker" + tail for tail in _SPEAKER_TAILS),
        *("role", "participant_role"),
        *(word + tail for word in ("participant", "sender", "author") for tail in _SPEAKER_TAILS),
        *("who", "spk", "talker", "party", "character", "person", "from", "user_type"),
        *("name", "user", "channel", "channel_label"),
    ),
    "start": (
        *(word + unit for word in ("start", "begin") for unit in _UNITS),
        *("start_timestamp", "start_timecode", "timestamp", "timestamp_ms", "time", "timecode"),
        *("offset", "onset"),
    ),
    "end": (
        *(word + unit for word in ("end", "stop") for unit in _UNITS),
        *("end_timestamp", "end_timecode"),
    ),
    "call": (
        *(word + tail for tail in _ID_TAILS for word in _CALLS),
        *("conv_id", "chat_id", "dialog_id"),
        *("contact_id", "interaction_id", "session_id", "ticket_id", "case_id"),
        *("call", "conversation", "interview", "meeting", "session", "file_id", "filename", "file"),
        *("recording", "audio_file", "source_file"),
    ),
}
_TEXT_ENDINGS = ("text", "transcript", "comment", "comments", "review", "feedback", "message")


class ColumnError(InputError):
    """The user has to say which of the `candidates` is the column for a `role`."""

    role: str = "text"
    candidates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Columns:
    text: int
    speaker: int | None
    start: int | None
    end: int | None
    call: int | None


def find_columns(columns: Sequence[str], given: Mapping[str, str]) -> Columns:
    """`given` names the column for some of ROLES, and the usual names find the others."""
    found: dict[str, int | None] = {}
    for role, name in given.items():
        if role not in ROLES:
            raise InputError("unknown_column", f"A column's role is one of {', '.join(ROLES)}.")
        found[role] = find_column(columns, [name])
        if found[role] is None:
            raise _unclear(
                "unknown_column", f"The {role} column is not in the table", columns, role
            )
    text = found.pop("text", None)
    if text is None:
        text = _find_text(columns, [at for at in range(len(columns)) if at not in found.values()])
    for role, names in USUAL_NAMES.items():
        taken = {text, *found.values()}
        free = ["" if at in taken else column for at, column in enumerate(columns)]
        found.setdefault(role, find_column(free, names))
    return Columns(text, **found)


def _find_text(columns: Sequence[str], free: list[int]) -> int:
    keys = {at: column_key(columns[at]) for at in free}
    usual = set(map(column_key, TEXT_COLUMNS))
    for matches in (
        [at for at, key in keys.items() if key == "text"],
        [at for at, key in keys.items() if key in usual],
        [at for at, key in keys.items() if key.endswith(_TEXT_ENDINGS) and key != "context"],
        [at for at, key in keys.items() if key in (*WHOLE_CALL_COLUMNS, *TURN_LISTS)],
        [at for at, key in keys.items() if key in ("words", "line", "said")],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise _unclear("ambiguous_columns", "More than one column could be the text", columns)
    raise _unclear("no_text_column", "No column has a usual name for text", columns)


def _unclear(code: str, cause: str, columns: Sequence[str], role: str = "text") -> InputError:
    listed = ", ".join(repr(column[:40]) for column in columns[:50]) or "none"
    error = ColumnError(
        code,
        f"{cause}. The columns are {listed}. "
        f"Name one with --{role}-column, or ?{role}_column= over HTTP.",
    )
    error.role, error.candidates = role, tuple(columns)
    return error
