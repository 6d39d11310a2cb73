"""`mctn train`, `export` and `evaluate`. They import the training package only when run."""

import argparse
import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mctn.errors import MctnError


def add_commands(commands: Any) -> None:
    train = add_command(commands, "train", _train, "train a model from a recipe, or resume its run")
    train.add_argument("recipe", metavar="RECIPE", help="a TOML file, or a packaged recipe's name")
    train.add_argument("--data", type=Path, required=True, help="the corpora, or a labelled table")
    train.add_argument("--out", type=Path, required=True, metavar="RUN")
    train.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change the recipe"
    )
    train.add_argument(
        "--teacher",
        action="append",
        default=[],
        type=Path,
        metavar="BUNDLE",
        help="where to find a teacher that the recipe names",
    )

    export = add_command(
        commands, "export", _export, "write a bundle from a run or a shipped model"
    )
    export.add_argument("source", metavar="RUN", help="a finished run, `large` or `multi`")
    export.add_argument("--out", type=Path, required=True, metavar="BUNDLE")
    export.add_argument(
        "--adapter", action="store_true", help="write only the adapter, to be merged by its user"
    )

    evaluate = add_command(commands, "evaluate", _evaluate, "score a model on a labelled table")
    evaluate.add_argument("model", metavar="NAME_OR_DIR")
    evaluate.add_argument("--file", type=Path, required=True, metavar="LABELLED")
    evaluate.add_argument(
        "--split",
        choices=["train", "valid", "test", "all"],
        help="where the table has a split column (default: test)",
    )
    evaluate.add_argument("--text-column", metavar="NAME")
    evaluate.add_argument("--label-column", metavar="NAME", help="labels, scores or stars")
    evaluate.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    evaluate.add_argument("--json", action="store_true")


def add_command(
    commands: Any, name: str, run: Callable[[argparse.Namespace], None], summary: str
) -> argparse.ArgumentParser:
    """A command that says how to install the `train` extra, if that is missing."""
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=partial(_with_train_extra, run))
    return parser


def _with_train_extra(
    run: Callable[[argparse.Namespace], None], options: argparse.Namespace
) -> None:
    try:
        run(options)
    except ModuleNotFoundError as error:
        raise MctnError(
            "no_train_extra",
            f"This command needs {error.name}. Install mctn with the `train` extra "
            "(pip install '.[cpu,train]' in a clone).",
        ) from None


def _train(options: argparse.Namespace) -> None:
    from mctn_training.recipe import read_recipe
    from mctn_training.train import train

    recipe = read_recipe(options.recipe, options.set)
    scores = train(recipe, options.data, options.out, options.teacher).scores
    after = {name: value for name, value in scores.items() if not name.startswith("start_")}
    rows = [[name, scores.get(f"start_{name}", ""), value] for name, value in after.items()]
    _print_table([["", "before", "after"], *rows] if recipe.start and rows else rows)
    print(f"Trained {recipe.name}. Next: mctn export {options.out} --out BUNDLE")


def _export(options: argparse.Namespace) -> None:
    from mctn_training.export import export, export_adapter

    (export_adapter if options.adapter else export)(options.source, options.out)
    print(f"Wrote {options.out}")


def _evaluate(options: argparse.Namespace) -> None:
    from mctn.engine.cpus import available_cpus
    from mctn.model import load
    from mctn_training.evaluate import evaluate_file

    model = load(options.model, options.device, available_cpus())
    named = {"text": options.text_column, "label": options.label_column}
    columns = {role: name for role, name in named.items() if name}
    found = evaluate_file(model, options.file, options.split, columns)
    if options.json:
        print(json.dumps(found.figures | {"confusion": found.confusion, "worst": found.worst}))
        return
    _print_table([[name, round(value, 4)] for name, value in found.figures.items()])
    print()
    counts = [[f"true {truth}", *said.values()] for truth, said in found.confusion.items()]
    _print_table([["", *(f"said {label}" for label in found.confusion)], *counts])
    if found.worst:
        # Quoted, a text keeps to one line and cannot send the terminal a command.
        errors = [[e["truth"], e["label"], repr(e["text"])] for e in found.worst]
        print()
        _print_table([["true", "said", "the worst errors"], *errors])


def _print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(f"{cell!s:<{w}}" for cell, w in zip(row, widths, strict=True)).rstrip())
