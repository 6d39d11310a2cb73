"""Outputs that need every call or row first: a row for each call, groups, and the report page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import msgspec

from mctn.bulk import terminal
from mctn.bulk.calls import NUMBER_COLUMNS
from mctn.bulk.cells import VERDICT_COLUMNS, flat_cells, json_text
from mctn.bulk.request import Request
from mctn.bulk.sheets import Sheet, write_sheet
from mctn.report.assembly import assemble, field_keys, full_row, group_table, ranking
from mctn.report.entries import Entry, Result, entry_of
from mctn.report.items import Item

_CALL_COLUMNS = (
    *("source", "call", *VERDICT_COLUMNS, "lowest_speaker", "lowest_score"),
    *("segments", "format", "skipped", "error", "rank", "customer_score", "customer_label"),
    *("closing", "ended", "quote", "coverage", "ranked_by", "customer_speaker", "agent_speaker"),
)
_LONGEST_QUOTE = 80


@dataclass
class Ranked:
    """The parts hold a line of JSON for each entry, and `convert` makes the output of them all."""

    request: Request
    model: str
    model_version: str
    head: str = ""

    def part(self, item: Item, result: Result) -> str:
        """The entry's line."""
        return msgspec.json.encode(entry_of(item, result, self.request.has_topics)).decode() + "\n"

    def convert(self, parts: IO[bytes], file: IO[bytes]) -> None:
        """Write the output."""
        entries: Iterator[Entry] = map(msgspec.json.Decoder(Entry).decode, parts)
        style, group_by = self.request.style, self.request.group_by
        if style == "html":
            from mctn.page import render_report

            report = assemble(list(entries), group_by, self.model, self.model_version)
            file.write(render_report(report).encode())
        elif group_by:
            _write_groups(*group_table(entries, group_by), style, file)
        else:
            _write_calls([entry for entry in entries if entry.kind != "skipped"], style, file)


def _write_groups(
    header: Sequence[str], rows: list[dict[str, Any]], style: str, file: IO[bytes]
) -> None:
    if style == "readable":
        short = [{name: _shorten(cell) for name, cell in row.items()} for row in rows]
        file.write(terminal.table(short).encode())
    elif style in ("json", "jsonl"):
        _write_json_lines(rows, file)
    else:
        write_sheet(Sheet(header, lambda: [list(row.values()) for row in rows]), style, file)


def _write_calls(calls: Sequence[Entry], style: str, file: IO[bytes]) -> None:
    """A file has the calls in the order of the input, and the terminal has them ranked."""
    ranks = ranking(calls)
    keys = field_keys(calls)
    fields = dict.fromkeys(keys.values())

    def flat_rows() -> Iterator[list[Any]]:
        for at, call in enumerate(calls):
            ours = flat_cells(call.row | {"rank": ranks.get(at)}, _CALL_COLUMNS)
            theirs = {keys[name]: cell for name, cell in call.typed_fields().items()}
            yield [*ours, *map(theirs.get, fields)]

    if style == "readable":
        file.write(terminal.table([_readable_row(calls[at]) for at in ranks]).encode())
    elif style in ("json", "jsonl"):
        _write_json_lines((full_row(c, ranks.get(at), keys) for at, c in enumerate(calls)), file)
    else:
        write_sheet(Sheet([*_CALL_COLUMNS, *fields], flat_rows, NUMBER_COLUMNS), style, file)


def _readable_row(call: Entry) -> dict[str, Any]:
    row = call.row
    return {
        "score": call.score,
        "label": call.label,
        "ended": row["ended"],
        "speaker": row["customer_speaker"],
        "call": ", ".join(filter(None, [row["source"], row["call"]])),
        "quote": _shorten(row["quote"]),
    }


def _shorten(cell: Any) -> Any:
    too_long = isinstance(cell, str) and len(cell) > _LONGEST_QUOTE
    return cell[: _LONGEST_QUOTE - 1] + "…" if too_long else cell


def _write_json_lines(rows: Iterable[dict[str, Any]], file: IO[bytes]) -> None:
    file.writelines(json_text(row).encode() + b"\n" for row in rows)
