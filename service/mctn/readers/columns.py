"""Which column of a table has each role, going by its name and by what it holds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from mctn.errors import InputError
from mctn.readers.grids.header import column_key, looks_private, placeholder


def _joined(heads: str, tails: str) -> tuple[str, ...]:
    """Each head with each tail, where "-" is no tail."""
    return tuple(head + tail.strip("-") for head, tail in product(heads.split(), tails.split()))


ROLES = ("text", "speaker", "role", "start", "end", "call")

TEXT_COLUMNS = (
    *("text", "utterance", "sentence", "transcript", "transcription", "review", "comment"),
    *("comments", "feedback", "message", "content", "body", "verbatim", "response", "answer"),
    *("tweet", "caption", "speech", "quote", "review_text", "review_body", "reviews", "texts"),
)
WHOLE_CALL_COLUMNS = ("transcript", "transcription", "conversation", "dialogue", "dialog", "call")
# The keys under which JSON keeps a call's turns.
TURN_LISTS = (
    *("transcript", "turns", "segments", "utterances", "messages", "sentences", "conversation"),
    "conversations",
)
# These name a party to a conversation.
SPEAKER_COLUMNS = (
    *_joined("speaker", "- _name _display_name _label _role _type _purpose _tag _id _idx _index"),
    *("role", "participant_role"),
    *_joined("participant", "- _name _display_name _label _type _purpose _id"),
    *_joined("sender", "- _name _display_name _role _type _id"),
    *("who", "spk", "talker", "party", "character", "from", "author_role", "author_type"),
    *("user_type", "media_channel", "channel_label"),
)
# These may as well name a reviewer, a product or the way that a ticket came in.
NAME_COLUMNS = (
    *_joined("author", "- _name _display_name _id"),
    "person",
    "name",
    "user",
    "channel",
)
# These group rows only where the rows are turns. Elsewhere each is a review's own number.
TICKET_COLUMNS = ("contact_id", "interaction_id", "ticket_id", "case_id", "thread_id")
# In a table of reviews, these say where each one came from.
ORIGIN_COLUMNS = ("session_id", "session", "file_id", "filename", "file", "source_file")
# When a message was sent. In a table of reviews these are not read.
DATE_COLUMNS = ("sent_at", "created_at", "datetime", "date_time", "date")

_UNITS = "- _time _seconds _sec _s _ms _time_ms _offset _offset_millis _timestamp _timecode"
_CALLS = "call conversation interview meeting dialogue transcript recording"
USUAL_NAMES = {
    "speaker": (*SPEAKER_COLUMNS, *NAME_COLUMNS),
    "role": ("role", *_joined("speaker participant sender author user", "_role _type _purpose")),
    "start": (
        *_joined("start begin", _UNITS),
        *("timestamp", "timestamp_ms", "time", "timecode", "offset", "onset", "time_begin"),
        *("time_in_call_secs", "seconds_from_start", *DATE_COLUMNS),
    ),
    "end": (*_joined("end stop", _UNITS), "time_end"),
    "call": (
        *_joined(_CALLS, "_id _sid _uuid _guid _key _ref _reference _number _no"),
        *("conv_id", "chat_id", "dialog_id", "session_id", *TICKET_COLUMNS),
        *("call", "conversation", "interview", "meeting", "session", "file_id", "filename", "file"),
        *("recording", "audio_file", "source_file"),
    ),
}
HEADER_KEYS = frozenset(
    map(column_key, (*TEXT_COLUMNS, "speaker", "speaker_name", "call_id", "start", "start_time"))
)


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(column_key, names))


# Patterns for the key of the text column. The first that matches any column is used.
_TEXT_NAMES = [
    re.compile("text"),
    re.compile(_any_of(TEXT_COLUMNS)),
    re.compile(r"(?!context$).*(?:text|transcript|comments?|reviews?|feedback|message)"),
    re.compile(_any_of([*WHOLE_CALL_COLUMNS, *TURN_LISTS])),
    re.compile(r"words|line|said|.*(?:complaint|verbatim|utterance|body|content|narrative).*"),
    re.compile(r"value|(?:review|comment|feedback|message|ticket)(?:description|details?)"),
    re.compile(r"(?:review|comment|feedback|message)(?!er|date|time|id).*"),
]
# What a business wrote back, or noted for itself.
_REPLY = re.compile(
    "respon(?!dent)|reply|replies|answer|resolution|"
    "^(?:owner|seller|shop|store|merchant|manage[rm]|developer|agent|staff|admin|internal)[a-z]*"
    "(?:text|comment|message|note)"
)
# Columns of several words that are still not what someone said about something.
_LABEL = re.compile("(?:name|product|address|location|category|url)s?$|question|prompt")
_TITLE = re.compile("title|subject|headline")
_QUESTION = re.compile(r"Q\d+\w*$|.*\?|(?:\S+\s+){3}\S")
_NOT_WORDS = re.compile(r"[\W\d_]*|true|false|yes|no|n/?a|\S*(?:\d\S*\d|://|@)\S*", re.IGNORECASE)
_PHRASE = re.compile(r"[^\W\d],? [a-z]{2}|\b[A-Z]{2,20} [A-Z]{2,20} [A-Z]")
_SHORTEST_PROSE = 3
_MOST_CATEGORIES = 20
_LISTED = 50


class ColumnError(InputError):
    """The user has to say which of the `candidates` is the column for a `role`."""

    role: str = "text"
    candidates: tuple[str, ...] = ()


@dataclass(eq=False)
class Column:
    """A column's name, with its cells in a sample of the rows."""

    position: int
    name: str
    cells: list[str]

    @cached_property
    def values(self) -> list[str]:
        """The cells that are not empty."""
        return list(filter(None, self.cells))

    @cached_property
    def key(self) -> str:
        """Its name without case, spacing and units."""
        return column_key(self.name)

    @property
    def label(self) -> str:
        """Its name, if that is safe to put in a message."""
        is_shown = self.name.strip() and not looks_private(self.name)
        return self.name if is_shown else placeholder(self.position)

    @property
    def is_question(self) -> bool:
        """Whether it is named as a survey's columns are."""
        return bool(_QUESTION.match(self.name.strip()[:200]))

    @cached_property
    def has_words(self) -> bool:
        """Whether it has any words, and not only numbers, dates, codes, links or yes and no."""
        return not all(_NOT_WORDS.fullmatch(value[:60]) for value in self.values)

    @property
    def has_labels(self) -> bool:
        """Whether its values are single words that come again, such as "positive"."""
        return len(set(self.values)) < len(self.values) and all(map(str.isalpha, self.values))

    @cached_property
    def has_phrases(self) -> bool:
        """Whether its values mostly differ, and some are more than a name or a single word."""
        distinct = len(set(self.values))
        varied = 2 * distinct > len(self.values) or distinct > _MOST_CATEGORIES
        return varied and any(_PHRASE.search(value[:200]) for value in self.values)

    @cached_property
    def is_prose(self) -> bool:
        """Whether people wrote it freely, with several words in the usual value."""
        words = sum(len(value[:200].split()) for value in self.values)
        return self.has_phrases and words >= _SHORTEST_PROSE * len(self.values)

    def is_one_of(self, names: Iterable[str]) -> bool:
        """Whether it has one of these names, however it is spelled."""
        return self.key in map(column_key, names)


