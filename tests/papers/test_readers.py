import os
import pickle
import shutil
import zipfile
from collections import Counter

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from mctn_training.corpora import hdf5, pickles, utterances
from mctn_training.corpora.own import read_labelled
from mctn_training.corpora.unpickler import read_pickle
from mctn_training.errors import TrainingError
from mctn_training.papers.texts import word_vectors


def pickled(folder, content, protocol=4):
    path = folder / "corpus.pkl"
    path.write_bytes(pickle.dumps(content, protocol))
    return path


@settings(max_examples=60)
@given(
    arrays.arrays(
        arrays.floating_dtypes() | arrays.integer_dtypes() | arrays.unicode_string_dtypes(),
        arrays.array_shapes(min_side=0, max_side=3),
    ),
    st.integers(0, 5),
)
def test_arrays_load_as_they_were_saved(tmp_path_factory, array, protocol):
    content = [array, array.T, array.astype(object), np.float32(1.5), np.str_(""), {1}]
    path = pickled(tmp_path_factory.getbasetemp(), content, protocol)
    *loaded, number, text, members = read_pickle(path)
    for found, saved in zip(loaded, [array, array.T, array], strict=True):
        np.testing.assert_array_equal(np.asarray(found, saved.dtype), saved)
    assert (number, text, members) == (1.5, "", {1})


def test_a_python_2_pickle_loads(tmp_path):
    (tmp_path / "old.pkl").write_bytes(
        b"\x80\x02](cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R"
        b"(K\x01K\x01\x85cnumpy\ndtype\nU\x02f4K\x00K\x01\x87R(K\x03U\x01<NNNJ\xff\xff\xff\xff"
        b"J\xff\xff\xff\xffK\x00tb\x89U\x04\x00\x00\xc0?tbc__builtin__\nset\n]U\x01aa\x85Re."
    )
    array, members = read_pickle(tmp_path / "old.pkl")
    assert (array.tolist(), members) == ([1.5], {"a"})


