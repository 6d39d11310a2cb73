"""`mctn download`: the public corpora, from the addresses in sources.csv."""

import csv
import shutil
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from tqdm import tqdm

from mctn.bundle import checksum
from mctn_training.errors import TrainingError
from mctn_training.files import replacing

SOURCES = Path(__file__).parent / "sources.csv"
TERMS = {
    "mosi": "CMU-MOSI, by Zadeh et al. 2016, with utterance vectors by Poria et al. 2017. "
    "No data licence is stated.",
    "meld": "MELD, by Poria et al. 2019, under GPL-3.0, with prosody by Wu et al.",
    "youtube": "YouTube, by Morency et al. 2011, as arrays by Zadeh et al. 2018. "
    "No data licence is stated.",
    "mmmo": "ICT-MMMO, by Wöllmer et al. 2013, as arrays by Zadeh et al. 2018. "
    "No data licence is stated.",
    "glove": "GloVe 840B, by Pennington et al. 2014, under the PDDL. About 2 GB.",
    "mosei": "CMU-MOSEI, by Zadeh et al. 2018. No data licence is stated.",
    "sst": "The Stanford Sentiment Treebank, by Socher et al. 2013. No licence is stated.",
    "dynasent": "DynaSent, by Potts et al. 2021, under CC BY 4.0.",
}
_TIMEOUT_SECONDS = 60


class Source(NamedTuple):
    path: str
    url: str
    sha256: str


def download(data: Path, corpora: Sequence[str] = (), sources: Path = SOURCES) -> None:
    """The named corpora, or all. One file's failure does not stop the others."""
    listed = _read_sources(sources)
    if unknown := [name for name in corpora if name not in listed]:
        raise TrainingError(f"{unknown[0]} is not one of the corpora ({', '.join(listed)}).")
    failures = []
    for corpus in corpora or listed:
        print(f"{corpus}: {TERMS.get(corpus, 'See its source for the terms.')}", flush=True)
        for source in listed[corpus]:
            path = data / source.path
            if kept := _present(path):
                differs = source.sha256 and checksum(kept) != source.sha256
                print(f"  kept {kept}{', which differs from the listed file' if differs else ''}")
                continue
            try:
                _fetch(source, path)
            except (OSError, HTTPException, ValueError) as error:
                failures.append(f"  {source.path} from {source.url}: {error}")
    if failures:
        raise TrainingError("\n".join(["These were not saved. Run again to retry.", *failures]))


def _read_sources(path: Path) -> dict[str, list[Source]]:
    """By corpus, which is the first folder of each path."""
    listed: dict[str, list[Source]] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            source = Source(*(row.get(column) or "" for column in Source._fields))
            place = Path(source.path)
            if not (source.url and place.parts) or place.is_absolute() or ".." in place.parts:
                raise TrainingError(f"Each row of {path} needs a url and a path inside the folder.")
            listed.setdefault(place.parts[0], []).append(source)
    return listed


def _present(path: Path) -> Path | None:
    """The file, or for an archive whatever it has been unpacked to."""
    if path.suffix == ".zip":
        return min(path.parent.glob(f"{path.stem}*"), default=None)
    return path if path.exists() else None


def _fetch(source: Source, path: Path) -> None:
    with urlopen(source.url, timeout=_TIMEOUT_SECONDS) as response, replacing(path) as temporary:
        size = int(response.headers.get("Content-Length", 0)) or None
        progress = tqdm.wrapattr(response, "read", size, desc=f"  {source.path}")
        with progress as body, temporary.open("wb") as file:
            shutil.copyfileobj(body, file)
        if size and temporary.stat().st_size != size:
            raise ValueError("the connection closed early")
        if source.sha256 and checksum(temporary) != source.sha256:
            raise ValueError("its SHA-256 is not the listed one")
