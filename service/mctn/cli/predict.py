"""`mctn predict`: texts, transcripts and tables from the command line."""

import argparse
import json
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from mctn.answers import error_answer, list_answer, single_answer
from mctn.bulk import terminal
from mctn.model import load

_COLUMNS = {
    "text": "the text",
    "speaker": "the speaker",
    "start": "the start time",
    "end": "the end time",
    "call": "the call's id",
}


def add_commands(commands: Any) -> None:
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
    add("-o", "--output", type=Path, metavar="PATH", help="a .csv, .tsv, .jsonl, .json or .html")
    add("--by", choices=("segment", "speaker", "file"), help="what each row of the output is")
    add("--json", action="store_true", help="print what POST /predict would answer")
    add("--model", metavar="NAME_OR_DIR", help="a shipped model's name, or a bundle's folder")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto")
    add("--workers", type=int, default=1, metavar="N", help="processes for large inputs (1)")
    for role, meaning in _COLUMNS.items():
        add(f"--{role}-column", metavar="NAME", help=f"the table's column with {meaning}")
    parser.set_defaults(run=partial(_predict, parser))


def _predict(parser: argparse.ArgumentParser, options: argparse.Namespace) -> int:
    if not options.file and (options.texts == ["-"] or not (options.texts or sys.stdin.isatty())):
        options.texts, options.file = [], ["-"]
    if bool(options.texts) == bool(options.file):
        parser.error("give either TEXT or --file")
    if options.workers < 1:
        parser.error("--workers must be 1 or more")
    for text in options.texts:
        if _names_a_file(text):
            parser.error(f"{text!r} is a file: use --file to score what is in it")
    try:
        if options.file or options.output or options.by:
            return _score_files(options)
        return _score_texts(options)
    except BrokenPipeError:
        # A reader such as `head` has all that it wants. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _names_a_file(text: str) -> bool:
    if not os.access(text, os.F_OK):
        return False
    from mctn.readers.formats import kind_of

    return kind_of(text) is not None


def _score_texts(options: argparse.Namespace) -> int:
    model = load(options.model, options.device)
    predictions = model.predict(list(options.texts))
    if len(predictions) == 1 and (error := predictions[0].error):
        if options.json:
            print(json.dumps(error_answer(error)))
        raise error
    if not options.json:
        lines = map(terminal.text_line, options.texts, predictions)
        terminal.show(terminal.TEXT_HEADER + "".join(lines))
    elif len(predictions) == 1:
        print(json.dumps(single_answer(predictions[0], model)))
    else:
        print(json.dumps(list_answer(predictions, model)))
    return 0


def _score_files(options: argparse.Namespace) -> int:
    from mctn.bulk.plan import Request
    from mctn.bulk.run import score_files
    from mctn.bulk.workers import ModelChoice

    given = {role: getattr(options, f"{role}_column") for role in _COLUMNS}
    columns = {role: name for role, name in given.items() if name is not None}
    request = Request(options.output, options.json, options.by, columns)
    choice = ModelChoice(options.model, options.device)
    return score_files(options.file, options.texts, request, choice, options.workers)
