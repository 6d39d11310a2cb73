"""The models that a server holds, and which of them a request gets."""

from collections.abc import Iterator, Sequence
from typing import Literal

from mctn.bundle import shipped_names
from mctn.errors import BundleError
from mctn.model import default_model, load
from mctn.predictor import Predictor
from mctn.server.http.refusals import Refusal
from mctn.server.settings import Settings

Kind = Literal["text", "glove"]


class Catalogue:
    """The first model that takes a kind of input is the default for it."""

    def __init__(self, models: Sequence[Predictor]) -> None:
        self.models = {model.name: model for model in models}
        if len(self.models) < len(models):
            names = ", ".join(model.name for model in models)
            raise BundleError("duplicate_model", f"Two of the models share a name: {names}.")
        self.defaults: dict[Kind, Predictor] = {}
        for model, kind in self.uses():
            self.defaults.setdefault(kind, model)
        self._multilingual = next((model for model in models if model.multilingual), None)

    @classmethod
    def load(cls, settings: Settings) -> "Catalogue":
        """The models that the settings name, or else every shipped one."""
        names = settings.models or (default_model(), *shipped_names())
        return cls([load(name, settings.device) for name in dict.fromkeys(names)])

    def uses(self) -> Iterator[tuple[Predictor, Kind]]:
        """Each model with each kind of input that it takes."""
        for model in self.models.values():
            yield model, "text"
            if model.takes_glove:
                yield model, "glove"

    def find(self, name: str, version: str | None = None) -> Predictor:
        """Raises a 404 that says what there is."""
        model = self.models.get(name)
        if model is None:
            message = f"No such model. This server has: {', '.join(self.models)}."
            raise Refusal(404, "unknown_model", message)
        if version not in (None, model.version):
            message = f"No such version. This server has {model.name} at {model.version}."
            raise Refusal(404, "unknown_model", message)
        return model

    def fallback(self, name: str | None) -> Predictor | None:
        """The model for what is not in English, if there is one and the request names no other."""
        return self._multilingual if name is None else None

    def choose(self, name: str | None, kind: Kind = "text") -> Predictor:
        """The model of that name, or with none the default for the kind of input."""
        model = self.defaults.get(kind) if name is None else self.find(name)
        if model is None or (kind == "glove" and not model.takes_glove):
            takers = ", ".join(each.name for each in self.models.values() if each.takes_glove)
            message = f"GloVe input needs a model that takes it. Here: {takers or 'none'}."
            raise Refusal(422, "glove_not_supported", message)
        return model
