"""What the library makes of the things that a Python program passes it.

pandas and its like are known by their methods, since importing them would slow every start.
"""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mctn.errors import InputError, NoSuchFileError

if TYPE_CHECKING:
    from mctn.readers import Source
    from mctn.report import File


def as_details(include: str | Iterable[str] | None) -> tuple[str, ...]:
    """`include` as a tuple. It may also be written as in a URL: "targets,reasons"."""
    if not include:
        return ()
    return tuple(include.replace(",", " ").split() if isinstance(include, str) else include)


def as_name(name: Any) -> str | None:
    """A speaker's or a column's name. Recognisers and pandas often give them numbers, from 0."""
    if isinstance(name, Iterable) and not isinstance(name, str):
        raise InputError("invalid_request", "`customer` and `group_by` each take a single name.")
    return None if name is None else str(name)


def is_missing(value: Any) -> bool:
    """Whether it is what a table has in an empty cell: None, NaN, or pandas's NA or NaT."""
    if isinstance(value, str):
        return False
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_texts(texts: Any) -> Iterable[Any]:
    """The items to score. Going through a table or a dict would give its names, not its texts."""
    if _is_table(texts):
        advice = 'Pass its column of text, such as df["review"], or give it to report().'
    elif isinstance(texts, Mapping):
        advice = 'Pass the text itself, such as record["text"], or a list of texts.'
    elif isinstance(texts, bytes | bytearray) or not isinstance(texts, Iterable):
        advice = "Pass a str or a list of them. A file goes to predict_transcript() or report()."
    else:
        items = texts.to_pylist() if hasattr(texts, "to_pylist") else texts
        return (None if is_missing(item) else item for item in items)
    raise InputError("invalid_text", f"predict() takes no {type(texts).__name__}. {advice}")


def as_source(source: Any) -> tuple[str | None, "Source"]:
    """A file name, if there is one, and what the readers can open. A str is a path."""
    from mctn.readers import Frame

    if isinstance(source, str | os.PathLike):
        return os.fspath(source), _as_path(source)
    if hasattr(source, "itertuples"):
        # An index with a name is one of the user's columns, such as the call's id.
        table = source.reset_index(allow_duplicates=True) if any(source.index.names) else source
        rows = list(table.itertuples(index=False, name=None))
        return None, Frame([str(column) for column in table.columns], rows)
    if hasattr(source, "read"):
        name = getattr(source, "name", None)
        return name if isinstance(name, str) else None, source.read()
    if isinstance(source, Mapping):
        return None, json.dumps(source, default=_as_json)
    if _is_table(source) or not isinstance(source, Iterable):
        raise InputError(
            "invalid_transcript",
            f"The source's type, {type(source).__name__}, cannot be read. "
            "Pass a path, an open file, a list of turns or a pandas DataFrame.",
        )
    return None, source


def as_files(source: Any) -> list["File"]:
    """The files of a report. A list holds several sources, unless it is a list of rows."""
    from mctn.readers import Frame
    from mctn.report import File, find_files

    if hasattr(type(source), "to_frame"):
        source = source.to_frame("text")
    sources = [source] if _is_one_source(source) else list(source)
    if sources and sources[0] is not source and all(isinstance(one, Mapping) for one in sources):
        header = list({key: None for row in sources for key in row})
        return [File("rows", Frame(header, [[row.get(key) for key in header] for row in sources]))]
    files = []
    for number, one in enumerate(sources, 1):
        name, content = as_source(one)
        if isinstance(content, Path):
            files += find_files([content])
        else:
            files.append(File(name or f"source {number}", content))
    return files


def _is_one_source(source: Any) -> bool:
    if isinstance(source, str | bytes | Mapping) or not isinstance(source, Iterable):
        return True
    return _is_table(source) or hasattr(source, "read")


def _is_table(value: Any) -> bool:
    # A Series has an attribute for each of its labels, so the class is asked.
    return hasattr(type(value), "columns")


def _as_json(value: Any) -> Any:
    """A recogniser's result often holds numpy's numbers, and sometimes a date."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _as_path(source: str | os.PathLike[str]) -> Path:
    # Path.exists would raise for a long text, and repeat it.
    if isinstance(source, str) and not os.path.exists(source):  # noqa: PTH110
        raise NoSuchFileError(
            "invalid_transcript",
            "No file has that path. To score a transcript's own text, pass io.StringIO(text). "
            'For a report on separate texts, pass rows such as [{"text": text}].',
        )
    return Path(source)


def holds_sequences(glove: Any) -> bool:
    """Whether it is many GloVe sequences, and not the rows of one."""
    if isinstance(glove, np.ndarray):
        return glove.ndim == 3
    if not isinstance(glove, list | tuple):
        return False
    # Empty sequences say nothing about the depth, so look at the first that has content.
    rows = (item for item in glove if isinstance(item, list | tuple | np.ndarray))
    first = next((item for item in rows if len(item)), None)
    return bool(glove) and (first is None or isinstance(first[0], list | tuple | np.ndarray))
