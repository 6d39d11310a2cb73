"""An utterance with its audio and video, as the papers' corpora hold it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mctn_training.rows import Features, Row


@dataclass(slots=True)
class Segment(Row):
    """Readers give a video's segments in time order, and each modality at least one step."""

    video: str = ""


def unpadded(**modalities: ArrayLike) -> dict[str, Features]:
    """Aligned sequences, less the steps at either end where all of them are zero."""
    arrays = {name: np.asarray(steps, np.float32) for name, steps in modalities.items()}
    used = np.flatnonzero(np.hstack(list(arrays.values())).any(axis=1))
    span = slice(used[0], used[-1] + 1) if len(used) else slice(1)
    return {name: steps[span] for name, steps in arrays.items()}