def test_a_pickle_cannot_call_a_function(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(TrainingError, match="mkdir"):
        read_pickle(pickled(tmp_path, MakesAFolder()))
    assert not (tmp_path / "made").exists()


def mmsa_fold(**extra):
    steps = np.zeros((2, 5, 3))
    steps[:, 1:3] = 1
    audio = steps.copy()
    audio[:, 2, 0] = -np.inf
    return {
        "id": np.array(["a_b$_$10", "a_b$_$2"]),
        "raw_text": np.array(["later", "earlier"]),
        "text": np.ones((2, 5, 4)),
        "text_bert": np.array([[[0] * 5, [1, 1, 1, 0, 0], [0] * 5]] * 2),
        "audio": audio,
        "vision": steps,
        "regression_labels": np.array([1.0, -2.0]),
        **extra,
    }


@pytest.mark.parametrize(
    ("extra", "video_steps"), [({}, 2), ({"audio_lengths": [3, 3], "vision_lengths": [2, 2]}, 1)]
)
def test_mmsa_is_unpadded_and_in_time_order(tmp_path, extra, video_steps):
    content = dict.fromkeys(["train", "valid", "test"], mmsa_fold(**extra))
    first, second, *rest = pickles.mmsa(pickled(tmp_path, content))
    assert (first.text, first.score, first.video, second.text) == ("earlier", -2, "a_b", "later")
    steps = {name: len(values) for name, values in first.features.items()}
    assert steps == {"text": 3, "audio": 2, "video": video_steps}
    assert [segment.split for segment in rest] == ["valid", "valid", "test", "test"]


def test_a_misa_folder_gives_three_splits(corpora, tmp_path):
    for name in ("train", "dev", "test"):
        shutil.copy(corpora / "mosi/aligned_valid.pkl", tmp_path / f"{name}.pkl")
    segments = list(pickles.misa(tmp_path))
    assert Counter(s.split for s in segments) == {"train": 24, "valid": 24, "test": 24}
    assert [s.score for s in segments[:4]] == [2, -2, 2, -2]
    assert {name: v.shape for name, v in segments[0].features.items()} == {
        "audio": (2, 3),
        "video": (2, 4),
    }


def test_one_reader_takes_iemocap_and_meld(tmp_path):
    def each(*turns):
        return {"a": list(turns), "b": list(turns)}

    start = (each(0, 1), each("M", "F"), each(5, 4), each([1], [2]), each([3, 3], [4, 4]))
    words, video = each("hi", "bye"), each([7] * 3, [8] * 3)
    path = pickled(tmp_path, (*start, video, words, {"a"}, {"b"}), 2)
    _, second, third, _ = pickles.conv_emotion(path, "emotion")
    assert (second.text, second.label, second.split, third.split) == ("bye", 4, "train", "test")
    assert second.features["video"].tolist() == [[8, 8, 8]]
    with pytest.raises(TrainingError, match="emotions only"):
        list(pickles.conv_emotion(path, "sentiment"))

    path = pickled(tmp_path, (*start, words, {"a"}, {"b"}, each(0, 2)), 2)
    assert [s.label for s in pickles.conv_emotion(path, "sentiment")] == [0, 2, 0, 2]
    assert [s.label for s in pickles.conv_emotion(path, "emotion")] == [5, 4, 5, 4]


def test_csd_averages_the_frames_under_each_word(tmp_path):
    tracks = {
        "labels": ([[2.0], [-1.0]], [[0, 4], [4, 5]]),
        "words": ([[b"so"], [b"sp"], [b"good"], [b"no"]], [[0, 2], [2, 2.5], [2.5, 4], [4, 5]]),
        "audio": ([[1, 1], [3, -np.inf], [10, 0], [20, 0]], [[0, 1], [1, 2], [2, 3], [3, 4]]),
    }
    for name, (features, intervals) in tracks.items():
        with h5py.File(tmp_path / name, "w") as file:
            file[f"{name}/data/v/features"] = np.array(features)
            file[f"{name}/data/v/intervals"] = np.array(intervals, float)
    (tmp_path / "folds").write_text("video_id,mode\nv,test\n")
    first, second = hdf5.csd(tmp_path, {name: name for name in [*tracks, "folds"]})
    assert (first.text, first.score, first.split) == ("so good", 2, "test")
    assert first.features["audio"].tolist() == [[2, 1], [15, 0]]
    assert np.isnan(second.features["audio"]).all()


def test_mfn_drops_padding_but_keeps_a_step(corpora):
    segments = list(hdf5.mfn(corpora / "youtube"))
    assert [(s.label, len(s.features["text"])) for s in segments[:3]] == [(0, 1), (1, 2), (2, 2)]


def test_mosi_vectors_follow_their_segments_and_stay_off_the_standard_test_fold(corpora):
    segments = list(utterances.mosi_poria(corpora))
    for name in ("text", "audio", "video"):
        assert [s.features[name][0, 0] for s in segments[:4]] == [0, 2, 3, 1]
    assert [s.split for s in segments] == ["test"] * 8 + ["train"] * 16
    assert all(bool(s.features) == (s.split == "train") for s in utterances.mosi_folds(corpora))


def test_meld_joins_prosody_by_key(corpora):
    audio = [s.features["audio"][0] for s in utterances.meld(corpora, "sentiment")][:4]
    np.testing.assert_array_equal(audio, [[1, np.nan], [np.nan] * 2, [np.nan] * 2, [3, 4]])


def test_the_official_glove_archive_gives_one_step_a_word(tmp_path):
    entries = {". . .": 9, "Is": 7, "is": 1, "n't": 3}
    with zipfile.ZipFile(tmp_path / "glove.840B.300d.zip", "w") as archive:
        lines = [f"{word}{f' {value}' * 300}\n" for word, value in entries.items()]
        archive.writestr("glove.840B.300d.txt", "".join(lines))
    said, empty = word_vectors(["IS isn't zzz ?", ""], tmp_path / "glove.840B.300d*")
    assert (said[:, 0].tolist(), empty.shape) == ([1, 2, 0, 0], (1, 300))


def test_an_empty_npy_file_is_reported_by_its_line(tmp_path):
    (tmp_path / "a.npy").touch()
    (tmp_path / "mine.csv").write_text("text,label,audio\nfine,positive,a.npy\n")
    with pytest.raises(TrainingError, match="line 2: the audio cell"):
        read_labelled(tmp_path / "mine.csv")


def test_the_real_corpora_have_their_published_sizes(data):
    def sizes(segments):
        return Counter(segment.split for segment in segments)

    assert sizes(utterances.mosi_poria(data)) == {"train": 1447, "test": 752}
    meld = utterances.meld(data, "emotion")
    assert sizes(meld) == {"train": 9989, "valid": 1109, "test": 2610}
    assert sizes(hdf5.mfn(data / "youtube")) == {"valid": 36, "test": 60}
    assert sizes(hdf5.mfn(data / "mmmo")) == {"valid": 40, "test": 80}


def test_the_real_csd_files_agree_with_the_real_misa_pickle(data):
    files = {
        "words": "CMU_MOSI_ModifiedTimestampedWords.csd",
        "labels": "CMU_MOSI_Opinion_Labels.csd",
        "folds": "label.csv",
    }
    segments = list(hdf5.csd(data / "mosi", files))
    assert Counter(s.split for s in segments) == {"train": 1284, "valid": 229, "test": 686}
    valid = [segment for segment in segments if segment.split == "valid"]
    pairs = list(zip(valid, pickles.misa(data / "mosi/aligned_valid.pkl"), strict=True))
    assert all(ours.score == pytest.approx(theirs.score) for ours, theirs in pairs)
    assert segments[0].text == "anyhow it was really good"
    assert (
        np.mean([ours.text.split()[-1] == theirs.text.split()[-1] for ours, theirs in pairs]) > 0.9
    )
