"""A teacher's judgements, cached on disk so that scoring resumes and students share it."""

import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import torch
from tqdm import tqdm

from mctn.model import Model
from mctn_training.rows import Row

_CHUNK = 64

# A text, its score and its probability of neutral. Both are None if the teacher refuses it.
_Judgement = tuple[str, float | None, float | None]


def teach(teacher: Model, rows: Sequence[Row], cache: Path) -> None:
    """Give each row the teacher's score and its probability of neutral."""
    texts = [row.english or row.text for row in rows]
    cache.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache / f"{teacher.name}-{teacher.version}.sqlite")) as database:
        database.execute(
            "CREATE TABLE IF NOT EXISTS scores (text TEXT PRIMARY KEY, score, neutral)"
        )
        known = {text for (text,) in database.execute("SELECT text FROM scores")}
        _add(database, teacher, [text for text in dict.fromkeys(texts) if text not in known])
        judged = {text: rest for text, *rest in database.execute("SELECT * FROM scores")}
    for row, text in zip(rows, texts, strict=True):
        row.teacher, row.teacher_neutral = judged[text]


def _add(database: sqlite3.Connection, teacher: Model, texts: list[str]) -> None:
    chunks = [texts[at : at + _CHUNK] for at in range(0, len(texts), _CHUNK)]
    bar = tqdm(total=len(texts), desc=teacher.name, disable=not texts, mininterval=1)
    pool = ThreadPoolExecutor(torch.get_num_threads())
    try:
        for judgements in pool.map(partial(_judge, teacher), chunks):
            with database:
                database.executemany("REPLACE INTO scores VALUES (?, ?, ?)", judgements)
            bar.update(len(judgements))
    finally:
        pool.shutdown(cancel_futures=True)
        bar.close()


def _judge(teacher: Model, texts: list[str]) -> list[_Judgement]:
    return [
        (text, p.score, p.probabilities["neutral"] if p.probabilities else None)
        for text, p in zip(texts, teacher.predict(texts), strict=True)
    ]
