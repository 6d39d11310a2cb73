"""Text as vectors: GloVe for each word, or a frozen transformer for the whole utterance."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from mctn.text.normaliser import Normaliser
from mctn.text.profiles import MAX_TOKENS, WordsInSubwords
from mctn.text.tokenizer import UNKNOWN, WordTokenizer
from mctn_training.batches import by_length
from mctn_training.files import replacing
from mctn_training.loop import training_device
from mctn_training.networks.recurrent import attend
from mctn_training.networks.sequences import Sequences
from mctn_training.networks.sources import under
from mctn_training.networks.transformer import Transformer
from mctn_training.pretrained import fetch, pretrained_weights
from mctn_training.recipe import TransformerSettings
from mctn_training.rows import Features
from mctn_training.vectors import read_glove

_read_glove = cache(read_glove)


def word_vectors(texts: Sequence[str], pattern: Path) -> list[Features]:
    """Exactly one step per word, to stay aligned: "isn't" is the mean of "is" and "n't"."""
    glove = _read_glove(pattern)
    normaliser = Normaliser(glove.words)
    tokenizer = WordTokenizer(normaliser.ranks)
    table = np.pad(glove.vectors, ((1, 0), (0, 0)))

    @cache
    def vector(word: str) -> Features:
        ids = tokenizer.encode(normaliser.words(word))
        return np.asarray(table[ids or [UNKNOWN]].mean(axis=0))

    return [np.stack([vector(word) for word in text.split() or [""]]) for text in texts]


def utterance_vectors(
    texts: Sequence[str], settings: TransformerSettings, folder: Path
) -> list[Features]:
    """One step per text: the mean of its tokens' states. They are kept in `folder`."""
    key = hashlib.sha256(json.dumps([settings.model_dump(), texts]).encode()).hexdigest()
    path = folder / f"{key[:16]}.npy"
    if not path.exists():
        vectors = _encode(texts, settings)
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.save(file, vectors)
    return list(np.load(path)[:, None])


@torch.no_grad()
def _encode(texts: Sequence[str], settings: TransformerSettings) -> Features:
    device = training_device()
    profile = WordsInSubwords([], fetch(settings, "tokenizer.json").read_text(encoding="utf-8"))
    weights = under("source.transformer.", pretrained_weights(settings))
    network = Transformer(weights, settings).to(device).eval()
    room = MAX_TOKENS - len(profile.opening) - len(profile.closing)
    ids = [[*profile.opening, *profile.ids(t, t.split())[:room], *profile.closing] for t in texts]
    vectors = np.zeros((len(texts), network.width), np.float32)
    for rows in tqdm(by_length(ids, 64), "Encoding text", leave=False):
        batch = Sequences.pad([torch.tensor(ids[row]) for row in rows], device)
        states = network(batch)[-1]
        vectors[rows] = attend(torch.zeros_like(states[..., 0]), batch.holding(states)).cpu()
    return vectors
