"""GloVe sequences, checked and tidied as the normaliser tidies text."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mctn.errors import InputError
from mctn.text.normaliser import may_repeat, without_repeats
from mctn.text.profiles import PIECE_WORDS

GLOVE_WIDTH = 300
# No GloVe 840B value comes near this, and far larger ones overflow inside a graph.
_LARGEST_VALUE = 1e4

Vectors = NDArray[np.float32]


def check_sequence(sequence: ArrayLike) -> Vectors:
    """One sequence as float32, or an InputError that says what is wrong with it."""
    try:
        array = np.asarray(sequence)
    except ValueError:
        raise InputError("invalid_glove", "The GloVe rows differ in length.") from None
    if array.dtype.kind not in "fiu":
        raise InputError("invalid_glove", "GloVe values must be numbers.")
    if array.shape == (0,):
        return np.zeros((0, GLOVE_WIDTH), np.float32)
    if array.ndim != 2 or array.shape[1] != GLOVE_WIDTH:
        shape = f"(words, {GLOVE_WIDTH}), not {array.shape}"
        raise InputError("invalid_glove", f"A GloVe sequence must have the shape {shape}.")
    if array.size and not -_LARGEST_VALUE <= array.min() <= array.max() <= _LARGEST_VALUE:
        row = np.argmin(((array >= -_LARGEST_VALUE) & (array <= _LARGEST_VALUE)).all(axis=1))
        raise InputError(
            "invalid_glove", f"GloVe row {row} holds NaN, infinity or a value past ±10,000."
        )
    return array.astype(np.float32, copy=False)


def glove_pieces(vectors: Vectors, unspoken: Vectors) -> list[Vectors]:
    """Drop padding, repeats and the `unspoken` unit vectors (punctuation, fillers), then split."""
    norms = np.sqrt(np.vecdot(vectors, vectors))
    (present,) = norms.nonzero()
    if not len(present):
        return []
    start, end = present[0], present[-1] + 1
    vectors, norms = vectors[start:end], norms[start:end]
    # Not `@`, which would wake OpenBLAS's threads: one for each of the host's cores, spinning.
    nearest = np.vecdot(vectors[:, None], unspoken).max(axis=1, initial=0)
    rows = (nearest <= 0.995 * norms).nonzero()[0].tolist() or [0]
    # Its norm and first value tell one word from another.
    fingerprints = list(zip(norms.tolist(), vectors[:, 0].tolist(), strict=True))
    said = [fingerprints[row] for row in rows]
    if may_repeat(said):
        rows = [rows[at] for at in without_repeats(said)]
    # Vectors show no sentence ends, so a long sequence is cut into even runs.
    size = PIECE_WORDS if len(rows) <= PIECE_WORDS else PIECE_WORDS // 2
    return [vectors.take(rows[at : at + size], axis=0) for at in range(0, len(rows), size)]
