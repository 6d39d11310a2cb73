"""`mctn predict`: texts, transcripts and tables from the command line."""

import argparse
import gc
import json
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from mctn.bulk import terminal
from mctn.engine.graph import DETAILS
from mctn.model import load
from mctn.pipeline import list_answer, score_texts, single_answer

# The same roles as `mctn.readers.ROLES`, which is too slow to import for a single text.
_COLUMNS = {
    "text": "the text",
    "speaker": "the speaker",
    "role": "the speaker's role",
    "start": "the start time",
    "end": "the end time",
    "call": "the call's id",
}


def add_commands(commands: Any) -> None:
    """Add `predict` to the commands of `mctn`."""
    summary = "score texts, transcripts and tables"
    parser = commands.add_parser("predict", help=summary, description=f"{summary.capitalize()}.")
    add = parser.add_argument
    add("texts", nargs="*", metavar="TEXT", help="a text to score")
    add(
        *("-f", "--file"),
        action="extend",
        nargs="+",
        default=[],
        metavar="PATH",
        help="a transcript, a table, a folder of them, or - for standard input",
    )
    outputs = "a .csv, .tsv, .xlsx, .parquet, .jsonl or .json, or .html for the report"
    add("-o", "--output", type=Path, metavar="PATH", help=outputs)
    add("--by", choices=("segment", "speaker", "file"), help="what each row of the output is")
    groups = "a row for each value of a column, for each COLUMN:day, :week or :month, or each topic"
    add("--group-by", metavar="COLUMN", help=groups)
    add("--customer", metavar="NAME", help="the speaker who is the customer")
    add("--include", type=_details, action="extend", default=[], help="targets, reasons or both")
    add("--json", action="store_true", help="print what POST /predict would answer")
    add("--model", metavar="NAME_OR_DIR", help="a shipped model's name, or a bundle's folder")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto")
    add("--workers", type=int, default=1, metavar="N", help="processes for large inputs (1)")
    for role, meaning in _COLUMNS.items():
        add(f"--{role}-column", metavar="NAME", help=f"the table's column with {meaning}")
    parser.set_defaults(run=partial(_predict, parser))


def _details(listed: str) -> list[str]:
    details = listed.replace(",", " ").split()
    if not set(details) <= set(DETAILS):
        raise argparse.ArgumentTypeError("give targets, reasons or targets,reasons")
    return details


def _predict(parser: argparse.ArgumentParser, options: argparse.Namespace) -> int:
    if not options.file and _reads_standard_input(options.texts):
        options.texts, options.file = [], ["-"]
    if mistake := _mistake_in(options):
        parser.error(mistake)
    try:
        if any([options.file, options.output, options.by, options.group_by]):
            return _score_files(options)
        return _score_texts(options)
    except BrokenPipeError:
        # A reader such as `head` has all that it wants. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _reads_standard_input(texts: list[str]) -> bool:
    return texts == ["-"] or not (texts or sys.stdin.isatty())


def _mistake_in(options: argparse.Namespace) -> str | None:
    if bool(options.texts) == bool(options.file):
        return "give either TEXT or --file"
    if options.workers < 1:
        return "--workers must be 1 or more"
    if options.group_by and options.by in ("segment", "speaker"):
        return "--group-by groups whole calls or rows, so it cannot go with that --by"
    if any(map(_names_a_file, options.texts)):
        return "a TEXT is the name of a file: use --file to score what is in it"
    return None


def _names_a_file(text: str) -> bool:
    if not os.access(text, os.F_OK):
        return False
    from mctn.readers import kind_of

    return kind_of(text) is not None


def _score_texts(options: argparse.Namespace) -> int:
    model = load(options.model, options.device)
    gc.freeze()  # Otherwise the collector walks all the libraries and the lexicon at exit.
    predictions = score_texts(options.texts, model, options.include)
    alone = predictions[0] if len(predictions) == 1 else None
    if alone and alone.error:
        if options.json:
            print(json.dumps({"error": alone.as_dict()["error"]}))
        raise alone.error
    if options.json:
        answer = single_answer(alone, model) if alone else list_answer(predictions, model)
        print(json.dumps(answer.as_dict()))
    else:
        line = partial(terminal.text_line, colour=terminal.shows_colour())
        terminal.show(terminal.TEXT_HEADER + "".join(map(line, options.texts, predictions)))
    return 0


def _score_files(options: argparse.Namespace) -> int:
    from mctn.bulk.request import Request
    from mctn.bulk.run import score_files
    from mctn.bulk.workers import ModelChoice

    given = {role: getattr(options, f"{role}_column") for role in _COLUMNS}
    request = Request(
        output=options.output,
        json=options.json,
        by=options.by,
        group_by=options.group_by or None,
        customer=options.customer,
        include=tuple(sorted(set(options.include))),
        columns={role: name for role, name in given.items() if name is not None},
    )
    choice = ModelChoice(options.model, options.device, options.workers)
    return score_files(options.file, options.texts, request, choice)
