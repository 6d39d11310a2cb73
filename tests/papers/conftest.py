"""Small corpora in the real layouts. In each, the word "good" or "bad" gives the label away."""

import csv
import pickle

import h5py
import numpy as np
import pytest
import torch

WORDS = ["good", "bad", "it", "was", "is", "n't", "film"]


def sentence(number):
    return " ".join([*["it", "was", "film"][: number % 4], "good" if number % 2 else "bad"])


def write_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def write_mosi(folder, rng):
    modes = ["train"] * 4 + ["valid", "test"]
    clips = [(video, clip) for video in range(6) for clip in (1, 10, 2, 3)]
    header = ["video_id", "clip_id", "text", "label", "mode"]
    rows = [[f"v{v}", c, sentence(c).upper(), c % 2 * 4 - 2, modes[v]] for v, c in clips]
    write_table(folder / "label.csv", [header, *rows])
    write_table(folder / "utterances/transcripts.csv", [[f"v{v}_{c}"] for v, c in clips])
    for half, numbers in {"train": range(8, 24), "test": range(8)}.items():
        write_table(folder / f"utterances/text_{half}.csv", [[n, 0] for n in numbers])
        for name in ("text", "audio", "video"):
            vectors = [[n, *rng.normal(size=3), clips[n][1] % 2] for n in numbers]
            write_table(folder / f"utterances/{name}/{name}_{half}0.csv", vectors)
    aligned = []
    for video, clip in clips:
        words = sentence(clip).split()
        steps = ([0] * len(words), rng.normal(size=(len(words), 4)), np.ones((len(words), 3)))
        aligned.append(((*steps, words), np.array([[clip % 2 * 4 - 2]]), f"v{video}[{clip - 1}]"))
    (folder / "aligned_valid.pkl").write_bytes(pickle.dumps(aligned))


def write_meld(folder):
    header = ["Utterance", "Emotion", "Sentiment", "Dialogue_ID", "Utterance_ID"]
    labels = [("surprise", "negative"), ("joy", "positive")]
    for split in ("train", "dev", "test"):
        rows = [[sentence(u), *labels[u % 2], d, u] for d in range(2) for u in range(d + 2)]
        write_table(folder / f"{split}_sent_emo.csv", [header, *rows])
        prosody = [["dia1_utt1.wav", 3, 4], ["dia0_utt0.wav", 1, ""], ["dia9_utt9.wav", 0, 0]]
        write_table(folder / f"{split}_prosody.csv", [["filename", "duration", "pitch"], *prosody])


def write_mfn(folder, truth, rng):
    folder.mkdir()
    for split in ("valid", "test"):
        arrays = {f"y_{split}": truth}
        for name in (f"text_{split}_emb", f"audio_{split}", f"video_{split}"):
            arrays[name] = np.pad(rng.normal(size=(len(truth), 2, 4)), ((0, 0), (1, 2), (0, 0)))
            arrays[name][0] = 0
        for name, array in arrays.items():
            with h5py.File(folder / f"{name}.h5", "w") as file:
                file["d1"] = array


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("corpora"), np.random.default_rng(0)
    write_mosi(folder / "mosi", rng)
    write_meld(folder / "meld")
    write_mfn(folder / "youtube", np.eye(3), rng)
    write_mfn(folder / "mmmo", np.array([1, 3.5, 4]), rng)
    (folder / "glove").mkdir()
    lines = [f"{word} {' '.join(map(str, rng.normal(size=300).round(3)))}\n" for word in WORDS]
    (folder / "glove/glove.840B.300d.txt").write_text("".join(lines))
    return folder


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
