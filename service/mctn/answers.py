"""The JSON answers, the same from `POST /predict` and `mctn predict --json`."""

from collections.abc import Iterable
from typing import Any

from mctn.errors import MctnError
from mctn.model import Model
from mctn.schema import Prediction


def single_answer(prediction: Prediction, model: Model) -> dict[str, Any]:
    """The answer for one input. Raises its InputError if it had nothing to judge."""
    if prediction.error:
        raise prediction.error
    return {**item_answer(prediction), "model": model.name, "model_version": model.version}


def list_answer(predictions: Iterable[Prediction], model: Model) -> dict[str, Any]:
    items = [item_answer(prediction) for prediction in predictions]
    return {"predictions": items, "model": model.name, "model_version": model.version}


def item_answer(prediction: Prediction) -> dict[str, Any]:
    """One item of a list, with nulls and an `error` if it had nothing to judge."""
    item = {
        "score": prediction.score,
        "label": prediction.label,
        "probabilities": prediction.probabilities,
    }
    return item | error_answer(prediction.error) if prediction.error else item


def error_answer(error: MctnError) -> dict[str, Any]:
    return {"error": {"code": error.code, "message": error.message}}
