"""The models that a server holds, and which of them a request gets."""

from collections.abc import Iterator, Sequence

from mctn.bundle import shipped_names
from mctn.errors import BundleError
from mctn.model import Model, default_model, load
from mctn.server.refusals import Refusal
from mctn.server.runner import Kind
from mctn.server.settings import Settings


class Catalogue:
    def __init__(self, models: Sequence[Model]) -> None:
        """The first model that takes a kind of input is the default for it."""
        self.models = {model.name: model for model in models}
        if len(self.models) < len(models):
            names = ", ".join(model.name for model in models)
            raise BundleError("duplicate_model", f"Two of the models share a name: {names}.")
        self.defaults: dict[Kind, Model] = {}
        for model, kind in self.uses():
            self.defaults.setdefault(kind, model)

    @classmethod
    def load(cls, settings: Settings) -> "Catalogue":
        names = settings.models or (default_model(), *shipped_names())
        return cls([load(name, settings.device) for name in dict.fromkeys(names)])

    def uses(self) -> Iterator[tuple[Model, Kind]]:
        for model in self.models.values():
            yield model, "text"
            if model.takes_glove:
                yield model, "glove"

    def find(self, name: str, version: str | None = None) -> Model:
        model = self.models.get(name)
        if model is None:
            message = f"No such model. This server has: {', '.join(self.models)}."
            raise Refusal(404, "unknown_model", message)
        if version not in (None, model.version):
            message = f"No such version. This server has {model.name} at {model.version}."
            raise Refusal(404, "unknown_model", message)
        return model

    def choose(self, name: str | None, kind: Kind) -> Model:
        model = self.defaults.get(kind) if name is None else self.find(name)
        if model is None or (kind == "glove" and not model.takes_glove):
            takers = [each.name for each in self.models.values() if each.takes_glove]
            message = (
                f"GloVe input needs a model that takes it. Here: {', '.join(takers) or 'none'}."
            )
            raise Refusal(422, "glove_not_supported", message)
        return model