def find_column(header: Sequence[str], names: Iterable[str]) -> int | None:
    """The position of the first of `names` that is in the header, however it is spelled."""
    keys = [column_key(name) for name in header]
    for name in names:
        if name in header:
            return header.index(name)
        if (key := column_key(name)) and key in keys:
            return keys.index(key)
    return None


def header_keys(given: Iterable[str]) -> set[str]:
    """The keys of the names by which a header is recognised, with those that the user gave."""
    return {*map(column_key, given), *HEADER_KEYS} - {""}


def is_header(cells: Sequence[str], known: set[str]) -> bool:
    """Whether a row that nothing announces as a header is one, and not speech."""
    keys = known.intersection(map(column_key, cells))
    spoken = any(len(cell.split()) > 4 or cell.endswith("!") for cell in cells)
    sentence = len(keys) == 1 and cells[-1].endswith(".")
    return bool(keys - HEADER_KEYS) or (bool(keys) and not spoken and not sentence)


def choose_columns(columns: list[Column], given: Mapping[str, str]) -> dict[str, Column]:
    """The column for each role that has one. `given` names some, and the rest are found."""
    chosen = {role: _named(columns, role, name) for role, name in given.items()}
    if "text" not in chosen:
        chosen["text"] = _find_text(_without(columns, chosen), columns)
    for role, names in USUAL_NAMES.items():
        free = _without(columns, chosen)
        # An empty column gives way to another with the same role.
        for group in ([column for column in free if column.values], free):
            at = find_column([column.name for column in group], names)
            if at is not None:
                chosen.setdefault(role, group[at])
    return chosen


