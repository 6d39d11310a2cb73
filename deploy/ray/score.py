"""Score a column of Parquet files on a Ray cluster: python score.py INPUT OUTPUT.

Each row keeps its columns and gains score, label, p_negative, p_neutral, p_positive, error and
model_version, with mctn_ before a name that is taken. A row with nothing to judge has nulls and an
error code. Rows come out in any order, so keep an id. A job that fails leaves part of its output,
which you must delete before you run it again.

A cluster needs at least two CPUs, and with --device cuda each scorer takes a GPU. The job's private
cluster stays on loopback and sends no usage statistics. It runs with an empty home folder, so it
does not see ~/.aws or the like.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

import mctn
from mctn.bundle import Bundle
from mctn.engine.cpus import available_cpus
from mctn.engine.runtime import Device
from mctn.model import default_model
from mctn.schema import LABELS

BATCH_ROWS = 2048


class Scorer:
    """One for each CPU or GPU at work, so that the model is loaded once for many batches."""

    def __init__(self, model: str, device: Device, column: str) -> None:
        self._model = mctn.load(model, device)
        self._column = column

    def __call__(self, rows: pa.Table) -> pa.Table:
        """The rows, each with its result added."""
        results = self._model.predict([text or "" for text in rows[self._column].to_pylist()])
        added = {
            "score": pa.array([each.score for each in results], pa.float64()),
            "label": pa.array([each.label for each in results], pa.string()),
        }
        for label in LABELS:
            shares = [each.probabilities and each.probabilities[label] for each in results]
            added[f"p_{label}"] = pa.array(shares, pa.float64())
        added["error"] = pa.array([each.error and each.error.code for each in results], pa.string())
        added["model_version"] = pa.repeat(self._model.version, len(rows))
        for name, values in added.items():
            while name in rows.column_names:  # Reviews often have a score of their own.
                name = f"mctn_{name}"
            rows = rows.append_column(name, values)
        return rows


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Join the cluster at `address`, or start a private one that reaches nothing outside."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    with TemporaryDirectory() as home:
        if not address:
            # Despite its name, this is what keeps Ray on loopback on any system.
            os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
            # Without this file Ray asks cloud metadata services where it is, even with no stats.
            Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
            os.environ["HOME"] = home
        import ray  # It reads those variables as it is imported.

        # A scorer holds its CPU, so reading and writing need another.
        private = {"num_cpus": max(2, available_cpus()), "include_dashboard": False}
        with ray.init(address) if address else ray.init("local", **private):
            yield


def score(options: argparse.Namespace) -> None:
    """Run the job on the cluster that has been joined."""
    import ray.data

    # Ray would wait for one for ever, which suits only a cluster that can grow.
    if options.device == "cuda" and not options.address and "GPU" not in ray.cluster_resources():
        sys.exit("CUDA is not available: Ray found no GPU on this machine.")
    rows = ray.data.read_parquet(options.input)
    schema = rows.schema()
    if options.column not in (names := schema.names if schema else []):
        sys.exit(f"There is no column {options.column}. Give --column one of: {', '.join(names)}.")
    kind = schema.base_schema.field(options.column).type
    if "string" not in str(kind) or pa.types.is_nested(kind):
        sys.exit(f"The column {options.column} holds {kind}, not text.")
    rows.map_batches(
        Scorer,
        fn_constructor_args=(options.model, options.device, options.column),
        batch_format="pyarrow",
        batch_size=BATCH_ROWS,
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=options.workers),
        num_cpus=1,
        num_gpus=int(options.device == "cuda"),
    ).write_parquet(options.output, mode=ray.data.SaveMode.ERROR)  # The default would append.


def main() -> None:
    """Read the options, and turn a failure into a message."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("input", help="a Parquet file or folder that every node can read, or a URI such as s3://…")
    add("output", help="a new folder that every node can write, or a URI")
    add("--column", default="text", help="the column to score (default: text)")
    add("--model", default=default_model(), help="a name, or a bundle's path on every node")
    add("--device", choices=("cpu", "cuda"), default="cpu")
    add("--workers", type=int, help="most scorers at once (default: as many as fit)")
    add("--address", default=os.getenv("RAY_ADDRESS"), help="the cluster (default: a private one)")
    options = parser.parse_args()
    try:
        Bundle.open(options.model)
        with cluster(options.address):
            score(options)
    except FileNotFoundError as error:
        sys.exit(f"Not found: {error}")
    except (mctn.MctnError, OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
