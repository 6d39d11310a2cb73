"""A teacher's scores, cached on disk so that scoring resumes and students share it."""

import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import torch
from tqdm import tqdm

from mctn.model import Model

_CHUNK = 64


def teacher_scores(teacher: Model, texts: Sequence[str], cache: Path) -> list[float | None]:
    """None for a text that the teacher refuses."""
    cache.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache / f"{teacher.name}-{teacher.version}.sqlite")) as database:
        database.execute("CREATE TABLE IF NOT EXISTS scores (text TEXT PRIMARY KEY, score REAL)")
        known = dict(database.execute("SELECT text, score FROM scores"))
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        chunks = [missing[at : at + _CHUNK] for at in range(0, len(missing), _CHUNK)]
        bar = tqdm(total=len(missing), desc=teacher.name, disable=not missing, mininterval=1)
        pool = ThreadPoolExecutor(torch.get_num_threads())
        try:
            for scored in pool.map(partial(_score, teacher), chunks):
                with database:
                    database.executemany("REPLACE INTO scores VALUES (?, ?)", scored.items())
                known |= scored
                bar.update(len(scored))
        finally:
            pool.shutdown(cancel_futures=True)
            bar.close()
    return [known[text] for text in texts]


def _score(teacher: Model, texts: list[str]) -> dict[str, float | None]:
    return {text: p.score for text, p in zip(texts, teacher.predict(texts), strict=True)}
