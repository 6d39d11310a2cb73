"""Write docs/accuracy.md: the three models beside VADER and DistilBERT-SST2.

    python benchmarks/accuracy.py --data data --large bundles/large

Each model's scores are cached in --cache, so a stopped run goes on where it was.
"""

import argparse
import csv
from collections import defaultdict
from functools import cached_property
from pathlib import Path

import numpy as np
from pages import table, write_section

import mctn
from mctn.schema import LABELS, Prediction
from mctn_training.corpora import PUBLIC, read_corpus
from mctn_training.evaluate import measure, outputs
from mctn_training.mixture import shuffled
from mctn_training.recipe import read_recipe
from mctn_training.robustness import identity_changes, label_changes
from mctn_training.teacher import teacher_scores

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/accuracy.md"
TEST_SETS = {"mosi": "MOSI", "sst": "SST", "meld": "MELD", "goemotions": "GoEmotions"}
TEST_SETS["cebab"] = "CEBaB"
MOSI_FIGURES = {
    "acc2_non0": "Acc-2 (non-zero)",
    "acc2_has0": "Acc-2 (with zeros)",
    "f1_non0": "F1 (non-zero)",
    "acc7": "Acc-7",
    "mae": "MAE",
    "correlation": "Correlation",
}
RESAMPLES = 500
HELD_OUT_PER_CORPUS = 150
ROBUSTNESS_PER_CORPUS = 50


class Vader:
    name, version = "VADER", "3.3.2"

    def predict(self, texts):
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        polarity = SentimentIntensityAnalyzer().polarity_scores
        return [Prediction(polarity(text)["compound"], None, None) for text in texts]

    def classes(self, scores):
        return 1 + (scores >= 0.05) - (scores <= -0.05)  # The thresholds that its makers give.


class DistilBert:
    name, version = "DistilBERT-SST2", "float"

    @cached_property
    def _pipeline(self):
        from transformers import pipeline

        name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
        return pipeline("sentiment-analysis", name, truncation=True)

    def predict(self, texts):
        signs = {"POSITIVE": 1, "NEGATIVE": -1}
        answers = self._pipeline(texts, batch_size=16)
        return [Prediction(signs[a["label"]] * (2 * a["score"] - 1), None, None) for a in answers]

    def classes(self, scores):
        return 2 * (scores > 0)


class Report:
    def __init__(self, data, large, cache):
        self.data, self.cache = data, cache
        self.ours = [mctn.load("fast"), mctn.load("base"), mctn.load(large)]
        self.models = [Vader(), DistilBert(), *self.ours]

    def outputs(self, model, texts):
        ordered = sorted(texts, key=len)  # Like lengths share a batch.
        known = dict(zip(ordered, teacher_scores(model, ordered, self.cache), strict=True))
        scores = [known[text] for text in texts]
        if model in self.ours:
            return outputs(model, scores)
        return np.array(scores), np.eye(3)[model.classes(np.array(scores))]

    def figures(self, model, rows):
        """Each figure with half the width of its 95% bootstrap interval."""
        scores, probabilities = self.outputs(model, [row.text for row in rows])
        draws = defaultdict(list)
        for picks in np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows))):
            sample = measure([rows[at] for at in picks], scores[picks], probabilities[picks])
            for name, value in sample.items():
                draws[name].append(value)
        cells = {}
        for name, value in measure(rows, scores, probabilities).items():
            margin = np.ptp(np.percentile(draws[name], [2.5, 97.5])) / 2
            plain = name in ("mae", "correlation", "ece")
            cells[name] = (
                f"{value:.3f} ± {margin:.3f}"
                if plain
                else f"{100 * value:.1f} ± {100 * margin:.1f}"
            )
        if model not in self.ours:  # Their scores are on another scale.
            cells |= {"acc7": "", "mae": ""}
        return cells

    def rows(self, corpus, split):
        return [row for row in shuffled(read_corpus(corpus, self.data)) if row.split == split]

    def test_sets(self):
        rows = {corpus: self.rows(corpus, "test") for corpus in TEST_SETS}
        found = {m.name: {c: self.figures(m, rows[c]) for c in TEST_SETS} for m in self.models}
        mosi = [[name, *map(sets["mosi"].get, MOSI_FIGURES)] for name, sets in found.items()]
        yield "mosi", table(["", *MOSI_FIGURES.values()], mosi)
        header = ["", *(f"{title} ({len(rows[c]):,})" for c, title in TEST_SETS.items())]
        for figure in ("macro_f1", "acc2_non0"):
            body = [[name, *(sets[c][figure] for c in TEST_SETS)] for name, sets in found.items()]
            yield figure, table(header, body)

    def held_out(self):
        """Validation rows past those that chose and calibrated the models."""
        recipes = [read_recipe(model.name) for model in self.ours]
        used = max(recipe.validation_rows for recipe in recipes) + 10
        corpora = [corpus.name for corpus in recipes[-1].corpus if corpus.validation]
        unseen = {name: self.rows(name, "valid")[used:] for name in corpora}
        rows = [row for part in unseen.values() for row in part[:HELD_OUT_PER_CORPUS]]
        written = unseen["written"][: 4 * HELD_OUT_PER_CORPUS]
        body = [
            [
                model.name,
                self.figures(model, rows)["ece"] if model in self.ours else "",
                self.figures(model, written)["acc3"],
            ]
            for model in self.models
        ]
        header = [f"Calibration error ({len(rows):,})", f"Accuracy, model-written ({len(written)})"]
        yield "held-out", table(["", *header], body)

    def phrases(self):
        with (ROOT / "tests/phrases.csv").open(encoding="utf-8") as file:
            records = list(csv.DictReader(file))
        kinds = np.array([record["kind"] for record in records])
        truth = np.array([LABELS.index(record["label"]) for record in records])
        texts = [record["text"] for record in records]
        right = [self.outputs(model, texts)[1].argmax(axis=1) == truth for model in self.models]
        body = [
            [f"{kind} ({sum(kinds == kind)})", *(str(sum(r[kinds == kind])) for r in right)]
            for kind in dict.fromkeys(kinds)
        ]
        body.append([f"**all ({len(texts)})**", *(f"**{r.mean():.0%}**" for r in right)])
        yield "phrases", table(["", *(model.name for model in self.models)], body)

    def robustness(self):
        samples = (
            self.rows(name, "valid")[:ROBUSTNESS_PER_CORPUS] for name in [*PUBLIC, "written"]
        )
        texts = [row.text for sample in samples for row in sample]
        names = [model.name for model in self.ours]
        for section, shares in (
            ("transcription", [label_changes(model, texts) for model in self.ours]),
            ("identity", [identity_changes(model) for model in self.ours]),
        ):
            body = [[change, *(f"{each[change]:.1%}" for each in shares)] for change in shares[0]]
            yield section, table(["", *names], body)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--large", type=Path, required=True, help="from `mctn export large`")
    parser.add_argument("--cache", type=Path, default=Path("runs/accuracy"))
    options = parser.parse_args()
    report = Report(options.data, options.large, options.cache)
    for part in (report.test_sets, report.held_out, report.phrases, report.robustness):
        for section, content in part():
            write_section(PAGE, section, content)


if __name__ == "__main__":
    main()
