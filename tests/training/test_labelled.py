import numpy as np
import pytest

from mctn.cli import main
from mctn_training.corpora import PUBLIC, model_labelled, read_corpus
from mctn_training.corpora.own import read_labelled
from mctn_training.errors import TrainingError
from mctn_training.rows import Row


@pytest.fixture
def read(tmp_path):
    def read_text(content, encoding="utf-8"):
        (tmp_path / "table.csv").write_text(content, encoding=encoding)
        return read_labelled(tmp_path / "table.csv")

    return read_text


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("text,label\nbad,negative\ngood,positive\n", "utf-8"),
        ("March survey\n\nReview;Sentiment\nbad;NEG\n;\ngood; Positive \n", "utf-16"),
        ("sentence\tlabel\nbad\t0\ngood\t1\n", "utf-8-sig"),
        ("text,label\nbad,-1\ngood,1\n", "utf-8"),
        ("text;score\nbad;-1,5\ngood;2\n", "utf-8"),
        ("text,label\nbad,-1.5\ngood,2\n", "utf-8"),
        ("text,stars\nbad,1\ngood,4\n", "utf-8"),
    ],
)
def test_tables_as_people_save_them(read, content, encoding):
    rows = read(content, encoding)
    assert [(row.text, row.true_class) for row in rows] == [("bad", 0), ("good", 2)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,label\na,0\nb,1\nc,2\n", "could mean several things"),
        ("text,label\na,0.1\nb,0.9\n", "could mean several things"),
        ("text,label\na,positive\nb,angry\n", "line 3: the label"),
        ("text,score\na,5\n", "line 2: the score"),
        ("text,score\na,nan\n", "line 2: the score"),
        ("text,score\na,1\nb,\n", "line 3: the row has neither"),
        ("text,mood\na,1\n", "It has: text, mood"),
        ("text,score,audio\na,1,gone.npy\n", "line 2: the audio cell"),
    ],
)
def test_a_faulty_table_names_the_cause(read, content, cause):
    with pytest.raises(TrainingError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "own", ["label\n{},negative", "sentiment\n{},negative", "score\n{},-1", "stars\n{},1"]
)
def test_a_scored_table_keeps_its_own_targets(own, tmp_path):
    source, scored = tmp_path / "reviews.csv", tmp_path / "scored.csv"
    source.write_text("text," + own.format("I loved it") + "\n")
    assert main(["predict", "--model=fast", f"--file={source}", f"--output={scored}"]) == 0
    assert read_labelled(scored) == read_labelled(source)


def test_a_corrected_label_is_not_undone_by_the_models_score(read):
    [row] = read("text,score,label,p_negative\nsick beat,-2.1,positive,0.9\n")
    assert (row.label, row.score) == (2, None)


def test_a_folders_test_table_is_not_trained_on_and_some_rows_always_validate(tmp_path):
    for name in ("train", "calls_Test"):
        lines = (f"{name} {number},positive" for number in range(100))
        (tmp_path / f"{name}.csv").write_text("\n".join(["text,label", *lines]))
    found = {(row.text.split()[0], row.split) for row in read_corpus("*.csv", tmp_path)}
    assert found == {("train", "train"), ("train", "valid"), ("calls_Test", "test")}


def test_vectors_come_as_columns_lists_or_files(read, tmp_path):
    np.save(tmp_path / "face.npy", np.ones((4, 3)))
    rows = read('text,score,audio_0,audio_1,video\na,1,0.5,2,face.npy\nb,1,,,"[1, 2, 3]"\n')
    assert rows[0].features["audio"].tolist() == [[0.5, 2]]
    assert rows[0].features["video"].shape == (4, 3)
    assert {name: steps.tolist() for name, steps in rows[1].features.items()} == {
        "video": [[1, 2, 3]]
    }


def test_only_mosis_train_fold_has_targets(data):
    rows = read_corpus("mosi", data)
    counts = [sum(row.split == split for row in rows) for split in ("train", "valid", "test")]
    assert counts == [1284, 229, 686]
    assert all(bool(row.features) == (row.split == "train") for row in rows)


@pytest.mark.parametrize("name", PUBLIC)
def test_each_public_corpus_has_all_classes_in_training_and_validation(data, name):
    def classes(row):
        return [row.true_class] if row.marks is None else [mark.label for mark in row.marks]

    found = {(row.split, label) for row in read_corpus(name, data) for label in classes(row)}
    assert found >= {(split, label) for split in ("train", "valid") for label in range(3)}


def test_relabelled_sentences_come_from_training_rows_alone(monkeypatch):
    scores = {"It broke.": -2.0, "I love it.": 3.0, "Held out.": 0.0}
    by_hash = {model_labelled.text_hash(text): score for text, score in scores.items()}
    monkeypatch.setattr(model_labelled, "_packaged_scores", lambda: by_hash)
    rows = [Row("It came today . It broke ."), Row("I LOVE IT"), Row("I love it!")]
    found = model_labelled.relabelled([*rows, Row("Held out.", "test")])
    assert [(row.text, row.score) for row in found] == [("It broke.", -2), ("I LOVE IT", 3)]
