"""Write the tables of docs/accuracy.md: our models beside VADER and DistilBERT-SST2.

    python benchmarks/accuracy.py --data data fast base bundles/large bundles/multi

Each model's figures are kept in --cache, so a stopped run goes on where it was. A table whose data
is missing is left as it is.
"""

import argparse
import csv
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from chats import chat_figures
from details import faithfulness, plausibility, target_f1
from other_tools import DistilBert, Vader
from pages import table, write_section

import mctn
from mctn_training.corpora import languages, model_labelled, read_corpus
from mctn_training.errors import TrainingError
from mctn_training.evaluate import measure, outputs
from mctn_training.mixture import shuffled
from mctn_training.robustness import identity_changes, label_changes

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/accuracy.md"
MOSI_FIGURES = {
    "acc2_non0": "Acc-2 (non-zero)",
    "acc2_has0": "Acc-2 (with zeros)",
    "f1_non0": "F1 (non-zero)",
    "acc7": "Acc-7",
    "mae": "MAE",
    "correlation": "Correlation",
}
TEST_SETS = {"sst": "SST", "meld": "MELD", "goemotions": "GoEmotions", "cebab": "CEBaB"}
TARGET_SETS = {
    "semeval_rest": "Restaurants",
    "semeval_laptop": "Laptops",
    "oats_hotels": "Hotels",
}
TEST_ROWS = 1000
RESAMPLES = 300


def rows_of(corpora, split, data, most=None):
    """Up to `most` rows of each corpus, always the same ones."""
    found = (shuffled(read_corpus(corpus, data)) for corpus in corpora)
    return [row for rows in found for row in [r for r in rows if r.split == split][:most]]


def figures(model, rows, *, margins=True):
    """Each figure as text, with half the width of its 95% bootstrap interval."""
    scores, probabilities = outputs(model.predict([row.text for row in rows]))
    draws = defaultdict(list)
    for picks in np.random.default_rng(0).integers(
        len(rows), size=(margins * RESAMPLES, len(rows))
    ):
        sample = measure([rows[at] for at in picks], scores[picks], probabilities[picks])
        for name, value in sample.items():
            draws[name].append(value)
    cells = {}
    for name, value in measure(rows, scores, probabilities).items():
        parts = [value, np.ptp(np.percentile(draws[name], [2.5, 97.5])) / 2] if margins else [value]
        plain = name in ("mae", "correlation", "ece")
        cells[name] = " ± ".join(f"{part:.3f}" if plain else f"{100 * part:.1f}" for part in parts)
    if not is_ours(model):  # Their scores are on another scale, and they give no probabilities.
        cells |= {"acc7": "", "mae": "", "ece": ""}
    return cells


def is_ours(model):
    return isinstance(model, mctn.Model)


def real_sentences(model, data):
    found = figures(model, rows_of(model_labelled.GROUPS, "valid", data, TEST_ROWS))
    titles = {"correlation": "Correlation", "acc3": "Accuracy", "ece": "Calibration error"}
    return {title: found[name] for name, title in titles.items()}


def chats(model, data):
    return is_ours(model) and chat_figures(model, data)


def mosi(model, data):
    found = figures(model, rows_of(["mosi"], "test", data))
    return {title: found[name] for name, title in MOSI_FIGURES.items()}


def test_sets(model, data):
    cells = {}
    for corpus, title in TEST_SETS.items():
        found = figures(model, rows_of([corpus], "test", data, TEST_ROWS), margins=False)
        cells[title] = f"{found['acc2_non0']} / {found['macro_f1']}"
    return cells


def phrases(model, _):
    with (ROOT / "tests/phrases.csv").open(encoding="utf-8") as file:
        records = list(csv.DictReader(file))
    predictions = model.predict([record["text"] for record in records])
    missed = [r["kind"] for r, p in zip(records, predictions, strict=True) if p.label != r["label"]]
    kinds = ", ".join(dict.fromkeys(missed)) if is_ours(model) else ""
    return {f"Right, of {len(records)}": len(records) - len(missed), "Kinds with a miss": kinds}


def transcription(model, data):
    texts = [row.text for row in rows_of(model_labelled.GROUPS, "valid", data, 170)]
    return is_ours(model) and _shares(label_changes(model, texts))


def identity(model, _):
    return is_ours(model) and _shares(identity_changes(model))


def targets(model, data):
    if not (is_ours(model) and "targets" in model.details):
        return None
    sets = {title: model_labelled.targets(name, data) for name, title in TARGET_SETS.items()}
    sets["Service talk"] = read_corpus("service-targets", data)
    return {
        title: f"{100 * target_f1(model, [row for row in rows if row.split == 'valid']):.1f}"
        for title, rows in sets.items()
    }


def reasons(model, data):
    if not (is_ours(model) and "reasons" in model.details):
        return None
    texts = [row.text for row in rows_of(model_labelled.GROUPS, "valid", data, 150)]
    tweets = [row for row in rows_of(["tweets"], "valid", data) if row.true_value and row.rationale]
    return {
        "Faithfulness": f"{faithfulness(model, texts):.1f}×",
        "Plausibility": f"{plausibility(model, tweets):.3f}",
    }


def other_languages(model, data):
    if not (is_ours(model) and model.multilingual):
        return None
    found = {
        name.title(): figures(model, rows_of([name], "valid", data), margins=False)["macro_f1"]
        for name in languages.TWEET_LANGUAGES
    }
    return found | {"Mean": f"{np.mean([float(cell) for cell in found.values()]):.1f}"}


def _shares(shares):
    return {name.capitalize(): f"{share:.1%}" for name, share in shares.items()}


# Each gives one model's row of a table, or nothing if the table is not about that model.
TABLES = (chats, real_sentences, mosi, test_sets, phrases, transcription, identity)
TABLES += (targets, reasons, other_languages)


def cached_row(part, model, options):
    path = options.cache / f"{model.name}-{model.version}-{part.__name__}.json"
    if not path.exists():
        path.write_text(json.dumps(part(model, options.data)), "utf-8")
    return json.loads(path.read_text("utf-8"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="NAME_OR_DIR")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, default=Path("runs/accuracy"))
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    models = [Vader(), DistilBert(), *map(mctn.load, options.models)]
    for part in TABLES:
        try:
            rows = {m.name: row for m in models if (row := cached_row(part, m, options))}
        except (TrainingError, FileNotFoundError) as error:
            print(f"Skipped {part.__name__}. {error}")
            continue
        if rows:
            body = [[name, *row.values()] for name, row in rows.items()]
            write_section(PAGE, part.__name__, table(["", *next(iter(rows.values()))], body))


if __name__ == "__main__":
    main()
