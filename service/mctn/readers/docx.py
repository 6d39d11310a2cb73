"""The lines of a Word document.

python-docx builds the whole tree in memory, and leaves out tracked insertions and content
controls, so the text is taken straight from the XML as it streams past.
"""

import re
import zipfile
import zlib
from typing import IO
from xml.parsers import expat

from mctn.errors import InputError

MAX_XML_BYTES = 40 * 2**20
MAX_CHARACTERS = 5_000_000

_BODY = re.compile(r"word/document\d*\.xml")
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# This ends a line of plain text, but not a table's row.
_BREAK_IN_CELL = "\u2028"
# A copy of a drawing's text for old readers, and text that was moved elsewhere.
_COPIES = frozenset(["Fallback", "moveFrom"])


def docx_text(file: IO[bytes]) -> str:
    try:
        with zipfile.ZipFile(file) as archive:
            body = next(filter(_BODY.fullmatch, archive.namelist()), None)
            if body is None:
                raise InputError(
                    "not_a_transcript",
                    "The file is an archive or a workbook. Unpack it, or save it as CSV.",
                )
            # zipfile stops at the size that the archive declares, so it cannot lie.
            if archive.getinfo(body).file_size > MAX_XML_BYTES:
                raise _too_large()
            with archive.open(body) as xml:
                text = _Text().read(xml)
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, RuntimeError, OSError):
        raise _damaged() from None
    except (ValueError, LookupError) as error:
        raise (error if isinstance(error, InputError) else _damaged()) from None
    if len(text) > MAX_CHARACTERS:
        raise _too_large()
    return text


class _Text:
    """Paragraphs become lines, and so do a table's rows, with tabs between the cells."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._open = [""]
        self._copies = 0
        self._cells = 0

    def read(self, xml: IO[bytes]) -> str:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = self._doctype
        parser.ParseFile(xml)
        return "".join(self._parts)

    def _start(self, name: str, _: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag in _MARKS and self._open[-1] == "r" and not self._copies:
            self._add(_MARKS[tag])
        self._cells += tag == "tc"
        self._copies += tag in _COPIES
        self._open.append(tag)

    def _end(self, _: str) -> None:
        tag = self._open.pop()
        self._copies -= tag in _COPIES
        self._cells -= tag == "tc"
        if tag == "p":
            self._add("\n")
        elif tag in ("tc", "tr") and self._parts and self._parts[-1] in (_BREAK_IN_CELL, "\t"):
            self._parts.pop()
            self._add("\t" if tag == "tc" else "\n")

    def _add(self, mark: str) -> None:
        self._parts.append(_BREAK_IN_CELL if mark == "\n" and self._cells else mark)

    def _characters(self, text: str) -> None:
        if self._open[-1] == "t" and not self._copies:
            self._parts.append(text)

    def _doctype(self, *_: object) -> None:
        raise _damaged()  # Word never writes one, and its entities could expand without end.


def _damaged() -> InputError:
    return InputError("broken_file", "The .docx file is damaged or has a password.")


def _too_large() -> InputError:
    return InputError(
        "too_large",
        f"The .docx file expands to more than {MAX_XML_BYTES // 2**20} MiB "
        f"or {MAX_CHARACTERS:,} characters. Split it, or save it as plain text.",
    )
