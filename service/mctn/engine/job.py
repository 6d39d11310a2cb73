"""One caller's work, and the two ways in which the scheduler ends it early."""

from mctn.errors import MctnError


class Job:
    """The scheduler fills in the figures, and drops the work once it is `abandoned`."""

    queue_seconds = 0.0
    inference_seconds = 0.0
    share_scored = 0.0

    @property
    def abandoned(self) -> bool:
        """Whether nobody is waiting for the result any more."""
        return False


class Overloaded(MctnError):
    """There is too much work ahead. It may be gone in `retry_seconds`."""

    def __init__(self, cause: str, retry_seconds: float = 1.0) -> None:
        super().__init__("overloaded", f"The server is busy: {cause}. Try again shortly.")
        self.retry_seconds = retry_seconds


class Abandoned(MctnError):
    """The caller has gone."""

    def __init__(self) -> None:
        super().__init__("client_left", "The client closed the connection.")
