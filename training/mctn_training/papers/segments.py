"""From a recipe's data settings to labelled segments with vectors for their text."""

from collections.abc import Iterator
from pathlib import Path

from mctn_training.corpora import hdf5, pickles, utterances
from mctn_training.corpora.segments import Segment
from mctn_training.errors import TrainingError
from mctn_training.papers.experiment import DataSettings
from mctn_training.papers.texts import utterance_vectors, word_vectors


def read_segments(settings: DataSettings, data: Path, cache: Path) -> list[Segment]:
    """`data` is the folder that the recipe's paths start from, or the corpus's own file."""
    path, folder = (data, data.parent) if data.is_file() else (data / settings.path, data)
    try:
        segments = list(_read(settings, path))
    except (FileNotFoundError, NotADirectoryError) as error:
        raise TrainingError(
            f"{error.filename} does not exist. `mctn download` fetches the public corpora, "
            "and data.path says where your own is."
        ) from None
    except (LookupError, OSError, TypeError, ValueError) as error:
        raise TrainingError(f"{path} is not in the {settings.layout} layout: {error!r}") from None
    if not segments:
        raise TrainingError(f"{path} holds no segments.")
    if settings.videos:
        segments = _first_videos(segments, settings.videos)
    for segment in segments:
        _label(segment, settings)
    if settings.text != "given":
        texts = [segment.text for segment in segments]
        if not any(texts):
            raise TrainingError(f"{path} has no transcripts. Set data.text to given.")
        if settings.text == "glove":
            vectors = word_vectors(texts, folder / settings.glove)
        else:
            vectors = utterance_vectors(texts, settings.encoder, cache)
        for segment, steps in zip(segments, vectors, strict=True):
            segment.features = segment.features | {"text": steps}
    return segments


def _read(settings: DataSettings, path: Path) -> Iterator[Segment]:
    match settings.layout:
        case "mosi":
            return utterances.mosi_folds(path)
        case "mosi-poria":
            return utterances.mosi_poria(path)
        case "meld":
            return utterances.meld(path, settings.label)
        case "mmsa":
            return pickles.mmsa(path)
        case "misa":
            return pickles.misa(path)
        case "conv-emotion":
            return pickles.conv_emotion(path, settings.label)
        case "csd":
            return hdf5.csd(path, settings.files)
        case "mfn":
            return hdf5.mfn(path)


def _first_videos(segments: list[Segment], count: int) -> list[Segment]:
    videos: dict[str, list[str]] = {}
    for split, video in dict.fromkeys((segment.split, segment.video) for segment in segments):
        videos.setdefault(split, []).append(video)
    return [segment for segment in segments if segment.video in videos[segment.split][:count]]


def _label(segment: Segment, settings: DataSettings) -> None:
    """A score with no class is positive from zero up, or else above the recipe's threshold."""
    if segment.score is None:
        if settings.task == "regression":
            raise TrainingError("This corpus has no scores. Set data.task to classification.")
    elif settings.positive_above is not None:
        segment.label = int(segment.score > settings.positive_above)
    elif segment.label is None:
        segment.label = int(segment.score >= 0)
