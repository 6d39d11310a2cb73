"""Measure what the translation losses add, and write it into docs/accuracy.md.

    python benchmarks/translation.py --data data

Each model's network trains on a short mix of labelled rows, with and without those losses, from
the same seeds.
"""

import argparse
from pathlib import Path
from statistics import mean, stdev

from pages import table, write_section

from mctn_training.artefact import RUN_MODEL, Artefact
from mctn_training.recipe import TRANSLATION_LOSSES, read_recipe
from mctn_training.train import train

PAGE = Path(__file__).parent.parent / "docs/accuracy.md"
# Seeds, epochs, batch size, and rows an epoch from each text-only corpus, beside all of MOSI's.
PLANS = {"fast": (5, 3, 96, 2000), "base": (3, 1, 32, 500)}
TEXT_ONLY = ("sst", "dynasent", "written")
WITHOUT = [f"optimisation.losses.{name} = 0" for name in TRANSLATION_LOSSES]
FIGURES = {"MOSI": "validation_correlation/mosi", "all four": "validation_correlation/mean"}


def run(name, seed, translating, data, runs):
    _, epochs, batch, rows = PLANS[name]
    others = ", ".join(f"{{name = '{corpus}', rows = {rows}}}" for corpus in TEXT_ONLY)
    changes = [f"seed = {seed}", f"corpus = [{{name = 'mosi'}}, {others}]", "validation_rows = 300"]
    changes += [f"optimisation.epochs = {epochs}", f"optimisation.batch_size = {batch}"]
    changes += ["reason_rows = 0"]
    folder = runs / f"{name}-{seed}-{'with' if translating else 'without'}"
    if not (folder / RUN_MODEL).exists():
        train(read_recipe(name, changes + ([] if translating else WITHOUT)), data, folder)
    return Artefact.open(folder).scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--runs", type=Path, default=Path("runs/translation"))
    options = parser.parse_args()
    body = []
    for name, (seeds, *_) in PLANS.items():
        pairs = [
            [run(name, seed, on, options.data, options.runs) for on in (True, False)]
            for seed in range(seeds)
        ]
        for title, figure in FIGURES.items():
            values = [(on[figure], off[figure], on[figure] - off[figure]) for on, off in pairs]
            cells = [f"{mean(v):z.3f} ± {stdev(v):.3f}" for v in zip(*values, strict=True)]
            body.append([f"{name} ({seeds} seeds)", title, *cells])
    write_section(PAGE, "translation", table(["", "On", "With", "Without", "Difference"], body))


if __name__ == "__main__":
    main()