def ask_for_column(code: str, cause: str, candidates: Sequence[str], role: str) -> ColumnError:
    """The error that lists the columns, and says how to name one."""
    listed = ", ".join(repr(name[:40]) for name in candidates[:_LISTED]) or "none"
    advice = f"Name one with --{role}-column, or ?{role}_column= over HTTP."
    error = ColumnError(code, f"{cause}. The columns are {listed}. {advice}")
    error.role, error.candidates = role, tuple(candidates)
    return error


def _without(columns: list[Column], chosen: Mapping[str, Column]) -> list[Column]:
    taken = {column.position for column in chosen.values()}
    return [column for column in columns if column.position not in taken]


def _named(columns: list[Column], role: str, name: str) -> Column:
    if role not in ROLES:
        raise InputError("unknown_column", f"A column's role is one of {', '.join(ROLES)}.")
    for header in ([c.name for c in columns], [placeholder(c.position) for c in columns]):
        if (at := find_column(header, [name])) is not None:
            return columns[at]
    labels = [column.label for column in columns]
    raise ask_for_column("unknown_column", f"The {role} column is not in the table", labels, role)


def _find_text(free: list[Column], columns: list[Column]) -> Column:
    # An empty column may still be the text, but not a survey's question that nobody answered.
    named = _named_as_text([c for c in free if c.has_words or not (c.values or c.is_question)])
    named = named or [column for column in free if column.is_question and column.is_prose]
    named = named or [column for column in free if column.key == "text"]
    others = [column for column in free if column.has_phrases and column not in named]
    if len(named) == 1 and not any(_rivals(other, named[0]) for other in others):
        return named[0]
    likeliest = {column.position: column.label for column in (*named, *others, *columns)}
    if named:
        code, cause = "ambiguous_columns", "More than one column could be the text"
    elif columns and columns[0].name == placeholder(0):
        code, cause = "no_text_column", "The table seems to have no header"
    else:
        code, cause = "no_text_column", "No column with words in it has a usual name for text"
    raise ask_for_column(code, cause, list(likeliest.values()), "text")


def _named_as_text(columns: list[Column]) -> list[Column]:
    for pattern in _TEXT_NAMES:
        if named := [column for column in columns if pattern.fullmatch(column.key)]:
            return [column for column in named if column.values] or named
    return []


def _rivals(other: Column, named: Column) -> bool:
    """Whether another column could be the text as well as the one that is named so."""
    if named.key == "text" and named.has_words and not named.has_labels:
        return False
    if other.is_question:
        return other.is_prose
    if _LABEL.search(other.key) or _REPLY.search(other.key):
        return False
    if _REPLY.search(named.key) or _TITLE.search(named.key):
        return True
    # Beside a review, a "comment" may be the reply to it.
    is_review = "review" in other.key and "review" not in named.key
    return other.is_prose and not _TITLE.search(other.key) and (is_review or not named.is_prose)
