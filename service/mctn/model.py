"""The library's door: a loaded model, which takes what a Python program has in hand."""

import logging
import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from mctn.arguments import (
    as_details,
    as_files,
    as_name,
    as_source,
    as_texts,
    holds_sequences,
    is_missing,
)
from mctn.bundle import SHIPPED, TEXT_GRAPH, Bundle, shipped_names
from mctn.engine.runtime import Device, DeviceChoice, has_gpu_extra
from mctn.engine.scorer import Encoded
from mctn.errors import BundleError, DeviceError, InputError
from mctn.pipeline import Options, score_call, score_texts
from mctn.predictor import Predictor
from mctn.schema import Prediction, TranscriptResult, Utterance

if TYPE_CHECKING:
    from mctn.report import Report

logger = logging.getLogger("mctn")

Include = str | Iterable[str] | None


class Model(Predictor):
    """One model is safe to share between threads, and can be pickled for other processes."""

    def __init__(self, bundle: Bundle, device: Device, threads: int = 1) -> None:
        super().__init__(bundle, device, threads)
        # Another machine has the shipped models too, though perhaps in another folder.
        self._place = bundle.path.name if bundle.path.parent == SHIPPED else bundle.path.resolve()
        self._device_choice: DeviceChoice = device
        self._threads = threads

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_again, (self._place, self._device_choice, self._threads, self.version)

    @overload
    def predict(  # type: ignore[overload-overlap]
        self, texts: str | Utterance | None, include: Include = None
    ) -> Prediction: ...
    @overload
    def predict(
        self, texts: Iterable[str | Utterance | None], include: Include = None
    ) -> list[Prediction]: ...
    def predict(self, texts: Any, include: Include = None) -> Prediction | list[Prediction]:
        """Score one text, raising InputError if it has nothing to judge, or a list of them.

        `include` asks for "targets" or "reasons". A missing value, such as None or NaN, gets a
        prediction with an `error` even alone, so that `Series.apply` goes on past it.
        """
        details = as_details(include)
        if isinstance(texts, str | Utterance):
            return self._score_alone(self.encode(texts, details))
        if is_missing(texts):
            return score_texts([None], self, details)[0]
        return score_texts(as_texts(texts), self, details)

    def predict_glove(self, glove: Any) -> Prediction | list[Prediction]:
        """Score one sequence of GloVe vectors (words x 300), or a list or 3-d array of them."""
        if holds_sequences(glove):
            return self.score([self.encode_glove(sequence) for sequence in glove])
        return self._score_alone(self.encode_glove(glove))

    def predict_transcript(
        self,
        source: Any,
        columns: Mapping[str, str] | None = None,
        *,
        include: Include = None,
        customer: str | int | None = None,
        state: str | None = None,
    ) -> TranscriptResult:
        """Score one call: a path, an open file, a list of turns, a DataFrame or Whisper's dict.

        `columns` names a table's columns, and `customer` the speaker who is the customer. For a
        live call, give the new turns with the `state` of the last result, or "" at the start.
        """
        from mctn.readers import read_call

        name, content = as_source(source)
        if isinstance(content, Path) and content.is_dir():
            raise InputError("many_calls", "That is a folder. Pass it to report() instead.")
        call = read_call(content, name=name, columns=columns)
        return score_call(call, self, Options(as_details(include), as_name(customer), state))

    def report(
        self,
        source: Any,
        group_by: str | None = None,
        *,
        columns: Mapping[str, str] | None = None,
        include: Include = None,
        customer: str | int | None = None,
    ) -> "Report":
        """Rank many calls or rows, and compare the values of the column `group_by`.

        `source` is a folder, anything that `predict_transcript` takes, a list of those, or a
        pandas Series of texts.
        """
        from mctn.report import read_report, report_include

        group_by = as_name(group_by)
        draft = read_report(
            as_files(source),
            group_by=group_by,
            customer=as_name(customer),
            columns=columns,
            include=report_include(self, as_details(include), group_by),
        )
        return draft.finish(draft.score(self), self)

    def _score_alone(self, item: Encoded) -> Prediction:
        if isinstance(item, InputError):
            raise item
        return self.score([item])[0]


def default_model() -> str:
    """The name of the model that is used when none is given."""
    return "base" if "base" in shipped_names() else "fast"


def load(
    name_or_dir: str | os.PathLike[str] | None = None,
    device: DeviceChoice = "auto",
    threads: int = 1,
) -> Model:
    """Load a shipped model by name, or a bundle from its folder."""
    if device not in ("auto", "cpu", "cuda"):
        raise DeviceError("unknown_device", "The device must be auto, cpu or cuda.")
    bundle = Bundle.open(default_model() if name_or_dir is None else name_or_dir)
    if TEXT_GRAPH not in bundle:
        name = bundle.manifest.name
        raise BundleError(
            "adapter_only",
            f"{name} ships as an adapter. Run `mctn export {name} --out DIR`, then load DIR.",
        )
    if device != "auto":
        return Model(bundle, device, threads)
    model = _on_best_device(bundle, threads)
    # Its copies may be sent to machines with other devices, and choose for themselves.
    model._device_choice = "auto"
    return model


def _on_best_device(bundle: Bundle, threads: int) -> Model:
    try:
        return Model(bundle, "cuda", threads)
    except DeviceError as error:
        if error.code != "no_cuda":
            raise
        level = logging.WARNING if has_gpu_extra() else logging.INFO
        logger.log(level, "Running %s on the CPU. %s", bundle.manifest.name, error)
        return Model(bundle, "cpu", threads)


# A pool sends the model along with every task, and each process should load it only once.
@lru_cache(maxsize=4)
def _load_again(place: str | Path, device: DeviceChoice, threads: int, version: str) -> Model:
    model = load(place, device, threads)
    if model.version != version:
        message = f"{place} is at version {model.version} here, and was pickled at {version}."
        raise BundleError("changed_bundle", message)
    return model
