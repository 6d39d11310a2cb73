"""The commands for the papers and their corpora."""

import argparse
import os
from pathlib import Path
from typing import Any

from mctn.cli.training import add_command
from mctn.errors import MctnError


def add_commands(commands: Any) -> None:
    summary = "rerun a paper's tables and figures, or one of its recipes"
    reproduce = add_command(commands, "reproduce", _reproduce, summary)
    reproduce.add_argument(
        "paper",
        metavar="PAPER",
        help="mctn or transmodality, either with -search, or a paper recipe's name or TOML file",
    )
    reproduce.add_argument(
        "--data", type=Path, required=True, help="the corpora, or for a recipe its own file"
    )
    reproduce.add_argument(
        "--out",
        type=Path,
        default=Path("runs/papers"),
        help="for the report and the finished models (default: %(default)s)",
    )
    reproduce.add_argument("--seeds", type=int, help="how many (default: 5, or 1 with --quick)")
    reproduce.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change every recipe"
    )
    reproduce.add_argument("--quick", action="store_true", help="only check that it all runs")
    reproduce.add_argument(
        "--diagnose",
        action="store_true",
        help="add to every table what choosing the epoch and seed on the test split would score",
    )

    download = add_command(commands, "download", _download, "fetch the public corpora and GloVe")
    download.add_argument("corpora", nargs="*", metavar="CORPUS", help="only these (default: all)")
    download.add_argument("--data", type=Path, required=True, help="the folder to fill")
    download.add_argument(
        "--sources", type=Path, metavar="CSV", help="a mirror's list: path, url and sha256"
    )


def _reproduce(options: argparse.Namespace) -> None:
    seeds = (1 if options.quick else 5) if options.seeds is None else options.seeds
    if seeds < 1:
        raise MctnError("invalid_option", "--seeds must be at least 1.")
    # Networks this small gain nothing from threads, and results then hold on any number of cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from mctn_training.papers.report import reproduce

    report = reproduce(
        options.paper,
        options.data,
        options.out,
        seeds,
        options.set,
        options.quick,
        options.diagnose,
    )
    print(f"{report.read_text(encoding='utf-8')}\nWrote {report}")


def _download(options: argparse.Namespace) -> None:
    from mctn_training.download import SOURCES, download

    download(options.data, options.corpora, options.sources or SOURCES)
