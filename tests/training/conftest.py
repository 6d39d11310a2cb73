"""A tiny corpus, tiny word vectors and a tiny transformer, so that real runs take seconds."""

import csv
import json
from itertools import product

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from mctn.bundle import checksum
from mctn_training.export import export
from mctn_training.recipe import read_recipe
from mctn_training.train import train

SUBJECTS = ["film", "food", "room", "call", "song", "book", "show", "trip"]
OPINIONS = {
    "great": 2.5,
    "good": 1.5,
    "lovely": 2,
    "today": 0,
    "here": 0,
    "bad": -1.5,
    "awful": -2.5,
}
FRAMES = ["the {} was {}", "this {} is really {}", "my {} is {}", "i think that {} was very {}"]
WORDS = list(dict.fromkeys([*" ".join(FRAMES).replace("{}", "").split(), *SUBJECTS, *OPINIONS]))

RECIPE = """
name = "tiny"
glove = "glove.txt"
augment = false

[network]
word_width = 16
width = 12
head_width = 8
dropout = 0.05

[optimisation]
epochs = 8
batch_size = 32
learning_rate = 0.02
transformer_learning_rate = 0.005

[[corpus]]
name = "talk.csv"
"""


@pytest.fixture(scope="session")
def tiny_vectors():
    rng = np.random.default_rng(0)
    return {word: rng.normal(0, 0.4, 300).round(3) for word in [*WORDS, ".", "um"]}


@pytest.fixture(scope="session")
def tiny_data(tmp_path_factory, tiny_vectors):
    """Rows with a score or only a class, and with both, one or neither of audio and video."""
    folder = tmp_path_factory.mktemp("data")
    lines = (" ".join([word, *map(str, vector)]) for word, vector in tiny_vectors.items())
    (folder / "glove.txt").write_text("\n".join(lines) + "\n")
    (folder / "tiny.toml").write_text(RECIPE)
    rng = np.random.default_rng(0)
    with (folder / "talk.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "score", "label", "audio", "video"])
        for n, (frame, subject, word) in enumerate(product(FRAMES, SUBJECTS, OPINIONS)):
            score = OPINIONS[word]
            label = ["negative", "neutral", "positive"][int(np.sign(score)) + 1]
            audio, video = (rng.normal(score, 1, (1 + n % 4, w)).tolist() for w in (3, 5))
            writer.writerow(
                [
                    frame.format(subject, word),
                    *(("", label) if n % 3 == 0 else (score, "")),
                    json.dumps(audio) if n % 2 else "",
                    json.dumps(video) if n % 5 else "",
                ]
            )
    return folder


@pytest.fixture(scope="session")
def tiny_recipe(tiny_data):
    return lambda *changes: read_recipe(tiny_data / "tiny.toml", changes)


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory, tiny_data, tiny_recipe):
    run = tmp_path_factory.mktemp("runs") / "tiny"
    train(tiny_recipe(), tiny_data, run)
    return run


@pytest.fixture(scope="session")
def tiny_bundle(tiny_run):
    export(tiny_run, tiny_run.parent / "bundle")
    return tiny_run.parent / "bundle"


@pytest.fixture(scope="session")
def tiny_transformer(tmp_path_factory):
    """Recipe changes that name a random BERT, stored as Hugging Face stores one."""
    folder = tmp_path_factory.mktemp("bert")
    vocabulary = {word: n for n, word in enumerate(["[UNK]", "[CLS]", "[SEP]", *WORDS])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    tables = {"word": len(vocabulary), "position": 512, "token_type": 2}
    weights = {f"embeddings.{n}_embeddings.weight": torch.randn(r, 32) for n, r in tables.items()}
    weights["embeddings.word_embeddings.weight"] *= 4
    modules = {"embeddings.LayerNorm": torch.nn.LayerNorm(32)}
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            modules[f"{layer}.attention.{name}"] = torch.nn.Linear(32, 32)
        modules[f"{layer}.intermediate.dense"] = torch.nn.Linear(32, 64)
        modules[f"{layer}.output.dense"] = torch.nn.Linear(64, 32)
        for name in ("attention.output", "output"):
            modules[f"{layer}.{name}.LayerNorm"] = torch.nn.LayerNorm(32)
    for name, module in modules.items():
        weights |= module.state_dict(prefix=f"{name}.")
    save_file(weights, folder / "model.safetensors")
    hashes = ", ".join(f"'{path.name}' = '{checksum(path)}'" for path in folder.iterdir())
    settings = f"repository = '{folder}', heads = 2, layers = 2, sha256 = {{{hashes}}}"
    return f"network.transformer = {{{settings}}}"
