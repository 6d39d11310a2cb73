"""Training's own failure, which the command line reports as it does the service's."""

from mctn.errors import MctnError


class TrainingError(MctnError):
    def __init__(self, message: str) -> None:
        super().__init__("training", message)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return TrainingError, (self.message,)
