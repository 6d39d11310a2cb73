"""What a peer's worker calls: each of these loads a function from a batch of inputs to scores."""

import os
import re
from functools import cache
from pathlib import Path

import numpy as np

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"


def open_graph(path):
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # It has one core.
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


@cache
def plain(folder):
    """The least that would do: one regex for words, and none of mctn's repairs or checks."""
    graph = open_graph(Path(folder, GRAPH))
    words = Path(folder, "words.txt").read_text("utf-8").split()
    numbers = {word: number for number, word in enumerate(words, 1)}
    find_words = re.compile(r"[a-z0-9']+").findall

    def score(texts):
        rows = [[numbers.get(word, 0) for word in find_words(t.lower())] or [0] for t in texts]
        lengths = [len(row) for row in rows]
        longest = max(lengths)
        ids = np.array([row + [0] * (longest - len(row)) for row in rows])
        return graph.run(None, {"ids": ids, "lengths": np.array(lengths)})[0].tolist()

    return score


@cache
def library(name_or_dir):
    import mctn

    model = mctn.load(name_or_dir, "cpu")

    def score(inputs):
        predict = model.predict if isinstance(inputs[0], str) else model.predict_glove
        return [prediction.score for prediction in predict(inputs)]

    return score


@cache
def distilbert(folder):
    from tokenizers import Tokenizer

    graph = open_graph(Path(folder, GRAPH))
    tokenizer = Tokenizer.from_file(str(Path(folder, TOKENIZER)))
    tokenizer.enable_padding()

    def score(texts):
        rows = tokenizer.encode_batch(texts) if len(texts) > 1 else [tokenizer.encode(texts[0])]
        ids, mask = [row.ids for row in rows], [row.attention_mask for row in rows]
        (logits,) = graph.run(None, {"ids": np.array(ids), "mask": np.array(mask)})
        return np.tanh((logits[:, 1] - logits[:, 0]) / 2).tolist()

    return score


def pipeline(_):
    import transformers

    classify = transformers.pipeline("sentiment-analysis", DISTILBERT, device="cpu")
    signs = {"POSITIVE": 1, "NEGATIVE": -1}
    return lambda texts: [signs[a["label"]] * (2 * a["score"] - 1) for a in classify(texts)]


SCORERS = {scorer.__name__: scorer for scorer in (plain, library, distilbert, pipeline)}
