"""Write docs/performance.md: mctn and its peers in turn, on one pinned core.

    python benchmarks/speed.py --data data --large bundles/large

Needs Linux, wrk and two quiet cores. Each row's figures are kept in --out, so `--only` reruns one.
"""

import argparse
import json
import os
import platform
import re
import shutil
import signal
import sys
import tempfile
import time
import traceback
from contextlib import ExitStack
from dataclasses import asdict
from datetime import date
from importlib.metadata import version
from pathlib import Path
from statistics import mean

from performance.bench import Bench
from performance.feature_rows import details, live, report, tables
from performance.figures import Figure
from performance.footprint_rows import memory, startup, training
from performance.page import write_page
from performance.serving_rows import base, glove, large, latency, throughput
from performance.volume_rows import files, growth, lists

ROOT = Path(__file__).parent.parent
# In the order of the page.
_ROWS = (
    *(throughput, latency, base, glove, lists, files, growth),
    *(details, live, tables, report, startup, memory, large, training),
)
ROWS = {row.__name__: row for row in _ROWS}
PACKAGES = ("onnxruntime", "mosec", "litserve", "fastapi", "transformers", "torch")


def measure(bench, name):
    """Keep the row's figures. One that fails loses its old ones, and does not stop the rest."""
    result, started = bench.options.out / f"{name}.json", time.monotonic()
    print(f"{name}…", file=sys.stderr)
    result.unlink(missing_ok=True)
    try:
        figures = [asdict(figure) for figure in ROWS[name](bench)]
        result.write_text(json.dumps({"figures": figures, "conditions": conditions(bench)}))
    except Exception:
        traceback.print_exc()
    print(f"  {time.monotonic() - started:.0f} s", file=sys.stderr)
    return result.exists()


def conditions(bench):
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    models = [bench.model(name) for name in (bench.options.fast, bench.options.base)]
    inputs = (bench.sentences, bench.conversation)
    mixed, spoken = (mean(len(sentence.split()) for sentence in some) for some in inputs)
    return (
        f"Measured on {date.today()}, on {cpu[1] if cpu else platform.machine()} "
        f"({os.cpu_count()} logical cores), with Python {platform.python_version()}, "
        f"{', '.join(f'{package} {version(package)}' for package in PACKAGES)}, and the models "
        f"{' and '.join(f'`{model.name}` {model.version}' for model in models)}. "
        f"The mix has {len(bench.sentences):,} sentences of {mixed:.1f} words on average, and the "
        f"conversation {len(bench.conversation):,} of {spoken:.1f}. "
        f"Each figure is the median of {bench.options.repeats} runs, ± half their range."
    )


def publish(options):
    paths = {name: options.out / f"{name}.json" for name in ROWS}
    results = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    figures = [Figure(**figure) for result in results.values() for figure in result["figures"]]
    notes = list(dict.fromkeys(result["conditions"] for result in results.values()))
    if absent := [name for name in ROWS if name not in results]:
        notes.append(f"Not measured: {', '.join(absent)}.")
    write_page(options.page, figures, notes)


def read_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the corpora and GloVe, as in docs/data.md")
    add("--only", nargs="*", choices=ROWS, metavar="ROW", help=f"of: {', '.join(ROWS)}")
    add("--fast", default="fast", metavar="BUNDLE")
    add("--base", default="base", metavar="BUNDLE")
    add("--large", metavar="BUNDLE", help="left out unless given")
    add("--seconds", type=int, default=2, help="of each run under load (%(default)s)")
    add("--repeats", type=int, default=3, help="of each run (%(default)s)")
    add("--rows", type=int, default=1_000_000, help="in the CSV; it sizes the other files too")
    add("--out", type=Path, default=ROOT / "runs/speed", help="for figures and the peers' graphs")
    add("--page", type=Path, default=ROOT / "docs/performance.md")
    options = parser.parse_args()
    if not shutil.which("wrk") or len(os.sched_getaffinity(0)) < 2:
        parser.error("this needs wrk and two cores")
    if options.only is None:
        options.only = [name for name in ROWS if name != "large" or options.large]
    if "large" in options.only and not options.large:
        parser.error("the row `large` needs --large")
    return options


def main():
    options = read_options()
    options.out.mkdir(parents=True, exist_ok=True)
    # The servers are in sessions of their own, and must be stopped however this ends.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit(1))
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        bench = Bench(options, Path(scratch), running)
        failed = [name for name in options.only if not measure(bench, name)]
    publish(options)
    return f"Failed: {' '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
